/* A reach as the body holds it. */
#ifndef GESTUS_BODY_PIPELINE_REACH_ACT_H
#define GESTUS_BODY_PIPELINE_REACH_ACT_H

#include "bml/body/reach.h"

typedef struct {
    ReachRequest request;
    Hands hands;         /* as planned, and then as begun */
    PropRef moved;       /* what it picks up, puts down, gives or takes */
    float seconds;       /* natural, from its start to the stroke */
    float retraction;    /* natural seconds */
    bool begun, done;    /* done: it has made its contact */
    double arrives;      /* the earliest that it can, once it has begun */
    double overdue;      /* since when its stroke has been; 0 if it is not */
    const char *failure; /* why it will never be done, or NULL */
    float shortfall;     /* metres that the arm lacks */
    bool bends;          /* the trunk, by more than a little */
    bool touching;       /* its hands are where they are bound for */
    vec3s place;         /* in the scene: the point that it touches, or the centre of what it moves */
    float lift;          /* metres above `place` at which the hand has to let go */
    vec3s aimed_at;      /* the target, */
    uint64_t version;    /* and the props' version, that `place` was found for */
} ReachAct;

#endif
