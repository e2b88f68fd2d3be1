#include "bml/speech/contour.h"

#include "bml/math/easing.h"
#include "bml/math/lanes.h"

#include <math.h>
#include <stdlib.h>

/* The sound is averaged down to the first rate for its levels, and to the second for its pitch. */
enum {
    BAND_RATE = 8000,
    PITCH_RATE = 4000,
    BAND_HOP = BAND_RATE / CONTOUR_RATE,
    PITCH_HOP = PITCH_RATE / CONTOUR_RATE
};

/* Samples at PITCH_RATE: periods of 500 to 60 Hz, compared over 24 ms. */
enum { SHORTEST_PERIOD = 8, LONGEST_PERIOD = 66, WINDOW = 96, PADDING = WINDOW + LONGEST_PERIOD + PITCH_HOP };

/* Decibels. Speech is within RANGE of its loud vowels, ABOVE_NOISE over its background, and never under FAINTEST. */
static const float RANGE = 32, ABOVE_NOISE = 6, FAINTEST = -66;

/* Of the correlation with the next period. Each octave down costs some, since a period's multiples correlate too. */
static const float VOICED = 0.5F, OCTAVE_COST = 0.12F;

/* A state-variable filter with a Butterworth response. */
typedef struct {
    float gain, scale, band, low;
} Filter;

static Filter filter_at(float hertz)
{
    float gain = tanf((float)M_PI * hertz / BAND_RATE);
    return (Filter){.gain = gain, .scale = 1 / (1 + gain * (gain + (float)M_SQRT2))};
}

/* Returns what is above its frequency, and sets what is below. */
static inline float filter_split(Filter *filter, float value, float *below)
{
    float high = (value - (filter->gain + (float)M_SQRT2) * filter->band - filter->low) * filter->scale;
    float band = filter->gain * high + filter->band;
    *below = filter->gain * band + filter->low;
    filter->band = band + filter->gain * high;
    filter->low = *below + filter->gain * band;
    return high;
}

static float decibels(float power)
{
    return 10 * log10f(power + 1e-10F);
}

/* Leaves powers in the frames, and the sound's lowest harmonics in `low`. */
static void split_bands(const Utterance *sound, Contour *contour, float *low)
{
    Filter rumble = filter_at(70), vowels = filter_at(550), harmonics = filter_at(900);
    for (size_t i = 0, from = 0; i < contour->count * BAND_HOP; i++) {
        size_t to = (i + 1) * (size_t)sound->rate / BAND_RATE, end = to > from ? to : from + 1;
        int sum = 0;
        for (size_t k = from; k < end && k < sound->sample_count; k++)
            sum += sound->samples[k];
        /* The tiny tone keeps the filters from decaying into subnormal numbers, which are slow. */
        float below, value = (float)sum / (32768 * (float)(end - from)) + ((i & 4U) != 0 ? 1e-9F : -1e-9F);
        float all = filter_split(&rumble, value, &below), band = filter_split(&vowels, all, &below);
        filter_split(&harmonics, all, &below);
        contour->frames[i / BAND_HOP].level += all * all / BAND_HOP;
        contour->frames[i / BAND_HOP].sonority += band * band / BAND_HOP;
        low[i / (BAND_RATE / PITCH_RATE)] += below;
        from = to;
    }
}

static void smooth_levels(Contour *contour)
{
    enum { REACH = 3 };
    static const float BELL[2 * REACH + 1] = {0.05F, 0.12F, 0.2F, 0.26F, 0.2F, 0.12F, 0.05F};
    float *powers = memory_zeroed(contour->count + 2 * (size_t)REACH, sizeof *powers);
    for (size_t i = 0; i < contour->count; i++)
        powers[i + REACH] = contour->frames[i].sonority;
    for (size_t i = 0; i < contour->count; i++) {
        float sum = 0;
        for (size_t k = 0; k < sizeof BELL / sizeof *BELL; k++)
            sum += BELL[k] * powers[i + k];
        contour->frames[i].sonority = decibels(sum);
        contour->frames[i].level = decibels(contour->frames[i].level);
    }
    free(powers);
}

/* The level that this share of the frames at or over `least` stay under. */
static float percentile(const Contour *contour, float share, float least)
{
    enum { STEPS = 100 };
    size_t counts[STEPS + 1] = {0}, total = 0, passed = 0;
    for (size_t i = 0; i < contour->count; i++) {
        bool counted = contour->frames[i].level >= least;
        counts[(int)clamp(contour->frames[i].level + STEPS, 0, STEPS)] += counted;
        total += counted;
    }
    int step = 0;
    while (step < STEPS && (float)(passed += counts[step]) <= share * (float)total)
        step++;
    return (float)(step - STEPS);
}

static float dot(const float *a, const float *b)
{
    Lanes sum = {0};
    for (int i = 0; i < WINDOW; i += LANES)
        sum += lanes_load(a + i) * lanes_load(b + i);
    return sum[0] + sum[1] + sum[2] + sum[3];
}

/* By normalised cross-correlation, with a parabola through the best peak. */
static void find_pitch(const float *samples, ContourFrame *frame)
{
    float likeness[LONGEST_PERIOD + 2], own = dot(samples, samples), best = -INFINITY, period = 0;
    float later = dot(samples + SHORTEST_PERIOD - 1, samples + SHORTEST_PERIOD - 1);
    for (int lag = SHORTEST_PERIOD - 1; lag <= LONGEST_PERIOD + 1; lag++) {
        likeness[lag] = dot(samples, samples + lag) / sqrtf(greater(own * later, 1e-20F));
        later += samples[lag + WINDOW] * samples[lag + WINDOW] - samples[lag] * samples[lag];
    }
    for (int lag = SHORTEST_PERIOD; lag <= LONGEST_PERIOD; lag++) {
        float before = likeness[lag - 1], at = likeness[lag], after = likeness[lag + 1];
        if (at < VOICED || at <= before || at < after)
            continue;
        float shift = 0.5F * (after - before) / ((at - before) + (at - after));
        float merit = at + 0.25F * (after - before) * shift - OCTAVE_COST * log2f((float)lag);
        if (merit > best) {
            best = merit;
            period = (float)lag + shift;
        }
    }
    frame->voiced = period > 0;
    frame->pitch = frame->voiced ? 12 * log2f(PITCH_RATE / (100 * period)) : 0;
}

Contour contour_measure(const Utterance *sound)
{
    Contour contour = {.count = sound->sample_count * CONTOUR_RATE / (size_t)sound->rate};
    contour.frames = memory_zeroed(contour.count + 1, sizeof *contour.frames);
    float *low = memory_zeroed(contour.count * PITCH_HOP + 2 * (size_t)PADDING, sizeof *low);
    split_bands(sound, &contour, low + PADDING);
    smooth_levels(&contour);
    contour.loud = percentile(&contour, 0.9F, percentile(&contour, 0.99F, -INFINITY) - RANGE);
    /* A short sound may have no silence in it, and then its softest frames are not its background. */
    float background = lesser(percentile(&contour, 0.05F, -INFINITY) + ABOVE_NOISE, contour.loud - 12);
    contour.quiet = greater(greater(contour.loud - RANGE, background), FAINTEST);
    for (size_t i = 0; i < contour.count; i++)
        if (contour.frames[i].level > contour.quiet)
            find_pitch(low + PADDING + i * PITCH_HOP - (WINDOW - PITCH_HOP / 2) / 2, &contour.frames[i]);
    free(low);
    return contour;
}
