/* A large scene does not fit in the cache, so a character's memory is asked for during the steps before its own.
 *
 * The scene lists it in one go. A pointer can be followed only once it has arrived, so each module takes a `depth`: 0
 * lists its own struct, 1 what that points to, and so on. The processor stalls if it is asked for more than a few lines
 * at once, so a step works the list off between its stages. */
#ifndef GESTUS_BASE_PREFETCH_H
#define GESTUS_BASE_PREFETCH_H

#include <stddef.h>

enum { PREFETCH_DEPTHS = 6, CACHE_LINE = 64, LINES_IN_RUN = 4, MOST_RUNS = 128 };

typedef struct {
    size_t count;
    const char *runs[MOST_RUNS];
} Prefetches;

/* GCC knows that these change nothing, and would drop a call that it had not inlined. */
static inline __attribute__((always_inline)) void prefetch_lines(const char *first, size_t count)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(first + i * CACHE_LINE, 0, 2 /* into the second level */);
}

/* It reads nothing at `start`. What does not fill a run is asked for at once, so that the pages are looked up together.
 */
static inline __attribute__((always_inline)) void prefetch_add(Prefetches *list, const void *start, size_t bytes)
{
    const char *first = start;
    size_t lines = (bytes + CACHE_LINE - 2) / CACHE_LINE, runs = lines / LINES_IN_RUN, count = list->count;
    prefetch_lines(first, lines % LINES_IN_RUN);
    prefetch_lines(first + bytes - 1, 1);
    if (runs == 0 || count + runs > MOST_RUNS)
        return;
#pragma GCC unroll 32
    for (size_t i = 0; i < runs; i++)
        list->runs[count + i] = first + (lines % LINES_IN_RUN + i * LINES_IN_RUN) * CACHE_LINE;
    list->count = count + runs;
    __asm__ volatile("");
}

/* For prefetch_some, `list` may be NULL. */
void prefetch_some(Prefetches *list);
void prefetch_rest(Prefetches *list);

#endif
