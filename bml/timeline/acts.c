/* Turns behaviours into acts. */
#include "bml/timeline/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What we cannot realise still takes up time, so that whatever hangs on it keeps its place. */
static const Micros STAND_IN_PHASE = 250000;
const char *const GESTURE_SYNCS[] = {"start", "ready", "strokeStart", "stroke", "strokeEnd", "relax", "end", NULL};
const Flex GESTURE_FLEX[] = {FLEX_MOTION, FLEX_HOLD, FLEX_MOTION, FLEX_MOTION, FLEX_HOLD, FLEX_MOTION};
static const Kind STAND_IN = {.syncs = GESTURE_SYNCS, .flex = GESTURE_FLEX};

/* More could make a tick late, so a larger block is prepared over several. */
enum { MOST_PREPARED_AT_ONCE = 400 };

Micros micros_from(double seconds)
{
    return llround(seconds * 1e6);
}

void act_set_phases(Act *act, const float *seconds)
{
    for (size_t i = 0; i + 1 < act->sync_count; i++)
        act->phases[i].natural = 100 * llroundf(seconds[i] * 1e4F);
}

static const Kind *find_kind(const Kind *const *kinds, const Element *element)
{
    for (; *kinds != NULL && element->space == SPACE_CORE; kinds++)
        if (name_matches((*kinds)->name, element->name))
            return *kinds;
    return &STAND_IN;
}

static void warn_of_kind(Act *act, const Kind *const *kinds)
{
    const Element *element = act->behavior->element;
    const char *name = element_value(element, "name");
    act->failure_code = element->space == SPACE_CORE ? CODE_BEHAVIOR_NOT_SUPPORTED : CODE_CUSTOM_BEHAVIOR;
    Suggestion suggestion = {.wanted = element->name};
    for (; *kinds != NULL; kinds++)
        suggestion_offer(&suggestion, (*kinds)->name);
    if (element->space == SPACE_CORE && suggestion.best != NULL)
        act_warn(act, act->failure_code, "unknown behavior <%s>; did you mean <%s>?", element->written,
                 suggestion.best);
    else if (name != NULL)
        act_warn(act, act->failure_code, "<%.64s name=\"%.128s\"> is not supported; only its timing is kept",
                 element->written, name);
    else
        act_warn(act, act->failure_code, "<%.64s> is not supported; only its timing is kept", element->written);
}

static void warn_of_attributes(const Act *act)
{
    for (const Attribute *attribute = act->behavior->element->attributes; attribute != NULL;
         attribute = attribute->next) {
        const char *const *known = act->kind->attributes;
        while (*known != NULL && !attribute_is(attribute, *known))
            known++;
        if (*known != NULL)
            continue;
        Suggestion suggestion = {.wanted = attribute->written};
        suggestion_offer_all(&suggestion, act->kind->attributes);
        suggestion_offer_all(&suggestion, act->kind->syncs);
        if (suggestion.best != NULL)
            act_warn(act, CODE_CUSTOM_ATTRIBUTE, "unknown attribute \"%s\"; did you mean \"%s\"?", attribute->written,
                     suggestion.best);
        else
            act_warn(act, CODE_CUSTOM_ATTRIBUTE, "the attribute \"%.64s\" is not supported, and is ignored",
                     attribute->written);
    }
}

static void fall_silent(Act *act)
{
    act->silent = true;
    act->claim.parts = 0;
    act->lead = 0;
    if (act->behavior->required)
        plan_fail(act->plan, act->behavior->id, act->behavior->element->line, act->failure_code);
}

void act_lay_out_phases(Act *act)
{
    act->syncs = act->kind->syncs;
    while (act->syncs[act->sync_count] != NULL)
        act->sync_count++;
    act->phases = arena_alloc(act->arena, act->sync_count, sizeof *act->phases);
    for (size_t i = 0; i + 1 < act->sync_count; i++) {
        Flex flex = act->kind->flex != NULL ? act->kind->flex[i] : FLEX_MOTION;
        act->phases[i] = (Phase){flex == FLEX_HOLD ? 0 : STAND_IN_PHASE, flex};
    }
}

static void prepare(Act *act, const Kind *const *kinds)
{
    if (act->kind == &STAND_IN) {
        warn_of_kind(act, kinds);
        fall_silent(act);
        return;
    }
    warn_of_attributes(act);
    Problem problem = {0};
    if (act->kind->prepare(act, &problem)) {
        act->plan->waiting_acts += act->waiting;
        return;
    }
    plan_warn(act->plan, act->behavior->id, problem.line > 0 ? problem.line : act->behavior->element->line,
              act->failure_code, "%s", problem.message);
    fall_silent(act);
}

void plan_create_acts(Plan *plan)
{
    const Timeline *timeline = plan->timeline;
    Block *block = plan->block;
    /* The time makes each playing differ, and leaves it the same whichever other blocks there are. */
    uint64_t seed = random_derive(timeline->seed, plan->id) + (uint64_t)micros_from(timeline->time);
    plan->acts = arena_alloc(&block->arena, block->behavior_count, sizeof *plan->acts);
    while (plan->act_count < block->behavior_count) {
        const Behavior *behavior = &block->behaviors[plan->act_count];
        Act *act = &plan->acts[plan->act_count++];
        *act = (Act){.kind = find_kind(timeline->host->kinds, behavior->element),
                     .behavior = behavior,
                     .actor = timeline->context,
                     .arena = &block->arena,
                     .block = plan->id,
                     .request = plan->request,
                     .seed = random_derive(seed, behavior->id),
                     .approximate = behavior->approximate,
                     .failure_code = CODE_CANNOT_CREATE,
                     .silent = true, /* It has nothing to release until it is prepared. */
                     .stop_at = INFINITY,
                     .plan = plan};
        act_lay_out_phases(act);
    }
}

void plan_prepare_acts(Plan *plan)
{
    for (int i = 0; i < MOST_PREPARED_AT_ONCE && plan_has_unprepared_acts(plan); i++) {
        Act *act = &plan->acts[plan->prepared_acts++];
        /* One that was interrupted meanwhile is still prepared, since others may be timed by it. */
        bool was_released = act->released;
        act->silent = act->released = false;
        prepare(act, plan->timeline->host->kinds);
        if (was_released)
            act_release(act);
        plan->timeline->unsettled = true;
    }
}

void act_ready(Act *act, const char *failure)
{
    act_stop_waiting(act);
    if (failure == NULL)
        return;
    act_warn(act, act->failure_code, "%s", failure);
    if (act->kind->release != NULL)
        act->kind->release(act);
    fall_silent(act);
}
