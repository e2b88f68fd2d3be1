/* Acts whose length is not known when they start. */
#include "bml/timeline/plan.h"

#include <math.h>

void act_answer_early(Act *act)
{
    plan_answer(act->plan);
}

void act_set_points(Act *act, const char *const *syncs, const Micros *times, size_t count)
{
    Plan *plan = act->plan;
    if (act->waiting) {
        act->syncs = syncs;
        act->sync_count = count;
        act->phases = arena_alloc(act->arena, count, sizeof *act->phases);
    }
    for (size_t i = 0; i + 1 < count; i++)
        act->phases[i] = (Phase){times[i + 1] - times[i], FLEX_RIGID};
    if (plan->state == PLAN_PREPARING)
        return;
    /* What has begun by the old times misses the new ones, and is not dropped for them. */
    for (size_t i = 0; i < plan->ties.count && plan->state == PLAN_RUNNING; i++) {
        Tie *tie = &plan->ties.items[i];
        int from = tie->from - act->first_point, to = tie->to - act->first_point;
        if (tie->ref != NULL && ((from > 0 && from < (int)count) || (to > 0 && to < (int)count)))
            tie->missed_low = tie->missed_high = true;
    }
    act->revised = true;
    plan_solve_again(plan);
}

double act_earliest_start(const Act *act)
{
    return act->plan->state >= PLAN_SOLVED ? act->times[0] : plan_gate(act->plan);
}

const Block *act_block(const Act *act)
{
    return act->plan->block;
}

void act_open(Act *act)
{
    act->open = true;
    act->phases[act->sync_count - 2] = (Phase){0, FLEX_HOLD};
}

void act_close(Act *act, Micros length)
{
    act->open = false;
    act->phases[act->sync_count - 2] = (Phase){length, FLEX_RIGID};
    plan_solve_again(act->plan);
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
