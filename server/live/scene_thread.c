/* A scene thread. It ticks on absolute deadlines, so a late tick is played late and never skipped. */
#include "server/live/internal.h"

#include <stdlib.h>

typedef struct {
    SceneThread *thread;
    LIST(LiveScene *) scenes;
    LIST(Task *) tasks;
} TickLoop;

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
        if (!task_run_if_due(loop->tasks.items[i], tick_time))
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
    runtime->counters.tick_microseconds += (uint64_t)((end - start) * 1e6);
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
