/* gesture and pointing. */
#include "bml/body/reach.h"
#include "bml/scene/kinds/kinds.h"

#include <string.h>

enum { SYNC_STROKE = 3, GESTURE_PHASES = 6 };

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
    Body *body = act_body(act);
    BodyAct *gesture = NULL;
    Problem unknown = {0};
    if (request->name != NULL)
        gesture = body_prepare_gesture(body, request, request->lexeme != NULL ? &(Problem){0} : &unknown);
    request->name = NULL;
    if (gesture == NULL && request->lexeme != NULL)
        gesture = body_prepare_gesture(body, request, &unknown);
    else if (gesture == NULL)
        problem_set(&unknown, 0, "<gesture> needs the attribute \"lexeme\"");
    if (gesture != NULL || act->behavior->required) {
        *problem = unknown;
        return gesture;
    }
    const char *doubt = arena_printf(act->arena, "%s (a BEAT plays instead)", unknown.message);
    if (act->whole == NULL && body_maps_lexeme(body, request->lexeme)) {
        act->doubt = doubt; /* A line of the map may suit the posture that it will have by then. */
    } else if (request->forecast == NULL) {
        act_warn(act, CODE_CANNOT_CREATE, "%s", doubt);
        act->approximate = true;
    }
    request->name = "BEAT";
    request->type = NULL;
    return body_prepare_gesture(body, request, problem);
}

/* A request, and what it points to. */
typedef struct {
    GestureRequest request;
    Aim aim;
    bool additive;
    float frequency, scale;
    Problem doubt;
} Order;

static bool read_noise(Act *act, Order *order, Problem *problem)
{
    const Element *element = act->behavior->element;
    Names joints = parse_names(act->arena, element_value(element, "jointRange"));
    order->request.noise_joints = joints.items;
    order->request.noise_joint_count = joints.count;
    order->request.noise_frequency = element_value(element, "frequency") != NULL ? &order->frequency : NULL;
    order->request.noise_scale = element_value(element, "scale") != NULL ? &order->scale : NULL;
    return element_number(element, "frequency", 0, 1, &order->frequency, problem) &&
           element_number(element, "scale", 0, 0.5F, &order->scale, problem);
}

static bool read_order(Act *act, const Forecast *forecast, Order *order, Problem *problem)
{
    const Element *element = act->behavior->element;
    *order = (Order){.request = {.target = element_value(element, "target") != NULL ? &order->aim : NULL,
                                 .amount = 1,
                                 .seed = act->seed,
                                 .style = element_value(element, "style"),
                                 .emotion = element_value(element, "emotion"),
                                 .additive = element_value(element, "additive") != NULL ? &order->additive : NULL,
                                 .doubt = &order->doubt,
                                 .forecast = forecast}};
    return act_read_flag(act, "additive", &order->additive, problem) &&
           act_read_hands(act, &order->request.hands, problem) &&
           element_number(element, "amount", 0, 2, &order->request.amount, problem) &&
           element_number(element, "speed", 0.25F, 4, &order->request.speed, problem) &&
           read_noise(act, order, problem) && act_read_target(act, &order->aim, NULL, problem);
}

static bool carry_out(Act *act, Order *order, Problem *problem)
{
    if (!take(act, prepare_or_beat(act, &order->request, problem)))
        return false;
    act->approximate |= body_gesture_lacks_hands(act->state, order->request.hands);
    if (order->doubt.found && order->request.forecast == NULL) {
        act_warn(act, CODE_CUSTOM_ATTRIBUTE, "%s (the gesture plays without it)", order->doubt.message);
        act->approximate = true;
    }
    return true;
}

/* A gesture such as REACH touches a thing or a place. Towards a person it is an offer, and only aims. */
static bool touches_target(Act *act, const GestureRequest *request)
{
    const Element *element = act->behavior->element;
    bool person = false, yields = false;
    act_read_flag(act, "yields", &yields, &(Problem){0});
    return request->target != NULL && !yields && act->whole == NULL &&
           body_gesture_reaches(act_body(act), request->name != NULL ? request->name : request->lexeme) &&
           scene_aim_at(act_scene(act), element_value(element, "target"), &(Aim){0}, &person, &(Problem){0}) && !person;
}

static bool take_gesture(Act *act, const Forecast *forecast, Problem *problem)
{
    const Element *element = act->behavior->element;
    const Clip *clip = gesture_clip(act);
    if (clip != NULL)
        return act_take_clip(act, clip, problem) && act_read_yielding(act, problem);
    Order order;
    if (!read_order(act, forecast, &order, problem))
        return false;
    order.request.lexeme = element_value(element, "lexeme");
    order.request.name = element_value(element, "name");
    order.request.type = element_value(element, "type");
    if (forecast == NULL && touches_target(act, &order.request))
        return act_take_reach(act, problem);
    const char *mapped = body_mapped_clip(act_body(act), &order.request);
    clip = mapped != NULL ? clip_library_find(act_scene(act)->config->clips, mapped, &(Problem){0}) : NULL;
    return (clip != NULL ? act_take_clip(act, clip, problem) : carry_out(act, &order, problem)) &&
           act_read_yielding(act, problem);
}

static bool take_pointing(Act *act, const Forecast *forecast, Problem *problem)
{
    const char *target;
    Order order;
    if (!element_require(act->behavior->element, "target", &target, problem) ||
        !read_order(act, forecast, &order, problem))
        return false;
    order.request.name = "POINT";
    return carry_out(act, &order, problem);
}

static bool take_either(Act *act, const Forecast *forecast, Problem *problem)
{
    return (act->kind == &KIND_POINTING ? take_pointing : take_gesture)(act, forecast, problem);
}

static bool prepare(Act *act, Problem *problem)
{
    return take_either(act, NULL, problem);
}

/* It is tried on a copy, since the config or the targets may have changed so that it fails. */
void gesture_prepare_again(Act *act, const Forecast *forecast)
{
    Phase phases[GESTURE_PHASES];
    memcpy(phases, act->phases, sizeof phases);
    Act again = *act;
    again.phases = phases;
    again.claim.parts = 0;
    again.doubt = NULL;
    if (!take_either(&again, forecast, &(Problem){0}))
        return;
    body_release(act_body(act), act->state);
    act->state = again.state;
    act->claim = again.claim;
    act->approximate = again.approximate;
    act_doubt(act, again.doubt);
    for (size_t phase = 0; phase < GESTURE_PHASES; phase++)
        act->phases[phase].flex = phases[phase].flex;
    body_set_owner(act->state, act);
    if (act->amount_changed)
        body_set_amount(act->state, act->changed_amount);
    if (act->handed_over)
        act_play_body(act);
}

#define SHARED_ATTRIBUTES                                                                                              \
    "mode", "target", "amount", "speed", "style", "emotion", "additive", "jointRange", "frequency", "scale"

const Kind KIND_GESTURE = {.name = "gesture",
                           .syncs = GESTURE_SYNCS,
                           .flex = GESTURE_FLEX,
                           .attributes = NAMES("lexeme", "type", "name", "yields", SHARED_ATTRIBUTES),
                           .prepare = prepare,
                           PLAYED_BY_BODY};

const Kind KIND_POINTING = {.name = "pointing",
                            .syncs = GESTURE_SYNCS,
                            .flex = GESTURE_FLEX,
                            .attributes = NAMES(SHARED_ATTRIBUTES),
                            .prepare = prepare,
                            PLAYED_BY_BODY};
