/* Feedback is what happened: every reported stroke, arrival, seat and gaze is found in the frames. */
#include "tests/unit/scene/sim.h"

enum { MOST_FRAMES = 90 * TICKS_PER_SECOND, MOST_DEEDS = 16, LEEWAY = 2 };

#define BLOCK(behaviors) "<bml id='b'>" behaviors "</bml>"
#define SPEECH(attributes) "<speech id='s' " attributes "><text>I am <sync id='m'/>back here.</text></speech>"
#define SIT(attributes) "<postureShift id='p' " attributes "><stance type='SITTING'/></postureShift>"

typedef struct {
    Sim *sim;
    Pose poses[MOST_FRAMES];
    long frames;
    Text sent; /* for failure messages */
} Film;

static Film *film_start(void)
{
    Film *film = memory_zeroed(1, sizeof *film);
    film->sim = sim_create(NULL);
    sim_send(film->sim, "{'type': 'create', 'character': 'default'}");
    return film;
}

static void film_frames(Film *film, long count)
{
    for (long i = 0; i < count; i++) {
        assert_that(film->frames < MOST_FRAMES, "it never ends:\n%s", text_string(&film->sent));
        sim_step(film->sim);
        film->poses[film->frames++] = *scene_character(film->sim->scene, 0)->pose;
    }
}

static void film_finish(Film *film)
{
    do
        film_frames(film, 30);
    while (scene_is_busy(film->sim->scene));
    film_frames(film, 30);
}

static Film *film_of(const char *bml)
{
    Film *film = film_start();
    sim_send(film->sim, bml);
    film_finish(film);
    return film;
}

static void film_free(Film *film)
{
    sim_destroy(film->sim);
    text_free(&film->sent);
    free(film);
}

static long frame_of(double time)
{
    return (long)ceil(time * TICKS_PER_SECOND - 1e-3);
}

static Placement joint_at(const Film *film, int joint, long frame)
{
    Placement joints[JOINT_COUNT];
    pose_place(scene_character(film->sim->scene, 0)->skeleton, &film->poses[frame < 0 ? 0 : frame], JOINT_COUNT,
               joints);
    return joints[joint];
}

static float metres_from(const Film *film, vec3s place, long frame)
{
    vec3s hips = joint_at(film, JOINT_HIPS, frame).position;
    return hypotf(hips.x - place.x, hips.z - place.z);
}

static const char *realised(const Film *film, const char *block, const char *behavior)
{
    return string_of(sim_predicted_behavior(film->sim, block, behavior), "realised");
}

static void expect_late(const Film *film, const char *id, const char *progress, double authored)
{
    Arena arena = {0};
    double late = sim_time(film->sim, progress) - sim_time(film->sim, "b:start") - authored;
    assert_true(late > TICK_TIME);
    assert_contains(sim_warning(film->sim, arena_printf(&arena, "b:%s", id), "TIME_NOT_MET"),
                    arena_printf(&arena, "%.3f s late", late));
    assert_string_equal(realised(film, "b", id), "approximately");
    arena_free(&arena);
}

/* ---- Cases ---- */

TEST(test_a_walk_is_timed_from_where_the_last_one_ends)
{
    const char *inputs[] = {
        BLOCK("<locomotion id='out' target='3,0,1'/><locomotion id='back' target='0,0,0' start='out:end'/>" SPEECH(
            "start='back:end'")),
        "<x><bml id='a'><locomotion id='out' target='3,0,1'/></bml><bml id='b' composition='APPEND'>"
        "<locomotion id='back' target='0,0,0'/>" SPEECH("start='back:end'") "</bml></x>"};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        Film *film = film_start();
        sim_send(film->sim, inputs[i]);
        film_frames(film, 3);
        double predicted = sim_predicted(film->sim, "b", "back", "end");
        film_finish(film);
        assert_no_warning(film->sim);
        assert_near(sim_predicted(film->sim, "b", "back", "end"), predicted, EXACT);
        assert_near(metres_from(film, GLMS_VEC3_ZERO, frame_of(sim_time(film->sim, "b:s:start"))), 0, 0.04);
        film_free(film);
    }
}

TEST(test_a_time_that_cannot_be_kept_is_missed_and_what_hangs_on_it_follows)
{
    Film *film = film_of(BLOCK("<locomotion id='w' target='0,0,3' end='1'/>" SPEECH("start='w:end'")));
    expect_late(film, "w", "b:w:end", 1);
    assert_near(sim_time(film->sim, "b:s:start"), sim_time(film->sim, "b:w:end"), EXACT);
    assert_string_equal(realised(film, "b", "s"), "exactly");
    film_free(film);

    film = film_of(BLOCK(SIT("start='0' end='0.1'")));
    expect_late(film, "p", "b:p:end", 0.1);
    film_free(film);
}

TEST(test_a_late_stroke_does_not_move_the_speech_that_it_hangs_on)
{
    const char *inputs[] = {
        BLOCK(SPEECH("start='0'") "<gesture id='g' lexeme='TALL' stroke='s:m-0.9'/>"),
        BLOCK(SPEECH("start='0'") "<gesture id='g' lexeme='TALL'/><constraint><synchronize><sync ref='s:m-0.9'/>"
                                  "<sync ref='g:stroke'/></synchronize></constraint>"),
        BLOCK(SPEECH("start='0'") "<gesture id='g' lexeme='TALL'/><constraint><before ref='s:m-0.9'>"
                                  "<sync ref='g:stroke'/></before></constraint>")};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        Film *film = film_of(inputs[i]);
        expect_late(film, "g", "b:g:stroke", 2 * WORD - 0.9);
        assert_near(sim_time(film->sim, "b:s:start"), LEAD, TICK_TIME);
        assert_int_equal(sim_count(film->sim, "warning", NULL), 1);
        film_free(film);
    }
}

TEST(test_what_a_late_walk_runs_into_waits_and_is_not_dropped)
{
    Film *film = film_of(BLOCK("<locomotion id='w' target='0,0,3' start='0' end='1'/>"
                               "<locomotion id='v' target='0,0,0' start='1'/>"));
    expect_late(film, "v", "b:v:start", 1);
    assert_near(metres_from(film, GLMS_VEC3_ZERO, frame_of(sim_time(film->sim, "b:v:end"))), 0, 0.04);
    film_free(film);
}

TEST(test_a_walk_with_far_too_much_time_sets_off_late)
{
    Film *film = film_of(BLOCK("<locomotion id='w' target='0,0,1' start='0' end='12'/>"));
    expect_late(film, "w", "b:w:start", 0);
    assert_near(sim_time(film->sim, "b:w:end"), 12, EXACT);
    assert_true(metres_from(film, (vec3s){{0, 0, 1}}, frame_of(11.5)) > 0.05F);
    film_free(film);
}

TEST(test_a_target_that_moves_away_puts_off_the_arrival)
{
    Film *film = film_start();
    sim_send(film->sim, "{'type': 'target', 'name': 'door', 'position': [0, 0, 2]}");
    sim_send(film->sim, BLOCK("<locomotion id='w' target='door'/><event id='e' message='here' start='w:end'/>"));
    film_frames(film, 60);
    sim_send(film->sim, "{'type': 'target', 'name': 'door', 'position': [2, 0, 5]}");
    film_finish(film);
    assert_no_warning(film->sim);
    assert_near(metres_from(film, (vec3s){{2, 0, 5}}, frame_of(sim_time(film->sim, "b:e:start"))), 0, 0.04);
    assert_true(sim_count(film->sim, "prediction", "b") <= 4);
    film_free(film);
}

TEST(test_a_gesture_is_chosen_for_where_and_how_the_body_will_be)
{
    Film *film = film_start();
    sim_send(film->sim,
             "{'type': 'set', 'config': {'gestureMap': {'X': [{'posture': 'SITTING', 'gesture': 'TALL'}]}}}");
    sim_send(film->sim, BLOCK("<locomotion id='w' target='0,0,-2'/>" SIT(
                            "start='w:end'") "<gesture id='g' lexeme='X' start='p:end'/>"
                                             "<pointing id='d' target='2,1,-3' start='g:end'/>"));
    film_finish(film);
    assert_no_warning(film->sim);
    long tall = frame_of(sim_time(film->sim, "b:g:stroke")), points = frame_of(sim_time(film->sim, "b:d:stroke"));
    assert_true(joint_at(film, joint_on(SIDE_RIGHT, JOINT_HAND), tall).position.y >
                joint_at(film, JOINT_NECK, tall).position.y);
    /* It has turned round, so the target is now on its right. */
    assert_true(joint_at(film, joint_on(SIDE_RIGHT, JOINT_HAND), points).position.x > 0.35F);
    film_free(film);
}

TEST(test_a_gesture_that_loses_its_hand_says_so)
{
    Film *film = film_of(BLOCK("<gesture id='a' lexeme='STOP' start='0' stroke='1.5'/>"
                               "<gesture id='z' lexeme='LOW' start='0.5' stroke='1.65'/>"));
    assert_contains(sim_warning(film->sim, "b:a", "IMPOSSIBLE_TO_SCHEDULE"), "loses the right hand to b:z");
    assert_int_equal(sim_count(film->sim, "progress", "b:a:stroke"), 0);
    film_free(film);

    film =
        film_of(BLOCK("<gesture id='a' lexeme='STOP' stroke='1' relax='5'/><gesture id='z' lexeme='LOW' stroke='3'/>"));
    assert_contains(sim_warning(film->sim, "b:a", "IMPOSSIBLE_TO_SCHEDULE"), "loses the right hand to b:z");
    assert_string_equal(realised(film, "b", "a"), "approximately");
    assert_near(sim_time(film->sim, "b:a:relax"), 5, EXACT);
    film_free(film);

    film = film_of(
        BLOCK("<gesture id='a' lexeme='STOP' stroke='1.2' yields='true'/><gesture id='z' lexeme='LOW' stroke='1'/>"));
    assert_no_warning(film->sim);
    assert_int_equal(sim_count(film->sim, "progress", "b:a:stroke"), 0);
    film_free(film);
}

TEST(test_a_walk_goes_on_unseen_in_a_freeze)
{
    Film *film = film_start();
    sim_send(film->sim, "{'type': 'freeze'}");
    sim_send(film->sim, BLOCK("<locomotion id='w' target='0,0,3'/>"));
    film_finish(film);
    assert_near(metres_from(film, (vec3s){{0, 0, 3}}, frame_of(sim_time(film->sim, "b:w:end"))), 0, 0.04);
    film_free(film);
}

/* ---- Random blocks ---- */

typedef enum { DEED_WALK, DEED_SIT, DEED_STAND, DEED_GAZE, DEED_POINT, DEED_STOP, DEED_TALL, DEED_KINDS } DeedKind;

static const char *const ARRIVALS[DEED_KINDS] = {"end", "end", "end", "ready", "stroke", "stroke", "stroke"};

typedef struct {
    DeedKind kind;
    const char *block, *id;
    vec3s target;
    Side side;
} Deed;

typedef struct {
    Arena arena;
    Random random;
    Deed deeds[MOST_DEEDS];
    int count;
} Deeds;

static int pick(Deeds *script, int count)
{
    return (int)(random_next(&script->random) % (uint64_t)count);
}

static void write_time(Deeds *script, const Deed *deed, const char *sync, float latest, Text *bml)
{
    const Deed *other = deed > script->deeds ? &script->deeds[pick(script, (int)(deed - script->deeds))] : NULL;
    if (other != NULL && pick(script, 3) > 0)
        text_printf(bml, " %s='%s:%s:%s+%.2f'", sync, other->block, other->id, ARRIVALS[other->kind],
                    random_range(&script->random, 0, latest / 3));
    else
        text_printf(bml, " %s='%.2f'", sync, random_range(&script->random, 0, latest));
}

static void write_deed(Deeds *script, const char *block, Text *bml)
{
    static const char *const OPENINGS[] = {"locomotion", "postureShift",          "postureShift",         "gaze",
                                           "pointing",   "gesture lexeme='STOP'", "gesture lexeme='TALL'"};
    Random *random = &script->random;
    Deed *deed = &script->deeds[script->count++];
    *deed = (Deed){.kind = (DeedKind)pick(script, DEED_KINDS), .block = block, .side = (Side)pick(script, SIDE_COUNT)};
    deed->id = arena_printf(&script->arena, "d%d", script->count);
    float bearing = random_range(random, -GLM_PIf, GLM_PIf);
    float distance = deed->kind == DEED_WALK ? random_range(random, 0, 2.5F) : random_range(random, 5, 8);
    deed->target = (vec3s){{distance * sinf(bearing), random_range(random, 0.5F, 2.5F), distance * cosf(bearing)}};
    text_printf(bml, "<%s id='%s'", OPENINGS[deed->kind], deed->id);
    if (deed->kind == DEED_WALK || deed->kind == DEED_GAZE || deed->kind == DEED_POINT)
        text_printf(bml, " target='%f,%f,%f'", deed->target.x, deed->target.y, deed->target.z);
    if (deed->kind >= DEED_POINT)
        text_printf(bml, " mode='%s'", deed->side == SIDE_LEFT ? "LEFT_HAND" : "RIGHT_HAND");
    int times = pick(script, 5);
    if (times == 1 || times == 2 || times == 4)
        write_time(script, deed, "start", 3, bml);
    if (times == 3)
        write_time(script, deed, ARRIVALS[deed->kind], 4, bml);
    if (times == 4)
        text_printf(bml, " %s='start+%.2f'", ARRIVALS[deed->kind], random_range(random, 0, 1.5F));
    if (deed->kind == DEED_SIT || deed->kind == DEED_STAND)
        text_printf(bml, "><stance type='%s'/></postureShift>", deed->kind == DEED_SIT ? "SITTING" : "STANDING");
    else
        text_put(bml, "/>");
}

static void send_block(Deeds *script, Film *film, int number)
{
    const char *id = arena_printf(&script->arena, "b%d", number);
    Text bml = {0};
    text_printf(&bml, "<bml id='%s' composition='%s'>", id, pick(script, 2) ? "APPEND" : "MERGE");
    for (int count = 1 + pick(script, 4); count > 0; count--)
        write_deed(script, id, &bml);
    text_put(&bml, "</bml>");
    text_printf(&film->sent, "at %.3f: %s\n", (double)film->frames * TICK_TIME, bml.bytes);
    sim_send(film->sim, bml.bytes);
    text_free(&bml);
}

/* Metres of the hand from where it is at the stroke when there is plenty of time, both seen from the chest. */
static float hand_error(const Film *film, const Deed *deed, long frame)
{
    static vec3s unhurried[DEED_KINDS];
    if (unhurried[deed->kind].z == 0) {
        Film *alone =
            film_of(deed->kind == DEED_STOP ? BLOCK("<gesture id='g' lexeme='STOP' mode='LEFT_HAND' stroke='2'/>")
                                            : BLOCK("<gesture id='g' lexeme='TALL' mode='LEFT_HAND' stroke='2'/>"));
        unhurried[deed->kind] = placement_local(joint_at(alone, JOINT_UPPER_CHEST, frame_of(2)),
                                                joint_at(alone, JOINT_HAND, frame_of(2)).position);
        film_free(alone);
    }
    vec3s hand = placement_local(joint_at(film, JOINT_UPPER_CHEST, frame),
                                 joint_at(film, joint_on(deed->side, JOINT_HAND), frame).position);
    hand.x *= deed->side == SIDE_LEFT ? 1 : -1;
    return glms_vec3_distance(hand, unhurried[deed->kind]);
}

static float degrees_off(vec3s from, vec3s way, vec3s target)
{
    return glm_deg(glms_vec3_angle(way, glms_vec3_sub(target, from)));
}

/* As a share of what is allowed. */
static float error_of(const Film *film, const Deed *deed, long frame)
{
    static const float SEATED = 0.93F - 0.48F * 0.805F, STANDING = 0.92F;
    Placement eye = joint_at(film, JOINT_EYE, frame);
    vec3s knuckle = joint_at(film, joint_on(deed->side, JOINT_INDEX), frame).position;
    vec3s tip = joint_at(film, joint_on(deed->side, JOINT_INDEX + 2), frame).position;
    switch (deed->kind) {
    case DEED_WALK:
        return metres_from(film, deed->target, frame) / 0.05F;
    case DEED_SIT:
        return fabsf(film->poses[frame].root[1] - SEATED) / 0.01F;
    case DEED_STAND:
        return (STANDING - film->poses[frame].root[1]) / 0.07F; /* The hips sink in a stride. */
    case DEED_GAZE:
        return degrees_off(eye.position, rotation_apply(eye.rotation, GLMS_ZUP), deed->target) / 4;
    case DEED_POINT:
        return degrees_off(knuckle, glms_vec3_sub(tip, knuckle), deed->target) / 8;
    default:
        return hand_error(film, deed, frame) / 0.12F; /* No two playings land alike. */
    }
}

/* One that is said to fall short, other than by being late, claims nothing. */
static bool claims_to_have_arrived(const Film *film, const char *id)
{
    for (const cJSON *message = film->sim->messages->child; message != NULL; message = message->next)
        if (strcmp(string_of(message, "type"), "warning") == 0 && strcmp(string_of(message, "id"), id) == 0 &&
            strcmp(string_of(message, "code"), "TIME_NOT_MET") != 0)
            return false;
    return true;
}

static bool check_deed(Deeds *script, const Film *film, const Deed *deed, int *untrue)
{
    const char *id = arena_printf(&script->arena, "%s:%s", deed->block, deed->id);
    const char *point = arena_printf(&script->arena, "%s:%s", id, ARRIVALS[deed->kind]);
    if (sim_count(film->sim, "progress", point) == 0 || !claims_to_have_arrived(film, id))
        return false;
    long frame = frame_of(sim_time(film->sim, point));
    float least = INFINITY;
    for (long near = frame - LEEWAY; near <= frame + LEEWAY; near++)
        least = fminf(least, error_of(film, deed, near < 0 ? 0 : near));
    if (least > 1) {
        print_error("%s at %.3f is off by %.2f times the tolerance in\n%s\n", point, (double)frame * TICK_TIME, least,
                    film->sent.bytes);
        ++*untrue;
    }
    return true;
}

TEST(test_every_reported_point_of_random_blocks_is_in_the_frames)
{
    int checked[DEED_KINDS] = {0}, seeds = getenv("GESTUS_EXHAUSTIVE") != NULL ? 2000 : 80, untrue = 0;
    for (int seed = 0; seed < seeds; seed++) {
        Deeds script = {.random = {(uint64_t)seed}};
        Film *film = film_start();
        for (int number = 0, blocks = 1 + pick(&script, 3); number < blocks; number++) {
            send_block(&script, film, number);
            film_frames(film, pick(&script, 2 * TICKS_PER_SECOND));
        }
        film_finish(film);
        for (const Deed *deed = script.deeds; deed < script.deeds + script.count; deed++)
            checked[deed->kind] += check_deed(&script, film, deed, &untrue);
        film_free(film);
        arena_free(&script.arena);
    }
    assert_int_equal(untrue, 0);
    for (int kind = 0; kind < DEED_KINDS; kind++)
        assert_that(checked[kind] > seeds / 5, "only %d of kind %d were checked", checked[kind], kind);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_walk_is_timed_from_where_the_last_one_ends),
        cmocka_unit_test(test_a_time_that_cannot_be_kept_is_missed_and_what_hangs_on_it_follows),
        cmocka_unit_test(test_a_late_stroke_does_not_move_the_speech_that_it_hangs_on),
        cmocka_unit_test(test_what_a_late_walk_runs_into_waits_and_is_not_dropped),
        cmocka_unit_test(test_a_walk_with_far_too_much_time_sets_off_late),
        cmocka_unit_test(test_a_target_that_moves_away_puts_off_the_arrival),
        cmocka_unit_test(test_a_gesture_is_chosen_for_where_and_how_the_body_will_be),
        cmocka_unit_test(test_a_gesture_that_loses_its_hand_says_so),
        cmocka_unit_test(test_a_walk_goes_on_unseen_in_a_freeze),
        cmocka_unit_test(test_every_reported_point_of_random_blocks_is_in_the_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
