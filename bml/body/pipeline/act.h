/* A behavior as the body holds it. Each kind belongs to one driver. */
#ifndef GESTUS_BODY_PIPELINE_ACT_H
#define GESTUS_BODY_PIPELINE_ACT_H

#include "bml/body/library/postures.h"
#include "bml/body/pipeline/reach_act.h"

/* Perlin noise on some channels of either arm, while a gesture holds. */
typedef struct {
    unsigned channels[SIDE_COUNT]; /* a bit for each */
    float rate, scale;             /* features a second, and radians */
    uint64_t seed;
} HoldNoise;

/* How one playing of a gesture departs from what is written. */
typedef struct {
    float amount; /* its style's factor on the act's own */
    bool additive, may_cut_in;
    float longest_hold;
    float transition; /* seconds in which it comes straight from the gesture before; 0 if it prepares anew */
    HoldNoise noise;
    Key standing[SIDE_COUNT]; /* if additive: the rest that the keys are measured from */
} GestureOptions;

typedef enum { ACT_GESTURE, ACT_HEAD, ACT_GAZE, ACT_POSTURE, ACT_WALK, ACT_CLIP, ACT_REACH } ActKind;

/* The line of the index finger, which starts at `start` from the shoulder. */
typedef struct {
    vec3s shoulder, start, direction;
} Ray;

typedef struct {
    Hands hands;
    Aims aims;
    bool has_target;
    Aim target;
    vec3s toward;
    int key_count, swings, cycle;
    bool recoils;
    unsigned contacts; /* a bit for each key at which a hand touches something */
    bool hands_meet;
    bool on_head[SIDE_COUNT]; /* its stroke touches the head */
    bool played[SIDE_COUNT];
    GestureOptions options;
    Ray rays[SIDE_COUNT][2]; /* if it aims: at the stroke, and at its recoil */
    vec3s planned_aim;       /* the target from the chest, and the posture, that it was prepared for */
    uint64_t planned_posture;
    Hands planned_busy;                /* the hands that had a prop or a reach then */
    float aim_off;                     /* radians by which its finger missed the target at the last step */
    float reach_seconds, turn_seconds; /* a hurried move from rest to the stroke, and the turn to its target */
} GestureAct;

typedef struct {
    vec3s keys[MOST_KEYS];
    int key_count, swings, cycle;
    bool holds; /* until `relax`, instead of coming back after the last swing */
    bool taken;
    uint64_t seed;
} HeadAct;

typedef struct {
    bool set, has_target, head_only;
    bool converses; /* with its target, which the chest and then the feet turn to */
    Aim target;
    Influence influence;
    float left, up;
    double since;
    float turn, rate; /* of the head: the radians that it is planned for, and its spring's rate once it has begun */
} Look;

typedef struct Route Route;

typedef struct {
    const Clip *clip;
    ClipJoints joints;
    bool begun;
} ClipAct;

struct BodyAct {
    ActKind kind;
    BodyAct *previous, *next; /* among those that have times */
    uint64_t serial;          /* from 1, in the order of first playing; 0 before that */
    bool lasting, spent;      /* spent: a lasting one has become the resting state, or a walk is over */
    bool yields;              /* to any other act on the same part, and is then spent */
    bool fell_short;          /* and its owner has been told */
    void *owner;
    BodyAct *approach; /* the walk that it begins with, or NULL */
    float phases[PHASE_COUNT];
    double times[SYNC_POINTS]; /* of fewer than seven, each is repeated to fill the points that it stands for */
    float amount;
    Spring eased_amount;
    union {
        GestureAct gesture;
        HeadAct head;
        Look look;
        PostureMix *mix;
        Route *route;
        ClipAct clip;
        ReachAct reach;
    };
    Key keys[]; /* a gesture's: those of each hand that plays, the left first */
};

BodyAct *act_create(ActKind kind, size_t key_count);

/* After a hand's `key_count` keys come its strokes at half and at twice the amount. */
enum { SMALL_STROKE, LARGE_STROKE, STROKE_SIZES };

static inline int gesture_first_key(const GestureAct *gesture, Side side)
{
    return gesture->hands == HANDS_BOTH ? (int)side * (gesture->key_count + STROKE_SIZES) : 0;
}

static inline vec3s aim_point(const Aim *aim)
{
    const float *point = aim->moving != NULL ? aim->moving : aim->fixed;
    return xyz(point[0], point[1], point[2]);
}

static inline bool act_is_later(const BodyAct *act, const BodyAct *than)
{
    return than == NULL || act->times[AT_START] > than->times[AT_START] ||
           (act->times[AT_START] == than->times[AT_START] && act->serial > than->serial);
}

/* The index among the act's own sync points of one of the seven. */
size_t act_sync_of(const BodyAct *act, int point);

/* From the act's own sync points to the seven. */
void act_spread_times(const BodyAct *act, const double *own, double *seven);

static inline Setback late_until(const BodyAct *act, int point, double time)
{
    return (Setback){.kind = SETBACK_LATE, .sync = act_sync_of(act, point), .time = time};
}

static inline Setback taken_by(const BodyAct *rival, SetbackKind kind, const char *what)
{
    return (Setback){.kind = kind, .rival = rival != NULL ? rival->owner : NULL, .what = what};
}

static inline Setback waits_for(const BodyAct *rival, const char *what, const BodyAct *act, double ready)
{
    Setback setback = taken_by(rival, SETBACK_WAITS, what);
    setback.sync = act_sync_of(act, AT_READY);
    setback.time = ready;
    return setback;
}

#endif
