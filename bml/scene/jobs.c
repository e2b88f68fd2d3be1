/* Slow work on its way out of the scene, and back. */
#include "bml/scene/kinds/kinds.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Job job; /* first, so that a Job is one of these */
    Arena arena;
    Network *network;
    VoiceRequest voice;
    Script script;
    Delivery delivery;
    const char *failure, *warning;
} Work;

static Work *add_work(Scene *scene, Character *character, Line *line, Plan *plan)
{
    Work *work = memory_zeroed(1, sizeof *work);
    work->job.id = ++scene->last_job;
    LIST_ADD(scene->new_jobs) = &work->job;
    LIST_ADD(scene->pending_jobs) = (PendingJob){work->job.id, character, line, plan};
    return work;
}

static const char *copy_attribute(Work *work, const Line *line, const char *name)
{
    const char *value = element_value(line->act->behavior->element, name);
    return value != NULL ? arena_string(&work->arena, value) : NULL;
}

uint64_t scene_ask_for_voice(Scene *scene, Line *line, const VoiceRequest *voice)
{
    Work *work = add_work(scene, line->act->actor, line, NULL);
    work->script = script_copy(&work->arena, line->act->behavior->script);
    work->voice = (VoiceRequest){.text = work->script.text,
                                 .voice = voice->voice,
                                 .language = arena_string(&work->arena, voice->language),
                                 .rate = voice->rate,
                                 .cues = work->script.cues,
                                 .cue_count = work->script.cue_count};
    work->job.voice = &work->voice;
    work->job.audio = copy_attribute(work, line, "audio");
    work->job.recording = work->job.audio == NULL ? work->script.recording : NULL;
    work->job.timings_json = copy_attribute(work, line, "timings");
    work->job.sound = work->script.sound;
    work->job.timings = work->script.timings;
    return work->job.id;
}

void input_visit_files(const Input *input, void (*visit)(void *self, const char *name), void *self)
{
    Arena arena = {0};
    for (size_t i = 0; i < input->blocks.count; i++) {
        const Block *block = input->blocks.items[i];
        for (size_t k = 0; !block->refusal.found && k < block->behavior_count; k++) {
            const Behavior *behavior = &block->behaviors[k];
            const char *recording = behavior->script != NULL ? behavior->script->recording : NULL;
            const char *names[] = {element_value(behavior->element, "audio"),
                                   element_value(behavior->element, "timings"),
                                   recording != NULL ? arena_printf(&arena, "%s.wav", recording) : NULL,
                                   recording != NULL ? arena_printf(&arena, "%s.bml", recording) : NULL};
            for (size_t n = 0; n < COUNT_OF(names); n++)
                if (names[n] != NULL)
                    visit(self, names[n]);
        }
    }
    arena_free(&arena);
}

uint64_t scene_ask_for_solution(Character *character, Plan *plan, Network *network)
{
    Work *work = add_work(character->scene, character, NULL, plan);
    work->network = network;
    return work->job.id;
}

static int compare_pending(const void *id, const void *pending)
{
    uint64_t a = *(const uint64_t *)id, b = ((const PendingJob *)pending)->id;
    return (a > b) - (a < b);
}

static PendingJob *find_pending(const Scene *scene, uint64_t id)
{
    return bsearch(&id, scene->pending_jobs.items, scene->pending_jobs.count, sizeof(PendingJob), compare_pending);
}

/* Zeroed if nothing waits for the job any more. */
static PendingJob take_pending(Scene *scene, uint64_t id)
{
    PendingJob *found = find_pending(scene, id);
    if (found == NULL)
        return (PendingJob){0};
    PendingJob pending = *found;
    memmove(found, found + 1,
            (size_t)(scene->pending_jobs.items + --scene->pending_jobs.count - found) * sizeof *found);
    return pending;
}

void scene_abandon_job(Scene *scene, uint64_t id)
{
    take_pending(scene, id);
}

Job *scene_take_job(Scene *scene)
{
    if (scene->jobs_taken < scene->new_jobs.count)
        return scene->new_jobs.items[scene->jobs_taken++];
    scene->jobs_taken = scene->new_jobs.count = 0;
    return NULL;
}

void job_run(Job *job)
{
    network_solve(((Work *)job)->network);
}

void job_set_voice_result(Job *job, const Utterance *utterance, const char *failure)
{
    Work *work = (Work *)job;
    work->delivery = delivery_from_voice(&work->arena, &work->script, utterance);
    if (failure == NULL && work->delivery.utterance == NULL)
        failure = "its words do not fit the text";
    work->failure = failure != NULL ? arena_string(&work->arena, failure) : NULL;
}

void job_set_warning(Job *job, const char *warning)
{
    Work *work = (Work *)job;
    work->warning = arena_string(&work->arena, warning);
}

bool job_set_recording(Job *job, const Utterance *audio, const char *timing, size_t timing_length, Problem *problem)
{
    Work *work = (Work *)job;
    return delivery_from_recording(&work->arena, &work->script, audio, timing, timing_length, &work->delivery, problem);
}

void scene_finish_job(Scene *scene, Job *job)
{
    Work *work = (Work *)job;
    const PendingJob *waiting = find_pending(scene, job->id);
    if (waiting != NULL)
        character_catch_up(waiting->character); /* This may end what waited. */
    PendingJob pending = take_pending(scene, job->id);
    if (pending.plan != NULL) {
        plan_take_solution(pending.plan, work->network);
        work->network = NULL;
    } else if (pending.line != NULL) {
        if (work->delivery.times == NULL)
            job_set_voice_result(job, NULL, "it gave no answer");
        work->delivery.warning = work->warning;
        speech_deliver(pending.line, &work->delivery, work->failure);
    }
    job_free(job);
}

void job_free(Job *job)
{
    Work *work = (Work *)job;
    if (work == NULL)
        return;
    if (work->delivery.utterance != NULL)
        utterance_release(work->delivery.utterance);
    network_free(work->network);
    arena_free(&work->arena);
    free(work);
}
