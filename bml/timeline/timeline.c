#include "bml/timeline/plan.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Blocks that refer to each other pass changes back and forth; what is not settled by then goes on in the next tick. */
enum { MOST_SETTLING_ROUNDS = 16 };

Timeline *timeline_create(const TimelineHost *host, void *context, uint64_t *changes, uint64_t seed)
{
    Timeline *timeline = memory_zeroed(1, sizeof *timeline);
    *timeline = (Timeline){.host = host, .context = context, .changes = changes, .seed = seed};
    block_index_join(timeline, NULL);
    return timeline;
}

void timeline_join(Timeline *timeline, Timeline *member)
{
    block_index_leave(timeline);
    block_index_join(timeline, member->index);
}

void timeline_configure(Timeline *timeline, const TimelineSettings *settings)
{
    timeline->settings = *settings;
}

static void retire_finished(Timeline *timeline)
{
    size_t kept = 0;
    for (size_t i = 0; i < timeline->plans.count; i++) {
        Plan *plan = timeline->plans.items[i];
        if (plan->state != PLAN_OVER) {
            timeline->plans.items[kept++] = plan;
            continue;
        }
        free(plan->ties.items);
        free(plan->waits.items);
        timeline->host->retire(timeline->context, plan->block);
    }
    timeline->plans.count = kept;
}

/* With nothing left to hold, a pause is over too. */
static void stop_all(Timeline *timeline, const char *reason)
{
    for (size_t i = 0; i < timeline->plans.count; i++)
        plan_stop(timeline->plans.items[i], timeline->reported_until, reason);
    timeline_pause(timeline, false);
}

void timeline_destroy(Timeline *timeline)
{
    stop_all(timeline, "interrupted");
    retire_finished(timeline);
    block_index_leave(timeline);
    history_free(&timeline->history);
    free(timeline->plans.items);
    free(timeline);
}

static void settle(Timeline *timeline)
{
    for (int round = 0; round < MOST_SETTLING_ROUNDS && timeline->unsettled; round++) {
        timeline->unsettled = false;
        for (size_t i = 0; i < timeline->plans.count; i++) {
            plan_watch_other(timeline->plans.items[i]);
            plan_schedule(timeline->plans.items[i]);
        }
        if (!timeline->unsettled)
            timeline_forecast(timeline);
        if (!timeline->unsettled)
            timeline_resolve_claims(timeline, timeline->reported_until);
    }
    for (size_t i = 0; i < timeline->plans.count; i++) {
        Plan *plan = timeline->plans.items[i];
        if (plan->prediction_due &&
            ((plan->state == PLAN_SOLVED && plan->ticket == 0) || plan->state == PLAN_RUNNING)) {
            plan_tell_misses(plan);
            plan_predict(plan);
        }
    }
}

static Plan *first_due(const Timeline *timeline, double *moment)
{
    Plan *first = NULL;
    *moment = timeline->time + SAME_TIME + SAME_TIME;
    for (size_t i = 0; i < timeline->plans.count; i++) {
        double next = plan_next_moment(timeline->plans.items[i]);
        if (next < *moment - SAME_TIME) {
            first = timeline->plans.items[i];
            *moment = next;
        }
    }
    return first;
}

static bool hangs_on_others(const Timeline *timeline)
{
    for (size_t i = 0; i < timeline->plans.count; i++)
        if (timeline->plans.items[i]->outside_count > 0 || timeline->plans.items[i]->after.timeline != NULL)
            return true;
    return false;
}

void timeline_step(Timeline *timeline, double now)
{
    if (timeline->paused)
        timeline->delay = now - timeline->time;
    else
        timeline->time = now - timeline->delay;
    if (timeline->hangs_on_others && timeline->changes_seen != *timeline->changes)
        timeline->unsettled = true;
    if (!timeline->unsettled && timeline->time < timeline->quiet_until) {
        timeline->reported_until = timeline->time;
        return;
    }
    for (size_t i = 0; i < timeline->plans.count; i++)
        plan_prepare_acts(timeline->plans.items[i]);
    for (;;) {
        timeline->changes_seen = *timeline->changes;
        if (timeline->unsettled)
            settle(timeline);
        double moment;
        Plan *plan = first_due(timeline, &moment);
        if (plan == NULL)
            break;
        timeline->reported_until = fmax(timeline->reported_until, moment);
        plan_advance(plan);
    }
    timeline->reported_until = timeline->time;
    retire_finished(timeline);
    double next = INFINITY;
    for (size_t i = 0; i < timeline->plans.count; i++) {
        Plan *plan = timeline->plans.items[i];
        next = fmin(next, plan_hand_over(plan));
        next = fmin(next, plan_has_unprepared_acts(plan) ? timeline->time : plan_next_moment(plan));
    }
    timeline->quiet_until = next - 2 * SAME_TIME;
    timeline->hangs_on_others = hangs_on_others(timeline);
}

static bool names_hold(Names names, const char *name)
{
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], name) == 0)
            return true;
    return false;
}

/* The warning's code if the block must be refused, else NULL. */
static const char *find_refusal(const Timeline *timeline, const Block *block, Problem *problem)
{
    *problem = block->refusal;
    if (problem->found)
        return block->refusal_code;
    if (!block->from_peer && !timeline_check_references(timeline, block, problem))
        return CODE_PARSING_FAILURE;
    if (block->composition == COMPOSITION_REPLACE)
        return NULL;
    const Plan *namesake = block->id != NULL ? timeline_find_plan(timeline, block->id) : NULL;
    if (namesake != NULL && isinf(namesake->stop_at) && !names_hold(block->interrupt, block->id)) {
        problem_set(problem, block->line, "the block \"%s\" is still playing; use another id, or none", block->id);
        return CODE_DUPLICATE_ID;
    }
    if (timeline_block_count(timeline) >= (size_t)timeline->settings.most_blocks) {
        problem_set(problem, block->line, "past the limit of %d blocks queued for one character (limits.blocks)",
                    timeline->settings.most_blocks);
        return CODE_LIMIT_EXCEEDED;
    }
    return NULL;
}

static void refuse(const Timeline *timeline, Block *block, uint64_t request, const char *code, const Problem *problem)
{
    const TimelineHost *host = timeline->host;
    Feedback warning = {.type = FEEDBACK_WARNING,
                        .block = block->id,
                        .code = code,
                        .line = problem->line,
                        .message = arena_string(&block->arena, problem->message)};
    host->feedback(timeline->context, request, &warning);
    host->answered(timeline->context, request, true);
    host->finished(timeline->context, request);
    host->retire(timeline->context, block);
}

static const char *make_id(Timeline *timeline, Block *block)
{
    const char *id;
    do
        id = arena_printf(&block->arena, "bml~%" PRIu64, ++timeline->ids_made);
    while (timeline_find_plan(timeline, id) != NULL);
    return id;
}

Act *timeline_submit(Timeline *timeline, Block *block, uint64_t request)
{
    Problem problem;
    const char *refusal = find_refusal(timeline, block, &problem);
    if (refusal != NULL) {
        refuse(timeline, block, request, refusal, &problem);
        return NULL;
    }
    if (block->composition == COMPOSITION_REPLACE) {
        stop_all(timeline, "replaced");
        timeline->host->return_to_neutral(timeline->context);
    }
    Plan *namesake = block->id != NULL ? timeline_find_plan(timeline, block->id) : NULL;
    if (namesake != NULL)
        plan_stop(namesake, timeline->time, "interrupted");
    retire_finished(timeline);

    Plan *plan = arena_alloc(&block->arena, 1, sizeof *plan);
    *plan = (Plan){.timeline = timeline,
                   .block = block,
                   .id = block->id != NULL ? block->id : make_id(timeline, block),
                   .request = request,
                   .sequence = ++timeline->sequence,
                   .waited_until = timeline->time,
                   .inactive = block->preplan,
                   .gate = NAN,
                   .start = INFINITY,
                   .relaxed = INFINITY,
                   .end = INFINITY,
                   .deadline = block->preplan ? timeline->time + timeline->settings.preplan_timeout : INFINITY,
                   .next_stop = INFINITY,
                   .stop_at = INFINITY,
                   .reason = "done"};
    LIST_ADD(timeline->plans) = plan;
    timeline->unfinished++;
    block_index_add(plan);
    for (const Notice *notice = block->notices; notice != NULL; notice = notice->next)
        plan_warn(plan, notice->behavior, notice->line, notice->code, "%s", notice->message);
    plan_compose(plan);
    plan_create_acts(plan);
    plan_prepare_acts(plan);
    timeline_note_change(timeline);
    return plan->acts;
}

static void mark_listed(Plan *plan, Names ids, bool *chosen, bool value)
{
    for (size_t i = 0; i < ids.count; i++) {
        const Behavior *behavior = block_find(plan->block, ids.items[i]);
        if (behavior != NULL)
            chosen[behavior - plan->block->behaviors] = value;
    }
}

static void interrupt_plan(Plan *plan, const Interruption *interruption)
{
    double now = plan->timeline->reported_until, at = now;
    bool *chosen = memory_zeroed(plan->act_count, sizeof *chosen);
    memset(chosen, interruption->include.count == 0, plan->act_count);
    mark_listed(plan, interruption->include, chosen, true);
    mark_listed(plan, interruption->exclude, chosen, false);
    for (size_t i = 0; i < plan->act_count && interruption->at_break && !plan->timeline->paused; i++) {
        const Act *act = &plan->acts[i];
        if (chosen[i] && act->reached > 0 && !act->released && !act->silent && act->kind->next_break != NULL)
            at = fmax(at, act->kind->next_break(act, now));
    }
    for (size_t i = 0; i < plan->act_count; i++)
        if (chosen[i] && !plan->acts[i].released)
            plan->acts[i].stop_at = fmin(plan->acts[i].stop_at, plan->acts[i].reached > 0 ? at : now);
    free(chosen);
    if (interruption->include.count == 0 && interruption->exclude.count == 0)
        plan_stop(plan, at, "interrupted");
    else
        plan_apply_stops(plan, now);
}

bool timeline_interrupt(Timeline *timeline, const Interruption *interruption)
{
    if (interruption->block == NULL) {
        for (size_t i = 0; i < timeline->plans.count; i++)
            if (timeline->plans.items[i]->state != PLAN_OVER)
                interrupt_plan(timeline->plans.items[i], interruption);
        timeline_pause(timeline, false);
        return true;
    }
    Plan *plan = timeline_find_plan(timeline, interruption->block);
    if (plan != NULL)
        interrupt_plan(plan, interruption);
    return plan != NULL || history_has(&timeline->history, interruption->block);
}

void timeline_pause(Timeline *timeline, bool paused)
{
    if (paused == timeline->paused)
        return;
    timeline->paused = paused;
    for (size_t i = 0; i < timeline->plans.count && !paused; i++)
        timeline->plans.items[i]->prediction_due = true;
    timeline_note_change(timeline);
}

bool timeline_is_paused(const Timeline *timeline)
{
    return timeline->paused;
}

double timeline_time(const Timeline *timeline)
{
    return timeline->time;
}

double timeline_delay(const Timeline *timeline)
{
    return timeline->delay;
}

size_t timeline_block_count(const Timeline *timeline)
{
    return timeline->unfinished;
}

bool timeline_has_end_in_sight(const Timeline *timeline)
{
    for (size_t i = 0; i < timeline->plans.count; i++) {
        const Plan *plan = timeline->plans.items[i];
        if (plan->state < PLAN_SOLVED || plan->ticket != 0)
            return true;
        if (plan->state != PLAN_OVER && !timeline->paused && !plan->inactive &&
            isfinite(fmin(plan->end, plan->deadline)))
            return true;
    }
    return false;
}
