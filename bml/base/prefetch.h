/* A large scene does not fit in the cache, so a character's memory is asked for during the steps before its own.
 *
 * A pointer can be followed only once it has arrived, so each module takes a `depth`: 0 asks for its own struct, 1 for
 * what that points to, and so on. */
#ifndef GESTUS_BASE_PREFETCH_H
#define GESTUS_BASE_PREFETCH_H

#include <stddef.h>

enum { PREFETCH_DEPTHS = 6 };

/* It reads nothing and changes nothing. GCC knows that too, and would drop a call that it had not inlined. */
static inline __attribute__((always_inline)) void prefetch(const void *start, size_t bytes)
{
    enum { CACHE_LINE = 64, INTO_SECOND_LEVEL = 2 };
    for (size_t at = 0; at < bytes; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + at, 0, INTO_SECOND_LEVEL);
    __builtin_prefetch((const char *)start + bytes - 1, 0, INTO_SECOND_LEVEL);
    __asm__ volatile("");
}

#endif
