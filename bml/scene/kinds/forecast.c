/* Keeps the timeline and the body in agreement: acts are planned from the body, and revised where it falls behind. */
#include "bml/scene/kinds/kinds.h"

/* Preparing more gestures could make a tick late; the rest are found again at the next change. */
enum { MOST_PREPARED_AGAIN = 100, MOST_SETBACKS = 16 };

static BodyAct *body_act_of(const Act *act)
{
    return act->kind == &KIND_ANIMATION ? animation_body_act(act) : act->state;
}

static void plan(Act *act, const Forecast *forecast)
{
    BodyAct *body_act = body_act_of(act);
    Needs needs = forecast_plan(forecast, body_act, act->times);
    if (act_replan(act, body_act_phases(body_act)))
        return;
    if (needs.earliest_start <= act->times[0] + 0.001 || !act_wait_its_turn(act, 0, needs.earliest_start))
        act_limit(act, needs.arrival, needs.least, needs.most);
}

void acts_forecast(void *character, Act *const *acts, size_t count)
{
    Forecast *forecast = forecast_create(((Character *)character)->body);
    int prepared = 0;
    for (size_t i = 0; i < count; i++) {
        Act *act = acts[i];
        if (act->reached == 0) {
            forecast_advance(forecast, act->times[0]);
            if (forecast_outdates(forecast, body_act_of(act)) && prepared++ < MOST_PREPARED_AGAIN)
                gesture_prepare_again(act, forecast);
            plan(act, forecast);
        }
        forecast_add(forecast, body_act_of(act), act->times);
    }
    forecast_free(forecast);
}

static void tell(const Act *act, const Setback *setback)
{
    const Act *rival = setback->rival;
    const char *id = act->behavior->id,
               *outcome = setback->kind != SETBACK_SHORT ? "is cut short" : "is not played whole";
    if (setback->why != NULL)
        act_warn(act, CODE_TARGET_NOT_MET, "%s does not reach its target: %s", id, setback->why);
    else if (setback->what != NULL && setback->to_prop)
        act_warn(act, CODE_IMPOSSIBLE_TO_SCHEDULE, "%s %s: a prop or a reach has %s", id, outcome, setback->what);
    else if (setback->what != NULL && rival != NULL)
        act_warn(act, CODE_IMPOSSIBLE_TO_SCHEDULE, "%s %s: it loses %s to %s:%s (line %d)", id, outcome, setback->what,
                 rival->block, rival->behavior->id, rival->behavior->element->line);
    else if (setback->what != NULL)
        act_warn(act, CODE_IMPOSSIBLE_TO_SCHEDULE, "%s %s: it loses %s to a streamed line", id, outcome, setback->what);
}

void acts_follow_body(Character *character)
{
    Setback setbacks[MOST_SETBACKS];
    size_t count = body_setbacks(character->body, setbacks, MOST_SETBACKS);
    for (const Setback *setback = setbacks; setback < setbacks + count; setback++) {
        Act *act = setback->owner;
        if (setback->kind == SETBACK_LATE) {
            act_put_off(act, setback->sync, setback->time);
            continue;
        }
        if (setback->kind == SETBACK_WAITS && act_wait_its_turn(act, setback->sync, setback->time))
            continue;
        tell(act, setback);
        act_fall_short(act);
        if (setback->kind != SETBACK_SHORT)
            act_cancel(act);
    }
}
