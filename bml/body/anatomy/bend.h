/* How far the trunk and knees bend to bring a shoulder within reach of a point. */
#ifndef GESTUS_BODY_ANATOMY_BEND_H
#define GESTUS_BODY_ANATOMY_BEND_H

#include "bml/body/anatomy/figure.h"

/* A body before it bends. */
typedef struct {
    Placement ground; /* where it stands and how it faces; the rest is in this frame */
    vec3s hips;
    float lean;    /* of its posture */
    float upright; /* 1 on its feet, and 0 if it can only lean */
    vec3s stray;   /* of its real chest from where the rest would put it */
} Standpoint;

/* From its hips, to the left. */
static inline float standpoint_bearing(const Standpoint *standpoint, vec3s point)
{
    return yaw_of(glms_vec3_sub(placement_local(standpoint->ground, point), standpoint->hips));
}

/* Radians, and leg lengths. Lean is forwards; turn and tilt are to the left. */
enum { BEND_LEAN, BEND_TURN, BEND_TILT, BEND_DROP };

/* The hips' share of a lean, and how far they go back to keep the balance. */
#define BEND_AT_HIPS 0.55F
float bend_back(Lanes bend, float upright);

Placement bend_chest(const Figure *figure, const Standpoint *standpoint, Lanes bend);

typedef struct {
    Lanes bend;
    float effort;    /* from 0, upright, to about 1 */
    float shortfall; /* metres that are still lacking with the arm straight; negative if it reaches */
} Bending;

/* `point` is where the wrist is to be, in the scene. With `both_hands`, the chest stays square to it. */
Bending bend_toward(const Figure *figure, const Standpoint *standpoint, Side side, bool both_hands, vec3s point);

#endif
