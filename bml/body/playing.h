/* The acts that have times: each goes to the driver of its kind, which reports its setbacks and lets it go. */
#ifndef GESTUS_BODY_PLAYING_H
#define GESTUS_BODY_PLAYING_H

#include "bml/body/drivers/clips.h"
#include "bml/body/drivers/gaze.h"
#include "bml/body/drivers/gesture.h"
#include "bml/body/drivers/head.h"
#include "bml/body/drivers/posture.h"
#include "bml/body/drivers/reach.h"
#include "bml/body/drivers/walk.h"

/* The drivers that play acts. What most steps leave alone comes last. */
typedef struct {
    Reaching *reaching; /* NULL until it is needed */
    Clips *clips;       /* likewise */
    uint64_t serials;
    size_t yielding_acts;
    Gaze gaze;
    Walk walk;
    Arm arms[SIDE_COUNT];
    Head head;
    Posture posture;
} ActDrivers;

/* As body_play, body_setbacks and body_release. */
void playing_set_times(ActDrivers *drivers, Inputs *in, BodyAct *act, const double *times);
size_t playing_setbacks(ActDrivers *drivers, const Inputs *in, Setback *setbacks, size_t room);
void playing_release(ActDrivers *drivers, Inputs *in, BodyAct *act);

#endif
