/* Keeps an arm out of colliders. It limits the speed of approach, so that contact is never a jolt. */
#ifndef GESTUS_BODY_ANATOMY_AVOIDANCE_H
#define GESTUS_BODY_ANATOMY_AVOIDANCE_H

#include "bml/body/anatomy/colliders.h"

/* For each collider, a distance that an arm is known to be beyond, which spares most checks. It starts at 0. */
typedef struct {
    Lanes beyond[COLLIDER_GROUPS];
} Margins;

/* The further dodge that brakes the arm in time to stay clear, given where its probes were at the last step. */
Dodge arm_avoid(const Figure *figure, const ArmShape *shape, const Probes *before, const Colliders *colliders,
                Margins *margins);

/* How far a point is outside the upright torso. */
float torso_clearance(const Figure *figure, vec3s point);

#endif
