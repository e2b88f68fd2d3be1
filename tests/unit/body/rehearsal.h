/* A body that is stepped as a scene would step it. Every frame is held to what a human body can do. */
#ifndef GESTUS_TESTS_REHEARSAL_H
#define GESTUS_TESTS_REHEARSAL_H

#include "bml/body/body.h"
#include "tests/unit/check.h"

enum { REHEARSAL_BUILDS = 3, REHEARSAL_ACTS = 64 };

/* Config overlays: the reference, a child with a big head, and a tall, broad adult. */
extern const char *const REHEARSAL_BUILD[REHEARSAL_BUILDS];

typedef struct {
    BodyAct *act; /* NULL once released, which happens at its last sync point */
    double times[7];
    int points;
} Cue;

typedef struct {
    BodyConfig *config;
    Body *body;
    BodyMoment moment;
    bool paused;
    char doing[160]; /* for failure messages */
    Cue cues[REHEARSAL_ACTS];
    int frames;
    Pose poses[3]; /* newest first */
    Placement joints[3][JOINT_COUNT];
    BodyEyes eyes;
    float skin_allowance; /* metres on the reference build that a hand may press in */
} Rehearsal;

/* Whether $GESTUS_EXHAUSTIVE asks for every case, where a sample is usual. */
bool rehearsal_is_exhaustive(void);

/* NULL, with the problem set, if the defaults under `overlay` are wrong. */
BodyConfig *rehearsal_config(const char *overlay, Problem *problem);

Rehearsal *rehearsal_create(const char *overlay, uint64_t seed, bool still);
void rehearsal_destroy(Rehearsal *r);

/* Plays an act of `points` sync points at its natural pace, `delay` seconds from now. */
Cue *rehearsal_play(Rehearsal *r, BodyAct *act, int points, double delay);

BodyAct *rehearsal_pointing(Rehearsal *r, const Aim *target, Hands hands, uint64_t seed);

/* The times count from now. */
void rehearsal_retime(Rehearsal *r, Cue *cue, const double *times);
void rehearsal_release(Rehearsal *r, Cue *cue);

BodyAct *rehearsal_gesture(Rehearsal *r, const char *lexeme, Hands hands, uint64_t seed);
BodyAct *rehearsal_posture(Rehearsal *r, const char *stance, const char *part, const char *lexeme, bool lasting);

void rehearsal_step(Rehearsal *r);
void rehearsal_run(Rehearsal *r, double seconds);

/* Steps to the frame nearest to `time` on the act clock. */
void rehearsal_run_to(Rehearsal *r, double time);

vec3s rehearsal_at(const Rehearsal *r, int joint);

/* Degrees between the joint's own +Z and the way to `target`. */
float rehearsal_facing_error(const Rehearsal *r, int joint, const float *target);

/* The most degrees by which any joint differs. */
float rehearsal_difference(const Pose *a, const Pose *b);

/* The names in a library of the default config, NULL-terminated; they live in `arena`. */
const char **rehearsal_names(Arena *arena, const char *key, size_t *count);

#endif
