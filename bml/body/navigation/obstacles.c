#include "bml/body/navigation/obstacles.h"

/* A full list is a heap, with the most remote first. */
static void sift_down(Obstacle *heap, int at)
{
    Obstacle sinking = heap[at];
    for (int child; (child = 2 * at + 1) < MOST_OBSTACLES; at = child) {
        child += child + 1 < MOST_OBSTACLES && heap[child + 1].remoteness > heap[child].remoteness;
        if (heap[child].remoteness <= sinking.remoteness)
            break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

void obstacles_offer(Obstacles *obstacles, Obstacle obstacle)
{
    obstacle.reach = glms_vec2_norm(obstacle.half) + obstacle.rounding;
    obstacle.remoteness = glms_vec2_distance(obstacles->near, obstacle.centre) - obstacle.reach;
    if (obstacles->count < MOST_OBSTACLES) {
        obstacles->items[obstacles->count++] = obstacle;
        for (int at = MOST_OBSTACLES / 2; obstacles->count == MOST_OBSTACLES && at-- > 0;)
            sift_down(obstacles->items, at);
    } else if (obstacle.remoteness < obstacles->items[0].remoteness) {
        obstacles->items[0] = obstacle;
        sift_down(obstacles->items, 0);
    }
}

static vec2s local_point(const Obstacle *obstacle, vec2s point)
{
    vec2s from = glms_vec2_sub(point, obstacle->centre);
    return (vec2s){{glms_vec2_dot(from, floor_left_of(obstacle->ahead)), glms_vec2_dot(from, obstacle->ahead)}};
}

static float distance_to_rectangle(vec2s half, vec2s point)
{
    float x = fabsf(point.x) - half.x, y = fabsf(point.y) - half.y;
    return x > 0 && y > 0 ? sqrtf(x * x + y * y) : glm_max(x, y);
}

float obstacle_distance(const Obstacle *obstacle, vec2s point)
{
    return distance_to_rectangle(obstacle->half, local_point(obstacle, point)) - obstacle->rounding;
}

typedef struct {
    vec2s from, direction;
    float length;
} Segment;

static Segment segment_between(vec2s from, vec2s to)
{
    float length = glms_vec2_distance(from, to);
    return (Segment){from, length > 1e-6F ? glms_vec2_scale(glms_vec2_sub(to, from), 1 / length) : (vec2s){{1, 0}},
                     length};
}

static inline float squared_distance(const Segment *segment, vec2s point)
{
    float x = point.x - segment->from.x, y = point.y - segment->from.y;
    float along = x * segment->direction.x + y * segment->direction.y;
    float aside = x * segment->direction.y - y * segment->direction.x;
    float beyond = along < 0 ? along : along > segment->length ? along - segment->length : 0;
    return aside * aside + beyond * beyond;
}

static inline bool passes_near(const Segment *segment, const Obstacle *obstacle, float distance)
{
    return squared_distance(segment, obstacle->centre) < (obstacle->reach + distance) * (obstacle->reach + distance);
}

/* How far along the segment it enters the rectangle; INFINITY if it does not. */
static float entry_into(const Segment *segment, vec2s half)
{
    float enters = 0, leaves = segment->length;
    for (int axis = 0; axis < 2; axis++) {
        float from = segment->from.raw[axis], rate = segment->direction.raw[axis];
        if (fabsf(rate) < 1e-6F && fabsf(from) > half.raw[axis])
            return INFINITY;
        if (fabsf(rate) < 1e-6F)
            continue;
        float a = (-half.raw[axis] - from) / rate, b = (half.raw[axis] - from) / rate;
        enters = glm_max(enters, glm_min(a, b));
        leaves = glm_min(leaves, glm_max(a, b));
    }
    return enters <= leaves ? enters : INFINITY;
}

static Segment local_segment(const Obstacle *obstacle, const Segment *segment)
{
    vec2s direction = {{glms_vec2_dot(segment->direction, floor_left_of(obstacle->ahead)),
                        glms_vec2_dot(segment->direction, obstacle->ahead)}};
    return (Segment){local_point(obstacle, segment->from), direction, segment->length};
}

/* If they do not cross, the nearest pair of points has an end of the segment or a corner of the rectangle. */
static float distance_of_local(const Obstacle *obstacle, const Segment *local)
{
    vec2s half = obstacle->half;
    if (isfinite(entry_into(local, half)))
        return -obstacle->rounding;
    float squared = INFINITY;
    for (int corner = 0; corner < 4; corner++)
        squared = glm_min(
            squared, squared_distance(local, (vec2s){{corner & 1 ? half.x : -half.x, corner & 2 ? half.y : -half.y}}));
    float ends = glm_min(distance_to_rectangle(half, local->from),
                         distance_to_rectangle(half, floor_moved(local->from, local->direction, local->length)));
    return glm_min(sqrtf(squared), ends) - obstacle->rounding;
}

float obstacles_room_at(const Obstacles *obstacles, vec2s point, float enough)
{
    for (const Obstacle *each = obstacles->items; each < obstacles->items + obstacles->count; each++)
        if (glms_vec2_distance2(point, each->centre) < (each->reach + enough) * (each->reach + enough))
            enough = glm_min(enough, obstacle_distance(each, point));
    return enough;
}

float obstacles_room_along(const Obstacles *obstacles, vec2s from, vec2s to, float enough)
{
    Segment segment = segment_between(from, to);
    for (const Obstacle *each = obstacles->items; each < obstacles->items + obstacles->count; each++)
        if (passes_near(&segment, each, enough)) {
            Segment local = local_segment(each, &segment);
            enough = glm_min(enough, distance_of_local(each, &local));
        }
    return enough;
}

int obstacles_first_hit(const Obstacles *obstacles, vec2s from, vec2s to, float clearance)
{
    Segment segment = segment_between(from, to);
    int first = -1;
    vec2s across = floor_left_of(segment.direction);
    float line = glms_vec2_dot(from, across);
    for (int i = 0; i < obstacles->count; i++) {
        const Obstacle *each = &obstacles->items[i];
        /* The first test settles most, and costs far less than the second. */
        if (fabsf(glms_vec2_dot(each->centre, across) - line) > each->reach + clearance ||
            !passes_near(&segment, each, clearance))
            continue;
        Segment local = local_segment(each, &segment);
        float entry = entry_into(&local, glms_vec2_adds(each->half, each->rounding + clearance));
        if (!isfinite(entry) || distance_of_local(each, &local) >= clearance)
            continue;
        first = i;
        segment.length = glm_min(segment.length, entry + each->rounding + clearance);
    }
    return first;
}

uint64_t obstacles_signature(const Obstacles *obstacles, vec2s low, vec2s high)
{
    uint64_t signature = 0;
    for (const Obstacle *each = obstacles->items; each < obstacles->items + obstacles->count; each++) {
        if (glms_vec2_distance(each->centre, glms_vec2_maxv(low, glms_vec2_minv(high, each->centre))) > each->reach)
            continue;
        const float measures[] = {each->centre.x, each->centre.y, each->ahead.x * each->half.x,
                                  each->ahead.y * each->half.y, each->reach};
        uint64_t own = 1;
        for (size_t i = 0; i < sizeof measures / sizeof *measures; i++)
            own = (own + (uint64_t)(int64_t)roundf(25 * measures[i])) * 0x9E3779B97F4A7C15U;
        signature += own ^ own >> 29;
    }
    return signature;
}
