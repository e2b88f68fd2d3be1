/* The hips ride on the feet, and the legs join the two. */
#ifndef GESTUS_BODY_BLEND_LEGS_H
#define GESTUS_BODY_BLEND_LEGS_H

#include "bml/body/pipeline/inputs.h"

void legs_pose(const Inputs *in, Placed *placed, Pose *pose);

#endif
