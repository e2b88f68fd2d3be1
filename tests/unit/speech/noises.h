/* Sounds that are not speech, to put in a pause. */
#ifndef GESTUS_TESTS_NOISES_H
#define GESTUS_TESTS_NOISES_H

#include "bml/base/base.h"

#include <math.h>

typedef enum { NOISE_BREATH, NOISE_COUGH, NOISE_HISS, NOISE_COUNT } Noise;

enum { NOISE_SAMPLES = 6400 }; /* 0.4 s at 16 kHz */

/* A breath swells and a cough bursts, both through one resonance; the hiss is white, and switched on and off. */
static inline void put_noise(int16_t *samples, Noise noise)
{
    Random random = {noise + 1};
    double last = 0, before = 0;
    for (int i = 0; i < NOISE_SAMPLES; i++) {
        double white = random_range(&random, -1, 1), done = (double)i / NOISE_SAMPLES;
        double value = white + (noise == NOISE_BREATH ? 1.4 : 1.6) * last - 0.75 * before;
        before = last, last = value;
        samples[i] = (int16_t)(noise == NOISE_BREATH  ? 700 * value * sin(M_PI * done)
                               : noise == NOISE_COUGH ? 4000 * value * exp(-5 * done)
                                                      : 2000 * white);
    }
}

#endif
