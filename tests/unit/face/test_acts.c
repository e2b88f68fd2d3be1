#include "tests/unit/check.h"
#include "tests/unit/face/face_sim.h"

static const char *const EMOTES =
    "{'emoters': {'test': {'emotes': {"
    "  'puff': {'components': [{'shape': 'cheekPuff', 'max': 0.8, 'on': 1, 'hold': 0.5, 'off': 0.75}]},"
    "  'small': {'components': [{'shape': 'cheekPuff', 'max': 0.2, 'on': 0.25, 'hold': 0.5, 'off': 0.25}]},"
    "  'steps': {'components': [{'shape': 'jawOpen', 'on': 0.5, 'hold': 1.5, 'off': 0.5},"
    "                           {'shape': 'tongueOut', 'delay': 0.5, 'on': 0.5, 'hold': 0.5, 'off': 0.5}]},"
    "  'own': {'components': [{'shape': 'Ears_Up', 'max': 0.6}, {'shape': 'relaxed', 'max': 0.4}]},"
    "  'tilt': {'components': [{'bone': 'head', 'max': [0, 0, 10], 'hold': 2}]}}}}}";

static void assert_weight_at(FaceSim *sim, double time, const char *shape, double expected)
{
    face_sim_run_until(sim, time);
    float weight = face_sim_weight(sim, shape);
    assert_that(fabs(weight - expected) <= (expected == 0 ? 0 : 0.005), "%s is %g at %g s, not %g", shape, weight, time,
                expected);
}

static void finish(FaceSim *sim, FaceAct *act)
{
    face_release(sim->face, act);
    face_sim_run_until(sim, face_sim_time(sim) + 1.5);
    assert_int_equal(face_sim_driven(sim), 0);
    face_sim_destroy(sim);
}

/* Plays and releases it as a timeline would. */
static void perform(FaceSim *sim, FaceAct *act, double start)
{
    face_sim_run_until(sim, face_sim_play(sim, act, start));
    face_release(sim->face, act);
}

static void shift_to(FaceSim *sim, const char *lexeme, float amount, double start, double end)
{
    FaceAct *shift = face_sim_lexeme(sim, lexeme, amount, true);
    face_play(sim->face, shift, (double[]){start, end});
    face_sim_run_until(sim, end - 1.0 / 60);
    face_release(sim->face, shift);
}

TEST(components_keep_their_own_delay_on_hold_and_off)
{
    FaceSim *sim = face_sim_create(EMOTES, 1, true);
    FaceAct *act = face_sim_emote(sim, "steps", 0.5F, EMOTE_ROUND_TRIP);
    assert_memory_equal(face_act_phases(act), ((float[]){1, 0.5F, 1}), 3 * sizeof(float));
    face_sim_play(sim, act, 1);
    assert_weight_at(sim, 1, "jawOpen", 0);
    assert_weight_at(sim, 1.25, "jawOpen", 0.25);
    assert_weight_at(sim, 1.5, "tongueOut", 0);
    assert_weight_at(sim, 2, "tongueOut", 0.5);
    assert_weight_at(sim, 2.75, "tongueOut", 0.25);
    assert_weight_at(sim, 3, "jawOpen", 0.5);
    assert_weight_at(sim, 3.5, "jawOpen", 0);
    finish(sim, act);
}

TEST(an_act_stretches_to_its_sync_points_and_holds_for_an_unknown_one)
{
    FaceSim *sim = face_sim_create(EMOTES, 1, true);
    FaceAct *act = face_sim_emote(sim, "puff", 1, EMOTE_ROUND_TRIP);
    face_play(sim->face, act, (double[]){0, INFINITY, INFINITY, INFINITY});
    assert_weight_at(sim, 1, "cheekPuff", 0);
    face_play(sim->face, act, (double[]){0, 60, 61, INFINITY});
    assert_weight_at(sim, 30, "cheekPuff", 0.4);
    assert_weight_at(sim, 70, "cheekPuff", 0.8);
    face_play(sim->face, act, (double[]){0, 60, 70, 72});
    assert_weight_at(sim, 71, "cheekPuff", 0.4);
    assert_weight_at(sim, 72, "cheekPuff", 0);
    finish(sim, act);
}

TEST(when_time_is_short_the_motion_gets_smaller)
{
    FaceSim *sim = face_sim_create(EMOTES, 1, true);
    FaceAct *act = face_sim_emote(sim, "puff", 1, EMOTE_ROUND_TRIP);
    face_play(sim->face, act, (double[]){0.5, 0.5, 0.5, 0.5});
    face_sim_run_until(sim, 0.5);
    face_release(sim->face, act);
    float highest = 0;
    for (; face_sim_time(sim) < 1; face_sim_step(sim))
        highest = fmaxf(highest, face_sim_weight(sim, "cheekPuff"));
    assert_near(highest, 0.3, 0.1);
    finish(sim, NULL);
}

TEST(an_interrupted_act_keeps_its_speed_and_eases_out_even_in_a_pause)
{
    FaceSim *sim = face_sim_create(EMOTES, 1, true);
    FaceAct *act = face_sim_emote(sim, "puff", 1, EMOTE_ROUND_TRIP);
    face_sim_play(sim, act, 0);
    face_sim_run_until(sim, 0.5);
    float last = face_sim_weight(sim, "cheekPuff"), speed = 0.02F;
    face_release(sim->face, act);
    sim->paused = true;
    while (face_sim_time(sim) < 1.2) {
        face_sim_step(sim);
        float weight = face_sim_weight(sim, "cheekPuff");
        assert_near(weight - last, speed, 0.025);
        speed = weight - last;
        last = weight;
    }
    assert_near(last, 0, 0);
    finish(sim, NULL);
}

TEST(the_latest_claim_takes_a_shape_and_gives_it_back)
{
    FaceSim *sim = face_sim_create(EMOTES, 1, true);
    FaceAct *later = face_sim_emote(sim, "small", 1, EMOTE_ROUND_TRIP), *first = face_sim_emote(sim, "puff", 1, 0);
    face_sim_play(sim, later, 1.5);
    face_play(sim->face, first, (double[]){0, 1, 5, 6});
    assert_weight_at(sim, 1.5, "cheekPuff", 0.8);
    assert_weight_at(sim, 2, "cheekPuff", 0.2);
    assert_weight_at(sim, 2.5, "cheekPuff", 0.8);
    face_release(sim->face, later);
    finish(sim, first);
}

TEST(a_one_way_emote_stays_until_it_is_switched_off)
{
    FaceSim *sim = face_sim_create(EMOTES, 1, true);
    perform(sim, face_sim_emote(sim, "puff", 1, EMOTE_ONE_WAY), 0);
    perform(sim, face_sim_emote(sim, "steps", 1, EMOTE_OFF), 2);
    assert_weight_at(sim, 10, "cheekPuff", 0.8);
    perform(sim, face_sim_emote(sim, "puff", 0.5F, EMOTE_ONE_WAY), 10);
    assert_weight_at(sim, 13, "cheekPuff", 0.4);
    FaceAct *off = face_sim_emote(sim, "puff", 1, EMOTE_OFF);
    assert_near(face_sim_play(sim, off, 14.025), 14.775, 1e-6);
    assert_weight_at(sim, 14.4, "cheekPuff", 0.2);
    assert_weight_at(sim, 14.8, "cheekPuff", 0);
    finish(sim, off);
}

TEST(a_one_way_emote_that_is_interrupted_does_not_stay)
{
    FaceSim *sim = face_sim_create(EMOTES, 1, true);
    FaceAct *act = face_sim_emote(sim, "puff", 1, EMOTE_ONE_WAY);
    face_sim_play(sim, act, 0);
    assert_weight_at(sim, 0.5, "cheekPuff", 0.4);
    finish(sim, act);
}

TEST(a_shift_is_the_face_that_others_return_to_until_the_next_shift)
{
    FaceSim *sim = face_sim_create(NULL, 1, true);
    shift_to(sim, "RAISE_BROWS", 0.6F, 0, 0.5);
    perform(sim, face_sim_lexeme(sim, "RAISE_LEFT_BROW", 1, false), 1);
    assert_weight_at(sim, 4, "browOuterUpLeft", 0.6);
    FaceAct *same = face_sim_lexeme(sim, "RAISE_LEFT_BROW", 0.6F, true);
    face_play(sim->face, same, (double[]){4, 5});
    assert_weight_at(sim, 4.5, "browOuterUpLeft", 0.6);
    assert_weight_at(sim, 4.5, "browOuterUpRight", 0.3);
    face_release(sim->face, same);
    assert_weight_at(sim, 6, "browOuterUpRight", 0.6);
    shift_to(sim, "WIDEN_EYES", 1, 7, 7);
    assert_weight_at(sim, 8, "eyeWideLeft", 1);
    assert_weight_at(sim, 8, "browOuterUpLeft", 0);
    perform(sim, face_sim_emote(sim, "smile", 1, EMOTE_ONE_WAY), 8);
    face_return_to_neutral(sim->face);
    finish(sim, NULL);
}

TEST(a_shift_that_ends_while_the_face_is_not_stepped_is_in_force_afterwards)
{
    FaceSim *sim = face_sim_create(NULL, 1, true);
    face_sim_step(sim);
    FaceAct *shift = face_sim_lexeme(sim, "WIDEN_EYES", 1, true);
    face_play(sim->face, shift, (double[]){5, 6});
    face_release(sim->face, shift);
    sim->tick = 600;
    assert_weight_at(sim, 11, "eyeWideLeft", 1);
    face_sim_destroy(sim);
}

TEST(overshoot_passes_the_amount_at_the_peak_and_settles)
{
    FaceSim *sim = face_sim_create(NULL, 1, true);
    ExpressionPart part = {.lexeme = "WIDEN_EYES", .amount = 0.5F};
    FaceAct *act = face_prepare_expression(sim->face, &(ExpressionRequest){&part, 1, 0.4F, false}, &(Problem){0});
    face_play(sim->face, act, (double[]){0, 0.5, 2, 3});
    assert_weight_at(sim, 0.5, "eyeWideLeft", 0.7);
    assert_weight_at(sim, 1, "eyeWideLeft", 0.5);
    finish(sim, act);
}

TEST(gain_scales_an_act_under_way)
{
    FaceSim *sim = face_sim_create(EMOTES, 1, true);
    FaceAct *act = face_sim_emote(sim, "puff", 0.5F, EMOTE_ROUND_TRIP);
    face_play(sim->face, act, (double[]){0, 1, 9, 10});
    assert_weight_at(sim, 1, "cheekPuff", 0.4);
    face_set_gain(act, 2);
    assert_weight_at(sim, 2, "cheekPuff", 0.8);
    finish(sim, act);
}

TEST(a_bone_component_turns_its_joint)
{
    FaceSim *sim = face_sim_create(EMOTES, 1, true);
    FaceAct *act = face_sim_emote(sim, "tilt", 0.5F, EMOTE_ROUND_TRIP);
    face_sim_play(sim, act, 0);
    face_sim_run_until(sim, 1.5);
    const vec3 *turns = face_turns(sim->face);
    assert_that(turns != NULL, "nothing is turned");
    assert_near(glm_deg(turns[JOINT_HEAD][2]), 5, 0.01);
    assert_near(turns[JOINT_HEAD][0] + turns[JOINT_NECK][2], 0, 0);
    finish(sim, act);
}

TEST(own_shapes_pass_through_every_set_and_survive_a_new_config)
{
    FaceSim *sim = face_sim_create(EMOTES, 1, true);
    assert_int_equal(face_shape_count(sim->face, FACE_SET_ARKIT), 54);
    assert_int_equal(face_shape_count(sim->face, FACE_SET_ARKIT_VISEMES), 69);
    assert_int_equal(face_shape_count(sim->face, FACE_SET_VRM), 18); /* VRM has a "relaxed" already. */
    FaceAct *act = face_sim_emote(sim, "own", 1, EMOTE_ONE_WAY);
    face_sim_run_until(sim, face_sim_play(sim, act, 0) + 0.1);
    face_sim_configure(sim, "{'faceLexemes': {'WAG': {'shapes': {'Tail': 1, 'relaxed': 1}}}}");
    face_sim_step(sim);
    for (int set = 0; set < FACE_SET_COUNT; set++) {
        assert_near(face_sim_weight_in(sim, (FaceSet)set, "Ears_Up"), 0.6, 1e-6);
        assert_near(face_sim_weight_in(sim, (FaceSet)set, "relaxed"), 0.4, 1e-6);
        assert_near(face_sim_weight_in(sim, (FaceSet)set, "Tail"), 0, 0);
    }
    face_return_to_neutral(sim->face);
    face_sim_run_until(sim, 2);
    face_release(sim->face, act);
    face_sim_step(sim);
    face_sim_configure(sim, NULL);
    assert_int_equal(face_shape_count(sim->face, FACE_SET_ARKIT), 52);
    finish(sim, NULL);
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
        FaceSim *sim = face_sim_create(repeater(&text, starts[i].name, ""), 1, true);
        for (; face_sim_time(sim) <= starts[i].first; face_sim_step(sim))
            assert_int_equal(face_sim_driven(sim), 0);
        for (int cycle = 0; cycle < 20; cycle++) {
            double start = starts[i].first + 2.75 * cycle;
            assert_weight_at(sim, start + 0.5, "cheekPuff", 0.5);
            assert_weight_at(sim, start + 1, "cheekPuff", 1);
            assert_weight_at(sim, start + 1.5, "cheekPuff", 1);
            assert_weight_at(sim, start + 2.25, "cheekPuff", 0);
            assert_weight_at(sim, start + 2.75, "cheekPuff", 0);
        }
        face_sim_destroy(sim);
    }
    text_free(&text);
}

TEST(a_repeater_keeps_its_rhythm_through_a_new_config_and_yields_to_an_emote)
{
    Text text = {0};
    FaceSim *sim = face_sim_create(repeater(&text, "immediately", ""), 1, true);
    face_sim_run_until(sim, 2);
    face_sim_configure(sim, repeater(&text, "immediately", "'lids': {'follow': 0},"));
    assert_weight_at(sim, 3.25, "cheekPuff", 0.5);
    FaceAct *act = face_sim_emote(sim, "pulse", 0.2F, EMOTE_ROUND_TRIP);
    face_play(sim->face, act, (double[]){3.25, 3.5, 7, 7});
    assert_weight_at(sim, 6.5, "cheekPuff", 0.2);
    face_sim_configure(sim, NULL);
    finish(sim, act);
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
