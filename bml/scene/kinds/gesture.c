/* gesture and pointing. */
#include "bml/scene/kinds/kinds.h"

enum { SYNC_STROKE = 3 };

static bool read_hands(const Element *element, Hands *hands, Problem *problem)
{
    int mode = -1;
    element_choice(element, "mode", NAMES("LEFT_HAND", "RIGHT_HAND", "BOTH_HANDS"), &mode, problem);
    *hands = (Hands)(mode + 1);
    return !problem->found;
}

static bool take(Act *act, BodyAct *body_act)
{
    static const char *const HANDS[] = {"no hand", "the left hand", "the right hand", "both hands"};
    if (!act_take_body(act, body_act))
        return false;
    Hands hands = body_act_hands(body_act);
    act->claim =
        (Claim){.parts = hands, .from = SYNC_STROKE, .to = SYNC_STROKE, .at_least = AT_ONCE, .what = HANDS[hands]};
    return true;
}

/* The set of lexemes is open, and every realizer has its own. A beat at the right moment is better than nothing. */
static BodyAct *prepare_or_beat(Act *act, GestureRequest *request, Problem *problem)
{
    Body *body = ((Character *)act->actor)->body;
    BodyAct *gesture = NULL;
    Problem unknown = {0};
    if (request->lexeme != NULL)
        gesture = body_prepare_gesture(body, request, &unknown);
    else
        problem_set(&unknown, 0, "<gesture> needs the attribute \"lexeme\"");
    if (gesture != NULL || act->behavior->required) {
        *problem = unknown;
        return gesture;
    }
    act_warn(act, CODE_CANNOT_CREATE, "%s (a BEAT plays instead)", unknown.message);
    act->approximate = true;
    request->lexeme = "BEAT";
    request->type = NULL;
    return body_prepare_gesture(body, request, problem);
}

static bool prepare_gesture(Act *act, Problem *problem)
{
    const Element *element = act->behavior->element;
    Aim aim;
    GestureRequest request = {.lexeme = element_value(element, "lexeme"),
                              .type = element_value(element, "type"),
                              .target = element_value(element, "target") != NULL ? &aim : NULL,
                              .amount = 1,
                              .seed = act->seed};
    if (request.lexeme == NULL)
        request.lexeme = element_value(element, "name");
    return read_hands(element, &request.hands, problem) &&
           element_number(element, "amount", 0, 2, &request.amount, problem) &&
           act_read_target(act, &aim, NULL, problem) && take(act, prepare_or_beat(act, &request, problem));
}

static bool prepare_pointing(Act *act, Problem *problem)
{
    const Element *element = act->behavior->element;
    const char *target;
    Hands hands;
    Aim aim;
    return element_require(element, "target", &target, problem) && read_hands(element, &hands, problem) &&
           act_read_target(act, &aim, NULL, problem) &&
           take(act, body_prepare_pointing(((Character *)act->actor)->body, &aim, hands, act->seed));
}

const Kind KIND_GESTURE = {.name = "gesture",
                           .syncs = GESTURE_SYNCS,
                           .flex = GESTURE_FLEX,
                           .attributes = NAMES("lexeme", "mode", "type", "target", "amount", "name"),
                           .prepare = prepare_gesture,
                           .play = act_play_body,
                           .release = act_release_body};

const Kind KIND_POINTING = {.name = "pointing",
                            .syncs = GESTURE_SYNCS,
                            .flex = GESTURE_FLEX,
                            .attributes = NAMES("target", "mode"),
                            .prepare = prepare_pointing,
                            .play = act_play_body,
                            .release = act_release_body};
