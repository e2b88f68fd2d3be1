/* What a timeline reports. Times are seconds on the scene's clock, and INFINITY when not yet known. */
#ifndef GESTUS_FEEDBACK_H
#define GESTUS_FEEDBACK_H

#include <stddef.h>

typedef enum { FEEDBACK_PREDICTION, FEEDBACK_PROGRESS, FEEDBACK_WARNING } FeedbackType;

typedef struct {
    const char *id, *kind;
    const char *realised; /* exactly, approximately or silently */
    const char *const *syncs;
    const double *times; /* from the block's start */
    size_t sync_count;
    int line;
    const struct Behavior *behavior;
} PredictedBehavior;

typedef struct {
    FeedbackType type;
    const char *block;    /* NULL on a warning that concerns no block */
    const char *behavior; /* NULL if it concerns the whole block */
    const char *sync;     /* progress */
    const char *reason;   /* progress at a block's end: done, interrupted, replaced or failed */
    const char *status;   /* of the block, in ASAP's terms */
    double time;          /* progress */
    double start, end;    /* of the block */
    const PredictedBehavior *behaviors;
    size_t behavior_count;
    const char *code, *message; /* warning */
    int line, column;           /* warning; 0 if unknown */
} Feedback;

#endif
