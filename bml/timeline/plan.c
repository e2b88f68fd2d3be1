/* What every part of the timeline asks of a plan. */
#include "bml/timeline/plan.h"

#include <math.h>
#include <string.h>

void timeline_note_change(Timeline *timeline)
{
    timeline->unsettled = true;
    ++*timeline->changes;
}

void plan_solve_again(Plan *plan)
{
    plan->needs_solving = true;
    plan->timeline->unsettled = true;
}

Plan *timeline_find_plan(const Timeline *timeline, const char *id)
{
    for (size_t i = 0; i < timeline->plans.count; i++)
        if (timeline->plans.items[i]->state != PLAN_OVER && strcmp(timeline->plans.items[i]->id, id) == 0)
            return timeline->plans.items[i];
    return NULL;
}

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

int tie_subject(const Plan *plan, const Tie *tie)
{
    if (tie->outside != NULL)
        return tie->from == POINT_BLOCK_START ? tie->to : tie->from;
    bool is_member = (size_t)tie->owner >= plan->act_count && tie->to == plan->items[tie->owner].first_point;
    return is_member ? tie->from : tie->to;
}

bool plan_is_put_off(const Plan *plan, int point)
{
    return plan->earliest != NULL && plan->earliest[point] > plan->solved[point];
}

bool times_differ(double a, double b)
{
    return a != b && !(fabs(a - b) <= SAME_TIME);
}

void plan_measure(Plan *plan)
{
    /* If its last act is dropped it ends now, and not when the others did. */
    double relaxed = plan->start, end = plan->started ? plan->timeline->reported_until : plan->start;
    plan->next_stop = plan->stop_at;
    plan->remeasure = false;
    for (size_t i = 0; i < plan->act_count; i++) {
        Act *act = &plan->acts[i];
        if (!act->released)
            plan->next_stop = fmin(plan->next_stop, act->stop_at);
        if (act->times == NULL)
            continue;
        size_t last = act->sync_count - 1, relax = last > 1 && act->behavior->script == NULL ? last - 1 : last;
        relaxed = fmax(relaxed, fmin(act->times[relax], act->stop_at));
        end = fmax(end, fmin(act->times[last], act->stop_at));
    }
    relaxed = fmin(relaxed, plan->stop_at);
    end = fmin(end, plan->stop_at);
    if (times_differ(relaxed, plan->relaxed) || times_differ(end, plan->end)) {
        plan->prediction_due = true;
        timeline_note_change(plan->timeline);
    }
    plan->relaxed = relaxed;
    plan->end = end;
}
