/* Finds things by name, however many there are. */
#ifndef GESTUS_SCENE_ROLL_H
#define GESTUS_SCENE_ROLL_H

#include "bml/base/base.h"

/* Zeroed is empty. */
typedef struct {
    struct RollEntry *entries;
    size_t count, capacity;
} Roll;

/* The name must be new, and is borrowed until it is removed. */
void roll_add(Roll *roll, const char *name, void *thing);
void roll_remove(Roll *roll, const char *name);

/* NULL if there is none. */
void *roll_find(const Roll *roll, const char *name);
void roll_free(Roll *roll);

#endif
