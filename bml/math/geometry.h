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

/* The angles of two directions, each to the left and then up. */
LANE_INLINE Lanes angles_of(vec3s a, vec3s b)
{
    Lanes level = lanes_sqrt((Lanes){0, a.x * a.x + a.z * a.z, 0, b.x * b.x + b.z * b.z});
    return lanes_atan2((Lanes){a.x, a.y, b.x, b.y}, level + (Lanes){a.z, 0, b.z, 0});
}

static inline float yaw_of(vec3s direction)
{
    return arc_tangent(direction.x, direction.z);
}

static inline float pitch_of(vec3s direction)
{
    return angles_of(direction, direction)[1];
}

/* From the halves of a yaw in one lane, and of a pitch in the next. */
LANE_INLINE versors rotation_from_halves(Halves halves, int lane)
{
    Lanes s = halves.sine, c = halves.cosine;
    versors rotation;
    lanes_store(rotation.raw, (Lanes){c[lane], s[lane], s[lane], c[lane]} * (Lanes){-1, 1, 1, 1} *
                                  (Lanes){s[lane + 1], c[lane + 1], s[lane + 1], c[lane + 1]});
    return rotation;
}

/* Takes +Z to the direction with those angles. */
LANE_INLINE versors rotation_toward(float yaw, float pitch)
{
    return rotation_from_halves(halves_of((Lanes){angle_near(yaw, 0), pitch, 0, 0}), 0);
}

LANE_INLINE vec3s direction_toward(float yaw, float pitch)
{
    Halves halves = halves_of((Lanes){angle_near(yaw, 0), pitch, 0, 0});
    Lanes sine = 2 * halves.sine * halves.cosine, cosine = 1 - 2 * halves.sine * halves.sine;
    return xyz(sine[0] * cosine[1], sine[1], cosine[0] * cosine[1]);
}

/* The turn about the vertical, within half a turn of `near`. */
static inline float heading_of(versors hips, float near)
{
    bool upside_down = hips.y * hips.y + hips.w * hips.w < 0.05F;
    return upside_down ? near : angle_near(2 * arc_tangent(hips.y, hips.w), near);
}

#endif
