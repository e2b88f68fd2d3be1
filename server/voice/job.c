#include "server/voice/sources.h"

bool job_redo(Job *job, const JobResult *result, Problem *problem)
{
    bool spoken = result->utterance != NULL || result->failure.bytes != NULL;
    if (spoken != (job->voice != NULL) || (result->timing.bytes != NULL && result->utterance == NULL))
        return problem_set(problem, 0, "the result is of another kind of job");
    if (spoken && result->warning.bytes != NULL)
        job_set_warning(job, result->warning.bytes);
    if (result->timing.bytes != NULL)
        return job_set_recording(job, result->utterance, result->timing.bytes, result->timing.length, problem);
    if (spoken)
        job_set_voice_result(job, utterance_retain(result->utterance), result->failure.bytes);
    else
        job_run(job);
    return true;
}

static bool use_recorded_line(Job *job, const JobTools *tools, JobResult *result, Problem *problem)
{
    result->utterance = recorded_line_read(tools, job->recording, &result->timing, &result->warning, problem);
    if (result->utterance != NULL && job_redo(job, result, problem))
        return true;
    job_result_free(result);
    return false;
}

/* The attribute holds JSON, or names a file of it. */
static Timings read_timings(Arena *arena, const char *source, const JobTools *tools, Text *warning)
{
    Problem problem = {0};
    Text json = {0};
    Timings timings = {0};
    if (source[0] == '{')
        text_put(&json, source);
    else
        speech_file_read(tools, source, MOST_TIMING_BYTES, &json, &problem);
    cJSON *document = problem.found ? NULL : json_parse(json.bytes, json.length, &problem);
    JsonAt root = json_root(document, &problem);
    if (json_object(&root, NULL) && timings_read(arena, &root, &timings) &&
        timings.piece_count + timings.phoneme_count == 0)
        problem_set(&problem, 0, "they have no characters, words, phonemes or visemes");
    if (problem.found)
        warning_add(warning, "the timings are not used: %s", problem.message);
    cJSON_Delete(document);
    text_free(&json);
    return problem.found ? (Timings){0} : timings;
}

/* NULL if the line has no audio, or it cannot be played. */
static const Utterance *use_audio(const Job *job, const JobTools *tools, Text *warning)
{
    Problem problem = {0};
    const Utterance *decoded = job->audio != NULL ? speech_file_decode(tools, job->audio, warning, &problem) : NULL;
    const Utterance *sound = decoded != NULL ? decoded : job->sound;
    if (problem.found)
        warning_add(warning, "the audio \"%.128s\" cannot be played, so its text is synthesised: %s", job->audio,
                    problem.message);
    if (sound == NULL)
        return NULL;
    Arena arena = {0};
    Timings timings =
        job->timings_json != NULL ? read_timings(&arena, job->timings_json, tools, warning) : job->timings;
    const Utterance *utterance = speak_with_sound(job->voice, sound, &timings, tools, warning);
    utterance_release(decoded);
    arena_free(&arena);
    return utterance;
}

JobResult job_do(Job *job, const JobTools *tools)
{
    JobResult result = {.id = job->id};
    Problem no_line = {0}, no_voice = {0}, ignored = {0};
    if (job->voice != NULL) {
        if (job->recording != NULL && use_recorded_line(job, tools, &result, &no_line))
            return result;
        result.utterance = use_audio(job, tools, &result.warning);
        if (result.utterance == NULL)
            result.utterance =
                sound_within_limit(speak(job->voice, tools, &result.warning, &no_voice), tools, &no_voice);
        if (no_line.found)
            text_put(&result.failure, no_line.message);
        if (result.utterance == NULL)
            text_printf(&result.failure, "%s%s", no_line.found ? ", and " : "", no_voice.message);
    }
    job_redo(job, &result, &ignored);
    return result;
}

JobResult job_fail(Job *job, const char *why)
{
    JobResult result = {.id = job->id};
    text_put(&result.failure, why);
    job_set_voice_result(job, NULL, why);
    return result;
}

void job_result_free(JobResult *result)
{
    utterance_release(result->utterance);
    text_free(&result->failure);
    text_free(&result->timing);
    text_free(&result->warning);
    result->utterance = NULL;
}
