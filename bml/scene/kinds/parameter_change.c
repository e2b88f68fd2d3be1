/* ASAP's parametervaluechange: the volume of a speech, or the amount of a gesture, head movement or face. */
#include "bml/scene/kinds/kinds.h"

#include <math.h>
#include <string.h>

/* ASAP gives volume from 0 to 100. */
static const float FULL_VOLUME = 100;

typedef struct {
    const char *block, *behavior, *parameter;
    float from, to; /* `from` is NAN for whatever it is at the start */
    bool instant;
} Change;

static bool prepare(Act *act, Problem *problem)
{
    const Element *element = act->behavior->element, *trajectory = element_child(element, "trajectory");
    Change *change = act->state = arena_alloc(act->arena, 1, sizeof *change);
    const char *target, *given;
    if (trajectory == NULL)
        return problem_set(problem, 0, "<%s> needs a <trajectory>", element->written);
    if (!element_require(element, "target", &target, problem) ||
        !element_require(element, "paramId", &change->parameter, problem))
        return false;
    const char *colon = strchr(target, ':');
    change->block = colon != NULL ? arena_substring(act->arena, target, (size_t)(colon - target)) : act->block;
    change->behavior = colon != NULL ? colon + 1 : target;
    if (!name_matches(change->parameter, "volume") && !name_matches(change->parameter, "amount")) {
        act->failure_code = CODE_CUSTOM_ATTRIBUTE;
        return problem_set(problem, 0, "the parameter \"%.64s\" is not supported; volume and amount can be changed",
                           change->parameter);
    }
    float most = name_matches(change->parameter, "volume") ? FULL_VOLUME : 2;
    int type = 0;
    change->from = NAN;
    element_choice(trajectory, "type", NAMES("linear", "instant"), &type, problem);
    element_require(trajectory, "targetValue", &given, problem);
    element_number(trajectory, "targetValue", 0, most, &change->to, problem);
    element_number(trajectory, "initialValue", 0, most, &change->from, problem);
    change->instant = type == 1;
    return !problem->found;
}

static float written_amount(const Act *act)
{
    float amount = act->kind == &KIND_GESTURE || act->kind == &KIND_EMOTE || act->kind == &KIND_EMOTION ? 1 : 0.5F;
    element_number(act->behavior->element, "amount", 0, 2, &amount, &(Problem){0});
    return amount;
}

static void set_amount(Act *act, float amount)
{
    act->changed_amount = amount;
    act->amount_changed = true;
    if (act->kind->play == act_play_face)
        face_set_gain(act->state, fminf(amount, 1) / fmaxf(written_amount(act), 0.01F));
    else
        body_set_amount(act->state, act->kind == &KIND_HEAD ? fminf(amount, 1) : amount);
}

static void change_volume(const Act *act, const Change *change, Act *speech)
{
    double seconds = change->instant || isinf(act->times[1]) ? 0 : act->times[1] - act->times[0];
    if (!isnan(change->from) && seconds > 0)
        speech_change_volume(speech, act->times[0], change->from / FULL_VOLUME, 0);
    speech_change_volume(speech, act->times[0], change->to / FULL_VOLUME, seconds);
}

static void reach(Act *act, size_t sync)
{
    (void)sync;
    Character *character = act->actor;
    const Change *change = act->state;
    Act *target = timeline_find_act(character->timeline, change->block, change->behavior);
    bool is_volume = name_matches(change->parameter, "volume");
    if (target == NULL || target->silent) {
        act_warn(act, CODE_NO_SUCH_TARGET, "%.128s:%.128s is not playing", change->block, change->behavior);
    } else if (is_volume && target->kind == &KIND_SPEECH) {
        change_volume(act, change, target);
    } else if (!is_volume &&
               (target->kind == &KIND_GESTURE || target->kind == &KIND_HEAD || target->kind->play == act_play_face)) {
        float now = target->amount_changed ? target->changed_amount : written_amount(target);
        LIST_ADD(character->ramps) = (Ramp){act, target,
                                            change->instant       ? change->to
                                            : isnan(change->from) ? now
                                                                  : change->from,
                                            change->to, set_amount};
    } else {
        act_warn(act, CODE_CUSTOM_ATTRIBUTE, "the %s of a <%s> cannot be changed", change->parameter,
                 target->kind->name);
    }
}

const Kind KIND_PARAMETER_CHANGE = {.name = "parametervaluechange",
                                    .syncs = TWO_SYNCS,
                                    .flex = ONE_HOLD,
                                    .attributes = NAMES("target", "paramId"),
                                    .prepare = prepare,
                                    .reach = reach,
                                    .release = ramps_forget};
