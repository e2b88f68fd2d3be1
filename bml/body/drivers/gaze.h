/* Where the character looks, and how eyes, head, spine and feet share the turn. */
#ifndef GESTUS_BODY_DRIVERS_GAZE_H
#define GESTUS_BODY_DRIVERS_GAZE_H

#include "bml/body/pipeline/forecast.h"

typedef struct {
    Look resting, resting_head;
    double held_at;
    bool follows_animation, sees_other;
    float head_off; /* radians that the head still has to go */
    Random random;
    double next_dart, next_glance, glance_end;
    float glance[2];
    Manner manner; /* at the last step */
} Gaze;

void gaze_step(Gaze *gaze, const Inputs *in, GazeLayer *layer);

/* Before the first step, puts the head where it would have come to rest. */
void gaze_settle(Gaze *gaze, const Inputs *in, GazeLayer *layer);

/* Keeps the head on its target while an animation turns the body. */
void gaze_counter_turn(const Inputs *in, GazeLayer *layer, float turn);

/* Its acts: see planning.c and playing.c. */
BodyAct *gaze_prepare(const Forecast *present, const GazeRequest *request);
Needs gaze_plan(const Forecast *forecast, BodyAct *act);
void gaze_add_to_forecast(Forecast *forecast, const BodyAct *act, const double *times);
Setback gaze_setback(Gaze *gaze, const Inputs *in, const BodyAct *act);
void gaze_let_go(Gaze *gaze, const Inputs *in, BodyAct *act);

#endif
