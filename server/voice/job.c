#include "server/voice/job.h"

bool job_redo(Job *job, const JobResult *result, Problem *problem)
{
    bool spoken = result->utterance != NULL || result->failure.bytes != NULL;
    if (spoken != (job->voice != NULL) || (result->timing.bytes != NULL && result->utterance == NULL))
        return problem_set(problem, 0, "the result is of another kind of job");
    if (result->timing.bytes != NULL)
        return job_set_recording(job, result->utterance, result->timing.bytes, result->timing.length, problem);
    if (spoken)
        job_set_voice_result(job, utterance_retain(result->utterance), result->failure.bytes);
    else
        job_run(job);
    return true;
}

static bool use_recorded_line(Job *job, const char *folder, JobResult *result, Problem *problem)
{
    if (folder == NULL)
        return problem_set(problem, 0, "the config names no server.speechFolder");
    result->utterance = recorded_line_read(folder, job->recording, &result->timing, problem);
    if (result->utterance != NULL && job_redo(job, result, problem))
        return true;
    job_result_free(result);
    return false;
}

JobResult job_do(Job *job, const JobTools *tools)
{
    JobResult result = {.id = job->id};
    Problem no_line = {0}, no_voice = {0}, ignored = {0};
    if (job->voice != NULL) {
        if (job->recording != NULL && use_recorded_line(job, tools->speech_folder, &result, &no_line))
            return result;
        result.utterance = voice_worker_speak(tools->voice, job->voice, tools->timeout, tools->cancel, &no_voice);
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
    result->utterance = NULL;
}
