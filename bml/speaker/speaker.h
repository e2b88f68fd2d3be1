/* All that a character says: its lines, whole or streamed, the messages that play them, and its lips. */
#ifndef GESTUS_SPEAKER_SPEAKER_H
#define GESTUS_SPEAKER_SPEAKER_H

#include "bml/config/profile.h"
#include "bml/exchange/input.h"
#include "bml/exchange/jobs.h"
#include "bml/exchange/outbox.h"
#include "bml/speaker/tags.h"

/* A speech act from the time that it is handed over. */
typedef struct Line {
    Act *act;
    struct Speaker *speaker;
    uint64_t ticket; /* of its voice job, or 0 */
    const char *text;
    const Utterance *utterance;
    uint64_t audio;
    double announced; /* the scene time that clients were told it starts at; NAN while they hold none */
    double cut;       /* the scene time that they were told to stop it at; INFINITY if none */
    double volume;
    struct {
        double from, start, end;
    } ramp; /* to `volume`, on the timeline's clock */
    Tags tags;
    struct Line *next;
} Line;

/* The id of a line that ended while it was open. Its chunks are discarded until this scene time. */
typedef struct {
    char *block;
    double until;
} EndedStream;

typedef struct Stream Stream;

/* A character's lines that arrive bit by bit. Zeroed is none. */
typedef struct {
    Stream *first;
    struct StreamCues *cues; /* what accompanies their clauses, which may outlast the line */
    LIST(EndedStream) ended;
    size_t queued_samples, queued_parts;
} Streams;

typedef struct Speaker {
    Line *lines;
    Streams streams;
    bool follows_ladder; /* the last sound that it heard has no phonemes */

    /* The character's and the scene's. */
    const char *name;
    const Config *config;
    const Profile *profile;
    Timeline *timeline;
    Face *face;
    const Kind *const *kinds;
    const int64_t *tick;
    Outbox *outbox;
    Requests *requests;
    Jobs *jobs;

    Ladder ladder;
} Speaker;

/* The part of the body that speech claims. */
enum { PART_VOICE = 1 << 2 };

/* On the scene's clock. */
static inline double speaker_time(const Speaker *speaker)
{
    return (double)*speaker->tick / TICKS_PER_SECOND;
}

/* Returns whether the face's shapes have changed. */
bool speaker_configure(Speaker *speaker, const Config *config, const Profile *profile);

/* Tells clients what to play and when to stop, and fills in the lips. False in silence. */
bool speaker_step(Speaker *speaker, Lips *lips);
void speaker_catch_up(const Speaker *speaker, Outbox *outbox);

#endif
