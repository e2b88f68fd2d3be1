/* Chunks to send to a sim, and what its face does. */
#ifndef GESTUS_TESTS_CHUNKS_H
#define GESTUS_TESTS_CHUNKS_H

#include "tests/unit/scene/sim.h"

enum { TONE_RATE = 6000 };

/* A square wave of 1 kHz, whose root mean square is `level`. */
typedef struct {
    double seconds, level;
} Tone;

/* Both go to the block "b". `members` are more of the command, each after a comma. */
void chunk_say(Sim *sim, const char *text, bool more);
void chunk_audio(Sim *sim, const Tone *tones, size_t count, const char *members);

/* In the last frame. The test fails if the set has no such shape. */
float shown_weight(const Sim *sim, FaceSet set, const char *shape);

/* The speech message at this place among them all. */
const cJSON *nth_speech(const Sim *sim, int index);

#endif
