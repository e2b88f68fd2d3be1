/* Mel cepstra, normalised for the speaker and the channel. */
#include "bml/speech/align/features.h"
#include "bml/math/easing.h"
#include "bml/math/sort.h"
#include "bml/speech/lips/filterbank.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double WINDOW_SECONDS = 0.02;
static const float LOWEST_FREQUENCY = 80;

/* Whatever is this far below a band's mean counts as silence, so that breaths and room tone do not matter. */
static const float FLOOR = 0.01F;

static const float LEVEL_WEIGHT = 1.5F, SLOPE_WEIGHT = 0.7F;

/* How many frames' worth of evidence it takes to move a speaker half way to another. */
static const double ADAPTATION_PRIOR = 100;

typedef struct {
    int width;
    float *window;
    MelTransform transform;
} Analyser;

static float mel(float frequency)
{
    return logf(1 + frequency / 700);
}

static Analyser analyser_create(Arena *arena, int rate, float top)
{
    Analyser analyser = {.width = (int)(WINDOW_SECONDS * rate)};
    MelTransform transform = analyser.transform = mel_transform_create(arena, analyser.width * 3 / 2);
    analyser.window = arena_alloc(arena, (size_t)analyser.width, sizeof(float));
    for (int i = 0; i < analyser.width; i++)
        analyser.window[i] = (float)((1 - cos(2 * M_PI * (i + 0.5) / analyser.width)) / analyser.width);
    for (int bin = 0; bin <= transform.size / 2; bin++)
        transform.places[bin] = (BANDS + 1) *
                                (mel((float)bin * (float)rate / (float)transform.size) - mel(LOWEST_FREQUENCY)) /
                                (mel(top) - mel(LOWEST_FREQUENCY));
    return analyser;
}

static void analyse(const Analyser *analyser, const Utterance *audio, double time, float *power)
{
    int64_t first = (int64_t)(time * audio->rate) - analyser->width / 2;
    for (int i = 0; i < analyser->width; i++) {
        int64_t at = first + i;
        analyser->transform.input[i] =
            at >= 0 && at < (int64_t)audio->sample_count ? audio->samples[at] * analyser->window[i] : 0;
    }
    mel_transform_run(&analyser->transform, power, BANDS);
}

static float total_power(const float *power)
{
    float total = 0;
    for (int band = 0; band < BANDS; band++)
        total += power[band];
    return total;
}

/* Digital silence says nothing of the noise under the speech, so frames below `empty` are not counted. */
typedef struct {
    float empty, quiet, loud;
} Levels;

static Levels measure_levels(const Spectrum *spectrum)
{
    float *totals = memory_zeroed(spectrum->count, sizeof *totals);
    for (size_t i = 0; i < spectrum->count; i++)
        totals[i] = total_power(spectrum->power[i]);
    sort_floats(totals, spectrum->count);
    Levels levels = {.empty = 0.01F};
    size_t first = 0;
    while (first + 1 < spectrum->count && totals[first] < levels.empty)
        first++;
    levels.quiet = totals[first + (spectrum->count - first) / 25];
    float peak = totals[spectrum->count - 1 - (spectrum->count - first) / 100];
    levels.loud = lesser(greater(3 * levels.quiet, peak / 3000), peak / 4);
    free(totals);
    return levels;
}

static void normalise(Spectrum *spectrum, const bool *unspoken)
{
    Levels levels = measure_levels(spectrum);
    double speech[BANDS] = {0}, noise[BANDS] = {0}, quiet_count = 0;
    for (size_t i = 0; i < spectrum->count; i++) {
        float total = total_power(spectrum->power[i]);
        bool quiet = total >= levels.empty && total <= 1.5F * levels.quiet;
        spectrum->loud[i] = total > levels.loud && !(unspoken != NULL && unspoken[i]);
        spectrum->loud_count += spectrum->loud[i];
        quiet_count += quiet;
        for (int band = 0; band < BANDS; band++) {
            speech[band] += spectrum->loud[i] ? sqrtf(spectrum->power[i][band]) : 0;
            noise[band] += quiet ? spectrum->power[i][band] : 0;
        }
    }
    for (int band = 0; band < BANDS; band++) {
        double amplitude = speech[band] / fmax((double)spectrum->loud_count, 1);
        float scale = (float)(1 / (amplitude * amplitude + 1e-6));
        spectrum->noise[band] = (float)(noise[band] / fmax(quiet_count, 1)) * scale;
        for (size_t i = 0; i < spectrum->count; i++)
            spectrum->power[i][band] *= scale;
    }
}

Spectrum spectrum_measure(const Utterance *audio, double hop, float top, const bool *unspoken)
{
    Arena arena = {0};
    Analyser analyser = analyser_create(&arena, audio->rate, top);
    Spectrum spectrum = {.count = spectrum_length(audio, hop)};
    spectrum.power = memory_zeroed(spectrum.count, sizeof *spectrum.power);
    spectrum.loud = memory_zeroed(spectrum.count, sizeof *spectrum.loud);
    for (size_t i = 0; i < spectrum.count; i++)
        analyse(&analyser, audio, ((double)i + 0.5) * hop, spectrum.power[i]);
    arena_free(&arena);
    normalise(&spectrum, unspoken);
    return spectrum;
}

void spectrum_free(Spectrum *spectrum)
{
    free(spectrum->power);
    free(spectrum->loud);
}

static float power_between(const float *power, float place)
{
    place = clamp(place, 0, BANDS - 1.001F);
    int below = (int)place;
    return power[below] + (place - (float)below) * (power[below + 1] - power[below]);
}

static void add_cepstra(const Spectrum *spectrum, float shift, const float *noise, Feature *features)
{
    float cosines[BANDS][CEPSTRA];
    for (int band = 0; band < BANDS; band++)
        for (int k = 0; k < CEPSTRA; k++)
            cosines[band][k] = (float)cos(M_PI * k * (band + 0.5) / BANDS);
    for (size_t i = 0; i <= spectrum->count; i++) {
        for (int band = 0; band < BANDS; band++) {
            float power = i < spectrum->count ? power_between(spectrum->power[i], (float)band - shift) : 0;
            float level = logf(greater(power + (noise != NULL ? noise[band] : 0), spectrum->noise[band]) + FLOOR);
            for (int k = 0; k < CEPSTRA; k++)
                features[i].values[k] += level * cosines[band][k];
        }
    }
}

/* To a mean of 0 and a spread of `weight` in speech. */
static void standardise(const Spectrum *spectrum, Feature *features, int k, float weight)
{
    double sum = 0, squares = 0, count = fmax((double)spectrum->loud_count, 1);
    for (size_t i = 0; i < spectrum->count; i++) {
        double value = spectrum->loud[i] ? features[i].values[k] : 0;
        sum += value;
        squares += value * value;
    }
    double mean = sum / count, spread = sqrt(fmax(squares / count - mean * mean, 1));
    for (size_t i = 0; i <= spectrum->count; i++)
        features[i].values[k] = (float)((features[i].values[k] - mean) / spread * weight);
}

Feature *spectrum_features(const Spectrum *spectrum, float shift, const float *noise)
{
    Feature *features = memory_zeroed(spectrum->count + 1, sizeof *features);
    add_cepstra(spectrum, shift, noise, features);
    for (size_t i = 1; i + 1 < spectrum->count; i++)
        for (int k = 0; k < CEPSTRA; k++)
            features[i].values[CEPSTRA + k] = features[i + 1].values[k] - features[i - 1].values[k];
    for (int k = 0; k < CEPSTRA; k++) {
        /* The fine detail of a spectrum tells more of the speaker than of the sound. */
        float weight = k == 0 ? LEVEL_WEIGHT : 1 / (1 + 0.1F * (float)k);
        standardise(spectrum, features, k, weight);
        standardise(spectrum, features, CEPSTRA + k, weight * SLOPE_WEIGHT);
    }
    return features;
}

/* The normal equations of a regression from the features and a constant, with their right-hand sides beside them. */
enum { INPUTS = FEATURE_SIZE + 1 };
typedef double Equations[INPUTS][INPUTS + FEATURE_SIZE];

/* They are positive definite, so no pivot is needed. */
static void eliminate(Equations equations)
{
    for (int pivot = 0; pivot < INPUTS; pivot++) {
        for (int row = 0; row < INPUTS; row++) {
            double factor = (equations[row][pivot] - (row == pivot)) / equations[pivot][pivot];
            for (int column = INPUTS + FEATURE_SIZE - 1; column >= pivot; column--)
                equations[row][column] -= factor * equations[pivot][column];
        }
    }
}

void features_adapt(Feature *features, size_t count, const Feature *targets, const int32_t *pairs, size_t pair_count)
{
    Equations equations = {0};
    for (size_t i = 0; i < pair_count; i++) {
        if (pairs[i] < 0)
            continue;
        float both[INPUTS + FEATURE_SIZE] = {[FEATURE_SIZE] = 1};
        memcpy(both, &features[pairs[i]], sizeof(Feature));
        memcpy(both + INPUTS, &targets[i], sizeof(Feature));
        for (int row = 0; row < INPUTS; row++)
            for (int column = 0; column < INPUTS + FEATURE_SIZE; column++)
                equations[row][column] += both[row] * both[column];
    }
    for (int row = 0; row < INPUTS; row++) {
        equations[row][row] += ADAPTATION_PRIOR;
        if (row < FEATURE_SIZE)
            equations[row][INPUTS + row] += ADAPTATION_PRIOR;
    }
    eliminate(equations);
    for (size_t i = 0; i < count; i++) {
        Feature source = features[i];
        for (int k = 0; k < FEATURE_SIZE; k++) {
            double value = equations[FEATURE_SIZE][INPUTS + k];
            for (int row = 0; row < FEATURE_SIZE; row++)
                value += source.values[row] * equations[row][INPUTS + k];
            features[i].values[k] = (float)value;
        }
    }
}
