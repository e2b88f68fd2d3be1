/* Reaching for props, and holding them. It bends the trunk by adding to the talk layer, and takes an arm by changing
 * its layer, so a body that never reaches pays nothing for it. */
#ifndef GESTUS_BODY_DRIVERS_REACH_H
#define GESTUS_BODY_DRIVERS_REACH_H

#include "bml/body/constraints/nearby.h"
#include "bml/body/drivers/reach_contact.h"
#include "bml/body/pipeline/forecast.h"

/* Its stages in a step: before the talk driver; after the gesture driver; and once the trunk is placed. */
void reach_unbend(Reaching *reaching, Layers *layers);
void reach_step(Reaching *reaching, const Inputs *in, Layers *layers);
void reach_pose(Reaching *reaching, const Inputs *in, ArmLayer *arms);

/* Tells the clearance what its hands may touch. */
void reach_spare(const Reaching *reaching, Nearby *nearby);

/* Its acts: see the drivers in body.c. */
void reach_begin_forecast(const Reaching *reaching, Forecast *forecast);
void reach_let_go(Reaching *reaching, const Inputs *in, const BodyAct *act);

#endif
