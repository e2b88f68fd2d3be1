/* Answers references from other blocks. */
#include "bml/timeline/plan.h"

#include <math.h>
#include <string.h>

static double block_scene_time(const Plan *plan, bool end)
{
    if (!end && plan->started)
        return plan->start + plan->start_delay;
    return plan->timeline->paused ? INFINITY : (end ? plan->end : plan->start) + plan->timeline->delay;
}

static LookupResult look_in(const Timeline *timeline, const SyncRef *ref, double *time, Problem *problem)
{
    Plan *plan = timeline_find_plan(timeline, ref->block);
    if (plan == NULL)
        return history_lookup(&timeline->history, ref, time, problem);
    if (ref->behavior == NULL)
        return lookup_give(ref, block_scene_time(plan, name_matches(ref->sync, "end")), time, problem);
    const Behavior *behavior = block_find(plan->block, ref->behavior);
    if (behavior == NULL)
        return lookup_fail(ref, problem, "there is no such behavior");
    if (plan->state == PLAN_PREPARING)
        return lookup_give(ref, INFINITY, time, problem);
    Act *act = &plan->acts[behavior - plan->block->behaviors];
    int sync = act_find_sync(act, ref->whole_sync);
    if (sync >= 0)
        return lookup_give(ref, act_scene_time(act, (size_t)sync) - ref->offset, time, problem);
    const LateMark *whole = act_find_mark(act, ref->whole_sync), *mark = act_find_mark(act, ref->sync);
    if (whole != NULL)
        return lookup_give(ref, late_mark_scene_time(act, whole) - ref->offset, time, problem);
    if (mark != NULL)
        return lookup_give(ref, late_mark_scene_time(act, mark), time, problem);
    sync = act_find_sync(act, ref->sync);
    if (sync < 0 && act->open && !act->stopped)
        return lookup_give(ref, INFINITY, time, problem);
    if (sync < 0)
        return lookup_fail(ref, problem, "there is no such sync point");
    return lookup_give(ref, act_scene_time(act, (size_t)sync), time, problem);
}

static double anticipated(const Timeline *timeline, const SyncRef *ref)
{
    double whole = timeline->host->anticipated(timeline->context, ref->behavior, ref->whole_sync);
    return isfinite(whole) ? whole - ref->offset
                           : timeline->host->anticipated(timeline->context, ref->behavior, ref->sync);
}

LookupResult timeline_lookup(const Timeline *timeline, const SyncRef *ref, double *time, Problem *problem)
{
    LookupResult own = look_in(timeline, ref, time, problem);
    if (own != LOOKUP_NO_BLOCK)
        return own;
    if (ref->behavior != NULL && strcmp(ref->block, "anticipators") == 0)
        return lookup_give(ref, anticipated(timeline, ref), time, problem);
    const Timeline *other = block_index_find(timeline->index, ref->block);
    return other != NULL ? look_in(other, ref, time, problem) : LOOKUP_NO_BLOCK;
}

Act *timeline_find_act(Timeline *timeline, const char *block, const char *behavior)
{
    Plan *plan = timeline_find_plan(timeline, block);
    const Behavior *found = plan != NULL ? block_find(plan->block, behavior) : NULL;
    Act *act = found != NULL ? &plan->acts[found - plan->block->behaviors] : NULL;
    return act != NULL && !act->released ? act : NULL;
}
