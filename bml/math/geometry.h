/* Points, angles and soft limits. Angles are radians. */
#ifndef GESTUS_MATH_GEOMETRY_H
#define GESTUS_MATH_GEOMETRY_H

#include "bml/math/lanes.h"

#define DEGREES (GLM_PIf / 180)

static inline vec3s xyz(float x, float y, float z)
{
    return (vec3s){{x, y, z}};
}

static inline vec3s moved(vec3s point, vec3s direction, float distance)
{
    return glms_vec3_add(point, glms_vec3_scale(direction, distance));
}

static inline float within(float value, float bound)
{
    return glm_clamp(value, -bound, bound);
}

/* The same angle, within half a turn of `near`. */
static inline float angle_near(float angle, float near)
{
    if (fabsf(angle - near) < 3)
        return angle;
    return angle - 2 * GLM_PIf * floorf((angle - near) / (2 * GLM_PIf) + 0.5F);
}

static inline versors rotation_yaw(float angle)
{
    return rotation_by(0, angle_near(angle, 0), 0);
}

/* The lesser of two values, with the corner rounded where they are within `width` of each other. */
static inline float soft_min(float a, float b, float width)
{
    float overlap = glm_max(width - fabsf(a - b), 0);
    return glm_min(a, b) - overlap * overlap / (4 * width);
}

static inline float soft_clamp(float value, float low, float high, float width)
{
    return -soft_min(-soft_min(value, high, width), -low, width);
}

LANE_INLINE Lanes lanes_soft_min(Lanes a, Lanes b, Lanes width)
{
    Lanes overlap = lanes_max(width - lanes_abs(a - b), lanes_of(0));
    return lanes_min(a, b) - overlap * overlap * (0.25F / width);
}

LANE_INLINE Lanes lanes_soft_clamp(Lanes value, Lanes low, Lanes high, Lanes width)
{
    return -lanes_soft_min(-lanes_soft_min(value, high, width), -low, width);
}

#endif
