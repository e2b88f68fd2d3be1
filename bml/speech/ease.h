/* Small curves for the lips and the face. Unlike fminf and fmaxf, these compile to one instruction. */
#ifndef GESTUS_SPEECH_EASE_H
#define GESTUS_SPEECH_EASE_H

static inline float lesser(float a, float b)
{
    return a < b ? a : b;
}

static inline float greater(float a, float b)
{
    return a > b ? a : b;
}

/* NaN becomes `low`. */
static inline float within(float value, float low, float high)
{
    return lesser(greater(value, low), high);
}

/* From 0 to 1 as `progress` is, starting and ending at rest. Its steepest slope is 1.5. */
static inline float ease(float progress)
{
    float t = within(progress, 0, 1);
    return t * t * (3 - 2 * t);
}

#endif
