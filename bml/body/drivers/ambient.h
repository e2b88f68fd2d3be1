/* Motion that nobody asked for. It is noise and chance throughout, so that none of it loops. */
#ifndef GESTUS_BODY_DRIVERS_AMBIENT_H
#define GESTUS_BODY_DRIVERS_AMBIENT_H

#include "bml/body/pipeline/inputs.h"

enum { AMBIENT_BREATH, AMBIENT_SWAY, AMBIENT_HEAD, AMBIENT_ARMS };

enum {
    NOISE_BREATH_RATE,
    NOISE_BREATH_DEPTH,
    NOISE_SWAY,
    NOISE_HEAD = NOISE_SWAY + 3,
    NOISE_ARM = NOISE_HEAD + 6,
    NOISE_STREAMS = NOISE_ARM + ARM_NOISES * SIDE_COUNT,
    NOISE_GROUPS = (NOISE_STREAMS + LANES - 1) / LANES
};

/* Streams of Perlin noise, each some `way` from one slope to the next. */
typedef struct {
    Lanes value[NOISE_GROUPS], way[NOISE_GROUPS], slope[NOISE_GROUPS], next_slope[NOISE_GROUPS];
    Random slopes[NOISE_GROUPS * LANES];
} Noise;

typedef struct {
    Springs amounts; /* the settings, which may change at any time */
    float breath_phase;
    Noise noise;
} Ambient;

void ambient_start(Ambient *ambient, uint64_t seed);
void ambient_step(Ambient *ambient, const Inputs *in, AmbientLayer *layer);

#endif
