/* Puts a conflict into words. */
#include "bml/timeline/plan.h"

#include <stdlib.h>

static int compare_ties(const void *left, const void *right)
{
    const Tie *a = *(const Tie *const *)left, *b = *(const Tie *const *)right;
    return a->ref->line != b->ref->line ? a->ref->line - b->ref->line : (a > b) - (a < b);
}

void plan_put_tie(Text *text, const Plan *plan, const Tie *tie)
{
    if (tie->attribute != NULL)
        text_printf(text, "%s %s=\"%s\"", plan->acts[tie->owner].behavior->id, tie->attribute, tie->ref->written);
    else
        text_printf(text, "<%s> \"%s\"",
                    RELATION_NAMES[plan->block->constraints[(size_t)tie->owner - plan->act_count].relation],
                    tie->ref->written);
    text_printf(text, " (line %d)", tie->ref->line);
}

static void put_own_timing(Text *text, const Act *act)
{
    Micros length = 0;
    for (size_t i = 0; i + 1 < act->sync_count; i++)
        length += act->phases[i].natural;
    if (act->phases[0].flex != FLEX_RIGID) {
        text_printf(text, "the order of %s's sync points", act->behavior->id);
        return;
    }
    text_printf(text, "the fixed timing of %s, which lasts ", act->behavior->id);
    text_number(text, (double)length / 1e6, 3);
    text_printf(text, " s (line %d)", act->behavior->element->line);
}

/* Whether the cycle enters the act at one point and leaves it at another. */
static bool passes_through(const Act *act, const Tie *const *ties, size_t count, bool through_start)
{
    int seen = through_start ? act->first_point : -1;
    for (size_t i = 0; i < 2 * count; i++) {
        int point = i % 2 == 0 ? ties[i / 2]->from : ties[i / 2]->to;
        if (point < act->first_point || point >= act->first_point + (int)act->sync_count)
            continue;
        if (seen >= 0 && point != seen)
            return true;
        seen = point;
    }
    return false;
}

const char *plan_explain(const Plan *plan, const Conflict *conflict, int *line)
{
    const Tie *ties[CONFLICT_DETAIL];
    size_t count = 0;
    for (int i = 0; i < conflict->source_count; i++)
        if (plan->ties.items[conflict->sources[i]].ref != NULL)
            ties[count++] = &plan->ties.items[conflict->sources[i]];
    qsort(ties, count, sizeof *ties, compare_ties);

    Text text = {0};
    size_t victim = (size_t)conflict->victim;
    *line = victim < plan->act_count ? plan->acts[victim].behavior->element->line
            : count > 0              ? ties[0]->ref->line
                                     : plan->block->line;
    text_printf(&text, "%s is dropped: ", victim < plan->act_count ? plan->acts[victim].behavior->id : "a constraint");
    text_number(&text, (double)conflict->missing / 1e6, conflict->missing < 1000 ? 6 : 3);
    text_put(&text, " s is missing, since these cannot all hold");
    const char *separator = ": ";
    for (size_t i = 0; i < count; i++, separator = "; ") {
        text_put(&text, separator);
        plan_put_tie(&text, plan, ties[i]);
    }
    for (int i = 0; i < conflict->item_count; i++) {
        size_t item = (size_t)conflict->items[i];
        if (item >= plan->act_count || !passes_through(&plan->acts[item], ties, count, conflict->through_start))
            continue;
        text_put(&text, separator);
        put_own_timing(&text, &plan->acts[item]);
        separator = "; ";
    }
    if (conflict->through_start)
        text_printf(&text, "%s%s", separator,
                    plan->state == PLAN_RUNNING ? "what has been played cannot move"
                                                : "nothing starts before its block");
    if (conflict->abridged)
        text_put(&text, "; and more");
    const char *message = arena_string(plan->timeline->host->feedback_arena(plan->timeline->context), text.bytes);
    text_free(&text);
    return message;
}
