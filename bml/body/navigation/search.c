/* A* over the vertices of an octagon round each obstacle. The visibility graph is never built: from each vertex it
 * looks towards the goal, and then past either side of whatever is in the way. */
#include "bml/body/navigation/search.h"

enum { SIDES = 8, START = SIDES * MOST_OBSTACLES, GOAL, NODES };

/* Metres by which an octagon stands off, so that rounding never has its own edges hit its obstacle. */
static const float MARGIN = 0.005F;

/* A way that is a little longer than the shortest is found much sooner. */
static const float EAGERNESS = 1.2F;

typedef enum { NODE_NEW, NODE_OPEN, NODE_CLOSED } NodeState;

typedef struct {
    const Obstacles *obstacles;
    float clearance;
    vec2s points[NODES]; /* those of an obstacle are set when it is first seen */
    uint8_t states[NODES];
    int16_t parents[NODES], open[NODES];
    float costs[NODES], estimates[NODES];
    int open_count;
    int16_t seen_from[MOST_OBSTACLES]; /* the node, plus 1, that last looked past each */
    int16_t sights[2 * MOST_OBSTACLES + 3];
    int sight_count;
} Search;

static void place_vertices(Search *search, int index)
{
    static const float T = 0.41421356F;
    static const vec2s OCTAGON[SIDES] = {{{1, T}},   {{T, 1}},   {{-T, 1}}, {{-1, T}},
                                         {{-1, -T}}, {{-T, -1}}, {{T, -1}}, {{1, -T}}};
    const Obstacle *obstacle = &search->obstacles->items[index];
    for (int i = 0; i < SIDES; i++) {
        vec2s out = glms_vec2_scale(OCTAGON[i], obstacle->rounding + search->clearance + MARGIN);
        vec2s aside =
            floor_moved(obstacle->centre, floor_left_of(obstacle->ahead), out.x + copysignf(obstacle->half.x, out.x));
        search->points[SIDES * index + i] =
            floor_moved(aside, obstacle->ahead, out.y + copysignf(obstacle->half.y, out.y));
    }
}

/* Adds the two vertices that bound an obstacle as it is seen from `node`: those at which its sides turn from facing the
 * eye to facing away. An eye on the octagon, or inside it, takes the sides that it is nearest to facing. */
static void look_past(Search *search, int node, int obstacle)
{
    if (search->seen_from[obstacle] == node + 1)
        return;
    if (search->seen_from[obstacle] == 0)
        place_vertices(search, obstacle);
    search->seen_from[obstacle] = (int16_t)(node + 1);
    vec2s eye = search->points[node], to[SIDES];
    for (int i = 0; i < SIDES; i++)
        to[i] = glms_vec2_sub(search->points[SIDES * obstacle + i], eye);
    float beyond[SIDES], most = -INFINITY;
    for (int i = 0; i < SIDES; i++) {
        beyond[i] = glms_vec2_cross(floor_direction(to[i], to[(i + 1) % SIDES]), to[i]);
        most = glm_max(most, beyond[i]);
    }
    float facing = glm_min(most, 0) - MARGIN / 2;
    for (int i = 0, found = 0; i < SIDES && found < 2; i++)
        if ((beyond[i] > facing) != (beyond[(i + SIDES - 1) % SIDES] > facing)) {
            search->sights[search->sight_count++] = (int16_t)(SIDES * obstacle + i);
            found++;
        }
}

static void reach(Search *search, int node, int from, float cost)
{
    if (search->states[node] == NODE_NEW)
        search->open[search->open_count++] = (int16_t)node;
    search->states[node] = NODE_OPEN;
    search->parents[node] = (int16_t)from;
    search->costs[node] = cost;
    search->estimates[node] = cost + EAGERNESS * glms_vec2_distance(search->points[node], search->points[GOAL]);
}

static void expand(Search *search, int node)
{
    vec2s eye = search->points[node];
    search->states[node] = NODE_CLOSED;
    search->sights[0] = GOAL;
    search->sight_count = 1;
    if (node < START)
        look_past(search, node, node / SIDES);
    for (int i = 0; i < search->sight_count; i++) {
        int sight = search->sights[i];
        float cost = search->costs[node] + glms_vec2_distance(eye, search->points[sight]);
        if (search->states[sight] == NODE_CLOSED ||
            (search->states[sight] == NODE_OPEN && cost >= search->costs[sight]))
            continue;
        int hit = obstacles_first_hit(search->obstacles, eye, search->points[sight], search->clearance);
        if (hit < 0)
            reach(search, sight, node, cost);
        else
            look_past(search, node, hit);
    }
}

static int take_best(Search *search)
{
    int best = 0;
    for (int i = 1; i < search->open_count; i++)
        best = search->estimates[search->open[i]] < search->estimates[search->open[best]] ? i : best;
    int node = search->open[best];
    search->open[best] = search->open[--search->open_count];
    return node;
}

/* Back from the goal, leaving out each corner that it can see past. */
static int trace(const Search *search, vec2s *corners, int room)
{
    int count = 0;
    vec2s eye = search->points[GOAL];
    for (int node = search->parents[GOAL]; node != START; node = search->parents[node]) {
        if (obstacles_first_hit(search->obstacles, eye, search->points[search->parents[node]], search->clearance) < 0)
            continue;
        if (count == room)
            return -1;
        eye = corners[count++] = search->points[node];
    }
    for (int i = 0; i < count / 2; i++) {
        vec2s swapped = corners[i];
        corners[i] = corners[count - 1 - i];
        corners[count - 1 - i] = swapped;
    }
    return count;
}

int search_corners(const Obstacles *obstacles, vec2s from, vec2s to, float clearance, vec2s *corners, int room)
{
    if (obstacles_first_hit(obstacles, from, to, clearance) < 0)
        return 0;
    Search search = {.obstacles = obstacles, .clearance = clearance};
    search.points[START] = from;
    search.points[GOAL] = to;
    expand(&search, START);
    while (search.open_count > 0) {
        int node = take_best(&search);
        if (node == GOAL)
            return trace(&search, corners, room);
        expand(&search, node);
    }
    return -1;
}
