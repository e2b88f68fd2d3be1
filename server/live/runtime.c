#include "server/live/internal.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { MOST_AUTOMATIC_THREADS = 64, MOST_AVATARS = 256 };

/* The microphone's thread speaks for the default character, as a client with no mailbox. */
static void submit_heard(void *live, const char *command)
{
    Task *task = task_create(TASK_INPUT, live, NULL);
    task->live->unplayed_inputs++;
    task_set_command(task, command);
    task_send(task);
}

static void start_microphone(Runtime *runtime)
{
    Problem problem = {0};
    LiveScene *live = live_scene_enter(runtime, DEFAULT_NAME, &problem);
    if (live != NULL)
        live_scene_keep(live);
    if (live == NULL || !microphone_start(runtime->setup.microphone, submit_heard, live, &problem))
        complain("%s, so --microphone moves no lips", problem.message);
}

/* Solves the large blocks of all scenes. */
static void *solver_main(void *argument)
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

Runtime *runtime_create(const RuntimeSetup *setup)
{
    Runtime *runtime = memory_zeroed(1, sizeof *runtime);
    runtime->setup = *setup;
    runtime->settings = (Settings *)setup->settings; /* only to count references */
    runtime->stopped = eventfd(0, EFD_CLOEXEC);
    pthread_mutex_init(&runtime->speech.lock, NULL);
    runtime->avatars = uploads_create(0, MOST_AVATARS);
    runtime->sounds = voices_uploads(setup->settings->voices);
    Queue *queues[] = {&runtime->to_parse, &runtime->to_solve, &runtime->parsed_avatars, &runtime->mail};
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        queue_init(queues[i]);
    voice_pool_init(&runtime->voices, (size_t)setup->settings->voice_workers);

    int automatic = processor_count() < MOST_AUTOMATIC_THREADS ? processor_count() : MOST_AUTOMATIC_THREADS;
    runtime->scene_thread_count =
        (size_t)(setup->settings->scene_threads > 0 ? setup->settings->scene_threads : automatic);
    runtime->scene_threads = memory_zeroed(runtime->scene_thread_count, sizeof *runtime->scene_threads);
    for (size_t i = 0; i < runtime->scene_thread_count; i++) {
        SceneThread *thread = &runtime->scene_threads[i];
        thread->runtime = runtime;
        queue_init(&thread->tasks);
        thread->thread = thread_start("scenes", scene_thread_main, thread);
    }
    LIST_ADD(runtime->workers) = thread_start("parser", parser_main, runtime);
    LIST_ADD(runtime->workers) = thread_start("solver", solver_main, runtime);
    for (int i = 0; i < setup->settings->voice_workers; i++)
        LIST_ADD(runtime->workers) = thread_start("voice", voice_main, runtime);
    if (setup->microphone != NULL)
        start_microphone(runtime);
    return runtime;
}

void runtime_begin_closing(Runtime *runtime)
{
    if (atomic_exchange(&runtime->closing, true))
        return;
    if (runtime->setup.microphone != NULL)
        microphone_stop(runtime->setup.microphone);
    for (size_t i = 0; i < runtime->scenes.count; i++)
        task_send(task_create(TASK_CLOSE, runtime->scenes.items[i], NULL));
}

bool runtime_has_closed(const Runtime *runtime)
{
    for (size_t i = 0; i < runtime->scenes.count; i++)
        if (!runtime->scenes.items[i]->ended)
            return false;
    return true;
}

void runtime_stop(Runtime *runtime)
{
    runtime_begin_closing(runtime);
    for (size_t i = 0; i < runtime->scene_thread_count; i++)
        queue_close(&runtime->scene_threads[i].tasks);
    for (size_t i = 0; i < runtime->scene_thread_count; i++)
        pthread_join(runtime->scene_threads[i].thread, NULL);
    eventfd_write(runtime->stopped, 1);
    queue_close(&runtime->to_parse);
    queue_close(&runtime->to_solve);
    voice_pool_close(&runtime->voices);
    for (size_t i = 0; i < runtime->workers.count; i++)
        pthread_join(runtime->workers.items[i], NULL);
}

static void destroy_task_queue(Queue *queue)
{
    for (Task *task; (task = queue_poll(queue)) != NULL;)
        task_free(task);
    queue_destroy(queue);
}

void runtime_destroy(Runtime *runtime)
{
    for (size_t i = 0; i < runtime->scene_thread_count; i++)
        destroy_task_queue(&runtime->scene_threads[i].tasks);
    destroy_task_queue(&runtime->to_parse);
    destroy_task_queue(&runtime->to_solve);
    voice_pool_destroy(&runtime->voices);
    destroy_task_queue(&runtime->parsed_avatars);
    while (runtime_next_owner_with_mail(runtime) != NULL)
        continue;
    queue_destroy(&runtime->mail);
    for (size_t i = 0; i < runtime->scenes.count; i++)
        live_scene_release(runtime->scenes.items[i]);
    uploads_free(runtime->avatars);
    speech_cache_expire(&runtime->speech, INFINITY);
    pthread_mutex_destroy(&runtime->speech.lock);
    close(runtime->stopped);
    free(runtime->speech.entries.items);
    free(runtime->scenes.items);
    free(runtime->scene_threads);
    free(runtime->workers.items);
    free(runtime);
}
