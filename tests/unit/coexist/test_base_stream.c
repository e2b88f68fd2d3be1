#include "tests/unit/coexist/renderer.h"

#define RAW "{'coexistence':{'smoothing':{'enabled':false}}}"

static void head_steps_at_one_second(double time, Pose *pose)
{
    animation_standing(time, pose);
    pose_set_rotation(pose, JOINT_HEAD, turned_by(0, time < 1 ? 0 : 30, 0));
}

static void teleports_at_one_second(double time, Pose *pose)
{
    head_steps_at_one_second(time, pose);
    pose->root[2] = time < 1 ? 0 : -5;
}

static void walks_away(double time, Pose *pose)
{
    animation_standing(time, pose);
    pose->root[2] = -(float)time;
}

TEST(test_a_still_character_shows_the_base_as_it_is)
{
    Renderer *renderer = renderer_create(RAW, animation_swaying, false);
    while (renderer_until(renderer, 2)) {
        assert_near(renderer_worst_off_base(renderer), 0, 0.01);
        assert_near(glm_vec3_distance(renderer->poses[0].root, renderer->base.root), 0, 1e-5);
    }
    renderer_destroy(renderer);
}

TEST(test_a_still_character_with_no_input_has_equal_frames)
{
    Renderer *renderer = renderer_create(NULL, NULL, false);
    renderer_step(renderer);
    Pose first = renderer->poses[0];
    while (renderer_until(renderer, 1))
        for (int joint = 0; joint < JOINT_COUNT; joint++)
            assert_that(degrees_apart(pose_rotation(&first, joint), pose_rotation(&renderer->poses[0], joint)) < 0.001F,
                        "%s has moved at %g s", joint_name(joint), renderer->time);
    renderer_destroy(renderer);
}

TEST(test_a_base_at_any_rate_glides)
{
    const int intervals[] = {1, 2, 5, 12};
    for (size_t i = 0; i < COUNT_OF(intervals); i++) {
        Renderer *renderer = renderer_create(NULL, animation_swaying, false);
        renderer->every = intervals[i];
        /* The head turns at up to 34 degrees a second, and trails by the interval and the response. */
        while (renderer_until(renderer, 2.5)) {
            assert_near(renderer_off_base(renderer, JOINT_HEAD), 0, 34 * (intervals[i] * TICK_TIME + 0.07));
            if (renderer->frames > 1)
                assert_near(degrees_apart(pose_rotation(&renderer->poses[0], JOINT_HEAD),
                                          pose_rotation(&renderer->poses[1], JOINT_HEAD)),
                            0, 40 * TICK_TIME);
        }
        renderer_destroy(renderer);
    }
}

/* Degrees that the head has yet to go, `seconds` after a step of 30. */
static float left_after(const char *settings, Animation *animation, double seconds)
{
    Renderer *renderer = renderer_create(NULL, animation, false);
    renderer->may_pop = true;
    renderer_run_to(renderer, 0.5);
    renderer_set(renderer, settings);
    renderer_run_to(renderer, 1 + seconds);
    float left = renderer_off_base(renderer, JOINT_HEAD);
    assert_near(renderer->poses[0].root[2], renderer->base.root[2], 1e-4);
    renderer_destroy(renderer);
    return left;
}

TEST(test_smoothing_has_a_switch_a_response_and_a_snap_threshold)
{
    assert_true(left_after("", head_steps_at_one_second, 0) > 20);
    assert_true(left_after("", head_steps_at_one_second, 0.25) < 0.5);
    assert_true(left_after("'smoothing':{'response':0.4}", head_steps_at_one_second, 0.25) > 15);
    assert_true(left_after("'smoothing':{'enabled':false}", head_steps_at_one_second, 0) < 0.01);
    assert_true(left_after("'smoothing':{'snapThreshold':29}", head_steps_at_one_second, 0) < 0.01);
    assert_true(left_after("'smoothing':{'snapThreshold':31}", head_steps_at_one_second, 0) > 20);
    assert_true(left_after("", teleports_at_one_second, 0) < 0.01);
}

TEST(test_joints_that_are_not_sent_stay_with_the_character)
{
    Renderer *renderer = renderer_create(RAW, animation_swaying, true), *alone = renderer_create(NULL, NULL, true);
    renderer->joints = 1U << JOINT_HEAD;
    while (renderer_until(renderer, 1)) {
        renderer_step(alone);
        assert_near(renderer_off_base(renderer, JOINT_HEAD), 0, 4);
        const int others[] = {JOINT_HIPS, JOINT_LOWER_LEG, JOINT_UPPER_ARM};
        for (size_t i = 0; i < COUNT_OF(others); i++)
            assert_near(degrees_apart(pose_rotation(&renderer->poses[0], others[i]),
                                      pose_rotation(&alone->poses[0], others[i])),
                        0, 1);
    }
    renderer_destroy(renderer);
    renderer_destroy(alone);
}

TEST(test_a_base_blends_in_and_lets_go_when_cleared_or_silent_leaving_the_character_there)
{
    for (int cleared = 0; cleared < 2; cleared++) {
        Renderer *renderer = renderer_create(cleared ? NULL : "{'coexistence':{'baseTimeout':0.5}}", NULL, false);
        renderer_run_to(renderer, 0.5);
        versors own = pose_rotation(&renderer->poses[0], JOINT_LOWER_ARM);
        renderer->animation = walks_away;
        renderer_run_to(renderer, 2);
        renderer->animation = NULL;
        if (cleared)
            sim_send(renderer->sim, "{'type':'base','clear':true}");
        renderer_run_to(renderer, 2.4);
        assert_int_equal(renderer_off_base(renderer, JOINT_LOWER_ARM) > 1, cleared);
        renderer_run_to(renderer, 3.2);
        assert_near(degrees_apart(own, pose_rotation(&renderer->poses[0], JOINT_LOWER_ARM)), 0, 0.5);
        assert_near(renderer->poses[0].root[2], -2, 0.1);
        renderer_destroy(renderer);
    }
}

TEST(test_a_bad_base_is_refused_whole_and_says_why)
{
    const char *const CASES[][2] = {
        {"{'type':'base','rotations':{'hed':[0,0,0,1]}}", "did you mean \"head\""},
        {"{'type':'base','rotations':{'head':[0,0,0,0]}}", "rotations.head: a rotation is a quaternion"},
        {"{'type':'base','rotations':{'head':[0,0,1]}}", "rotations.head"},
        {"{'type':'base','rotations':{'head':[0,0,0,1e999]}}", "rotations.head"},
        {"{'type':'base','rotations':{'head':[0,0,0,null]}}", "rotations.head"},
        {"{'type':'base','rotations':[]}", "rotations"},
        {"{'type':'base','root':[0,1e30,0]}", "root"},
        {"{'type':'set','config':{'coexistence':{'hands':{'left':2}}}}", "coexistence.hands.left"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Sim *sim = sim_create(NULL);
        sim_send(sim, CASES[i][0]);
        sim_step(sim);
        assert_contains(string_of(sim_last(sim, "warning", NULL), "message"), CASES[i][1]);
        sim_destroy(sim);
    }
}

TEST(test_a_freeze_fades_onto_the_base_and_a_thaw_picks_it_up_where_it_has_got_to)
{
    Renderer *renderer = renderer_create("{'freeze':{'blend':0.6}}", animation_swaying, true);
    sim_send(renderer->sim, "<bml id='b'><gazeShift id='g' target='-1.5 1.5 1'/><posture id='p' start='0' end='9'>"
                            "<pose part='ARMS' lexeme='ARMS_AKIMBO'/></posture></bml>");
    renderer_run_to(renderer, 1.5);
    sim_send(renderer->sim, "{'type':'freeze'}");
    float last = INFINITY;
    for (renderer_step(renderer); !renderer_is_frozen(renderer); renderer_step(renderer))
        last = fmaxf(renderer_worst_off_base(renderer), renderer_off_base(renderer, JOINT_EYE));
    assert_near(last, 0, 0.01);
    assert_near(renderer->time, 2.1, 2.5 * TICK_TIME);

    renderer_run_to(renderer, 3);
    sim_send(renderer->sim, "{'type':'thaw'}");
    renderer_step(renderer);
    assert_near(renderer_worst_off_base(renderer), 0, 0.5);
    renderer_run_to(renderer, 4.5);
    assert_near(renderer_off_target(renderer, JOINT_EYE, (vec3s){{-1.5F, 1.5F, 1}}), 0, 1);
    renderer_destroy(renderer);
}

TEST(test_it_freezes_by_itself_only_if_asked_to)
{
    Renderer *renderer = renderer_create(NULL, walks_away, false);
    renderer->may_pop = true;
    sim_send(renderer->sim, "{'type':'watched','watched':false}");
    renderer_run_to(renderer, 1);
    assert_false(renderer_is_frozen(renderer));
    sim_send(renderer->sim, "{'type':'set','config':{'freeze':{'whenUnwatched':true,'distance':5}}}");
    renderer_run_to(renderer, 1.6);
    assert_true(renderer_is_frozen(renderer));
    sim_send(renderer->sim, "{'type':'watched','watched':true}");
    renderer_run_to(renderer, 3.3); /* The camera is 2 m in front. */
    assert_false(renderer_is_frozen(renderer));
    renderer_run_to(renderer, 3.8);
    assert_true(renderer_is_frozen(renderer));
    renderer->animation = animation_standing;
    renderer_step(renderer);
    assert_false(renderer_is_frozen(renderer));
    renderer_destroy(renderer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_still_character_shows_the_base_as_it_is),
        cmocka_unit_test(test_a_still_character_with_no_input_has_equal_frames),
        cmocka_unit_test(test_a_base_at_any_rate_glides),
        cmocka_unit_test(test_smoothing_has_a_switch_a_response_and_a_snap_threshold),
        cmocka_unit_test(test_joints_that_are_not_sent_stay_with_the_character),
        cmocka_unit_test(test_a_base_blends_in_and_lets_go_when_cleared_or_silent_leaving_the_character_there),
        cmocka_unit_test(test_a_bad_base_is_refused_whole_and_says_why),
        cmocka_unit_test(test_a_freeze_fades_onto_the_base_and_a_thaw_picks_it_up_where_it_has_got_to),
        cmocka_unit_test(test_it_freezes_by_itself_only_if_asked_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
