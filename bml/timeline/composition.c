/* How a new block stands to those before it: what it ends, what it waits for, and what waits for it. */
#include "bml/timeline/plan.h"

#include <math.h>

static void wait_for(Plan *waiter, Plan *plan, bool until_relaxed)
{
    for (size_t i = 0; i < waiter->waits.count; i++)
        if (waiter->waits.items[i].plan == plan && !waiter->waits.items[i].until_relaxed)
            return;
    LIST_ADD(waiter->waits) = (Wait){plan, until_relaxed};
}

/* NULL if it has finished, and with a warning if it was never here. */
static Plan *find_listed(const Plan *plan, const char *attribute, const char *id)
{
    Plan *other = timeline_find_plan(plan->timeline, id);
    if (other == NULL && !history_has(&plan->timeline->history, id))
        plan_warn(plan, NULL, plan->block->line, CODE_NO_SUCH_BLOCK,
                  "%s names the block \"%.128s\", which this character has not been sent", attribute, id);
    return other != plan ? other : NULL;
}

static void follow(Plan *plan, const char *attribute, Names ids, bool until_relaxed)
{
    for (size_t i = 0; i < ids.count; i++) {
        Plan *other = find_listed(plan, attribute, ids.items[i]);
        if (other != NULL)
            wait_for(plan, other, until_relaxed);
    }
}

static bool waits_in_turn_for(Plan *plan, const Plan *other, uint64_t visit)
{
    if (plan->visited == visit)
        return false;
    plan->visited = visit;
    for (size_t i = 0; i < plan->waits.count; i++)
        if (plan->waits.items[i].plan == other || waits_in_turn_for(plan->waits.items[i].plan, other, visit))
            return true;
    return false;
}

static void precede(Plan *plan, const char *attribute, Names ids, bool until_relaxed)
{
    for (size_t i = 0; i < ids.count; i++) {
        Plan *other = find_listed(plan, attribute, ids.items[i]);
        const char *obstacle = NULL;
        if (other != NULL ? other->state == PLAN_RUNNING : history_has(&plan->timeline->history, ids.items[i]))
            obstacle = "it has already begun";
        else if (other != NULL && waits_in_turn_for(plan, other, ++plan->timeline->visits))
            obstacle = "this block itself waits for it";
        else if (other != NULL)
            wait_for(other, plan, until_relaxed);
        if (obstacle != NULL)
            plan_warn(plan, NULL, plan->block->line, CODE_IMPOSSIBLE_TO_SCHEDULE, "%s cannot hold back \"%s\": %s",
                      attribute, ids.items[i], obstacle);
    }
}

/* Only a block that came first can be waited for, so two never wait for each other. An appended block waits for its
 * own character's anyway. */
static void follow_other(Plan *plan, const char *id)
{
    const Plan *other = block_index_playing(plan->timeline->index, id);
    if (other != NULL && other->timeline != plan->timeline) {
        plan->after.timeline = other->timeline;
        plan->after.sequence = other->sequence;
        plan->after.end = INFINITY;
    } else if (block_index_find(plan->timeline->index, id) == NULL) {
        plan_warn(plan, NULL, 0, CODE_NO_SUCH_BLOCK,
                  "\"after\" names the block \"%.128s\", which no character has been sent, so the line does not wait",
                  id);
    }
}

void plan_watch_other(Plan *plan)
{
    if (plan->after.timeline == NULL)
        return;
    const Timeline *timeline = plan->timeline;
    const Plan *other = block_index_playing(timeline->index, plan->block->after);
    if (other != NULL && other->timeline == plan->after.timeline && other->sequence == plan->after.sequence) {
        plan->after.end = other->timeline->paused ? INFINITY : other->end + other->timeline->delay - timeline->delay;
        return;
    }
    plan->waited_until = fmax(plan->waited_until, fmin(plan->after.end, timeline->time));
    plan->after.timeline = NULL;
}

void plan_compose(Plan *plan)
{
    const Block *block = plan->block;
    Timeline *timeline = plan->timeline;
    for (size_t i = 0; i < block->interrupt.count; i++) {
        Plan *other = find_listed(plan, "bmla:interrupt", block->interrupt.items[i]);
        if (other != NULL)
            plan_stop(other, timeline->time, "interrupted");
    }
    for (size_t i = 0; i < timeline->plans.count; i++) {
        Plan *other = timeline->plans.items[i];
        /* A block that is finishing its last word is let finish, so that the next line plays whole. */
        bool appends = block->composition == COMPOSITION_APPEND && !other->inactive;
        if (other != plan && other->state != PLAN_OVER && (appends || isfinite(other->stop_at)))
            LIST_ADD(plan->waits) = (Wait){other, false};
    }
    if (block->after != NULL)
        follow_other(plan, block->after);
    follow(plan, "bmla:appendAfter", block->append_after, false);
    follow(plan, "bmla:chunkAfter", block->chunk_after, true);
    precede(plan, "bmla:prependBefore", block->prepend_before, false);
    precede(plan, "bmla:chunkBefore", block->chunk_before, true);
}

double plan_gate(const Plan *plan)
{
    double gate = plan->inactive || plan->timeline->paused ? INFINITY : plan->waited_until;
    gate = plan->after.timeline != NULL ? fmax(gate, plan->after.end) : gate;
    for (size_t i = plan->waits.count; i-- > 0 && gate < INFINITY;) {
        const Wait *wait = &plan->waits.items[i];
        gate = fmax(gate, wait->until_relaxed ? wait->plan->relaxed : wait->plan->end);
    }
    return gate;
}

bool timeline_activate(Timeline *timeline, const char *block)
{
    Plan *plan = timeline_find_plan(timeline, block);
    if (plan != NULL && plan->inactive) {
        plan->inactive = false;
        plan->deadline = INFINITY;
        plan->waited_until = fmax(plan->waited_until, timeline->reported_until);
        plan->prediction_due = true;
        timeline_note_change(timeline);
    }
    return plan != NULL || history_has(&timeline->history, block);
}
