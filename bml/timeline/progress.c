/* A plan as time passes: its start, its sync points, and whatever comes due. */
#include "bml/timeline/plan.h"

#include <math.h>

static double time_of(const Plan *plan, const DueSync *due)
{
    return plan->times[due->act->first_point + (int)due->sync];
}

static double next_due_time(const Plan *plan)
{
    return plan->next_due < plan->due_count ? time_of(plan, &plan->due_syncs[plan->next_due]) : INFINITY;
}

/* A large block is solved elsewhere, and meanwhile must not report a point that is known to have moved. */
static bool awaits_solution(const Plan *plan)
{
    if (plan->ticket == 0 || plan->next_due == plan->due_count)
        return false;
    const DueSync *next = &plan->due_syncs[plan->next_due];
    return next->act->revised || plan_is_put_off(plan, next->act->first_point + (int)next->sync);
}

double plan_next_moment(const Plan *plan)
{
    if (plan->state == PLAN_OVER)
        return INFINITY;
    double moment = fmin(plan->next_stop, plan->deadline);
    if (plan->state == PLAN_RUNNING && awaits_solution(plan))
        return moment;
    if (plan->state == PLAN_RUNNING)
        return fmin(moment, fmin(next_due_time(plan), plan->end));
    return plan->state == PLAN_SOLVED && plan->ticket == 0 && !plan->timeline->paused ? fmin(moment, plan->start)
                                                                                      : moment;
}

static void hand_over(Act *act)
{
    if (act->handed_over || act->released || act->silent || act->kind->play == NULL)
        return;
    act->handed_over = true;
    act->kind->play(act);
}

double plan_hand_over(Plan *plan)
{
    double horizon = plan->timeline->time + HAND_OVER_AHEAD;
    for (; plan->next_hand_over < plan->due_count && time_of(plan, &plan->due_syncs[plan->next_hand_over]) <= horizon;
         plan->next_hand_over++)
        hand_over(plan->due_syncs[plan->next_hand_over].act);
    size_t next = plan->next_hand_over;
    while (next < plan->due_count && plan->due_syncs[next].act->handed_over)
        next++;
    return next < plan->due_count ? time_of(plan, &plan->due_syncs[next]) - HAND_OVER_AHEAD : INFINITY;
}

static void begin(Plan *plan)
{
    plan->state = PLAN_RUNNING;
    plan->start_delay = plan->timeline->delay;
    plan->started = true;
    plan_report(plan, NULL, "start", plan->start);
    for (size_t i = 0; i < plan->block->on_start.count; i++)
        if (!timeline_activate(plan->timeline, plan->block->on_start.items[i]))
            plan_warn(plan, NULL, plan->block->line, CODE_NO_SUCH_BLOCK,
                      "bmla:onStart names the block \"%.128s\", which this character has not been sent",
                      plan->block->on_start.items[i]);
}

/* A stopped act still passes its points, in silence, since others may be timed by them. */
static void reach_sync(Plan *plan)
{
    const DueSync *due = &plan->due_syncs[plan->next_due++];
    Act *act = due->act;
    size_t sync = due->sync;
    if (plan->timeline->conflicts_put_off && act->claim.parts != 0 && sync == act->claim.from)
        timeline_resolve_claims(plan->timeline, act->times[sync]);
    hand_over(act);
    act->reached = sync + 1;
    plan->delays[act->first_point + (int)sync] = plan->timeline->delay;
    if (act->released)
        return;
    plan_report(plan, act->behavior->id, act->syncs[sync], act->times[sync]);
    if (act->reached == act->sync_count)
        act_release(act);
    else if (!act->silent && act->kind->reach != NULL)
        act->kind->reach(act, sync);
}

void plan_advance(Plan *plan)
{
    double moment = plan_next_moment(plan);
    if (plan->state == PLAN_RUNNING && next_due_time(plan) <= moment + SAME_TIME && !awaits_solution(plan))
        reach_sync(plan);
    else if (plan->next_stop <= moment)
        plan_apply_stops(plan, moment);
    else if (plan->deadline <= moment)
        plan_time_out(plan);
    else if (plan->state == PLAN_RUNNING)
        plan_finish(plan, plan->end);
    else
        begin(plan);
}
