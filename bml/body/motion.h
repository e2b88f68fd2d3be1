/* Ways to get from one value to another without a pop, whatever is asked. */
#ifndef GESTUS_BODY_MOTION_H
#define GESTUS_BODY_MOTION_H

#include "bml/math/spring.h"
#include "bml/rig/rig.h"

/* +1 on the left, where X is outwards. */
static inline float outwards(Side side)
{
    return side == SIDE_LEFT ? 1 : -1;
}

static inline vec3s point_on(Side side, vec3s left)
{
    return xyz(left.x * outwards(side), left.y, left.z);
}

/* Four of a skeleton's offsets, none of them the last joint's. */
LANE_INLINE Points skeleton_offsets(const Skeleton *skeleton, int a, int b, int c, int d)
{
    const float *all = (const float *)skeleton->offsets;
    Rotations each = rotations_gather(all + 3 * a, all + 3 * b, all + 3 * c, all + 3 * d);
    return (Points){each.x, each.y, each.z};
}

/* ---- Track: a set of channels that moves from key to key, each move starting from its real value and speed. ---- */

enum { MOST_CHANNELS = 28 };

typedef struct {
    float at[MOST_CHANNELS];
} Key;

typedef enum { EASE_SMOOTH, EASE_STRIKE, EASE_SWING, EASE_LAZY } Ease;

typedef struct {
    int channels; /* the rest, up to a whole number of lanes, stay 0 */
    bool flows;
    bool still; /* the last step left it on its goal, with no speed */
    float elapsed, duration, braking;
    float share; /* of the way to the goal that there is time for */
    Ease ease;
    const float *agility; /* for each channel, the acceleration of a hurried move */
    Key value, velocity;
    Key from, momentum; /* at the start of this move */
    Key flow;           /* the speed with which it passes the goal */
} Track;

void track_start(Track *track, int channels, const float *agility, const Key *value);

/* The seconds that a hurried move takes, between two keys or from where the track is. */
float track_time_between(const Track *track, const Key *from, const Key *to);
float track_time_to(const Track *track, const Key *goal);

/* Begins a move that ends in `seconds`, and that gets smaller if they are too few. */
void track_move(Track *track, const Key *goal, float seconds, Ease ease);

/* Lets the move that was just begun run through its goal, in each channel that goes on the same way to `next`. */
void track_flow_on(Track *track, const Key *goal, const Key *next, float next_seconds);

/* The goal may drift from one step to the next, during the move and after it. */
void track_step(Track *track, const Key *goal, float seconds);

static inline bool track_arrived(const Track *track)
{
    return track->elapsed >= track->duration - 1e-4F;
}

/* ---- Player: takes a track through the phases of a gesture or head movement. ---- */

enum { AT_START, AT_READY, AT_STROKE_START, AT_STROKE, AT_STROKE_END, AT_RELAX, AT_END, SYNC_POINTS };
enum { PHASE_PREPARE, PHASE_POISE, PHASE_STROKE, PHASE_FOLLOW, PHASE_HOLD, PHASE_RETRACT, PHASE_COUNT };

/* The keys in the order played: the swings follow the stroke. */
enum { STEP_READY, STEP_STROKE, STEP_FIRST_SWING };

typedef struct {
    const double *times;
    const float *phases; /* natural seconds */
    int swings;          /* in the natural time */
    int cycle;           /* swings that are added together to fill a longer time; 0 if none are */
    bool recoils;        /* the only swing is a recoil, which a stroke that fell short does without */
    void (*read)(const void *source, int step, Key *key);
    const void *source;
    bool cuts_in; /* it blends straight into the stroke, over all the time that there is */
    bool aims;    /* the stroke is held if its time is put off at the last moment */
    bool revised; /* its times will follow a late stroke; otherwise one that is out of time gets smaller */
} Score;

typedef struct {
    int step;
    bool under_way;     /* the move to `step` has begun */
    bool finished;      /* the last key is reached, and held */
    int shown;          /* the step that the track is bound for; -1 before the first */
    int swings;         /* of this playing */
    double stroke_time; /* the sync point as last seen */
    double delay;       /* of a stroke that could not be on time */
    double swings_end;
    float wind_up; /* the share of the way from the stroke back to `ready` that there is time for */
} Player;

/* Takes over the track from whatever it was doing. */
void player_begin(Player *player);

/* Advances by `seconds` to `now`. */
void player_step(Player *player, Track *track, const Score *score, double now, float seconds);

/* The seconds to ask for, for a stroke whose hurried move takes so long; 0 if those that are given will do. */
double player_least_seconds(float hurried, double given);

/* When the stroke will really fall; -INFINITY if it has. */
double player_stroke_time(const Player *player, const Track *track, const double *times, double now);

/* A playing that is behind its times may go on until this. */
double player_deadline(const double *times);

#endif
