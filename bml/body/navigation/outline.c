#include "bml/body/navigation/outline.h"

#include "bml/body/navigation/search.h"

/* As shares of the clearance: the room in which a body can stand at all, that at which it stands to use a thing, and
 * that with which it edges through a gap if there is no other way. */
static const float STANDING_ROOM = 0.5F, STAND_OFF = 0.85F, NARROW = 0.6F;

/* Directions in which room is looked for, and steps in each. */
enum { RAYS = 16, MOST_STEPS = 40 };

/* Rays are square to the nearest obstacle, since gaps run along its sides. */
static float yaw_of_nearest(const Obstacles *obstacles, vec2s point)
{
    const Obstacle *nearest = obstacles->items;
    for (const Obstacle *each = nearest; each < obstacles->items + obstacles->count; each++)
        nearest = obstacle_distance(each, point) < obstacle_distance(nearest, point) ? each : nearest;
    return floor_yaw(nearest->ahead);
}

/* How far along a ray there is first this much room; INFINITY if it is not within `most`. */
static float distance_to_room(const Obstacles *obstacles, vec2s point, vec2s ray, float wanted, float most)
{
    float distance = 0;
    for (int step = 0; step < MOST_STEPS && distance < most; step++) {
        float lacking = wanted - obstacles_room_at(obstacles, floor_moved(point, ray, distance), wanted);
        if (lacking <= 0)
            return distance;
        distance += glm_max(lacking + 0.002F, 0.1F * distance + 0.01F);
    }
    return INFINITY;
}

/* The nearest place with this much room, by preference towards `other`. With `walked`, the way there must be open. */
static bool find_room(const Obstacles *obstacles, vec2s *point, vec2s other, float wanted, bool walked)
{
    float room = obstacles_room_at(obstacles, *point, wanted), least = INFINITY;
    if (room >= wanted)
        return true;
    float yaw = yaw_of_nearest(obstacles, *point), apart = glms_vec2_distance(*point, other);
    vec2s best = *point;
    for (int i = 0; i < RAYS; i++) {
        vec2s ray = floor_ahead(yaw + (float)i * 2 * GLM_PIf / RAYS);
        float distance = distance_to_room(obstacles, *point, ray, wanted, least / 2);
        if (!isfinite(distance))
            continue;
        vec2s place = floor_moved(*point, ray, distance);
        float cost = 3 * distance + glms_vec2_distance(place, other) - apart;
        if (cost < least && (!walked || obstacles_room_along(obstacles, *point, place, room) > 0.9F * room)) {
            least = cost;
            best = place;
        }
    }
    *point = best;
    return isfinite(least);
}

static bool add_corner(Outline *outline, vec2s at, int waypoint)
{
    Corner *last = &outline->corners[outline->count - 1];
    if (glms_vec2_distance(last->at, at) < 1e-3F)
        last->waypoint = waypoint > 0 ? waypoint : last->waypoint;
    else if (outline->count < MOST_CORNERS)
        outline->corners[outline->count++] = (Corner){at, waypoint};
    else
        return false;
    return true;
}

/* An end that is close to an obstacle is joined by a straight line to a place that has the whole clearance. */
static bool add_detour(Outline *outline, const Obstacles *obstacles, vec2s to, float clearance)
{
    vec2s from = outline->corners[outline->count - 1].at, out = from, in = to, corners[MOST_CORNERS];
    if (!find_room(obstacles, &out, to, clearance + 0.01F, true) ||
        !find_room(obstacles, &in, from, clearance + 0.01F, true))
        return false;
    int count = search_corners(obstacles, out, in, clearance, corners, MOST_CORNERS - outline->count - 3);
    if (count < 0 || outline->count + count + 3 > MOST_CORNERS)
        return false;
    add_corner(outline, out, 0);
    for (int i = 0; i < count; i++)
        add_corner(outline, corners[i], 0);
    return add_corner(outline, in, 0);
}

static bool add_leg(Outline *outline, const Obstacles *obstacles, vec2s to, float clearance, int waypoint)
{
    vec2s from = outline->corners[outline->count - 1].at;
    float at_ends = obstacles_room_at(obstacles, from, obstacles_room_at(obstacles, to, clearance));
    if (at_ends <= 0)
        return false;
    bool straight = obstacles_room_along(obstacles, from, to, clearance) >= glm_max(at_ends - 0.01F, at_ends / 2);
    return (straight || add_detour(outline, obstacles, to, clearance) ||
            add_detour(outline, obstacles, to, NARROW * clearance)) &&
           add_corner(outline, to, waypoint);
}

/* Ends it where it first comes within `radius` of the target, after its last waypoint. */
static void stop_short(Outline *outline, vec2s target, float radius)
{
    int first = outline->count - 1;
    while (first > 0 && outline->corners[first].waypoint == 0)
        first--;
    for (int i = first; i + 1 < outline->count; i++) {
        vec2s from = outline->corners[i].at, to = outline->corners[i + 1].at, direction = floor_direction(from, to);
        vec2s away = glms_vec2_sub(target, from);
        float aside = glms_vec2_cross(away, direction), length = glms_vec2_distance(from, to);
        float along = glms_vec2_dot(away, direction) - sqrtf(glm_max(radius * radius - aside * aside, 0));
        bool inside = glms_vec2_norm(away) <= radius;
        if (!inside && (fabsf(aside) > radius || along < 0 || along > length))
            continue;
        outline->count = i + 1;
        add_corner(outline, inside ? from : floor_moved(from, direction, along), 0);
        return;
    }
}

static void leave_out_those_round(Obstacles *obstacles, vec2s point)
{
    int kept = 0;
    for (int i = 0; i < obstacles->count; i++)
        if (obstacle_distance(&obstacles->items[i], point) > 0)
            obstacles->items[kept++] = obstacles->items[i];
    obstacles->count = kept;
}

/* Returns whether it had to be moved. */
static bool make_standable(const Obstacles *obstacles, vec2s *point, vec2s from, float clearance)
{
    if (obstacles_room_at(obstacles, *point, clearance) >= STANDING_ROOM * clearance)
        return false;
    find_room(obstacles, point, from, STAND_OFF * clearance, false);
    return true;
}

bool outline_find(Outline *outline, Obstacles *obstacles, const Journey *journey)
{
    leave_out_those_round(obstacles, journey->from);
    outline->corners[0] = (Corner){journey->from, 0};
    outline->count = 1;
    for (int i = 0; i < journey->waypoint_count; i++) {
        vec2s waypoint = journey->waypoints[i];
        if (obstacles_room_at(obstacles, waypoint, journey->clearance) < journey->clearance)
            find_room(obstacles, &waypoint, outline->corners[outline->count - 1].at, 1.2F * journey->clearance, false);
        if (!add_leg(outline, obstacles, waypoint, journey->clearance, i + 1))
            return false;
    }
    vec2s last = outline->corners[outline->count - 1].at, end = journey->target;
    float apart = glms_vec2_distance(last, end);
    outline->displaced = !journey->squeezes && make_standable(obstacles, &end, last, journey->clearance);
    if (apart > journey->short_by && !add_leg(outline, obstacles, end, journey->clearance, 0)) {
        /* What is walled in may still be come near to. */
        end = floor_moved(journey->target, floor_direction(journey->target, last), journey->short_by);
        make_standable(obstacles, &end, last, journey->clearance);
        return journey->short_by > 0 && glms_vec2_distance(end, journey->target) < 1.5F * journey->short_by &&
               add_leg(outline, obstacles, end, journey->clearance, 0);
    }
    if (journey->short_by > 0)
        stop_short(outline, journey->target, journey->short_by);
    return true;
}
