/* Resolves a block's references into ties between numbered points. */
#include "bml/timeline/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A suggestion reads every name, so only the first few mistakes of a block get one. */
enum { MOST_SUGGESTIONS = 20 };

typedef struct {
    Plan *plan;
    int mistakes;
    bool uses_block_end;
} TieBuilder;

/* Where a reference points. */
typedef struct {
    int point;
    double offset;
    const SyncRef *outside;
} Place;

static bool names_own_block(const Block *block, const char *id)
{
    return strcmp(id, "bml") == 0 || (block->id != NULL && strcmp(id, block->id) == 0);
}

static bool is_inside(const Block *block, const SyncRef *ref)
{
    return ref->behavior != NULL && (ref->block == NULL || (block->id != NULL && strcmp(ref->block, block->id) == 0));
}

/* Whether it reads as block:start or block:end. */
static bool may_name_block(const SyncRef *ref)
{
    return ref->block == NULL && (name_matches(ref->sync, "start") || name_matches(ref->sync, "end"));
}

static bool names_other_block(const Timeline *timeline, const SyncRef *ref)
{
    SyncRef whole = {.block = ref->behavior, .sync = ref->sync};
    Problem ignored = {0};
    double time;
    return may_name_block(ref) && timeline_lookup(timeline, &whole, &time, &ignored) != LOOKUP_NO_BLOCK;
}

static bool report_no_behavior(const Block *block, const SyncRef *ref, bool suggest, Problem *problem)
{
    Suggestion suggestion = {.wanted = ref->behavior};
    for (size_t i = 0; i < block->behavior_count && suggest; i++)
        suggestion_offer(&suggestion, block->behaviors[i].id);
    Problem unknown = {0};
    problem_unknown(&unknown, 0, "behavior", &suggestion);
    return problem_set(problem, ref->line, "in \"%.128s\": %s", ref->written, unknown.message);
}

static bool check_reference(const Timeline *timeline, const Block *block, const SyncRef *ref, Problem *problem)
{
    if (!is_inside(block, ref) || block_find(block, ref->behavior) != NULL ||
        (may_name_block(ref) && names_own_block(block, ref->behavior)) || names_other_block(timeline, ref))
        return true;
    return report_no_behavior(block, ref, true, problem);
}

bool timeline_check_references(const Timeline *timeline, const Block *block, Problem *problem)
{
    for (size_t i = 0; i < block->behavior_count; i++)
        for (size_t k = 0; k < block->behaviors[i].timing_count; k++)
            if (!check_reference(timeline, block, &block->behaviors[i].timings[k].ref, problem))
                return false;
    for (size_t i = 0; i < block->constraint_count; i++)
        for (size_t k = 0; k < block->constraints[i].ref_count; k++)
            if (!check_reference(timeline, block, &block->constraints[i].refs[k], problem))
                return false;
    return true;
}

static bool place_in_act(TieBuilder *builder, Act *act, const SyncRef *ref, Place *place, Problem *problem)
{
    int sync = strcmp(ref->whole_sync, ref->sync) != 0 ? act_find_sync(act, ref->whole_sync) : -1;
    *place = (Place){.offset = sync >= 0 ? 0 : ref->offset};
    if (sync < 0)
        sync = act_find_sync(act, ref->sync);
    place->point = act->first_point + sync;
    if (sync >= 0)
        return true;
    Suggestion suggestion = {.wanted = ref->sync};
    for (size_t i = 0; i < act->sync_count && builder->mistakes < MOST_SUGGESTIONS; i++)
        suggestion_offer(&suggestion, act->syncs[i]);
    if (suggestion.best == NULL)
        return problem_set(problem, ref->line, "\"%s\" has no sync point \"%.128s\"", act->behavior->id, ref->sync);
    return problem_set(problem, ref->line, "\"%s\" has no sync point \"%s\"; did you mean \"%s\"?", act->behavior->id,
                       ref->sync, suggestion.best);
}

/* `owner` is NULL for the member of a constraint. */
static bool find_place(TieBuilder *builder, Act *owner, const SyncRef *ref, Place *place, Problem *problem)
{
    Plan *plan = builder->plan;
    Block *block = plan->block;
    *place = (Place){POINT_ORIGIN, ref->offset, NULL};
    if (ref->sync == NULL)
        return true;
    if (ref->behavior == NULL)
        return owner != NULL && place_in_act(builder, owner, ref, place, problem);
    if (!is_inside(block, ref)) {
        *place = (Place){POINT_BLOCK_START, ref->offset, ref};
        return true;
    }
    const Behavior *behavior = block_find(block, ref->behavior);
    if (behavior != NULL)
        return place_in_act(builder, &plan->acts[behavior - block->behaviors], ref, place, problem);
    if (may_name_block(ref) && names_own_block(block, ref->behavior)) {
        place->point = name_matches(ref->sync, "end") ? plan->point_count - 1 : POINT_ORIGIN;
        builder->uses_block_end = builder->uses_block_end || place->point != POINT_ORIGIN;
        return true;
    }
    if (!names_other_block(plan->timeline, ref))
        return report_no_behavior(block, ref, builder->mistakes < MOST_SUGGESTIONS, problem);
    SyncRef *whole = arena_copy(&block->arena, ref, 1, sizeof *ref);
    whole->block = ref->behavior;
    whole->behavior = NULL;
    *place = (Place){POINT_BLOCK_START, ref->offset, whole};
    return true;
}

/* Ties a point of the item `tie.owner` to the reference: at it, or else after or before it. */
static void tie_point(TieBuilder *builder, Tie tie, int point, Relation relation)
{
    Plan *plan = builder->plan;
    Place place;
    Problem problem = {0};
    if (!find_place(builder, (size_t)tie.owner < plan->act_count ? &plan->acts[tie.owner] : NULL, tie.ref, &place,
                    &problem)) {
        builder->mistakes++;
        plan_drop(plan, tie.owner, tie.ref->line, CODE_IMPOSSIBLE_TO_SCHEDULE, problem.message);
        return;
    }
    bool before = relation == RELATION_BEFORE;
    tie.from = before ? point : place.point;
    tie.to = before ? place.point : point;
    tie.offset = before ? -place.offset : place.offset;
    tie.equal = relation == RELATION_SYNCHRONIZE;
    tie.outside = place.outside;
    tie.outside_time = INFINITY;
    plan->outside_count += tie.outside != NULL;
    LIST_ADD(plan->ties) = tie;
}

/* An attribute for a point that the kind lacks counts only if the nearest point has no attribute of its own. */
static void tie_act(TieBuilder *builder, int index)
{
    Act *act = &builder->plan->acts[index];
    const Behavior *behavior = act->behavior;
    int taken[STANDARD_SYNC_COUNT];
    size_t taken_count = 0;
    for (int exact = 1; exact >= 0; exact--) {
        for (const char *const *name = STANDARD_SYNCS; *name != NULL; name++) {
            const Timing *timing = behavior->timings;
            while (timing < behavior->timings + behavior->timing_count && timing->sync != *name)
                timing++;
            if (timing == behavior->timings + behavior->timing_count)
                continue;
            int sync = act_find_sync(act, *name);
            bool wanted = (strcmp(act->syncs[sync], *name) == 0) == exact;
            for (size_t i = 0; i < taken_count; i++)
                wanted = wanted && taken[i] != sync;
            if (!wanted)
                continue;
            taken[taken_count++] = sync;
            tie_point(builder, (Tie){.owner = index, .attribute = *name, .ref = &timing->ref}, act->first_point + sync,
                      RELATION_SYNCHRONIZE);
        }
    }
}

/* The members meet at a point of the constraint's own, so that dropping one leaves the others tied. */
static void tie_constraint(TieBuilder *builder, int item, const Constraint *constraint)
{
    static const Relation SEEN_FROM_THE_POINT[] = {RELATION_SYNCHRONIZE, RELATION_AFTER, RELATION_BEFORE};
    for (size_t i = 0; i < constraint->ref_count; i++)
        tie_point(builder, (Tie){.owner = item, .ref = &constraint->refs[i]}, builder->plan->items[item].first_point,
                  i == 0 ? RELATION_SYNCHRONIZE : SEEN_FROM_THE_POINT[constraint->relation]);
}

static void lay_out(Plan *plan)
{
    Arena *arena = &plan->block->arena;
    plan->item_count = plan->act_count + plan->block->constraint_count + 1;
    plan->items = arena_alloc(arena, plan->item_count, sizeof *plan->items);
    plan->required = arena_alloc(arena, plan->item_count, sizeof *plan->required);
    plan->point_count = FIRST_ITEM_POINT;
    for (size_t i = 0; i < plan->item_count; i++) {
        int points = i < plan->act_count ? (int)plan->acts[i].sync_count : 1;
        plan->items[i] = (Item){.first_point = plan->point_count, .point_count = points, .floor = NO_FLOOR};
        plan->point_count += points;
        if (i + 1 < plan->item_count)
            plan->required[i] = i < plan->act_count ? plan->acts[i].behavior->required
                                                    : plan->block->constraints[i - plan->act_count].required;
    }
    size_t points = (size_t)plan->point_count;
    plan->solved = arena_alloc(arena, points, sizeof *plan->solved);
    plan->times = arena_alloc(arena, points, sizeof *plan->times);
    plan->delays = arena_alloc(arena, points, sizeof *plan->delays);
    plan->due_syncs = arena_alloc(arena, points, sizeof *plan->due_syncs);
    for (size_t i = 0; i < points; i++)
        plan->times[i] = INFINITY;
    for (size_t i = 0; i < plan->act_count; i++) {
        plan->acts[i].first_point = plan->items[i].first_point;
        plan->acts[i].times = &plan->times[plan->acts[i].first_point];
    }
}

/* Only a time that the author gave may fall before their zero, and so shift the block. Speech cannot be cut short, so
 * unless its start is such a time, a mark that is pinned too early is a conflict instead. */
static void set_floors_and_requirements(Plan *plan)
{
    enum { TIED = 1, REQUIRED = 2 };
    unsigned char *marks = memory_zeroed((size_t)plan->point_count, 1);
    for (size_t i = 0; i < plan->ties.count; i++) {
        const Tie *tie = &plan->ties.items[i];
        int mark = (tie->equal ? TIED : 0) | (tie->attribute == NULL && plan->required[tie->owner] ? REQUIRED : 0);
        marks[tie->from] |= mark;
        marks[tie->to] |= mark;
    }
    for (size_t i = 0; i < plan->act_count; i++) {
        const Act *act = &plan->acts[i];
        int any = 0;
        for (size_t k = 0; k < act->sync_count; k++)
            any |= marks[act->first_point + (int)k];
        bool tied = (act->phases[0].flex == FLEX_RIGID ? marks[act->first_point] : any) & TIED;
        plan->items[i].floor = tied ? POINT_BLOCK_START : POINT_ORIGIN;
        if ((any & REQUIRED) && plan->items[i].dropped)
            plan_fail(plan, act->behavior->id, act->behavior->element->line, CODE_IMPOSSIBLE_TO_SCHEDULE);
        plan->required[i] = plan->required[i] || (any & REQUIRED);
    }
    free(marks);
}

void plan_tie(Plan *plan)
{
    TieBuilder builder = {.plan = plan};
    lay_out(plan);
    for (size_t i = 0; i < plan->act_count; i++)
        tie_act(&builder, (int)i);
    for (size_t i = 0; i < plan->block->constraint_count; i++)
        tie_constraint(&builder, (int)(plan->act_count + i), &plan->block->constraints[i]);
    for (size_t i = 0; i < plan->act_count && builder.uses_block_end; i++)
        LIST_ADD(plan->ties) = (Tie){.from = plan->items[i].first_point + plan->items[i].point_count - 1,
                                     .to = plan->point_count - 1,
                                     .owner = (int)i};
    set_floors_and_requirements(plan);
}

void plan_drop(Plan *plan, int item, int line, const char *code, const char *message)
{
    if (plan->items[item].dropped || plan->state == PLAN_OVER)
        return;
    plan->items[item].dropped = true;
    plan->needs_solving = true;
    Act *act = (size_t)item < plan->act_count ? &plan->acts[item] : NULL;
    if (act != NULL && act->released)
        return;
    size_t constraint = (size_t)item - plan->act_count;
    const char *id = act != NULL                                  ? act->behavior->id
                     : constraint < plan->block->constraint_count ? plan->block->constraints[constraint].id
                                                                  : NULL;
    plan_warn(plan, id, line, code, "%s", message);
    if (plan->required[item])
        plan_fail(plan, id, line, code);
    else if (act != NULL)
        act_cancel(act);
}
