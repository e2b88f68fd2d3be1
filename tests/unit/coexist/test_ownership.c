#include "tests/unit/coexist/duet.h"

#define RAW "{'coexistence':{'smoothing':{'enabled':false}},'targets':{'box':[-1,1.4,1.5]}}"
#define LOOK(attributes) "<bml id='b'><gaze id='g' target='box' start='0' ready='0.6' " attributes "/></bml>"

static const vec3s BOX = {{-1, 1.4F, 1.5F}}, USER = {{0, 1.56F, 2}};

/* How far the joint wanders in the next seconds. */
static float wandering(Duet *duet, int joint, double seconds)
{
    versors first = duet->joints_at[0][joint].rotation;
    float most = 0;
    for (double end = duet->time + seconds; duet_until(duet, end);)
        most = fmaxf(most, degrees_apart(first, duet->joints_at[0][joint].rotation));
    return most;
}

TEST(test_ambient_motion_and_nods_add_to_a_moving_base)
{
    Duet *moving = duet_create(RAW, animation_swaying, true), *standing = duet_create(RAW, animation_standing, true);
    const char *nod = "<bml id='b'><head id='h' lexeme='NOD' start='2'/></bml>";
    show_send(moving->show, nod);
    show_send(standing->show, nod);
    float breath = 0, head = 0;
    while (duet_until(moving, 3.5)) {
        duet_step(standing);
        for (int joint = JOINT_HIPS; joint <= JOINT_HEAD; joint++)
            assert_near(duet_off_base(moving, joint), duet_off_base(standing, joint), 0.01);
        assert_near(duet_off_base(moving, JOINT_UPPER_LEG), 0, 0.01);
        breath = fmaxf(breath, duet_off_base(moving, JOINT_UPPER_CHEST));
        head = fmaxf(head, duet_off_base(moving, JOINT_HEAD));
    }
    assert_true(breath > 0.3F && breath < 2);
    assert_true(head > 3 && head < 15);
    duet_destroy(moving);
    duet_destroy(standing);
}

TEST(test_idle_sway_is_gentler_in_a_look)
{
    float sway[2];
    for (int gentle = 0; gentle < 2; gentle++) {
        Duet *duet =
            duet_create("{'ambient':{'sway':0,'breath':0},'targets':{'box':[0,1.5,2]}}", animation_standing, true);
        duet_set(duet, gentle ? "" : "'ambientInLook':1");
        show_send(duet->show, LOOK("relax='9'"));
        duet_run_to(duet, 2);
        sway[gentle] = wandering(duet, JOINT_HEAD, 2);
        duet_destroy(duet);
    }
    assert_near(sway[1] / sway[0], 0.5, 0.1);
}

TEST(test_a_look_takes_only_its_bones_and_holds_over_a_moving_base_and_a_nod)
{
    const int intervals[] = {1, 6};
    for (size_t i = 0; i < COUNT_OF(intervals); i++) {
        Duet *duet = duet_create(i == 0 ? RAW : "{'targets':{'box':[-1,1.4,1.5]}}", animation_swaying, i > 0);
        duet->every = intervals[i];
        show_send(duet->show, "<bml id='b'><gaze id='g' target='box' influence='HEAD' start='0' ready='0.6' relax='4'/>"
                              "<head id='h' lexeme='NOD' start='3'/></bml>");
        duet_run_to(duet, 0.7);
        while (duet_until(duet, 4)) {
            assert_near(duet_off_target(duet, JOINT_EYE, BOX), 0, 1);
            assert_near(duet_off_target(duet, RIGHT_OF(JOINT_EYE), BOX), 0, 1);
            if (duet->time < 3)
                assert_near(duet_off_target(duet, JOINT_HEAD, BOX), 0, 10);
            for (int joint = 0; i == 0 && joint < JOINT_COUNT; joint++)
                if (joint != JOINT_NECK && joint != JOINT_HEAD && joint != JOINT_EYE && joint != RIGHT_OF(JOINT_EYE))
                    assert_near(duet_off_base(duet, joint), 0, 0.01);
        }
        duet_destroy(duet);
    }
}

TEST(test_a_look_from_the_waist_takes_the_spine_too)
{
    Duet *duet = duet_create(RAW, animation_swaying, false);
    show_send(duet->show, LOOK("influence='WAIST' relax='2'"));
    duet_run_to(duet, 1.5);
    assert_true(duet_off_base(duet, JOINT_SPINE) > 3);
    assert_near(duet_off_base(duet, JOINT_HIPS), 0, 0.01);
    assert_near(duet_off_target(duet, JOINT_EYE, BOX), 0, 1);
    duet_destroy(duet);
}

TEST(test_the_head_is_back_after_the_debounce_and_the_handback_time)
{
    const float times[][2] = {{0, 0.3F}, {0.5F, 0.3F}, {0.2F, 1.2F}};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        Duet *duet = duet_create(RAW, animation_swaying, false);
        char settings[80];
        snprintf(settings, sizeof settings, "'releaseDebounce':%g,'handbackTime':%g", times[i][0], times[i][1]);
        duet_set(duet, settings);
        show_send(duet->show, LOOK("influence='HEAD' relax='1'"));
        duet_run_to(duet, 1 + times[i][0] - TICK_TIME);
        assert_near(duet_off_target(duet, JOINT_HEAD, BOX), 0, 10);
        duet_run_to(duet, 1 + times[i][0] + times[i][1] / 2);
        assert_true(duet_worst_off_base(duet) > 1);
        duet_run_to(duet, 1 + times[i][0] + times[i][1] + TICK_TIME);
        assert_near(duet_worst_off_base(duet), 0, 0.01);
        duet_destroy(duet);
    }
}

TEST(test_attention_that_drops_for_an_instant_leaves_the_head_where_it_is)
{
    for (int debounced = 0; debounced < 2; debounced++) {
        Duet *duet = duet_create(RAW, animation_standing, false);
        duet_set(duet, debounced ? "'releaseDebounce':0.3" : "'releaseDebounce':0");
        show_send(duet->show, "<bml id='b'><gaze id='g' target='box' start='0' relax='1.5' end='1.6'/>"
                              "<gaze id='h' target='box' start='1.75' relax='4'/></bml>");
        duet_run_to(duet, 1.4);
        float moved = wandering(duet, JOINT_HEAD, 1.2);
        assert_that(debounced ? moved < 0.3F : moved > 5, "it moved %g degrees", moved);
        duet_destroy(duet);
    }
}

TEST(test_nothing_stays_stuck_after_an_interruption)
{
    Duet *duet = duet_create(RAW, animation_swaying, false);
    show_send(duet->show,
              "<bml id='b'><gaze id='g' target='box' influence='WHOLE' start='0' relax='9'/><head id='h' "
              "lexeme='SHAKE' start='0' end='9'/>"
              "<gesture id='w' lexeme='WAVE' mode='RIGHT_HAND' start='0' end='9'/>"
              "<posture id='p' start='0' end='9'><pose part='LEFT_ARM' lexeme='ARMS_AKIMBO'/></posture></bml>");
    duet_run_to(duet, 1.5);
    assert_true(duet_off_base(duet, JOINT_UPPER_ARM) > 15 && duet_off_base(duet, RIGHT_OF(JOINT_UPPER_ARM)) > 15);
    show_send(duet->show, "{'type':'interrupt'}");
    duet_run_to(duet, 3.5);
    assert_near(duet_worst_off_base(duet), 0, 0.05);
    duet_destroy(duet);
}

TEST(test_a_driver_that_is_switched_off_lets_go_at_once_and_comes_back_gently)
{
    const char *const CASES[][2] = {{"gaze", LOOK("influence='WAIST' relax='9'")},
                                    {"head", "<bml id='b'><head id='h' lexeme='Down' start='0' end='9'/></bml>"},
                                    {"gestures", "<bml id='b'><pointing id='p' target='box' start='0' end='9'/></bml>"},
                                    {"ambient", "{'type':'create'}"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Duet *duet = duet_create(RAW, animation_swaying, i == 3);
        show_send(duet->show, CASES[i][1]);
        duet_run_to(duet, 2);
        assert_true(duet_worst_off_base(duet) > 0.3F);
        char settings[80];
        snprintf(settings, sizeof settings, "'drivers':{'%s':false}", CASES[i][0]);
        duet_set(duet, settings);
        duet->may_pop = true;
        while (duet_until(duet, 2.2))
            assert_near(duet_worst_off_base(duet), 0, 0.01);
        duet->may_pop = false;
        snprintf(settings, sizeof settings, "'drivers':{'%s':true}", CASES[i][0]);
        duet_set(duet, settings);
        duet_run_to(duet, 3);
        assert_true(duet_worst_off_base(duet) > 0.1F);
        duet_destroy(duet);
    }
}

TEST(test_without_bone_ownership_the_animation_moves_the_head_in_a_look)
{
    for (int owns = 0; owns < 2; owns++) {
        Duet *duet = duet_create(RAW, animation_swaying, false);
        show_send(duet->show, LOOK("influence='HEAD' relax='9'"));
        duet_run_to(duet, 1);
        duet_set(duet, owns ? "" : "'boneOwnership':false");
        float most = 0;
        while (duet_until(duet, 3))
            most = fmaxf(most, duet_off_target(duet, JOINT_HEAD, BOX));
        assert_that(owns ? most < 10 : most > 20, "it strayed %g degrees", most);
        duet_destroy(duet);
    }
}

static void glances_from_one_second_to_three(double time, Pose *pose)
{
    animation_standing(time, pose);
    float turn = time < 1 ? 10 : 20 + 6 * (float)sin(6 * fmin(time, 3));
    for (Side side = 0; side < SIDE_COUNT; side++)
        pose_set_rotation(pose, joint_on(side, JOINT_EYE), turned_by(0, turn, 0));
}

TEST(test_eyes_step_aside_only_while_an_animation_moves_them)
{
    const char *const SETTINGS[] = {"'eyes':{'keepSmallMovements':false}", "'eyes':{'keepSmallMovements':true}",
                                    "'boneOwnership':false,'eyes':{'keepSmallMovements':false}"};
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        Duet *duet = duet_create(RAW, glances_from_one_second_to_three, true);
        duet_set(duet, SETTINGS[i]);
        show_send(duet->show, "<bml id='b'><gazeShift id='g' target='user'/></bml>");
        duet_run_to(duet, 0.9);
        assert_near(duet_off_target(duet, JOINT_EYE, USER), 0, 1);
        duet_run_to(duet, 1.1);
        float most = 0;
        while (duet_until(duet, 3))
            most = fmaxf(most, duet_off_base(duet, JOINT_EYE));
        assert_that(i == 1 ? most > 0.3F && most < 2.5F : most < 0.01F, "%s: %g degrees off", SETTINGS[i], most);
        duet_run_to(duet, 3.9);
        assert_near(duet_off_target(duet, JOINT_EYE, USER), 0, 1);
        duet_destroy(duet);
    }
}

TEST(test_eyes_can_keep_looking)
{
    Duet *duet = duet_create(RAW, glances_from_one_second_to_three, false);
    duet_set(duet, "'eyes':{'whenAnimated':'keepLooking'}");
    duet_run_to(duet, 0.2);
    while (duet_until(duet, 2))
        assert_near(duet_off_target(duet, JOINT_EYE, USER), 0, 1);
    duet_destroy(duet);
}

static float drag_on(const Duet *duet, int hand)
{
    return glms_vec3_distance(duet->joints_at[0][hand].position, duet->base_joints[hand].position);
}

static void sways_with_arms_hanging(double time, Pose *pose)
{
    animation_swaying(time, pose);
    for (Side side = 0; side < SIDE_COUNT; side++)
        pose_set_rotation(pose, joint_on(side, JOINT_LOWER_ARM), rotation_on(side, turned_by(0, -20, 0)));
}

TEST(test_each_hand_stays_where_the_base_put_it_by_its_own_weight)
{
    Animation *const ANIMATIONS[] = {animation_swaying, sways_with_arms_hanging};
    for (size_t i = 0; i < COUNT_OF(ANIMATIONS); i++) {
        Duet *held = duet_create(RAW, ANIMATIONS[i], true), *loose = duet_create(RAW, ANIMATIONS[i], true);
        duet_set(held, "'hands':{'left':1,'right':0.5}");
        show_send(held->show, LOOK("influence='WAIST' relax='2.5'"));
        show_send(loose->show, LOOK("influence='WAIST' relax='2.5'"));
        float most = 0;
        while (duet_until(held, 3.5)) {
            duet_step(loose);
            most = fmaxf(most, drag_on(loose, JOINT_HAND));
            assert_near(drag_on(held, JOINT_HAND), 0, 0.005);
            assert_near(degrees_apart(held->joints_at[0][JOINT_HAND].rotation, held->base_joints[JOINT_HAND].rotation),
                        0, 0.1);
            assert_near(drag_on(held, RIGHT_OF(JOINT_HAND)), drag_on(loose, RIGHT_OF(JOINT_HAND)) / 2, 0.005);
        }
        assert_true(most > 0.1F);
        duet_destroy(held);
        duet_destroy(loose);
    }
}

TEST(test_a_pointing_takes_its_arm_and_aims_over_a_moving_base)
{
    Duet *duet = duet_create(RAW, animation_swaying, false);
    duet_set(duet, "'hands':{'left':1,'right':1}");
    show_send(duet->show,
              "<bml id='b'><pointing id='p' target='box' mode='RIGHT_HAND' start='0' stroke='1' relax='3.5'/></bml>");
    duet_run_to(duet, 1.5);
    while (duet_until(duet, 3.5)) {
        vec3s knuckle = duet->joints_at[0][RIGHT_OF(JOINT_INDEX)].position;
        vec3s finger = glms_vec3_sub(duet->joints_at[0][RIGHT_OF(JOINT_INDEX + 2)].position, knuckle);
        assert_near(glm_deg(glms_vec3_angle(finger, glms_vec3_sub(BOX, knuckle))), 0, 3);
        assert_near(drag_on(duet, JOINT_HAND), 0, 0.005);
    }
    duet_run_to(duet, 6);
    assert_near(duet_worst_off_base(duet), 0, 0.1);
    duet_destroy(duet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ambient_motion_and_nods_add_to_a_moving_base),
        cmocka_unit_test(test_idle_sway_is_gentler_in_a_look),
        cmocka_unit_test(test_a_look_takes_only_its_bones_and_holds_over_a_moving_base_and_a_nod),
        cmocka_unit_test(test_a_look_from_the_waist_takes_the_spine_too),
        cmocka_unit_test(test_the_head_is_back_after_the_debounce_and_the_handback_time),
        cmocka_unit_test(test_attention_that_drops_for_an_instant_leaves_the_head_where_it_is),
        cmocka_unit_test(test_nothing_stays_stuck_after_an_interruption),
        cmocka_unit_test(test_a_driver_that_is_switched_off_lets_go_at_once_and_comes_back_gently),
        cmocka_unit_test(test_without_bone_ownership_the_animation_moves_the_head_in_a_look),
        cmocka_unit_test(test_eyes_step_aside_only_while_an_animation_moves_them),
        cmocka_unit_test(test_eyes_can_keep_looking),
        cmocka_unit_test(test_each_hand_stays_where_the_base_put_it_by_its_own_weight),
        cmocka_unit_test(test_a_pointing_takes_its_arm_and_aims_over_a_moving_base),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
