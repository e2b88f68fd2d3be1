#include "bml/scene/kinds/kinds.h"

const char *const NO_ATTRIBUTES[] = {NULL};
const char *const TWO_SYNCS[] = {"start", "end", NULL};
const char *const HELD_SYNCS[] = {"start", "ready", "relax", "end", NULL};
const char *const FACE_SYNCS[] = {"start", "attackPeak", "relax", "end", NULL};
const Flex ONE_HOLD[] = {FLEX_HOLD};
const Flex HELD_FLEX[] = {FLEX_MOTION, FLEX_HOLD, FLEX_MOTION};

bool act_read_flag(const Act *act, const char *name, bool *out, Problem *problem)
{
    int choice = *out;
    element_choice(act->behavior->element, name, NAMES("false", "true", "0", "1"), &choice, problem);
    *out = choice % 2 == 1;
    return !problem->found;
}

bool act_read_hands(const Act *act, Hands *hands, Problem *problem)
{
    int mode = -1;
    element_choice(act->behavior->element, "mode", NAMES("LEFT_HAND", "RIGHT_HAND", "BOTH_HANDS"), &mode, problem);
    *hands = (Hands)(mode + 1);
    return !problem->found;
}

bool act_read_target(Act *act, Aim *aim, bool *person, Problem *problem)
{
    const char *target = element_value(act->behavior->element, "target");
    if (problem->found || target == NULL || scene_aim_at(act_scene(act), target, aim, person, problem))
        return !problem->found;
    act->failure_code = CODE_NO_SUCH_TARGET;
    return false;
}

bool act_take_body(Act *act, BodyAct *body_act)
{
    act->state = body_act;
    if (body_act == NULL)
        return false;
    act_set_phases(act, body_act_phases(body_act));
    /* The parts of a streamed line have no sync points of their own to report. */
    if (act->whole == NULL)
        body_set_owner(body_act, act);
    return true;
}

bool act_read_yielding(Act *act, Problem *problem)
{
    bool yields = false;
    if (!act_read_flag(act, "yields", &yields, problem)) {
        act_release_body(act);
        return false;
    }
    if (yields) {
        body_let_yield(act->state);
        act->claim.parts = 0;
    }
    return true;
}

void act_play_body(Act *act)
{
    body_play(act_body(act), act->state, act->times);
}

void act_release_body(Act *act)
{
    ramps_forget(act);
    body_release(act_body(act), act->state);
}

bool act_take_face(Act *act, FaceAct *face_act)
{
    act->state = face_act;
    if (face_act != NULL)
        act_set_phases(act, face_act_phases(face_act));
    return face_act != NULL;
}

void act_play_face(Act *act)
{
    face_play(act_face(act), act->state, act->times);
}

void act_release_face(Act *act)
{
    ramps_forget(act);
    face_release(act_face(act), act->state);
}

void ramps_step(Character *character)
{
    for (size_t i = 0; i < character->ramps.count; i++) {
        const Ramp *ramp = &character->ramps.items[i];
        const double *times = ramp->driver->times;
        double done = times[1] > times[0] ? (timeline_time(character->timeline) - times[0]) / (times[1] - times[0]) : 1;
        ramp->set(ramp->target, glm_lerp(ramp->from, ramp->to, glm_clamp_zo((float)done)));
    }
}

void ramps_forget(Act *act)
{
    Character *character = act->actor;
    size_t kept = 0;
    for (size_t i = 0; i < character->ramps.count; i++) {
        Ramp ramp = character->ramps.items[i];
        if (ramp.driver == act && !act->stopped)
            ramp.set(ramp.target, ramp.to);
        if (ramp.driver != act && ramp.target != act)
            character->ramps.items[kept++] = ramp;
    }
    character->ramps.count = kept;
}
