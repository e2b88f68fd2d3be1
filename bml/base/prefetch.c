#include "bml/base/prefetch.h"

enum { AT_ONCE = 28 };

void prefetch_some(Prefetches *list)
{
    if (list == NULL || list->count < AT_ONCE)
        return;
    list->count -= AT_ONCE;
#pragma GCC unroll 28
    for (size_t i = 0; i < AT_ONCE; i++)
        __builtin_prefetch(list->lines[list->count + i], 0, INTO_SECOND_LEVEL);
}

void prefetch_rest(Prefetches *list)
{
    for (; list->count > 0; list->count--)
        __builtin_prefetch(list->lines[list->count - 1], 0, INTO_SECOND_LEVEL);
}
