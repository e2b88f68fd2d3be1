#include "server/live/internal.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <unistd.h>

enum { MOST_AUTOMATIC_THREADS = 64, MOST_AVATARS = 256 };

static const double SECONDS_BETWEEN_GIVING_BACK = 2;

Runtime *runtime_create(const RuntimeSetup *setup)
{
    Runtime *runtime = memory_zeroed(1, sizeof *runtime);
    runtime->setup = *setup;
    runtime->settings = (Settings *)setup->settings; /* only to count references */
    runtime->stopped = eventfd(0, EFD_CLOEXEC);
    pthread_mutex_init(&runtime->speech.lock, NULL);
    runtime->avatars = uploads_create(0, MOST_AVATARS);
    runtime->sounds = voices_uploads(setup->settings->voices);
    Queue *queues[] = {&runtime->to_parse, &runtime->to_solve, &runtime->to_speak, &runtime->parsed_avatars,
                       &runtime->mail};
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        queue_init(queues[i]);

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
    LIST_ADD(runtime->thread_pool) = thread_start("parser", parser_main, runtime);
    LIST_ADD(runtime->thread_pool) = thread_start("solver", solver_main, runtime);
    for (int i = 0; i < setup->settings->voice_workers; i++)
        LIST_ADD(runtime->thread_pool) = thread_start("voice", voice_main, runtime);
    if (setup->microphone != NULL)
        runtime_start_microphone(runtime);
    return runtime;
}

static LiveScene *find_scene(const Runtime *runtime, const char *name)
{
    for (size_t i = 0; i < runtime->scenes.count; i++)
        if (strcmp(runtime->scenes.items[i]->name, name) == 0)
            return runtime->scenes.items[i];
    return NULL;
}

bool runtime_has_scene(const Runtime *runtime, const char *name)
{
    return find_scene(runtime, name) != NULL;
}

bool runtime_scene_has_epoch(const Runtime *runtime, const char *name, const char *epoch)
{
    const LiveScene *live = find_scene(runtime, name);
    return live != NULL && strcmp(live->epoch, epoch) == 0;
}

static SceneThread *least_loaded_thread(Runtime *runtime)
{
    SceneThread *least = runtime->scene_threads;
    for (size_t i = 1; i < runtime->scene_thread_count; i++)
        if (runtime->scene_threads[i].scene_count < least->scene_count)
            least = &runtime->scene_threads[i];
    return least;
}

static LiveScene *add_scene(Runtime *runtime, const char *name)
{
    LiveScene *live = memory_zeroed(1, sizeof *live);
    *live = (LiveScene){.runtime = runtime, .thread = least_loaded_thread(runtime), .references = 1};
    live->settings = LIST_ADD(live->kept_settings) = settings_retain(runtime->settings);
    snprintf(live->name, sizeof live->name, "%s", name);
    uint64_t epoch;
    if (getrandom(&epoch, sizeof epoch, GRND_NONBLOCK) != sizeof epoch)
        epoch = random_derive((uint64_t)(clock_now() * 1e9), clock_utc().text);
    snprintf(live->epoch, sizeof live->epoch, "%016" PRIx64, epoch);
    live->thread->scene_count++;
    LIST_ADD(runtime->scenes) = live;
    task_send(task_create(TASK_OPEN, live, NULL));
    return live;
}

double live_scene_idle_since(const LiveScene *live)
{
    /* In this order: the scene thread sets `playing` before it counts an input as played. */
    if (live->users > 0 || live->unplayed_inputs > 0 || live->playing)
        return INFINITY;
    return fmax(live->last_left, live->last_played);
}

bool live_scene_is_default(const LiveScene *live)
{
    return strcmp(live->name, DEFAULT_NAME) == 0;
}

void runtime_expire_scene(Runtime *runtime, size_t index)
{
    LiveScene *live = runtime->scenes.items[index];
    runtime->scenes.items[index] = runtime->scenes.items[--runtime->scenes.count];
    live->thread->scene_count--;
    live->expired = true;
    task_send(task_create(TASK_CLOSE, live, NULL));
    live_scene_release(live);
}

/* False if no scene is idle but the default one. */
static bool expire_longest_idle(Runtime *runtime)
{
    double earliest = INFINITY;
    size_t longest = SIZE_MAX;
    for (size_t i = 0; i < runtime->scenes.count; i++) {
        double since = live_scene_idle_since(runtime->scenes.items[i]);
        if (since < earliest && !live_scene_is_default(runtime->scenes.items[i])) {
            longest = i;
            earliest = since;
        }
    }
    if (longest != SIZE_MAX)
        runtime_expire_scene(runtime, longest);
    return longest != SIZE_MAX;
}

/* A reload may have lowered the limit, so more than one may have to go. */
static bool make_room_for_scene(Runtime *runtime, Problem *problem)
{
    int limit = runtime->settings->limits.scenes;
    while (runtime->scenes.count >= (size_t)limit)
        if (!expire_longest_idle(runtime))
            return problem_set(problem, 0, "the server already has %d scenes in use (server.limits.scenes)", limit);
    return true;
}

LiveScene *live_scene_enter(Runtime *runtime, const char *name, Problem *problem)
{
    LiveScene *live = find_scene(runtime, name);
    int most_users = runtime->settings->limits.scene_connections;
    if (runtime->closing)
        problem_set(problem, 0, "the server is shutting down");
    else if (live != NULL && live->users >= most_users)
        problem_set(problem, 0, "the scene already has %d connections (server.limits.sceneConnections)", most_users);
    else if (live == NULL && runtime_has_memory(runtime, problem) && make_room_for_scene(runtime, problem))
        live = add_scene(runtime, name);
    if (problem->found || live == NULL)
        return NULL;
    live->users++;
    return live;
}

void live_scene_leave(LiveScene *live)
{
    live->users--;
    live->last_left = clock_now();
}

bool runtime_has_memory(const Runtime *runtime, Problem *problem)
{
    return !runtime->short_of_memory ||
           problem_set(problem, 0, "the server is using over %zu bytes of memory (server.limits.memoryBytes)",
                       (size_t)runtime->memory_limit);
}

/* Freed memory counts as resident until it is given back. */
static void weigh_memory(Runtime *runtime, double now)
{
    runtime->memory_limit = (size_t)runtime->settings->limits.memory_bytes;
    if (memory_resident_bytes() > runtime->memory_limit &&
        now - runtime->gave_back_memory > SECONDS_BETWEEN_GIVING_BACK) {
        memory_give_back();
        runtime->gave_back_memory = now;
    }
    runtime->short_of_memory = memory_resident_bytes() > runtime->memory_limit;
}

void runtime_sweep(Runtime *runtime)
{
    double now = clock_now();
    weigh_memory(runtime, now);
    speech_cache_expire(&runtime->speech, now);
    if (runtime->closing)
        return;
    for (size_t i = runtime->scenes.count; i-- > 0;) {
        const LiveScene *live = runtime->scenes.items[i];
        if (now - live_scene_idle_since(live) > runtime->settings->scene_timeout && !live_scene_is_default(live))
            runtime_expire_scene(runtime, i);
    }
    if (runtime->short_of_memory)
        expire_longest_idle(runtime);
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
    queue_close(&runtime->to_speak);
    for (size_t i = 0; i < runtime->thread_pool.count; i++)
        pthread_join(runtime->thread_pool.items[i], NULL);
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
    destroy_task_queue(&runtime->to_speak);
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
    free(runtime->thread_pool.items);
    free(runtime);
}
