/* How loud an utterance is from moment to moment, and how its accents swell. */
#include "bml/math/easing.h"
#include "bml/speech/lips/track.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Amplitudes, of full scale. Loudness is relative to the utterance's own, unless all of it is faint. */
static const float FAINT = 0.04F, NOISE_FLOOR = 0.001F;

/* Seconds. The face marks only an accent that is the strongest this far to each side. */
static const float ACCENT_SPACING = 0.7F, ACCENT_RISE = 0.2F, ACCENT_FALL = 0.5F;

float track_mean(const float *values, size_t row_count, double start, double end)
{
    size_t first = track_row(start, row_count - 1), last = track_row(end, row_count - 1);
    float sum = 0;
    for (size_t row = first; row <= last; row++)
        sum += values[row];
    return sum / (float)(last - first + 1);
}

void track_smooth(float *values, size_t row_count, float seconds)
{
    enum { WIDEST = 16 };
    int reach = (int)clamp(seconds * TRACK_RATE + 0.5F, 1, WIDEST);
    float kernel[2 * WIDEST + 1], total = 0;
    for (int i = 0; i <= 2 * reach; i++) {
        kernel[i] = ease(1 - fabsf((float)(i - reach)) / (float)(reach + 1));
        total += kernel[i];
    }
    float *padded = memory_zeroed(row_count + 2 * (size_t)reach, sizeof *padded);
    memcpy(padded + reach, values, row_count * sizeof *values);
    for (size_t row = 0; row < row_count; row++) {
        float sum = 0;
        for (int i = 0; i <= 2 * reach; i++)
            sum += kernel[i] * padded[row + (size_t)i];
        values[row] = sum / total;
    }
    free(padded);
}

static float row_power(const Utterance *utterance, size_t row)
{
    double middle = track_time(row) * utterance->rate, half = 0.5 * utterance->rate / TRACK_RATE;
    size_t first = (size_t)fmax(middle - half, 0), end = (size_t)fmax(middle + half, 0);
    int64_t sum = 0;
    for (size_t i = first; i < end && i < utterance->sample_count; i++)
        sum += utterance->samples[i] * utterance->samples[i];
    return (float)((double)sum / (2 * half) / (32768.0 * 32768.0));
}

void track_measure_loudness(const Utterance *utterance, float *loudness, size_t row_count)
{
    for (size_t row = 0; row < row_count; row++)
        loudness[row] = row_power(utterance, row);
    track_smooth(loudness, row_count, 0.03F);

    /* The mean power, weighted by itself, is that of the loud vowels however much silence there is. */
    double sum = 1e-12, squares = 0;
    for (size_t row = 0; row < row_count; row++) {
        sum += loudness[row];
        squares += (double)loudness[row] * loudness[row];
    }
    float full = greater(1.25F * sqrtf((float)(squares / sum)), FAINT);
    for (size_t row = 0; row < row_count; row++) {
        float share = clamp((sqrtf(loudness[row]) - NOISE_FLOOR) / full, 0, 1);
        loudness[row] = share * (1.6F - 0.6F * share); /* The ear hears more of a soft sound than its amplitude. */
    }
}

static bool stands_out(const Prosody *prosody, size_t at)
{
    const Accent *accents = prosody->accents;
    for (size_t i = at; i-- > 0 && accents[at].time - accents[i].time < ACCENT_SPACING;)
        if (accents[i].strength >= accents[at].strength)
            return false;
    for (size_t i = at + 1; i < prosody->accent_count && accents[i].time - accents[at].time < ACCENT_SPACING; i++)
        if (accents[i].strength > accents[at].strength)
            return false;
    return true;
}

void track_measure_emphasis(const Prosody *prosody, float *emphasis, size_t row_count)
{
    for (size_t i = 0; i < prosody->accent_count; i++) {
        if (!stands_out(prosody, i))
            continue;
        double peak = prosody->accents[i].time;
        float height = 0.4F + 0.6F * prosody->accents[i].strength;
        size_t end = track_row(peak + ACCENT_FALL, row_count);
        for (size_t row = track_row(peak - ACCENT_RISE, row_count); row < end; row++) {
            float after = (float)(track_time(row) - peak);
            float swell = ease(after < 0 ? 1 + after / ACCENT_RISE : 1 - after / ACCENT_FALL);
            float edge = (float)(row < row_count - 1 - row ? row : row_count - 1 - row) / TRACK_RATE;
            emphasis[row] = greater(emphasis[row], height * swell * ease(edge / (float)LIPS_MARGIN));
        }
    }
}
