/* Which scenes there are. All of it belongs to the network thread. */
#include "server/live/internal.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const double SECONDS_BETWEEN_GIVING_BACK = 2;

static LiveScene *find_scene(const Runtime *runtime, const char *name)
{
    for (size_t i = 0; i < runtime->scenes.count; i++)
        if (strcmp(runtime->scenes.items[i]->name, name) == 0 && !runtime->scenes.items[i]->closed)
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
    snprintf(live->epoch, sizeof live->epoch, "%016" PRIx64, random_bits());
    live->thread->scene_count++;
    LIST_ADD(runtime->scenes) = live;
    task_send(task_create(TASK_OPEN, live, NULL));
    return live;
}

static void expire_scene(Runtime *runtime, size_t index)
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
        expire_scene(runtime, longest);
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

void live_scene_keep(LiveScene *live)
{
    live->kept = true;
}

void live_scene_leave(LiveScene *live)
{
    live->users--;
    live->last_left = clock_now();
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
            expire_scene(runtime, i);
    }
    if (runtime->short_of_memory)
        expire_longest_idle(runtime);
}

/* New settings reach each scene as a task, so that they act at a tick that the recording can name. */
void runtime_reload(Runtime *runtime, Settings *settings)
{
    if (settings->generation != runtime->settings->generation)
        recorder_config(runtime->setup.recorder, settings);
    runtime->settings = settings;
    for (size_t i = 0; i < runtime->scenes.count; i++) {
        LiveScene *live = runtime->scenes.items[i];
        LIST_ADD(live->kept_settings) = settings_retain(settings);
        Task *task = task_create(TASK_RELOAD, live, NULL);
        task->settings = settings;
        task_send(task);
    }
}

void runtime_take_avatars(Runtime *runtime)
{
    for (Task *task; (task = queue_poll(&runtime->parsed_avatars)) != NULL;) {
        Problem problem = {0};
        bool kept = runtime->closing || task_keep_avatar(task);
        for (size_t i = runtime->scenes.count; i-- > 0;)
            if (runtime->scenes.items[i]->lost_an_avatar)
                expire_scene(runtime, i);
        if (kept) {
            task_send(task);
        } else {
            problem_set(&problem, 0, "the avatars that are being worn leave no room (server.limits.avatarBytes)");
            task_refuse_for_now(task, &problem);
        }
    }
}
