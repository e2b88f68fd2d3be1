/* Doing the engine's jobs: solving, speaking, and fetching recorded lines. Never on a thread that ticks. */
#ifndef GESTUS_JOB_H
#define GESTUS_JOB_H

#include "bml/scene/scene.h"
#include "server/sound/protocol.h"
#include "server/voice/voices.h"
#include "server/voice/worker.h"

enum { MOST_TIMING_BYTES = 8 << 20 };

/* All that is needed to finish a job again in the same way. For a solve, only the id is set. */
typedef struct {
    uint64_t id;
    const Utterance *utterance; /* of a recorded line, its rate and samples alone */
    Text failure;               /* why there is no utterance, or why it stands in for a recorded line */
    Text timing;                /* a recorded line's timing file */
    Text warning;               /* what else fell short */
} JobResult;

typedef struct {
    VoiceWorker *voice;
    double timeout;
    int cancel;                /* see voice_worker_speak */
    const char *speech_folder; /* NULL if no recorded line may be read */
    Voices *voices;
} JobTools;

/* Loads what this voice needs for this language, ahead of its first line. Either may be NULL. */
void voice_prepare(const char *voice, const char *language, const JobTools *tools);

/* Each of these leaves the job ready for scene_finish_job. */
JobResult job_do(Job *job, const JobTools *tools);
JobResult job_fail(Job *job, const char *why);
bool job_redo(Job *job, const JobResult *result, Problem *problem);

void job_result_free(JobResult *result);

#endif
