#include "tests/unit/check.h"
#include "tests/unit/face/face_sim.h"

typedef struct {
    int blinks, closing_ticks, opening_ticks, shifts, carried;
} Count;

/* With a gaze shift of that size every so many ticks, if any. */
static Count count_blinks(FaceSim *sim, double seconds, int shift_ticks, float shift)
{
    Count count = {0};
    for (double end = face_sim_time(sim) + seconds; face_sim_time(sim) < end;) {
        float before = face_sim_weight(sim, "eyeBlinkLeft");
        bool shifts = shift_ticks > 0 && sim->tick % shift_ticks == 0;
        sim->moment.gaze_shift = shifts ? shift : 0;
        face_sim_step(sim);
        float after = face_sim_weight(sim, "eyeBlinkLeft");
        count.blinks += before < 1 && after == 1;
        count.closing_ticks += after > before;
        count.opening_ticks += after < before;
        count.shifts += shifts;
        count.carried += shifts && before == 0 && after > 0;
    }
    return count;
}

TEST(every_minute_has_12_to_25_whole_blinks_that_close_faster_than_they_open)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        FaceSim *sim = face_sim_create(NULL, seed, false);
        for (int minute = 0; minute < 3; minute++) {
            Count count = count_blinks(sim, 60, minute * 20, 1);
            assert_in_range(count.blinks, 12, 25);
            assert_true(count.opening_ticks > 1.7 * count.closing_ticks);
        }
        face_sim_destroy(sim);
    }
}

TEST(large_gaze_shifts_often_carry_a_blink_and_small_ones_do_not)
{
    FaceSim *sim = face_sim_create(NULL, 1, false);
    Count large = count_blinks(sim, 200, 307, 0.7F), small = count_blinks(sim, 200, 307, 0.1F);
    assert_in_range(100 * large.carried / large.shifts, 45, 90);
    assert_in_range(100 * small.carried / small.shifts, 0, 5);
    face_sim_destroy(sim);
}

TEST(the_blink_rate_can_be_changed_live_and_a_leap_in_time_brings_no_flurry)
{
    FaceSim *sim = face_sim_create("{'blink': {'perMinute': 0}}", 1, false);
    assert_int_equal(count_blinks(sim, 30, 60, 1).blinks, 0);
    face_sim_configure(sim, "{'blink': {'perMinute': 40}}");
    assert_in_range(count_blinks(sim, 30, 0, 0).blinks, 19, 21);
    sim->tick += 3600 * TICKS_PER_SECOND;
    assert_in_range(count_blinks(sim, 6, 0, 0).blinks, 3, 5);
    face_sim_destroy(sim);
}

TEST(a_still_face_does_nothing_unasked)
{
    FaceSim *sim = face_sim_create(NULL, 1, true);
    while (face_sim_time(sim) < 20) {
        sim->moment.gaze_shift = 1;
        face_sim_step(sim);
        assert_int_equal(face_sim_driven(sim), 0);
    }
    face_sim_destroy(sim);
}

TEST(lids_follow_the_eyes)
{
    FaceSim *sim = face_sim_create(NULL, 1, true);
    for (int side = 0; side < SIDE_COUNT; side++) {
        sim->moment.eye_yaw[side] = glm_rad(17.5F);
        sim->moment.eye_pitch[side] = glm_rad(-16);
    }
    face_sim_run_until(sim, 0.1);
    assert_near(face_sim_weight(sim, "eyeLookOutLeft"), 0.5, 0.01);
    assert_near(face_sim_weight(sim, "eyeLookInRight"), 0.5, 0.01);
    assert_near(face_sim_weight(sim, "eyeLookDownLeft"), 0.5, 0.01);
    assert_near(face_sim_weight(sim, "eyeLookInLeft") + face_sim_weight(sim, "eyeLookUpRight"), 0, 0);
    assert_near(face_sim_weight_in(sim, FACE_SET_VRM, "lookLeft"), 0.5, 0.01);
    face_sim_configure(sim, "{'lids': {'follow': 0}}");
    face_sim_run_until(sim, 0.2);
    assert_int_equal(face_sim_driven(sim), 0);
    face_sim_destroy(sim);
}

TEST(a_blink_closes_widened_eyes)
{
    FaceSim *sim = face_sim_create(NULL, 1, false);
    FaceAct *act = face_sim_lexeme(sim, "WIDEN_EYES", 1, false);
    face_play(sim->face, act, (double[]){-1, -1, 60, 60});
    face_sim_run_until(sim, 1);
    while (face_sim_weight(sim, "eyeBlinkLeft") < 1 && face_sim_time(sim) < 10)
        face_sim_step(sim);
    assert_near(face_sim_weight(sim, "eyeWideLeft"), 0, 0);
    face_release(sim->face, act);
    face_sim_destroy(sim);
}

TEST(the_resting_smile_is_faint_and_drifts_and_gives_way_to_a_frown)
{
    FaceSim *sim = face_sim_create(NULL, 1, false);
    float least = 1, most = 0;
    for (face_sim_step(sim); face_sim_time(sim) < 60; face_sim_step(sim)) {
        least = fminf(least, face_sim_weight(sim, "mouthSmileLeft"));
        most = fmaxf(most, face_sim_weight(sim, "mouthSmileLeft"));
        assert_near(face_sim_weight_in(sim, FACE_SET_VRM, "happy"), 0, 0);
    }
    assert_true(least > 0.05F && most < 0.35F && most - least > 0.05F);
    FaceAct *act = face_sim_emote(sim, "frown", 0.5F, EMOTE_ROUND_TRIP);
    face_sim_play(sim, act, 60);
    face_sim_run_until(sim, 61);
    assert_near(face_sim_weight(sim, "mouthSmileLeft") + face_sim_weight(sim, "browInnerUp"), 0, 0);
    face_release(sim->face, act);
    face_sim_destroy(sim);
}

TEST(a_frozen_face_drives_nothing)
{
    FaceSim *sim = face_sim_create(NULL, 1, false);
    FaceAct *act = face_sim_emote(sim, "laugh", 1, EMOTE_ONE_WAY);
    face_sim_play(sim, act, 0);
    face_sim_run_until(sim, 1);
    assert_true(face_sim_driven(sim) > 20);
    for (int tick = 29; tick >= 0; tick--) {
        sim->moment.presence = (float)tick / 30;
        face_sim_step(sim);
    }
    assert_int_equal(face_sim_driven(sim), 0);
    face_release(sim->face, act);
    face_sim_destroy(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_minute_has_12_to_25_whole_blinks_that_close_faster_than_they_open),
        cmocka_unit_test(large_gaze_shifts_often_carry_a_blink_and_small_ones_do_not),
        cmocka_unit_test(the_blink_rate_can_be_changed_live_and_a_leap_in_time_brings_no_flurry),
        cmocka_unit_test(a_still_face_does_nothing_unasked),
        cmocka_unit_test(lids_follow_the_eyes),
        cmocka_unit_test(a_blink_closes_widened_eyes),
        cmocka_unit_test(the_resting_smile_is_faint_and_drifts_and_gives_way_to_a_frown),
        cmocka_unit_test(a_frozen_face_drives_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
