#include "server/audio/audio.h"

#include "server/audio/device.h"
#include "server/system/system.h"

#include <stdlib.h>

enum { RATE = 48000 };

static const double WANTED_LATENCY = 0.04, LONGEST_LATENCY = 0.5;

/* Seconds. No card that keeps time gets this far ahead. */
static const double LONGEST_LEAD = 0.06;

struct Playback {
    PaStream *stream;
    pthread_mutex_t lock; /* for the mixer */
    SoundMixer mixer;
    CardClock clock;
};

static Span keep_time(Playback *playback, const PaStreamCallbackTimeInfo *times, size_t count)
{
    /* Stream time has no fixed zero, so only this difference means anything. */
    double latency = fmin(fmax(times->outputBufferDacTime - times->currentTime, 0), LONGEST_LATENCY);
    double heard_at = clock_now() + latency;
    Span span = card_clock_next(&playback->clock, heard_at, RATE, count);
    double lead = span.first / RATE - heard_at;
    if (lead > LONGEST_LEAD) { /* Some devices, such as a file, take all that they are given. */
        clock_sleep_until(clock_now() + lead);
        card_clock_forget(&playback->clock);
    }
    return span;
}

static int fill_buffer(const void *input, void *output, unsigned long count, const PaStreamCallbackTimeInfo *times,
                       PaStreamCallbackFlags flags, void *user)
{
    (void)input, (void)flags;
    Playback *playback = user;
    Span span = keep_time(playback, times, count);
    pthread_mutex_lock(&playback->lock);
    mixer_mix_span(&playback->mixer, span, RATE, output, count);
    pthread_mutex_unlock(&playback->lock);
    return paContinue;
}

static bool start_stream(void *context, Problem *problem)
{
    Playback *playback = context;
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

Playback *playback_open(Problem *problem)
{
    Playback *playback = memory_zeroed(1, sizeof *playback);
    pthread_mutex_init(&playback->lock, NULL);
    if (device_open(start_stream, playback, problem))
        return playback;
    pthread_mutex_destroy(&playback->lock);
    free(playback);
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
    Pa_StopStream(playback->stream);
    Pa_CloseStream(playback->stream);
    Pa_Terminate();
    mixer_free(&playback->mixer);
    pthread_mutex_destroy(&playback->lock);
    free(playback);
}
