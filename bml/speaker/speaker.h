/* All that a character says: its lines, whole or streamed, the messages that play them, and its lips. */
#ifndef GESTUS_SPEAKER_SPEAKER_H
#define GESTUS_SPEAKER_SPEAKER_H

#include "bml/config/profile.h"
#include "bml/exchange/input.h"
#include "bml/exchange/jobs.h"
#include "bml/exchange/outbox.h"
#include "bml/speaker/ended.h"
#include "bml/speech/outlook.h"

typedef struct Speaker {
    struct Line *lines;            /* in order of arrival */
    LIST(struct PlayedMove) moves; /* the automatic ones, which may outlast their line */
    size_t voice_jobs;             /* that are out */
    SpeechOutlook outlook;         /* at the last step */
    const char *addressee;         /* the target of the line that has the turn, or NULL */

    /* The character's and the scene's. */
    const char *name;
    uint64_t seed; /* the scene's */
    const Config *config;
    const Profile *profile;
    Timeline *timeline;
    Face *face;
    const Kind *const *kinds;
    const int64_t *tick;
    Outbox *outbox;
    Requests *requests;
    Jobs *jobs;
    EndedLines *ended;

    size_t queued_samples, queued_parts;
    double last_answer; /* of a voice, on the timeline's clock */
    Switcher switcher;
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

/* See base/prefetch.h. */
void speaker_list_memory(const Speaker *speaker, WorkingSet *set);
const char *speaker_next_lips(const Speaker *speaker);

/* After its timeline. */
void speaker_free(Speaker *speaker);

/* ---- An act of speech. The first four do what a Kind's functions do; `target` exists, or is NULL. ---- */

void speech_prepare(Speaker *speaker, Act *act, const char *target);
void speech_play(Act *act);
double speech_next_break(const Act *act, double now);
void speech_release(Act *act);
void speech_change_volume(Act *act, double time, double volume, double seconds);

/* ---- The commands `say` and `audio` ---- */

/* Whether the input is a chunk of a line that is open. If so it has been dealt with. */
bool stream_continue(Speaker *speaker, Input *input, uint64_t id);
void stream_open(Speaker *speaker, Input *input, uint64_t id);

#endif
