/* Keeps the plan to what the body can do, and tells the sender which of their times that costs. */
#include "bml/timeline/plan.h"

#include <math.h>
#include <stdlib.h>

/* Microseconds: a change of a natural length that is worth a new prediction; a miss that is worth a warning; and a
 * change of that which is worth another. */
enum { WORTH_REPLANNING = 50000, WORTH_TELLING = 1000, WORTH_TELLING_AGAIN = 30000 };

/* Acts that are timed by each other could move each other for ever. */
enum { MOST_REPLANS = 32, MOST_WAITS = 4 };

static int compare_starts(const void *left, const void *right)
{
    const Act *a = *(const Act *const *)left, *b = *(const Act *const *)right;
    if (a->times[0] != b->times[0])
        return a->times[0] < b->times[0] ? -1 : 1;
    if (a->plan != b->plan)
        return a->plan->sequence < b->plan->sequence ? -1 : 1;
    return a < b ? -1 : 1;
}

void timeline_forecast(Timeline *timeline)
{
    LIST(Act *) acts = {0};
    bool any_to_come = false;
    for (size_t i = 0; i < timeline->plans.count; i++) {
        Plan *plan = timeline->plans.items[i];
        for (size_t k = 0; k < plan->act_count && (plan->state == PLAN_SOLVED || plan->state == PLAN_RUNNING); k++) {
            Act *act = &plan->acts[k];
            if (!act->kind->forecast || act->silent || act->released || !isfinite(act->times[0]))
                continue;
            LIST_ADD(acts) = act;
            any_to_come = any_to_come || act->reached == 0;
        }
    }
    if (any_to_come) {
        qsort(acts.items, acts.count, sizeof *acts.items, compare_starts);
        timeline->host->forecast(timeline->context, acts.items, acts.count);
    }
    free(acts.items);
}

void timeline_reconsider(Timeline *timeline)
{
    timeline->unsettled = true;
}

bool act_replan(Act *act, const float *seconds)
{
    bool differs = false;
    for (size_t i = 0; i + 1 < act->sync_count; i++)
        differs = differs || llabs(micros_from(seconds[i]) - act->phases[i].natural) > WORTH_REPLANNING;
    if (!differs || act->replans >= MOST_REPLANS)
        return false;
    act->replans++;
    act->least = act->most = 0;
    act_set_phases(act, seconds);
    plan_solve_again(act->plan);
    return true;
}

/* A bound makes its point a node of the network, which changes how spare time is shared; so only a broken one is set.
 */
void act_limit(Act *act, size_t sync, double least, double most)
{
    double seconds = act->times[sync] - act->times[0];
    bool too_short = seconds < least - SAME_TIME;
    bool too_long = seconds > most + SAME_TIME;
    if (!isfinite(seconds) || !(too_short || too_long) || act->plan->ticket != 0 || act->replans >= MOST_REPLANS)
        return;
    act->replans++;
    act->arrival = (uint8_t)sync;
    act->least = too_short ? micros_from(least) : 0;
    act->most = too_long ? micros_from(most) : 0;
    plan_solve_again(act->plan);
}

void act_put_off(Act *act, size_t sync, double time)
{
    Plan *plan = act->plan;
    if (plan->earliest == NULL)
        plan->earliest = arena_alloc(act->arena, (size_t)plan->point_count, sizeof *plan->earliest);
    Micros *earliest = &plan->earliest[act->first_point + (int)sync], wanted = micros_from(time - plan->start);
    if (sync < act->reached || wanted <= *earliest)
        return;
    *earliest = wanted;
    plan->late = true;
    plan_solve_again(plan);
}

bool act_wait_its_turn(Act *act, size_t sync, double time)
{
    if (act->waits == MOST_WAITS)
        return false;
    act->waits++;
    act_put_off(act, sync, time);
    return true;
}

void act_doubt(Act *act, const char *doubt)
{
    act->doubt = act->missed ? NULL : doubt;
    act->plan->prediction_due = act->plan->prediction_due || act->doubt != NULL;
}

void act_fall_short(Act *act)
{
    if (act->missed)
        return;
    act->missed = true;
    act->plan->prediction_due = true;
    act->plan->timeline->unsettled = true;
}

static void add_body_link(Network *network, LinkType type, int from, int to, Micros offset)
{
    LIST_ADD(network->links) = (Link){.type = type, .from = from, .to = to, .offset = offset};
}

void act_add_body_links(const Act *act, Network *network)
{
    const Micros *earliest = act->plan->earliest;
    int start = act->first_point;
    if (act->least > 0)
        add_body_link(network, LINK_BODY, start, start + act->arrival, act->least);
    if (act->most > 0 && act->reached == 0)
        add_body_link(network, LINK_BODY, start + act->arrival, start, -act->most);
    for (int point = start + (int)act->reached; earliest != NULL && point < start + (int)act->sync_count; point++)
        if (earliest[point] > 0)
            add_body_link(network, act->reached > 0 ? LINK_BODY_DUE : LINK_BODY, POINT_BLOCK_START, point,
                          earliest[point]);
}

/* ---- Times that are missed ---- */

static int compare_point_with_item(const void *key, const void *member)
{
    int point = *(const int *)key;
    const Item *item = member;
    return (point >= item->first_point + item->point_count) - (point < item->first_point);
}

/* NULL for the block's start and origin. */
static const Item *item_at(const Plan *plan, int point)
{
    return bsearch(&point, plan->items, plan->item_count, sizeof *plan->items, compare_point_with_item);
}

static bool has_time(const Plan *plan, const Network *network, int point)
{
    const Item *item = item_at(plan, point);
    return (item == NULL || !item->dropped) && network->times[point] != TIME_UNKNOWN;
}

void plan_note_misses(Plan *plan, const Network *network)
{
    for (const Link *link = network->links.items; link < network->links.items + network->links.count; link++) {
        if (link->type >= LINK_UNKNOWN)
            continue;
        Tie *tie = &plan->ties.items[link->source];
        Micros miss = network->times[link->to] == TIME_UNKNOWN || network->times[link->from] == TIME_UNKNOWN
                          ? 0
                          : network->times[link->to] - network->times[link->from] - link->offset;
        bool is_missed = (miss < 0 || (miss > 0 && link->type != LINK_AT_LEAST)) &&
                         has_time(plan, network, link->from) && has_time(plan, network, link->to);
        tie->miss = is_missed ? miss : 0;
        tie->missed_low = tie->missed_low || tie->miss < 0;
        tie->missed_high = tie->missed_high || tie->miss > 0;
        plan->late = plan->late || is_missed;
    }
}

static void tell_miss(Plan *plan, const Tie *tie)
{
    int subject = tie_subject(plan, tie);
    const Item *item = item_at(plan, subject);
    Act *act = item != NULL && (size_t)(item - plan->items) < plan->act_count ? &plan->acts[item - plan->items] : NULL;
    if (act != NULL && act->stopped)
        return;
    if (act != NULL)
        act->missed = true;
    Text written = {0};
    plan_put_tie(&written, plan, tie);
    plan_warn(plan, act != NULL ? act->behavior->id : NULL, tie->ref->line, CODE_TIME_NOT_MET,
              "%s cannot be kept: it comes %.3f s %s", written.bytes, (double)llabs(tie->miss) / 1e6,
              (tie->miss > 0) == (subject == tie->to) ? "late" : "early");
    text_free(&written);
}

void plan_tell_misses(Plan *plan)
{
    for (Tie *tie = plan->ties.items; plan->late && tie < plan->ties.items + plan->ties.count; tie++) {
        Micros worth = tie->told_miss == 0 ? WORTH_TELLING : WORTH_TELLING_AGAIN;
        if (tie->ref == NULL || llabs(tie->miss) <= WORTH_TELLING || llabs(tie->miss - tie->told_miss) <= worth)
            continue;
        tie->told_miss = tie->miss;
        tell_miss(plan, tie);
    }
}
