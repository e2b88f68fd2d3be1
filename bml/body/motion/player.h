/* Takes a track through the phases of a gesture or head movement. */
#ifndef GESTUS_BODY_MOTION_PLAYER_H
#define GESTUS_BODY_MOTION_PLAYER_H

#include "bml/body/motion/track.h"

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
} KeySequence;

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
void player_step(Player *player, Track *track, const KeySequence *sequence, double now, float seconds);

/* The seconds to ask for, for a stroke whose hurried move takes so long; 0 if those that are given will do. */
double player_least_seconds(float hurried, double given);

/* When the stroke will really fall; -INFINITY if it has. */
double player_stroke_time(const Player *player, const Track *track, const double *times, double now);

/* A playing that is behind its times may go on until this. */
double player_deadline(const double *times);

#endif
