/* Where and how the body will be when an act starts, and what becomes of an act once it has. */
#include "bml/body/state.h"

#include <stdlib.h>

void forecast_begin(Forecast *forecast, const Body *body)
{
    *forecast = (Forecast){.body = body,
                           .time = body->clock,
                           .position = body->legs.position,
                           .heading = body->legs.heading,
                           .resting_look = body->gaze.resting};
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (!track_arrived(&body->arms[side].track))
            forecast->hands_up_until[side] = body->clock + body->arms[side].retract_seconds;
    posture_begin_forecast(forecast);
}

Forecast *forecast_create(const Body *body)
{
    Forecast *forecast = memory_zeroed(1, sizeof *forecast);
    forecast_begin(forecast, body);
    return forecast;
}

void forecast_free(Forecast *forecast)
{
    free(forecast);
}

void forecast_advance(Forecast *forecast, double time)
{
    forecast->time = time;
    posture_advance_forecast(forecast);
}

vec3s forecast_point(const Forecast *forecast, vec3s now)
{
    const Body *body = forecast->body;
    vec3s point = glms_vec3_add(now, glms_vec3_sub(forecast->position, body->legs.position));
    point.y -= (forecast->goal.at[POSTURE_DROP] - body->posture.track.value.at[POSTURE_DROP]) * body->figure.leg_length;
    return point;
}

uint64_t forecast_posture_code(const Forecast *forecast)
{
    uint64_t code = 0;
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        code = 31 * code + forecast->sources[slot];
    return code;
}

bool forecast_includes(const Forecast *forecast, const Named *attitude)
{
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        if (forecast->sources[slot] == name_code(attitude))
            return true;
    return false;
}

bool forecast_outdates(const Forecast *forecast, const BodyAct *act)
{
    return act->kind == ACT_GESTURE && gesture_is_outdated(forecast, act);
}

Needs forecast_plan(const Forecast *forecast, BodyAct *act, const double *own_times)
{
    double times[SYNC_POINTS];
    act_spread_times(act, own_times, times);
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
    case ACT_CLIP:
        break;
    }
    /* A clip's stroke shows only once it has blended in. */
    float natural = act->phases[PHASE_PREPARE] + act->phases[PHASE_POISE] + act->phases[PHASE_STROKE];
    return (Needs){AT_STROKE, clip_is_marked(act->clip.clip) ? glm_min(natural, LEAST_BLEND) : 0, INFINITY, 0};
}

void forecast_add(Forecast *forecast, const BodyAct *act, const double *own_times)
{
    double times[SYNC_POINTS];
    act_spread_times(act, own_times, times);
    for (Side side = 0; side < SIDE_COUNT; side++)
        if (body_act_hands(act) & (1U << side))
            forecast->hands_up_until[side] = fmax(forecast->hands_up_until[side], times[AT_RELAX] + LINGER);
    if (act->kind == ACT_POSTURE)
        posture_add_to_forecast(forecast, act, times);
    if (act->kind == ACT_WALK)
        walk_add_to_forecast(forecast, act, times);
    if (act->kind == ACT_GAZE && act->look.influence != INFLUENCE_EYES && !act->yields) {
        *(act->lasting ? &forecast->resting_look : &forecast->passing_look) = act->look;
        forecast->look_until = act->lasting ? forecast->look_until : times[AT_END];
    }
}

void body_set_owner(BodyAct *act, void *owner)
{
    act->owner = owner;
}

static Setback setback_of(Body *body, BodyAct *act)
{
    if (act->yields && act->spent)
        return (Setback){.kind = body_passed(body, act->times[AT_STROKE]) ? SETBACK_SHORT : SETBACK_LOST};
    if (body->clock < act->times[AT_START])
        return (Setback){0};
    switch (act->kind) {
    case ACT_GESTURE:
        return gesture_setback(body, act);
    case ACT_HEAD:
        return head_setback(body, act);
    case ACT_GAZE:
        return gaze_setback(body, act);
    case ACT_POSTURE:
        return posture_setback(body, act);
    case ACT_WALK:
        return walk_setback(body, act);
    case ACT_CLIP:
        break;
    }
    return (Setback){0};
}

size_t body_setbacks(Body *body, Setback *setbacks, size_t room)
{
    size_t count = 0;
    for (BodyAct *act = body->acts; act != NULL && body->running && count < room; act = act->next) {
        Setback setback = act->owner != NULL ? setback_of(body, act) : (Setback){0};
        if (setback.kind == SETBACK_NONE || (setback.kind == SETBACK_SHORT && act->fell_short))
            continue;
        act->fell_short |= setback.kind == SETBACK_SHORT;
        setback.owner = act->owner;
        if (act->yields)
            setback.what = setback.why = NULL;
        setbacks[count++] = setback;
    }
    return count;
}
