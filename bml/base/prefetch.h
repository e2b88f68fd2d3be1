/* A large scene does not fit in the cache, so a character's memory is asked for during the steps before its own.
 *
 * The scene lists it in one go. A pointer can be followed only once it has arrived, so each module takes a `depth`: 0
 * lists its own struct, 1 what that points to, and so on. The processor stalls if it is asked for more than a few lines
 * at once, so a step works the list off between its stages. */
#ifndef GESTUS_BASE_PREFETCH_H
#define GESTUS_BASE_PREFETCH_H

#include <stddef.h>

enum { PREFETCH_DEPTHS = 6, CACHE_LINE = 64, MOST_PREFETCHES = 512 };
enum { INTO_SECOND_LEVEL = 2 }; /* of the cache */

typedef struct {
    size_t count;
    const char *lines[MOST_PREFETCHES];
} Prefetches;

/* It reads nothing at `start`. The ends are asked for at once, so that all the pages are looked up together. GCC knows
 * that this changes nothing, and would drop a call that it had not inlined. */
static inline __attribute__((always_inline)) void prefetch_add(Prefetches *list, const void *start, size_t bytes)
{
    const char *first = start;
    __builtin_prefetch(first, 0, INTO_SECOND_LEVEL);
    __builtin_prefetch(first + bytes - 1, 0, INTO_SECOND_LEVEL);
    size_t count = list->count, between = (bytes - 1) / CACHE_LINE;
    if (count + between > MOST_PREFETCHES)
        return;
#pragma GCC unroll 8
    for (size_t i = 0; i < between; i++)
        list->lines[count + i] = first + (i + 1) * CACHE_LINE;
    list->count = count + between;
    __asm__ volatile("");
}

/* For prefetch_some, `list` may be NULL. */
void prefetch_some(Prefetches *list);
void prefetch_rest(Prefetches *list);

#endif
