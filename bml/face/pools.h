/* Private: emotes that fire by themselves, at random times or on loud speech. They lie under every act. */
#ifndef GESTUS_FACE_POOLS_H
#define GESTUS_FACE_POOLS_H

#include "bml/face/queue.h"

enum { MOST_FIRINGS = MOST_IN_POOL };

typedef struct {
    const Emote *emote;
    uint64_t key;
    double start;
    Playing playing;
    float peak, length; /* seconds until all of it has risen, and until it is over */
    FaceDriver driver;
    bool ambient;
} Firing;

typedef struct {
    uint64_t emoter; /* its key */
    float interval[2];
    double due; /* NAN until the next step */
} RandomTimer;

typedef struct {
    Random random_chance, emphasis_chance;
    double next_emphasis;
    int timer_count, firing_count;
    RandomTimer timers[MOST_RANDOM_POOLS]; /* one for each of the config's random emoters */
    Firing firings[MOST_FIRINGS];          /* the latest is last, and on top */
} Pools;

void pools_start(Pools *pools, uint64_t seed);
void pools_configure(Pools *pools, const FaceConfig *config);
void pools_step(Pools *pools, const FaceConfig *config, const FaceMoment *moment, bool still);

/* Adds the firings of ambient emoters, or those of the others. */
void pools_paint(const Pools *pools, bool ambient, double now, Blend *blend);

#endif
