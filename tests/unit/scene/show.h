/* A scene under test, with a voice of known timing, and every message that it has sent, as JSON. */
#ifndef GESTUS_TESTS_SHOW_H
#define GESTUS_TESTS_SHOW_H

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
} Show;

/* In `config` (or NULL) and in all that is sent, single quotes stand for double ones. */
Show *show_create(const char *config);
void show_destroy(Show *show);
void show_send(Show *show, const char *input);
void show_step(Show *show);
void show_run_until(Show *show, double time);

/* Runs until no block is left. */
void show_finish(Show *show);

/* Creates, sends, and finishes. */
Show *show_play(const char *input);

/* Messages of a type whose id (for a prediction, its block) is `id`; any id if that is NULL. */
int show_count(const Show *show, const char *type, const char *id);

/* These fail the test if there is none. */
const cJSON *show_last(const Show *show, const char *type, const char *id);
double show_time(const Show *show, const char *progress_id);

/* From the block's last prediction. NAN if the behaviour is not in it, and INFINITY for null. */
double show_predicted(const Show *show, const char *block, const char *behavior, const char *sync);
const cJSON *show_predicted_behavior(const Show *show, const char *block, const char *behavior);

/* The message of the one warning that has this id, which must have this code. */
const char *show_warning(const Show *show, const char *id, const char *code);

const char *string_of(const cJSON *object, const char *key);
double number_of(const cJSON *object, const char *key);

#define assert_no_warning(show)                                                                                        \
    assert_that(show_count(show, "warning", NULL) == 0, "warned: %s",                                                  \
                string_of(show_last(show, "warning", NULL), "message"))

#endif
