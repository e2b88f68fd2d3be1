/* From where an arm is meant to be to how it is posed: hanging and swinging, a trailing wrist, and a limit on
 * acceleration. */
#ifndef GESTUS_BODY_BLEND_ARMS_H
#define GESTUS_BODY_BLEND_ARMS_H

#include "bml/body/pipeline/inputs.h"

enum { JOINT_GROUPS = (ARM_TORSO + LANES - 1) / LANES };

typedef struct {
    Spring held, pointing;
    Springs wrist, fingers[SHAPE_SIZE / LANES];
    Limiters joints[JOINT_GROUPS]; /* the channels before ARM_TORSO */
} ArmPosing;

/* `arms` and `keys` are both, by Side. */
void arms_find_keys(ArmPosing *arms, const Inputs *in, Key *keys);
void arms_pose(const Key *keys, Pose *pose);
void arm_add_ambient(const ArmPosing *arm, const Inputs *in, Side side, float amount, Key *key);

/* After the constraints: works out what the wrist is to give at the next step. */
void arm_follow_through(ArmPosing *arm, const Inputs *in, Side side, const ArmShape *shape);

#endif
