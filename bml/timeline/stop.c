/* How acts and plans end: in their time, interrupted, or failed. */
#include "bml/timeline/plan.h"

#include <math.h>

void act_stop_waiting(Act *act)
{
    if (act->waiting) {
        act->plan->waiting_acts--;
        act->plan->timeline->unsettled = true;
    }
    act->waiting = false;
}

void act_release(Act *act)
{
    if (act->released)
        return;
    act->released = true;
    act_stop_waiting(act);
    if (!act->silent && act->kind->release != NULL)
        act->kind->release(act);
}

/* An act that started gets its end, so that whoever follows it is not left waiting; the points between are skipped. */
static void stop_act(Act *act)
{
    if (act->released)
        return;
    if (act->reached > 0)
        plan_report(act->plan, act->behavior->id, "end", act->stop_at);
    act->reached_at_stop = act->reached;
    act->stop_delay = act->plan->timeline->delay;
    act->stopped = true;
    act->plan->prediction_due = true;
    act_release(act);
}

void act_cancel(Act *act)
{
    Plan *plan = act->plan;
    act->stop_at = act->reached > 0 ? plan->timeline->reported_until : -INFINITY;
    stop_act(act);
    plan->remeasure = true;
    timeline_note_change(plan->timeline);
}

/* Lets the blocks that waited for this one go on. */
static void stop_holding_up(Plan *plan, double end)
{
    for (size_t i = 0; i < plan->timeline->plans.count; i++) {
        Plan *waiter = plan->timeline->plans.items[i];
        size_t kept = 0;
        for (size_t k = 0; k < waiter->waits.count; k++) {
            Wait wait = waiter->waits.items[k];
            if (wait.plan == plan)
                waiter->waited_until = fmax(waiter->waited_until, wait.until_relaxed ? fmin(plan->relaxed, end) : end);
            else
                waiter->waits.items[kept++] = wait;
        }
        waiter->waits.count = kept;
    }
}

void plan_finish(Plan *plan, double end)
{
    Timeline *timeline = plan->timeline;
    for (size_t i = 0; i < plan->act_count; i++) {
        plan->acts[i].stop_at = fmin(plan->acts[i].stop_at, end);
        stop_act(&plan->acts[i]);
    }
    if (plan->ticket != 0)
        timeline->host->abandon(timeline->context, plan->ticket);
    history_add(&timeline->history, plan, end);
    block_index_finish(plan);
    plan->state = PLAN_OVER;
    timeline->unfinished--;
    plan_report(plan, NULL, "end", end);
    plan_answer(plan);
    timeline->host->finished(timeline->context, plan->request);
    stop_holding_up(plan, end);
    timeline_note_change(timeline);
}

void plan_apply_stops(Plan *plan, double now)
{
    if (plan->stop_at <= now + SAME_TIME) {
        plan_finish(plan, plan->stop_at);
        return;
    }
    for (size_t i = 0; i < plan->act_count; i++)
        if (plan->acts[i].stop_at <= now + SAME_TIME)
            stop_act(&plan->acts[i]);
    plan_measure(plan);
    timeline_note_change(plan->timeline);
}

void plan_stop(Plan *plan, double at, const char *reason)
{
    if (plan->state == PLAN_OVER)
        return;
    if (at < plan->stop_at) {
        plan->stop_at = at;
        plan->reason = reason;
    }
    for (size_t i = 0; i < plan->act_count; i++)
        if (!plan->acts[i].released)
            plan->acts[i].stop_at = fmin(plan->acts[i].stop_at, at);
    plan_apply_stops(plan, plan->timeline->reported_until);
}

void plan_fail(Plan *plan, const char *culprit, int line, const char *code)
{
    if (plan->state == PLAN_OVER)
        return;
    plan_warn(plan, NULL, line, code, "the whole block is dropped, since %s is required",
              culprit != NULL ? culprit : "a constraint");
    plan->refused = true;
    plan_stop(plan, plan->timeline->reported_until, "failed");
}
