/* A hash map from names to pointers. */
#ifndef GESTUS_BASE_HASH_MAP_H
#define GESTUS_BASE_HASH_MAP_H

#include "bml/base/base.h"

/* Zeroed is empty. */
typedef struct {
    struct HashMapEntry *entries;
    size_t count, capacity;
} HashMap;

/* The name must be new, and is borrowed until it is removed. */
void hash_map_add(HashMap *map, const char *name, void *value);
void hash_map_remove(HashMap *map, const char *name);

/* NULL if there is none. */
void *hash_map_find(const HashMap *map, const char *name);
void hash_map_free(HashMap *map);

#endif
