/* Answers references from other blocks. */
#include "bml/timeline/plan.h"

#include <math.h>
#include <string.h>

double act_scene_time(const Act *act, size_t sync)
{
    const Timeline *timeline = act->plan->timeline;
    size_t reached = act->stopped ? act->reached_at_stop : act->reached;
    if (sync < reached)
        return act->times[sync] + act->plan->delays[act->first_point + (int)sync];
    bool is_end = sync + 1 == act->sync_count;
    if (act->stopped)
        return is_end && reached > 0 ? act->stop_at + act->stop_delay : NAN;
    if (act->times == NULL || timeline->paused)
        return INFINITY;
    return (is_end ? fmin(act->times[sync], act->stop_at) : act->times[sync]) + timeline->delay;
}

LookupResult lookup_fail(const SyncRef *ref, Problem *problem, const char *why)
{
    problem_set(problem, 0, "\"%.200s\" will never come: %s", ref->written != NULL ? ref->written : ref->block, why);
    return LOOKUP_NEVER;
}

LookupResult lookup_give(const SyncRef *ref, double found, double *time, Problem *problem)
{
    if (isnan(found))
        return lookup_fail(ref, problem, "it was dropped or interrupted first");
    *time = found;
    return LOOKUP_FOUND;
}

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
    sync = act_find_sync(act, ref->sync);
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
