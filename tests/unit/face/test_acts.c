#include "tests/unit/check.h"
#include "tests/unit/face/sitter.h"

static const char *const EMOTES =
    "{'emoters': {'test': {'emotes': {"
    "  'puff': {'components': [{'shape': 'cheekPuff', 'max': 0.8, 'on': 1, 'hold': 0.5, 'off': 0.75}]},"
    "  'small': {'components': [{'shape': 'cheekPuff', 'max': 0.2, 'on': 0.25, 'hold': 0.5, 'off': 0.25}]},"
    "  'steps': {'components': [{'shape': 'jawOpen', 'on': 0.5, 'hold': 1.5, 'off': 0.5},"
    "                           {'shape': 'tongueOut', 'delay': 0.5, 'on': 0.5, 'hold': 0.5, 'off': 0.5}]},"
    "  'own': {'components': [{'shape': 'Ears_Up', 'max': 0.6}, {'shape': 'relaxed', 'max': 0.4}]},"
    "  'tilt': {'components': [{'bone': 'head', 'max': [0, 0, 10], 'hold': 2}]}}}}}";

static void assert_weight_at(Sitter *sitter, double time, const char *shape, double expected)
{
    sitter_run_until(sitter, time);
    float weight = sitter_weight(sitter, shape);
    assert_that(fabs(weight - expected) <= (expected == 0 ? 0 : 0.005), "%s is %g at %g s, not %g", shape, weight, time,
                expected);
}

static void finish(Sitter *sitter, FaceAct *act)
{
    face_release(sitter->face, act);
    sitter_run_until(sitter, sitter_time(sitter) + 1.5);
    assert_int_equal(sitter_driven(sitter), 0);
    sitter_destroy(sitter);
}

/* Plays and releases it as a timeline would. */
static void perform(Sitter *sitter, FaceAct *act, double start)
{
    sitter_run_until(sitter, sitter_play(sitter, act, start));
    face_release(sitter->face, act);
}

static void shift_to(Sitter *sitter, const char *lexeme, float amount, double start, double end)
{
    FaceAct *shift = sitter_lexeme(sitter, lexeme, amount, true);
    face_play(sitter->face, shift, (double[]){start, end});
    sitter_run_until(sitter, end - 1.0 / 60);
    face_release(sitter->face, shift);
}

TEST(components_keep_their_own_delay_on_hold_and_off)
{
    Sitter *sitter = sitter_create(EMOTES, 1, true);
    FaceAct *act = sitter_emote(sitter, "steps", 0.5F, EMOTE_ROUND_TRIP);
    assert_memory_equal(face_act_phases(act), ((float[]){1, 0.5F, 1}), 3 * sizeof(float));
    sitter_play(sitter, act, 1);
    assert_weight_at(sitter, 1, "jawOpen", 0);
    assert_weight_at(sitter, 1.25, "jawOpen", 0.25);
    assert_weight_at(sitter, 1.5, "tongueOut", 0);
    assert_weight_at(sitter, 2, "tongueOut", 0.5);
    assert_weight_at(sitter, 2.75, "tongueOut", 0.25);
    assert_weight_at(sitter, 3, "jawOpen", 0.5);
    assert_weight_at(sitter, 3.5, "jawOpen", 0);
    finish(sitter, act);
}

TEST(an_act_stretches_to_its_sync_points_and_holds_for_an_unknown_one)
{
    Sitter *sitter = sitter_create(EMOTES, 1, true);
    FaceAct *act = sitter_emote(sitter, "puff", 1, EMOTE_ROUND_TRIP);
    face_play(sitter->face, act, (double[]){0, INFINITY, INFINITY, INFINITY});
    assert_weight_at(sitter, 1, "cheekPuff", 0);
    face_play(sitter->face, act, (double[]){0, 60, 61, INFINITY});
    assert_weight_at(sitter, 30, "cheekPuff", 0.4);
    assert_weight_at(sitter, 70, "cheekPuff", 0.8);
    face_play(sitter->face, act, (double[]){0, 60, 70, 72});
    assert_weight_at(sitter, 71, "cheekPuff", 0.4);
    assert_weight_at(sitter, 72, "cheekPuff", 0);
    finish(sitter, act);
}

TEST(when_time_is_short_the_motion_gets_smaller)
{
    Sitter *sitter = sitter_create(EMOTES, 1, true);
    FaceAct *act = sitter_emote(sitter, "puff", 1, EMOTE_ROUND_TRIP);
    face_play(sitter->face, act, (double[]){0.5, 0.5, 0.5, 0.5});
    sitter_run_until(sitter, 0.5);
    face_release(sitter->face, act);
    float highest = 0;
    for (; sitter_time(sitter) < 1; sitter_step(sitter))
        highest = fmaxf(highest, sitter_weight(sitter, "cheekPuff"));
    assert_near(highest, 0.3, 0.1);
    finish(sitter, NULL);
}

TEST(an_interrupted_act_keeps_its_speed_and_eases_out_even_in_a_pause)
{
    Sitter *sitter = sitter_create(EMOTES, 1, true);
    FaceAct *act = sitter_emote(sitter, "puff", 1, EMOTE_ROUND_TRIP);
    sitter_play(sitter, act, 0);
    sitter_run_until(sitter, 0.5);
    float last = sitter_weight(sitter, "cheekPuff"), speed = 0.02F;
    face_release(sitter->face, act);
    sitter->paused = true;
    while (sitter_time(sitter) < 1.2) {
        sitter_step(sitter);
        float weight = sitter_weight(sitter, "cheekPuff");
        assert_near(weight - last, speed, 0.025);
        speed = weight - last;
        last = weight;
    }
    assert_near(last, 0, 0);
    finish(sitter, NULL);
}

TEST(the_latest_claim_takes_a_shape_and_gives_it_back)
{
    Sitter *sitter = sitter_create(EMOTES, 1, true);
    FaceAct *later = sitter_emote(sitter, "small", 1, EMOTE_ROUND_TRIP), *first = sitter_emote(sitter, "puff", 1, 0);
    sitter_play(sitter, later, 1.5);
    face_play(sitter->face, first, (double[]){0, 1, 5, 6});
    assert_weight_at(sitter, 1.5, "cheekPuff", 0.8);
    assert_weight_at(sitter, 2, "cheekPuff", 0.2);
    assert_weight_at(sitter, 2.5, "cheekPuff", 0.8);
    face_release(sitter->face, later);
    finish(sitter, first);
}

TEST(a_one_way_emote_stays_until_it_is_switched_off)
{
    Sitter *sitter = sitter_create(EMOTES, 1, true);
    perform(sitter, sitter_emote(sitter, "puff", 1, EMOTE_ONE_WAY), 0);
    perform(sitter, sitter_emote(sitter, "steps", 1, EMOTE_OFF), 2);
    assert_weight_at(sitter, 10, "cheekPuff", 0.8);
    perform(sitter, sitter_emote(sitter, "puff", 0.5F, EMOTE_ONE_WAY), 10);
    assert_weight_at(sitter, 13, "cheekPuff", 0.4);
    FaceAct *off = sitter_emote(sitter, "puff", 1, EMOTE_OFF);
    assert_near(sitter_play(sitter, off, 14.025), 14.775, 1e-6);
    assert_weight_at(sitter, 14.4, "cheekPuff", 0.2);
    assert_weight_at(sitter, 14.8, "cheekPuff", 0);
    finish(sitter, off);
}

TEST(a_one_way_emote_that_is_interrupted_does_not_stay)
{
    Sitter *sitter = sitter_create(EMOTES, 1, true);
    FaceAct *act = sitter_emote(sitter, "puff", 1, EMOTE_ONE_WAY);
    sitter_play(sitter, act, 0);
    assert_weight_at(sitter, 0.5, "cheekPuff", 0.4);
    finish(sitter, act);
}

TEST(a_shift_is_the_face_that_others_return_to_until_the_next_shift)
{
    Sitter *sitter = sitter_create(NULL, 1, true);
    shift_to(sitter, "RAISE_BROWS", 0.6F, 0, 0.5);
    perform(sitter, sitter_lexeme(sitter, "RAISE_LEFT_BROW", 1, false), 1);
    assert_weight_at(sitter, 4, "browOuterUpLeft", 0.6);
    FaceAct *same = sitter_lexeme(sitter, "RAISE_LEFT_BROW", 0.6F, true);
    face_play(sitter->face, same, (double[]){4, 5});
    assert_weight_at(sitter, 4.5, "browOuterUpLeft", 0.6);
    assert_weight_at(sitter, 4.5, "browOuterUpRight", 0.3);
    face_release(sitter->face, same);
    assert_weight_at(sitter, 6, "browOuterUpRight", 0.6);
    shift_to(sitter, "WIDEN_EYES", 1, 7, 7);
    assert_weight_at(sitter, 8, "eyeWideLeft", 1);
    assert_weight_at(sitter, 8, "browOuterUpLeft", 0);
    perform(sitter, sitter_emote(sitter, "smile", 1, EMOTE_ONE_WAY), 8);
    face_return_to_neutral(sitter->face);
    finish(sitter, NULL);
}

TEST(a_shift_that_ends_while_the_face_is_not_stepped_is_in_force_afterwards)
{
    Sitter *sitter = sitter_create(NULL, 1, true);
    sitter_step(sitter);
    FaceAct *shift = sitter_lexeme(sitter, "WIDEN_EYES", 1, true);
    face_play(sitter->face, shift, (double[]){5, 6});
    face_release(sitter->face, shift);
    sitter->tick = 600;
    assert_weight_at(sitter, 11, "eyeWideLeft", 1);
    sitter_destroy(sitter);
}

TEST(overshoot_passes_the_amount_at_the_peak_and_settles)
{
    Sitter *sitter = sitter_create(NULL, 1, true);
    ExpressionPart part = {.lexeme = "WIDEN_EYES", .amount = 0.5F};
    FaceAct *act = face_prepare_expression(sitter->face, &(ExpressionRequest){&part, 1, 0.4F, false}, &(Problem){0});
    face_play(sitter->face, act, (double[]){0, 0.5, 2, 3});
    assert_weight_at(sitter, 0.5, "eyeWideLeft", 0.7);
    assert_weight_at(sitter, 1, "eyeWideLeft", 0.5);
    finish(sitter, act);
}

TEST(gain_scales_an_act_under_way)
{
    Sitter *sitter = sitter_create(EMOTES, 1, true);
    FaceAct *act = sitter_emote(sitter, "puff", 0.5F, EMOTE_ROUND_TRIP);
    face_play(sitter->face, act, (double[]){0, 1, 9, 10});
    assert_weight_at(sitter, 1, "cheekPuff", 0.4);
    face_set_gain(act, 2);
    assert_weight_at(sitter, 2, "cheekPuff", 0.8);
    finish(sitter, act);
}

TEST(a_bone_component_turns_its_joint)
{
    Sitter *sitter = sitter_create(EMOTES, 1, true);
    FaceAct *act = sitter_emote(sitter, "tilt", 0.5F, EMOTE_ROUND_TRIP);
    sitter_play(sitter, act, 0);
    sitter_run_until(sitter, 1.5);
    const vec3 *turns = face_turns(sitter->face);
    assert_that(turns != NULL, "nothing is turned");
    assert_near(glm_deg(turns[JOINT_HEAD][2]), 5, 0.01);
    assert_near(turns[JOINT_HEAD][0] + turns[JOINT_NECK][2], 0, 0);
    finish(sitter, act);
}

TEST(own_shapes_pass_through_every_set_and_survive_a_new_config)
{
    Sitter *sitter = sitter_create(EMOTES, 1, true);
    assert_int_equal(face_shape_count(sitter->face, FACE_SET_ARKIT), 54);
    assert_int_equal(face_shape_count(sitter->face, FACE_SET_ARKIT_VISEMES), 69);
    assert_int_equal(face_shape_count(sitter->face, FACE_SET_VRM), 18); /* VRM has a "relaxed" already. */
    FaceAct *act = sitter_emote(sitter, "own", 1, EMOTE_ONE_WAY);
    sitter_run_until(sitter, sitter_play(sitter, act, 0) + 0.1);
    sitter_configure(sitter, "{'faceLexemes': {'WAG': {'shapes': {'Tail': 1, 'relaxed': 1}}}}");
    sitter_step(sitter);
    for (int set = 0; set < FACE_SET_COUNT; set++) {
        assert_near(sitter_weight_in(sitter, (FaceSet)set, "Ears_Up"), 0.6, 1e-6);
        assert_near(sitter_weight_in(sitter, (FaceSet)set, "relaxed"), 0.4, 1e-6);
        assert_near(sitter_weight_in(sitter, (FaceSet)set, "Tail"), 0, 0);
    }
    face_return_to_neutral(sitter->face);
    sitter_run_until(sitter, 2);
    face_release(sitter->face, act);
    sitter_step(sitter);
    sitter_configure(sitter, NULL);
    assert_int_equal(face_shape_count(sitter->face, FACE_SET_ARKIT), 52);
    finish(sitter, NULL);
}

static const char *repeater(Text *text, const char *start, const char *beside)
{
    text_clear(text);
    text_printf(text,
                "{%s 'emoters': {'idle': {'emotes': {'pulse': {"
                "'components': [{'shape': 'cheekPuff', 'max': 1.0, 'delay': 0, 'on': 1.0, 'hold': 0.5, 'off': 0.75}],"
                "'repeater': {'delay': 0.5, 'start': '%s'}}}}}}",
                beside, start);
    return text_string(text);
}

TEST(a_repeater_cycles_from_each_of_its_four_starts)
{
    const struct {
        const char *name;
        double first;
    } starts[] = {{"immediately", 0}, {"afterDelay", 0.5}, {"afterBaseCycle", 2.25}, {"afterFullCycle", 2.75}};
    Text text = {0};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        Sitter *sitter = sitter_create(repeater(&text, starts[i].name, ""), 1, true);
        for (; sitter_time(sitter) <= starts[i].first; sitter_step(sitter))
            assert_int_equal(sitter_driven(sitter), 0);
        for (int cycle = 0; cycle < 20; cycle++) {
            double start = starts[i].first + 2.75 * cycle;
            assert_weight_at(sitter, start + 0.5, "cheekPuff", 0.5);
            assert_weight_at(sitter, start + 1, "cheekPuff", 1);
            assert_weight_at(sitter, start + 1.5, "cheekPuff", 1);
            assert_weight_at(sitter, start + 2.25, "cheekPuff", 0);
            assert_weight_at(sitter, start + 2.75, "cheekPuff", 0);
        }
        sitter_destroy(sitter);
    }
    text_free(&text);
}

TEST(a_repeater_keeps_its_rhythm_through_a_new_config_and_yields_to_an_emote)
{
    Text text = {0};
    Sitter *sitter = sitter_create(repeater(&text, "immediately", ""), 1, true);
    sitter_run_until(sitter, 2);
    sitter_configure(sitter, repeater(&text, "immediately", "'lids': {'follow': 0},"));
    assert_weight_at(sitter, 3.25, "cheekPuff", 0.5);
    FaceAct *act = sitter_emote(sitter, "pulse", 0.2F, EMOTE_ROUND_TRIP);
    face_play(sitter->face, act, (double[]){3.25, 3.5, 7, 7});
    assert_weight_at(sitter, 6.5, "cheekPuff", 0.2);
    sitter_configure(sitter, NULL);
    finish(sitter, act);
    text_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(components_keep_their_own_delay_on_hold_and_off),
        cmocka_unit_test(an_act_stretches_to_its_sync_points_and_holds_for_an_unknown_one),
        cmocka_unit_test(when_time_is_short_the_motion_gets_smaller),
        cmocka_unit_test(an_interrupted_act_keeps_its_speed_and_eases_out_even_in_a_pause),
        cmocka_unit_test(the_latest_claim_takes_a_shape_and_gives_it_back),
        cmocka_unit_test(a_one_way_emote_stays_until_it_is_switched_off),
        cmocka_unit_test(a_one_way_emote_that_is_interrupted_does_not_stay),
        cmocka_unit_test(a_shift_is_the_face_that_others_return_to_until_the_next_shift),
        cmocka_unit_test(a_shift_that_ends_while_the_face_is_not_stepped_is_in_force_afterwards),
        cmocka_unit_test(overshoot_passes_the_amount_at_the_peak_and_settles),
        cmocka_unit_test(gain_scales_an_act_under_way),
        cmocka_unit_test(a_bone_component_turns_its_joint),
        cmocka_unit_test(own_shapes_pass_through_every_set_and_survive_a_new_config),
        cmocka_unit_test(a_repeater_cycles_from_each_of_its_four_starts),
        cmocka_unit_test(a_repeater_keeps_its_rhythm_through_a_new_config_and_yields_to_an_emote),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
