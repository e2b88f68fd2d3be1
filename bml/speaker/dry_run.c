#include "bml/speaker/dry_run.h"

#include "bml/speaker/delivery.h"
#include "bml/speaker/tags.h"
#include "bml/speaker/voice_job.h"

#include <stdlib.h>

/* Seconds until one is due, so that lines which are being heard get the voice first. */
static const double PATIENCE = 2;

/* It lives in its block's arena. */
typedef struct DryRun {
    DryRuns *runs;
    Block *block;
    const char *character;
    uint64_t id, request;
    SayMemory memory;
    Performance *performance;
} DryRun;

static void free_run(DryRun *run)
{
    performance_free(run->performance);
    say_memory_free(&run->memory);
    block_free(run->block);
}

static void warn(const DryRun *run, const char *code, const char *opening, const char *cause)
{
    outbox_warn(run->runs->requests->outbox, run->character, run->id, run->block->id, code, "%s%s", opening, cause);
}

static void deliver(void *waiter, const Delivery *delivery)
{
    DryRun *run = waiter;
    DryRuns *runs = run->runs;
    if (delivery->warning != NULL)
        warn(run, CODE_CUSTOM_ATTRIBUTE, "", delivery->warning);
    if (delivery->utterance != NULL) {
        SpokenPart whole = {delivery->utterance, utterance_prosody(delivery->utterance), .to = SIZE_MAX};
        performance_hear(run->performance, &whole, &run->block->arena);
        say_tell_bml(runs->requests->outbox, run->character, run->block->id, run->id, run->performance, true);
    } else {
        warn(run, CODE_CANNOT_CREATE, "the voice failed, so there is no sound to perform: ", delivery->failure);
    }
    request_answer(runs->requests, run->request, delivery->utterance == NULL);
    request_finish(runs->requests, run->request);
    size_t index = 0;
    while (runs->waiting.items[index] != run)
        index++;
    runs->waiting.items[index] = runs->waiting.items[--runs->waiting.count];
    free_run(run);
}

void dry_runs_add(DryRuns *runs, const SaySpeaker *speaker, const Profile *profile, Block *block, uint64_t id,
                  double now)
{
    const Behavior *speech = &block->behaviors[0];
    DryRun *run = LIST_ADD(runs->waiting) = arena_alloc(&block->arena, 1, sizeof *run);
    *run = (DryRun){runs, block, arena_string(&block->arena, speaker->name), id,
                    .request = request_open(runs->requests, id, 1)};
    for (const Notice *notice = block->notices; notice != NULL; notice = notice->next)
        warn(run, notice->code, "", notice->message);
    tags_take(speech->script, &block->arena, speaker->face);
    run->performance = performance_create(speaker, &run->memory, speech->script);
    VoiceRequest voice = {.voice = profile->voice, .language = profile->language, .rate = profile->speech_rate};
    uint64_t ticket = jobs_add(runs->jobs, voice_job_create(speech, &voice, PARTITION_NONE, deliver), NULL, run);
    jobs_set_due(runs->jobs, ticket, now + PATIENCE);
}

void dry_runs_free(DryRuns *runs)
{
    for (size_t i = 0; i < runs->waiting.count; i++)
        free_run(runs->waiting.items[i]);
    free(runs->waiting.items);
}
