/* Doing the engine's jobs: solving, speaking, and fetching recorded lines. Never on a thread that ticks. */
#ifndef GESTUS_JOB_H
#define GESTUS_JOB_H

#include "bml/scene/scene.h"
#include "server/voice/sources.h"
#include "server/voice/speak.h"

/* All that is needed to finish a job again in the same way. For a solve, only the id is set. */
typedef struct {
    uint64_t id;
    const Utterance *utterance; /* of a recorded line, its rate and samples alone */
    Text failure;               /* why there is no utterance, or why it stands in for a recorded line */
    Text timing;                /* a recorded line's timing file */
    Text warning;               /* what else fell short */
    double waited;              /* seconds past its time, for a free voice */
    bool more;                  /* it is a part of the line, and not the last */
    size_t length;              /* bytes of the text that such a part says */
} JobResult;

/* A line's job, while it is being done. It must not move. */
typedef struct {
    Job *job;
    VoiceConsumer consumer;
    Synthesis synthesis; /* zeroed until it is needed */
    JobResult result;    /* that is to come */
    Problem no_recording;
    void (*take_part)(void *self, Job *part, JobResult *result);
    void *self;
} JobProgress;

/* `take_part` gets and owns each part but the last, ready for scene_finish_job. If it is NULL, the line comes whole. */
void job_begin(JobProgress *progress, Job *job, void (*take_part)(void *self, Job *part, JobResult *result),
               void *self);

/* Does a sentence's worth. True, with the result, once the job is ready for scene_finish_job. */
bool job_advance(JobProgress *progress, const JobTools *tools, JobResult *result);
void job_progress_free(JobProgress *progress);

/* Each of these leaves the job ready for scene_finish_job. */
JobResult job_do(Job *job, const JobTools *tools);
JobResult job_fail(Job *job, const char *why);

/* Returns what is ready: the job, or a part of it. NULL, with the problem set, if the result does not fit. */
Job *job_redo(Job *job, const JobResult *result, Problem *problem);

void job_result_free(JobResult *result);

#endif
