/* The threads that speak. Each takes one sentence at a time: scenes take turns, and a scene's lines go by when they are
 * due. Work that is not urgent leaves one thread free. */
#include "server/live/internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Seconds before it is due, beside twice what its last sentence took: at which work is urgent; and at which a line that
 * has its first part gets the next. */
static const double URGENT = 1, AHEAD = 6;

/* Its members are under the pool's lock. Those of `progress` are the thread's that runs it, but for `has_gone`. */
typedef struct VoiceTask {
    Task *task;
    JobProgress progress;
    double ready, due; /* on clock_now: since when it has waited; and when its next part is needed */
    double took;       /* by its last sentence */
    bool running, has_begun, has_parts;
} VoiceTask;

typedef enum { NEED_NONE, NEED_SOON, NEED_NOW } Need;

/* A block is not scheduled until its lines have their first parts, so those are never put off. */
static Need need_of(const VoiceTask *line, double now)
{
    if (line->running)
        return NEED_NONE;
    double spare = line->due - now - 2 * line->took;
    return spare <= URGENT ? NEED_NOW : spare <= AHEAD || !line->has_parts ? NEED_SOON : NEED_NONE;
}

static size_t count_waiting(const LiveScene *live, double now)
{
    size_t count = 0;
    for (size_t i = 0; i < live->voice_tasks.count; i++)
        count += need_of(live->voice_tasks.items[i], now) != NEED_NONE;
    return count;
}

size_t voice_pool_length(VoicePool *pool)
{
    size_t count = 0;
    pthread_mutex_lock(&pool->lock);
    for (size_t i = 0; i < pool->scenes.count; i++)
        count += count_waiting(pool->scenes.items[i], clock_now());
    pthread_mutex_unlock(&pool->lock);
    return count;
}

static void remove_scene(VoicePool *pool, const LiveScene *live)
{
    size_t at = 0;
    while (pool->scenes.items[at] != live)
        at++;
    memmove(pool->scenes.items + at, pool->scenes.items + at + 1, (--pool->scenes.count - at) * sizeof(LiveScene *));
}

/* Returns its task. */
static Task *remove_line(VoicePool *pool, VoiceTask *line)
{
    Task *task = line->task;
    LiveScene *live = task->live;
    size_t at = 0;
    while (live->voice_tasks.items[at] != line)
        at++;
    live->voice_tasks.items[at] = live->voice_tasks.items[--live->voice_tasks.count];
    live->has_voice_tasks = live->voice_tasks.count > 0;
    if (live->voice_tasks.count == 0)
        remove_scene(pool, live);
    job_progress_free(&line->progress);
    free(line);
    return task;
}

/* ---- The scene thread ---- */

static void send_part(void *self, Job *part, JobResult *result)
{
    Task *task = task_create(TASK_JOB, ((VoiceTask *)self)->task->live, NULL);
    task->job = part;
    task->result = *result;
    task_send(task);
}

/* NAN once nothing waits for it. */
static double due_of(const Task *task)
{
    return task->live->scene != NULL ? task->live->origin + scene_job_due(task->live->scene, task->job->id) : NAN;
}

void voice_pool_submit(Task *task)
{
    LiveScene *live = task->live;
    VoicePool *pool = &live->runtime->voices;
    double now = clock_now(), due = due_of(task);
    if (isnan(due)) {
        task_free(task);
        return;
    }
    size_t most = (size_t)live->settings->limits.voice_queue;
    pthread_mutex_lock(&pool->lock);
    bool has_room = live->voice_tasks.count < most || count_waiting(live, now) < most;
    if (has_room) {
        if (live->voice_tasks.count == 0)
            LIST_ADD(pool->scenes) = live;
        VoiceTask *line = LIST_ADD(live->voice_tasks) = memory_zeroed(1, sizeof *line);
        *line = (VoiceTask){.task = task, .ready = now, .due = due};
        job_begin(&line->progress, task->job, send_part, line);
        live->has_voice_tasks = true;
    }
    pthread_mutex_unlock(&pool->lock);
    if (has_room) {
        pthread_cond_signal(&pool->changed);
        return;
    }
    task->result = job_fail(task->job, "too many lines are waiting for a voice (server.limits.voiceQueue)");
    live->runtime->counters.voice_failures++;
    task_send(task);
}

void voice_pool_follow(LiveScene *live)
{
    if (!live->has_voice_tasks)
        return;
    VoicePool *pool = &live->runtime->voices;
    double now = clock_now();
    bool has_work = false;
    pthread_mutex_lock(&pool->lock);
    for (size_t i = live->voice_tasks.count; i-- > 0;) {
        VoiceTask *line = live->voice_tasks.items[i];
        line->due = due_of(line->task);
        if (!isnan(line->due)) {
            has_work = has_work || need_of(line, now) != NEED_NONE;
            continue;
        }
        live->runtime->counters.voice_cancellations += !atomic_exchange(&line->progress.consumer.has_gone, true);
        if (!line->running)
            task_free(remove_line(pool, line));
    }
    pthread_mutex_unlock(&pool->lock);
    if (has_work)
        pthread_cond_signal(&pool->changed);
}

/* ---- The voice threads ---- */

static bool goes_before(const VoiceTask *a, const VoiceTask *b)
{
    double first = fmax(a->due, a->ready), second = fmax(b->due, b->ready);
    return first != second ? first < second : a->task->job->id < b->task->job->id;
}

/* The scenes are in the order of their turns. NULL if nothing is to be done now. */
static VoiceTask *choose_line(const VoicePool *pool, double now)
{
    VoiceTask *chosen = NULL;
    Need most = NEED_NONE;
    for (size_t i = 0; i < pool->scenes.count && most != NEED_NOW; i++) {
        const LiveScene *live = pool->scenes.items[i];
        for (size_t k = 0; k < live->voice_tasks.count; k++) {
            VoiceTask *line = live->voice_tasks.items[k];
            Need need = need_of(line, now);
            if (need > most ||
                (need == most && chosen != NULL && chosen->task->live == live && goes_before(line, chosen))) {
                chosen = line;
                most = need;
            }
        }
    }
    return most == NEED_NOW || pool->busy == 0 || pool->busy + 1 < pool->thread_count ? chosen : NULL;
}

/* NULL once the pool is closed. A wait counts from `started`, when this thread had its voice loaded. */
static VoiceTask *wait_for_line(Runtime *runtime, double started)
{
    VoicePool *pool = &runtime->voices;
    VoiceTask *line = NULL;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closed && (line = choose_line(pool, clock_now())) == NULL)
        pthread_cond_wait(&pool->changed, &pool->lock);
    if (line != NULL) {
        double waited = fmax(clock_now() - fmax(fmax(line->due, line->ready), started), 0);
        histogram_add(&runtime->counters.voice_wait, waited);
        runtime->counters.utterances += !line->has_begun;
        line->progress.result.waited += waited;
        line->progress.consumer.runs_out = line->due;
        line->running = line->has_begun = true;
        pool->busy++;
        remove_scene(pool, line->task->live);
        LIST_ADD(pool->scenes) = line->task->live;
    }
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->changed); /* There may be more. */
    return line;
}

static void advance(Runtime *runtime, VoiceTask *line, VoiceWorker *worker)
{
    Task *task = line->task;
    const Settings *settings = task->settings;
    JobTools tools = {worker, settings->voice_timeout, runtime->stopped, settings->speech_folder,
                      .voices = settings->voices};
    double start = clock_now(), ran_out = line->progress.consumer.runs_out;
    Problem full = {0};
    bool is_over = !runtime_has_memory(runtime, &full) || job_advance(&line->progress, &tools, &task->result);
    if (full.found)
        task->result = job_fail(task->job, full.message);
    histogram_add(&runtime->counters.voice_time, clock_now() - start);

    VoicePool *pool = &runtime->voices;
    pthread_mutex_lock(&pool->lock);
    bool has_gone = line->progress.consumer.has_gone;
    pool->busy--;
    line->running = false;
    line->ready = clock_now();
    line->took = line->ready - start;
    line->has_parts = line->has_parts || line->progress.consumer.runs_out != ran_out;
    line->due = fmax(line->due, line->progress.consumer.runs_out); /* until the scene has seen the part */
    if (is_over || has_gone)
        remove_line(pool, line);
    pthread_mutex_unlock(&pool->lock);
    runtime->counters.voice_failures += is_over && !has_gone && task->result.utterance == NULL;
    if (has_gone)
        task_free(task);
    else if (is_over)
        task_send(task);
}

void *voice_main(void *argument)
{
    Runtime *runtime = argument;
    VoiceWorker worker = {0};
    const Settings *first = runtime->setup.settings;
    const cJSON *speech = json_member(config_document(first->engine), "speech");
    voice_prepare(cJSON_GetStringValue(json_member(speech, "voice")),
                  cJSON_GetStringValue(json_member(speech, "language")),
                  &(JobTools){&worker, first->voice_timeout, runtime->stopped, .voices = first->voices});
    for (double started = clock_now();;) {
        Problem told_with_the_next_line = {0};
        voice_worker_start(&worker, &told_with_the_next_line);
        VoiceTask *line = wait_for_line(runtime, started);
        if (line == NULL)
            break;
        advance(runtime, line, &worker);
    }
    voice_worker_stop(&worker);
    return NULL;
}

/* ---- The pool ---- */

void voice_pool_init(VoicePool *pool, size_t thread_count)
{
    *pool = (VoicePool){.thread_count = thread_count};
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
}

void voice_pool_close(VoicePool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closed = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

void voice_pool_destroy(VoicePool *pool)
{
    pthread_mutex_destroy(&pool->lock);
    pthread_cond_destroy(&pool->changed);
    free(pool->scenes.items);
}
