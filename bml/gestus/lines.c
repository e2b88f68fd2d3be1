/* The engine's jobs, of which the host sees only those that need a voice. */
#include "bml/gestus/embedded.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    GestusLine line; /* first, so that a GestusLine is one of these */
    Job *job;
    const Utterance *utterance; /* NULL until it is spoken */
    GestusCue cues[];
} TakenLine;

void embedded_collect_jobs(GestusScene *scene)
{
    for (Job *job; (job = scene_take_job(scene->engine)) != NULL;) {
        if (job->voice != NULL && job->sound == NULL) {
            LIST_ADD(scene->lines) = job;
            continue;
        }
        if (job->voice == NULL) {
            job_run(job);
        } else {
            Problem doubt = {0};
            job_set_voice_result(job, utterance_fit(job->sound, job->voice->text, &job->timings, NULL, &doubt), NULL);
            if (doubt.found)
                job_set_warning(job, doubt.message);
        }
        scene_finish_job(scene->engine, job);
    }
}

static Job *take_oldest(GestusScene *scene)
{
    Job *job = scene->lines.items[0];
    memmove(scene->lines.items, scene->lines.items + 1, --scene->lines.count * sizeof job);
    scene->offered -= scene->offered > 0;
    return job;
}

void embedded_silence_offered(GestusScene *scene)
{
    while (scene->offered > 0) {
        Job *job = take_oldest(scene);
        job_set_voice_result(job, NULL, "the program did not call gestus_take_line");
        scene_finish_job(scene->engine, job);
    }
}

GestusLine *gestus_take_line(GestusScene *scene)
{
    locale_t hosts = embedded_enter();
    embedded_collect_jobs(scene);
    embedded_leave(hosts);
    while (scene->lines.count > 0 && isnan(scene_job_due(scene->engine, scene->lines.items[0]->id)))
        job_free(take_oldest(scene));
    if (scene->lines.count == 0)
        return NULL;
    Job *job = take_oldest(scene);
    const VoiceRequest *voice = job->voice;
    TakenLine *taken = memory_zeroed(1, sizeof *taken + voice->cue_count * sizeof *taken->cues);
    for (size_t i = 0; i < voice->cue_count; i++) {
        const VoiceCue *cue = &voice->cues[i];
        taken->cues[i] = (GestusCue){cue->offset, cue->pause, cue->rate, cue->pitch, cue->volume};
    }
    taken->job = job;
    taken->line = (GestusLine){.text = voice->text,
                               .voice = voice->voice,
                               .language = voice->language,
                               .audio = job->audio != NULL ? job->audio : job->recording,
                               .rate = voice->rate,
                               .cues = taken->cues,
                               .cue_count = voice->cue_count};
    return &taken->line;
}

static const Utterance *fit(const char *text, GestusSound sound, const char *json, Problem *problem)
{
    if (sound.rate < LOWEST_SAMPLE_RATE || sound.rate > HIGHEST_SAMPLE_RATE)
        problem_set(problem, 0, "the sound has %d samples a second; expected %d to %d", sound.rate, LOWEST_SAMPLE_RATE,
                    HIGHEST_SAMPLE_RATE);
    else if (sound.samples == NULL || sound.sample_count == 0)
        problem_set(problem, 0, "the sound has no samples");
    else if (sound.sample_count > (size_t)sound.rate * LONGEST_UTTERANCE_SECONDS)
        problem_set(problem, 0, "the sound is longer than %d seconds", LONGEST_UTTERANCE_SECONDS);
    Arena arena = {0};
    Timings timings = {0};
    if (json != NULL)
        timings_parse(&arena, json, strlen(json), &timings, problem);
    Utterance audio = {.rate = sound.rate, .samples = sound.samples, .sample_count = sound.sample_count};
    const Utterance *utterance = problem->found ? NULL : utterance_fit(&audio, text, &timings, NULL, problem);
    arena_free(&arena);
    return utterance;
}

bool gestus_line_speak(GestusLine *line, GestusSound sound, const char *timings, GestusError *error)
{
    TakenLine *taken = (TakenLine *)line;
    locale_t hosts = embedded_enter();
    Problem problem = {0};
    const Utterance *utterance = fit(taken->job->voice->text, sound, timings, &problem);
    embedded_leave(hosts);
    embedded_report(&problem, error);
    utterance_release(problem.found ? utterance : taken->utterance);
    if (!problem.found)
        taken->utterance = utterance;
    return !problem.found;
}

void gestus_finish_line(GestusScene *scene, GestusLine *line)
{
    TakenLine *taken = (TakenLine *)line;
    locale_t hosts = embedded_enter();
    job_set_voice_result(taken->job, taken->utterance, taken->utterance == NULL ? "it gave no sound" : NULL);
    scene_finish_job(scene->engine, taken->job);
    embedded_leave(hosts);
    free(taken);
}

void gestus_line_free(GestusLine *line)
{
    TakenLine *taken = (TakenLine *)line;
    if (taken == NULL)
        return;
    utterance_release(taken->utterance);
    job_free(taken->job);
    free(taken);
}
