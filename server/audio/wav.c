#include "server/audio/audio.h"

#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "samples go into WAV files and recordings as they are");

enum { HEADER_BYTES = 44, FORMAT_BYTES = 16, FORMAT_PCM = 1, SAMPLE_BYTES = 2 };

static void put_integer(Text *out, size_t value, size_t bytes)
{
    text_append(out, &value, bytes);
}

void wav_header(Text *out, int rate, size_t sample_count)
{
    text_put(out, "RIFF");
    put_integer(out, HEADER_BYTES - 8 + sample_count * SAMPLE_BYTES, 4);
    text_put(out, "WAVEfmt ");
    put_integer(out, FORMAT_BYTES, 4);
    put_integer(out, FORMAT_PCM, 2);
    put_integer(out, 1, 2); /* channels */
    put_integer(out, (size_t)rate, 4);
    put_integer(out, (size_t)rate * SAMPLE_BYTES, 4);
    put_integer(out, SAMPLE_BYTES, 2);
    put_integer(out, (size_t)8 * SAMPLE_BYTES, 2);
    text_put(out, "data");
    put_integer(out, sample_count * SAMPLE_BYTES, 4);
}

bool wav_save_mix(const char *path, SoundMixer *mixer, double seconds, Problem *problem)
{
    int rate = mixer_best_rate(mixer);
    size_t count = (size_t)llround(seconds * rate);
    if (count > (UINT32_MAX - HEADER_BYTES) / SAMPLE_BYTES)
        return problem_set(problem, 0, "%.0f s of sound is more than a WAV file can hold", seconds);
    FILE *file = fopen(path, "we");
    if (file == NULL)
        return problem_set(problem, 0, "%s", strerror(errno));
    Text header = {0};
    wav_header(&header, rate, count);
    bool written = fwrite(header.bytes, header.length, 1, file) == 1;
    text_free(&header);
    for (size_t done = 0; written && done < count;) {
        int16_t samples[8192];
        size_t length = count - done < COUNT_OF(samples) ? count - done : COUNT_OF(samples);
        mixer_mix(mixer, (double)done / rate, rate, samples, length);
        mixer_forget_past(mixer);
        written = fwrite(samples, SAMPLE_BYTES, length, file) == length;
        done += length;
    }
    return (fclose(file) == 0 && written) || problem_set(problem, 0, "%s", strerror(errno));
}
