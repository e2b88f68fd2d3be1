/* Private: the emotions of lines, the mood that they leave, and the demeanors.
 *
 * Each emotion has one level, which follows the strongest wish for it. So none is ever doubled, and one that passes
 * from a line to its mood goes straight from one strength to the other. */
#ifndef GESTUS_FACE_FEELINGS_H
#define GESTUS_FACE_FEELINGS_H

#include "bml/face/queue.h"

enum { MOST_ACTIVE_EMOTIONS = 16, MOST_REMEMBERED = 8 };

/* The demeanors come first, by FaceState. */
typedef enum { SOURCE_MOOD = FACE_STATE_COUNT, SOURCE_LINE } Source;

typedef struct {
    const Emotion *emotion;
    uint64_t key;
    int source; /* of the strongest wish, or of the last one */
    float wanted, keep;
    SmoothWeight level;
    float yielding; /* 1 while it gives way to emotes, as all but a line's emotion do */
    float bones;    /* the share of its bones' turns */
} EmotionState;

/* The different emotions that a line has reached, the latest last. */
typedef struct {
    Feeling items[MOST_REMEMBERED];
    int count;
} Memory;

typedef struct {
    Memory memory; /* empty if there is no mood */
    int showing;
    float scale;
    bool from_act;
    double quiet_since, next_drift;
} Mood;

typedef struct {
    const Palette *palette; /* NULL while none plays */
    FaceState state;
    Feeling feeling;
    bool first; /* it is fading in */
    double dip_end, next;
} Demeanor;

typedef struct {
    int felt_count, open_lines;
    bool ends_neutral;
    float acted;       /* how far an emotion's act is on */
    Feeling strongest; /* of those that a line, an act or the mood shows; its key is 0 if there is none */
    Random mood_chance, demeanor_chance;
    Demeanor demeanor;
    Mood mood;
    Memory line;
    EmotionState felt[MOST_ACTIVE_EMOTIONS];
} Feelings;

void feelings_start(Feelings *feelings, uint64_t seed);
void feelings_configure(Feelings *feelings, const FaceConfig *config, double now);

/* After the queue's step. */
void feelings_step(Feelings *feelings, const FaceConfig *config, FaceQueue *queue, const FaceMoment *moment,
                   bool still);

/* Adds the idle demeanor, or all the rest. */
void feelings_paint(const Feelings *feelings, bool idle, Blend *blend);

/* ---- mood.c ---- */

void mood_leave(Mood *mood, const MoodSettings *settings, const Memory *memory, double now);

/* What it wants on the face. The key is 0 if there is no mood. */
Feeling mood_step(Mood *mood, const MoodSettings *settings, Random *random, const FaceMoment *moment);

/* `palette` is NULL if none may play. The key is 0 if it wants nothing. */
Feeling demeanor_step(Demeanor *demeanor, const Palette *palette, FaceState state, Random *random, double now);

#endif
