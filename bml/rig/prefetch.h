/* A large scene does not fit in the cache, so each character's memory is asked for while the one before is stepped. */
#ifndef GESTUS_RIG_PREFETCH_H
#define GESTUS_RIG_PREFETCH_H

#include <stddef.h>

enum { CACHE_LINE = 64, PAGE_BYTES = 4096 };

/* The first level can wait for few lines at once, and a burst of requests for it stalls or is lost. */
enum { FOR_READING = 0, INTO_SECOND_LEVEL = 2 };

/* Reads nothing and changes nothing. GCC knows that too, and would drop a call that it had not inlined. */
static inline __attribute__((always_inline)) void prefetch(const void *start, size_t bytes)
{
#pragma GCC unroll 64
    for (size_t at = 0; at < bytes; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + at, FOR_READING, INTO_SECOND_LEVEL);
    __builtin_prefetch((const char *)start + bytes - 1, FOR_READING, INTO_SECOND_LEVEL);
    __asm__ volatile("");
}

/* One line of each page, so that the processor knows where they all are. */
static inline __attribute__((always_inline)) void prefetch_pages(const void *start, size_t bytes)
{
#pragma GCC unroll 8
    for (size_t at = 0; at < bytes; at += PAGE_BYTES)
        __builtin_prefetch((const char *)start + at, FOR_READING, INTO_SECOND_LEVEL);
    prefetch((const char *)start + bytes, 0); /* the last byte, whose page the stride may miss */
}

/* The members of a struct from `first` up to `end`. */
#define PREFETCH_MEMBERS(Type, pointer, first, end)                                                                    \
    prefetch(&(pointer)->first, offsetof(Type, end) - offsetof(Type, first)) // NOLINT(bugprone-macro-parentheses)

#endif
