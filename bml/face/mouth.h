/* Private: speech, which has the first claim on the mouth. */
#ifndef GESTUS_FACE_MOUTH_H
#define GESTUS_FACE_MOUTH_H

#include "bml/face/config.h"
#include "bml/face/smoothing.h"

/* The channels after the visemes. */
enum {
    MOUTH_JAW = VISEME_COUNT,
    MOUTH_ROUNDING,
    MOUTH_CHANNELS,
    MOUTH_LANES = (MOUTH_CHANNELS + LANES - 1) / LANES * LANES
};

/* Zeroed is at rest. */
typedef struct {
    float channels[MOUTH_LANES];  /* the lips, made continuous; silence stays 0 */
    float left_over[MOUTH_LANES]; /* what they differed by when speech was last cut or resumed */
    float fade, fade_step;        /* of what is left over, from 1 to 0 */
    float last_jaw;
    bool had_lips, moving;
    bool has_moved;        /* and the face has yet to show it at rest */
    SmoothWeight speaking; /* 1 all through a phrase */
    SmoothWeight emphasis;
} Mouth;

void mouth_step(Mouth *mouth, const Lips *lips);

/* Holds back whatever in an expression would keep speech from being read. */
void mouth_make_way(const Mouth *mouth, float *weights);

/* Adds speech as the shapes of the config. */
void mouth_speak(const Mouth *mouth, const LipSettings *settings, float *weights);

#endif
