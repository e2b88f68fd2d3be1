/* A scene full of characters who are kept at work, as a server's ticking thread would see them. */
#ifndef GESTUS_BENCH_CROWD_H
#define GESTUS_BENCH_CROWD_H

#include "bml/wire/wire.h"

typedef enum { ROLE_ACTIVE, ROLE_IDLE, ROLE_FROZEN } Role;

typedef struct Crowd Crowd;

/* An active character gets a block every TURN_TICKS: a line that fills the time, three gestures, a gaze and an emote.
 * The characters take their turns at different ticks. */
enum { TURN_TICKS = 4 * TICKS_PER_SECOND };

Crowd *crowd_create(const Config *config, size_t count, Role role);
void crowd_destroy(Crowd *crowd);
const Scene *crowd_scene(const Crowd *crowd);

/* Does the work of other threads for the next tick: parsing, and standing in for the voice. */
void crowd_prepare(Crowd *crowd);

/* Takes in that work, steps, and encodes a binary frame of each character. Returns the message. */
const Text *crowd_tick(Crowd *crowd);

/* Of the calling thread. */
double processor_microseconds(void);

#endif
