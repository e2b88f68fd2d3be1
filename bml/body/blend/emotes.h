/* The turns that emotes add to joints, within each joint's limits. */
#ifndef GESTUS_BODY_BLEND_EMOTES_H
#define GESTUS_BODY_BLEND_EMOTES_H

#include "bml/body/pipeline/inputs.h"

/* The rotation with what emotes add to that joint, within its limits. */
versors turned_within_limits(const float *turn, int joint, versors rotation);

static inline versors turned_by_emotes(const Inputs *in, int joint, versors rotation)
{
    const float *turn = (in->moment.turned >> joint & 1) != 0 ? in->moment.turns[joint] : NULL;
    return turn == NULL || (turn[0] == 0 && turn[1] == 0 && turn[2] == 0) ? rotation
                                                                          : turned_within_limits(turn, joint, rotation);
}

void turn_legs_by_emotes(const Inputs *in, Pose *pose);

/* The jaw, eyes and arms. */
void turn_limbs_by_emotes(const Inputs *in, Pose *pose);

#endif
