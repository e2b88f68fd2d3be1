/* Plain text made into a performance: a BML block in which gestures, head, brows and eyes go with the words.
 * It is a pure function of the rules, the speaker and the text, and needs no voice: times are estimated from spelling
 * to choose and space the moves, which are then tied to marks in the speech. */
#ifndef GESTUS_PERFORM_SAY_H
#define GESTUS_PERFORM_SAY_H

#include "bml/face/face.h"
#include "bml/parse/parse.h"

/* ---- Rules: immutable and counted, so that characters and threads may share them. ---- */

typedef struct SayRules SayRules;

/* Reads the config's "say", and keeps nothing of the document. NULL, with the problem set, if it is wrong. If it is an
 * overlay, `lender` is what was read from its base, and is retained if its rules and words serve; else it is NULL. */
SayRules *say_rules_read(const JsonAt *say, SayRules *lender);
SayRules *say_rules_retain(SayRules *rules);
void say_rules_release(SayRules *rules);

/* ---- Performing ---- */

typedef struct {
    const SayRules *rules;
    const FaceConfig *face; /* knows which tags are emotions */
    const ParseLimits *limits;
    const char *name;     /* seeds its choices, so that two characters say one line differently */
    const char *language; /* or "" */
    const char *target;   /* whom it addresses, or NULL */
    float rate;
} SaySpeaker;

typedef enum { CHANNEL_GESTURE, CHANNEL_HEAD, CHANNEL_FACE, CHANNEL_GAZE, CHANNEL_COUNT } SayChannel;

/* A move that has been chosen. Times are estimated seconds from the start of the line. */
typedef struct {
    SayChannel channel;
    uint64_t rule, lexeme; /* the hashes of their names, which outlast a change of rules */
    float priority;
    double word;        /* when its word starts */
    double time, until; /* its channel is taken between these */
} SayDeed;

/* What one clause of a streamed line hands to the next. Zeroed is the start of a line. */
typedef struct {
    double time;
    size_t sentences;
    uint64_t seed; /* from its first clause */
    char emotion[LONGEST_ID + 1];
    LIST(SayDeed) deeds;
} SayMemory;

void say_memory_free(SayMemory *memory);

/* Appends a block with this id (or NULL) that says `text`, which is the `plain` of a Prose that marks stress.
 * `memory` is NULL for a whole line. Each behavior but the speech has times on its marks, or on its own points. */
void say_compose(const SaySpeaker *speaker, SayMemory *memory, const char *id, const char *text, Text *bml);

#endif
