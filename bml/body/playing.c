#include "bml/body/playing.h"

#include "bml/body/drivers/approach.h"

#include <stdlib.h>

static Setback setback_of(ActDrivers *drivers, const Inputs *in, BodyAct *act)
{
    if (act->yields && act->spent)
        return (Setback){.kind = clock_passed(in, act->times[AT_STROKE]) ? SETBACK_SHORT : SETBACK_LOST};
    if (act->approach != NULL && !act->approach->route->arrived)
        return approach_setback(&drivers->walk, in, act);
    if (in->clock < act->times[AT_START])
        return (Setback){0};
    switch (act->kind) {
    case ACT_GESTURE:
        return gesture_setback(drivers->arms, in, act);
    case ACT_HEAD:
        return head_setback(&drivers->head, in, act);
    case ACT_GAZE:
        return gaze_setback(&drivers->gaze, in, act);
    case ACT_POSTURE:
        return posture_setback(&drivers->posture, in, act);
    case ACT_WALK:
        return act->route->leads ? (Setback){0} : walk_setback(&drivers->walk, in, act);
    case ACT_REACH:
        return reach_setback(in, act);
    case ACT_CLIP:
        break;
    }
    return (Setback){0};
}

size_t playing_setbacks(ActDrivers *drivers, const Inputs *in, Setback *setbacks, size_t room)
{
    size_t count = 0;
    for (BodyAct *act = in->acts; act != NULL && in->running && count < room; act = act->next) {
        Setback setback = act->owner != NULL ? setback_of(drivers, in, act) : (Setback){0};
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

/* `act` yields, and `other` does not. */
static void give_way(BodyAct *act, const BodyAct *other)
{
    bool same_part = act->kind == ACT_HEAD
                         ? other->kind == ACT_HEAD
                         : act->kind == ACT_GESTURE &&
                               (other->kind == ACT_CLIP ||
                                (other->kind == ACT_GESTURE && (other->gesture.hands & act->gesture.hands) != 0));
    act->spent |=
        same_part && act->times[AT_START] < other->times[AT_RELAX] && other->times[AT_START] < act->times[AT_RELAX];
}

static void play_alone(ActDrivers *drivers, Inputs *in, BodyAct *act, const double *times)
{
    act_spread_times(act, times, act->times);
    drivers->yielding_acts += act->yields && act->serial == 0;
    for (BodyAct *other = in->acts; other != NULL && drivers->yielding_acts > 0; other = other->next)
        if (other->yields != act->yields)
            give_way(act->yields ? act : other, act->yields ? other : act);
    if (act->serial != 0)
        return;
    act->serial = ++drivers->serials;
    act->eased_amount = spring_at(act->amount);
    act->next = in->acts;
    if (act->next != NULL)
        act->next->previous = act;
    in->acts = act;
}

void playing_set_times(ActDrivers *drivers, Inputs *in, BodyAct *act, const double *times)
{
    double of_walk[2], of_act[SYNC_POINTS];
    if (act->approach != NULL) {
        approach_divide(act, times, of_walk, of_act);
        play_alone(drivers, in, act->approach, of_walk);
    }
    play_alone(drivers, in, act, act->approach != NULL ? of_act : times);
}

static void withdraw(ActDrivers *drivers, Inputs *in, BodyAct *act)
{
    *(act->previous != NULL ? &act->previous->next : &in->acts) = act->next;
    if (act->next != NULL)
        act->next->previous = act->previous;
    drivers->yielding_acts -= act->yields;
    switch (act->kind) {
    case ACT_GESTURE:
        gesture_let_go(drivers->arms, in, in->layers.arms, act);
        break;
    case ACT_HEAD:
        head_let_go(&drivers->head, act);
        break;
    case ACT_GAZE:
        gaze_let_go(&drivers->gaze, in, act);
        break;
    case ACT_POSTURE:
        posture_let_go(&drivers->posture, in, act);
        break;
    case ACT_WALK:
        walk_let_go(&drivers->walk, in, &in->layers.walk, act);
        break;
    case ACT_REACH:
        reach_let_go(drivers->reaching, in, act);
        break;
    case ACT_CLIP:
        clips_let_go(drivers->clips, act);
        break;
    }
}

static void release_alone(ActDrivers *drivers, Inputs *in, BodyAct *act)
{
    if (act->serial != 0)
        withdraw(drivers, in, act);
    if (act->kind == ACT_POSTURE)
        free(act->mix);
    if (act->kind == ACT_WALK)
        free(act->route);
    if (act->kind == ACT_CLIP)
        clip_release(act->clip.clip);
    free(act);
}

void playing_release(ActDrivers *drivers, Inputs *in, BodyAct *act)
{
    if (act->approach != NULL)
        release_alone(drivers, in, act->approach);
    release_alone(drivers, in, act);
}
