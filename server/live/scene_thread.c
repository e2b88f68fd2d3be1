/* A scene thread. It ticks on absolute deadlines, so a late tick is played late and never skipped. */
#include "server/live/internal.h"

#include <math.h>
#include <stdlib.h>

/* The shares of a scene thread's time that one sender's inputs, and all of one scene's, may take for long. */
static const double SENDER_SHARE = 0.25, SCENE_SHARE = 0.5;

/* How far each may run ahead of its share, in seconds. */
static const double MOST_AHEAD = 0.04;

/* On a busy machine work takes longer, and counts for more; but a small input that is interrupted is not to blame. */
static const double MOST_STRETCH = 10;

/* While ticks are late, work counts for up to this many times as much: its messages may be what makes them so. */
static const double MOST_WEIGHT_WHEN_LATE = 3;

/* Blocks are scheduled in the step that follows, where no clock can tell whose time is whose. */
static const double SECONDS_TO_SCHEDULE_A_BYTE = 50e-9;

typedef struct {
    SceneThread *thread;
    LIST(LiveScene *) scenes;
    LIST(Task *) tasks;
} TickLoop;

/* A reload overtook it, and a replay will parse it under the new config. */
static void parse_again(Task *task)
{
    input_free(task->input);
    task->input = NULL;
    task->problem = (Problem){0};
    task->settings = task->live->settings;
    task_parse(task);
}

static bool take_input_in_turn(Task *task, double tick_time)
{
    LiveScene *live = task->live;
    if (!live->runtime->closing && (leaky_bucket_level(&task->mailbox->thread_time, tick_time) > MOST_AHEAD ||
                                    leaky_bucket_level(&live->thread_time, tick_time) > MOST_AHEAD))
        return false;
    if (task_refuse_if_out_of_memory(task))
        return true;
    double start = clock_now(), start_of_work = clock_of_thread();
    if (task->settings->generation != live->settings->generation && task->bytes.bytes != NULL)
        parse_again(task);
    live_scene_run_task(task);
    RawInput raw = task_raw_input(task);
    double spent = fmin(clock_now() - start, MOST_STRETCH * (clock_of_thread() - start_of_work));
    spent += input_has_markup(&raw) ? (double)raw.length * SECONDS_TO_SCHEDULE_A_BYTE : 0;
    spent *= fmin(1 + fmax(start - tick_time - 1.0 / TICKS_PER_SECOND, 0) * TICKS_PER_SECOND, MOST_WEIGHT_WHEN_LATE);
    leaky_bucket_add(&task->mailbox->thread_time, tick_time, spent / SENDER_SHARE);
    leaky_bucket_add(&live->thread_time, tick_time, spent / SCENE_SHARE);
    task_free(task);
    return true;
}

/* Runs the task and frees it. False if it must wait, since its sender or scene has had its share of the time. */
static bool run_if_due(Task *task, double tick_time)
{
    if (task->kind == TASK_INPUT && task->mailbox != NULL)
        return take_input_in_turn(task, tick_time);
    if (!task->subscription.only_watches)
        live_scene_run_task(task);
    task_free(task);
    return true;
}

/* Those that come meanwhile wait for the next tick, so no flood can hold this one up. */
static void take_tasks(TickLoop *loop, double tick_time)
{
    for (size_t waiting = queue_length(&loop->thread->tasks); waiting > 0; waiting--)
        LIST_ADD(loop->tasks) = queue_poll(&loop->thread->tasks);

    /* Newcomers learn how the last tick left the scene, and then get all of this one. */
    for (size_t i = 0; i < loop->tasks.count; i++) {
        Task *task = loop->tasks.items[i];
        if (task->kind == TASK_OPEN) {
            live_scene_open(task->live, tick_time);
            LIST_ADD(loop->scenes) = task->live;
        }
        live_scene_report(task);
    }
    size_t kept = 0;
    for (size_t i = 0; i < loop->tasks.count; i++)
        if (!run_if_due(loop->tasks.items[i], tick_time))
            loop->tasks.items[kept++] = loop->tasks.items[i];
    loop->tasks.count = kept;
}

static void play_tick(TickLoop *loop, double deadline)
{
    Runtime *runtime = loop->thread->runtime;
    double start = clock_now();
    take_tasks(loop, deadline);
    size_t kept = 0;
    for (size_t i = 0; i < loop->scenes.count; i++)
        if (live_scene_step(loop->scenes.items[i]))
            loop->scenes.items[kept++] = loop->scenes.items[i];
    if (kept < loop->scenes.count || queue_length(&runtime->mail) > 0)
        runtime->setup.wake(runtime->setup.wake_context);
    loop->scenes.count = kept;

    double end = clock_now();
    histogram_add(&runtime->counters.tick_time, end - start);
    histogram_add(&runtime->counters.tick_lateness, start - deadline);
    runtime->counters.ticks++;
    runtime->counters.late_ticks += end > deadline + 1.0 / TICKS_PER_SECOND;
}

void *scene_thread_main(void *argument)
{
    TickLoop loop = {.thread = argument};
    for (Task *first; (first = queue_wait(&loop.thread->tasks)) != NULL;) {
        LIST_ADD(loop.tasks) = first;
        double origin = clock_now();
        for (int64_t tick = 0; tick == 0 || loop.scenes.count > 0; tick++) {
            double deadline = origin + (double)tick / TICKS_PER_SECOND;
            clock_sleep_until(deadline);
            play_tick(&loop, deadline);
        }
    }
    free(loop.scenes.items);
    free(loop.tasks.items);
    return NULL;
}
