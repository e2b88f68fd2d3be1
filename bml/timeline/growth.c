/* Acts whose length is not known when they start. */
#include "bml/timeline/plan.h"

#include <math.h>

void act_answer_early(Act *act)
{
    plan_answer(act->plan);
}

void act_close(Act *act, Micros length)
{
    act->open = false;
    act->phases[act->sync_count - 2] = (Phase){length, FLEX_RIGID};
    act->plan->needs_solving = true;
    act->plan->timeline->unsettled = true;
}

Act act_part_of(Act *whole, const Kind *kind, const Behavior *behavior, Arena *arena)
{
    return (Act){.kind = kind,
                 .behavior = behavior,
                 .actor = whole->actor,
                 .arena = arena,
                 .block = whole->block,
                 .request = whole->request,
                 .seed = whole->seed,
                 .failure_code = CODE_CANNOT_CREATE,
                 .stop_at = INFINITY,
                 .whole = whole,
                 .plan = whole->plan};
}
