/* The gestures, head movements, brows and glances that go with a speech. They are chosen as its sound arrives, from
 * its words and from the accents that are heard in it. */
#ifndef GESTUS_PERFORM_PERFORMANCE_H
#define GESTUS_PERFORM_PERFORMANCE_H

#include "bml/perform/say.h"
#include "bml/speech/prosody.h"

typedef enum { CHANNEL_GESTURE, CHANNEL_HEAD, CHANNEL_FACE, CHANNEL_GAZE, CHANNEL_COUNT } SayChannel;

/* The room that a chosen move takes. Times are seconds from the start of the line, here and below. */
typedef struct {
    SayChannel channel;
    uint64_t rule, lexeme; /* the hashes of their names, which outlast a change of rules */
    float priority;
    bool depicts;
    double word;        /* when its word starts */
    double time, until; /* its channel is taken between these */
} MoveSlot;

/* What one clause of a streamed line hands to the next. Zeroed is the start of a line. */
typedef struct {
    size_t sentences;
    uint64_t seed; /* from its first clause */
    char emotion[LONGEST_ID + 1];
    LIST(MoveSlot) slots;
} SayMemory;

void say_memory_free(SayMemory *memory);

typedef struct Performance Performance;

/* Of a script whose tags have been taken out. It keeps `memory`, and retains the rules; the rest is copied. */
Performance *performance_create(const SaySpeaker *speaker, SayMemory *memory, const Script *script);
void performance_free(Performance *performance);

/* The sound of the next stretch of the text. If it is all of the speech and has no words, its accents serve. */
typedef struct {
    const Utterance *utterance; /* it may be a plain struct, with no samples */
    const Prosody *prosody;
    size_t from, to; /* bytes of the text; `to` is SIZE_MAX for its end */
    double start;    /* of the sound */
    double now;      /* nothing can move before this */
} SpokenPart;

typedef struct {
    const Behavior *behavior; /* it has no timings of its own */
    const char *sync;         /* the point that falls at `time` */
    double time;
    double relax;     /* NAN if that is left to the behavior */
    bool is_directed; /* a tag asks for it */
    double run_up;    /* of such a one: about how long before its time it starts */
} ChosenMove;

typedef struct {
    const ChosenMove *items;
    size_t count;
} ChosenMoves;

/* Chooses the moves of a part. They live in `arena`, which must last as long as the performance. */
ChosenMoves performance_hear(Performance *performance, const SpokenPart *part, Arena *arena);

/* Appends a block with this id (or NULL) that says the text, with the moves so far tied to marks in it. */
void performance_write_bml(const Performance *performance, const char *id, Text *bml);

#endif
