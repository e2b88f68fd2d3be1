/* A large scene does not fit in the cache, so a character's memory is asked for during the step before its own.
 *
 * Each character keeps a list of the cache lines that its steps touch. The processor drops prefetches beyond about
 * twenty at once, so a step works the next character's list off in bursts, at even intervals. A list that is out of
 * date costs only time, since a prefetch reads nothing. */
#ifndef GESTUS_BASE_PREFETCH_H
#define GESTUS_BASE_PREFETCH_H

#include <stddef.h>

enum { CACHE_LINE = 64, LINES_IN_RUN = 4, MOST_PAGES = 26, MOST_RUNS = 72, MOST_LINES = 72 };

/* Zeroed is empty. */
typedef struct {
    size_t page_count, run_count, line_count;
    const char *cursor;            /* into data that each step reads a little further; or NULL */
    const char *pages[MOST_PAGES]; /* a line of each, so that the processor looks them all up together */
    const char *runs[MOST_RUNS];
    const char *lines[MOST_LINES];
} WorkingSet;

/* Starts it again, with the list itself of the set that is worked off next, if that is not NULL. */
void working_set_begin(WorkingSet *set, const WorkingSet *following);

/* What a step needs first is to be added first. What there is no room for is left out. */
void working_set_add(WorkingSet *set, const void *start, size_t bytes);

/* The members of one struct, from `first` to `last`. */
#define WORKING_SET_ADD_MEMBERS(set, first, last)                                                                      \
    working_set_add(set, &(first), (size_t)((const char *)(&(last) + 1) - (const char *)&(first)))

/* What is yet to be asked for, of a working set. Zeroed is nothing. */
typedef struct {
    const WorkingSet *set;
    size_t bursts_left;
} Prefetches;

Prefetches prefetch_begin(const WorkingSet *set);

/* For prefetch_some, `left` may be NULL. */
void prefetch_some(Prefetches *left);
void prefetch_rest(Prefetches *left);

#endif
