#include "bml/body/navigation/path.h"

#include <string.h>

/* Metres: how far before and after its corner a bend reaches at most; the same for each half of a waypoint's; and
 * corners that are nearer than this are rounded as one. */
static const float WIDEST_BEND = 1.1F, WAYPOINT_BEND = 0.5F, ONE_CORNER = 0.6F;

/* As shares of the clearance: how much wider a corner is taken if there is room, and what a bend may cut off. */
static const float BERTH = 0.6F, CUT = 0.12F;

static const float SLOWEST_PACE = 0.2F;

typedef struct {
    const Obstacles *obstacles;
    float clearance;
    float sweep; /* a factor on the size of bends, which is more than 1 for a runner */
} Floor;

static float room_through(const Floor *floor, const vec2s *points, int count)
{
    float room = floor->clearance;
    for (int i = 0; i + 1 < count; i++)
        room = obstacles_room_along(floor->obstacles, points[i], points[i + 1], room);
    return room;
}

static float room_round(const Floor *floor, const Corner *corner)
{
    return room_through(floor, (vec2s[]){corner[-1].at, corner->at, corner[1].at}, 3);
}

static void remove_corner(Outline *outline, int index)
{
    outline->count--;
    memmove(&outline->corners[index], &outline->corners[index + 1], (size_t)(outline->count - index) * sizeof(Corner));
}

/* Two corners close together that turn the same way become one, where their outer lines meet. */
static void join_corners(Outline *outline, const Floor *floor)
{
    for (int i = 1; i + 2 < outline->count; i++) {
        Corner *a = &outline->corners[i], *b = a + 1;
        vec2s in = floor_direction(a[-1].at, a->at), out = floor_direction(b->at, b[1].at);
        vec2s between = glms_vec2_sub(b->at, a->at);
        if (a->waypoint > 0 || b->waypoint > 0 || glms_vec2_norm(between) > ONE_CORNER ||
            glms_vec2_dot(in, out) < -0.3F || glms_vec2_cross(in, between) * glms_vec2_cross(between, out) <= 1e-6F)
            continue;
        vec2s joined = floor_moved(a->at, in, glms_vec2_cross(between, out) / glms_vec2_cross(in, out));
        if (room_through(floor, (vec2s[]){a->at, joined, b->at}, 3) < floor->clearance - 0.01F)
            continue;
        a->at = joined;
        remove_corner(outline, i-- + 1);
    }
}

/* The shortest way hugs each obstacle. People give it a berth, which also leaves room for a wide bend. */
static void widen_corners(Outline *outline, const Floor *floor)
{
    for (Corner *corner = outline->corners + 1; corner + 1 < outline->corners + outline->count; corner++) {
        vec2s at = corner->at;
        vec2s outward = glms_vec2_add(floor_direction(corner[-1].at, at), floor_direction(corner[1].at, at));
        float room = room_round(floor, corner);
        if (corner->waypoint > 0 || room < floor->clearance - 0.01F)
            continue;
        for (int half = 2; half >= 0; half--) {
            corner->at = floor_moved(at, glms_vec2_normalize(outward), BERTH * floor->clearance * (float)half / 2);
            if (half == 0 || room_round(floor, corner) >= room - 0.002F)
                break;
        }
    }
}

static void add_point(Path *path, vec2s at)
{
    if (glms_vec2_distance(path->points[path->count - 1].at, at) > 2e-3F)
        path->points[path->count++] = (PathPoint){.at = at};
}

/* With points at which the pace can be full, between slower ends. */
static void add_straight(Path *path, vec2s to)
{
    vec2s from = path->points[path->count - 1].at, direction = floor_direction(from, to);
    float length = glms_vec2_distance(from, to), ramp = glm_min(length / 3, 1);
    if (length > 0.6F) {
        add_point(path, floor_moved(from, direction, ramp));
        add_point(path, floor_moved(to, direction, -ramp));
    }
    add_point(path, to);
}

/* A parabola that leaves the line from `before` to `corner` and joins that to `after`, `reach` from the corner. */
static void draw_bend(vec2s before, vec2s corner, vec2s after, float reach, vec2s *points)
{
    vec2s back = floor_direction(corner, before), on = floor_direction(corner, after);
    for (int i = 0; i < BEND_POINTS; i++) {
        float u = (float)i / (BEND_POINTS - 1);
        points[i] = floor_moved(floor_moved(corner, back, reach * (1 - u) * (1 - u)), on, reach * u * u);
    }
}

/* A waypoint is passed through, and not cut off: it lies between two bends, on a line that halves its turn. */
static int draw_corner(const Corner *corner, float reach, vec2s *points)
{
    vec2s before = corner[-1].at, after = corner[1].at;
    if (corner->waypoint == 0) {
        draw_bend(before, corner->at, after, reach, points);
        return BEND_POINTS;
    }
    vec2s in = floor_direction(before, corner->at), through = glms_vec2_add(in, floor_direction(corner->at, after));
    through = glms_vec2_norm(through) > 0.01F ? glms_vec2_normalize(through) : floor_left_of(in);
    draw_bend(before, floor_moved(corner->at, through, -reach), corner->at, reach, points);
    draw_bend(corner->at, floor_moved(corner->at, through, reach), after, reach, points + BEND_POINTS - 1);
    return 2 * BEND_POINTS - 1;
}

/* As wide as the lines on either side are long, and as the obstacles allow. */
static void add_corner(Path *path, const Floor *floor, const Corner *corner, bool is_last)
{
    vec2s points[2 * BEND_POINTS + 1] = {path->points[path->count - 1].at};
    Corner own[] = {{points[0], 0}, corner[0], corner[1]};
    float before = glms_vec2_distance(points[0], corner->at), after = glms_vec2_distance(corner->at, corner[1].at);
    float reach = glm_min(path->count == 1 ? 0.8F * before : before, (is_last ? 0.8F : 0.5F) * after);
    vec2s turn = glms_vec2_sub(floor_direction(corner->at, corner[1].at), floor_direction(points[0], corner->at));
    reach = corner->waypoint > 0 ? glm_min(reach / 2, floor->sweep * WAYPOINT_BEND * (1 - 0.2F * glms_vec2_norm(turn)))
                                 : glm_min(reach, floor->sweep * WIDEST_BEND);
    float needed = room_round(floor, &own[1]) * (1 - CUT);
    int count = 0;
    for (int attempt = 0; attempt < 8; attempt++, reach *= 0.7F) {
        count = draw_corner(&own[1], attempt < 7 ? reach : 0, points + 1);
        points[count + 1] = corner[1].at;
        if (room_through(floor, points, count + 2) >= needed)
            break;
    }
    add_straight(path, points[1]);
    for (int i = 1; i < count; i++) {
        add_point(path, points[i + 1]);
        if (corner->waypoint > 0 && i == BEND_POINTS - 1)
            path->waypoints[corner->waypoint - 1] = path->count - 1;
    }
}

static float speed_in_bend(const PathPoint *point, const Agility *agility)
{
    vec2s in = glms_vec2_sub(point->at, point[-1].at), out = glms_vec2_sub(point[1].at, point->at);
    float turn = fabsf(arc_tangent(glms_vec2_cross(in, out), glms_vec2_dot(in, out)));
    float radius = glm_min(glms_vec2_norm(in), glms_vec2_norm(out)) / (turn + 1e-6F);
    return turn < 0.02F ? agility->speed : glm_min(sqrtf(agility->acceleration * radius), agility->turn_speed * radius);
}

static float pace_after(const PathPoint *from, const PathPoint *to, const Agility *agility)
{
    float gained = 2 * agility->acceleration * glms_vec2_distance(from->at, to->at);
    return glm_min(to->pace, sqrtf(from->pace * from->pace + gained / (agility->speed * agility->speed)));
}

static void set_paces(Path *path, const Agility *agility)
{
    PathPoint *first = path->points, *last = first + path->count - 1;
    first->pace = last->pace = 1;
    for (PathPoint *point = first + 1; point < last; point++)
        point->pace = glm_clamp(speed_in_bend(point, agility) / agility->speed, SLOWEST_PACE, 1);
    for (PathPoint *point = first; point < last; point++)
        point[1].pace = pace_after(point, point + 1, agility);
    last->left = 0;
    for (PathPoint *point = last; point > first; point--) {
        point[-1].pace = pace_after(point, point - 1, agility);
        point[-1].left = point->left + 2 * glms_vec2_distance(point[-1].at, point->at) / (point[-1].pace + point->pace);
    }
}

bool path_plan(Path *path, Obstacles *obstacles, const Journey *journey, const Agility *agility)
{
    Outline outline;
    bool found = outline_find(&outline, obstacles, journey);
    path->points[0] = (PathPoint){journey->from, 1, 0};
    path->count = 1;
    path->displaced = found && outline.displaced;
    memset(path->waypoints, 0, sizeof path->waypoints);
    if (!found)
        return false;
    Floor floor = {obstacles, journey->clearance, glm_clamp(agility->speed, 1, 2.5F)};
    join_corners(&outline, &floor);
    widen_corners(&outline, &floor);
    for (int i = 1; i + 1 < outline.count; i++)
        add_corner(path, &floor, &outline.corners[i], i + 2 == outline.count);
    const Corner *end = &outline.corners[outline.count - 1];
    if (outline.count > 2)
        add_straight(path, end->at);
    else
        add_point(path, end->at);
    if (end->waypoint > 0)
        path->waypoints[end->waypoint - 1] = path->count - 1;
    set_paces(path, agility);
    return true;
}

static float along_segment(const PathPoint *from, vec2s point)
{
    return glms_vec2_dot(glms_vec2_sub(point, from->at), floor_direction(from->at, from[1].at));
}

static float distance_from_segment(const PathPoint *from, vec2s point)
{
    float along = glm_clamp(along_segment(from, point), 0, glms_vec2_distance(from->at, from[1].at));
    return glms_vec2_distance(point, floor_moved(from->at, floor_direction(from->at, from[1].at), along));
}

/* The nearest of those that begin within `ahead`. Later ones win a tie, or it would never get round a hairpin. */
static const PathPoint *find_segment(const PathPoint *from, const PathPoint *last, vec2s point, float ahead)
{
    const PathPoint *nearest = from;
    float least = INFINITY, window = ahead + (from < last ? glm_max(along_segment(from, point), 0) : 0);
    for (; from < last && window >= 0; from++) {
        float distance = distance_from_segment(from, point);
        nearest = distance < least + 0.005F ? from : nearest;
        least = glm_min(least, distance);
        window -= glms_vec2_distance(from->at, from[1].at);
    }
    return nearest;
}

PathPoint path_follow(const Path *path, int *segment, vec2s point, float ahead)
{
    const PathPoint *last = path->points + path->count - 1;
    const PathPoint *from = find_segment(path->points + *segment, last, point, ahead);
    *segment = (int)(from - path->points);
    if (from + 1 >= last)
        return (PathPoint){last->at, (from->pace + last->pace) / 2,
                           2 * glms_vec2_distance(point, last->at) / (from->pace + last->pace)};
    float along = along_segment(from, point), length = glms_vec2_distance(from->at, from[1].at);
    PathPoint aim = {.pace = glm_lerp(from->pace, from[1].pace, glm_clamp_zo(along / length))};
    aim.left = from[1].left + 2 * (length - along) / (aim.pace + from[1].pace);
    for (ahead += glm_max(along, 0); from + 1 < last && ahead > length; from++) {
        ahead -= length;
        length = glms_vec2_distance(from[1].at, from[2].at);
    }
    aim.at = glms_vec2_lerp(from->at, from[1].at, glm_min(ahead / length, 1));
    return aim;
}
