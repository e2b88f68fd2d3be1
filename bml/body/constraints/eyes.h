/* Aims the eyes at the gaze's goal, from wherever the head has been put. */
#ifndef GESTUS_BODY_CONSTRAINTS_EYES_H
#define GESTUS_BODY_CONSTRAINTS_EYES_H

#include "bml/body/pipeline/inputs.h"

typedef struct {
    bool under_way;
} Saccade;

void eyes_aim(Saccade *saccade, const Inputs *in, Placed *placed, Pose *pose, BodyEyes *eyes);

#endif
