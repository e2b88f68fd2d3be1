/* A scene full of characters who are kept at work, as a server's ticking thread would see them. */
#ifndef GESTUS_BENCH_TROUPE_H
#define GESTUS_BENCH_TROUPE_H

#include "bml/wire/wire.h"

typedef enum { ROLE_ACTIVE, ROLE_IDLE, ROLE_FROZEN } Role;

typedef struct Troupe Troupe;

/* An active character gets a block every TURN_TICKS: a line that fills the time, three gestures, a gaze and an emote.
 * The characters take their turns at different ticks. */
enum { TURN_TICKS = 4 * TICKS_PER_SECOND };

Troupe *troupe_create(const Config *config, size_t count, Role role);
void troupe_destroy(Troupe *troupe);
const Scene *troupe_scene(const Troupe *troupe);

/* Does the work of other threads for the next tick: parsing, and standing in for the voice. */
void troupe_prepare(Troupe *troupe);

/* Takes in that work, steps, and encodes a binary frame of each character. Returns the message. */
const Text *troupe_tick(Troupe *troupe);

/* Of the calling thread. */
double processor_microseconds(void);

#endif
