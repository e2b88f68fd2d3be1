/* The ladder, as the frames show them. */
#include "tests/unit/stream/chunks.h"

/* A sound's level is its amplitude, and the ladder is plain. */
#define BARE                                                                                                           \
    "{'ladder':{'automaticGain':false,'floor':0,'ceiling':1,'lowCut':0,'highCut':0,'primaryBias':0,'secondaryMix':0,"  \
    "'rungs':[{'trigger':0.2,'viseme':'I'},{'trigger':0.4,'viseme':'E'},{'trigger':0.6,'viseme':'aa','jaw':1}]}}"

#define SPRITES "'rest':'shut','frames':{'I':['i1','i2','i3','i4'],'aa':['a1','a2','a3','a4']}"

static Sim *hearing(const char *config, const char *ladder, const Tone *tones, size_t count)
{
    Sim *sim = sim_create(config);
    Text set = {0};
    text_printf(&set, "{'type':'set','config':{'ladder':{%s}}}", ladder);
    sim_send(sim, set.bytes);
    text_free(&set);
    chunk_audio(sim, tones, count, "");
    assert_no_warning(sim);
    return sim;
}

static float viseme(const Sim *sim, const char *name)
{
    return shown_weight(sim, FACE_SET_ARKIT_VISEMES, name);
}

static float jaw(const Sim *sim)
{
    return shown_weight(sim, FACE_SET_ARKIT, "jawOpen");
}

static void assert_steady(const char *ladder, double level, double i, double e, double aa)
{
    Sim *sim = hearing(BARE, ladder, &(Tone){1, level}, 1);
    sim_run_until(sim, 0.8);
    assert_no_warning(sim);
    assert_near(viseme(sim, "viseme_I"), i, 0.002);
    assert_near(viseme(sim, "viseme_E"), e, 0.002);
    assert_near(viseme(sim, "viseme_aa"), aa, 0.002);
    sim_destroy(sim);
}

TEST(the_highest_trigger_that_the_level_has_passed_is_in_force)
{
    assert_steady("'dynamics':false", 0.1, 0, 0, 0);
    assert_steady("'dynamics':false", 0.3, 1, 0, 0);
    assert_steady("'dynamics':false", 0.5, 0, 1, 0);
    assert_steady("'dynamics':false", 0.7, 0, 0, 1);
    assert_steady("'dynamics':false,'floor':0.1,'ceiling':0.3", 0.2, 0, 1, 0);
}

TEST(a_level_halfway_between_two_triggers_takes_the_shape_halfway)
{
    assert_steady("", 0.5, 0, 0.5, 0);
    assert_steady("", 0.45, 0, 0.25, 0);
    assert_steady("", 0.9, 0, 0, 0.75);
}

TEST(the_primary_bias_is_added_to_the_fraction_up_to_one)
{
    assert_steady("'primaryBias':0.3", 0.4001, 0, 0.3, 0);
    assert_steady("'primaryBias':0.3", 0.5, 0, 0.8, 0);
    assert_steady("'primaryBias':0.7", 0.5, 0, 1, 0);
}

TEST(another_shape_is_mixed_in_only_while_the_trigger_stagnates)
{
    Sim *sim = hearing(BARE, "'secondaryMix':0.2,'updateDelay':0.5,'lookAhead':0",
                       (Tone[]){{0.05, 0.55}, {1.45, 0.5}, {1, 0}}, 3);
    sim_run_until(sim, 0.55);
    assert_near(viseme(sim, "viseme_I") + viseme(sim, "viseme_aa"), 0, 0);
    sim_run_until(sim, 1.05);
    assert_near(viseme(sim, "viseme_E"), 0.5, 0.002);
    assert_near(viseme(sim, "viseme_I") + viseme(sim, "viseme_aa"), 0.2 * (1 + 0.5), 0.002);
    sim_run_until(sim, 2.4);
    assert_near(viseme(sim, "viseme_I") + viseme(sim, "viseme_E") + viseme(sim, "viseme_aa"), 0, 0);
    sim_destroy(sim);
}

/* When a shape first shows, in a sound that steps up to it after 0.2 s. */
static double arrival(const char *ladder, double first_level, float weight)
{
    Sim *sim = hearing(BARE, ladder, (Tone[]){{0.2, first_level}, {1.5, 1}}, 2);
    do
        sim_step(sim);
    while (viseme(sim, "viseme_aa") <= weight && scene_is_busy(sim->scene));
    double time = (double)(scene_next_tick(sim->scene) - 1) * TICK_TIME - LEAD;
    sim_destroy(sim);
    return time;
}

TEST(a_rung_is_chosen_once_in_an_update_delay_and_a_little_ahead_of_the_sound)
{
    assert_near(arrival("'updateDelay':0.5,'lookAhead':0", 0.3, 0), 0.5 + TICK_TIME, TICK_TIME);
    assert_near(arrival("'updateDelay':0,'lookAhead':0", 0.3, 0), 0.2 + TICK_TIME, TICK_TIME);
    assert_near(arrival("'updateDelay':0.5,'lookAhead':0", 0, 0), 0.2 + TICK_TIME, TICK_TIME);
    assert_near(arrival("'updateDelay':0,'lookAhead':0.09", 0, 0), 0.11 + TICK_TIME, TICK_TIME);
    assert_near(arrival("'updateDelay':0,'lookAhead':0,'on':0.5", 0, 0.9F), 0.7, 0.05);
}

/* The sprites in the order that they are shown while it sounds. Exactly one must show in every frame. */
static void assert_sprites(const char *rollback, const char *expected)
{
    static const char *const NAMES[] = {"shut", "i1", "i2", "i3", "i4", "a1", "a2", "a3", "a4"};
    Text ladder = {0}, shown = {0};
    text_printf(&ladder, "'dynamics':false,'updateDelay':0,'on':0.2,'off':0.2,'switcher':{%s,'rollback':%s}", SPRITES,
                rollback);
    Sim *sim = hearing(BARE, ladder.bytes, (Tone[]){{0.5, 0.3}, {0.5, 0.9}}, 2);
    for (const char *last = NULL; scene_next_tick(sim->scene) < 100;) {
        sim_step(sim);
        float total = 0;
        for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
            float weight = shown_weight(sim, FACE_SET_VRM, NAMES[i]);
            total += weight;
            assert_true(weight == 0 || weight == 1);
            bool is_dying_away = scene_next_tick(sim->scene) > 60 && i > 0;
            if (weight == 1 && last != NAMES[i] && !is_dying_away)
                text_printf(&shown, " %s", last = NAMES[i]);
        }
        assert_near(total, 1, 0);
    }
    assert_string_equal(text_string(&shown), expected);
    text_free(&ladder);
    text_free(&shown);
    sim_destroy(sim);
}

TEST(a_switcher_shows_one_frame_at_a_time_and_a_rollback_rewinds_it)
{
    assert_sprites("0", " shut i1 i2 i3 i4 a4 shut");
    assert_sprites("0.45", " shut i1 i2 i3 i4 a3 a4 shut");
    assert_sprites("1", " shut i1 i2 i3 i4 a1 a2 a3 a4 shut");
}

TEST(a_switcher_follows_synthesised_speech_too_and_clients_learn_its_shapes)
{
    Sim *sim = sim_create("{'ladder':{'switcher':{" SPRITES "}}}");
    sim_send(sim, "{'type':'say','text':'aah'}");
    sim_run_until(sim, 0.4);
    assert_near(shown_weight(sim, FACE_SET_ARKIT, "a4"), 1, 0);
    sim_send(sim, "{'type':'set','config':{'ladder':{'switcher':{'rest':'closed'}}}}");
    sim_step(sim);
    assert_int_equal(scene_messages(sim->scene).items[0].type, MESSAGE_CHARACTER);
    sim_run_until(sim, 1);
    assert_near(shown_weight(sim, FACE_SET_ARKIT, "closed"), 1, 0);
    sim_destroy(sim);
}

static float widest_jaw(const char *ladder, const Tone *tones, size_t count, double from, double until)
{
    Sim *sim = hearing("{'ladder':{'enabled':true}}", ladder, tones, count);
    float widest = 0;
    for (sim_run_until(sim, from); (double)scene_next_tick(sim->scene) * TICK_TIME < until; sim_step(sim))
        widest = fmaxf(widest, jaw(sim));
    sim_destroy(sim);
    return widest;
}

TEST(automatic_gain_opens_the_mouth_as_far_for_a_quiet_voice_and_not_for_a_hiss)
{
    float loud = widest_jaw("", &(Tone){0.3, 0.8}, 1, 0.1, 0.5);
    assert_true(loud > 0.4F);
    assert_near(widest_jaw("", &(Tone){0.3, 0.04}, 1, 0.1, 0.5), loud, 0.05);
    assert_true(widest_jaw("'automaticGain':false", &(Tone){0.3, 0.04}, 1, 0.1, 0.5) < loud / 2);
    assert_near(widest_jaw("", &(Tone){1, 0.002}, 1, 0.1, 1.2), 0, 0);
    assert_near(widest_jaw("", &(Tone){6, 0.015}, 1, 5, 6), 0, 0);
}

TEST(only_the_band_between_the_cuts_opens_the_mouth)
{
    const Tone tone = {0.3, 0.08};
    float within = widest_jaw("'automaticGain':false,'lowCut':0,'highCut':0", &tone, 1, 0.1, 0.5);
    assert_true(widest_jaw("'automaticGain':false,'lowCut':2000,'highCut':0", &tone, 1, 0.1, 0.5) < 0.7F * within);
    assert_true(widest_jaw("'automaticGain':false,'lowCut':0,'highCut':300", &tone, 1, 0.1, 0.5) < within / 2);
}

TEST(the_lips_rest_in_silence_after_the_time_that_they_take_to_go)
{
    const Tone tones[] = {{0.3, 0.3}, {1, 0}};
    assert_near(widest_jaw("", tones, 2, LEAD + 0.3 + 0.15, 1.3), 0, 0);
    assert_true(widest_jaw("'off':0.8", tones, 2, LEAD + 0.3 + 0.15, 1.3) > 0.2F);
}

static float widest_puff(double level)
{
    Sim *sim = hearing(BARE, "", &(Tone){1.5, level}, 1);
    sim_send(sim, "{'type':'set','config':{'emphasis':{'emoter':'own'},'emoters':{'own':{'emotes':{'puff':"
                  "{'emphasizer':true,'alwaysFire':true,'components':[{'shape':'ownPuff'}]}}}}}}");
    float widest = 0;
    while (scene_is_busy(sim->scene)) {
        sim_step(sim);
        widest = fmaxf(widest, shown_weight(sim, FACE_SET_ARKIT, "ownPuff"));
    }
    assert_no_warning(sim);
    sim_destroy(sim);
    return widest;
}

TEST(the_level_fires_the_emphasizers)
{
    assert_near(widest_puff(0.5), 0, 0);
    assert_true(widest_puff(0.9) > 0.3F);
}

TEST(a_wrong_ladder_is_refused_with_its_place)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, "{'type':'set','config':{'ladder':{'rungs':[{'trigger':0.5,'viseme':'E'},"
                  "{'trigger':0.4,'viseme':'O'}]}}}");
    sim_step(sim);
    assert_contains(sim_warning(sim, NULL, "INVALID_COMMAND"), "ladder.rungs[1]");
    sim_destroy(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_highest_trigger_that_the_level_has_passed_is_in_force),
        cmocka_unit_test(a_level_halfway_between_two_triggers_takes_the_shape_halfway),
        cmocka_unit_test(the_primary_bias_is_added_to_the_fraction_up_to_one),
        cmocka_unit_test(another_shape_is_mixed_in_only_while_the_trigger_stagnates),
        cmocka_unit_test(a_rung_is_chosen_once_in_an_update_delay_and_a_little_ahead_of_the_sound),
        cmocka_unit_test(a_switcher_shows_one_frame_at_a_time_and_a_rollback_rewinds_it),
        cmocka_unit_test(a_switcher_follows_synthesised_speech_too_and_clients_learn_its_shapes),
        cmocka_unit_test(automatic_gain_opens_the_mouth_as_far_for_a_quiet_voice_and_not_for_a_hiss),
        cmocka_unit_test(only_the_band_between_the_cuts_opens_the_mouth),
        cmocka_unit_test(the_lips_rest_in_silence_after_the_time_that_they_take_to_go),
        cmocka_unit_test(the_level_fires_the_emphasizers),
        cmocka_unit_test(a_wrong_ladder_is_refused_with_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
