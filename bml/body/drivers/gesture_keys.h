/* An arm that plays gestures, and the keys that it is bound for: with their amount and aim, and the noise of a hold. */
#ifndef GESTUS_BODY_DRIVERS_GESTURE_KEYS_H
#define GESTUS_BODY_DRIVERS_GESTURE_KEYS_H

#include "bml/body/pipeline/inputs.h"

typedef struct {
    BodyAct *act;
    bool retracting;
    bool at_rest;       /* the last goal that it retracted to was `rest` itself */
    bool drifting;      /* by the noise of a hold */
    bool chained;       /* its gesture came straight from the one before */
    float rest_seconds; /* if not 0, the rest has changed and is to be reached in this time */
    float retract_seconds;
    vec3s aim; /* the target, in the arm's own frame */
    Player player;
    Track track;
    Key rest;
    Spring aim_yaw, aim_pitch, aim_nearness; /* of the target, from the chest in the way that the body faces */
    Spring drift[ARM_SWING];
    float with_head[ARM_ELBOW + 1]; /* what keeps the hand on a head that has moved */
} Arm;

void gesture_key(const Arm *arm, Side side, int step, Key *key);

/* For an arm that plays a gesture, before its keys are read. */
void gesture_follow_head(Arm *arm, const Inputs *in, Side side);

/* Perlin noise on named joints keeps a long hold from looking stiff. `arms` is both. */
void hold_noise_step(Arm *arms, const Inputs *in, Side side);
void hold_noise_add(const Arm *arm, Key *key);

#endif
