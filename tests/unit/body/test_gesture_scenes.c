/* The gesture map, holds, cut-ins, chains and noise, from BML to frames. The timings are SmartBody's own examples. */
#include "tests/unit/scene/sim.h"

enum { LEFT = JOINT_HAND, RIGHT = JOINT_HAND + JOINTS_PER_SIDE, MOST_FRAMES = 12 * TICKS_PER_SECOND };

#define BLOCK(behaviors) "<bml id='b' xmlns:sbm='http://ict.usc.edu'>" behaviors "</bml>"

typedef struct {
    Sim *sim;
    Pose poses[MOST_FRAMES];
} Take;

/* `before` is a command or block that is sent first, or NULL. */
static Take *film(const char *config, const char *before, const char *bml, double seconds)
{
    Take *take = memory_zeroed(1, sizeof *take);
    take->sim = sim_create(config);
    if (before != NULL)
        sim_send(take->sim, before);
    sim_send(take->sim, bml);
    for (int frame = 0; frame <= seconds * TICKS_PER_SECOND; frame++) {
        sim_step(take->sim);
        take->poses[frame] = *scene_character(take->sim->scene, 0)->pose;
    }
    return take;
}

static void discard(Take *take)
{
    sim_destroy(take->sim);
    free(take);
}

static vec3s place(const Sim *sim, const Pose *pose, int joint)
{
    Placement joints[JOINT_COUNT];
    pose_place(scene_character(sim->scene, 0)->skeleton, pose, JOINT_COUNT, joints);
    return joints[joint].position;
}

static vec3s at(const Take *take, int joint, double time)
{
    return place(take->sim, &take->poses[lround(time * TICKS_PER_SECOND)], joint);
}

/* The furthest that a joint gets from where it is at `from`. */
static float travel(const Take *take, int joint, double from, double to)
{
    float most = 0;
    for (int frame = 0; frame * TICK_TIME <= to - from; frame++)
        most = fmaxf(most, glms_vec3_distance(at(take, joint, from), at(take, joint, from + frame * TICK_TIME)));
    return most;
}

/* The most radians by which a joint's own rotation departs from that at `from`. */
static float turning(const Take *take, int joint, double from, double to)
{
    versors back = rotation_inverse(pose_rotation(&take->poses[lround(from / TICK_TIME)], joint));
    float most = 0;
    for (long frame = lround(from / TICK_TIME); frame <= lround(to / TICK_TIME); frame++)
        most = fmaxf(most,
                     glms_vec3_norm(rotation_vector(glms_quat_mul(back, pose_rotation(&take->poses[frame], joint)))));
    return most;
}

static double stroke_peak(const Take *take, int hand, double stroke)
{
    vec3s way = glms_vec3_normalize(glms_vec3_sub(at(take, hand, stroke), at(take, hand, stroke - 0.15)));
    double peak = stroke - 0.15;
    for (int frame = -9; frame <= 9; frame++)
        if (glms_vec3_dot(glms_vec3_sub(at(take, hand, stroke + frame * TICK_TIME), at(take, hand, peak)), way) >
            0.0002F)
            peak = stroke + frame * TICK_TIME;
    return peak;
}

/* ---- The map ---- */

static const char MAP[] = "{'gestureMap': {'X': ["
                          "{'type': 'LEFT', 'mode': 'LEFT_HAND', 'gesture': 'TALL'},"
                          "{'type': 'MID', 'mode': 'RIGHT_HAND', 'style': 'plain', 'gesture': 'LOW'},"
                          "{'type': 'MID', 'mode': 'RIGHT_HAND', 'style': 'grand', 'gesture': 'TALL'},"
                          "{'type': 'MID', 'mode': 'BOTH_HANDS', 'style': 'plain', 'gesture': 'STOP'},"
                          "{'type': 'MID', 'emotion': 'angry', 'gesture': 'STOP'},"
                          "{'type': 'SEATED', 'posture': 'SITTING', 'mode': 'LEFT_HAND', 'gesture': 'STOP'},"
                          "{'type': 'AKIMBO', 'posture': 'ARMS_AKIMBO', 'gesture': 'TALL'}]}}";

/* Plays one more gesture, and tells what each hand did: Tall, Stop, Low or -. */
static void observe(Sim *sim, const char *attributes, char seen[3])
{
    Arena arena = {0};
    sim_step(sim);
    Pose rest = *scene_character(sim->scene, 0)->pose;
    double now = (double)scene_next_tick(sim->scene) * TICK_TIME;
    sim_send(sim, arena_printf(&arena,
                               "<bml id='b%d' xmlns:sbm='http://ict.usc.edu'><gesture id='g' %s stroke='1.2'/></bml>",
                               (int)sim->requests, attributes));
    sim_run_until(sim, now + 1.25);
    const Pose *pose = scene_character(sim->scene, 0)->pose;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        vec3s hand = place(sim, pose, joint_on(side, JOINT_HAND));
        float height = hand.y - place(sim, pose, joint_on(side, JOINT_UPPER_ARM)).y;
        bool moved = glms_vec3_distance(hand, place(sim, &rest, joint_on(side, JOINT_HAND))) > 0.1F;
        seen[side] = "-TSL"[!moved ? 0 : height > 0.15F ? 1 : height > -0.18F ? 2 : 3];
    }
    seen[SIDE_COUNT] = '\0';
    sim_run_until(sim, now + 3.8);
    arena_free(&arena);
}

static void expect(Sim *sim, const char *attributes, const char *expected)
{
    char seen[3];
    observe(sim, attributes, seen);
    assert_that(strcmp(seen, expected) == 0, "%s played %s, not %s", attributes, seen, expected);
}

TEST(test_the_map_chooses_by_type_mode_style_and_emotion_and_a_name_passes_it_by)
{
    Sim *sim = sim_create(MAP);
    sim_send(sim, "{'type': 'create', 'character': 'default'}");
    expect(sim, "lexeme='X' type='LEFT'", "T-");
    expect(sim, "lexeme='X' mode='BOTH_HANDS'", "SS");
    expect(sim, "lexeme='X' type='MID' mode='RIGHT_HAND' sbm:style='plain'", "-L");
    expect(sim, "lexeme='X' sbm:style='grand'", "-T");
    expect(sim, "lexeme='X' type='MID' emotion='angry'", "-S");
    expect(sim, "lexeme='X' type='LEFT' name='LOW'", "-L");
    assert_no_warning(sim);
    sim_destroy(sim);
}

TEST(test_a_line_of_the_map_whose_clip_is_missing_is_reported)
{
    Take *take = film("{'gestureMap': {'X': [{'clip': 'bow'}]}}", NULL, BLOCK("<gesture id='g' lexeme='X'/>"), 0.1);
    assert_contains(sim_warning(take->sim, "b:g", "CANNOT_CREATE_BEHAVIOR"), "gestureMap.X names the clip \"bow\"");
    discard(take);
}

TEST(test_a_partial_query_gets_any_match_or_the_first)
{
    Sim *sim = sim_create(MAP);
    sim_send(sim, "{'type': 'create', 'character': 'default'}");
    Text all = {0};
    for (int i = 0; i < 14; i++) {
        char seen[3];
        observe(sim, "lexeme='X' type='MID'", seen);
        assert_contains("-L -T SS", seen);
        text_printf(&all, "%s ", seen);
    }
    assert_true(strstr(all.bytes, "-L") != NULL && strstr(all.bytes, "-T") != NULL && strstr(all.bytes, "SS") != NULL);
    sim_send(sim, "{'type': 'set', 'config': {'gesturing': {'policy': 'first'}}}");
    for (int i = 0; i < 4; i++)
        expect(sim, "lexeme='X' type='MID'", "-L");
    text_free(&all);
    sim_destroy(sim);
}

TEST(test_the_posture_must_match_unless_the_gesture_is_additive)
{
    Sim *sim = sim_create(MAP);
    sim_send(sim, BLOCK("<gesture id='g' lexeme='X' type='SEATED'/>"));
    sim_finish(sim);
    assert_contains(sim_warning(sim, "b:g", "CANNOT_CREATE_BEHAVIOR"), "no line of gestureMap.X suits");
    expect(sim, "lexeme='X' type='SEATED' sbm:additive='true'", "S-");
    sim_send(sim, "<bml id='sit'><postureShift id='p'><stance type='SITTING'/>"
                  "<pose part='RIGHT_ARM' lexeme='HANDS_ON_HIPS'/></postureShift></bml>");
    sim_finish(sim);
    expect(sim, "lexeme='X' type='SEATED'", "S-");
    expect(sim, "lexeme='X' type='AKIMBO'", "-T");
    assert_int_equal(sim_count(sim, "warning", NULL), 1);
    sim_destroy(sim);
}

static vec3s beat_over_posture(const char *pose, const char *additive, const char *before)
{
    Arena arena = {0};
    Take *take = film(NULL, before,
                      arena_printf(&arena,
                                   BLOCK("<postureShift id='p'><pose part='ARMS' lexeme='%s'/></postureShift>"
                                         "<gesture id='g' lexeme='BEAT' start='1.2' stroke='2' %s/>"),
                                   pose, additive),
                      2);
    vec3s hand = at(take, RIGHT, 2);
    assert_no_warning(take->sim);
    discard(take);
    arena_free(&arena);
    return hand;
}

TEST(test_an_additive_gesture_is_laid_over_the_posture)
{
    vec3s plain = beat_over_posture("ARMS_NEUTRAL", "", NULL);
    vec3s added = beat_over_posture("ARMS_FORWARD", "sbm:additive='true'", NULL);
    assert_near(glms_vec3_distance(plain, beat_over_posture("ARMS_FORWARD", "", NULL)), 0, 0.005);
    assert_near(glms_vec3_distance(plain, beat_over_posture("ARMS_NEUTRAL", "sbm:additive='true'", NULL)), 0, 0.005);
    assert_true(added.y > plain.y + 0.15F);
    const char *set = "{'type': 'set', 'config': {'gesturing': {'additive': true}}}";
    assert_near(glms_vec3_distance(added, beat_over_posture("ARMS_FORWARD", "", set)), 0, 0.03);
}

TEST(test_point_and_reach_aim_at_a_person)
{
    const char *blocks[] = {BLOCK("<gesture id='g' lexeme='POINT' target='user' stroke='1.5'/>"),
                            BLOCK("<gesture id='g' lexeme='REACH' target='user' stroke='1.5'/>"),
                            BLOCK("<gesture id='g' type='REACH' target='user' stroke='1.5' sbm:style='energetic'/>")};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        Take *take = film("{'targets': {'user': [1.5, 1.6, 2]}}", NULL, blocks[i], 1.5);
        vec3s knuckle = at(take, JOINT_INDEX, 1.5), finger = glms_vec3_sub(at(take, JOINT_INDEX + 2, 1.5), knuckle);
        assert_near(glm_deg(glms_vec3_angle(finger, glms_vec3_sub((vec3s){{1.5F, 1.6F, 2}}, knuckle))), 0, 3);
        assert_no_warning(take->sim);
        discard(take);
    }
}

/* ---- Holds, cut-ins and chains ---- */

TEST(test_a_late_relax_holds_the_gesture_and_an_early_one_does_not)
{
    const char *bml = BLOCK("<gesture id='g' lexeme='DEICTIC' stroke='3' relax='4'/>");
    const char *quick = "{'gestures': {'DEICTIC': {'phases': {'follow': 0.4, 'hold': 0}}}}";
    Take *take = film(quick, NULL, bml, 4.5);
    assert_near(sim_time(take->sim, "b:g:relax") - sim_time(take->sim, "b:g:strokeEnd"), 0.6, 0.03);
    assert_near(travel(take, RIGHT, 3.5, 4), 0, 0.003);
    assert_true(travel(take, RIGHT, 4, 4.4) > 0.15F);
    discard(take);

    take = film("{'gestures': {'DEICTIC': {'phases': {'follow': 2, 'hold': 0}}}}", NULL, bml, 4.5);
    assert_near(sim_time(take->sim, "b:g:strokeEnd"), 4, EXACT);
    assert_near(sim_time(take->sim, "b:g:relax"), 4, EXACT);
    assert_near(stroke_peak(take, RIGHT, 3), 3, TICK_TIME + EXACT);
    discard(take);

    take = film(quick, "{'type': 'set', 'config': {'gesturing': {'longestHold': 0.1}}}", bml, 4.5);
    assert_true(travel(take, RIGHT, 3.5, 4) > 0.15F);
    discard(take);
}

/* How far the hand strays from a steady approach to where it is at `to`: the most that it ever moves away. */
static float detour(const Take *take, int hand, double from, double to)
{
    float nearest = INFINITY, most = 0;
    for (int frame = 0; frame * TICK_TIME <= to - from; frame++) {
        float distance = glms_vec3_distance(at(take, hand, from + frame * TICK_TIME), at(take, hand, to));
        nearest = fminf(nearest, distance);
        most = fmaxf(most, distance - nearest);
    }
    return most;
}

TEST(test_a_cut_in_blends_straight_to_the_stroke)
{
    const char *bml = BLOCK("<gesture id='g' lexeme='DEICTIC' start='1' ready='1' stroke_start='1' stroke='2'/>");
    Take *take = film(NULL, NULL, bml, 2.5);
    Take *prepared = film(NULL, "{'type': 'set', 'config': {'gesturing': {'cutIn': false}}}", bml, 2.5);
    float whole = glms_vec3_distance(at(take, RIGHT, 1), at(take, RIGHT, 2));
    assert_near(travel(take, RIGHT, 0, 1 - TICK_TIME), 0, 0.001);
    assert_near(glms_vec3_distance(at(take, RIGHT, 1), at(take, RIGHT, 1.5)) / whole, 0.55, 0.1);
    assert_near(stroke_peak(take, RIGHT, 2), 2, TICK_TIME + EXACT);
    assert_true(at(prepared, RIGHT, 1.5).y > at(take, RIGHT, 1.5).y + 0.1F);
    assert_near(detour(take, RIGHT, 1, 2), 0, 0.001);
    discard(take);
    discard(prepared);

    take =
        film(NULL, NULL, BLOCK("<gesture id='g' lexeme='BEAT' start='0' ready='0' stroke_start='0' stroke='4'/>"), 4.2);
    assert_true(travel(take, RIGHT, 3, 4) > 0.02F);
    discard(take);
}

#define CUT_CHAIN(mode)                                                                                                \
    BLOCK("<gesture id='a' lexeme='DEICTIC' type='LEFT' stroke='2' relax='4' " mode "/>"                               \
          "<gesture id='b' lexeme='DEICTIC' type='MID' start='a:relax' ready='a:relax' stroke_start='a:relax' "        \
          "stroke='6' relax='8' " mode "/>"                                                                            \
          "<gesture id='c' lexeme='DEICTIC' type='RIGHT' start='b:relax' ready='b:relax' stroke_start='b:relax' "      \
          "stroke='10' " mode "/>")

TEST(test_a_chain_of_cut_ins_holds_each_stroke_and_takes_two_seconds_to_the_next)
{
    const char *blocks[] = {CUT_CHAIN("mode='RIGHT_HAND'"), CUT_CHAIN("")};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        Take *take = film(NULL, NULL, blocks[i], 11.9);
        assert_no_warning(take->sim);
        assert_near(travel(take, i == 0 ? RIGHT : LEFT, 3, 4 - TICK_TIME), 0, 0.005);
        assert_near(travel(take, RIGHT, 6.6, 8 - TICK_TIME), 0, 0.005);
        assert_true(travel(take, RIGHT, 4, 5) > 0.05F && travel(take, RIGHT, 5, 6) > 0.05F);
        assert_true(travel(take, RIGHT, 8, 9) > 0.05F && travel(take, RIGHT, 9, 10) > 0.05F);
        assert_near(detour(take, RIGHT, 8, 10), 0, 0.005);
        assert_true(at(take, RIGHT, 6).x > -0.25F && at(take, RIGHT, 10).x < -0.4F);
        assert_near(glms_vec3_distance(at(take, RIGHT, 0), at(take, RIGHT, 11.9)), 0, 0.01);
        discard(take);
    }
}

#define AUTOMATIC_CHAIN(mode)                                                                                          \
    BLOCK("<gesture id='a' lexeme='DEICTIC' type='LEFT' stroke='2' relax='4' " mode "/>"                               \
          "<gesture id='b' lexeme='DEICTIC' type='MID' stroke='a:relax' relax='6' " mode "/>"                          \
          "<gesture id='c' lexeme='DEICTIC' type='RIGHT' stroke='b:relax' relax='8' " mode "/>")

static const char AUTOMATIC[] = "{'type': 'set', 'config': {'gesturing': {'autoTransition': true}}}";

static float least_extension(const Take *take, double from, double to)
{
    float least = INFINITY;
    for (int frame = 0; frame * TICK_TIME <= to - from; frame++)
        least = fminf(least, glms_vec3_distance(at(take, RIGHT, from + frame * TICK_TIME),
                                                at(take, RIGHT - 2, from + frame * TICK_TIME)));
    return least;
}

TEST(test_an_automatic_transition_comes_out_of_the_end_of_a_hold)
{
    const char *blocks[] = {AUTOMATIC_CHAIN("mode='RIGHT_HAND'"), AUTOMATIC_CHAIN("")};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        Take *take = film(NULL, AUTOMATIC, blocks[i], 8), *plain = film(NULL, NULL, blocks[i], 6);
        assert_no_warning(take->sim);
        assert_near(sim_time(take->sim, "b:b:stroke"), 4, EXACT);
        assert_near(stroke_peak(take, RIGHT, 6), 6, TICK_TIME + EXACT);
        assert_near(travel(take, RIGHT, 4.7, 5.3 - TICK_TIME), 0, 0.01);
        assert_near(detour(take, RIGHT, 5.3, 6), 0, 0.005);
        /* Without it, the hand draws back to prepare. */
        assert_true(least_extension(take, 5, 6) > least_extension(plain, 5, 6) + 0.08F);
        assert_near(travel(take, RIGHT, 7, 8 - TICK_TIME), 0, 0.005);
        discard(take);
        discard(plain);
    }
}

TEST(test_a_chain_of_one_gesture_still_shows_each_stroke)
{
    Take *take = film(NULL, AUTOMATIC,
                      BLOCK("<gesture id='a' lexeme='BEAT' stroke='1' relax='2'/>"
                            "<gesture id='b' lexeme='BEAT' stroke='a:relax'/>"),
                      2.2);
    assert_true(travel(take, RIGHT, 1.75, 2) > 0.06F);
    assert_near(stroke_peak(take, RIGHT, 2), 2, TICK_TIME + EXACT);
    discard(take);
}

/* ---- Noise ---- */

#define HELD(attributes) BLOCK("<gesture id='a' lexeme='DEICTIC' type='LEFT' stroke='2' " attributes "/>")

static int reversals(const Take *take, int joint, double from, double to)
{
    int count = 0;
    float last = 0;
    for (long frame = lround(from / TICK_TIME); frame < lround(to / TICK_TIME); frame++) {
        float step = pose_rotation(&take->poses[frame + 1], joint).y - pose_rotation(&take->poses[frame], joint).y;
        count += step * last < 0;
        last = step != 0 ? step : last;
    }
    return count;
}

TEST(test_noise_moves_the_named_joints_during_the_hold_only)
{
    Take *take =
        film(NULL, NULL, HELD("relax='4' sbm:joint-range='l_shoulder' sbm:frequency='0.03' sbm:scale='0.02'"), 5.6);
    Take *still = film(NULL, NULL, HELD("relax='4'"), 5.6);
    assert_no_warning(take->sim);
    assert_near(turning(still, JOINT_UPPER_ARM, 2.9, 3.95), 0, 0.002);
    assert_near(turning(take, JOINT_UPPER_ARM, 2.9, 3.95), 0.035, 0.03);
    assert_near(turning(take, JOINT_LOWER_ARM, 2.9, 3.95), 0, 0.002);
    assert_near(glms_vec3_distance(at(take, LEFT, 2), at(still, LEFT, 2)), 0, 1e-5);
    assert_near(glms_vec3_distance(at(take, LEFT, 5.6), at(still, LEFT, 5.6)), 0, 1e-3);
    discard(take);
    discard(still);
}

TEST(test_noise_follows_its_scale_frequency_and_settings)
{
    Take *base = film(NULL, NULL, HELD("relax='10' sbm:joint-range='l_elbow r_elbow'"), 9);
    Take *large = film(NULL, NULL, HELD("relax='10' sbm:joint-range='l_elbow' sbm:scale='0.06'"), 9);
    Take *quick = film(NULL, NULL, HELD("relax='10' sbm:joint-range='l_elbow' sbm:frequency='0.09'"), 9);
    Take *set = film(NULL, "{'type': 'set', 'config': {'gesturing': {'noise': {'joints': ['leftLowerArm']}}}}",
                     HELD("relax='10'"), 9);
    assert_near(turning(large, JOINT_LOWER_ARM, 3, 9) / turning(base, JOINT_LOWER_ARM, 3, 9), 3, 0.2);
    assert_true(reversals(quick, JOINT_LOWER_ARM, 3, 9) > 2 * reversals(base, JOINT_LOWER_ARM, 3, 9));
    assert_true(turning(base, JOINT_LOWER_ARM + JOINTS_PER_SIDE, 3, 9) > 0.004F);
    assert_true(turning(set, JOINT_LOWER_ARM, 3, 9) > 0.004F);
    discard(base);
    discard(large);
    discard(quick);
    discard(set);
}

/* ---- Speed and style ---- */

static double offer_seconds(const char *before, const char *attributes, vec3s *hand)
{
    Arena arena = {0};
    Take *take = film(NULL, before, arena_printf(&arena, BLOCK("<gesture id='g' lexeme='OFFER' %s/>"), attributes), 2);
    assert_no_warning(take->sim);
    double stroke = sim_time(take->sim, "b:g:stroke"), end = sim_predicted(take->sim, "b", "g", "end");
    assert_near(stroke_peak(take, RIGHT, round(stroke / TICK_TIME) * TICK_TIME), stroke, 1.5 * TICK_TIME);
    *hand = at(take, RIGHT, stroke);
    discard(take);
    arena_free(&arena);
    return end;
}

TEST(test_speed_style_and_emotion_change_a_gesture)
{
    vec3s plain, other;
    double seconds = offer_seconds(NULL, "", &plain);
    assert_near(offer_seconds(NULL, "speed='0.5'", &other) / seconds, 2, 0.05);
    assert_true(offer_seconds(NULL, "speed='2'", &other) < 0.7 * seconds);
    assert_true(offer_seconds(NULL, "sbm:style='energetic'", &other) < 0.9 * seconds && other.y > plain.y + 0.03F);
    assert_true(offer_seconds(NULL, "emotion='sad'", &other) > 1.3 * seconds && other.y < plain.y - 0.05F);
    offer_seconds("{'type': 'set', 'config': {'gesturing': {'style': 'expansive'}}}", "", &other);
    assert_true(other.x < plain.x - 0.06F);
}

TEST(test_a_name_that_means_nothing_is_reported_and_the_gesture_plays)
{
    const char *cases[][2] = {
        {BLOCK("<gesture id='g' lexeme='STOP' sbm:style='energtic'/>"), "did you mean \"energetic\""},
        {BLOCK("<gesture id='g' lexeme='STOP' emotion='angy'/>"), "did you mean \"angry\""},
        {BLOCK("<gesture id='g' lexeme='STOP' sbm:joint-range='l_elbw'/>"), "\"l_elbow\""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Take *take = film(NULL, NULL, cases[i][0], 1);
        assert_contains(sim_warning(take->sim, "b:g", "CUSTOM_ATTRIBUTE_NOT_SUPPORTED"), cases[i][1]);
        assert_true(at(take, RIGHT, 1).y > 1.2F);
        discard(take);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_map_chooses_by_type_mode_style_and_emotion_and_a_name_passes_it_by),
        cmocka_unit_test(test_a_line_of_the_map_whose_clip_is_missing_is_reported),
        cmocka_unit_test(test_a_partial_query_gets_any_match_or_the_first),
        cmocka_unit_test(test_the_posture_must_match_unless_the_gesture_is_additive),
        cmocka_unit_test(test_an_additive_gesture_is_laid_over_the_posture),
        cmocka_unit_test(test_point_and_reach_aim_at_a_person),
        cmocka_unit_test(test_a_late_relax_holds_the_gesture_and_an_early_one_does_not),
        cmocka_unit_test(test_a_cut_in_blends_straight_to_the_stroke),
        cmocka_unit_test(test_a_chain_of_cut_ins_holds_each_stroke_and_takes_two_seconds_to_the_next),
        cmocka_unit_test(test_an_automatic_transition_comes_out_of_the_end_of_a_hold),
        cmocka_unit_test(test_a_chain_of_one_gesture_still_shows_each_stroke),
        cmocka_unit_test(test_noise_moves_the_named_joints_during_the_hold_only),
        cmocka_unit_test(test_noise_follows_its_scale_frequency_and_settings),
        cmocka_unit_test(test_speed_style_and_emotion_change_a_gesture),
        cmocka_unit_test(test_a_name_that_means_nothing_is_reported_and_the_gesture_plays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
