/* Where the body stands and which way it faces. The feet follow by themselves. */
#ifndef GESTUS_BODY_DRIVERS_WALK_H
#define GESTUS_BODY_DRIVERS_WALK_H

#include "bml/body/drivers/feet.h"
#include "bml/body/pipeline/forecast.h"

void walk_step(Walk *walk, const Inputs *in, WalkLayer *layer);

/* Puts it elsewhere at once; and moves it with an animation, feet and all. */
void walk_place(Walk *walk, const Inputs *in, WalkLayer *layer, vec3s position, float heading);
void walk_carry(Walk *walk, const Inputs *in, WalkLayer *layer, RootMotion motion);

/* Its acts: see the drivers in body.c. */
BodyAct *walk_prepare(const Forecast *present, const WalkRequest *request);
Needs walk_plan(const Forecast *forecast, BodyAct *act);
void walk_add_to_forecast(Forecast *forecast, const BodyAct *act, const double *times);
Setback walk_setback(const Walk *walk, const Inputs *in, const BodyAct *act);
void walk_let_go(const Inputs *in, WalkLayer *layer, const BodyAct *act);

#endif
