#ifndef GESTUS_MATH_SORT_H
#define GESTUS_MATH_SORT_H

#include <stdlib.h>

static inline int compare_floats(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

/* Lowest first. None may be NaN. */
static inline void sort_floats(float *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_floats);
}

#endif
