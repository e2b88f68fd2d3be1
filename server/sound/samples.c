#include "server/sound/sound.h"

#include <libswresample/swresample.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void sound_refuse(DecodedSound *sound, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    if (!sound->refused)
        vsnprintf(sound->answer.message, sizeof sound->answer.message, format, values);
    va_end(values);
    sound->refused = true;
}

void sound_note_damage(DecodedSound *sound, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    if (!sound->refused && !sound->damaged)
        vsnprintf(sound->answer.message, sizeof sound->answer.message, format, values);
    va_end(values);
    sound->damaged = true;
}

static bool is_within_limit(DecodedSound *sound, double sample_count)
{
    if (sample_count > MOST_SOUND_SAMPLES)
        sound_refuse(sound, "it has more than %d samples", MOST_SOUND_SAMPLES);
    return !sound->refused;
}

static int16_t *resize(int16_t *samples, size_t count)
{
    samples = realloc(samples, count * sizeof *samples);
    if (samples == NULL)
        abort();
    return samples;
}

void sound_append(DecodedSound *sound, const float *frames, int count, int channels, int rate)
{
    bool starts_run = sound->run_count == 0 || sound->runs[sound->run_count - 1].rate != rate;
    if (starts_run && sound->run_count == MOST_SOUND_PIECES)
        sound_refuse(sound, "it has more than %d pieces", MOST_SOUND_PIECES);
    if (count <= 0 || !is_within_limit(sound, (double)sound->count + count))
        return;
    if (starts_run)
        sound->runs[sound->run_count++].rate = rate;
    sound->runs[sound->run_count - 1].count += (size_t)count;
    sound->seconds += (double)count / rate;
    if (sound->count + (size_t)count > sound->capacity) {
        sound->capacity = 2 * (sound->count + (size_t)count);
        sound->samples = resize(sound->samples, sound->capacity);
    }
    for (int frame = 0; frame < count; frame++) {
        float sum = 0;
        for (int channel = 0; channel < channels; channel++)
            sum += *frames++;
        sum = isnan(sum) ? 0 : sum / (float)channels * 32768;
        sound->samples[sound->count++] = (int16_t)lrintf(fminf(fmaxf(sum, INT16_MIN), INT16_MAX));
    }
}

/* Returns how many samples it wrote, or a negative error. */
static int resample(const int16_t *from, int count, int from_rate, int16_t *to, int room, int to_rate)
{
    AVChannelLayout mono = AV_CHANNEL_LAYOUT_MONO;
    SwrContext *resampler = NULL;
    int made = swr_alloc_set_opts2(&resampler, &mono, AV_SAMPLE_FMT_S16, to_rate, &mono, AV_SAMPLE_FMT_S16, from_rate,
                                   0, NULL);
    if (made >= 0)
        made = swr_init(resampler);
    if (made >= 0)
        made = swr_convert(resampler, (uint8_t *[]){(uint8_t *)to}, room, (const uint8_t *[]){(const uint8_t *)from},
                           count);
    if (made >= 0) {
        int rest = swr_convert(resampler, (uint8_t *[]){(uint8_t *)(to + made)}, room - made, NULL, 0);
        made = rest >= 0 ? made + rest : rest;
    }
    swr_free(&resampler);
    return made;
}

static void join_runs(DecodedSound *sound, int rate)
{
    if (!is_within_limit(sound, sound->seconds * rate))
        return;
    size_t room = (size_t)(sound->seconds * rate) + sound->run_count + 1, count = 0;
    int16_t *joined = resize(NULL, room);
    const int16_t *from = sound->samples;
    for (size_t i = 0; i < sound->run_count && !sound->refused; from += sound->runs[i++].count) {
        int made =
            resample(from, (int)sound->runs[i].count, sound->runs[i].rate, joined + count, (int)(room - count), rate);
        if (made < 0)
            sound_refuse(sound, "its pieces cannot be brought to one sample rate");
        else
            count += (size_t)made;
    }
    free(sound->samples);
    sound->samples = joined;
    sound->count = count;
    sound->capacity = room;
}

void sound_finish(DecodedSound *sound)
{
    int rate = 0;
    for (size_t i = 0; i < sound->run_count; i++)
        rate = sound->runs[i].rate > rate ? sound->runs[i].rate : rate;
    if (sound->run_count > 1)
        join_runs(sound, rate);
    if (sound->count == 0)
        sound_refuse(sound, sound->damaged ? "it is damaged, and holds no sound" : "it holds no sound");
    sound->answer.rate = (uint32_t)rate;
    sound->answer.sample_count = sound->refused ? 0 : (uint32_t)sound->count;
}
