#include "tests/unit/coexist/renderer.h"

#define RAW "{'coexistence':{'smoothing':{'enabled':false}},'targets':{'box':[-1,1.4,1.5]}}"
#define LOOK(attributes) "<bml id='b'><gaze id='g' target='box' start='0' ready='0.6' " attributes "/></bml>"

static const vec3s BOX = {{-1, 1.4F, 1.5F}}, USER = {{0, 1.56F, 2}};

/* How far the joint wanders in the next seconds. */
static float wandering(Renderer *renderer, int joint, double seconds)
{
    versors first = renderer->joints_at[0][joint].rotation;
    float most = 0;
    for (double end = renderer->time + seconds; renderer_until(renderer, end);)
        most = fmaxf(most, degrees_apart(first, renderer->joints_at[0][joint].rotation));
    return most;
}

TEST(test_ambient_motion_and_nods_add_to_a_moving_base)
{
    Renderer *moving = renderer_create(RAW, animation_swaying, true),
             *standing = renderer_create(RAW, animation_standing, true);
    const char *nod = "<bml id='b'><head id='h' lexeme='NOD' start='2'/></bml>";
    sim_send(moving->sim, nod);
    sim_send(standing->sim, nod);
    float breath = 0, head = 0;
    while (renderer_until(moving, 3.5)) {
        renderer_step(standing);
        for (int joint = JOINT_HIPS; joint <= JOINT_HEAD; joint++)
            assert_near(renderer_off_base(moving, joint), renderer_off_base(standing, joint), 0.01);
        assert_near(renderer_off_base(moving, JOINT_UPPER_LEG), 0, 0.01);
        breath = fmaxf(breath, renderer_off_base(moving, JOINT_UPPER_CHEST));
        head = fmaxf(head, renderer_off_base(moving, JOINT_HEAD));
    }
    assert_true(breath > 0.3F && breath < 2);
    assert_true(head > 3 && head < 15);
    renderer_destroy(moving);
    renderer_destroy(standing);
}

TEST(test_idle_sway_is_gentler_in_a_look)
{
    float sway[2];
    for (int gentle = 0; gentle < 2; gentle++) {
        Renderer *renderer =
            renderer_create("{'ambient':{'sway':0,'breath':0},'targets':{'box':[0,1.5,2]}}", animation_standing, true);
        renderer_set(renderer, gentle ? "" : "'ambientInLook':1");
        sim_send(renderer->sim, LOOK("relax='9'"));
        renderer_run_to(renderer, 2);
        sway[gentle] = wandering(renderer, JOINT_HEAD, 2);
        renderer_destroy(renderer);
    }
    assert_near(sway[1] / sway[0], 0.5, 0.1);
}

TEST(test_a_look_takes_only_its_bones_and_holds_over_a_moving_base_and_a_nod)
{
    const int intervals[] = {1, 6};
    for (size_t i = 0; i < COUNT_OF(intervals); i++) {
        Renderer *renderer =
            renderer_create(i == 0 ? RAW : "{'targets':{'box':[-1,1.4,1.5]}}", animation_swaying, i > 0);
        renderer->every = intervals[i];
        sim_send(renderer->sim,
                 "<bml id='b'><gaze id='g' target='box' influence='HEAD' start='0' ready='0.6' relax='4'/>"
                 "<head id='h' lexeme='NOD' start='3'/></bml>");
        renderer_run_to(renderer, 0.7);
        while (renderer_until(renderer, 4)) {
            assert_near(renderer_off_target(renderer, JOINT_EYE, BOX), 0, 1);
            assert_near(renderer_off_target(renderer, RIGHT_OF(JOINT_EYE), BOX), 0, 1);
            if (renderer->time < 3)
                assert_near(renderer_off_target(renderer, JOINT_HEAD, BOX), 0, 10);
            for (int joint = 0; i == 0 && joint < JOINT_COUNT; joint++)
                if (joint != JOINT_NECK && joint != JOINT_HEAD && joint != JOINT_EYE && joint != RIGHT_OF(JOINT_EYE))
                    assert_near(renderer_off_base(renderer, joint), 0, 0.01);
        }
        renderer_destroy(renderer);
    }
}

TEST(test_a_look_from_the_waist_takes_the_spine_too)
{
    Renderer *renderer = renderer_create(RAW, animation_swaying, false);
    sim_send(renderer->sim, LOOK("influence='WAIST' relax='2'"));
    renderer_run_to(renderer, 1.5);
    assert_true(renderer_off_base(renderer, JOINT_SPINE) > 3);
    assert_near(renderer_off_base(renderer, JOINT_HIPS), 0, 0.01);
    assert_near(renderer_off_target(renderer, JOINT_EYE, BOX), 0, 1);
    renderer_destroy(renderer);
}

TEST(test_the_head_is_back_after_the_debounce_and_the_handback_time)
{
    const float times[][2] = {{0, 0.3F}, {0.5F, 0.3F}, {0.2F, 1.2F}};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        Renderer *renderer = renderer_create(RAW, animation_swaying, false);
        char settings[80];
        snprintf(settings, sizeof settings, "'releaseDebounce':%g,'handbackTime':%g", times[i][0], times[i][1]);
        renderer_set(renderer, settings);
        sim_send(renderer->sim, LOOK("influence='HEAD' relax='1'"));
        renderer_run_to(renderer, 1 + times[i][0] - TICK_TIME);
        assert_near(renderer_off_target(renderer, JOINT_HEAD, BOX), 0, 10);
        renderer_run_to(renderer, 1 + times[i][0] + times[i][1] / 2);
        assert_true(renderer_worst_off_base(renderer) > 1);
        renderer_run_to(renderer, 1 + times[i][0] + times[i][1] + TICK_TIME);
        assert_near(renderer_worst_off_base(renderer), 0, 0.01);
        renderer_destroy(renderer);
    }
}

TEST(test_attention_that_drops_for_an_instant_leaves_the_head_where_it_is)
{
    for (int debounced = 0; debounced < 2; debounced++) {
        Renderer *renderer = renderer_create(RAW, animation_standing, false);
        renderer_set(renderer, debounced ? "'releaseDebounce':0.3" : "'releaseDebounce':0");
        sim_send(renderer->sim, "<bml id='b'><gaze id='g' target='box' start='0' relax='1.5' end='1.6'/>"
                                "<gaze id='h' target='box' start='1.75' relax='4'/></bml>");
        renderer_run_to(renderer, 1.4);
        float moved = wandering(renderer, JOINT_HEAD, 1.2);
        assert_that(debounced ? moved < 0.3F : moved > 5, "it moved %g degrees", moved);
        renderer_destroy(renderer);
    }
}

TEST(test_nothing_stays_stuck_after_an_interruption)
{
    Renderer *renderer = renderer_create(RAW, animation_swaying, false);
    sim_send(renderer->sim,
             "<bml id='b'><gaze id='g' target='box' influence='WHOLE' start='0' relax='9'/><head id='h' "
             "lexeme='SHAKE' start='0' end='9'/>"
             "<gesture id='w' lexeme='WAVE' mode='RIGHT_HAND' start='0' end='9'/>"
             "<posture id='p' start='0' end='9'><pose part='LEFT_ARM' lexeme='ARMS_AKIMBO'/></posture></bml>");
    renderer_run_to(renderer, 1.5);
    assert_true(renderer_off_base(renderer, JOINT_UPPER_ARM) > 15 &&
                renderer_off_base(renderer, RIGHT_OF(JOINT_UPPER_ARM)) > 15);
    sim_send(renderer->sim, "{'type':'interrupt'}");
    renderer_run_to(renderer, 3.5);
    assert_near(renderer_worst_off_base(renderer), 0, 0.05);
    renderer_destroy(renderer);
}

TEST(test_a_driver_that_is_switched_off_lets_go_at_once_and_comes_back_gently)
{
    const char *const CASES[][2] = {{"gaze", LOOK("influence='WAIST' relax='9'")},
                                    {"head", "<bml id='b'><head id='h' lexeme='Down' start='0' end='9'/></bml>"},
                                    {"gestures", "<bml id='b'><pointing id='p' target='box' start='0' end='9'/></bml>"},
                                    {"ambient", "{'type':'create'}"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Renderer *renderer = renderer_create(RAW, animation_swaying, i == 3);
        sim_send(renderer->sim, CASES[i][1]);
        renderer_run_to(renderer, 2);
        assert_true(renderer_worst_off_base(renderer) > 0.3F);
        char settings[80];
        snprintf(settings, sizeof settings, "'drivers':{'%s':false}", CASES[i][0]);
        renderer_set(renderer, settings);
        renderer->may_pop = true;
        while (renderer_until(renderer, 2.2))
            assert_near(renderer_worst_off_base(renderer), 0, 0.01);
        renderer->may_pop = false;
        snprintf(settings, sizeof settings, "'drivers':{'%s':true}", CASES[i][0]);
        renderer_set(renderer, settings);
        renderer_run_to(renderer, 3);
        assert_true(renderer_worst_off_base(renderer) > 0.1F);
        renderer_destroy(renderer);
    }
}

TEST(test_without_bone_ownership_the_animation_moves_the_head_in_a_look)
{
    for (int owns = 0; owns < 2; owns++) {
        Renderer *renderer = renderer_create(RAW, animation_swaying, false);
        sim_send(renderer->sim, LOOK("influence='HEAD' relax='9'"));
        renderer_run_to(renderer, 1);
        renderer_set(renderer, owns ? "" : "'boneOwnership':false");
        float most = 0;
        while (renderer_until(renderer, 3))
            most = fmaxf(most, renderer_off_target(renderer, JOINT_HEAD, BOX));
        assert_that(owns ? most < 10 : most > 20, "it strayed %g degrees", most);
        renderer_destroy(renderer);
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
        Renderer *renderer = renderer_create(RAW, glances_from_one_second_to_three, true);
        renderer_set(renderer, SETTINGS[i]);
        sim_send(renderer->sim, "<bml id='b'><gazeShift id='g' target='user'/></bml>");
        renderer_run_to(renderer, 0.9);
        assert_near(renderer_off_target(renderer, JOINT_EYE, USER), 0, 1);
        renderer_run_to(renderer, 1.1);
        float most = 0;
        while (renderer_until(renderer, 3))
            most = fmaxf(most, renderer_off_base(renderer, JOINT_EYE));
        assert_that(i == 1 ? most > 0.3F && most < 2.5F : most < 0.01F, "%s: %g degrees off", SETTINGS[i], most);
        renderer_run_to(renderer, 3.9);
        assert_near(renderer_off_target(renderer, JOINT_EYE, USER), 0, 1);
        renderer_destroy(renderer);
    }
}

TEST(test_eyes_can_keep_looking)
{
    Renderer *renderer = renderer_create(RAW, glances_from_one_second_to_three, false);
    renderer_set(renderer, "'eyes':{'whenAnimated':'keepLooking'}");
    renderer_run_to(renderer, 0.2);
    while (renderer_until(renderer, 2))
        assert_near(renderer_off_target(renderer, JOINT_EYE, USER), 0, 1);
    renderer_destroy(renderer);
}

static float drag_on(const Renderer *renderer, int hand)
{
    return glms_vec3_distance(renderer->joints_at[0][hand].position, renderer->base_joints[hand].position);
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
        Renderer *held = renderer_create(RAW, ANIMATIONS[i], true), *loose = renderer_create(RAW, ANIMATIONS[i], true);
        renderer_set(held, "'hands':{'left':1,'right':0.5}");
        sim_send(held->sim, LOOK("influence='WAIST' relax='2.5'"));
        sim_send(loose->sim, LOOK("influence='WAIST' relax='2.5'"));
        float most = 0;
        while (renderer_until(held, 3.5)) {
            renderer_step(loose);
            most = fmaxf(most, drag_on(loose, JOINT_HAND));
            assert_near(drag_on(held, JOINT_HAND), 0, 0.005);
            assert_near(degrees_apart(held->joints_at[0][JOINT_HAND].rotation, held->base_joints[JOINT_HAND].rotation),
                        0, 0.1);
            assert_near(drag_on(held, RIGHT_OF(JOINT_HAND)), drag_on(loose, RIGHT_OF(JOINT_HAND)) / 2, 0.005);
        }
        assert_true(most > 0.1F);
        renderer_destroy(held);
        renderer_destroy(loose);
    }
}

TEST(test_a_pointing_takes_its_arm_and_aims_over_a_moving_base)
{
    Renderer *renderer = renderer_create(RAW, animation_swaying, false);
    renderer_set(renderer, "'hands':{'left':1,'right':1}");
    sim_send(renderer->sim,
             "<bml id='b'><pointing id='p' target='box' mode='RIGHT_HAND' start='0' stroke='1' relax='3.5'/></bml>");
    renderer_run_to(renderer, 1.5);
    while (renderer_until(renderer, 3.5)) {
        vec3s knuckle = renderer->joints_at[0][RIGHT_OF(JOINT_INDEX)].position;
        vec3s finger = glms_vec3_sub(renderer->joints_at[0][RIGHT_OF(JOINT_INDEX + 2)].position, knuckle);
        assert_near(glm_deg(glms_vec3_angle(finger, glms_vec3_sub(BOX, knuckle))), 0, 3);
        assert_near(drag_on(renderer, JOINT_HAND), 0, 0.005);
    }
    renderer_run_to(renderer, 6);
    assert_near(renderer_worst_off_base(renderer), 0, 0.1);
    renderer_destroy(renderer);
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
