/* Slow work on its way out of a scene, and back. */
#ifndef GESTUS_EXCHANGE_JOBS_H
#define GESTUS_EXCHANGE_JOBS_H

#include "bml/speech/speech.h"

/* Where a line may be cut, to be answered in parts. */
typedef enum { PARTITION_NONE, PARTITION_SENTENCES, PARTITION_ANYWHERE } Partition;

typedef struct {
    uint64_t id;
    const VoiceRequest *voice; /* synthesise this; if NULL, call job_run */
    const char *recording;     /* if set, first try the recorded line of this name; it is the sender's text */
    const char *audio;         /* or first try the sound file of this name, which is too */
    const char *timings_json;  /* for `audio`: JSON, or the name of a file of it; or NULL */
    const Utterance *sound;    /* or use this rate and these samples, with `timings` */
    Timings timings;
    Partition partition;
} Job;

void job_free(Job *job);

/* Each kind of job starts with this. */
typedef struct Work {
    Job job; /* first, so that a Job is one of these */
    void (*finish)(struct Work *work, void *waiter);
    void (*release)(struct Work *work);
    bool more;        /* it is a part of the job with its id, which stays out */
    bool of_format_1; /* as in Jobs */
} Work;

/* A job that is out, and what waits for it. */
typedef struct {
    uint64_t id;
    void *actor, *waiter;
    double due; /* the scene time at which it is needed */
} PendingJob;

typedef struct {
    LIST(Job *) fresh;
    size_t taken;
    LIST(PendingJob) pending; /* by rising id */
    uint64_t last_id;
    bool of_format_1; /* a recording of that format answers them, so lines must ask for the ones that they did then */
} Jobs;

/* Returns the job's id. */
uint64_t jobs_add(Jobs *jobs, Work *work, void *actor, void *waiter);
Job *jobs_take(Jobs *jobs);
void jobs_set_due(Jobs *jobs, uint64_t id, double due);
void jobs_abandon(Jobs *jobs, uint64_t id);

/* NULL if nothing waits for the job any more. */
const PendingJob *jobs_find(const Jobs *jobs, uint64_t id);
void jobs_finish(Jobs *jobs, Job *job);
void jobs_free(Jobs *jobs);

#endif
