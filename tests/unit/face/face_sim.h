/* A face that is stepped by hand. Every step checks that the weights of all three sets are in range and do not pop. */
#ifndef GESTUS_TESTS_FACE_SIM_H
#define GESTUS_TESTS_FACE_SIM_H

#include "bml/face/face.h"

typedef struct {
    FaceConfig *config;
    Face *face;
    FaceMoment moment; /* for the next step */
    int tick;
    bool paused;
    const Utterance *utterance; /* borrowed; or NULL */
    double speech_start;
    float weights[FACE_SET_COUNT][MOST_SHAPES];
} FaceSim;

/* The defaults with `overlay` laid over them. In the overlay, which may be NULL, ' stands for ". */
FaceConfig *face_sim_config(const char *overlay, Problem *problem);

FaceSim *face_sim_create(const char *overlay, uint64_t seed, bool still);
void face_sim_configure(FaceSim *sim, const char *overlay);
void face_sim_destroy(FaceSim *sim);

/* The time of the last step. */
double face_sim_time(const FaceSim *sim);
void face_sim_step(FaceSim *sim);
void face_sim_run_until(FaceSim *sim, double time);

/* Fails if the set has no such shape. */
float face_sim_weight_in(const FaceSim *sim, FaceSet set, const char *shape);
float face_sim_weight(const FaceSim *sim, const char *shape);

/* How many shapes, of all sets, and joints are driven. */
int face_sim_driven(const FaceSim *sim);

/* How far the lips are parted, in the units of jawOpen. */
float face_sim_lip_gap(const FaceSim *sim);

FaceAct *face_sim_emote(FaceSim *sim, const char *name, float amount, EmoteMode mode);
FaceAct *face_sim_lexeme(FaceSim *sim, const char *lexeme, float amount, bool lasting);

/* Plays it with its natural phases, and returns its end. Not for a shift. */
double face_sim_play(FaceSim *sim, FaceAct *act, double start);

#endif
