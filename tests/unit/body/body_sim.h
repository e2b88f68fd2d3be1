/* A body that is stepped as a scene would step it. Every frame is held to what a human body can do. */
#ifndef GESTUS_TESTS_BODY_SIM_H
#define GESTUS_TESTS_BODY_SIM_H

#include "bml/body/body.h"
#include "tests/unit/check.h"

enum { BODY_SIM_BUILDS = 3, BODY_SIM_ACTS = 64 };

/* Config overlays: the reference, a child with a big head, and a tall, broad adult. */
extern const char *const BODY_SIM_BUILD[BODY_SIM_BUILDS];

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
    Cue cues[BODY_SIM_ACTS];
    int frames;
    Pose poses[3]; /* newest first */
    Placement joints[3][JOINT_COUNT];
    BodyEyes eyes;
    float skin_allowance; /* metres on the reference build that a hand may press in */
} BodySim;

/* Whether $GESTUS_EXHAUSTIVE asks for every case, where a sample is usual. */
bool body_sim_is_exhaustive(void);

/* NULL, with the problem set, if the defaults under `overlay` are wrong. */
BodyConfig *body_sim_config(const char *overlay, Problem *problem);

BodySim *body_sim_create(const char *overlay, uint64_t seed, bool still);
void body_sim_destroy(BodySim *r);

/* Plays an act of `points` sync points at its natural pace, `delay` seconds from now. */
Cue *body_sim_play(BodySim *r, BodyAct *act, int points, double delay);

BodyAct *body_sim_pointing(BodySim *r, const Aim *target, Hands hands, uint64_t seed);

/* The times count from now. */
void body_sim_retime(BodySim *r, Cue *cue, const double *times);
void body_sim_release(BodySim *r, Cue *cue);

BodyAct *body_sim_gesture(BodySim *r, const char *lexeme, Hands hands, uint64_t seed);
BodyAct *body_sim_posture(BodySim *r, const char *stance, const char *part, const char *lexeme, bool lasting);

void body_sim_step(BodySim *r);
void body_sim_run(BodySim *r, double seconds);

/* Steps to the frame nearest to `time` on the act clock. */
void body_sim_run_to(BodySim *r, double time);

vec3s body_sim_at(const BodySim *r, int joint);

/* Degrees between the joint's own +Z and the way to `target`. */
float body_sim_facing_error(const BodySim *r, int joint, const float *target);

/* The most degrees by which any joint differs. */
float body_sim_difference(const Pose *a, const Pose *b);

/* The names in a library of the default config, NULL-terminated; they live in `arena`. */
const char **body_sim_names(Arena *arena, const char *key, size_t *count);

#endif
