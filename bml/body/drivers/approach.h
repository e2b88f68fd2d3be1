/* An act that begins with a walk, as sitting on a chair does. The walk is an act of its own, `approach`, which takes
 * the start of the first phase. The act's driver sees only what is left of that. */
#ifndef GESTUS_BODY_DRIVERS_APPROACH_H
#define GESTUS_BODY_DRIVERS_APPROACH_H

#include "bml/body/drivers/walk.h"

typedef Needs Planner(const Forecast *forecast, BodyAct *act, const double *times);

/* Plans the walk, and then the act from where that ends. Times here are the act's own, as body_play takes them. */
Needs approach_plan(const Forecast *forecast, BodyAct *act, const double *times, Planner *plan);

/* Divides the times between the walk, which has two, and the act. */
void approach_divide(const BodyAct *act, const double *times, double *of_walk, double *of_act);

/* Until the walk has ended, its setbacks are the act's. */
Setback approach_setback(const Walk *walk, const Inputs *in, BodyAct *act);

#endif
