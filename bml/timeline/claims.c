/* Two acts that need the same part at the same time. Where the body can blend them, their claims do not overlap. */
#include "bml/timeline/plan.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PARTS = 32 };

/* Acts that merely touch do not overlap. */
static const double OVERLAP = 0.001;

typedef struct {
    Act *act;
    double from, to;
} Stretch;

typedef LIST(Stretch) Stretches;

static int compare_stretches(const void *left, const void *right)
{
    const Stretch *a = left, *b = right;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    if (a->act->plan != b->act->plan)
        return a->act->plan->sequence < b->act->plan->sequence ? -1 : 1;
    return a->act < b->act ? -1 : 1;
}

/* Returns whether any act that could stop others is still to come. */
static bool gather(const Timeline *timeline, Stretches *stretches)
{
    bool interruption_ahead = false;
    for (size_t i = 0; i < timeline->plans.count; i++) {
        Plan *plan = timeline->plans.items[i];
        for (size_t k = 0; k < plan->act_count && (plan->state == PLAN_SOLVED || plan->state == PLAN_RUNNING); k++) {
            Act *act = &plan->acts[k];
            interruption_ahead = interruption_ahead || (act->kind->interrupts && !act->released && act->reached == 0);
            if (act->released || act->claim.parts == 0)
                continue;
            double from = act->times[act->claim.from], to = act->times[act->claim.to];
            to = fmin(fmax(isfinite(to) || act->open ? to : from, from + act->claim.at_least), act->stop_at);
            if (isfinite(from) && to > from + OVERLAP)
                LIST_ADD(*stretches) = (Stretch){act, from, to};
        }
    }
    return interruption_ahead;
}

static bool is_required(const Act *act)
{
    return act->plan->required[act - act->plan->acts];
}

/* What is under way stays; then the earlier block wins, and within a block what is required, then what starts first. */
static bool newcomer_wins(const Act *holder, const Act *newcomer)
{
    if (holder->reached > holder->claim.from)
        return false;
    if (holder->plan != newcomer->plan)
        return newcomer->plan->sequence < holder->plan->sequence;
    return is_required(newcomer) && !is_required(holder);
}

static void give_up(Act *loser, const Act *winner)
{
    bool same_block = loser->plan == winner->plan;
    act_warn(loser, CODE_IMPOSSIBLE_TO_SCHEDULE, "%s is dropped: it needs %s at the same time as %s:%s (line %d); %s",
             loser->behavior->id, loser->claim.what, winner->block, winner->behavior->id,
             winner->behavior->element->line,
             same_block ? "time one after the other" : "send it with composition=\"APPEND\" to play it afterwards");
    if (is_required(loser))
        plan_fail(loser->plan, loser->behavior->id, loser->behavior->element->line, CODE_IMPOSSIBLE_TO_SCHEDULE);
    else
        act_cancel(loser);
}

/* An overlap that the body's lateness may have caused is not the author's fault, so the later act waits instead. */
static bool waits_its_turn(const Stretch *holder, Act *newcomer)
{
    return holder->act->plan->late && isfinite(holder->to) && newcomer->reached <= newcomer->claim.from &&
           act_wait_its_turn(newcomer, newcomer->claim.from, holder->to);
}

void timeline_resolve_claims(Timeline *timeline, double due)
{
    Stretches stretches = {0};
    bool interruption_ahead = gather(timeline, &stretches);
    timeline->conflicts_put_off = false;
    if (stretches.count > 1)
        qsort(stretches.items, stretches.count, sizeof *stretches.items, compare_stretches);

    const Stretch *holders[MOST_PARTS] = {0};
    for (size_t i = 0; i < stretches.count; i++) {
        const Stretch *stretch = &stretches.items[i];
        Act *act = stretch->act;
        for (uint32_t parts = act->claim.parts; parts != 0 && !act->released; parts &= parts - 1) {
            const Stretch *holder = holders[__builtin_ctz(parts)];
            if (holder == NULL || holder->act->released || holder->to <= stretch->from + OVERLAP)
                continue;
            if (interruption_ahead && stretch->from > due + SAME_TIME)
                timeline->conflicts_put_off = true;
            else if (waits_its_turn(holder, act))
                break;
            else if (newcomer_wins(holder->act, act))
                give_up(holder->act, act);
            else
                give_up(act, holder->act);
        }
        for (uint32_t parts = act->claim.parts; parts != 0 && !act->released; parts &= parts - 1)
            holders[__builtin_ctz(parts)] = stretch;
    }
    free(stretches.items);
}
