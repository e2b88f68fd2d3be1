#include "bml/base/setting.h"
#include "bml/body/body.h"
#include "bml/config/defaults.h"
#include "tests/unit/coexist/renderer.h"

enum { FRAMES = 121, LEFT_ELBOW = JOINT_LOWER_ARM };

static const float MARKS[] = {0.5F, 0.8F, 1, 1.2F, 1.5F};

/* Two seconds in which the left elbow bends by 40 degrees a second, so that it tells the clip's time. */
static const Clip *elbow_clip(float metres, float turn, bool loops)
{
    float *rotations = memory_zeroed(FRAMES, sizeof(versor) * JOINT_COUNT), hips[FRAMES][3];
    for (int frame = 0; frame < FRAMES; frame++) {
        float time = (float)frame / TICKS_PER_SECOND, done = glm_smoothstep(0.5F, 1.5F, time);
        Pose pose;
        animation_standing(time, &pose);
        pose_set_rotation(&pose, LEFT_ELBOW,
                          turned_by(0, loops ? -40 + 20 * cosf(GLM_PIf * time) : -20 - 40 * time, 0));
        pose_set_rotation(&pose, JOINT_HIPS, turned_by(0, turn * done, 0));
        pose_set_rotation(&pose, JOINT_UPPER_LEG, turned_by(-30, 0, 0));
        memcpy(&rotations[(size_t)frame * JOINT_COUNT * 4], pose.rotations, sizeof pose.rotations);
        glm_vec3_copy((vec3){0, 1, metres * done / 0.95F}, hips[frame]);
    }
    const Clip *clip = clip_create(&(ClipData){.frame_count = FRAMES,
                                               .seconds = 2,
                                               .joints = CLIP_WHOLE_BODY,
                                               .rotations = rotations,
                                               .hips = hips[0],
                                               .marks = MARKS,
                                               .loops = loops});
    free(rotations);
    return clip;
}

static Body *body_of(const Renderer *renderer)
{
    return (Body *)scene_character(renderer->sim->scene, 0)->body;
}

static BodyAct *play(Renderer *renderer, const Clip *clip, bool upper_body, const double *times)
{
    BodyAct *act = body_prepare_clip(body_of(renderer), &(ClipRequest){clip, upper_body, 1});
    clip_release(clip);
    body_play(body_of(renderer), act, times);
    return act;
}

static float bend_of(const Renderer *renderer, int joint)
{
    return degrees_apart(GLMS_QUAT_IDENTITY, pose_rotation(&renderer->poses[0], joint));
}

static float clip_time(const Renderer *renderer)
{
    return (bend_of(renderer, LEFT_ELBOW) - 20) / 40;
}

/* Metres from the middle of the trunk, seen from above. */
static float hand_from_spine(const Renderer *renderer, const Pose *pose)
{
    Placement joints[JOINT_COUNT];
    pose_place(scene_character(renderer->sim->scene, 0)->skeleton, pose, JOINT_COUNT, joints);
    vec3s hand = placement_local(joints[JOINT_CHEST], joints[JOINT_HAND].position);
    return hypotf(hand.x, hand.z);
}

TEST(test_a_hand_that_a_clip_puts_into_the_body_is_kept_out)
{
    float *rotations = memory_zeroed(FRAMES, sizeof(versor) * JOINT_COUNT);
    Pose pose;
    for (int frame = 0; frame < FRAMES; frame++) {
        float inwards = 90 * glm_smoothstep(0, 1, (float)frame / TICKS_PER_SECOND);
        animation_standing(0, &pose);
        pose_set_rotation(&pose, JOINT_UPPER_ARM, glms_quat_mul(turned_by(0, 0, -80), turned_by(inwards, 0, 0)));
        pose_set_rotation(&pose, LEFT_ELBOW, turned_by(0, -90, 0));
        memcpy(&rotations[(size_t)frame * JOINT_COUNT * 4], pose.rotations, sizeof pose.rotations);
    }
    const Clip *clip = clip_create(
        &(ClipData){.frame_count = FRAMES, .seconds = 2, .joints = CLIP_UPPER_BODY, .rotations = rotations});
    free(rotations);
    Renderer *renderer = renderer_create(NULL, NULL, false);
    renderer_step(renderer);
    assert_true(hand_from_spine(renderer, &pose) < 0.06F);
    BodyAct *act = play(renderer, clip, true, (double[]){0, 0.4, 0.8, 1, 1.2, 1.6, 2});
    for (int frame = 0; frame < FRAMES; frame++) {
        renderer_step(renderer);
        assert_true(hand_from_spine(renderer, &renderer->poses[0]) > 0.13F);
    }
    body_release(body_of(renderer), act);
    renderer_destroy(renderer);
}

TEST(test_a_clip_is_warped_so_that_its_marks_fall_on_the_sync_points)
{
    const double TIMES[][7] = {
        {0, 0.5, 0.8, 1, 1.2, 1.5, 2}, {0, 1, 2, 2.2, 2.5, 4, 4.5}, {0.2, 0.6, 0.8, 0.95, 1.1, 1.3, 1.7}};
    for (size_t i = 0; i < COUNT_OF(TIMES); i++) {
        Renderer *renderer = renderer_create(NULL, NULL, false);
        renderer_step(renderer);
        renderer->base = renderer->poses[0];
        BodyAct *act = play(renderer, elbow_clip(0, 0, false), false, TIMES[i]);
        for (int point = 1; point < 6; point++) {
            renderer_run_to(renderer, TIMES[i][point]);
            assert_near(clip_time(renderer), MARKS[point - 1], TICK_TIME);
        }
        renderer_run_to(renderer, TIMES[i][6]);
        body_release(body_of(renderer), act);
        renderer_step(renderer);
        assert_near(degrees_apart(pose_rotation(&renderer->base, JOINT_UPPER_LEG),
                                  pose_rotation(&renderer->poses[0], JOINT_UPPER_LEG)),
                    0, 0.3);
        /* The hand is braked as it comes down to the thigh, and settles a moment later. */
        renderer_run_to(renderer, TIMES[i][6] + 0.6);
        assert_near(renderer_worst_off_base(renderer), 0, 0.3);
        renderer_destroy(renderer);
    }
}

TEST(test_a_clip_holds_before_a_point_that_is_not_yet_known)
{
    Renderer *renderer = renderer_create(NULL, NULL, false);
    BodyAct *act = play(renderer, elbow_clip(0, 0, false), true,
                        (double[]){0, 0.5, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY});
    renderer_run_to(renderer, 2);
    assert_near(clip_time(renderer), MARKS[0], TICK_TIME);
    assert_true(bend_of(renderer, JOINT_UPPER_LEG) < 15); /* It has the upper body alone. */
    body_play(body_of(renderer), act, (double[]){0, 0.5, 2.3, 2.5, 2.7, 3, 3.5});
    renderer_run_to(renderer, 2.5);
    assert_near(clip_time(renderer), MARKS[2], TICK_TIME);
    body_release(body_of(renderer), act);
    renderer_destroy(renderer);
}

TEST(test_clips_never_pop_whatever_their_times_and_leave_nothing_behind)
{
    Renderer *renderer = renderer_create(NULL, NULL, false);
    renderer_step(renderer);
    renderer->base = renderer->poses[0];
    Random random = {7};
    BodyAct *acts[6] = {0};
    for (int round = 0; round < 120; round++) {
        double times[7] = {renderer->time + random_range(&random, -0.3F, 0.3F)};
        for (int point = 1; point < 7; point++)
            times[point] = times[point - 1] + fmaxf(random_range(&random, -0.4F, 0.6F), 0);
        BodyAct **act = &acts[random_next(&random) % COUNT_OF(acts)];
        if (*act != NULL && round % 3 == 0) {
            body_play(body_of(renderer), *act, times);
        } else {
            body_release(body_of(renderer), *act);
            *act = play(renderer, elbow_clip(0, 0, round % 5 == 0), round % 2, times);
        }
        renderer_run_to(renderer, renderer->time + random_range(&random, 0, 0.5F));
    }
    for (size_t i = 0; i < COUNT_OF(acts); i++)
        body_release(body_of(renderer), acts[i]);
    renderer_run_to(renderer, renderer->time + 2);
    assert_near(renderer_worst_off_base(renderer), 0, 0.3);
    renderer_destroy(renderer);
}

TEST(test_the_character_stays_where_a_travelling_clip_leaves_it)
{
    Renderer *renderer = renderer_create(NULL, NULL, false);
    sim_send(renderer->sim, "{'type':'place','position':[1,0,0],'yaw':90}");
    BodyAct *act = play(renderer, elbow_clip(1, 90, false), false, (double[]){0, 0.5, 0.8, 1, 1.2, 1.5, 2});
    renderer_run_to(renderer, 2);
    body_release(body_of(renderer), act);
    renderer_run_to(renderer, 3);
    assert_near(renderer->poses[0].root[0], 2, 0.05);
    assert_near(renderer->poses[0].root[2], 0, 0.05);
    assert_near(degrees_apart(pose_rotation(&renderer->poses[0], JOINT_HIPS), turned_by(0, 180, 0)), 0, 3);
    renderer_destroy(renderer);
}

TEST(test_a_base_clip_loops_under_looks_gestures_and_walks)
{
    Renderer *renderer = renderer_create(NULL, NULL, false);
    const Clip *clip = elbow_clip(0, 0, true), *other = elbow_clip(0, 0, true);
    body_set_base_clip(body_of(renderer), clip);
    sim_send(renderer->sim, "<bml id='b'><gaze id='g' target='1 1.5 1' start='0' relax='3'/>"
                            "<gesture id='w' lexeme='WAVE' mode='RIGHT_HAND' start='0' stroke='1'/>"
                            "<locomotion id='l' target='0 0 -2' start='4'/></bml>");
    while (renderer_until(renderer, 3)) {
        assert_near(bend_of(renderer, LEFT_ELBOW), 40 - 20 * cos(GLM_PI * renderer->time), 0.1);
        assert_near(bend_of(renderer, JOINT_UPPER_LEG), 30, 0.1);
        if (fabs(renderer->time - 1) < TICK_TIME / 2) {
            assert_near(renderer_off_target(renderer, JOINT_EYE, (vec3s){{1, 1.5F, 1}}), 0, 1);
            assert_true(renderer->joints_at[0][RIGHT_OF(JOINT_HAND)].position.y > 1.3F);
            body_set_base_clip(body_of(renderer), other);
        }
    }
    renderer_run_to(renderer, 11);
    assert_near(renderer->poses[0].root[2], -2, 0.1);
    assert_near(bend_of(renderer, JOINT_UPPER_LEG), 30, 0.1);
    body_set_base_clip(body_of(renderer), NULL);
    renderer_run_to(renderer, 12);
    assert_true(bend_of(renderer, JOINT_UPPER_LEG) < 20);
    clip_release(clip);
    clip_release(other);
    renderer_destroy(renderer);
}

TEST(test_the_default_config_is_what_a_new_body_has)
{
    Problem problem = {0};
    cJSON *document = defaults_document();
    JsonAt root = setting_root(document, &problem);
    Coexistence read = coexistence_read(&root), built_in = coexistence_defaults();
    assert_memory_equal(&read, &built_in, sizeof read);
    cJSON_Delete(document);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_hand_that_a_clip_puts_into_the_body_is_kept_out),
        cmocka_unit_test(test_a_clip_is_warped_so_that_its_marks_fall_on_the_sync_points),
        cmocka_unit_test(test_a_clip_holds_before_a_point_that_is_not_yet_known),
        cmocka_unit_test(test_clips_never_pop_whatever_their_times_and_leave_nothing_behind),
        cmocka_unit_test(test_the_character_stays_where_a_travelling_clip_leaves_it),
        cmocka_unit_test(test_a_base_clip_loops_under_looks_gestures_and_walks),
        cmocka_unit_test(test_the_default_config_is_what_a_new_body_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
