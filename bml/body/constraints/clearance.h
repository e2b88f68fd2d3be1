/* Keeps the arms of the blended pose out of the body, each other and props, by a dodge that fades once they are clear.
 */
#ifndef GESTUS_BODY_CONSTRAINTS_CLEARANCE_H
#define GESTUS_BODY_CONSTRAINTS_CLEARANCE_H

#include "bml/body/anatomy/avoidance.h"
#include "bml/body/constraints/nearby.h"

typedef struct {
    bool dodging;
    Dodge dodge, dodge_speed;
    vec3s checked_step; /* that of the wrist, at the last check */
    Margins margins;
    Probes checked;
} ArmClearance;

typedef struct {
    int unchecked_steps;
    Points marks[2]; /* a point of each of the body's colliders at the last check, as the left arm saw it */
    ArmClearance arms[SIDE_COUNT];
} Clearance;

/* `overlay` is that of a mixed pose, and gets the same dodge; else NULL. `shapes` gets both arms as they end up, as far
 * as the wrists. */
void clearance_apply(Clearance *clearance, Nearby *nearby, const Inputs *in, Placed *placed, Pose *pose,
                     Overlay *overlay, ArmShape *shapes);

#endif
