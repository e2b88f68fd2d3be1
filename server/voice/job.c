#include "server/voice/job.h"

Job *job_redo(Job *job, const JobResult *result, Problem *problem)
{
    bool spoken = result->utterance != NULL || result->failure.bytes != NULL, recorded = result->timing.bytes != NULL;
    if (spoken != (job->voice != NULL) || (recorded && (result->utterance == NULL || job->recording == NULL)) ||
        (result->more && (!spoken || (job = job_split(job, result->length)) == NULL))) {
        problem_set(problem, 0, "the result is of another kind of job");
        return NULL;
    }
    if (!spoken) {
        job_run(job);
        return job;
    }
    if (recorded && !job_set_recording(job, result->utterance, result->timing.bytes, result->timing.length, problem))
        return NULL;
    if (!recorded)
        job_set_voice_result(job, utterance_retain(result->utterance), result->failure.bytes);
    if (result->warning.bytes != NULL)
        job_set_warning(job, result->warning.bytes);
    job_set_wait(job, result->waited);
    return job;
}

static bool use_recorded_line(Job *job, const JobTools *tools, JobResult *result, Problem *problem)
{
    result->utterance = recorded_line_read(tools, job->recording, &result->timing, &result->warning, problem);
    if (result->utterance != NULL && job_redo(job, result, problem) != NULL)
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
    if (source[0] == '{' || source[0] == '[')
        text_put(&json, source);
    else
        speech_file_read(tools, source, MOST_TIMING_BYTES, &json, &problem);
    if (!problem.found)
        timings_parse(arena, text_string(&json), json.length, &timings, &problem);
    if (problem.found)
        warning_add(warning, "the timings are not used: %s", problem.message);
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

static JobResult take_result(JobProgress *progress)
{
    JobResult result = progress->result;
    if (progress->consumer.warning.length > 0)
        warning_add(&result.warning, "%s", progress->consumer.warning.bytes);
    text_clear(&progress->consumer.warning);
    progress->result = (JobResult){.id = result.id};
    return result;
}

static void pass_on_part(void *self, const Utterance *part, size_t length)
{
    JobProgress *progress = self;
    JobResult result = take_result(progress);
    result.utterance = part;
    result.more = true;
    result.length = length;
    progress->take_part(progress->self, job_redo(progress->job, &result, &(Problem){0}), &result);
}

void job_begin(JobProgress *progress, Job *job, void (*take_part)(void *self, Job *part, JobResult *result), void *self)
{
    *progress = (JobProgress){.job = job, .result.id = job->id, .take_part = take_part, .self = self};
    progress->consumer.self = progress;
    progress->consumer.take_part = take_part != NULL && job->partition != PARTITION_NONE ? pass_on_part : NULL;
}

/* Returns whether it is over. */
static bool synthesise(JobProgress *progress, const JobTools *tools)
{
    JobResult *result = &progress->result;
    Problem no_voice = {0};
    if (progress->synthesis.request == NULL)
        progress->synthesis = (Synthesis){.request = progress->job->voice,
                                          .consumer = &progress->consumer,
                                          .cuts_sentences = progress->job->partition == PARTITION_ANYWHERE,
                                          .from = job_text_taken(progress->job)};
    if (!synthesis_step(&progress->synthesis, tools, &result->utterance, &no_voice))
        return false;
    if (progress->no_recording.found)
        text_put(&result->failure, progress->no_recording.message);
    if (result->utterance == NULL)
        text_printf(&result->failure, "%s%s", progress->no_recording.found ? ", and " : "", no_voice.message);
    return true;
}

bool job_advance(JobProgress *progress, const JobTools *tools, JobResult *result)
{
    Job *job = progress->job;
    if (job->voice != NULL && progress->synthesis.request == NULL) {
        if (job->recording != NULL && use_recorded_line(job, tools, &progress->result, &progress->no_recording)) {
            *result = take_result(progress);
            return true;
        }
        progress->result.utterance = use_audio(job, tools, &progress->result.warning);
    }
    if (job->voice != NULL && progress->result.utterance == NULL && !synthesise(progress, tools))
        return false;
    *result = take_result(progress);
    job_redo(job, result, &(Problem){0});
    return true;
}

void job_progress_free(JobProgress *progress)
{
    synthesis_free(&progress->synthesis);
    job_result_free(&progress->result);
    text_free(&progress->consumer.warning);
}

JobResult job_do(Job *job, const JobTools *tools)
{
    JobProgress progress;
    JobResult result;
    job_begin(&progress, job, NULL, NULL);
    while (!job_advance(&progress, tools, &result))
        continue;
    job_progress_free(&progress);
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
