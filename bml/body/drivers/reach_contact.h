/* Whether a reaching hand has arrived, and what comes of that. */
#ifndef GESTUS_BODY_DRIVERS_REACH_CONTACT_H
#define GESTUS_BODY_DRIVERS_REACH_CONTACT_H

#include "bml/body/drivers/reach_tasks.h"

/* Last in a step. */
void reach_finish(Reaching *reaching, const Inputs *in, const Pose *pose);
Setback reach_setback(const Inputs *in, BodyAct *act);

/* See bml/body/reach.h. */
void reach_hold(Reaching *reaching, const Inputs *in, const Prop *prop);
bool reach_offer(Reaching *reaching, const Inputs *in, const Handling *offer, Handling *taken);

#endif
