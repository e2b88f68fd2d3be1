#include "bml/base/prefetch.h"

#include "bml/base/base.h"

#include <stdint.h>

enum { PAGE_BYTES = 4096 };

/* A step calls prefetch_some this often. Bursts overlap by about half, so that what was dropped is asked for again. */
enum { BURSTS = 17, RUNS_IN_BURST = 8, LINES_IN_BURST = 8 };

void working_set_begin(WorkingSet *set, const WorkingSet *following)
{
    set->page_count = set->run_count = set->line_count = 0;
    if (following == NULL)
        return;
    working_set_add(set, following, offsetof(WorkingSet, runs) + following->run_count * sizeof *following->runs);
    working_set_add(set, following->lines, following->line_count * sizeof *following->lines);
}

void working_set_add(WorkingSet *set, const void *start, size_t bytes)
{
    if (bytes == 0)
        return;
    size_t into_line = (uintptr_t)start % CACHE_LINE, count = (into_line + bytes + CACHE_LINE - 1) / CACHE_LINE;
    const char *line = (const char *)start - into_line;
    size_t pages = set->page_count, runs = set->run_count, lines = set->line_count;
    if (pages == 0 || (pages < MOST_PAGES && ((uintptr_t)line ^ (uintptr_t)set->pages[pages - 1]) >= PAGE_BYTES)) {
        set->pages[set->page_count++] = line;
        line += CACHE_LINE;
        count--;
    }
    for (; count >= LINES_IN_RUN && runs < COUNT_OF(set->runs); count -= LINES_IN_RUN) {
        set->runs[runs++] = line;
        line += (size_t)LINES_IN_RUN * CACHE_LINE;
    }
    for (; count > 0 && lines < COUNT_OF(set->lines); count--, line += CACHE_LINE)
        set->lines[lines++] = line;
    set->run_count = runs;
    set->line_count = lines;
}

/* GCC knows that these change nothing, and would drop a call that it had not inlined. */
static inline __attribute__((always_inline)) void prefetch_lines(const char *first, size_t count)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(first + i * CACHE_LINE, 0, 2 /* into the second level */);
}

Prefetches prefetch_begin(const WorkingSet *set)
{
    if (set->cursor != NULL)
        prefetch_lines(set->cursor, 2);
#pragma GCC unroll 4
    for (size_t i = 0; i < set->page_count; i++)
        prefetch_lines(set->pages[i], 1);
    return (Prefetches){set, set->run_count >= RUNS_IN_BURST && set->line_count >= LINES_IN_BURST ? BURSTS : 0};
}

void prefetch_some(Prefetches *left)
{
    if (left == NULL || left->bursts_left == 0)
        return;
    const WorkingSet *set = left->set;
    size_t burst = BURSTS - left->bursts_left--;
    const char *const *lines = set->lines + burst * (set->line_count - LINES_IN_BURST) / (BURSTS - 1);
    const char *const *runs = set->runs + burst * (set->run_count - RUNS_IN_BURST) / (BURSTS - 1);
#pragma GCC unroll 8
    for (size_t i = 0; i < LINES_IN_BURST; i++)
        prefetch_lines(lines[i], 1);
#pragma GCC unroll 8
    for (size_t i = 0; i < RUNS_IN_BURST; i++)
        prefetch_lines(runs[i], LINES_IN_RUN);
}

void prefetch_rest(Prefetches *left)
{
    while (left->bursts_left > 0)
        prefetch_some(left);
}
