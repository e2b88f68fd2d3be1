/* A large scene does not fit in the cache, so its characters' memory is asked for before they are stepped. */
#ifndef GESTUS_SCENE_FORESIGHT_H
#define GESTUS_SCENE_FORESIGHT_H

#include "bml/scene/state.h"

enum { FORESEEN_ACTS = 5 };

/* Zeroed at the start of a tick. */
typedef struct {
    const BodyAct *acts[FORESEEN_ACTS]; /* the last that was asked for, of the furthest character first */
} Foresight;

/* Call it for each index in turn, before that character's step. */
void scene_foresee(const Scene *scene, size_t index, Foresight *foresight);

/* The rest of the next character's, in the middle of a step. */
void character_foresee(const Character *character);

#endif
