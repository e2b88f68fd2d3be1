/* The procedural pose and the clips as one overlay: a pose, weights, and an additive part. */
#ifndef GESTUS_BODY_BLEND_OVERLAY_H
#define GESTUS_BODY_BLEND_OVERLAY_H

#include "bml/body/blend/arms.h"

/* What the procedural pose keeps from step to step. */
typedef struct {
    Spring twist;
    ArmPosing arms[SIDE_COUNT];
} Posing;

/* Fills joints `first` to `end` - 1 from the procedural pose, `own`. `clips` may be NULL. */
void overlay_fill(const Posing *posing, const Inputs *in, const PoseLayer *clips, const Pose *own, int first, int end,
                  Overlay *overlay);

#endif
