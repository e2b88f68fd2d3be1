#include "tests/unit/coexist/duet.h"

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
    Duet *duet = duet_create(RAW, animation_swaying, false);
    while (duet_until(duet, 2)) {
        assert_near(duet_worst_off_base(duet), 0, 0.01);
        assert_near(glm_vec3_distance(duet->poses[0].root, duet->base.root), 0, 1e-5);
    }
    duet_destroy(duet);
}

TEST(test_a_still_character_with_no_input_has_equal_frames)
{
    Duet *duet = duet_create(NULL, NULL, false);
    duet_step(duet);
    Pose first = duet->poses[0];
    while (duet_until(duet, 1))
        for (int joint = 0; joint < JOINT_COUNT; joint++)
            assert_that(degrees_apart(pose_rotation(&first, joint), pose_rotation(&duet->poses[0], joint)) < 0.001F,
                        "%s has moved at %g s", joint_name(joint), duet->time);
    duet_destroy(duet);
}

TEST(test_a_base_at_any_rate_glides)
{
    const int intervals[] = {1, 2, 5, 12};
    for (size_t i = 0; i < COUNT_OF(intervals); i++) {
        Duet *duet = duet_create(NULL, animation_swaying, false);
        duet->every = intervals[i];
        /* The head turns at up to 34 degrees a second, and trails by the interval and the response. */
        while (duet_until(duet, 2.5)) {
            assert_near(duet_off_base(duet, JOINT_HEAD), 0, 34 * (intervals[i] * TICK_TIME + 0.07));
            if (duet->frames > 1)
                assert_near(degrees_apart(pose_rotation(&duet->poses[0], JOINT_HEAD),
                                          pose_rotation(&duet->poses[1], JOINT_HEAD)),
                            0, 40 * TICK_TIME);
        }
        duet_destroy(duet);
    }
}

/* Degrees that the head has yet to go, `seconds` after a step of 30. */
static float left_after(const char *settings, Animation *animation, double seconds)
{
    Duet *duet = duet_create(NULL, animation, false);
    duet->may_pop = true;
    duet_run_to(duet, 0.5);
    duet_set(duet, settings);
    duet_run_to(duet, 1 + seconds);
    float left = duet_off_base(duet, JOINT_HEAD);
    assert_near(duet->poses[0].root[2], duet->base.root[2], 1e-4);
    duet_destroy(duet);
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
    Duet *duet = duet_create(RAW, animation_swaying, true), *alone = duet_create(NULL, NULL, true);
    duet->joints = 1U << JOINT_HEAD;
    while (duet_until(duet, 1)) {
        duet_step(alone);
        assert_near(duet_off_base(duet, JOINT_HEAD), 0, 4);
        const int others[] = {JOINT_HIPS, JOINT_LOWER_LEG, JOINT_UPPER_ARM};
        for (size_t i = 0; i < COUNT_OF(others); i++)
            assert_near(
                degrees_apart(pose_rotation(&duet->poses[0], others[i]), pose_rotation(&alone->poses[0], others[i])), 0,
                1);
    }
    duet_destroy(duet);
    duet_destroy(alone);
}

TEST(test_a_base_blends_in_and_lets_go_when_cleared_or_silent_leaving_the_character_there)
{
    for (int cleared = 0; cleared < 2; cleared++) {
        Duet *duet = duet_create(cleared ? NULL : "{'coexistence':{'baseTimeout':0.5}}", NULL, false);
        duet_run_to(duet, 0.5);
        versors own = pose_rotation(&duet->poses[0], JOINT_LOWER_ARM);
        duet->animation = walks_away;
        duet_run_to(duet, 2);
        duet->animation = NULL;
        if (cleared)
            show_send(duet->show, "{'type':'base','clear':true}");
        duet_run_to(duet, 2.4);
        assert_int_equal(duet_off_base(duet, JOINT_LOWER_ARM) > 1, cleared);
        duet_run_to(duet, 3.2);
        assert_near(degrees_apart(own, pose_rotation(&duet->poses[0], JOINT_LOWER_ARM)), 0, 0.5);
        assert_near(duet->poses[0].root[2], -2, 0.1);
        duet_destroy(duet);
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
        Show *show = show_create(NULL);
        show_send(show, CASES[i][0]);
        show_step(show);
        assert_contains(string_of(show_last(show, "warning", NULL), "message"), CASES[i][1]);
        show_destroy(show);
    }
}

TEST(test_a_freeze_fades_onto_the_base_and_a_thaw_picks_it_up_where_it_has_got_to)
{
    Duet *duet = duet_create("{'freeze':{'blend':0.6}}", animation_swaying, true);
    show_send(duet->show, "<bml id='b'><gazeShift id='g' target='-1.5 1.5 1'/><posture id='p' start='0' end='9'>"
                          "<pose part='ARMS' lexeme='ARMS_AKIMBO'/></posture></bml>");
    duet_run_to(duet, 1.5);
    show_send(duet->show, "{'type':'freeze'}");
    float last = INFINITY;
    for (duet_step(duet); !duet_is_frozen(duet); duet_step(duet))
        last = fmaxf(duet_worst_off_base(duet), duet_off_base(duet, JOINT_EYE));
    assert_near(last, 0, 0.01);
    assert_near(duet->time, 2.1, 2.5 * TICK_TIME);

    duet_run_to(duet, 3);
    show_send(duet->show, "{'type':'thaw'}");
    duet_step(duet);
    assert_near(duet_worst_off_base(duet), 0, 0.5);
    duet_run_to(duet, 4.5);
    assert_near(duet_off_target(duet, JOINT_EYE, (vec3s){{-1.5F, 1.5F, 1}}), 0, 1);
    duet_destroy(duet);
}

TEST(test_it_freezes_by_itself_only_if_asked_to)
{
    Duet *duet = duet_create(NULL, walks_away, false);
    duet->may_pop = true;
    show_send(duet->show, "{'type':'watched','watched':false}");
    duet_run_to(duet, 1);
    assert_false(duet_is_frozen(duet));
    show_send(duet->show, "{'type':'set','config':{'freeze':{'whenUnwatched':true,'distance':5}}}");
    duet_run_to(duet, 1.6);
    assert_true(duet_is_frozen(duet));
    show_send(duet->show, "{'type':'watched','watched':true}");
    duet_run_to(duet, 3.3); /* The camera is 2 m in front. */
    assert_false(duet_is_frozen(duet));
    duet_run_to(duet, 3.8);
    assert_true(duet_is_frozen(duet));
    duet->animation = animation_standing;
    duet_step(duet);
    assert_false(duet_is_frozen(duet));
    duet_destroy(duet);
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
