/* Private: what the face does unasked. Blinks and lids lie over the queue, and the resting face under it. */
#ifndef GESTUS_FACE_LIFE_H
#define GESTUS_FACE_LIFE_H

#include "bml/face/queue.h"

typedef struct {
    Random schedule, chance;
    double slot_end, due; /* one blink falls in each slot, so the rate holds in every minute */
    float per_minute;     /* that the schedule was made for */
    double began;
    float pace;
} Blinker;

typedef struct {
    uint64_t seed;
    float drifts[FACE_REGIONS], drift_steps[FACE_REGIONS];
    int ticks_left; /* until the drifts are given new goals */
} RestingFace;

Blinker blinker_create(uint64_t seed);

/* How far the lids are closed. */
float blinker_step(Blinker *blinker, const BlinkSettings *settings, const FaceMoment *moment);

/* Closes the lids by `blink`, and lets them follow the eyes. */
void lids_apply(float blink, float follow, const FaceMoment *moment, float *weights);

/* Adds the resting face and the voice's emphasis wherever the acts leave room. */
void resting_face_add(RestingFace *resting, const RestSettings *settings, double now, float emphasis, Blend *blend);

#endif
