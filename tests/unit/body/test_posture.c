#include "tests/unit/body/body_sim.h"

#include <stdio.h>

enum { RIGHT_HAND = JOINT_HAND + JOINTS_PER_SIDE };

static float floor_distance(const BodySim *r, const float *point)
{
    return hypotf(r->poses[0].root[0] - point[0], r->poses[0].root[2] - point[2]);
}

TEST(test_a_still_body_stands_relaxed_and_does_not_move)
{
    for (int build = 0; build < BODY_SIM_BUILDS; build++) {
        BodySim *r = body_sim_create(BODY_SIM_BUILD[build], 1, true);
        Pose first = r->poses[0];
        body_sim_run(r, 5);
        assert_near(body_sim_difference(&first, &r->poses[0]), 0, 0.1);
        assert_true(body_sim_at(r, JOINT_HAND).y < body_sim_at(r, JOINT_HIPS).y);
        float elbow = glm_deg(-rotation_vector(pose_rotation(&first, JOINT_LOWER_ARM)).y);
        assert_true(elbow > 12 && elbow < 35);
        assert_true(glm_deg(-rotation_vector(pose_rotation(&first, JOINT_MIDDLE + 1)).z) > 15);
        body_sim_destroy(r);
    }
}

TEST(test_ambient_motion_keeps_the_feet_planted_and_never_repeats)
{
    BodySim *r = body_sim_create("{}", 1, false);
    enum { SAMPLES = 120 };
    Pose *samples = memory_zeroed(SAMPLES, sizeof *samples);
    vec3s toes = body_sim_at(r, JOINT_TOES);
    float leftmost = 0, rightmost = 0;
    for (int i = 0; i < SAMPLES; i++) {
        body_sim_run(r, 0.5);
        samples[i] = r->poses[0];
        for (int earlier = 0; earlier < i; earlier++)
            assert_true(body_sim_difference(&samples[earlier], &samples[i]) > 0.1F);
        assert_near(glms_vec3_distance(toes, body_sim_at(r, JOINT_TOES)), 0, 0.001);
        leftmost = fmaxf(leftmost, r->poses[0].root[0]);
        rightmost = fminf(rightmost, r->poses[0].root[0]);
    }
    assert_true(leftmost - rightmost > 0.02F);
    free(samples);
    body_sim_destroy(r);
}

static int breaths_in_a_minute(const char *overlay)
{
    BodySim *r = body_sim_create(overlay, 1, false);
    int breaths = 0;
    for (int frame = 0; frame < 60 * TICKS_PER_SECOND; frame++) {
        body_sim_step(r);
        breaths += r->poses[1].rotations[JOINT_UPPER_CHEST][0] > 0 && r->poses[0].rotations[JOINT_UPPER_CHEST][0] <= 0;
    }
    body_sim_destroy(r);
    return breaths;
}

TEST(test_it_breathes_at_the_rate_set)
{
    assert_in_range(breaths_in_a_minute("{}"), 12, 16);
    assert_in_range(breaths_in_a_minute("{\"ambient\": {\"breathsPerMinute\": 30}}"), 27, 33);
}

TEST(test_with_no_presence_only_the_posture_is_left)
{
    BodySim *r = body_sim_create("{}", 1, false), *still = body_sim_create("{}", 2, true);
    body_sim_play(r, body_sim_gesture(r, "WAVE", HANDS_BOTH, 1), 7, 0);
    for (int frame = 0; frame < 120; frame++) {
        r->moment.presence = 1 - glm_smoothstep(50, 80, (float)frame);
        body_sim_step(r);
    }
    assert_near(body_sim_difference(&r->poses[0], &still->poses[0]), 0, 0.5);
    body_sim_destroy(r);
    body_sim_destroy(still);
}

TEST(test_stances_lower_the_head_and_leave_the_feet_where_they_are)
{
    const struct {
        const char *name;
        float lowest, highest; /* of the head, as a share of the height */
    } stances[] = {
        {"SITTING", 0.55F, 0.7F}, {"LYING", 0.03F, 0.12F}, {"CROUCHING", 0.4F, 0.6F}, {"STANDING", 0.78F, 0.9F}};
    for (int build = 0; build < BODY_SIM_BUILDS; build++) {
        BodySim *r = body_sim_create(BODY_SIM_BUILD[build], 1, false);
        r->skin_allowance = 0.01F;
        vec3s foot = body_sim_at(r, JOINT_FOOT);
        for (size_t i = 0; i < COUNT_OF(stances); i++) {
            snprintf(r->doing, sizeof r->doing, "%s", stances[i].name);
            body_sim_run_to(r,
                            body_sim_play(r, body_sim_posture(r, stances[i].name, NULL, NULL, true), 2, 0)->times[1]);
            for (int again = 0; again < 2; again++, body_sim_run(r, 2)) {
                float head = body_sim_at(r, JOINT_HEAD).y / body_skeleton(r->body)->build.height;
                assert_that(head > stances[i].lowest && head < stances[i].highest, "%s: the head is at %g", r->doing,
                            head);
            }
            assert_near(glms_vec3_distance(foot, body_sim_at(r, JOINT_FOOT)), 0, 0.15);
        }
        body_sim_destroy(r);
    }
}

TEST(test_a_gesture_starts_from_each_pose_and_returns_to_it)
{
    Arena arena = {0};
    size_t count;
    const char **poses = body_sim_names(&arena, "poses", &count);
    for (size_t i = 0; i < count * BODY_SIM_BUILDS; i++) {
        BodySim *r = body_sim_create(BODY_SIM_BUILD[i / count], 1, true);
        r->skin_allowance = 0.01F;
        snprintf(r->doing, sizeof r->doing, "%s", poses[i % count]);
        body_sim_play(r, body_sim_posture(r, i % 2 == 0 ? NULL : "SITTING", "WHOLEBODY", poses[i % count], true), 2, 0);
        body_sim_run(r, 4);
        Pose posed = r->poses[0];
        body_sim_run_to(r, body_sim_play(r, body_sim_gesture(r, "WAVE", (Hands)(1 + i % 3), i), 7, 0)->times[3]);
        assert_true(body_sim_at(r, i % 3 == 0 ? JOINT_HAND : RIGHT_HAND).y > body_sim_at(r, JOINT_UPPER_ARM).y);
        body_sim_run(r, 4);
        float off = body_sim_difference(&posed, &r->poses[0]);
        assert_that(off < 3, "%s, build %zu: %g degrees from the pose", r->doing, i / count, off);
        body_sim_destroy(r);
    }
    arena_free(&arena);
}

TEST(test_a_pose_changes_only_its_part_and_only_while_it_lasts)
{
    BodySim *r = body_sim_create("{}", 1, true);
    vec3s left = body_sim_at(r, JOINT_HAND), right = body_sim_at(r, RIGHT_HAND);
    body_sim_play(r, body_sim_posture(r, NULL, "LEFT_ARM", "ARMS_AKIMBO", true), 2, 0);
    body_sim_run(r, 2);
    assert_true(body_sim_at(r, JOINT_HAND).y > left.y + 0.1F);
    assert_near(glms_vec3_distance(right, body_sim_at(r, RIGHT_HAND)), 0, 0.001);

    Pose shifted = r->poses[0];
    Cue *cue = body_sim_play(r, body_sim_posture(r, "SITTING", "ARMS", "ARMS_OPEN", false), 4, 0);
    body_sim_run_to(r, cue->times[1]);
    assert_true(r->poses[0].root[1] < 0.6F);
    body_sim_run_to(r, cue->times[3] + 1);
    assert_near(body_sim_difference(&shifted, &r->poses[0]), 0, 0.5);

    body_return_to_neutral(r->body);
    body_sim_run(r, 2);
    assert_near(glms_vec3_distance(left, body_sim_at(r, JOINT_HAND)), 0, 0.001);
    body_sim_destroy(r);
}

TEST(test_walks_and_runs_arrive_on_time)
{
    const vec3 targets[] = {{0, 0, 4}, {3, 1, -2}, {-0.6F, 0, 0.1F}, {0, 0, -9}};
    for (int build = 0; build < BODY_SIM_BUILDS; build++)
        for (size_t i = 0; i < 2 * COUNT_OF(targets); i++) {
            BodySim *r = body_sim_create(BODY_SIM_BUILD[build], 1, false);
            r->skin_allowance = 0.008F;
            const float *target = targets[i / 2];
            snprintf(r->doing, sizeof r->doing, "%s to target %zu", i % 2 == 1 ? "running" : "walking", i / 2);
            Cue *cue = body_sim_play(
                r, body_prepare_walk(r->body, &(WalkRequest){.target.moving = target, .run = i % 2 == 1}), 2, 0);
            body_sim_run_to(r, 0.6 * cue->times[1]);
            assert_that(floor_distance(r, target) > 0.08F, "%s, build %d: early", r->doing, build);
            body_sim_run_to(r, cue->times[1]);
            assert_that(floor_distance(r, target) < 0.12F, "%s, build %d: %g m short", r->doing, build,
                        floor_distance(r, target));
            body_sim_run(r, 2);
            assert_true(floor_distance(r, target) < 0.08F);
            body_sim_destroy(r);
        }
}

TEST(test_it_gets_up_to_walk_to_a_person_and_stops_short_facing_them)
{
    BodySim *r = body_sim_create("{}", 1, true);
    r->skin_allowance = 0.01F;
    const vec3 person = {-3, 0.93F, 1};
    body_sim_play(r, body_sim_posture(r, "SITTING", NULL, NULL, true), 2, 0);
    body_sim_run(r, 3);
    Cue *cue =
        body_sim_play(r, body_prepare_walk(r->body, &(WalkRequest){.target.moving = person, .person = true}), 2, 0);
    body_sim_run_to(r, cue->times[1] + 1);
    assert_near(floor_distance(r, person), 1, 0.06);
    assert_near(body_sim_facing_error(r, JOINT_HIPS, person), 0, 3);
    body_sim_destroy(r);
}

TEST(test_a_walk_that_is_cut_short_stops)
{
    const vec3 target = {0, 0, 6};
    BodySim *r = body_sim_create("{}", 1, true);
    Cue *cue = body_sim_play(r, body_prepare_walk(r->body, &(WalkRequest){.target.moving = target}), 2, 0);
    body_sim_retime(r, cue, (double[]){0, 7});
    body_sim_run(r, 2);
    body_sim_release(r, cue);
    body_sim_run(r, 8);
    assert_near(r->poses[0].root[2], 2, 0.6);
    body_sim_destroy(r);
}

TEST(test_placing_and_resizing)
{
    BodySim *r = body_sim_create("{}", 1, true);
    body_place(r->body, (vec3){2, 0, -1}, 90);
    r->frames = 0;
    body_sim_run(r, 1);
    assert_near(floor_distance(r, (vec3){2, 0, -1}), 0, 0.001);
    assert_near(body_sim_facing_error(r, JOINT_HEAD, (vec3){100, 1.5F, -1}), 0, 0.5);

    BodyConfig *taller = body_sim_config("{\"build\": {\"height\": 1.87}}", &(Problem){0});
    float head = body_sim_at(r, JOINT_HEAD).y;
    Cue *cue = body_sim_play(r, body_sim_gesture(r, "BEAT", HANDS_ANY, 1), 7, 0);
    body_configure(r->body, taller);
    body_config_free(r->config);
    r->config = taller;
    r->frames = 0;
    body_sim_run_to(r, cue->times[6] + 1);
    assert_near(body_sim_at(r, JOINT_HEAD).y, 1.1 * head, 0.002);
    body_sim_destroy(r);
}

TEST(test_emotes_turn_joints_within_their_limits)
{
    BodySim *r = body_sim_create("{}", 1, true);
    const vec3 user = {0, 1.56F, 2};
    vec3 turns[JOINT_COUNT] = {{0}};
    r->moment.turned = 1U << JOINT_HEAD | 1U << JOINT_JAW;
    r->moment.turns = (const vec3 *)turns;
    r->moment.other = user;
    for (int frame = 0; frame <= 60; frame++) {
        turns[JOINT_HEAD][1] = 0.3F * glm_smooth((float)frame / 60);
        turns[JOINT_JAW][0] = 1.5F * glm_smooth((float)frame / 60);
        body_sim_step(r);
    }
    assert_near(rotation_vector(pose_rotation(&r->poses[0], JOINT_HEAD)).y, 0.3, 0.02);
    assert_near(glm_deg(rotation_vector(pose_rotation(&r->poses[0], JOINT_JAW)).x), 35, 0.1);
    assert_near(body_sim_facing_error(r, JOINT_EYE, user), 0, 0.5);
    body_sim_destroy(r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_still_body_stands_relaxed_and_does_not_move),
        cmocka_unit_test(test_ambient_motion_keeps_the_feet_planted_and_never_repeats),
        cmocka_unit_test(test_it_breathes_at_the_rate_set),
        cmocka_unit_test(test_with_no_presence_only_the_posture_is_left),
        cmocka_unit_test(test_stances_lower_the_head_and_leave_the_feet_where_they_are),
        cmocka_unit_test(test_a_gesture_starts_from_each_pose_and_returns_to_it),
        cmocka_unit_test(test_a_pose_changes_only_its_part_and_only_while_it_lasts),
        cmocka_unit_test(test_walks_and_runs_arrive_on_time),
        cmocka_unit_test(test_it_gets_up_to_walk_to_a_person_and_stops_short_facing_them),
        cmocka_unit_test(test_a_walk_that_is_cut_short_stops),
        cmocka_unit_test(test_placing_and_resizing),
        cmocka_unit_test(test_emotes_turn_joints_within_their_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
