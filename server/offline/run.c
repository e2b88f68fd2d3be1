#include "server/offline/offline.h"

#include "bml/wire/wire.h"
#include "server/system/system.h"

#include <inttypes.h>
#include <stdlib.h>

enum { CLOSING_TICKS = TICKS_PER_SECOND, OPEN_ENDED_TICKS = 60 * TICKS_PER_SECOND };

typedef struct {
    Job *job;
    const char *file; /* of the last input before it */
} WaitingJob;

/* An entry's request is its index plus one. */
typedef struct {
    Offline *offline;
    const Observer *observer;
    Scene *scene;
    const Config *config;    /* the scene's, now */
    LIST(Config *) reloaded; /* which must outlive the scene */
    size_t next_entry;
    LIST(WaitingJob) jobs;
    int64_t last_input, last_start, last_busy;
} Run;

static void report(Run *run, const Message *message)
{
    Offline *offline = run->offline;
    const ScriptEntry *source = message->request > 0 ? &offline->script.entries.items[message->request - 1] : NULL;
    offline->warned |= message_is_warning(message);
    offline->refused |= (message->type == MESSAGE_ANSWERED || message->type == MESSAGE_FINISHED) && message->refused;
    if (message->type == MESSAGE_FEEDBACK && message->feedback.type == FEEDBACK_PROGRESS &&
        message->feedback.behavior == NULL && message->feedback.reason == NULL)
        run->last_start = scene_next_tick(run->scene) - 1;
    if (run->observer->message != NULL)
        run->observer->message(run->observer->self, run->scene, message, source);
    if (run->observer->warnings != NULL && message_is_warning(message)) {
        Text warning = {0};
        offline_describe_warning(&warning, &message->feedback, source);
        print_line(run->observer->warnings, "%s", warning.bytes);
        text_free(&warning);
    }
}

static void collect_jobs(Run *run)
{
    for (Job *job; (job = scene_take_job(run->scene)) != NULL;)
        LIST_ADD(run->jobs) = (WaitingJob){job, run->offline->script.entries.items[run->next_entry - 1].file};
}

/* A recording says when each job came back, for as long as it goes. */
static bool is_replaying(const Run *run)
{
    const InputScript *script = &run->offline->script;
    return script->recording.epoch != NULL &&
           (run->next_entry < script->entries.count || scene_next_tick(run->scene) < script->recording.ticks);
}

static void do_job(Offline *offline, const WaitingJob *waiting)
{
    char *folder = offline_speech_folder(offline, waiting->file);
    JobTools tools = {&offline->voice, offline->settings->voice_timeout, -1,
                      folder,          offline->settings->voices,        offline->decoded};
    JobResult result = job_do(waiting->job, &tools);
    offline->voice_fell_short |= result.failure.length > 0 || result.warning.length > 0;
    job_result_free(&result);
    free(folder);
}

static void finish_jobs(Run *run)
{
    collect_jobs(run);
    if (is_replaying(run))
        return;
    for (size_t i = 0; i < run->jobs.count; i++) {
        if (!isnan(scene_job_due(run->scene, run->jobs.items[i].job->id)))
            do_job(run->offline, &run->jobs.items[i]);
        scene_finish_job(run->scene, run->jobs.items[i].job);
        collect_jobs(run);
    }
    run->jobs.count = 0;
}

static bool replay_job(Run *run, const ScriptEntry *entry)
{
    Problem problem = {0};
    for (size_t i = 0; i < run->jobs.count; i++) {
        Job *job = run->jobs.items[i].job;
        Job *answered = job->id == entry->job.id ? job_redo(job, &entry->job, &problem) : NULL;
        if (answered == NULL)
            continue;
        if (answered == job)
            run->jobs.items[i] = run->jobs.items[--run->jobs.count];
        scene_finish_job(run->scene, answered);
        return true;
    }
    print_line(stderr, "%s:%d: job %" PRIu64 " does not fit (%s): the file was edited, or made by another version",
               entry->file, entry->line, entry->job.id, problem.found ? problem.message : "nothing asked for it");
    return false;
}

static bool replay_reload(Run *run, const ScriptEntry *entry)
{
    Problem problem = {0};
    Config *config = config_create(entry->config, &problem);
    if (config == NULL) {
        print_line(stderr, "%s:%d: %s", entry->file, entry->line, problem.message);
        return false;
    }
    run->config = LIST_ADD(run->reloaded) = config;
    scene_reconfigure(run->scene, config);
    return true;
}

static void submit(Run *run, const RawInput *raw, uint64_t request)
{
    Problem problem = {0};
    Input *input = input_parse(run->config, raw->bytes, raw->length, raw->character, raw->known_utf8, &problem);
    if (input != NULL) {
        scene_submit(run->scene, input, request);
        return;
    }
    Message refusal = wire_refusal(&problem, raw->character);
    refusal.request = request;
    report(run, &refusal);
    run->offline->refused = true;
}

static bool enter_due_entries(Run *run)
{
    const InputScript *script = &run->offline->script;
    int64_t tick = scene_next_tick(run->scene);
    while (run->next_entry < script->entries.count && script->entries.items[run->next_entry].tick <= tick) {
        const ScriptEntry *entry = &script->entries.items[run->next_entry++];
        if (!entry->is_job && entry->config == NULL)
            submit(run, &entry->input, run->next_entry);
        else if (!(entry->is_job ? replay_job : replay_reload)(run, entry))
            return false;
        collect_jobs(run);
        run->last_input = run->last_busy = tick;
    }
    return true;
}

static bool is_over(const Run *run, int64_t tick)
{
    const Offline *offline = run->offline;
    if (!isnan(offline->seconds))
        return (double)tick >= offline->seconds * TICKS_PER_SECOND - 1e-6;
    if (offline->script.recording.ticks > 0)
        return tick + 1 >= offline->script.recording.ticks;
    if (run->next_entry < offline->script.entries.count)
        return false;
    if (!scene_is_busy(run->scene))
        return tick >= run->last_busy + CLOSING_TICKS;
    if (offline->timeout > 0 && (double)(tick - run->last_input) >= offline->timeout * TICKS_PER_SECOND)
        return true;
    return tick >= run->last_input + OPEN_ENDED_TICKS && tick >= run->last_start + OPEN_ENDED_TICKS &&
           scene_is_open_ended(run->scene);
}

/* Returns whether to go on. */
static bool step(Run *run)
{
    int64_t tick = scene_next_tick(run->scene);
    if (scene_is_busy(run->scene))
        run->last_busy = tick;
    scene_step(run->scene);
    MessageList messages = scene_messages(run->scene);
    for (size_t i = 0; i < messages.count; i++)
        report(run, &messages.items[i]);
    if (run->observer->stepped != NULL && !run->observer->stepped(run->observer->self, run->scene))
        return false;
    return !is_over(run, tick);
}

bool offline_run(Offline *offline, const Observer *observer)
{
    Run run = {offline, observer, .scene = scene_create(offline->settings->engine, offline->seed, offline->still)};
    run.config = offline->settings->engine;
    scene_vary(run.scene, offline->variation);
    if (offline->script.recording.version == 1)
        scene_replay_format_1(run.scene);
    bool fits;
    while ((fits = enter_due_entries(&run))) {
        finish_jobs(&run);
        if (!step(&run))
            break;
        finish_jobs(&run);
    }
    offline->ticks = scene_next_tick(run.scene);
    for (size_t i = 0; i < run.jobs.count; i++)
        job_free(run.jobs.items[i].job);
    free(run.jobs.items);
    scene_destroy(run.scene);
    for (size_t i = 0; i < run.reloaded.count; i++)
        config_free(run.reloaded.items[i]);
    free(run.reloaded.items);
    return fits;
}

double offline_length(const Offline *offline)
{
    return isnan(offline->seconds) ? (double)(offline->ticks - 1) / TICKS_PER_SECOND : offline->seconds;
}
