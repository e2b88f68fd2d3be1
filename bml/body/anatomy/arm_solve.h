/* From a pose as it is written, for any build, to the channels of one arm. */
#ifndef GESTUS_BODY_ANATOMY_ARM_SOLVE_H
#define GESTUS_BODY_ANATOMY_ARM_SOLVE_H

#include "bml/body/anatomy/arm.h"

/* A pose of the left arm, for any build. Vectors are out, up and forward. */
typedef struct {
    Landmark at;
    vec3s offset;        /* of the palm, in arm lengths */
    float reach;         /* if not 0, the arm's extension; the palm then lies on the line to its place */
    vec3s palm, fingers; /* directions; no `fingers` is a straight wrist */
    float elbow;         /* swung outwards */
    float shrug;
    float swing;   /* how freely it hangs and swings, 0 to 1 */
    vec3s torso;   /* lean, turn and tilt */
    float head[2]; /* down and tilt */
    float shape[SHAPE_SIZE];
} ArmPose;

/* The channels of a written pose, moved out of the body if it would be inside. */
Key arm_solve(const Figure *figure, const ArmPose *pose);

#endif
