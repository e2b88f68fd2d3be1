/* Adds up all that bends the spine and turns the head. `twist` is the turn of the spine that helps an arm to aim. */
#ifndef GESTUS_BODY_BLEND_TRUNK_H
#define GESTUS_BODY_BLEND_TRUNK_H

#include "bml/body/pipeline/inputs.h"

/* The neck's part of a turn of the head. */
#define NECK_SHARE 0.42F

void trunk_pose(Spring *twist, const Inputs *in, Placed *placed, Pose *pose);
void trunk_place_eyes(const Inputs *in, Placed *placed);

/* What rides on an animation of a joint from the spine to the head, with that share of the look's own turn. */
versors trunk_added(const Spring *twist, const Inputs *in, int joint, float look);

/* A joint of the spine as the posture alone has it. */
versors trunk_posed(const Inputs *in, int joint);

#endif
