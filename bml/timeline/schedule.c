/* Keeps a plan's start and times up to date, solving it again whenever something that it hangs on moves. */
#include "bml/timeline/plan.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Past this many items and ties a solve could make a tick late. */
enum { LARGEST_SOLVED_IN_PLACE = 400 };

enum { RANK_BEHAVIOR, RANK_SPEECH, RANK_CONSTRAINT, RANK_REQUIRED, RANK_FINISHED };

static bool still_matters(const Plan *plan, const Tie *tie)
{
    if (tie->outside == NULL || plan->items[tie->owner].dropped)
        return false;
    return (size_t)tie->owner >= plan->act_count ||
           tie_subject(plan, tie) >= plan->acts[tie->owner].first_point + (int)plan->acts[tie->owner].reached;
}

static void look_outside(Plan *plan)
{
    Timeline *timeline = plan->timeline;
    for (size_t i = 0; i < plan->ties.count && plan->outside_count > 0 && plan->state != PLAN_OVER; i++) {
        Tie *tie = &plan->ties.items[i];
        /* A time that has passed is final, even if a new block takes the same id. */
        if (!still_matters(plan, tie) || tie->outside_time < timeline->time - 1.0 / TICKS_PER_SECOND)
            continue;
        Problem problem = {0};
        double time = INFINITY;
        if (timeline_lookup(timeline, tie->outside, &time, &problem) == LOOKUP_NEVER) {
            plan_drop(plan, tie->owner, tie->ref->line, CODE_IMPOSSIBLE_TO_SCHEDULE, problem.message);
        } else if (times_differ(time - timeline->delay, tie->outside_time)) {
            tie->outside_time = time - timeline->delay;
            plan->needs_solving = true;
        }
    }
}

static int rank_of(const Plan *plan, size_t item)
{
    const Act *act = item < plan->act_count ? &plan->acts[item] : NULL;
    if (act != NULL && act->reached == act->sync_count)
        return 2 * RANK_FINISHED;
    int rank = plan->required[item]            ? RANK_REQUIRED
               : act == NULL                   ? RANK_CONSTRAINT
               : act->behavior->script != NULL ? RANK_SPEECH
                                               : RANK_BEHAVIOR;
    return 2 * rank + (act != NULL && act->reached > 0);
}

static void add_link(const Plan *plan, Network *network, int index)
{
    const Tie *tie = &plan->ties.items[index];
    Link link = {.type = tie->equal ? LINK_EQUAL : LINK_AT_LEAST,
                 .from = tie->from,
                 .to = tie->to,
                 .offset = micros_from(tie->offset),
                 .source = index,
                 .subject = tie_subject(plan, tie),
                 .missed_low = tie->missed_low,
                 .missed_high = tie->missed_high};
    if (plan->items[tie->owner].dropped)
        return;
    if (tie->outside != NULL) {
        bool bounds_below = tie->from == POINT_BLOCK_START;
        if (isinf(tie->outside_time) || isinf(plan->start)) {
            link.type = LINK_UNKNOWN;
            if (!bounds_below)
                return;
        } else {
            link.offset += (bounds_below ? 1 : -1) * micros_from(tie->outside_time - plan->start);
            /* What hangs on a time that has passed plays as soon as it can, at its natural pace. */
            link.type = tie->equal && (link.offset > network->now || tie->missed_high) ? LINK_FIRM : LINK_AT_LEAST;
        }
    }
    LIST_ADD(network->links) = link;
}

static Network *build_network(const Plan *plan)
{
    Network *network = network_create(plan->point_count);
    memcpy(network->times, plan->solved, (size_t)plan->point_count * sizeof *plan->solved);
    network->most_steps = plan->timeline->settings.most_solver_steps;
    network->running = plan->state == PLAN_RUNNING;
    network->now = network->running ? micros_from(plan->timeline->reported_until - plan->start) : 0;
    /* Another plan's point may have been reported first though it falls a hair after this one's next. */
    if (plan->next_due < plan->due_count && plan->due_syncs[plan->next_due].time < network->now)
        network->now = plan->due_syncs[plan->next_due].time;
    for (size_t i = 0; i < plan->item_count; i++) {
        Item item = plan->items[i];
        item.rank = rank_of(plan, i);
        if (i < plan->act_count) {
            const Act *act = &plan->acts[i];
            memcpy(&network->phases[item.first_point], act->phases, (act->sync_count - 1) * sizeof *act->phases);
            item.reached = (int)act->reached;
            act_add_body_links(act, network);
            if (network->running && act->lead > 0)
                item.not_before = micros_from(fmin(act->times[0], plan->timeline->time + act->lead) - plan->start);
        }
        LIST_ADD(network->items) = item;
        if (i < plan->act_count && plan->acts[i].open)
            LIST_ADD(network->links) = (Link){.type = LINK_UNKNOWN, .to = item.first_point + item.point_count - 1};
    }
    for (size_t i = 0; i < plan->ties.count; i++)
        add_link(plan, network, (int)i);
    return network;
}

static int compare_due(const void *left, const void *right)
{
    const DueSync *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    if (a->act == b->act)
        return a->sync < b->sync ? -1 : 1;
    /* At one moment, what stops others comes first, and what is under way before what starts. */
    if (a->act->kind->interrupts != b->act->kind->interrupts)
        return a->act->kind->interrupts ? -1 : 1;
    if (a->starts_now != b->starts_now)
        return a->starts_now ? 1 : -1;
    return a->act < b->act ? -1 : 1;
}

static void list_due_syncs(Plan *plan)
{
    plan->due_count = plan->next_due = plan->next_hand_over = 0;
    for (size_t i = 0; i < plan->act_count; i++) {
        Act *act = &plan->acts[i];
        const Micros *solved = &plan->solved[act->first_point];
        for (size_t sync = act->reached;
             sync < act->sync_count && !plan->items[i].dropped && solved[sync] != TIME_UNKNOWN; sync++)
            plan->due_syncs[plan->due_count++] =
                (DueSync){solved[sync], act, (uint32_t)sync, solved[sync] == solved[0]};
    }
    qsort(plan->due_syncs, plan->due_count, sizeof *plan->due_syncs, compare_due);
}

static void put_on_the_clock(Plan *plan)
{
    for (size_t i = 0; i < plan->act_count; i++) {
        Act *act = &plan->acts[i];
        bool moved = false;
        for (int point = act->first_point + (int)act->reached; point < act->first_point + (int)act->sync_count;
             point++) {
            double time = plan->solved[point] == TIME_UNKNOWN || plan->items[i].dropped
                              ? INFINITY
                              : plan->start + (double)plan->solved[point] / 1e6;
            moved = moved || times_differ(time, plan->times[point]);
            plan->times[point] = time;
        }
        if (moved) {
            plan->prediction_due = true;
            timeline_note_change(plan->timeline);
        }
        if (moved && act->handed_over && !act->released)
            act->kind->play(act);
    }
    plan_measure(plan);
}

/* Points may have been reached while the network was being solved elsewhere. */
static void take_times(Plan *plan, const Network *network)
{
    plan->solved[POINT_ORIGIN] = network->times[POINT_ORIGIN];
    for (size_t i = 0; i < plan->act_count; i++) {
        Act *act = &plan->acts[i];
        act->revised = act->revised && plan->needs_solving;
        for (size_t sync = act->reached; sync < act->sync_count; sync++) {
            Micros *solved = &plan->solved[act->first_point + (int)sync],
                   time = network->times[act->first_point + (int)sync];
            time = sync > 0 && solved[-1] > time ? solved[-1] : time;
            plan->prediction_due = plan->prediction_due || time != *solved;
            *solved = time;
        }
    }
}

static void choose_start(Plan *plan)
{
    double earliest = plan->timeline->reported_until;
    for (size_t i = 0; i < plan->act_count; i++) {
        const Act *act = &plan->acts[i];
        /* Times from outside are solved against the start, so then it is chosen first. */
        double into_block = plan->outside_count > 0 ? 0 : (double)plan->solved[act->first_point] / 1e6;
        if (act->lead > 0 && !act->released)
            earliest = fmax(earliest, plan->timeline->time + act->lead - into_block);
    }
    double start = fmax(plan->gate, earliest);
    plan->prediction_due = plan->prediction_due || times_differ(start, plan->start);
    plan->start = start;
}

static void set_deadline(Plan *plan)
{
    if (plan->inactive)
        return;
    plan->deadline = INFINITY;
    for (size_t i = 0; i < plan->ties.count && plan->outside_count > 0; i++)
        if (still_matters(plan, &plan->ties.items[i]) && isinf(plan->ties.items[i].outside_time) &&
            plan->ties.items[i].from == POINT_BLOCK_START)
            plan->deadline = fmax(plan->timeline->time, plan->start) + plan->timeline->settings.wait_timeout;
}

static void give_up(Plan *plan, const Network *network)
{
    plan_warn(plan, NULL, plan->block->line, CODE_LIMIT_EXCEEDED,
              "its times are so entangled that solving them is past the limit of %" PRId64
              " steps (limits.solverSteps)",
              network->most_steps);
    plan->refused = true;
    plan_stop(plan, plan->timeline->reported_until, "failed");
}

void plan_take_solution(Plan *plan, Network *network)
{
    bool needs_solving = plan->needs_solving;
    plan->ticket = 0;
    if (network->gave_up && plan->state != PLAN_OVER)
        give_up(plan, network);
    for (size_t i = 0; i < network->conflicts.count && plan->state != PLAN_OVER; i++) {
        int line;
        const char *message = plan_explain(plan, &network->conflicts.items[i], &line);
        plan_drop(plan, network->conflicts.items[i].victim, line, CODE_IMPOSSIBLE_TO_SCHEDULE, message);
    }
    plan->needs_solving = needs_solving; /* The solution already allows for these drops. */
    if (plan->state != PLAN_OVER) {
        plan_note_misses(plan, network);
        take_times(plan, network);
        if (plan->state == PLAN_UNSOLVED) {
            plan->state = PLAN_SOLVED;
            plan->prediction_due = true;
        }
        if (plan->state == PLAN_SOLVED && !plan->predicted && plan->outside_count == 0)
            choose_start(plan);
        list_due_syncs(plan);
        put_on_the_clock(plan);
        set_deadline(plan);
    }
    timeline_note_change(plan->timeline);
    network_free(network);
}

static void solve(Plan *plan)
{
    const Timeline *timeline = plan->timeline;
    Network *network = build_network(plan);
    plan->needs_solving = false;
    if (plan->item_count + plan->ties.count > LARGEST_SOLVED_IN_PLACE) {
        plan->ticket = timeline->host->solve_elsewhere(timeline->context, plan, network);
        return;
    }
    network_solve(network);
    plan_take_solution(plan, network);
}

static void follow_gate(Plan *plan)
{
    double gate = plan_gate(plan);
    if (!times_differ(gate, plan->gate))
        return;
    plan->gate = gate;
    if (plan->outside_count > 0) {
        choose_start(plan);
        plan->needs_solving = true;
    } else if (plan->state == PLAN_SOLVED) {
        choose_start(plan);
        put_on_the_clock(plan);
    }
}

void plan_schedule(Plan *plan)
{
    if (plan->state == PLAN_PREPARING && plan->waiting_acts == 0 && !plan_has_unprepared_acts(plan)) {
        plan->state = PLAN_UNSOLVED;
        plan->needs_solving = true;
        plan_tie(plan);
    }
    if (plan->state == PLAN_PREPARING || plan->state == PLAN_OVER)
        return;
    if (plan->state != PLAN_RUNNING)
        follow_gate(plan);
    if (!plan->timeline->paused)
        look_outside(plan);
    if (plan->needs_solving && plan->ticket == 0 && plan->state != PLAN_OVER)
        solve(plan);
    if (plan->remeasure && plan->state != PLAN_OVER)
        plan_measure(plan);
}

void plan_time_out(Plan *plan)
{
    const TimelineSettings *settings = &plan->timeline->settings;
    plan->deadline = INFINITY;
    plan->timeline->unsettled = true;
    if (plan->inactive) {
        plan_warn(plan, NULL, plan->block->line, CODE_TIMED_OUT,
                  "this preplanned block was not activated within %g s (timeline.preplanTimeout)",
                  settings->preplan_timeout);
        plan_stop(plan, plan->timeline->time, "failed");
    }
    for (size_t i = 0; i < plan->ties.count && plan->state != PLAN_OVER; i++) {
        const Tie *tie = &plan->ties.items[i];
        if (!still_matters(plan, tie) || !isinf(tie->outside_time) || tie->from != POINT_BLOCK_START)
            continue;
        Problem problem = {0};
        problem_set(&problem, 0, "\"%.200s\" was still not known after %g s (timeline.waitTimeout)", tie->ref->written,
                    settings->wait_timeout);
        plan_drop(plan, tie->owner, tie->ref->line, CODE_TIMED_OUT, problem.message);
    }
}
