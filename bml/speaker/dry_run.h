/* A `say` that is not played: the voice is asked, since moves follow its sound, and the sender gets the BML. */
#ifndef GESTUS_SPEAKER_DRY_RUN_H
#define GESTUS_SPEAKER_DRY_RUN_H

#include "bml/speaker/say.h"

/* Those of one scene that wait for the voice. They need no character. */
typedef struct {
    LIST(struct DryRun *) waiting;
    Requests *requests;
    Jobs *jobs;
} DryRuns;

enum { MOST_DRY_RUNS = 1024 };

/* Takes the block, which is from say_block and has no refusal. `now` is the scene's time. */
void dry_runs_add(DryRuns *runs, const SaySpeaker *speaker, const Profile *profile, Block *block, uint64_t id,
                  double now);
void dry_runs_free(DryRuns *runs);

#endif
