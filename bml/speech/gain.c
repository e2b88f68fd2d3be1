/* How much a quiet recording must be turned up for its loudness to move the lips. */
#include "bml/math/sort.h"
#include "bml/speech/speech.h"

#include <math.h>
#include <stdlib.h>

/* Levels are root mean squares, of full scale, above LOW_CUT hertz. */
static const float WINDOW = 0.03F, LOW_CUT = 300;
static const float USUAL_SPEECH = 0.1F, FAINTEST_SPEECH = 0.0003F, UNHEARD_NOISE = 0.002F, DIGITAL_SILENCE = 1e-5F;

/* Speech is at least this many times louder than its own quiet moments, and steady noise is not. */
static const float LEAST_RANGE = 3;

/* Returns how many windows are not digital silence, which says nothing of the noise. */
static size_t measure_levels(const Utterance *sound, size_t window, float *levels)
{
    float step = 1 - expf(-2 * (float)M_PI * LOW_CUT / (float)sound->rate), low = 0;
    size_t count = 0;
    for (size_t first = 0; first + window <= sound->sample_count; first += window) {
        float energy = 0;
        for (size_t i = first; i < first + window; i++) {
            float above = (float)sound->samples[i] + 1e-6F - low; /* The offset keeps denormal numbers away. */
            low += step * above;
            energy += above * above;
        }
        levels[count] = sqrtf(energy / (float)window) / 32768;
        count += levels[count] > DIGITAL_SILENCE;
    }
    return count;
}

float sound_makeup_gain(const Utterance *sound)
{
    size_t window = (size_t)(WINDOW * (float)sound->rate);
    float *levels = memory_zeroed(sound->sample_count / window + 1, sizeof *levels);
    size_t count = measure_levels(sound, window, levels);
    sort_floats(levels, count);
    /* The loudest few may be a click. */
    float speech = count > 3 ? levels[count - 3 - count / 100] : 0, noise = levels[count / 10];
    free(levels);
    if (speech < FAINTEST_SPEECH || speech < LEAST_RANGE * noise)
        return 1;
    return fmaxf(fminf(USUAL_SPEECH / speech, UNHEARD_NOISE / noise), 1);
}
