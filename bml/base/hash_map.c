/* A hash table with linear probing, at most half full. */
#include "bml/base/hash_map.h"

#include <stdlib.h>
#include <string.h>

typedef struct HashMapEntry {
    uint64_t hash;
    const char *name;
    void *value; /* NULL if the entry is free */
} HashMapEntry;

/* The entry with that name, or the free one where it would go. */
static HashMapEntry *entry_for(const HashMap *map, uint64_t hash, const char *name)
{
    for (size_t at = hash;; at++) {
        HashMapEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (entry->value == NULL || (entry->hash == hash && strcmp(entry->name, name) == 0))
            return entry;
    }
}

static void put(HashMap *map, HashMapEntry entry)
{
    *entry_for(map, entry.hash, entry.name) = entry;
}

void hash_map_add(HashMap *map, const char *name, void *value)
{
    if (2 * ++map->count > map->capacity) {
        HashMap old = *map;
        map->capacity = old.capacity > 0 ? 2 * old.capacity : 8;
        map->entries = memory_zeroed(map->capacity, sizeof *map->entries);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].value != NULL)
                put(map, old.entries[i]);
        free(old.entries);
    }
    put(map, (HashMapEntry){random_derive(0, name), name, value});
}

void hash_map_remove(HashMap *map, const char *name)
{
    HashMapEntry *gone = entry_for(map, random_derive(0, name), name);
    gone->value = NULL;
    map->count--;
    /* Those that follow may have been pushed past it. */
    for (size_t at = (size_t)(gone - map->entries) + 1;; at++) {
        HashMapEntry *next = &map->entries[at & (map->capacity - 1)], moved = *next;
        if (moved.value == NULL)
            return;
        next->value = NULL;
        put(map, moved);
    }
}

void *hash_map_find(const HashMap *map, const char *name)
{
    return map->count > 0 ? entry_for(map, random_derive(0, name), name)->value : NULL;
}

void hash_map_free(HashMap *map)
{
    free(map->entries);
    *map = (HashMap){0};
}
