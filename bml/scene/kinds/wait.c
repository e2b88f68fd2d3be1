#include "bml/scene/kinds/kinds.h"

static bool prepare(Act *act, Problem *problem)
{
    const Element *element = act->behavior->element;
    float checked;
    double duration;
    if (!element_number(element, "duration", 0, LONGEST_SECONDS, &checked, problem))
        return false;
    if (parse_number(element_value(element, "duration"), &duration))
        act->phases[0] = (Phase){micros_from(duration), FLEX_RIGID};
    return true;
}

const Kind KIND_WAIT = {
    .name = "wait", .syncs = TWO_SYNCS, .flex = ONE_HOLD, .attributes = NAMES("duration"), .prepare = prepare};
