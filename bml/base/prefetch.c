#include "bml/base/prefetch.h"

enum { AT_ONCE = 3 };

void prefetch_some(Prefetches *list)
{
    if (list == NULL || list->count < AT_ONCE)
        return;
    list->count -= AT_ONCE;
#pragma GCC unroll 3
    for (size_t i = 0; i < AT_ONCE; i++)
        prefetch_lines(list->runs[list->count + i], LINES_IN_RUN);
}

void prefetch_rest(Prefetches *list)
{
    for (; list->count > 0; list->count--)
        prefetch_lines(list->runs[list->count - 1], LINES_IN_RUN);
}
