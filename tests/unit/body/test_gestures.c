#include "tests/unit/body/body_sim.h"

#include <stdio.h>

enum { START, READY, STROKE_START, STROKE, STROKE_END, RELAX, END };
enum { RIGHT_HAND = JOINT_HAND + JOINTS_PER_SIDE };

static const double FRAME = 1.0 / TICKS_PER_SECOND;

/* When the wrist is furthest along the way that the stroke takes it, and how far that is from where it set off. */
static double stroke_peak(BodySim *r, const Cue *cue, int hand, float *length)
{
    vec3s path[20];
    body_sim_run_to(r, cue->times[STROKE] - 0.15);
    double from = r->moment.act_time;
    for (int frame = 0; frame < 20; frame++, body_sim_step(r))
        path[frame] = body_sim_at(r, hand);
    vec3s way = glms_vec3_sub(path[9], path[0]);
    *length = glms_vec3_norm(way);
    int peak = 0;
    for (int frame = 0; frame < 20; frame++)
        if (glms_vec3_dot(glms_vec3_sub(path[frame], path[peak]), way) > 0.0004F * *length)
            peak = frame;
    return from + peak * FRAME;
}

static float highest_hand(BodySim *r, double seconds)
{
    float highest = 0;
    for (int frame = 0; frame < seconds * TICKS_PER_SECOND; frame++, body_sim_step(r))
        highest = fmaxf(highest, body_sim_at(r, RIGHT_HAND).y);
    return highest;
}

TEST(test_every_gesture_strikes_on_time_and_comes_back_to_rest)
{
    Arena arena = {0};
    size_t count;
    const char **names = body_sim_names(&arena, "gestures", &count);
    for (int build = 0; build < BODY_SIM_BUILDS; build++) {
        BodySim *r = body_sim_create(BODY_SIM_BUILD[build], 1, true);
        body_sim_run(r, 1);
        Pose rest = r->poses[0];
        for (size_t i = 0; i < count; i++)
            for (Hands hands = HANDS_LEFT; hands <= HANDS_BOTH; hands++) {
                if (!body_sim_is_exhaustive() && (i + hands) % BODY_SIM_BUILDS != (size_t)build)
                    continue;
                snprintf(r->doing, sizeof r->doing, "%s with hands %d", names[i], hands);
                Cue *cue = body_sim_play(r, body_sim_gesture(r, names[i], hands, i + hands), 7, 0.1);
                float length;
                double peak = stroke_peak(r, cue, hands == HANDS_LEFT ? JOINT_HAND : RIGHT_HAND, &length);
                assert_that(fabs(peak - cue->times[STROKE]) <= FRAME && length > 0.015F,
                            "%s: a stroke of %g m peaks %g s late", r->doing, length, peak - cue->times[STROKE]);
                body_sim_run_to(r, cue->times[END] + 0.5);
                float off = body_sim_difference(&rest, &r->poses[0]);
                assert_that(off < 1, "%s ends %g degrees from rest", r->doing, off);
            }
        body_sim_destroy(r);
    }
    arena_free(&arena);
}

TEST(test_the_stroke_is_on_time_when_phases_are_stretched_squeezed_or_moved)
{
    const double timings[][7] = {{0, 3, 6, 9, 12, 15, 18},
                                 {0, 0.01, 0.01, 2, 2, 2, 4},
                                 {0, 0.6, 0.6, 0.6, 1, 1, 2},
                                 {0, 0.1, 0.1, 0.6, 1, 1, 2},
                                 {0, 60, 60, 60.2, 61, 61, 62}};
    for (size_t i = 0; i < COUNT_OF(timings); i++)
        for (int moved = 0; moved < 2; moved++) {
            BodySim *r = body_sim_create("{}", 1, true);
            Cue *cue = body_sim_play(r, body_sim_gesture(r, "BEAT", HANDS_RIGHT, 1), 7, 0);
            body_sim_run(r, moved * 0.4);
            body_sim_retime(r, cue, timings[i]);
            float length;
            assert_near(stroke_peak(r, cue, RIGHT_HAND, &length), cue->times[STROKE], FRAME);
            assert_that(length > 0.06F, "timing %zu: a stroke of only %g m", i, length);
            body_sim_destroy(r);
        }
}

TEST(test_a_gesture_with_less_time_is_smaller)
{
    const double lengths[] = {3, 0.5, 0.25, 1e-5};
    float last = INFINITY;
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        BodySim *r = body_sim_create("{}", 1, true);
        float rest = body_sim_at(r, RIGHT_HAND).y;
        double t = lengths[i];
        body_sim_retime(r, body_sim_play(r, body_sim_gesture(r, "WAVE", HANDS_RIGHT, 1), 7, 0),
                        (double[]){0, 0.3 * t, 0.3 * t, 0.4 * t, 0.6 * t, 0.7 * t, t});
        float rise = highest_hand(r, 3) - rest;
        assert_that(rise < 0.8F * last, "in %g s it rises %g m, after %g m in more time", t, rise, last);
        last = rise;
        body_sim_destroy(r);
    }
    assert_near(last, 0, 0.002);
}

TEST(test_a_stroke_at_the_very_start_is_still_seen)
{
    BodySim *r = body_sim_create("{}", 1, true);
    body_sim_retime(r, body_sim_play(r, body_sim_gesture(r, "WAVE", HANDS_RIGHT, 1), 7, 0),
                    (double[]){0, 0, 0, 0, 0.2, 0.3, 1.4});
    assert_true(highest_hand(r, 1.4) > body_sim_at(r, JOINT_UPPER_ARM).y);
    body_sim_destroy(r);
}

TEST(test_the_hand_waits_for_a_stroke_that_is_not_yet_known)
{
    BodySim *r = body_sim_create("{}", 1, true);
    Cue *cue = body_sim_play(r, body_sim_gesture(r, "BEAT", HANDS_RIGHT, 1), 7, 0);
    body_sim_retime(r, cue, (double[]){0, 0.5, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY});
    body_sim_run(r, 1);
    vec3s poised = body_sim_at(r, RIGHT_HAND);
    body_sim_run(r, 4);
    assert_true(poised.y > 1.1F);
    assert_near(glms_vec3_distance(poised, body_sim_at(r, RIGHT_HAND)), 0, 0.002);
    body_sim_retime(r, cue, (double[]){-5, -4.5, 0.05, 0.25, 0.4, 0.6, 1.4});
    float length;
    assert_near(stroke_peak(r, cue, RIGHT_HAND, &length), cue->times[STROKE], FRAME);
    body_sim_destroy(r);
}

static float lowest_between_beats(double gap)
{
    BodySim *r = body_sim_create("{}", 1, true);
    Cue *first = body_sim_play(r, body_sim_gesture(r, "BEAT", HANDS_RIGHT, 1), 7, 0);
    Cue *second = body_sim_play(r, body_sim_gesture(r, "BEAT", HANDS_RIGHT, 2), 7, first->times[END] + gap);
    float lowest = INFINITY;
    for (body_sim_run_to(r, first->times[STROKE]); r->moment.act_time < second->times[STROKE]; body_sim_step(r))
        lowest = fminf(lowest, body_sim_at(r, RIGHT_HAND).y);
    body_sim_destroy(r);
    return lowest;
}

TEST(test_hands_stay_up_between_near_gestures_only)
{
    assert_true(lowest_between_beats(0.1) > 1.0F);
    assert_true(lowest_between_beats(1.5) < 0.88F);
}

TEST(test_overlapping_gestures_each_make_their_stroke)
{
    BodySim *r = body_sim_create("{}", 1, true);
    Cue *cues[4];
    for (size_t i = 0; i < COUNT_OF(cues); i++)
        cues[i] = body_sim_play(r, body_sim_gesture(r, "BEAT", HANDS_RIGHT, i), 7, 0.45 * (double)i);
    for (size_t i = 0; i < COUNT_OF(cues); i++) {
        float length;
        assert_near(stroke_peak(r, cues[i], RIGHT_HAND, &length), cues[i]->times[STROKE], FRAME);
        assert_that(length > 0.04F, "beat %zu is only %g m", i, length);
    }
    body_sim_destroy(r);
}

TEST(test_gestures_take_over_from_each_other)
{
    Arena arena = {0};
    size_t count;
    const char **names = body_sim_names(&arena, "gestures", &count);
    BodySim *r = body_sim_create("{}", 1, false);
    Random random = {5};
    /* A stride of a few, as long as it is below `count`, still has each gesture lead and follow. */
    for (size_t pair = 0; pair < count * count; pair += body_sim_is_exhaustive() ? 1 : 11)
        for (int second = 0; second < 2; second++) {
            snprintf(r->doing, sizeof r->doing, "%s then %s", names[pair / count], names[pair % count]);
            Hands hands = (Hands)(1 + random_next(&random) % 3);
            body_sim_play(r, body_sim_gesture(r, names[second ? pair % count : pair / count], hands, pair), 7, 0);
            body_sim_run(r, random_range(&random, 0.3F, 1));
        }
    body_sim_destroy(r);
    arena_free(&arena);
}

TEST(test_gestures_follow_each_other_back_to_back)
{
    Arena arena = {0};
    size_t count;
    const char **names = body_sim_names(&arena, "gestures", &count);
    BodySim *r = body_sim_create("{}", 1, false);
    for (size_t pair = 0; pair < count * count; pair += body_sim_is_exhaustive() ? 1 : 83) {
        snprintf(r->doing, sizeof r->doing, "%s and then %s", names[pair / count], names[pair % count]);
        Hands hands = (Hands)(1 + pair % 3);
        double end = body_sim_play(r, body_sim_gesture(r, names[pair / count], hands, pair), 7, 0)->times[END];
        Cue *second =
            body_sim_play(r, body_sim_gesture(r, names[pair % count], hands, pair), 7, end - r->moment.act_time);
        body_sim_run_to(r, second->times[STROKE] + 0.2);
        body_sim_release(r, second);
    }
    body_sim_destroy(r);
    arena_free(&arena);
}

TEST(test_a_pause_holds_the_arm_and_the_stroke_follows_it)
{
    BodySim *r = body_sim_create("{}", 1, true);
    Cue *cue = body_sim_play(r, body_sim_gesture(r, "OFFER", HANDS_RIGHT, 1), 7, 0);
    body_sim_run(r, 0.2);
    r->paused = true;
    body_sim_run(r, 1);
    Pose held = r->poses[0];
    body_sim_run(r, 2);
    assert_near(body_sim_difference(&held, &r->poses[0]), 0, 0.2);
    r->paused = false;
    float length;
    assert_near(stroke_peak(r, cue, RIGHT_HAND, &length), cue->times[STROKE], FRAME);
    body_sim_destroy(r);
}

static float beat_length(float amount, uint64_t seed, vec3s *at_stroke)
{
    BodySim *r = body_sim_create("{}", 1, true);
    Cue *cue = body_sim_play(r, body_sim_gesture(r, "BEAT", HANDS_RIGHT, seed), 7, 0);
    body_set_amount(cue->act, amount);
    body_sim_retime(r, cue, (double[]){0, 0.7, 0.7, 1, 1.2, 1.4, 2});
    float highest = highest_hand(r, cue->times[STROKE] - r->moment.act_time);
    *at_stroke = body_sim_at(r, RIGHT_HAND);
    body_sim_destroy(r);
    return highest - at_stroke->y;
}

TEST(test_amount_scales_a_stroke_and_the_seed_varies_it)
{
    vec3s a, b;
    assert_true(beat_length(0.5F, 1, &a) < 0.8F * beat_length(1, 1, &a));
    assert_true(beat_length(1.6F, 1, &b) > 1.15F * beat_length(1, 1, &a));
    beat_length(1, 1, &b);
    assert_true(glms_vec3_eqv(a, b));
    beat_length(1, 2, &b);
    assert_true(glms_vec3_distance(a, b) > 0.01F && glms_vec3_distance(a, b) < 0.16F);
}

static float ray_error(const BodySim *r, Hands hands, const float *target)
{
    int index = joint_on(hands == HANDS_LEFT ? SIDE_LEFT : SIDE_RIGHT, JOINT_INDEX);
    vec3s knuckle = body_sim_at(r, index), to = {{target[0], target[1], target[2]}};
    return glm_deg(glms_vec3_angle(glms_vec3_sub(body_sim_at(r, index + 2), knuckle), glms_vec3_sub(to, knuckle)));
}

TEST(test_pointing_uses_the_nearer_hand_and_hits_its_target)
{
    const vec3 targets[] = {{1, 1.2F, 1.5F}, {-2, 2.5F, 1},     {0.3F, 0, 1},  {-3, 1, 0},
                            {0.5F, 4, 1},    {-0.3F, 1, 0.65F}, {1, 1.5F, -3}, {-40, 3, 60}};
    for (int build = 0; build < BODY_SIM_BUILDS; build++)
        for (size_t i = 0; i < 2 * COUNT_OF(targets); i++) {
            BodySim *r = body_sim_create(BODY_SIM_BUILD[build], i, false);
            const float *target = targets[i / 2];
            Hands nearer = target[0] > 0 ? HANDS_LEFT : HANDS_RIGHT, hands = i % 2 == 0 ? nearer : HANDS_BOTH - nearer;
            snprintf(r->doing, sizeof r->doing, "target %zu with hand %d", i / 2, hands);
            BodyAct *act = body_sim_pointing(r, &(Aim){.moving = target}, i % 2 == 0 ? HANDS_ANY : hands, i);
            assert_int_equal(body_act_hands(act), hands);
            Cue *cue = body_sim_play(r, act, 7, 0);
            for (body_sim_run_to(r, cue->times[STROKE]); r->moment.act_time < cue->times[RELAX] - FRAME;
                 body_sim_step(r))
                assert_that(ray_error(r, hands, target) < 3.5F, "%s, build %d: %g degrees off at %g s after the stroke",
                            r->doing, build, ray_error(r, hands, target), r->moment.act_time - cue->times[STROKE]);
            body_sim_run(r, 3);
            body_sim_destroy(r);
        }
}

TEST(test_pointing_follows_a_moving_target)
{
    BodySim *r = body_sim_create("{}", 1, false);
    vec3 target = {-2, 1.4F, 2};
    Cue *cue = body_sim_play(r, body_sim_pointing(r, &(Aim){.moving = target}, HANDS_ANY, 1), 7, 0);
    body_sim_retime(r, cue, (double[]){0, 0.6, 0.6, 0.9, 1, 5, 6});
    for (int frame = 0; frame < 280; frame++) {
        target[0] += frame % 6 == 0 ? 0.06F : 0;
        body_sim_step(r);
        assert_that(frame < 54 || ray_error(r, HANDS_RIGHT, target) < 3, "%g degrees off in frame %d",
                    ray_error(r, HANDS_RIGHT, target), frame);
    }
    body_sim_destroy(r);
}

TEST(test_a_pose_of_the_arms_plays_as_a_gesture)
{
    BodySim *r = body_sim_create("{}", 1, true);
    r->skin_allowance = 0.01F;
    body_sim_run_to(r, body_sim_play(r, body_sim_gesture(r, "ArmsCrossed", HANDS_ANY, 1), 7, 0)->times[RELAX]);
    assert_true(body_sim_at(r, JOINT_MIDDLE).x < -0.05F &&
                body_sim_at(r, joint_on(SIDE_RIGHT, JOINT_MIDDLE)).x > 0.05F);
    body_sim_run(r, 2);
    assert_true(body_sim_at(r, JOINT_HAND).x > 0.2F);
    body_sim_destroy(r);
}

TEST(test_deictic_types_go_to_their_sides)
{
    const char *types[] = {"left", "MID", "Right"};
    const float least[] = {0.35F, -0.3F, -1}, most[] = {1, 0, -0.35F};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        BodySim *r = body_sim_create("{}", 1, true);
        GestureRequest request = {.lexeme = "DEICTIC", .type = types[i], .amount = 1};
        Cue *cue = body_sim_play(r, body_prepare_gesture(r->body, &request, &(Problem){0}), 7, 0);
        body_sim_run_to(r, cue->times[STROKE]);
        float x = body_sim_at(r, i == 0 ? JOINT_HAND : RIGHT_HAND).x;
        assert_that(x > least[i] && x < most[i], "%s puts the hand at x = %g", types[i], x);
        body_sim_destroy(r);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_gesture_strikes_on_time_and_comes_back_to_rest),
        cmocka_unit_test(test_the_stroke_is_on_time_when_phases_are_stretched_squeezed_or_moved),
        cmocka_unit_test(test_a_gesture_with_less_time_is_smaller),
        cmocka_unit_test(test_a_stroke_at_the_very_start_is_still_seen),
        cmocka_unit_test(test_the_hand_waits_for_a_stroke_that_is_not_yet_known),
        cmocka_unit_test(test_hands_stay_up_between_near_gestures_only),
        cmocka_unit_test(test_overlapping_gestures_each_make_their_stroke),
        cmocka_unit_test(test_gestures_take_over_from_each_other),
        cmocka_unit_test(test_gestures_follow_each_other_back_to_back),
        cmocka_unit_test(test_a_pause_holds_the_arm_and_the_stroke_follows_it),
        cmocka_unit_test(test_amount_scales_a_stroke_and_the_seed_varies_it),
        cmocka_unit_test(test_pointing_uses_the_nearer_hand_and_hits_its_target),
        cmocka_unit_test(test_pointing_follows_a_moving_target),
        cmocka_unit_test(test_a_pose_of_the_arms_plays_as_a_gesture),
        cmocka_unit_test(test_deictic_types_go_to_their_sides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
