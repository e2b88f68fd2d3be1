/* What stands on the floor, as seen from above. A point of the floor is (x, z), in metres. */
#ifndef GESTUS_BODY_NAVIGATION_OBSTACLES_H
#define GESTUS_BODY_NAVIGATION_OBSTACLES_H

#include "bml/math/geometry.h"

#include <stdint.h>

/* Of more, a path heeds the nearest, and is planned again on the way. */
enum { MOST_OBSTACLES = 256 };

static inline vec2s floor_point(vec3s point)
{
    return (vec2s){{point.x, point.z}};
}

static inline vec2s floor_moved(vec2s point, vec2s direction, float distance)
{
    return (vec2s){{point.x + direction.x * distance, point.y + direction.y * distance}};
}

static inline vec2s floor_ahead(float yaw)
{
    return floor_point(direction_toward(yaw, 0));
}

static inline vec2s floor_left_of(vec2s ahead)
{
    return (vec2s){{ahead.y, -ahead.x}};
}

static inline vec2s floor_direction(vec2s from, vec2s to)
{
    return glms_vec2_normalize(glms_vec2_sub(to, from));
}

static inline float floor_yaw(vec2s direction)
{
    return arc_tangent(direction.x, direction.y);
}

/* A rectangle, grown by `rounding`. With no size it is a circle. */
typedef struct {
    vec2s centre, ahead; /* `ahead` is its own +Z */
    vec2s half;
    float rounding;
    float reach, remoteness; /* obstacles_offer sets these: the radius of the circle round it, and how far that is */
} Obstacle;

typedef struct {
    vec2s near; /* where the body is */
    int count;
    Obstacle items[MOST_OBSTACLES];
} Obstacles;

void obstacles_offer(Obstacles *obstacles, Obstacle obstacle);

/* From its edge; negative inside it. */
float obstacle_distance(const Obstacle *obstacle, vec2s point);

/* The distance from a point, or from a segment, to the nearest of them; or `enough` if that is less. */
float obstacles_room_at(const Obstacles *obstacles, vec2s point, float enough);
float obstacles_room_along(const Obstacles *obstacles, vec2s from, vec2s to, float enough);

/* The index of the first that the segment passes within `clearance` of, or -1. */
int obstacles_first_hit(const Obstacles *obstacles, vec2s from, vec2s to, float clearance);

/* Changes when any comes, goes or moves within the box from `low` to `high`. */
uint64_t obstacles_signature(const Obstacles *obstacles, vec2s low, vec2s high);

#endif
