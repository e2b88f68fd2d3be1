/* Steps into a clip's stance and out of it, one foot after the other, where a plain blend would slide both. */
#ifndef GESTUS_BODY_DRIVERS_CLIP_STANCE_H
#define GESTUS_BODY_DRIVERS_CLIP_STANCE_H

#include "bml/assets/clip/clip.h"

/* What both steps take together, at their own pace. */
#define STANCE_SECONDS 0.8F

/* `pose` is the clip's, and `fade` is how far the hips have gone over to it. Lifts the foot that is on
 * its way, and says how far each leg has gone. At a `stepping` of 0 it is a plain blend. */
void stance_step(const Skeleton *skeleton, const Clip *clip, float fade, float stepping, Pose *pose,
                 float legs[SIDE_COUNT]);

#endif
