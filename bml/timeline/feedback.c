#include "bml/timeline/plan.h"

#include <math.h>
#include <string.h>

static Arena *arena_of(const Plan *plan)
{
    return plan->timeline->host->feedback_arena(plan->timeline->context);
}

static const char *status_of(const Plan *plan)
{
    if (plan->state != PLAN_OVER)
        return plan->started                ? "IN_EXEC"
               : plan->inactive             ? "PENDING"
               : plan->state == PLAN_SOLVED ? "LURKING"
                                            : "IN_PREP";
    if (strcmp(plan->reason, "done") == 0)
        return "DONE";
    return strcmp(plan->reason, "failed") == 0 ? "FAILED" : plan->started ? "INTERRUPTED" : "REVOKED";
}

static void send(const Plan *plan, Feedback feedback)
{
    const Timeline *timeline = plan->timeline;
    feedback.block = plan->id;
    feedback.status = status_of(plan);
    feedback.start = plan->start + (plan->started ? plan->start_delay : timeline->delay);
    feedback.end = plan->end + timeline->delay;
    timeline->host->feedback(timeline->context, plan->request, &feedback);
}

static void send_warning(const Plan *plan, const char *behavior, int line, const char *code, const char *format,
                         va_list arguments)
{
    const char *message = arena_vprintf(arena_of(plan), format, arguments);
    send(plan,
         (Feedback){.type = FEEDBACK_WARNING, .behavior = behavior, .code = code, .message = message, .line = line});
}

void plan_warn(const Plan *plan, const char *behavior, int line, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send_warning(plan, behavior, line, code, format, arguments);
    va_end(arguments);
}

void act_warn(const Act *act, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send_warning(act->plan, act->behavior->id, act->behavior->element->line, code, format, arguments);
    va_end(arguments);
}

void plan_report(const Plan *plan, const char *behavior, const char *sync, double time)
{
    send(plan, (Feedback){.type = FEEDBACK_PROGRESS,
                          .behavior = behavior,
                          .sync = sync,
                          .time = time + plan->timeline->delay,
                          .reason = behavior == NULL && plan->state == PLAN_OVER ? plan->reason : NULL});
}

/* Seconds from the block's start as a listener would count them, so with the pauses. */
static double seconds_into_block(const Act *act, size_t sync)
{
    const Plan *plan = act->plan;
    int point = act->first_point + (int)sync;
    size_t reached = act->stopped ? act->reached_at_stop : act->reached;
    double delay = sync < reached ? plan->delays[point] : act->stopped ? act->stop_delay : plan->timeline->delay;
    double paused = plan->started ? delay - plan->start_delay : 0;
    if (sync >= reached && act->stop_at < act->times[sync])
        return act->stop_at - plan->start + paused;
    return plan->solved[point] == TIME_UNKNOWN ? INFINITY : (double)plan->solved[point] / 1e6 + paused;
}

static const char *realisation_of(const Act *act)
{
    if (act->silent)
        return "silently";
    return act->approximate || act->missed ? "approximately" : "exactly";
}

static PredictedBehavior predict_act(Arena *arena, const Act *act)
{
    double *times = arena_alloc(arena, act->sync_count, sizeof *times);
    for (size_t i = 0; i < act->sync_count; i++)
        times[i] = seconds_into_block(act, i);
    const Element *element = act->behavior->element;
    return (PredictedBehavior){.id = act->behavior->id,
                               .kind = act->kind->name != NULL ? act->kind->name : element->written,
                               .realised = realisation_of(act),
                               .syncs = act->syncs,
                               .times = times,
                               .sync_count = act->sync_count,
                               .line = element->line,
                               .behavior = act->behavior};
}

void plan_predict(Plan *plan)
{
    Arena *arena = arena_of(plan);
    PredictedBehavior *behaviors = arena_alloc(arena, plan->act_count, sizeof *behaviors);
    for (size_t i = 0; i < plan->act_count; i++) {
        Act *act = &plan->acts[i];
        if (act->doubt != NULL)
            act_warn(act, act->failure_code, "%s", act->doubt);
        act->missed = act->missed || act->doubt != NULL;
        act->doubt = NULL;
        if (!act->stopped || act->reached_at_stop > 0)
            behaviors[act->behavior->position] = predict_act(arena, act);
    }
    size_t count = 0;
    for (size_t i = 0; i < plan->act_count; i++)
        if (behaviors[i].id != NULL)
            behaviors[count++] = behaviors[i];
    plan->prediction_due = false;
    plan->predicted = true;
    send(plan, (Feedback){.type = FEEDBACK_PREDICTION, .behaviors = behaviors, .behavior_count = count});
    plan_answer(plan);
}

void plan_answer(Plan *plan)
{
    if (!plan->answered)
        plan->timeline->host->answered(plan->timeline->context, plan->request, plan->refused);
    plan->answered = true;
}
