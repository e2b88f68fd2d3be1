#include "tests/unit/body/body_sim.h"

#include <stdio.h>

static const double FRAME = 1.0 / TICKS_PER_SECOND;

static float eye_error(const BodySim *r, const float *target)
{
    return fmaxf(body_sim_facing_error(r, JOINT_EYE, target),
                 body_sim_facing_error(r, joint_on(SIDE_RIGHT, JOINT_EYE), target));
}

/* Degrees to the left that a joint faces, in the scene. */
static float heading_of(const BodySim *r, int joint)
{
    vec3s forward = rotation_apply(r->joints[0][joint].rotation, (vec3s){{0, 0, 1}});
    return glm_deg(atan2f(forward.x, forward.z));
}

static Cue *look(BodySim *r, const float *target, Influence influence, double delay)
{
    return body_sim_play(
        r, body_prepare_gaze(r->body, &(GazeRequest){.target = &(Aim){.moving = target}, .influence = influence}), 4,
        delay);
}

static void shift(BodySim *r, const float *target, bool head_only)
{
    GazeRequest request = {.target = &(Aim){.moving = target}, .lasting = true, .head_only = head_only};
    body_sim_play(r, body_prepare_gaze(r->body, &request), 2, 0);
}

TEST(test_eyes_are_on_target_from_ready_to_relax_even_in_a_nod)
{
    const struct {
        vec3 at;
        Influence least;
    } targets[] = {{{0.8F, 1.5F, 2}, INFLUENCE_ANY},     {{-1.5F, 0.5F, 1.2F}, INFLUENCE_HEAD},
                   {{0.3F, 2.9F, 1.5F}, INFLUENCE_HEAD}, {{0.1F, 1.3F, 0.6F}, INFLUENCE_HEAD},
                   {{3, 1.5F, 0}, INFLUENCE_HEAD},       {{-2, 1.5F, -1}, INFLUENCE_WAIST},
                   {{0, 1.5F, -3}, INFLUENCE_WHOLE}};
    for (int build = 0; build < BODY_SIM_BUILDS; build++)
        for (size_t i = 0; i < COUNT_OF(targets); i++)
            for (Influence influence = INFLUENCE_ANY; influence <= INFLUENCE_WHOLE; influence++) {
                if (influence != INFLUENCE_ANY && influence < targets[i].least)
                    continue;
                BodySim *r = body_sim_create(BODY_SIM_BUILD[build], i, false);
                snprintf(r->doing, sizeof r->doing, "target %zu with influence %d, build %d", i, influence, build);
                Cue *cue = look(r, targets[i].at, influence, 0.1);
                body_sim_run_to(r, cue->times[1]);
                body_sim_play(r, body_prepare_head(r->body, &(HeadRequest){"NOD", 0.5F, 1, 1}, &(Problem){0}), 7, 0.1);
                for (; r->moment.act_time < cue->times[2] - FRAME; body_sim_step(r))
                    assert_that(eye_error(r, targets[i].at) < 1, "%s: %g degrees off, %g s after ready", r->doing,
                                eye_error(r, targets[i].at), r->moment.act_time - cue->times[1]);
                body_sim_destroy(r);
            }
}

TEST(test_eyes_lead_then_the_head_then_the_spine)
{
    BodySim *r = body_sim_create("{}", 1, true);
    const vec3 target = {1.6F, 1.56F, 2};
    look(r, target, INFLUENCE_WAIST, 0);
    const int joints[] = {JOINT_EYE, JOINT_HEAD, JOINT_UPPER_CHEST};
    float turned[90][3], shifts = 0;
    for (int frame = 0; frame < 90; frame++) {
        body_sim_step(r);
        shifts += r->eyes.shift;
        for (int i = 0; i < 3; i++)
            turned[frame][i] = heading_of(r, joints[i]);
    }
    int halfway[3] = {0};
    for (int i = 0; i < 3; i++)
        while (turned[halfway[i]][i] < turned[89][i] / 2)
            halfway[i]++;
    assert_true(halfway[0] < 5 && halfway[0] + 5 < halfway[1] && halfway[1] + 3 < halfway[2]);
    assert_near(glm_deg(shifts), 39, 3);
    body_sim_destroy(r);
}

TEST(test_influence_is_the_lowest_part_that_turns)
{
    const int lowest[] = {[INFLUENCE_EYES] = JOINT_EYE,
                          [INFLUENCE_HEAD] = JOINT_HEAD,
                          [INFLUENCE_SHOULDER] = JOINT_UPPER_CHEST,
                          [INFLUENCE_WAIST] = JOINT_SPINE,
                          [INFLUENCE_WHOLE] = JOINT_FOOT};
    const vec3 target = {-1.4F, 1.56F, 2};
    for (Influence influence = INFLUENCE_EYES; influence <= INFLUENCE_WHOLE; influence++) {
        BodySim *r = body_sim_create("{}", 1, true);
        float before[JOINT_COUNT];
        for (int joint = 0; joint < JOINT_COUNT; joint++)
            before[joint] = heading_of(r, joint);
        body_sim_run_to(r, look(r, target, influence, 0)->times[2] - FRAME);
        assert_true(heading_of(r, lowest[influence]) < before[lowest[influence]] - 5);
        if (influence < INFLUENCE_WHOLE)
            assert_near(heading_of(r, lowest[influence + 1]), before[lowest[influence + 1]], 1);
        body_sim_run(r, 4);
        assert_near(heading_of(r, JOINT_HEAD), 0, 0.5);
        body_sim_destroy(r);
    }
}

TEST(test_an_offset_is_from_the_characters_point_of_view)
{
    BodySim *r = body_sim_create("{}", 1, true);
    GazeRequest request = {.target = &(Aim){.fixed = {0, 1.56F, 50}}, .offset_left = 20, .offset_up = -10};
    body_sim_run_to(r, body_sim_play(r, body_prepare_gaze(r->body, &request), 4, 0)->times[1]);
    assert_near(heading_of(r, JOINT_EYE), 20, 0.5);
    assert_near(glm_deg(asinf(rotation_apply(r->joints[0][JOINT_EYE].rotation, (vec3s){{0, 0, 1}}).y)), -10, 0.5);
    body_sim_destroy(r);
}

TEST(test_a_later_gaze_overrides_and_hands_back_and_a_shift_lasts)
{
    BodySim *r = body_sim_create("{}", 1, true);
    const vec3 user = {0, 1.56F, 2}, window = {2, 1.5F, 2}, door = {-2, 1.5F, 2}, floor = {0, 0, 2};
    r->moment.other = user;
    shift(r, window, false);
    body_sim_run(r, 3);
    assert_true(eye_error(r, window) < 1);
    body_sim_retime(r, look(r, door, INFLUENCE_ANY, 0), (double[]){0, 0.6, 5, 5.5});
    body_sim_retime(r, look(r, floor, INFLUENCE_ANY, 0), (double[]){1, 1.5, 2.5, 3});
    const float *expected[] = {door, floor, door, door, door, window};
    for (size_t second = 0; second < COUNT_OF(expected); second++) {
        body_sim_run(r, second == 0 ? 0.9 : 1.02);
        assert_that(eye_error(r, expected[second]) < 1, "off target after %zu s", second + 1);
    }
    body_return_to_neutral(r->body);
    body_sim_run(r, 1);
    assert_true(eye_error(r, user) < 1);
    body_sim_destroy(r);
}

TEST(test_a_head_shift_leaves_the_eyes_to_their_gaze)
{
    BodySim *r = body_sim_create("{}", 1, true);
    const vec3 user = {0, 1.56F, 2}, aside = {1, 1.3F, 2};
    r->moment.other = user;
    shift(r, aside, true);
    body_sim_run(r, 3);
    assert_true(body_sim_facing_error(r, JOINT_HEAD, aside) < 4);
    assert_true(eye_error(r, user) < 1);
    body_sim_destroy(r);
}

TEST(test_it_looks_where_it_points_and_then_back)
{
    BodySim *r = body_sim_create("{\"gaze\": {\"glancesPerMinute\": {\"idle\": 0}}}", 1, false);
    const vec3 user = {0, 1.56F, 2}, box = {2, 1, 1};
    r->moment.other = user;
    Cue *cue = body_sim_play(r, body_sim_pointing(r, &(Aim){.moving = box}, HANDS_ANY, 1), 7, 0);
    body_sim_run_to(r, cue->times[1]);
    assert_true(eye_error(r, box) < 3);
    body_sim_run_to(r, cue->times[6]);
    assert_true(eye_error(r, user) < 3);
    body_sim_destroy(r);
}

static float share_looking_at(const float *other, Manner manner)
{
    BodySim *r = body_sim_create("{}", 3, false);
    r->moment.other = other;
    r->moment.manner = manner;
    int frames = 90 * TICKS_PER_SECOND, looking = 0;
    for (int frame = 0; frame < frames; frame++) {
        body_sim_step(r);
        looking += eye_error(r, other) < 3;
    }
    body_sim_destroy(r);
    return (float)looking / (float)frames;
}

TEST(test_at_rest_it_looks_at_the_other_with_glances_by_manner)
{
    const vec3 in_front = {1, 1.4F, 2}, behind = {1, 1.4F, -2};
    float listening = share_looking_at(in_front, MANNER_LISTENING),
          speaking = share_looking_at(in_front, MANNER_SPEAKING);
    assert_true(listening > 0.93F && speaking > 0.7F && speaking < listening - 0.05F);
    assert_true(share_looking_at(behind, MANNER_IDLE) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_eyes_are_on_target_from_ready_to_relax_even_in_a_nod),
        cmocka_unit_test(test_eyes_lead_then_the_head_then_the_spine),
        cmocka_unit_test(test_influence_is_the_lowest_part_that_turns),
        cmocka_unit_test(test_an_offset_is_from_the_characters_point_of_view),
        cmocka_unit_test(test_a_later_gaze_overrides_and_hands_back_and_a_shift_lasts),
        cmocka_unit_test(test_a_head_shift_leaves_the_eyes_to_their_gaze),
        cmocka_unit_test(test_it_looks_where_it_points_and_then_back),
        cmocka_unit_test(test_at_rest_it_looks_at_the_other_with_glances_by_manner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
