/* Reaching for props, and holding them. Its own layer bends the trunk, and it takes an arm by changing the arm's. */
#ifndef GESTUS_BODY_DRIVERS_REACH_H
#define GESTUS_BODY_DRIVERS_REACH_H

#include "bml/body/constraints/nearby.h"
#include "bml/body/drivers/reach_contact.h"
#include "bml/body/pipeline/forecast.h"

/* Its stages in a step: after the gesture driver, and once the trunk is placed. */
void reach_step(Reaching *reaching, const Inputs *in, Layers *layers);
void reach_pose(Reaching *reaching, const Inputs *in, ArmLayer *arms);

/* Tells the clearance what its hands may touch. */
void reach_spare(const Reaching *reaching, Nearby *nearby);

/* Its acts: see planning.c and playing.c. */
void reach_begin_forecast(const Reaching *reaching, Forecast *forecast);
void reach_let_go(Reaching *reaching, const Inputs *in, const BodyAct *act);

#endif
