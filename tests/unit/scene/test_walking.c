/* Walking and sitting in a furnished scene, as the frames show them. */
#include "tests/unit/body/body_sim.h"
#include "tests/unit/scene/sim.h"

#include "bml/math/geometry.h"
#include "bml/scene/state.h"

enum { MOST_TICKS = 90 * TICKS_PER_SECOND };

#define BLOCK(behaviors) "<bml id='b'>" behaviors "</bml>"
#define SIT_ON(seat) "<postureShift id='p'><stance type='SITTING' target='" seat "'/></postureShift>"
#define TABLE "{'type': 'prop', 'name': 'table', 'shape': 'table', 'position': [0, 0, 2]}"
#define CHAIR "{'type': 'prop', 'name': 'chair', 'shape': 'chair', 'position': [0, 0, 3], 'yaw': 180}"

typedef struct {
    Sim *sim;
    Placement joints[JOINT_COUNT];
    float least_room, most_slide, speed; /* metres from the hips to a prop, when upright; and metres a second */
    bool begun;
    Text sent; /* for failure messages */
} Room;

static PRINTF_LIKE(2, 3) void send(Room *room, const char *format, ...)
{
    Arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *input = arena_vprintf(&arena, format, arguments);
    sim_send(room->sim, input);
    text_printf(&room->sent, "%s\n", input);
    va_end(arguments);
    arena_free(&arena);
}

static Room room_for(const char *config)
{
    Room room = {.sim = sim_create(config), .least_room = INFINITY};
    text_printf(&room.sent, "%s\n", config != NULL ? config : "{}");
    send(&room, "{'type': 'create'}");
    return room;
}

static void room_free(Room *room)
{
    sim_destroy(room->sim);
    text_free(&room->sent);
}

static const Character *walker(const Room *room)
{
    return scene_find_character(room->sim->scene, "default");
}

static float apart(vec3s a, vec3s b)
{
    return hypotf(a.x - b.x, a.z - b.z);
}

static float room_round(const Room *room, vec3s point)
{
    float least = INFINITY;
    const Props *props = &room->sim->scene->props;
    for (size_t i = 0; i < props->count; i++) {
        point.y = prop_top(props->items[i]).y - 0.01F;
        least = fminf(least, prop_distance(props->items[i], point, NULL));
    }
    return least;
}

static void step(Room *room)
{
    assert_that(scene_next_tick(room->sim->scene) < MOST_TICKS, "it never ends:\n%s", text_string(&room->sent));
    Placement before[JOINT_COUNT];
    memcpy(before, room->joints, sizeof before);
    sim_step(room->sim);
    const CharacterView *view = &walker(room)->view;
    pose_place(view->skeleton, view->pose, JOINT_COUNT, room->joints);
    vec3s hips = room->joints[JOINT_HIPS].position;
    room->speed = room->begun ? apart(hips, before[JOINT_HIPS].position) * TICKS_PER_SECOND : 0;
    Footprint footprint = body_footprint(view->body);
    if (footprint.seat == NULL && apart(footprint.feet, footprint.back) < 0.01F)
        room->least_room = fminf(room->least_room, room_round(room, hips));
    float slide = INFINITY;
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (int joint = joint_on(side, JOINT_FOOT); joint <= joint_on(side, JOINT_TOES); joint++)
            slide = fminf(slide, apart(room->joints[joint].position, before[joint].position) * TICKS_PER_SECOND);
    room->most_slide = room->begun ? fmaxf(room->most_slide, slide) : 0;
    room->begun = true;
}

static void run(Room *room, double seconds)
{
    for (int tick = 0; tick < seconds * TICKS_PER_SECOND; tick++)
        step(room);
}

static void run_until_sent(Room *room, const char *progress)
{
    for (int sent = sim_count(room->sim, "progress", progress); sim_count(room->sim, "progress", progress) == sent;)
        step(room);
}

static float degrees_off(const Room *room, float yaw)
{
    vec3s ahead = rotation_apply(room->joints[JOINT_HIPS].rotation, xyz(0, 0, 1));
    return fabsf(remainderf(glm_deg(atan2f(ahead.x, ahead.z)) - yaw, 360));
}

static vec3s hips_of(const Room *room)
{
    return room->joints[JOINT_HIPS].position;
}

/* ---- Walking ---- */

TEST(test_it_passes_each_waypoint_without_stopping_and_ends_with_its_facing)
{
    const vec3s waypoints[] = {{{0, 0, 3}}, {{3, 0, 3}}};
    const char *walks[] = {"target='3,0,0' via='0,0,3; door' facing='-90'", "target='0 3 door 3 0' facing='-5,1,0'",
                           "target='3,0,0' via='0,0,3; door;' facing='sign-120'"};
    for (size_t i = 0; i < COUNT_OF(walks); i++) {
        Room room = room_for("{'targets': {'door': [3, 1, 3]}, 'props': {'sign': {'position': [9, 1, 9], 'yaw': 30}}}");
        send(&room, BLOCK("<locomotion id='w' %s/>"), walks[i]);
        float nearest[] = {INFINITY, INFINITY};
        while (sim_count(room.sim, "progress", "b:w:end") == 0) {
            step(&room);
            for (int k = 0; k < 2; k++) {
                nearest[k] = fminf(nearest[k], apart(hips_of(&room), waypoints[k]));
                assert_true(apart(hips_of(&room), waypoints[k]) > 1 || room.speed > 0.6F);
            }
        }
        assert_no_warning(room.sim);
        assert_int_equal(sim_count(room.sim, "prediction", "b"), 1);
        assert_near(fmaxf(nearest[0], nearest[1]), 0, 0.1);
        assert_near(apart(hips_of(&room), xyz(3, 0, 0)), 0, 0.04);
        assert_near(degrees_off(&room, -90), 0, 6);
        assert_near(room.most_slide, 0, 0.15);
        room_free(&room);
    }
}

TEST(test_speed_and_proximity)
{
    const float speeds[] = {0.25F, 1.5F, 3.5F};
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        Room room = room_for(NULL);
        send(&room, BLOCK("<locomotion id='w' target='0,0,%g' speed='%g' proximity='2'/>"), 2 + 9 * speeds[i],
             speeds[i]);
        run(&room, 4);
        vec3s from = hips_of(&room);
        run(&room, 3);
        assert_near(apart(hips_of(&room), from) / 3, speeds[i], 0.06 * speeds[i]);
        run_until_sent(&room, "b:w:end");
        assert_near(hips_of(&room).z, 9 * speeds[i], 0.05);
        assert_no_warning(room.sim);
        room_free(&room);
    }
}

TEST(test_it_goes_round_a_person_who_stands_in_its_way)
{
    Room room = room_for(NULL);
    send(&room, "{'type': 'place', 'character': 'tom', 'position': [0, 0, 2]}");
    send(&room, BLOCK("<locomotion id='w' target='0,0,4'/>"));
    while (sim_count(room.sim, "progress", "b:w:end") == 0) {
        step(&room);
        assert_true(apart(hips_of(&room), xyz(0, 0, 2)) > 0.45F);
    }
    assert_near(apart(hips_of(&room), xyz(0, 0, 4)), 0, 0.04);
    assert_no_warning(room.sim);
    room_free(&room);
}

TEST(test_a_prop_that_comes_into_its_way_is_walked_round_and_the_end_is_put_off)
{
    Room room = room_for(NULL);
    send(&room, BLOCK("<locomotion id='w' target='0,0,5'/>"));
    run(&room, 1);
    double predicted = sim_predicted(room.sim, "b", "w", "end");
    send(&room, "{'type': 'prop', 'name': 'wall', 'size': [3, 2, 0.2], 'position': [0, 1, 3]}");
    run_until_sent(&room, "b:w:end");
    assert_true(sim_time(room.sim, "b:w:end") > predicted + 1);
    assert_near(apart(hips_of(&room), xyz(0, 0, 5)), 0, 0.04);
    assert_true(room.least_room > 0.2F);
    room_free(&room);
}

TEST(test_what_cannot_be_walked_to_is_told)
{
    Room room = room_for(NULL);
    send(&room, TABLE);
    send(&room, BLOCK("<locomotion id='w' target='0,0,2'/>"));
    run_until_sent(&room, "b:end");
    assert_contains(sim_warning(room.sim, "b:w", "TARGET_NOT_MET"), "stops beside");
    assert_near(room_round(&room, hips_of(&room)), 0.25, 0.07);
    for (int wall = 0; wall < 4; wall++)
        send(&room, "{'type': 'prop', 'name': 'w%d', 'size': [3, 1, 0.1], 'position': [%d, 0.5, %d], 'yaw': %d}", wall,
             6 + (wall == 1) - (wall == 3), (wall == 0) - (wall == 2), 90 * wall);
    send(&room, "<bml id='c'><locomotion id='w' target='6,0,0'/></bml>");
    run_until_sent(&room, "c:end");
    assert_contains(sim_warning(room.sim, "c:w", "TARGET_NOT_MET"), "no way");
    assert_true(hips_of(&room).x < 1);
    room_free(&room);
}

TEST(test_mistakes_in_a_walk_or_a_seat_are_named)
{
    const char *cases[][3] = {
        {"<locomotion id='p' target='user' via='tabel'/>", "NO_SUCH_TARGET", "did you mean \"table\""},
        {"<locomotion id='p' target='user' facing='north'/>", "NO_SUCH_TARGET", "north"},
        {"<locomotion id='p' target='1 2 table 3'/>", "CANNOT_CREATE_BEHAVIOR", "3 needs a z"},
        {"<locomotion id='p' target='user' speed='40'/>", "CANNOT_CREATE_BEHAVIOR", "0.25 to 10"},
        {"<locomotion id='p' target='user user user user user user user user user user user user user user user user "
         "user user'/>",
         "CANNOT_CREATE_BEHAVIOR", "16 waypoints"},
        {SIT_ON("user"), "NO_SUCH_TARGET", "no prop \"user\""},
        {"<postureShift id='p'><stance type='LYING' target='table'/></postureShift>", "CANNOT_CREATE_BEHAVIOR",
         "seated stance"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Room room = room_for(NULL);
        send(&room, TABLE);
        send(&room, BLOCK("%s"), cases[i][0]);
        sim_finish(room.sim);
        assert_contains(sim_warning(room.sim, "b:p", cases[i][1]), cases[i][2]);
        room_free(&room);
    }
}

static void furnish(Room *room, Random *random)
{
    static const char *const SHAPES[] = {"'table'", "'chair'", "'cylinder', 'size': [0.5, 1, 0.5]",
                                         "'box', 'size': [1.5, 1, 0.2]"};
    for (int i = 0; i < 10; i++) {
        float x = random_range(random, -3, 3), z = random_range(random, 1.5F, 6);
        send(room, "{'type': 'prop', 'name': 'p%d', 'shape': %s, 'position': [%.2f, %g, %.2f], 'yaw': %.0f}", i,
             SHAPES[i % 4], x, i % 4 < 2 ? 0 : 0.5, z, random_range(random, 0, 360));
    }
}

/* Every third is a run, and every fourth is taken over or cut short on the way. */
TEST(test_no_walk_in_a_seeded_room_enters_a_prop)
{
    int rooms = body_sim_is_exhaustive() ? 200 : 12, revised = 0;
    for (int seed = 0; seed < rooms; seed++) {
        Random random = {(uint64_t)seed + 1};
        Room room = room_for(BODY_SIM_BUILD[seed / 4 % BODY_SIM_BUILDS]);
        furnish(&room, &random);
        float x = random_range(&random, -2, 2), yaw = random_range(&random, -180, 180);
        float via = random_range(&random, -3, 3);
        send(&room, BLOCK("<locomotion id='w' target='%.3f,0,7.5' via='%.2f,0,4' facing='%.0f' manner='%s'/>"), x, via,
             yaw, seed % 3 == 2 ? "RUN" : "WALK");
        if (seed % 4 == 3) {
            run(&room, random_range(&random, 2, 3.5F));
            send(&room, "{'type': 'interrupt'}");
            run(&room, seed % 8 == 3 ? 2 : 0.02);
            send(&room, "<bml id='c'><locomotion id='w' target='%.3f,0,7.5' facing='%.0f'/></bml>", x, yaw);
        }
        run_until_sent(&room, seed % 4 == 3 ? "c:end" : "b:end");
        assert_no_warning(room.sim);
        assert_that(room.least_room > 0.07F, "room %d: within %g m of a prop", seed, room.least_room);
        assert_that(apart(hips_of(&room), xyz(x, 0, 7.5F)) < 0.06F && degrees_off(&room, yaw) < 8,
                    "room %d: it ends %g m and %g degrees off", seed, apart(hips_of(&room), xyz(x, 0, 7.5F)),
                    degrees_off(&room, yaw));
        assert_that(seed % 3 == 2 || room.most_slide < 0.2F, "room %d: a foot slides at %g", seed, room.most_slide);
        revised += seed % 4 != 3 && sim_count(room.sim, "prediction", "b") > 1;
        room_free(&room);
    }
    assert_that(revised <= rooms / 12, "%d walks did not keep the time that was first predicted", revised);
}

/* ---- Sitting ---- */

static void assert_seated(const Room *room, const char *name)
{
    vec3s seat = prop_top(scene_find_prop(room->sim->scene, name));
    const Build *build = &walker(room)->view.skeleton->build;
    float thigh = 0.09F * build->girth * build->height / 1.7F;
    assert_that(apart(hips_of(room), seat) < 0.03F, "%g m off the seat:\n%s", apart(hips_of(room), seat),
                room->sent.bytes);
    assert_near(room->joints[JOINT_UPPER_LEG].position.y - thigh, seat.y, 0.02);
}

TEST(test_every_build_lands_on_every_seat_and_leaves_it)
{
    const float seats[][2] = {{0.3F, 3.1F}, {0.45F, 3}, {0.45F, 2.6F}, {0.7F, 3.2F}};
    for (int build = 0; build < BODY_SIM_BUILDS; build++)
        for (size_t i = 0; i < COUNT_OF(seats); i++) {
            Room room = room_for(BODY_SIM_BUILD[build]);
            send(&room, TABLE);
            send(&room,
                 "{'type': 'prop', 'name': 'chair', 'shape': 'chair', 'size': [0.44, %g, 0.44], "
                 "'position': [0, 0, %g], 'yaw': 180}",
                 seats[i][0], seats[i][1]);
            send(&room, BLOCK(SIT_ON("chair")));
            run_until_sent(&room, "b:p:end");
            assert_seated(&room, "chair");
            assert_near(degrees_off(&room, 180), 0, 5);
            send(&room, "<bml id='c'><locomotion id='w' target='0,0,5'/></bml>");
            run_until_sent(&room, "c:end");
            assert_near(apart(hips_of(&room), xyz(0, 0, 5)), 0, 0.05);
            assert_that(room.least_room > 0.04F, "build %d, seat %zu: %g m", build, i, room.least_room);
            assert_no_warning(room.sim);
            room_free(&room);
        }
}

TEST(test_a_bench_that_is_pushed_under_a_table_is_not_reached_through_that)
{
    Room room = room_for(NULL);
    send(&room, TABLE);
    send(&room, "{'type': 'prop', 'name': 'bench', 'size': [1.2, 0.45, 0.3], 'position': [0, 0.225, 2.5], 'yaw': 180}");
    send(&room, BLOCK(SIT_ON("bench")));
    run_until_sent(&room, "b:end");
    assert_contains(sim_warning(room.sim, "b:p", "TARGET_NOT_MET"), "no way");
    assert_true(room.least_room > 1);
    room_free(&room);
}

static float palm_over_table(const Room *room, Side side)
{
    Placement hand = room->joints[joint_on(side, JOINT_HAND)];
    vec3s palm = placement_point(hand, xyz(side == SIDE_LEFT ? 0.06F : -0.06F, 0, 0));
    const Prop *table = scene_find_prop(room->sim->scene, "table");
    float scale = walker(room)->view.skeleton->build.height / 1.7F;
    return prop_covers(table, palm, 0) ? (palm.y - prop_top(table).y) / scale : -INFINITY;
}

TEST(test_hands_rest_on_a_table_while_it_is_in_reach)
{
    const float chairs[BODY_SIM_BUILDS + 1] = {2.7F, 2.62F, 2.8F, 2.85F};
    for (size_t i = 0; i < COUNT_OF(chairs); i++) {
        Room room = room_for(BODY_SIM_BUILD[i % BODY_SIM_BUILDS]);
        send(&room,
             "{'type': 'prop', 'name': 'table', 'shape': 'table', 'size': [2.4, %g, 0.8], 'position': [0, 0, 2]}",
             i == 2 ? 0.85 : 0.74);
        send(&room, "{'type': 'prop', 'name': 'chair', 'shape': 'chair', 'position': [0, 0, %g], 'yaw': 180}",
             chairs[i]);
        send(&room, BLOCK(SIT_ON("chair") "<gesture id='g' lexeme='LOW' mode='BOTH_HANDS' start='p:end+4'/>"));
        for (int gestured = 0; gestured < 2; gestured++) {
            run_until_sent(&room, gestured ? "b:end" : "b:g:start");
            run(&room, gestured ? 2 : 0);
            for (Side side = 0; side < SIDE_COUNT; side++)
                assert_that(fabsf(palm_over_table(&room, side) - 0.035F) < 0.025F, "case %zu, %d: %g m over it", i,
                            gestured, palm_over_table(&room, side));
        }
        send(&room, "{'type': 'prop', 'name': 'table', 'position': [0, 0, 1]}");
        run(&room, 2);
        assert_true(room.joints[JOINT_HAND].position.y < room.joints[JOINT_LOWER_LEG].position.y + 0.25F);
        assert_seated(&room, "chair");
        room_free(&room);
    }
}

TEST(test_it_keeps_its_chair_through_other_postures_and_gets_up_when_that_goes)
{
    Room room = room_for(NULL);
    send(&room, CHAIR);
    send(&room, BLOCK(SIT_ON("chair") "<posture id='a' start='p:end'><stance type='SITTING'/>"
                                      "<pose part='ARMS' lexeme='ARMS_CROSSED'/></posture>"
                                      "<gaze id='z' target='3,1,4' start='p:start'/>"));
    run_until_sent(&room, "b:a:relax");
    assert_seated(&room, "chair");
    run_until_sent(&room, "b:end");
    send(&room, "<bml id='c'>" SIT_ON("chair") "</bml>");
    while (sim_count(room.sim, "progress", "c:end") == 0) {
        step(&room);
        assert_seated(&room, "chair");
    }
    send(&room, "{'type': 'prop', 'name': 'chair', 'position': [0.1, 0, 3.05]}");
    run(&room, 1.5);
    assert_seated(&room, "chair");
    send(&room, "{'type': 'prop', 'name': 'chair', 'remove': true}");
    run(&room, 2);
    assert_true(hips_of(&room).y > 0.9F);
    room_free(&room);
}

TEST(test_a_seat_that_moves_is_followed_and_one_that_is_gone_or_taken_is_given_up)
{
    const char *cases[][2] = {{"{'type': 'prop', 'name': 'chair', 'position': [2, 0, 3], 'yaw': 90}", NULL},
                              {"{'type': 'prop', 'name': 'chair', 'remove': true}", "seat is gone"},
                              {"<bml id='t' characterId='tom'>" SIT_ON("chair") "</bml>", "somebody else"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Room room = room_for(NULL);
        send(&room, CHAIR);
        send(&room, "{'type': 'place', 'character': 'default', 'position': [0, 0, -3]}");
        send(&room, "{'type': 'place', 'character': 'tom', 'position': [0.3, 0, 2.5], 'yaw': 180}");
        send(&room, BLOCK(SIT_ON("chair")));
        run(&room, 1);
        sim_send(room.sim, cases[i][0]);
        run_until_sent(&room, "b:end");
        if (cases[i][1] == NULL)
            assert_seated(&room, "chair");
        else
            assert_contains(sim_warning(room.sim, "b:p", "TARGET_NOT_MET"), cases[i][1]);
        run(&room, 2);
        assert_int_equal(hips_of(&room).y > 0.85F, cases[i][1] != NULL);
        room_free(&room);
    }
}

static void disturb(Room *room, Random *random, int turn)
{
    int choice = (int)(random_next(random) % 10), seat = (int)(random_next(random) % 2);
    float x = random_range(random, -1.5F, 1.5F), z = random_range(random, 0, 3), yaw = random_range(random, 0, 360);
    if (choice < 3)
        send(room, "<bml id='b%d'><%s><stance type='SITTING' target='c%d'/></%s></bml>", turn,
             choice == 0 ? "posture" : "postureShift", seat, choice == 0 ? "posture" : "postureShift");
    else if (choice == 3)
        send(room, "<bml id='b%d'><locomotion target='%.2f,0,%.2f' via='c%d' facing='%.0f'/></bml>", turn, x, z, seat,
             yaw);
    else if (choice < 6)
        send(room, "{'type': 'prop', 'name': 'c%d', 'shape': 'chair', 'position': [%.2f, 0, %.2f], 'yaw': %.0f}", seat,
             x, z, yaw);
    else if (choice == 6)
        send(room, "{'type': 'prop', 'name': 'c%d', 'remove': true}", seat);
    else if (choice == 7)
        send(room, "{'type': 'prop', 'name': 'table', 'position': [%.2f, 0, %.2f]}", x, z);
    else if (choice == 8)
        send(room, "{'type': 'place', 'character': '%s', 'position': [%.2f, 0, %.2f]}", seat ? "tom" : "default", x, z);
    else
        send(room, seat ? "{'type': 'interrupt'}" : "<bml composition='REPLACE'><head lexeme='NOD'/></bml>");
}

TEST(test_a_storm_of_changes_leaves_it_on_a_seat_or_on_its_feet)
{
    int storms = body_sim_is_exhaustive() ? 150 : 10, seated = 0;
    for (int seed = 0; seed < storms; seed++) {
        Random random = {(uint64_t)seed + 1};
        Room room = room_for(BODY_SIM_BUILD[seed % BODY_SIM_BUILDS]);
        send(&room, TABLE);
        send(&room, "{'type': 'prop', 'name': 'c0', 'shape': 'chair', 'position': [0, 0, 2.7], 'yaw': 180}");
        send(&room, "{'type': 'prop', 'name': 'c1', 'shape': 'chair', 'position': [1, 0, 0]}");
        for (int turn = 0; turn < 10; turn++) {
            disturb(&room, &random, turn);
            run(&room, random_range(&random, 0, 3));
        }
        while (scene_is_busy(room.sim->scene))
            step(&room);
        run(&room, 3);
        Footprint footprint = body_footprint(walker(&room)->body);
        assert_that(!footprint.walks, "storm %d: it walks on", seed);
        seated += footprint.seat != NULL;
        if (footprint.seat != NULL)
            assert_seated(&room, footprint.seat->name);
        else
            assert_that(apart(footprint.feet, footprint.back) < 0.01F, "storm %d: it sits on air", seed);
        room_free(&room);
    }
    assert_true(seated > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_it_passes_each_waypoint_without_stopping_and_ends_with_its_facing),
        cmocka_unit_test(test_speed_and_proximity),
        cmocka_unit_test(test_it_goes_round_a_person_who_stands_in_its_way),
        cmocka_unit_test(test_a_prop_that_comes_into_its_way_is_walked_round_and_the_end_is_put_off),
        cmocka_unit_test(test_what_cannot_be_walked_to_is_told),
        cmocka_unit_test(test_mistakes_in_a_walk_or_a_seat_are_named),
        cmocka_unit_test(test_no_walk_in_a_seeded_room_enters_a_prop),
        cmocka_unit_test(test_every_build_lands_on_every_seat_and_leaves_it),
        cmocka_unit_test(test_a_bench_that_is_pushed_under_a_table_is_not_reached_through_that),
        cmocka_unit_test(test_hands_rest_on_a_table_while_it_is_in_reach),
        cmocka_unit_test(test_it_keeps_its_chair_through_other_postures_and_gets_up_when_that_goes),
        cmocka_unit_test(test_a_seat_that_moves_is_followed_and_one_that_is_gone_or_taken_is_given_up),
        cmocka_unit_test(test_a_storm_of_changes_leaves_it_on_a_seat_or_on_its_feet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
