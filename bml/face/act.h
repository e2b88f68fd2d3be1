/* Private: an act is a set of claims on shapes and bones, each of which rises, holds and falls. */
#ifndef GESTUS_FACE_ACT_H
#define GESTUS_FACE_ACT_H

#include "bml/face/config.h"
#include "bml/face/smoothing.h"

typedef enum { ACT_SHIFT, ACT_REPEATER, ACT_ROUND_TRIP, ACT_ONE_WAY, ACT_OFF } FaceActKind;

/* A shift's first claim has this target: it hides the shifts before it. */
enum { EARLIER_SHIFTS = -1 };

enum { RISE_START, RISE_END, FALL_START, FALL_END, KEY_COUNT };

typedef struct {
    Component component; /* with the amount applied */
    double keys[KEY_COUNT];
    SmoothWeight level; /* 0 to 1, or more in an overshoot */
    SmoothWeight lag;   /* what the level differs by from its curve, after the curve changed under it */
} ShapeClaim;

/* What an emotion's act has to do with the mood. */
typedef struct {
    bool is_emotion, residual, keeps_mood;
    Feeling feeling;
    bool noticed, left_mood; /* its start, and its end */
} MoodTie;

/* A repeater's rhythm. The origin is NAN until its first step. */
typedef struct {
    double period, delay, first_cycle, origin;
    uint64_t fingerprint;
    EmoteVariation variation;
    Random random;
} Rhythm;

struct FaceAct {
    FaceActKind kind;
    uint64_t key; /* of its emote or emotion, or 0 */
    float phases[3], overshoot, wanted_gain;
    SmoothWeight gain;
    double times[4];
    double holds_until; /* no claim changes before this, unless it is retimed */
    Rhythm cycle;
    MoodTie tie;

    bool played, begun;
    bool retimed;   /* its curves changed since the last step */
    bool released;  /* the queue owns it */
    bool judged;    /* it is known whether it outlives its release */
    bool dismissed; /* it is on its way out, whatever times it is given */
    bool settled;   /* it is fully on for good, and has dismissed what it hides */
    size_t slot;    /* among all the queue's acts */
    FaceAct *next_spent;

    size_t claim_count;
    ShapeClaim claims[];
};

/* Free it with free(). */
FaceAct *face_act_create(FaceActKind kind, uint64_t key, Components components, float amount);
FaceAct *face_act_for_emote(const FaceConfig *config, const EmoteRequest *request, Problem *problem);
FaceAct *face_act_for_emotion(const FaceConfig *config, const EmotionRequest *request, Problem *problem);
FaceAct *face_act_for_expression(const FaceConfig *config, const ExpressionRequest *request, Problem *problem);

/* One playing of an emote: the share of its extent, and its hold, or NAN to keep its components' own. */
typedef struct {
    float extent, hold;
} Playing;

Playing face_vary(const EmoteVariation *variation, Random *random);

/* Gives every claim this hold, unless it is NAN, and finds the phases again. */
void face_act_set_hold(FaceAct *act, float hold);

/* Stretches each claim's own timing over the sync times. */
void face_act_set_times(FaceAct *act, const double *times);

/* Lets every claim fall from `start`, over its off time multiplied by `stretch`, unless it would end sooner. */
void face_act_switch_off(FaceAct *act, double start, double stretch);

/* Lets every claim ease out from wherever it is. */
void face_act_dismiss(FaceAct *act);

/* Moves the claims to `time`, `elapsed` after the last step. False once all are at 0 for good. */
bool face_act_advance(FaceAct *act, double time, double elapsed);

/* Whether every claim is fully on. */
bool face_act_is_full(const FaceAct *act);

#endif
