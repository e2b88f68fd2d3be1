#include "server/audio/audio.h"

#include "server/system/system.h"

#include <fcntl.h>
#include <portaudio.h>
#include <stdlib.h>
#include <unistd.h>

enum { RATE = 48000 };

static const double WANTED_LATENCY = 0.04, LONGEST_LATENCY = 0.5;

/* How far the card's clock may drift from ours. Putting it right is heard, so it waits for silence if it can. */
static const double DRIFT_IN_SILENCE = 0.03, LEAD_IN_SPEECH = 0.06, LAG_IN_SPEECH = 0.25;

struct Playback {
    PaStream *stream;
    pthread_mutex_t lock; /* for the mixer */
    Mixer mixer;
    int64_t next_sample; /* counted from the 0 of clock_now */
    bool sounding;
};

static void keep_time(Playback *playback, const PaStreamCallbackTimeInfo *times)
{
    /* Stream time has no fixed zero, so only this difference means anything. */
    double latency = fmin(fmax(times->outputBufferDacTime - times->currentTime, 0), LONGEST_LATENCY);
    double heard_at = clock_now() + latency;
    double lead = (double)playback->next_sample / RATE - heard_at;
    if (lead < -(playback->sounding ? LAG_IN_SPEECH : DRIFT_IN_SILENCE))
        playback->next_sample = llround(heard_at * RATE);
    else if (lead > (playback->sounding ? LEAD_IN_SPEECH : DRIFT_IN_SILENCE))
        clock_sleep_until(clock_now() + lead); /* Some devices, such as a file, take all that they are given. */
}

static int fill_buffer(const void *input, void *output, unsigned long count, const PaStreamCallbackTimeInfo *times,
                       PaStreamCallbackFlags flags, void *user)
{
    (void)input, (void)flags;
    Playback *playback = user;
    keep_time(playback, times);
    pthread_mutex_lock(&playback->lock);
    playback->sounding = mixer_mix(&playback->mixer, (double)playback->next_sample / RATE, RATE, output, count);
    pthread_mutex_unlock(&playback->lock);
    playback->next_sample += (int64_t)count;
    return paContinue;
}

static bool start_stream(Playback *playback, Problem *problem)
{
    PaStreamParameters output = {
        .device = Pa_GetDefaultOutputDevice(),
        .channelCount = 1,
        .sampleFormat = paInt16,
        .suggestedLatency = WANTED_LATENCY,
    };
    if (output.device == paNoDevice)
        return problem_set(problem, 0, "there is no sound card");
    PaError error = Pa_OpenStream(&playback->stream, NULL, &output, RATE, paFramesPerBufferUnspecified, paDitherOff,
                                  fill_buffer, playback);
    if (error == paNoError)
        error = Pa_StartStream(playback->stream);
    return error == paNoError || problem_set(problem, 0, "the sound card does not open: %s", Pa_GetErrorText(error));
}

/* ALSA and JACK print a line for each device that they try. Returns the real stderr. */
static int mute_stderr(void)
{
    int real = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (real >= 0 && nowhere >= 0)
        dup2(nowhere, STDERR_FILENO);
    if (nowhere >= 0)
        close(nowhere);
    return real;
}

Playback *playback_open(Problem *problem)
{
    Playback *playback = memory_zeroed(1, sizeof *playback);
    pthread_mutex_init(&playback->lock, NULL);
    int real_stderr = mute_stderr();
    PaError error = Pa_Initialize();
    bool started = error == paNoError ? start_stream(playback, problem)
                                      : problem_set(problem, 0, "PortAudio does not start: %s", Pa_GetErrorText(error));
    if (real_stderr >= 0) {
        dup2(real_stderr, STDERR_FILENO);
        close(real_stderr);
    }
    if (started)
        return playback;
    playback_close(playback);
    return NULL;
}

void playback_follow(Playback *playback, const char *scene, double origin, const Message *message)
{
    pthread_mutex_lock(&playback->lock);
    mixer_forget_past(&playback->mixer);
    mixer_follow(&playback->mixer, scene, origin, message);
    pthread_mutex_unlock(&playback->lock);
}

void playback_close(Playback *playback)
{
    if (playback->stream != NULL)
        Pa_StopStream(playback->stream);
    Pa_Terminate(); /* It closes the stream too. */
    mixer_free(&playback->mixer);
    pthread_mutex_destroy(&playback->lock);
    free(playback);
}
