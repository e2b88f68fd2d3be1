/* Turns what a microphone hears into `audio` commands: a line for each stretch of sound. */
#include "server/audio/audio.h"

#include "bml/base/base64.h"
#include "server/audio/device.h"
#include "server/system/system.h"

#include <inttypes.h>
#include <stdlib.h>

enum { WANTED_RATE = 16000, CHUNKS_A_SECOND = 60, QUIET_CHUNKS_TO_CLOSE = 36 };

/* Amplitudes, of full scale. A line opens well above the room's noise, which is learnt slowly and unlearnt at once. */
static const double FAINTEST_VOICE = 0.006, ABOVE_ROOM = 3, ROOM_GROWTH = 1.006;

/* Some devices, such as a file, give all that they are asked for. */
static const double LONGEST_LEAD = 0.02, FASTEST_CARD = 1.005;

struct Microphone {
    PaStream *stream;
    int rate;
    void (*submit)(void *context, const char *command);
    void *context;
    double due; /* when the next chunk can have been heard */
    double room;
    int quiet_chunks;
    bool line_is_open;
    uint64_t lines;
    Text command;
};

static void keep_pace(Microphone *microphone, size_t count)
{
    microphone->due = fmax(microphone->due, clock_now() - 1) + (double)count / microphone->rate / FASTEST_CARD;
    clock_sleep_until(microphone->due - LONGEST_LEAD);
}

static bool hears_voice(Microphone *microphone, const int16_t *samples, size_t count)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += samples[i];
        squares += (double)samples[i] * samples[i];
    }
    double amplitude = sqrt(fmax(squares - sum * sum / (double)count, 0) / (double)count) / 32768;
    microphone->room = fmax(fmin(microphone->room * ROOM_GROWTH, amplitude), FAINTEST_VOICE / ABOVE_ROOM);
    return amplitude > ABOVE_ROOM * microphone->room;
}

static void send_chunk(Microphone *microphone, const int16_t *samples, size_t count)
{
    text_clear(&microphone->command);
    text_printf(&microphone->command,
                "{\"type\":\"audio\",\"block\":\"microphone~%" PRIu64
                "\",\"silent\":true,\"more\":%s,\"rate\":%d,\"pcm\":\"",
                microphone->lines, microphone->line_is_open ? "true" : "false", microphone->rate);
    base64_encode(&microphone->command, samples, count * sizeof *samples);
    text_put(&microphone->command, "\"}");
    microphone->submit(microphone->context, microphone->command.bytes);
}

static int take_chunk(const void *input, void *output, unsigned long count, const PaStreamCallbackTimeInfo *times,
                      PaStreamCallbackFlags flags, void *user)
{
    (void)output, (void)times, (void)flags;
    Microphone *microphone = user;
    keep_pace(microphone, count);
    bool voiced = hears_voice(microphone, input, count);
    if (!voiced && !microphone->line_is_open)
        return paContinue;
    microphone->lines += !microphone->line_is_open;
    microphone->quiet_chunks = voiced ? 0 : microphone->quiet_chunks + 1;
    microphone->line_is_open = microphone->quiet_chunks < QUIET_CHUNKS_TO_CLOSE;
    send_chunk(microphone, input, count);
    return paContinue;
}

static bool open_stream(void *context, Problem *problem)
{
    Microphone *microphone = context;
    PaStreamParameters input = {.device = Pa_GetDefaultInputDevice(), .channelCount = 1, .sampleFormat = paInt16};
    if (input.device == paNoDevice)
        return problem_set(problem, 0, "there is no microphone");
    const PaDeviceInfo *device = Pa_GetDeviceInfo(input.device);
    input.suggestedLatency = fmax(device->defaultLowInputLatency, 2.0 / CHUNKS_A_SECOND);
    microphone->rate = Pa_IsFormatSupported(&input, NULL, WANTED_RATE) == paFormatIsSupported
                           ? WANTED_RATE
                           : (int)fmin(fmax(device->defaultSampleRate, LOWEST_SAMPLE_RATE), HIGHEST_SAMPLE_RATE);
    PaError error =
        Pa_OpenStream(&microphone->stream, &input, NULL, microphone->rate,
                      (unsigned long)(microphone->rate / CHUNKS_A_SECOND), paDitherOff, take_chunk, microphone);
    return error == paNoError || problem_set(problem, 0, "the microphone does not open: %s", Pa_GetErrorText(error));
}

Microphone *microphone_open(Problem *problem)
{
    Microphone *microphone = memory_zeroed(1, sizeof *microphone);
    if (device_open(open_stream, microphone, problem))
        return microphone;
    free(microphone);
    return NULL;
}

bool microphone_start(Microphone *microphone, void (*submit)(void *context, const char *command), void *context,
                      Problem *problem)
{
    microphone->submit = submit;
    microphone->context = context;
    microphone->due = clock_now();
    PaError error = Pa_StartStream(microphone->stream);
    return error == paNoError || problem_set(problem, 0, "the microphone does not start: %s", Pa_GetErrorText(error));
}

void microphone_stop(Microphone *microphone)
{
    Pa_StopStream(microphone->stream);
}

void microphone_close(Microphone *microphone)
{
    Pa_CloseStream(microphone->stream);
    Pa_Terminate();
    text_free(&microphone->command);
    free(microphone);
}
