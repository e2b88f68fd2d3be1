/* Which gesture has each hand, and where that takes the arm. `arms` and `layers` are both, by Side. */
#ifndef GESTUS_BODY_DRIVERS_GESTURE_H
#define GESTUS_BODY_DRIVERS_GESTURE_H

#include "bml/body/drivers/gesture_keys.h"
#include "bml/body/pipeline/forecast.h"

void gesture_start(Arm *arms, const Inputs *in);
void gesture_step(Arm *arms, const Inputs *in, Side side, ArmLayer *layer);

/* Keeps the arms on their targets while an animation turns the body. */
void gesture_counter_turn(Arm *arms, float turn);

/* Its acts: see planning.c and playing.c. */
void gesture_begin_forecast(const Arm *arms, Forecast *forecast);
Setback gesture_setback(const Arm *arms, const Inputs *in, BodyAct *act);
void gesture_let_go(Arm *arms, const Inputs *in, ArmLayer *layers, const BodyAct *act);

#endif
