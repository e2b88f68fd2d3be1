/* A face that is stepped by hand. Every step checks that the weights of all three sets are in range and do not pop. */
#ifndef GESTUS_TESTS_SITTER_H
#define GESTUS_TESTS_SITTER_H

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
} Sitter;

/* The defaults with `overlay` laid over them. In the overlay, which may be NULL, ' stands for ". */
FaceConfig *sitter_config(const char *overlay, Problem *problem);

Sitter *sitter_create(const char *overlay, uint64_t seed, bool still);
void sitter_configure(Sitter *sitter, const char *overlay);
void sitter_destroy(Sitter *sitter);

/* The time of the last step. */
double sitter_time(const Sitter *sitter);
void sitter_step(Sitter *sitter);
void sitter_run_until(Sitter *sitter, double time);

/* Fails if the set has no such shape. */
float sitter_weight_in(const Sitter *sitter, FaceSet set, const char *shape);
float sitter_weight(const Sitter *sitter, const char *shape);

/* How many shapes, of all sets, and joints are driven. */
int sitter_driven(const Sitter *sitter);

/* How far the lips are parted, in the units of jawOpen. */
float sitter_lip_gap(const Sitter *sitter);

FaceAct *sitter_emote(Sitter *sitter, const char *name, float amount, EmoteMode mode);
FaceAct *sitter_lexeme(Sitter *sitter, const char *lexeme, float amount, bool lasting);

/* Plays it with its natural phases, and returns its end. Not for a shift. */
double sitter_play(Sitter *sitter, FaceAct *act, double start);

#endif
