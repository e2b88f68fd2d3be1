/* Keeps an arm out of colliders. It limits the speed of approach, so that contact is never a jolt. */
#ifndef GESTUS_BODY_ANATOMY_AVOIDANCE_H
#define GESTUS_BODY_ANATOMY_AVOIDANCE_H

#include "bml/body/anatomy/colliders.h"

enum { MOST_SPARE_STEPS = 3 };

/* What one check leaves for the next, which spares most of the work. It starts at 0. */
typedef struct {
    Lanes beyond[COLLIDER_GROUPS]; /* for each collider, a distance that the arm is known to be beyond */
    int spare_steps;               /* in which the arm will need no dodge, */
    float leeway;                  /* unless its speed changes by about this many metres a step */
} Margins;

/* The further dodge that brakes the arm in time to stay clear, given where its probes were at the last check. */
Dodge arm_avoid(const Figure *figure, const ArmShape *shape, const Probes *before, const Colliders *colliders,
                Margins *margins);

typedef struct {
    float distance; /* negative from inside */
    int probe;
    vec3s away; /* the direction from the collider */
} Gap;

/* The least gap between some probes and some colliders, each given as a set of bits. */
Gap arm_nearest_gap(const Figure *figure, const Probes *probes, unsigned of_probes, const Colliders *colliders,
                    unsigned to_colliders);

/* How far a point is outside the upright torso. */
float torso_clearance(const Figure *figure, vec3s point);

#endif
