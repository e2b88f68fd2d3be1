/* Paths through seeded rooms, held against a flood fill of a fine grid. */
#include "bml/body/navigation/path.h"
#include "tests/unit/check.h"

enum { ROOMS = 60, CELLS = 120 };
static const float SIDE = 12, CLEARANCE = 0.28F;
static const Agility AGILITY = {1, 1.7F, 1.1F};

static vec2s anywhere(Random *random)
{
    float x = random_range(random, 0.5F, SIDE - 0.5F);
    return (vec2s){{x, random_range(random, 0.5F, SIDE - 0.5F)}};
}

static void furnish(Obstacles *room, Random *random, int count)
{
    *room = (Obstacles){0};
    for (int i = 0; i < count; i++) {
        Obstacle obstacle = {.centre = anywhere(random)};
        obstacle.ahead = floor_ahead(random_range(random, -3, 3));
        obstacle.half.x = i % 4 == 0 ? 0 : random_range(random, 0.05F, i % 8 == 1 ? 2 : 0.6F);
        obstacle.half.y = i % 4 == 0 ? 0 : random_range(random, 0.02F, 0.3F);
        obstacle.rounding = i % 4 == 0 ? random_range(random, 0.05F, 0.4F) : 0;
        obstacles_offer(room, obstacle);
    }
}

static vec2s in_the_open(const Obstacles *room, Random *random)
{
    vec2s point;
    do
        point = anywhere(random);
    while (obstacles_room_at(room, point, 1) < 1.6F * CLEARANCE);
    return point;
}

static int cell_of(vec2s point)
{
    return (int)(point.y * CELLS / SIDE + 0.5F) * CELLS + (int)(point.x * CELLS / SIDE + 0.5F);
}

/* Steps of the grid along a way that has room to spare; -1 if there is none. */
static int steps_by_flooding(const Obstacles *room, vec2s from, vec2s to)
{
    int *steps = memory_zeroed(2 * CELLS * CELLS, sizeof *steps), *queue = steps + CELLS * CELLS, count = 0;
    steps[queue[count++] = cell_of(from)] = 1;
    for (int next = 0; next < count; next++)
        for (int way = 0; way < 4; way++) {
            int x = queue[next] % CELLS + (way == 0) - (way == 1), y = queue[next] / CELLS + (way == 2) - (way == 3);
            if (x < 0 || y < 0 || x >= CELLS || y >= CELLS || steps[y * CELLS + x] != 0)
                continue;
            bool open = obstacles_room_at(room, glms_vec2_scale((vec2s){{(float)x, (float)y}}, SIDE / CELLS), 1) >
                        1.25F * CLEARANCE;
            steps[y * CELLS + x] = open ? steps[queue[next]] + 1 : -1;
            if (open)
                queue[count++] = y * CELLS + x;
        }
    int found = steps[cell_of(to)];
    free(steps);
    return found > 0 ? found : -1;
}

static float length_of(const Path *path)
{
    float length = 0;
    for (int i = 1; i < path->count; i++)
        length += glms_vec2_distance(path->points[i - 1].at, path->points[i].at);
    return length;
}

TEST(test_a_way_is_found_if_there_is_one_and_is_short_and_clear)
{
    static Obstacles room;
    static Path path;
    int detours = 0;
    for (int seed = 0; seed < ROOMS; seed++) {
        Random random = {(uint64_t)seed + 1};
        furnish(&room, &random, 20 + 80 * seed / ROOMS);
        Journey journey = {.from = in_the_open(&room, &random), .clearance = CLEARANCE};
        journey.target = in_the_open(&room, &random);
        int steps = steps_by_flooding(&room, journey.from, journey.target);
        bool found = path_plan(&path, &room, &journey, &AGILITY);
        assert_that(found || steps < 0, "room %d: no way", seed);
        if (!found)
            continue;
        detours += path.count > 2;
        assert_near(glms_vec2_distance(path.points[path.count - 1].at, journey.target), 0, 0.005);
        assert_that(steps < 0 || length_of(&path) < 1.2F * (float)steps * SIDE / CELLS, "room %d: %g m, for %d steps",
                    seed, length_of(&path), steps);
        for (int i = 1; i < path.count; i++) {
            float least = obstacles_room_along(&room, path.points[i - 1].at, path.points[i].at, 1);
            assert_that(least > (steps < 0 ? 0.45F : 0.75F) * CLEARANCE, "room %d: within %g m", seed, least);
        }
    }
    assert_true(detours > ROOMS / 2);
}

TEST(test_it_passes_through_each_waypoint_with_no_kink)
{
    static Obstacles empty;
    static Path path;
    Journey journey = {
        .waypoints = {{{0, 3}}, {{3, 3}}, {{3, 0}}}, .waypoint_count = 3, .target = {{6, 1}}, .clearance = CLEARANCE};
    assert_true(path_plan(&path, &empty, &journey, &AGILITY));
    for (int i = 0; i < journey.waypoint_count; i++)
        assert_near(glms_vec2_distance(path.points[path.waypoints[i]].at, journey.waypoints[i]), 0, 0.001);
    for (const PathPoint *point = path.points + 1; point + 1 < path.points + path.count; point++) {
        assert_true(glms_vec2_dot(floor_direction(point[-1].at, point->at), floor_direction(point->at, point[1].at)) >
                    cosf(20 * DEGREES));
        assert_true(point->pace > 0.6F);
    }
}

TEST(test_a_walled_in_target_has_no_way_until_a_door_opens)
{
    static Obstacles room;
    static Path path;
    const float doors[] = {0, 0.2F, 0.45F, 0.8F};
    for (size_t i = 0; i < COUNT_OF(doors); i++) {
        room = (Obstacles){0};
        for (int wall = 0; wall < 4; wall++) {
            vec2s out = floor_ahead((float)wall * GLM_PI_2f);
            float door = wall == 0 ? doors[i] + 0.05F : 0;
            vec2s centre = floor_moved(glms_vec2_scale(out, 2), floor_left_of(out), door / 2);
            obstacles_offer(&room, (Obstacle){.centre = centre, .ahead = out, .half = {{2 - door / 2, 0.05F}}});
        }
        Journey journey = {.from = {{1, -5}}, .clearance = CLEARANCE};
        assert_int_equal(path_plan(&path, &room, &journey, &AGILITY), doors[i] > 0.4F);
    }
}

TEST(test_of_too_many_obstacles_the_nearest_are_kept)
{
    static Obstacles room;
    for (int i = 2 * MOST_OBSTACLES; i > 0; i--)
        obstacles_offer(&room, (Obstacle){.centre = {{(float)i, 0}}, .ahead = {{0, 1}}, .rounding = 0.1F});
    assert_int_equal(room.count, MOST_OBSTACLES);
    for (int i = 0; i < room.count; i++)
        assert_true(room.items[i].centre.x <= MOST_OBSTACLES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_way_is_found_if_there_is_one_and_is_short_and_clear),
        cmocka_unit_test(test_it_passes_through_each_waypoint_with_no_kink),
        cmocka_unit_test(test_a_walled_in_target_has_no_way_until_a_door_opens),
        cmocka_unit_test(test_of_too_many_obstacles_the_nearest_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
