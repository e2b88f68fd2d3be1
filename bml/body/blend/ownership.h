/* How much of each joint the body takes from an animation. None of it depends on there being one. */
#ifndef GESTUS_BODY_BLEND_OWNERSHIP_H
#define GESTUS_BODY_BLEND_OWNERSHIP_H

#include "bml/body/pipeline/inputs.h"

Region region_of(int joint);

/* Before the drivers, and after them. */
void ownership_follow_settings(Ownership *ownership, const Inputs *in);
void ownership_step(Ownership *ownership, const Inputs *in);

#endif
