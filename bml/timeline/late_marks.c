/* The marks of a streamed line. They come after its block was solved, so they are no points of its network. */
#include "bml/timeline/plan.h"

#include <math.h>
#include <string.h>

LateMark *act_find_mark(const Act *act, const char *name)
{
    LateMark *mark = act->late_marks;
    while (mark != NULL && strcmp(mark->name, name) != 0)
        mark = mark->next;
    return mark;
}

bool act_has_mark(const Act *act, const char *name)
{
    return act_find_mark(act, name) != NULL;
}

void act_time_mark(Act *act, const char *name, double seconds)
{
    LateMark **link = &act->late_marks;
    while (*link != NULL && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    if (*link == NULL) {
        LateMark named = {arena_string(act->arena, name), INFINITY, NAN, NULL};
        *link = arena_copy(act->arena, &named, 1, sizeof named);
    }
    if (!isnan((*link)->reached) || !times_differ((*link)->seconds, seconds))
        return;
    (*link)->seconds = seconds;
    timeline_note_change(act->plan->timeline);
}

void act_reach_marks(Act *act, double seconds)
{
    for (LateMark *mark = act->late_marks; mark != NULL; mark = mark->next) {
        if (!isnan(mark->reached) || mark->seconds > seconds + SAME_TIME)
            continue;
        double time = fmin(act->times[0] + mark->seconds, act->times[act->sync_count - 1]);
        mark->reached = time + act->plan->timeline->delay;
        plan_report(act->plan, act->behavior->id, mark->name, time);
    }
}

double late_mark_scene_time(const Act *act, const LateMark *mark)
{
    const Timeline *timeline = act->plan->timeline;
    if (!isnan(mark->reached) || act->released)
        return mark->reached;
    return act->times == NULL || timeline->paused ? INFINITY : act->times[0] + mark->seconds + timeline->delay;
}
