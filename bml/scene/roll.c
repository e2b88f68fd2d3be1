/* A hash table with linear probing, at most half full. */
#include "bml/scene/roll.h"

#include <stdlib.h>
#include <string.h>

typedef struct RollEntry {
    uint64_t hash;
    const char *name;
    void *thing; /* NULL if the entry is free */
} RollEntry;

/* The entry with that name, or the free one where it would go. */
static RollEntry *entry_for(const Roll *roll, uint64_t hash, const char *name)
{
    for (size_t at = hash;; at++) {
        RollEntry *entry = &roll->entries[at & (roll->capacity - 1)];
        if (entry->thing == NULL || (entry->hash == hash && strcmp(entry->name, name) == 0))
            return entry;
    }
}

static void put(Roll *roll, RollEntry entry)
{
    *entry_for(roll, entry.hash, entry.name) = entry;
}

void roll_add(Roll *roll, const char *name, void *thing)
{
    if (2 * ++roll->count > roll->capacity) {
        Roll old = *roll;
        roll->capacity = old.capacity > 0 ? 2 * old.capacity : 8;
        roll->entries = memory_zeroed(roll->capacity, sizeof *roll->entries);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].thing != NULL)
                put(roll, old.entries[i]);
        free(old.entries);
    }
    put(roll, (RollEntry){random_derive(0, name), name, thing});
}

void roll_remove(Roll *roll, const char *name)
{
    RollEntry *gone = entry_for(roll, random_derive(0, name), name);
    gone->thing = NULL;
    roll->count--;
    /* Those that follow may have been pushed past it. */
    for (size_t at = (size_t)(gone - roll->entries) + 1;; at++) {
        RollEntry *next = &roll->entries[at & (roll->capacity - 1)], moved = *next;
        if (moved.thing == NULL)
            return;
        next->thing = NULL;
        put(roll, moved);
    }
}

void *roll_find(const Roll *roll, const char *name)
{
    return roll->count > 0 ? entry_for(roll, random_derive(0, name), name)->thing : NULL;
}

void roll_free(Roll *roll)
{
    free(roll->entries);
    *roll = (Roll){0};
}
