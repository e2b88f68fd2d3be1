#include "tests/unit/body/rehearsal.h"

#include <stdio.h>

enum { START, READY, STROKE_START, STROKE, STROKE_END, RELAX, END };
enum { RIGHT_HAND = JOINT_HAND + JOINTS_PER_SIDE };

static const double FRAME = 1.0 / TICKS_PER_SECOND;

/* When the wrist is furthest along the way that the stroke takes it, and how far that is from where it set off. */
static double stroke_peak(Rehearsal *r, const Cue *cue, int hand, float *length)
{
    vec3s path[20];
    rehearsal_run_to(r, cue->times[STROKE] - 0.15);
    double from = r->moment.act_time;
    for (int frame = 0; frame < 20; frame++, rehearsal_step(r))
        path[frame] = rehearsal_at(r, hand);
    vec3s way = glms_vec3_sub(path[9], path[0]);
    *length = glms_vec3_norm(way);
    int peak = 0;
    for (int frame = 0; frame < 20; frame++)
        if (glms_vec3_dot(glms_vec3_sub(path[frame], path[peak]), way) > 0.0004F * *length)
            peak = frame;
    return from + peak * FRAME;
}

static float highest_hand(Rehearsal *r, double seconds)
{
    float highest = 0;
    for (int frame = 0; frame < seconds * TICKS_PER_SECOND; frame++, rehearsal_step(r))
        highest = fmaxf(highest, rehearsal_at(r, RIGHT_HAND).y);
    return highest;
}

TEST(test_every_gesture_strikes_on_time_and_comes_back_to_rest)
{
    Arena arena = {0};
    size_t count;
    const char **names = rehearsal_names(&arena, "gestures", &count);
    for (int build = 0; build < REHEARSAL_BUILDS; build++) {
        Rehearsal *r = rehearsal_create(REHEARSAL_BUILD[build], 1, true);
        rehearsal_run(r, 1);
        Pose rest = r->poses[0];
        for (size_t i = 0; i < count; i++)
            for (Hands hands = HANDS_LEFT; hands <= HANDS_BOTH; hands++) {
                if (!rehearsal_is_exhaustive() && (i + hands) % REHEARSAL_BUILDS != (size_t)build)
                    continue;
                snprintf(r->doing, sizeof r->doing, "%s with hands %d", names[i], hands);
                Cue *cue = rehearsal_play(r, rehearsal_gesture(r, names[i], hands, i + hands), 7, 0.1);
                float length;
                double peak = stroke_peak(r, cue, hands == HANDS_LEFT ? JOINT_HAND : RIGHT_HAND, &length);
                assert_that(fabs(peak - cue->times[STROKE]) <= FRAME && length > 0.015F,
                            "%s: a stroke of %g m peaks %g s late", r->doing, length, peak - cue->times[STROKE]);
                rehearsal_run_to(r, cue->times[END] + 0.5);
                float off = rehearsal_difference(&rest, &r->poses[0]);
                assert_that(off < 1, "%s ends %g degrees from rest", r->doing, off);
            }
        rehearsal_destroy(r);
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
            Rehearsal *r = rehearsal_create("{}", 1, true);
            Cue *cue = rehearsal_play(r, rehearsal_gesture(r, "BEAT", HANDS_RIGHT, 1), 7, 0);
            rehearsal_run(r, moved * 0.4);
            rehearsal_retime(r, cue, timings[i]);
            float length;
            assert_near(stroke_peak(r, cue, RIGHT_HAND, &length), cue->times[STROKE], FRAME);
            assert_that(length > 0.06F, "timing %zu: a stroke of only %g m", i, length);
            rehearsal_destroy(r);
        }
}

TEST(test_a_gesture_with_less_time_is_smaller)
{
    const double lengths[] = {3, 0.5, 0.25, 1e-5};
    float last = INFINITY;
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        Rehearsal *r = rehearsal_create("{}", 1, true);
        float rest = rehearsal_at(r, RIGHT_HAND).y;
        double t = lengths[i];
        rehearsal_retime(r, rehearsal_play(r, rehearsal_gesture(r, "WAVE", HANDS_RIGHT, 1), 7, 0),
                         (double[]){0, 0.3 * t, 0.3 * t, 0.4 * t, 0.6 * t, 0.7 * t, t});
        float rise = highest_hand(r, 3) - rest;
        assert_that(rise < 0.8F * last, "in %g s it rises %g m, after %g m in more time", t, rise, last);
        last = rise;
        rehearsal_destroy(r);
    }
    assert_near(last, 0, 0.002);
}

TEST(test_a_stroke_at_the_very_start_is_still_seen)
{
    Rehearsal *r = rehearsal_create("{}", 1, true);
    rehearsal_retime(r, rehearsal_play(r, rehearsal_gesture(r, "WAVE", HANDS_RIGHT, 1), 7, 0),
                     (double[]){0, 0, 0, 0, 0.2, 0.3, 1.4});
    assert_true(highest_hand(r, 1.4) > rehearsal_at(r, JOINT_UPPER_ARM).y);
    rehearsal_destroy(r);
}

TEST(test_the_hand_waits_for_a_stroke_that_is_not_yet_known)
{
    Rehearsal *r = rehearsal_create("{}", 1, true);
    Cue *cue = rehearsal_play(r, rehearsal_gesture(r, "BEAT", HANDS_RIGHT, 1), 7, 0);
    rehearsal_retime(r, cue, (double[]){0, 0.5, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY});
    rehearsal_run(r, 1);
    vec3s poised = rehearsal_at(r, RIGHT_HAND);
    rehearsal_run(r, 4);
    assert_true(poised.y > 1.1F);
    assert_near(glms_vec3_distance(poised, rehearsal_at(r, RIGHT_HAND)), 0, 0.002);
    rehearsal_retime(r, cue, (double[]){-5, -4.5, 0.05, 0.25, 0.4, 0.6, 1.4});
    float length;
    assert_near(stroke_peak(r, cue, RIGHT_HAND, &length), cue->times[STROKE], FRAME);
    rehearsal_destroy(r);
}

static float lowest_between_beats(double gap)
{
    Rehearsal *r = rehearsal_create("{}", 1, true);
    Cue *first = rehearsal_play(r, rehearsal_gesture(r, "BEAT", HANDS_RIGHT, 1), 7, 0);
    Cue *second = rehearsal_play(r, rehearsal_gesture(r, "BEAT", HANDS_RIGHT, 2), 7, first->times[END] + gap);
    float lowest = INFINITY;
    for (rehearsal_run_to(r, first->times[STROKE]); r->moment.act_time < second->times[STROKE]; rehearsal_step(r))
        lowest = fminf(lowest, rehearsal_at(r, RIGHT_HAND).y);
    rehearsal_destroy(r);
    return lowest;
}

TEST(test_hands_stay_up_between_near_gestures_only)
{
    assert_true(lowest_between_beats(0.1) > 1.0F);
    assert_true(lowest_between_beats(1.5) < 0.88F);
}

TEST(test_overlapping_gestures_each_make_their_stroke)
{
    Rehearsal *r = rehearsal_create("{}", 1, true);
    Cue *cues[4];
    for (size_t i = 0; i < COUNT_OF(cues); i++)
        cues[i] = rehearsal_play(r, rehearsal_gesture(r, "BEAT", HANDS_RIGHT, i), 7, 0.45 * (double)i);
    for (size_t i = 0; i < COUNT_OF(cues); i++) {
        float length;
        assert_near(stroke_peak(r, cues[i], RIGHT_HAND, &length), cues[i]->times[STROKE], FRAME);
        assert_that(length > 0.04F, "beat %zu is only %g m", i, length);
    }
    rehearsal_destroy(r);
}

TEST(test_gestures_take_over_from_each_other)
{
    Arena arena = {0};
    size_t count;
    const char **names = rehearsal_names(&arena, "gestures", &count);
    Rehearsal *r = rehearsal_create("{}", 1, false);
    Random random = {5};
    /* A stride of a few, as long as it is below `count`, still has each gesture lead and follow. */
    for (size_t pair = 0; pair < count * count; pair += rehearsal_is_exhaustive() ? 1 : 11)
        for (int second = 0; second < 2; second++) {
            snprintf(r->doing, sizeof r->doing, "%s then %s", names[pair / count], names[pair % count]);
            Hands hands = (Hands)(1 + random_next(&random) % 3);
            rehearsal_play(r, rehearsal_gesture(r, names[second ? pair % count : pair / count], hands, pair), 7, 0);
            rehearsal_run(r, random_range(&random, 0.3F, 1));
        }
    rehearsal_destroy(r);
    arena_free(&arena);
}

TEST(test_gestures_follow_each_other_back_to_back)
{
    Arena arena = {0};
    size_t count;
    const char **names = rehearsal_names(&arena, "gestures", &count);
    Rehearsal *r = rehearsal_create("{}", 1, false);
    for (size_t pair = 0; pair < count * count; pair += rehearsal_is_exhaustive() ? 1 : 83) {
        snprintf(r->doing, sizeof r->doing, "%s and then %s", names[pair / count], names[pair % count]);
        Hands hands = (Hands)(1 + pair % 3);
        double end = rehearsal_play(r, rehearsal_gesture(r, names[pair / count], hands, pair), 7, 0)->times[END];
        Cue *second =
            rehearsal_play(r, rehearsal_gesture(r, names[pair % count], hands, pair), 7, end - r->moment.act_time);
        rehearsal_run_to(r, second->times[STROKE] + 0.2);
        rehearsal_release(r, second);
    }
    rehearsal_destroy(r);
    arena_free(&arena);
}

TEST(test_a_pause_holds_the_arm_and_the_stroke_follows_it)
{
    Rehearsal *r = rehearsal_create("{}", 1, true);
    Cue *cue = rehearsal_play(r, rehearsal_gesture(r, "OFFER", HANDS_RIGHT, 1), 7, 0);
    rehearsal_run(r, 0.2);
    r->paused = true;
    rehearsal_run(r, 1);
    Pose held = r->poses[0];
    rehearsal_run(r, 2);
    assert_near(rehearsal_difference(&held, &r->poses[0]), 0, 0.2);
    r->paused = false;
    float length;
    assert_near(stroke_peak(r, cue, RIGHT_HAND, &length), cue->times[STROKE], FRAME);
    rehearsal_destroy(r);
}

static float beat_length(float amount, uint64_t seed, vec3s *at_stroke)
{
    Rehearsal *r = rehearsal_create("{}", 1, true);
    Cue *cue = rehearsal_play(r, rehearsal_gesture(r, "BEAT", HANDS_RIGHT, seed), 7, 0);
    body_set_amount(cue->act, amount);
    rehearsal_retime(r, cue, (double[]){0, 0.7, 0.7, 1, 1.2, 1.4, 2});
    float highest = highest_hand(r, cue->times[STROKE] - r->moment.act_time);
    *at_stroke = rehearsal_at(r, RIGHT_HAND);
    rehearsal_destroy(r);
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
    assert_true(glms_vec3_distance(a, b) > 0.003F && glms_vec3_distance(a, b) < 0.07F);
}

static float ray_error(const Rehearsal *r, Hands hands, const float *target)
{
    int index = joint_on(hands == HANDS_LEFT ? SIDE_LEFT : SIDE_RIGHT, JOINT_INDEX);
    vec3s knuckle = rehearsal_at(r, index), to = {{target[0], target[1], target[2]}};
    return glm_deg(glms_vec3_angle(glms_vec3_sub(rehearsal_at(r, index + 2), knuckle), glms_vec3_sub(to, knuckle)));
}

TEST(test_pointing_uses_the_nearer_hand_and_hits_its_target)
{
    const vec3 targets[] = {{1, 1.2F, 1.5F}, {-2, 2.5F, 1},     {0.3F, 0, 1},  {-3, 1, 0},
                            {0.5F, 4, 1},    {-0.3F, 1, 0.65F}, {1, 1.5F, -3}, {-40, 3, 60}};
    for (int build = 0; build < REHEARSAL_BUILDS; build++)
        for (size_t i = 0; i < 2 * COUNT_OF(targets); i++) {
            Rehearsal *r = rehearsal_create(REHEARSAL_BUILD[build], i, false);
            const float *target = targets[i / 2];
            Hands nearer = target[0] > 0 ? HANDS_LEFT : HANDS_RIGHT, hands = i % 2 == 0 ? nearer : HANDS_BOTH - nearer;
            snprintf(r->doing, sizeof r->doing, "target %zu with hand %d", i / 2, hands);
            BodyAct *act = rehearsal_pointing(r, &(Aim){.moving = target}, i % 2 == 0 ? HANDS_ANY : hands, i);
            assert_int_equal(body_act_hands(act), hands);
            Cue *cue = rehearsal_play(r, act, 7, 0);
            for (rehearsal_run_to(r, cue->times[STROKE]); r->moment.act_time < cue->times[RELAX] - FRAME;
                 rehearsal_step(r))
                assert_that(ray_error(r, hands, target) < 3, "%s, build %d: %g degrees off at %g s after the stroke",
                            r->doing, build, ray_error(r, hands, target), r->moment.act_time - cue->times[STROKE]);
            rehearsal_run(r, 3);
            rehearsal_destroy(r);
        }
}

TEST(test_pointing_follows_a_moving_target)
{
    Rehearsal *r = rehearsal_create("{}", 1, false);
    vec3 target = {-2, 1.4F, 2};
    Cue *cue = rehearsal_play(r, rehearsal_pointing(r, &(Aim){.moving = target}, HANDS_ANY, 1), 7, 0);
    rehearsal_retime(r, cue, (double[]){0, 0.6, 0.6, 0.9, 1, 5, 6});
    for (int frame = 0; frame < 280; frame++) {
        target[0] += frame % 6 == 0 ? 0.06F : 0;
        rehearsal_step(r);
        assert_that(frame < 54 || ray_error(r, HANDS_RIGHT, target) < 3, "%g degrees off in frame %d",
                    ray_error(r, HANDS_RIGHT, target), frame);
    }
    rehearsal_destroy(r);
}

TEST(test_a_pose_of_the_arms_plays_as_a_gesture)
{
    Rehearsal *r = rehearsal_create("{}", 1, true);
    r->skin_allowance = 0.01F;
    rehearsal_run_to(r, rehearsal_play(r, rehearsal_gesture(r, "ArmsCrossed", HANDS_ANY, 1), 7, 0)->times[RELAX]);
    assert_true(rehearsal_at(r, JOINT_MIDDLE).x < -0.05F &&
                rehearsal_at(r, joint_on(SIDE_RIGHT, JOINT_MIDDLE)).x > 0.05F);
    rehearsal_run(r, 2);
    assert_true(rehearsal_at(r, JOINT_HAND).x > 0.2F);
    rehearsal_destroy(r);
}

TEST(test_deictic_types_go_to_their_sides)
{
    const char *types[] = {"left", "MID", "Right"};
    const float least[] = {0.35F, -0.3F, -1}, most[] = {1, 0, -0.35F};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        Rehearsal *r = rehearsal_create("{}", 1, true);
        GestureRequest request = {.lexeme = "DEICTIC", .type = types[i], .amount = 1};
        Cue *cue = rehearsal_play(r, body_prepare_gesture(r->body, &request, &(Problem){0}), 7, 0);
        rehearsal_run_to(r, cue->times[STROKE]);
        float x = rehearsal_at(r, i == 0 ? JOINT_HAND : RIGHT_HAND).x;
        assert_that(x > least[i] && x < most[i], "%s puts the hand at x = %g", types[i], x);
        rehearsal_destroy(r);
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
