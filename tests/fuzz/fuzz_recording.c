/* A recording, replayed with its gaps cut short. */
#include "tests/fuzz/trial.h"

#include "server/record/record.h"

enum { LONGEST_GAP = 6, MOST_ENTRIES = 40, CLOSING_TICKS = 30 };

typedef LIST(Job *) JobList;

static void finish_job(Trial *trial, JobList *waiting, const JobResult *result)
{
    for (Job *job; (job = scene_take_job(trial->scene)) != NULL;)
        LIST_ADD(*waiting) = job;
    for (size_t i = 0; i < waiting->count; i++) {
        Job *job = waiting->items[i];
        Job *answered = job->id == result->id ? job_redo(job, result, &(Problem){0}) : NULL;
        if (answered == NULL)
            continue;
        if (answered == job)
            waiting->items[i] = waiting->items[--waiting->count];
        scene_finish_job(trial->scene, answered);
        return;
    }
}

/* NULL if it is wrong. */
static Config *reload(Trial *trial, const cJSON *user)
{
    Config *config = config_create(user, &(Problem){0});
    if (config != NULL)
        scene_reconfigure(trial->scene, trial->config = config);
    return config;
}

static void replay(const InputScript *script, const Config *config)
{
    Trial trial = trial_begin(config);
    JobList waiting = {0};
    LIST(Config *) reloaded = {0};
    for (size_t i = 0; i < script->entries.count && i < MOST_ENTRIES; i++) {
        const ScriptEntry *entry = &script->entries.items[i];
        for (int64_t gap = 0; i > 0 && gap < entry->tick - entry[-1].tick && gap < LONGEST_GAP; gap++)
            trial_step(&trial);
        if (entry->is_job)
            finish_job(&trial, &waiting, &entry->job);
        else if (entry->config != NULL)
            LIST_ADD(reloaded) = reload(&trial, entry->config);
        else
            trial_submit(&trial, entry->input.bytes, entry->input.length, entry->input.character);
    }
    trial_run(&trial, CLOSING_TICKS);
    for (size_t i = 0; i < waiting.count; i++)
        job_free(waiting.items[i]);
    free(waiting.items);
    scene_destroy(trial.scene);
    for (size_t i = 0; i < reloaded.count; i++)
        config_free(reloaded.items[i]);
    free(reloaded.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const Config *defaults = trial_defaults();
    Text bytes = {0};
    text_append(&bytes, data, size);
    InputScript script = {0};
    Problem problem = {0};
    Config *own = NULL;
    if (recording_read(&script, "fuzz", &bytes, "default", &problem) && script.recording.config != NULL)
        own = config_create(script.recording.config, &problem);
    if (problem.found)
        trial_check_refusal(&problem);
    else
        replay(&script, own != NULL ? own : defaults);
    config_free(own);
    script_free(&script);
    text_free(&bytes);
    return 0;
}
