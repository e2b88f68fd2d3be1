#include "bml/exchange/jobs.h"

#include <stdlib.h>
#include <string.h>

uint64_t jobs_add(Jobs *jobs, Work *work, void *actor, void *waiter)
{
    work->job.id = ++jobs->last_id;
    work->of_format_1 = jobs->of_format_1;
    LIST_ADD(jobs->fresh) = &work->job;
    LIST_ADD(jobs->pending) = (PendingJob){work->job.id, actor, waiter, 0};
    return work->job.id;
}

Job *jobs_take(Jobs *jobs)
{
    if (jobs->taken < jobs->fresh.count)
        return jobs->fresh.items[jobs->taken++];
    jobs->taken = jobs->fresh.count = 0;
    return NULL;
}

static int compare_id(const void *id, const void *pending)
{
    uint64_t a = *(const uint64_t *)id, b = ((const PendingJob *)pending)->id;
    return (a > b) - (a < b);
}

const PendingJob *jobs_find(const Jobs *jobs, uint64_t id)
{
    return bsearch(&id, jobs->pending.items, jobs->pending.count, sizeof(PendingJob), compare_id);
}

void jobs_set_due(Jobs *jobs, uint64_t id, double due)
{
    ((PendingJob *)jobs_find(jobs, id))->due = due;
}

void jobs_abandon(Jobs *jobs, uint64_t id)
{
    PendingJob *found = (PendingJob *)jobs_find(jobs, id);
    if (found != NULL)
        memmove(found, found + 1, (size_t)(jobs->pending.items + --jobs->pending.count - found) * sizeof *found);
}

void jobs_finish(Jobs *jobs, Job *job)
{
    const PendingJob *pending = jobs_find(jobs, job->id);
    void *waiter = pending != NULL ? pending->waiter : NULL;
    if (!((Work *)job)->more)
        jobs_abandon(jobs, job->id);
    if (waiter != NULL)
        ((Work *)job)->finish((Work *)job, waiter);
    job_free(job);
}

void job_free(Job *job)
{
    if (job != NULL)
        ((Work *)job)->release((Work *)job);
    free(job);
}

void jobs_free(Jobs *jobs)
{
    for (Job *job; (job = jobs_take(jobs)) != NULL;)
        job_free(job);
    free(jobs->fresh.items);
    free(jobs->pending.items);
}
