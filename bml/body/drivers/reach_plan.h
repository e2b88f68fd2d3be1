/* A reach before it plays: whether it needs a walk, and how long it takes. */
#ifndef GESTUS_BODY_DRIVERS_REACH_PLAN_H
#define GESTUS_BODY_DRIVERS_REACH_PLAN_H

#include "bml/body/pipeline/forecast.h"

/* The share of its natural time that a hurried reach takes. */
#define HURRIED_REACH 0.62F

BodyAct *reach_prepare(const ReachRequest *request);

/* Sets the walk that it begins with, for a body that is as forecast before that. */
void reach_choose_approach(const Forecast *forecast, BodyAct *act);

/* From where that walk ends. */
Needs reach_plan(const Forecast *forecast, BodyAct *act);
void reach_add_to_forecast(Forecast *forecast, const BodyAct *act, const double *times);

#endif
