/* Hands out the scenes' jobs, and solves their large blocks. */
#include "server/live/internal.h"

void thread_pool_submit(LiveScene *live, Job *job)
{
    Task *task = task_create(TASK_JOB, live, NULL);
    task->job = job;
    task->settings = live->settings;
    live_scene_note_sounds(live, job);
    if (job->voice == NULL)
        queue_push_in_turn(&live->runtime->to_solve, &live->solving, task);
    else
        voice_pool_submit(task);
}

void *solver_main(void *argument)
{
    Runtime *runtime = argument;
    for (Task *task; (task = queue_wait(&runtime->to_solve)) != NULL;) {
        if (task->live->ended) {
            task_free(task);
            continue;
        }
        task->result = job_do(task->job, &(JobTools){0});
        task_send(task);
    }
    return NULL;
}
