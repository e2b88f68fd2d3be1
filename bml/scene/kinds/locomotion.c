#include "bml/scene/kinds/kinds.h"

static bool prepare(Act *act, Problem *problem)
{
    const Element *element = act->behavior->element;
    const char *target;
    WalkRequest request = {0};
    if (!element_require(element, "target", &target, problem) ||
        !act_read_target(act, &request.target, &request.person, problem))
        return false;
    Problem unknown = {0};
    int manner = 0;
    if (!element_choice(element, "manner", NAMES("WALK", "RUN"), &manner, &unknown)) {
        act_warn(act, CODE_CUSTOM_ATTRIBUTE, "%s (it walks)", unknown.message);
        act->approximate = true;
    }
    request.run = manner == 1;
    act->claim = (Claim){.parts = PART_FEET, .to = 1, .what = "the feet"};
    return act_take_body(act, body_prepare_walk(((Character *)act->actor)->body, &request));
}

const Kind KIND_LOCOMOTION = {.name = "locomotion",
                              .syncs = TWO_SYNCS,
                              .attributes = NAMES("target", "manner"),
                              .prepare = prepare,
                              PLAYED_BY_BODY};
