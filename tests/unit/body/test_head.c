#include "tests/unit/body/body_sim.h"

#include <stdio.h>

enum { DOWN, LEFT, RIGHT_TILT };
enum { STROKE = 3, END = 6 };

/* Degrees about X, Y and Z. */
static vec3s head_turn(const BodySim *r)
{
    return glms_vec3_scale(rotation_vector(r->joints[0][JOINT_HEAD].rotation), glm_deg(1));
}

static Cue *move_head(BodySim *r, const char *lexeme, float amount, float repetition)
{
    Problem problem = {0};
    BodyAct *act = body_prepare_head(r->body, &(HeadRequest){lexeme, amount, repetition, 7}, &problem);
    assert_that(act != NULL, "%s", problem.message);
    snprintf(r->doing, sizeof r->doing, "%s", lexeme);
    return body_sim_play(r, act, 7, 0);
}

typedef struct {
    int count;
    float first;
    double first_time;
} Peaks;

static Peaks peaks_of(BodySim *r, int axis, float sign, double seconds)
{
    Peaks peaks = {0};
    float before = INFINITY, last = sign * head_turn(r).raw[axis];
    for (int frame = 0; frame < seconds * TICKS_PER_SECOND; frame++) {
        double time = r->moment.act_time;
        body_sim_step(r);
        float now = sign * head_turn(r).raw[axis];
        if (last > 1.5F && last > before + 1e-3F && last >= now && peaks.count++ == 0)
            peaks = (Peaks){1, last, time};
        before = last;
        last = now;
    }
    return peaks;
}

TEST(test_each_movement_peaks_at_its_stroke_about_its_own_axis)
{
    const struct {
        const char *lexeme;
        int axis, sign, count;
    } moves[] = {{"NOD", DOWN, 1, 1},         {"shake", LEFT, -1, 1}, {"TILT", RIGHT_TILT, -1, 1},
                 {"TOSS", RIGHT_TILT, -1, 1}, {"WIGGLE", DOWN, 1, 3}, {"WAGGLE", RIGHT_TILT, -1, 2},
                 {"SPIN", DOWN, 1, 1}};
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        BodySim *r = body_sim_create("{}", 1, true);
        Cue *cue = move_head(r, moves[i].lexeme, 0.5F, 0);
        Peaks peaks = peaks_of(r, moves[i].axis, (float)moves[i].sign, cue->times[END] + 0.3);
        assert_that(peaks.count == moves[i].count && peaks.first > 4, "%s: %d peaks, of %g degrees", r->doing,
                    peaks.count, peaks.first);
        assert_near(peaks.first_time, cue->times[STROKE], 1.0 / TICKS_PER_SECOND);
        assert_near(glms_vec3_norm(head_turn(r)), 0, 0.1);
        body_sim_destroy(r);
    }
}

static Peaks nod(float amount, float repetition, const double *times)
{
    BodySim *r = body_sim_create("{}", 1, true);
    Cue *cue = move_head(r, "NOD", amount, repetition);
    if (times != NULL)
        body_sim_retime(r, cue, times);
    Peaks peaks = peaks_of(r, DOWN, 1, cue->times[END] + 1);
    assert_near(glms_vec3_norm(head_turn(r)), 0, 0.1);
    body_sim_destroy(r);
    return peaks;
}

TEST(test_amount_and_repetition)
{
    assert_near(nod(1, 1, NULL).first / nod(0.5F, 1, NULL).first, 2, 0.2);
    assert_int_equal(nod(0, 1, NULL).count, 0);
    assert_int_equal(nod(0.5F, 0.5F, NULL).count, 1);
    assert_int_equal(nod(0.5F, 4, NULL).count, 4);
    const double long_times[] = {0, 0.2, 0.2, 0.4, 3, 3, 3.3};
    assert_int_equal(nod(0.5F, 2, long_times).count, 2);
    assert_in_range(nod(0.5F, 0, long_times).count, 5, 7);
    assert_in_range(nod(0.5F, 0, (double[]){0, 0.2, 0.2, 0.4, 0.6, 3, 3.3}).count, 5, 7);
    assert_in_range(nod(0.5F, 100, long_times).count, 5, 13);
    assert_int_equal(nod(1, 1, (double[]){0, 0, 0, 0, 0, 0, 1e-5}).count, 0);
}

TEST(test_a_direction_is_held_until_relax_and_a_nod_adds_to_it)
{
    BodySim *r = body_sim_create("{}", 1, true);
    body_sim_retime(r, move_head(r, "Down_Aside_Left", 0.5F, 0), (double[]){0, 0.1, 0.1, 0.5, 0.6, 4, 4.5});
    body_sim_run(r, 2);
    vec3s held = head_turn(r);
    assert_true(held.raw[DOWN] > 8 && held.raw[RIGHT_TILT] < -6);
    move_head(r, "NOD", 0.5F, 1);
    assert_true(peaks_of(r, DOWN, 1, 1.5).first > held.raw[DOWN] + 8);
    assert_near(glms_vec3_distance(head_turn(r), held), 0, 0.1);
    body_sim_run(r, 2);
    body_sim_run_to(r, move_head(r, "UP_RIGHT", 0.5F, 0)->times[STROKE]);
    assert_true(head_turn(r).raw[DOWN] < -7 && head_turn(r).raw[LEFT] < -12);
    body_sim_destroy(r);
}

static int nods_in_a_minute(const char *overlay, Manner manner, bool still)
{
    BodySim *r = body_sim_create(overlay, 1, still);
    r->moment.manner = manner;
    int count = peaks_of(r, DOWN, 1, 60).count;
    body_sim_destroy(r);
    return count;
}

TEST(test_only_a_listener_nods_unasked)
{
    const char *quiet = "{\"ambient\": {\"head\": 0, \"sway\": 0, \"breath\": 0},"
                        " \"gaze\": {\"glancesPerMinute\": {\"idle\": 0, \"listening\": 0}}}";
    assert_in_range(nods_in_a_minute(quiet, MANNER_LISTENING, false), 10, 26);
    assert_int_equal(nods_in_a_minute(quiet, MANNER_IDLE, false), 0);
    assert_int_equal(nods_in_a_minute(quiet, MANNER_LISTENING, true), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_movement_peaks_at_its_stroke_about_its_own_axis),
        cmocka_unit_test(test_amount_and_repetition),
        cmocka_unit_test(test_a_direction_is_held_until_relax_and_a_nod_adds_to_it),
        cmocka_unit_test(test_only_a_listener_nods_unasked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
