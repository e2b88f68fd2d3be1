/* A set of channels that moves from key to key, each move starting from its real value and speed. */
#ifndef GESTUS_BODY_MOTION_TRACK_H
#define GESTUS_BODY_MOTION_TRACK_H

#include "bml/math/spring.h"

enum { MOST_CHANNELS = 28 };

typedef struct {
    float at[MOST_CHANNELS];
} Key;

typedef enum { EASE_SMOOTH, EASE_STRIKE, EASE_SWING, EASE_LAZY } Ease;

typedef struct {
    int channels; /* the rest, up to a whole number of lanes, stay 0 */
    bool flows;
    bool follows; /* the last step only followed the goal, long after a move */
    bool still;   /* the last step left it on its goal, with no speed */
    float elapsed, duration, braking;
    float share; /* of the way to the goal that there is time for */
    Ease ease;
    const float *agility; /* for each channel, the acceleration of a hurried move */
    Key value, velocity;
    Key from, momentum; /* at the start of this move */
    Key flow;           /* the speed with which it passes the goal */
} Track;

void track_start(Track *track, int channels, const float *agility, const Key *value);

/* The seconds that a hurried move takes: between two keys of so many channels, the same for a track, and from where
 * that is. */
float keys_time_between(const float *agility, int channels, const Key *from, const Key *to);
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

#endif
