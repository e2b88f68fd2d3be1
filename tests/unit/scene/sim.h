/* A simulated scene, with a voice of known timing, and every message that it has sent, as JSON. */
#ifndef GESTUS_TESTS_SIM_H
#define GESTUS_TESTS_SIM_H

#include "bml/wire/wire.h"
#include "tests/unit/check.h"

/* The voice gives each word this long, and adds no silence but what a cue asks for. Block starts are LEAD late for it.
 */
#define WORD 0.5
#define LEAD 0.1
#define EXACT 1e-5

typedef struct {
    Config *config;
    Scene *scene;
    cJSON *messages;
    Text xml; /* all the feedback again, as XML */
    uint64_t requests;
    int answered, finished, refused;
    int solve_jobs;
    bool hold_jobs;            /* keep them until this is cleared */
    const char *voice_failure; /* if set, the voice fails with it */
    const char *timing_file;   /* if set, it comes with two seconds of audio for any recording */
    LIST(Job *) held;
} Sim;

/* In `config` (or NULL) and in all that is sent, single quotes stand for double ones. */
Sim *sim_create(const char *config);
void sim_destroy(Sim *sim);
void sim_send(Sim *sim, const char *input);
void sim_step(Sim *sim);
void sim_run_until(Sim *sim, double time);

/* Has the voice say this much more of the first job that is held. */
void sim_answer_part(Sim *sim, const char *text);

/* Runs until no block is left. */
void sim_finish(Sim *sim);

/* Creates, sends, and finishes. */
Sim *sim_play(const char *input);

/* Messages of a type whose id (for a prediction, its block) is `id`; any id if that is NULL. */
int sim_count(const Sim *sim, const char *type, const char *id);

/* These fail the test if there is none. */
const cJSON *sim_last(const Sim *sim, const char *type, const char *id);
double sim_time(const Sim *sim, const char *progress_id);

/* From the block's last prediction. NAN if the behaviour is not in it, and INFINITY for null. */
double sim_predicted(const Sim *sim, const char *block, const char *behavior, const char *sync);
const cJSON *sim_predicted_behavior(const Sim *sim, const char *block, const char *behavior);

/* The message of the one warning that has this id, which must have this code. */
const char *sim_warning(const Sim *sim, const char *id, const char *code);

const char *string_of(const cJSON *object, const char *key);
double number_of(const cJSON *object, const char *key);

#define assert_no_warning(sim)                                                                                         \
    assert_that(sim_count(sim, "warning", NULL) == 0, "warned: %s",                                                    \
                string_of(sim_last(sim, "warning", NULL), "message"))

#endif
