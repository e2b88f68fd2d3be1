#include "bml/scene/kinds/kinds.h"

#include <float.h>

static bool prepare(Act *act, Problem *problem)
{
    const Element *element = act->behavior->element;
    float checked = 0;
    double duration;
    if (!element_number(element, "duration", 0, FLT_MAX, &checked, problem))
        return false;
    int limit = act_scene(act)->config->parse_limits.seconds;
    if (checked > (float)limit)
        return problem_set(problem, element->line, "the duration is past the limit of %d seconds (limits.seconds)",
                           limit);
    if (parse_number(element_value(element, "duration"), &duration))
        act->phases[0] = (Phase){micros_from(duration), FLEX_RIGID};
    return true;
}

const Kind KIND_WAIT = {
    .name = "wait", .syncs = TWO_SYNCS, .flex = ONE_HOLD, .attributes = NAMES("duration"), .prepare = prepare};
