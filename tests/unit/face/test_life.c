#include "tests/unit/check.h"
#include "tests/unit/face/sitter.h"

typedef struct {
    int blinks, closing_ticks, opening_ticks, shifts, carried;
} Count;

/* With a gaze shift of that size every so many ticks, if any. */
static Count count_blinks(Sitter *sitter, double seconds, int shift_ticks, float shift)
{
    Count count = {0};
    for (double end = sitter_time(sitter) + seconds; sitter_time(sitter) < end;) {
        float before = sitter_weight(sitter, "eyeBlinkLeft");
        bool shifts = shift_ticks > 0 && sitter->tick % shift_ticks == 0;
        sitter->moment.gaze_shift = shifts ? shift : 0;
        sitter_step(sitter);
        float after = sitter_weight(sitter, "eyeBlinkLeft");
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
        Sitter *sitter = sitter_create(NULL, seed, false);
        for (int minute = 0; minute < 3; minute++) {
            Count count = count_blinks(sitter, 60, minute * 20, 1);
            assert_in_range(count.blinks, 12, 25);
            assert_true(count.opening_ticks > 1.7 * count.closing_ticks);
        }
        sitter_destroy(sitter);
    }
}

TEST(large_gaze_shifts_often_carry_a_blink_and_small_ones_do_not)
{
    Sitter *sitter = sitter_create(NULL, 1, false);
    Count large = count_blinks(sitter, 200, 307, 0.7F), small = count_blinks(sitter, 200, 307, 0.1F);
    assert_in_range(100 * large.carried / large.shifts, 45, 90);
    assert_in_range(100 * small.carried / small.shifts, 0, 5);
    sitter_destroy(sitter);
}

TEST(the_blink_rate_can_be_changed_live_and_a_leap_in_time_brings_no_flurry)
{
    Sitter *sitter = sitter_create("{'blink': {'perMinute': 0}}", 1, false);
    assert_int_equal(count_blinks(sitter, 30, 60, 1).blinks, 0);
    sitter_configure(sitter, "{'blink': {'perMinute': 40}}");
    assert_in_range(count_blinks(sitter, 30, 0, 0).blinks, 19, 21);
    sitter->tick += 3600 * TICKS_PER_SECOND;
    assert_in_range(count_blinks(sitter, 6, 0, 0).blinks, 3, 5);
    sitter_destroy(sitter);
}

TEST(a_still_face_does_nothing_unasked)
{
    Sitter *sitter = sitter_create(NULL, 1, true);
    while (sitter_time(sitter) < 20) {
        sitter->moment.gaze_shift = 1;
        sitter_step(sitter);
        assert_int_equal(sitter_driven(sitter), 0);
    }
    sitter_destroy(sitter);
}

TEST(lids_follow_the_eyes)
{
    Sitter *sitter = sitter_create(NULL, 1, true);
    for (int side = 0; side < SIDE_COUNT; side++) {
        sitter->moment.eye_yaw[side] = glm_rad(17.5F);
        sitter->moment.eye_pitch[side] = glm_rad(-16);
    }
    sitter_run_until(sitter, 0.1);
    assert_near(sitter_weight(sitter, "eyeLookOutLeft"), 0.5, 0.01);
    assert_near(sitter_weight(sitter, "eyeLookInRight"), 0.5, 0.01);
    assert_near(sitter_weight(sitter, "eyeLookDownLeft"), 0.5, 0.01);
    assert_near(sitter_weight(sitter, "eyeLookInLeft") + sitter_weight(sitter, "eyeLookUpRight"), 0, 0);
    assert_near(sitter_weight_in(sitter, FACE_SET_VRM, "lookLeft"), 0.5, 0.01);
    sitter_configure(sitter, "{'lids': {'follow': 0}}");
    sitter_run_until(sitter, 0.2);
    assert_int_equal(sitter_driven(sitter), 0);
    sitter_destroy(sitter);
}

TEST(a_blink_closes_widened_eyes)
{
    Sitter *sitter = sitter_create(NULL, 1, false);
    FaceAct *act = sitter_lexeme(sitter, "WIDEN_EYES", 1, false);
    face_play(sitter->face, act, (double[]){-1, -1, 60, 60});
    sitter_run_until(sitter, 1);
    while (sitter_weight(sitter, "eyeBlinkLeft") < 1 && sitter_time(sitter) < 10)
        sitter_step(sitter);
    assert_near(sitter_weight(sitter, "eyeWideLeft"), 0, 0);
    face_release(sitter->face, act);
    sitter_destroy(sitter);
}

TEST(the_resting_smile_is_faint_and_drifts_and_gives_way_to_a_frown)
{
    Sitter *sitter = sitter_create(NULL, 1, false);
    float least = 1, most = 0;
    for (sitter_step(sitter); sitter_time(sitter) < 60; sitter_step(sitter)) {
        least = fminf(least, sitter_weight(sitter, "mouthSmileLeft"));
        most = fmaxf(most, sitter_weight(sitter, "mouthSmileLeft"));
        assert_near(sitter_weight_in(sitter, FACE_SET_VRM, "happy"), 0, 0);
    }
    assert_true(least > 0.05F && most < 0.35F && most - least > 0.05F);
    FaceAct *act = sitter_emote(sitter, "frown", 0.5F, EMOTE_ROUND_TRIP);
    sitter_play(sitter, act, 60);
    sitter_run_until(sitter, 61);
    assert_near(sitter_weight(sitter, "mouthSmileLeft") + sitter_weight(sitter, "browInnerUp"), 0, 0);
    face_release(sitter->face, act);
    sitter_destroy(sitter);
}

TEST(a_frozen_face_drives_nothing)
{
    Sitter *sitter = sitter_create(NULL, 1, false);
    FaceAct *act = sitter_emote(sitter, "laugh", 1, EMOTE_ONE_WAY);
    sitter_play(sitter, act, 0);
    sitter_run_until(sitter, 1);
    assert_true(sitter_driven(sitter) > 20);
    for (int tick = 29; tick >= 0; tick--) {
        sitter->moment.presence = (float)tick / 30;
        sitter_step(sitter);
    }
    assert_int_equal(sitter_driven(sitter), 0);
    face_release(sitter->face, act);
    sitter_destroy(sitter);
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
