/* Puts a hand back where the animation had it, after a look or a breath has moved the chest. */
#ifndef GESTUS_BODY_CONSTRAINTS_HANDS_H
#define GESTUS_BODY_CONSTRAINTS_HANDS_H

#include "bml/body/blend/mixer.h"

void hands_compensate(const Inputs *in, const Mixer *mixer, Pose *pose);

#endif
