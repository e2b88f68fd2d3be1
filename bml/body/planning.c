/* An act before it plays: the driver of its kind prepares it, and plans it against a forecast of the body. */
#include "bml/body/drivers/approach.h"
#include "bml/body/drivers/clips.h"
#include "bml/body/drivers/gaze.h"
#include "bml/body/drivers/gesture_map.h"
#include "bml/body/drivers/gesture_prepare.h"
#include "bml/body/drivers/head.h"
#include "bml/body/drivers/posture.h"
#include "bml/body/drivers/reach_plan.h"
#include "bml/body/present.h"

#include <stdlib.h>

/* ---- Preparing ---- */

/* Has an act that was just prepared begin with a walk, whose time becomes a part of its first phase. */
static void begin_with_walk(Body *body, BodyAct *act, const WalkRequest *request)
{
    act->approach = body_prepare_walk(body, request);
    act->approach->route->leads = true;
    double unknown[SYNC_POINTS] = {body_inputs(body)->clock};
    for (int point = 1; point < SYNC_POINTS; point++)
        unknown[point] = INFINITY;
    forecast_plan(body_present(body, &(Forecast){0}), act, unknown);
}

static GestureRequest with_forecast(const Body *body, GestureRequest request, Forecast *room)
{
    request.forecast = request.forecast != NULL ? request.forecast : body_present(body, room);
    return request;
}

BodyAct *body_prepare_gesture(Body *body, const GestureRequest *request, Problem *problem)
{
    Forecast room;
    GestureRequest whole = with_forecast(body, *request, &room);
    return gesture_prepare(&whole, problem);
}

const char *body_mapped_clip(const Body *body, const GestureRequest *request)
{
    Forecast room;
    GestureRequest whole = with_forecast(body, *request, &room);
    return gesturing_clip(body_inputs(body), &whole);
}

bool body_maps_lexeme(const Body *body, const char *lexeme)
{
    return lexeme != NULL && library_find(&body_inputs(body)->config->gesture_map, lexeme, NULL, NULL) != NULL;
}

BodyAct *body_prepare_head(Body *body, const HeadRequest *request, Problem *problem)
{
    return head_prepare(body_inputs(body), request, problem);
}

BodyAct *body_prepare_posture(Body *body, const PostureRequest *request, Problem *problem)
{
    BodyAct *act = posture_prepare(body_present(body, &(Forecast){0}), request, problem);
    if (act != NULL && request->seat != NULL)
        begin_with_walk(body, act, &(WalkRequest){.seat = prop_ref(request->seat)});
    return act;
}

BodyAct *body_prepare_gaze(Body *body, const GazeRequest *request)
{
    return gaze_prepare(body_present(body, &(Forecast){0}), request);
}

BodyAct *body_prepare_walk(Body *body, const WalkRequest *request)
{
    body_make_room(body, ACT_WALK);
    return walk_prepare(body_present(body, &(Forecast){0}), request);
}

bool body_gesture_reaches(const Body *body, const char *name)
{
    const Gesture *gesture = name != NULL ? library_find(&body_inputs(body)->config->gestures, name, NULL, NULL) : NULL;
    return gesture != NULL && gesture->reaches;
}

BodyAct *body_prepare_reach(Body *body, const ReachRequest *request)
{
    body_make_room(body, ACT_REACH);
    BodyAct *act = reach_prepare(request);
    begin_with_walk(body, act, &(WalkRequest){.unless_within = INFINITY});
    return act;
}

BodyAct *body_prepare_clip(Body *body, const ClipRequest *request)
{
    body_make_room(body, ACT_CLIP);
    return clips_prepare(request);
}

/* ---- Planning ---- */

Forecast *forecast_create(const Body *body)
{
    return body_present(body, memory_zeroed(1, sizeof(Forecast)));
}

void forecast_free(Forecast *forecast)
{
    free(forecast);
}

bool forecast_outdates(const Forecast *forecast, const BodyAct *act)
{
    return act->kind == ACT_GESTURE && gesture_is_outdated(forecast, act);
}

static Needs plan_alone(const Forecast *forecast, BodyAct *act, const double *times)
{
    switch (act->kind) {
    case ACT_GESTURE:
        return gesture_plan(forecast, act, times);
    case ACT_HEAD:
        return head_plan(act, times);
    case ACT_GAZE:
        return gaze_plan(forecast, act);
    case ACT_POSTURE:
        return posture_plan(forecast, act);
    case ACT_WALK:
        return walk_plan(forecast, act);
    case ACT_REACH:
        return reach_plan(forecast, act);
    case ACT_CLIP:
        break;
    }
    return clips_plan(act);
}

Needs forecast_plan(const Forecast *forecast, BodyAct *act, const double *times)
{
    if (act->kind == ACT_REACH)
        reach_choose_approach(forecast, act);
    return act->approach != NULL ? approach_plan(forecast, act, times, plan_alone) : plan_alone(forecast, act, times);
}

const float *body_act_phases(const BodyAct *act)
{
    return act->approach != NULL ? act->approach->route->phases : act->phases;
}

void forecast_add(Forecast *forecast, const BodyAct *act, const double *own_times)
{
    double times[SYNC_POINTS], of_walk[2], of_act[SYNC_POINTS];
    if (act->approach != NULL) {
        approach_divide(act, own_times, of_walk, of_act);
        act_spread_times(act->approach, of_walk, times);
        walk_add_to_forecast(forecast, act->approach, times);
        own_times = of_act;
    }
    act_spread_times(act, own_times, times);
    if (act->kind == ACT_GESTURE)
        gesture_add_to_forecast(forecast, act, times);
    else if (act->kind == ACT_GAZE)
        gaze_add_to_forecast(forecast, act, times);
    else if (act->kind == ACT_POSTURE)
        posture_add_to_forecast(forecast, act, times);
    else if (act->kind == ACT_WALK)
        walk_add_to_forecast(forecast, act, times);
    else if (act->kind == ACT_REACH)
        reach_add_to_forecast(forecast, act, times);
}
