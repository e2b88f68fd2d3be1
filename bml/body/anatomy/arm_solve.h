/* From a pose as it is written, for any build, to the channels of one arm. */
#ifndef GESTUS_BODY_ANATOMY_ARM_SOLVE_H
#define GESTUS_BODY_ANATOMY_ARM_SOLVE_H

#include "bml/body/anatomy/contact.h"

/* A pose of the left arm, for any build. Vectors are out, up and forward. */
typedef struct {
    Landmark at;
    vec3s offset;        /* of the palm, in arm lengths */
    float reach;         /* if not 0, the arm's extension; the palm then lies on the line to its place */
    vec3s palm, fingers; /* directions; no `fingers` is a straight wrist */
    float elbow;         /* swung outwards */
    float shrug;
    Touch touch;
    float swing;   /* how freely it hangs and swings, 0 to 1 */
    vec3s torso;   /* lean, turn and tilt */
    float head[2]; /* down and tilt */
    float shape[SHAPE_SIZE];
} ArmPose;

/* Where the palm is asked to be. */
vec3s arm_pose_place(const Figure *figure, const ArmPose *pose);

/* The channels of a written pose, moved out of the body if it would be inside, and onto it if it touches it. To touch
 * the other arm takes arms_meet as well. */
Key arm_solve(const Figure *figure, const ArmPose *pose);

/* Sets the channels up to the shoulder's, so that a point of the hand is at `goal`, or as near as it can be, with the
 * hand turned as near to it as the wrist allows. It is for each step of a motion: `swing` is how far the elbow is out,
 * and starts zeroed. */
void arm_reach(const Figure *figure, Placement goal, vec3s in_hand, Spring *swing, Key *key);

#endif
