/* Clamps and easing curves. Unlike fminf and fmaxf, these compile to one instruction. */
#ifndef GESTUS_MATH_EASING_H
#define GESTUS_MATH_EASING_H

static inline float lesser(float a, float b)
{
    return a < b ? a : b;
}

static inline float greater(float a, float b)
{
    return a > b ? a : b;
}

/* NaN becomes `low`. */
static inline float clamp(float value, float low, float high)
{
    return lesser(greater(value, low), high);
}

/* From 0 to 1 as `progress` is, starting and ending at rest. Its steepest slope is 1.5. */
static inline float ease(float progress)
{
    float t = clamp(progress, 0, 1);
    return t * t * (3 - 2 * t);
}

#endif
