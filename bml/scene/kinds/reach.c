#include "bml/body/reach.h"
#include "bml/math/geometry.h"
#include "bml/scene/kinds/kinds.h"

/* A greater speed is accepted, but the arm goes no faster. */
static const float FASTEST = 1.5F;

static bool read_target(Act *act, ReachRequest *request, Problem *problem)
{
    const Character *character = act->actor;
    const char *name = element_value(act->behavior->element, "target");
    request->has_target = name != NULL;
    if (name == NULL)
        return request->action == REACH_PUT_DOWN || request->action == REACH_RETURN ||
               element_require(act->behavior->element, "target", &name, problem);
    if (!act_read_target(act, &request->target, NULL, problem))
        return false;
    const Character *other = scene_find_character(character->scene, name);
    const Prop *prop = scene_find_prop(character->scene, name);
    request->prop = prop_ref(prop);
    request->person = other != NULL;
    if (other != NULL) {
        request->recipient = other->target;
        request->ahead = direction_toward(body_bearing(other->body).yaw * DEGREES, 0);
    }
    const char *why = prop != NULL && request->action == REACH_PICK_UP ? body_cannot_lift(character->body, prop) : NULL;
    if (other == character)
        problem_set(problem, 0, "\"%s\" is the character that reaches", name);
    else if (request->action == REACH_PICK_UP && prop == NULL)
        problem_set(problem, 0, "only a prop can be picked up, and \"%.128s\" is not one", name);
    else if (request->action == REACH_GIVE && other == NULL)
        problem_set(problem, 0, "a prop can be given only to a character, and \"%.128s\" is not one", name);
    else if (request->action == REACH_PUT_DOWN && other != NULL)
        problem_set(problem, 0, "\"%s\" is a character, and no place; hand it over with action=\"GIVE\"", name);
    else if (why != NULL)
        problem_set(problem, 0, "\"%s\" cannot be picked up: %s", name, why);
    act->failure_code = problem->found ? CODE_TARGET_NOT_MET : act->failure_code;
    return !problem->found;
}

static bool read_carried(Act *act, ReachRequest *request, Problem *problem)
{
    const char *name = element_value(act->behavior->element, "prop");
    request->carried = prop_ref(name != NULL ? scene_find_prop(act_scene(act), name) : NULL);
    if (name == NULL || request->carried.prop != NULL)
        return true;
    act->failure_code = CODE_NO_SUCH_TARGET;
    return problem_set(problem, 0, "there is no prop \"%.128s\"", name);
}

bool act_take_reach(Act *act, Problem *problem)
{
    const Element *element = act->behavior->element;
    Character *character = act->actor;
    ReachRequest request = {.speed = 1, .hold = -1};
    int action = REACH_TOUCH;
    bool walks = true;
    element_choice(element, "action", NAMES("TOUCH", "PICK_UP", "PUT_DOWN", "GIVE", "RETURN"), &action, problem);
    act_read_hands(act, &request.hands, problem);
    element_number(element, "speed", 0.25F, 4, &request.speed, problem);
    element_number(element, "hold", 0, LONGEST_SECONDS, &request.hold, problem);
    act_read_flag(act, "walk", &walks, problem);
    request.action = (ReachAction)action;
    request.in_place = !walks;
    request.speed = glm_min(request.speed, FASTEST);
    if (!act_read_flag(act, "stay", &request.stays, problem) || !read_target(act, &request, problem) ||
        !read_carried(act, &request, problem))
        return false;
    request.stays &= request.action == REACH_TOUCH;
    character->handles = true;
    return act_take_body(act, body_prepare_reach(character->body, &request));
}

const Kind KIND_REACH = {.name = "reach",
                         .syncs = GESTURE_SYNCS,
                         .flex = GESTURE_FLEX,
                         .attributes = NAMES("target", "action", "mode", "prop", "speed", "hold", "stay", "walk"),
                         .prepare = act_take_reach,
                         PLAYED_BY_BODY};
