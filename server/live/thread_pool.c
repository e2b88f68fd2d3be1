/* The threads that do the scenes' jobs. */
#include "server/live/internal.h"

void thread_pool_submit(LiveScene *live, Job *job)
{
    Runtime *runtime = live->runtime;
    Task *task = task_create(TASK_JOB, live, NULL);
    task->job = job;
    task->settings = live->settings;
    live_scene_note_sounds(live, job);
    if (job->voice == NULL) {
        queue_push_in_turn(&runtime->to_solve, &live->solving, task);
    } else if (queue_length_of(&runtime->to_speak, &live->speaking) < (size_t)live->settings->limits.voice_queue) {
        queue_push_in_turn(&runtime->to_speak, &live->speaking, task);
    } else {
        task->result = job_fail(job, "too many lines are waiting for a voice (server.limits.voiceQueue)");
        runtime->counters.voice_failures++;
        task_send(task);
    }
}

/* NULL once the runtime stops. */
static Task *next_wanted(Queue *queue)
{
    Task *task;
    while ((task = queue_wait(queue)) != NULL && task->live->ended)
        task_free(task);
    return task;
}

void *solver_main(void *argument)
{
    Runtime *runtime = argument;
    for (Task *task; (task = next_wanted(&runtime->to_solve)) != NULL; task_send(task))
        task->result = job_do(task->job, &(JobTools){0});
    return NULL;
}

void *voice_main(void *argument)
{
    Runtime *runtime = argument;
    VoiceWorker worker = {0};
    const Settings *first = runtime->setup.settings;
    const cJSON *speech = json_member(config_document(first->engine), "speech");
    voice_prepare(cJSON_GetStringValue(json_member(speech, "voice")),
                  cJSON_GetStringValue(json_member(speech, "language")),
                  &(JobTools){&worker, first->voice_timeout, runtime->stopped, NULL, first->voices});
    for (;;) {
        Problem told_with_the_next_line = {0};
        voice_worker_start(&worker, &told_with_the_next_line);
        Task *task = next_wanted(&runtime->to_speak);
        if (task == NULL)
            break;
        double start = clock_now();
        const Settings *settings = task->settings;
        JobTools tools = {&worker, settings->voice_timeout, runtime->stopped, settings->speech_folder,
                          settings->voices};
        Problem full = {0};
        task->result =
            runtime_has_memory(runtime, &full) ? job_do(task->job, &tools) : job_fail(task->job, full.message);
        histogram_add(&runtime->counters.voice_time, clock_now() - start);
        runtime->counters.utterances++;
        runtime->counters.voice_failures += task->result.utterance == NULL;
        task_send(task);
    }
    voice_worker_stop(&worker);
    return NULL;
}
