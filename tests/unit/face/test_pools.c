/* Emoters: their pools, their variations, the link from speech, and what keeps a driver off a shape. */
#include "tests/unit/face/face_sim.h"
#include "tests/unit/face/watch.h"

/* An emote that drives the shape of its own name for 0.3 s. */
#define BLIP(name, keys) "'" name "':{" keys "'components':[{'shape':'" name "','on':0.1,'hold':0.1,'off':0.1}]}"
#define EMOTER(settings, emotes) "{'emoters':{'mine':{" settings "'emotes':{" emotes "}}}}"
#define RANDOM "'random':true,"
#define FIVE(keys) BLIP("a", keys) "," BLIP("b", keys) "," BLIP("c", keys) "," BLIP("d", keys) "," BLIP("e", keys)
#define SPEECH(settings, emotes)                                                                                       \
    "{'emphasis':{'emoter':'mine','trigger':0.5,'updateDelay':0.5},'emoters':{'mine':{" settings "'emotes':{" emotes   \
    "}}}}"
#define PULSE(start)                                                                                                   \
    EMOTER("", "'pulse':{'components':[{'shape':'a','on':1.0,'hold':0.5,'off':0.75}],"                                 \
               "'repeater':{'delay':0.5,'start':'" start "'}}")

static const char *const NAMES[] = {"a", "b", "c", "d", "e"};

static Course course_of(const char *config, const char *shape, double until)
{
    Sim *sim = watch_create(config, true);
    Course course = watch_course(sim, shape, until);
    sim_destroy(sim);
    return course;
}

/* Counts the cycles, one every half second, in which 0 to 5 of the emotes fired. */
static void count_batches(const char *config, int cycles, int *counts)
{
    FaceSim *face = face_sim_create(config, 1, true);
    for (int cycle = 1; cycle <= cycles; cycle++) {
        face_sim_run_until(face, cycle * 0.5 + 0.15);
        int fired = 0;
        for (size_t i = 0; i < COUNT_OF(NAMES); i++)
            fired += face_sim_weight(face, NAMES[i]) > 0;
        counts[fired]++;
    }
    face_sim_destroy(face);
}

TEST(a_repeater_cycles_every_two_and_three_quarter_seconds_from_each_of_its_four_starts)
{
    const char *configs[] = {PULSE("immediately"), PULSE("afterDelay"), PULSE("afterBaseCycle"),
                             PULSE("afterFullCycle")};
    const double starts[] = {0, 0.5, 2.25, 2.75};
    for (size_t i = 0; i < COUNT_OF(configs); i++) {
        Course course = course_of(configs[i], "a", 9);
        assert_near(course.first_start, starts[i], 2.1 * TICK_TIME);
        assert_near(course.shortest_gap, 2.75, 1.1 * TICK_TIME);
        assert_near(course.longest_gap, 2.75, 1.1 * TICK_TIME);
        assert_near(course.longest, 2.25, 2.1 * TICK_TIME);
    }
}

TEST(a_repeater_of_the_config_can_be_switched_off_live)
{
    Sim *sim = watch_create(PULSE("immediately"), true);
    assert_near(watch_weight_at(sim, "a", 1.2), 1, 0.001);
    sim_send(sim, "{'type':'set','config':" EMOTER("", "'pulse':{'repeater':{'enabled':false}}") "}");
    assert_true(watch_course(sim, "a", 2.5).steepest < 0.12);
    assert_true(watch_course(sim, "a", 6).most == 0);
    sim_destroy(sim);
}

TEST(a_chance_of_zero_never_fires_and_nor_does_a_pool_that_is_off)
{
    const char *configs[] = {
        EMOTER("'random':{'chance':0,'interval':[0.1,0.1]},", BLIP("a", RANDOM)),
        EMOTER("'random':{'chance':0,'perEmoteChance':true,'interval':[0.1,0.1]},", BLIP("a", RANDOM)),
        EMOTER("'random':{'enabled':false,'chance':1,'interval':[0.1,0.1]},", BLIP("a", RANDOM)),
        EMOTER("'random':{'chance':1,'interval':[0.1,0.1]},", BLIP("a", ""))};
    for (size_t i = 0; i < COUNT_OF(configs); i++)
        assert_true(course_of(configs[i], "a", 10).most == 0);
}

TEST(the_time_between_random_emotes_is_drawn_anew_for_each_cycle)
{
    Course course = course_of(EMOTER("'random':{'chance':1,'interval':[0.5,1]},", BLIP("a", RANDOM)), "a", 25);
    assert_near(course.shortest_gap, 0.54, 0.04 + TICK_TIME);
    assert_near(course.longest_gap, 0.96, 0.04 + TICK_TIME);
    assert_near(course.lowest_peak, 1, 0.001);
}

TEST(three_of_five_fire_together_or_each_by_its_own_chance)
{
    int together[6] = {0}, apart[6] = {0};
    count_batches(EMOTER("'random':{'chance':0.5,'perCycle':3,'interval':[0.5,0.5]},", FIVE(RANDOM)), 120, together);
    assert_int_equal(together[0] + together[3], 120);
    assert_in_range(together[3], 45, 75);
    count_batches(
        EMOTER("'random':{'chance':0.5,'perCycle':3,'perEmoteChance':true,'interval':[0.5,0.5]},", FIVE(RANDOM)), 120,
        apart);
    assert_int_equal(apart[4] + apart[5], 0);
    assert_in_range(apart[1], 30, 60);
    assert_in_range(apart[2], 30, 60);
}

TEST(every_emote_of_a_pool_gets_its_turn)
{
    for (size_t i = 0; i < COUNT_OF(NAMES); i += 2)
        assert_in_range(
            course_of(EMOTER("'random':{'chance':1,'interval':[0.4,0.4]},", FIVE(RANDOM)), NAMES[i], 20).pulses, 4, 18);
}

TEST(a_random_emote_interrupts_itself_without_a_pop)
{
    Course course = course_of(EMOTER("'random':{'chance':1,'interval':[0.1,0.3]},'fractionalVariation':{'bias':0},",
                                     "'a':{'random':true,'components':[{'shape':'a','on':0.4,'hold':60}]}"),
                              "a", 20);
    assert_int_equal(course.pulses, 1);
    assert_true(course.steepest < 0.08 && course.most > 0.7 && course.most <= 1);
}

#define HOLDS "'holdVariation':{'range':[0.4,0.8]},"
#define EVERY_SECOND "'random':{'chance':1,'interval':[1.2,1.2]},"
#define REPEATS "'repeater':{'delay':0.3},"

TEST(hold_variation_replaces_the_hold_unless_the_emote_is_exempt)
{
    const char *varied[] = {EMOTER(HOLDS EVERY_SECOND, BLIP("a", RANDOM)), EMOTER(HOLDS, BLIP("a", REPEATS))};
    for (size_t i = 0; i < COUNT_OF(varied); i++) {
        Course course = course_of(varied[i], "a", 24);
        assert_near(course.shortest, 0.65, 0.05 + 2 * TICK_TIME);
        assert_near(course.longest, 0.95, 0.05 + 2 * TICK_TIME);
    }
    Course exempt = course_of(EMOTER(HOLDS EVERY_SECOND, BLIP("a", RANDOM "'holdVariationExempt':true,")), "a", 6);
    assert_near(exempt.longest, 0.3, 2 * TICK_TIME);
}

TEST(fractional_variation_lies_between_the_bias_and_the_whole)
{
    const char *varied[] = {
        EMOTER("'fractionalVariation':{'bias':0.4},'random':{'chance':1,'interval':[0.4,0.4]},", BLIP("a", RANDOM)),
        EMOTER("'fractionalVariation':{'bias':0.4},", BLIP("a", REPEATS))};
    for (size_t i = 0; i < COUNT_OF(varied); i++) {
        Course course = course_of(varied[i], "a", 20);
        assert_near(course.lowest_peak, 0.46, 0.06);
        assert_near(course.highest_peak, 0.94, 0.06);
    }
}

TEST(an_emote_in_bml_varies_too_unless_it_is_exact)
{
    Sim *sim = watch_create(EMOTER(HOLDS "'fractionalVariation':{'bias':0.2},", BLIP("a", "")), true);
    sim_send(sim, "<bml><emote id='a' name='a' start='0'/><emote id='b' name='a' start='1.5'/>"
                  "<emote id='c' name='a' start='3'/><emote id='d' name='a' start='4.5'/></bml>");
    Course course = watch_course(sim, "a", 6);
    assert_true(course.lowest_peak >= 0.2 && course.highest_peak - course.lowest_peak > 0.05);
    assert_true(course.shortest > 0.55 && course.longest > course.shortest);
    sim_send(sim, "<bml><emote id='a' name='a' exact='true'/></bml>");
    course = watch_course(sim, "a", 7);
    assert_near(course.most, 1, 0.001);
    assert_near(course.longest, 0.3, 2 * TICK_TIME);
    assert_no_warning(sim);
    sim_destroy(sim);
}

TEST(dynamics_scales_every_component)
{
    Sim *sim = watch_create(
        EMOTER("", "'a':{'dynamics':0.5,'components':[{'shape':'a','max':0.8},{'bone':'head','max':[0,20,0]}]}"), true);
    sim_send(sim, "<bml><emote id='e' name='a' mode='oneway'/></bml>");
    assert_near(watch_weight_at(sim, "a", 2), 0.4, 0.001);
    assert_near(glm_deg(face_turns(scene_character(sim->scene, 0)->face)[JOINT_HEAD][1]), 10, 0.1);
    sim_destroy(sim);
}

TEST(a_persistent_emote_keeps_its_shapes_in_the_frames_once_it_has_played)
{
    Sim *sim = watch_create(EMOTER("", BLIP("a", "'persistent':true,") "," BLIP("b", "")), true);
    assert_true(watch_weight_at(sim, "a", 0.5) == 0);
    sim_send(sim, "<bml><emote id='a' name='a'/><emote id='b' name='b'/></bml>");
    float held = watch_weight_at(sim, "a", 2);
    assert_true(held > 0 && held < 0.001 && watch_weight(sim, "b") == 0);
    sim_send(sim, "{'type':'set','config':" EMOTER("", "'a':{'persistent':false}") "}");
    assert_true(watch_weight_at(sim, "a", 2.1) == 0);
    sim_destroy(sim);
}

TEST(a_shape_that_a_face_set_lacks_is_skipped_and_the_rest_plays)
{
    FaceSim *face = face_sim_create(EMOTER("", "'a':{'components':[{'shape':'cheekPuff'},{'shape':'ears'}]}"), 1, true);
    FaceAct *act = face_sim_emote(face, "a", 1, EMOTE_ROUND_TRIP);
    face_sim_play(face, act, 0);
    face_sim_run_until(face, 1);
    for (int i = 0; i < face_shape_count(face->face, FACE_SET_VRM); i++)
        assert_string_not_equal(face_shape_name(face->face, FACE_SET_VRM, i), "cheekPuff");
    assert_near(face_sim_weight_in(face, FACE_SET_VRM, "ears"), 1, 0.001);
    face_release(face->face, act);
    face_sim_destroy(face);
}

TEST(an_emote_in_bml_takes_its_shape_from_a_pool)
{
    Sim *sim = watch_create(EMOTER("'random':{'chance':1,'interval':[0.4,0.4]},", BLIP("a", RANDOM)), true);
    sim_send(sim, "<bml><emote id='e' name='a' amount='0.3' mode='oneway'/></bml>");
    watch_weight_at(sim, "a", 1);
    Course course = watch_course(sim, "a", 3);
    assert_near(course.least, 0.3, 0.001);
    assert_near(course.most, 0.3, 0.001);
    sim_destroy(sim);
}

/* ---- Emphasizers ---- */

#define STRESS "'emphasizer':true,"

typedef struct {
    int fired[5];
    float peak;
} Heard;

/* A voice of one loudness, for so many of the link's half-second cycles. */
static Heard hear(const char *config, float loudness, int cycles)
{
    FaceSim *face = face_sim_create(config, 1, true);
    Heard heard = {0};
    Lips lips = {.loudness = loudness};
    for (int tick = 0; tick < cycles * 30; tick++) {
        face_step(face->face, &(FaceMoment){.now = tick * TICK_TIME, .presence = 1, .lips = &lips});
        if (tick % 30 != 10)
            continue;
        face_weights(face->face, FACE_SET_ARKIT, face->weights[FACE_SET_ARKIT]);
        for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
            heard.fired[i] += face_sim_weight(face, NAMES[i]) > 0;
            heard.peak = fmaxf(heard.peak, face_sim_weight(face, NAMES[i]));
        }
    }
    face_sim_destroy(face);
    return heard;
}

static int total(Heard heard)
{
    return heard.fired[0] + heard.fired[1] + heard.fired[2] + heard.fired[3] + heard.fired[4];
}

TEST(the_excess_over_the_trigger_adds_to_the_chance_and_the_extent)
{
    const char *config = SPEECH("'emphasis':{'chance':0.25,'bias':0.1},", FIVE(STRESS));
    assert_int_equal(total(hear(config, 0.5F, 20)), 0);
    Heard softer = hear(config, 0.75F, 200), louder = hear(config, 1, 200);
    assert_in_range(total(softer), 80, 120);
    assert_in_range(total(louder), 132, 168);
    assert_near(softer.peak, 0.35, 0.001);
    assert_near(louder.peak, 0.6, 0.001);
}

#define MIXED                                                                                                          \
    BLIP("a", STRESS "'alwaysFire':true,")                                                                             \
    "," BLIP("b", STRESS) "," BLIP("c", STRESS) "," BLIP("d", STRESS) "," BLIP("e", "")

TEST(always_fired_emphasizers_play_every_cycle_beside_the_random_ones)
{
    Heard mixed = hear(SPEECH("'emphasis':{'chance':1,'perCycle':2},", MIXED), 0.75F, 30);
    assert_int_equal(mixed.fired[0], 30);
    assert_int_equal(total(mixed), 90);
    assert_int_equal(mixed.fired[4], 0);
    Heard alone = hear(SPEECH("'emphasis':{'chance':0},", MIXED), 1, 30);
    assert_int_equal(alone.fired[0], 30);
    assert_int_equal(total(alone), 30);
}

TEST(speech_is_linked_to_another_emoter_or_to_none_in_the_middle_of_a_line)
{
    Sim *sim = watch_create("{'emphasis':{'emoter':'glad','trigger':0},'emoters':{'glad':{'emotes':{" BLIP(
                                "a", STRESS) "}},'cross':{'emotes':{" BLIP("b", STRESS) "}}}}",
                            true);
    watch_say(sim, "one two three four five six seven eight nine ten eleven twelve");
    assert_true(watch_course(sim, "b", 1).most == 0 && watch_course(sim, "a", 2).most > 0.5);
    sim_send(sim, "{'type':'set','config':{'emphasis':{'emoter':'cross'}}}");
    assert_true(watch_course(sim, "b", 3).most > 0.5 && watch_course(sim, "a", 4).most == 0);
    sim_send(sim, "{'type':'set','config':{'emphasis':{'emoter':''}}}");
    assert_true(watch_weight_at(sim, "b", 4.7) == 0 && watch_course(sim, "b", 6).most == 0);
    sim_send(sim, "{'type':'set','config':{'emphasis':{'emoter':'crass'}}}");
    sim_step(sim);
    assert_contains(string_of(sim_last(sim, "warning", NULL), "message"), "did you mean \"cross\"");
    sim_destroy(sim);
}

/* ---- The defaults, and keeping drivers off shapes ---- */

#define BARE "'restingFace':{'amount':0},'demeanors':{'idle':{'enabled':false}}"
#define LONG_LINE "a b c d e f g h i j k l m n o p q r s t"

static float most_in_speech(const char *config, bool still, const char *shape)
{
    Sim *sim = watch_create(config, still);
    watch_say(sim, LONG_LINE);
    float most = watch_course(sim, shape, 10).most;
    sim_destroy(sim);
    return most;
}

TEST(the_default_pools_play_unless_the_face_is_still)
{
    assert_true(most_in_speech("{" BARE "}", false, "browOuterUpRight") > 0.2);
    assert_true(most_in_speech(NULL, true, "browOuterUpRight") == 0);
    Sim *sim = watch_create("{" BARE "}", false);
    assert_true(watch_course(sim, "mouthDimpleRight", 60).pulses > 0);
    sim_destroy(sim);
    assert_true(course_of(NULL, "mouthDimpleRight", 30).most == 0);
}

TEST(the_brow_switch_keeps_all_emphasis_off_the_brows_alone)
{
    const char *config = "{" BARE ",'emphasis':{'brows':false},'keepOff':{'random':['brows']}}";
    assert_true(most_in_speech(config, false, "browOuterUpRight") == 0);
    assert_true(most_in_speech(config, false, "eyeWideLeft") > 0.05);
}

TEST(each_driver_can_be_kept_off_a_group_live)
{
    static const struct {
        const char *driver, *shape, *input;
        bool still;
    } CASES[] = {
        {"speech", "jawOpen", "{'type':'say','text':'" LONG_LINE "'}", true},
        {"emphasis", "eyeWideLeft", "{'type':'say','text':'" LONG_LINE "'}", false},
        {"random", "a", "{'type':'create'}", true},
        {"emotes", "mouthFrownLeft", "<bml><emote id='e' name='sad' mode='oneway'/></bml>", true},
        {"emotions", "mouthFrownLeft", "<bml><emotion id='e' name='sad' start='0' end='20'/></bml>", true},
        {"emotions", "mouthFrownLeft", "{'type':'say','text':'[sad]" LONG_LINE "'}", true},
        {"demeanors", "browInnerUp", "{'type':'state','state':'awaiting'}", true},
        {"restingFace", "eyeSquintLeft", "{'type':'create'}", false},
        {"lids", "eyeBlinkLeft", "{'type':'set','config':{'blink':{'perMinute':60}}}", false},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Sim *sim =
            watch_create("{'demeanors':{'idle':{'enabled':false}},'emoters':{'fidgets':null,'mine':{" EVERY_SECOND
                         "'emotes':{" BLIP("a", RANDOM) "}}}}",
                         CASES[i].still);
        sim_send(sim, CASES[i].input);
        assert_that(watch_course(sim, CASES[i].shape, 3).most > 0.01, "%s does nothing", CASES[i].driver);
        Text set = {0};
        text_printf(&set, "{'type':'set','config':{'shapeGroups':{'g':['%s']},'keepOff':{'%s':['g']}}}", CASES[i].shape,
                    CASES[i].driver);
        sim_send(sim, set.bytes);
        text_free(&set);
        watch_weight_at(sim, CASES[i].shape, 3.4);
        assert_that(watch_course(sim, CASES[i].shape, 6).most == 0, "%s is not kept off", CASES[i].driver);
        assert_no_warning(sim);
        sim_destroy(sim);
    }
}

TEST(wrong_settings_are_refused_by_their_path)
{
    static const char *const CASES[][2] = {
        {EMOTER("'random':{'interval':[3,2]},", ""), "emoters.mine.random.interval: the shorter time comes first"},
        {EMOTER("'random':{'chance':2},", ""), "emoters.mine.random.chance"},
        {EMOTER("", "'a':{'persistent':true,'components':[{'shape':''}]}"), "a name has 1 to"},
        {"{'keepOff':{'speech':['mouht']}}", "did you mean \"mouth\""},
        {"{'shapeGroups':{'g':['jawOpem']}}", "did you mean \"jawOpen\""},
        {"{'emotions':{'neutral':{}}}", "cannot be defined"},
        {"{'demeanors':{'idle':{'emotions':{'hapy':{}}}}}", "did you mean \"happy\""},
        {"{'demeanors':{'idle':{'blendMode':'replace'}}}", "blendMode"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Problem problem = {0};
        assert_null(face_sim_config(CASES[i][0], &problem));
        assert_contains(problem.message, CASES[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_repeater_cycles_every_two_and_three_quarter_seconds_from_each_of_its_four_starts),
        cmocka_unit_test(a_repeater_of_the_config_can_be_switched_off_live),
        cmocka_unit_test(a_chance_of_zero_never_fires_and_nor_does_a_pool_that_is_off),
        cmocka_unit_test(the_time_between_random_emotes_is_drawn_anew_for_each_cycle),
        cmocka_unit_test(three_of_five_fire_together_or_each_by_its_own_chance),
        cmocka_unit_test(every_emote_of_a_pool_gets_its_turn),
        cmocka_unit_test(a_random_emote_interrupts_itself_without_a_pop),
        cmocka_unit_test(hold_variation_replaces_the_hold_unless_the_emote_is_exempt),
        cmocka_unit_test(fractional_variation_lies_between_the_bias_and_the_whole),
        cmocka_unit_test(an_emote_in_bml_varies_too_unless_it_is_exact),
        cmocka_unit_test(dynamics_scales_every_component),
        cmocka_unit_test(a_persistent_emote_keeps_its_shapes_in_the_frames_once_it_has_played),
        cmocka_unit_test(a_shape_that_a_face_set_lacks_is_skipped_and_the_rest_plays),
        cmocka_unit_test(an_emote_in_bml_takes_its_shape_from_a_pool),
        cmocka_unit_test(the_excess_over_the_trigger_adds_to_the_chance_and_the_extent),
        cmocka_unit_test(always_fired_emphasizers_play_every_cycle_beside_the_random_ones),
        cmocka_unit_test(speech_is_linked_to_another_emoter_or_to_none_in_the_middle_of_a_line),
        cmocka_unit_test(the_default_pools_play_unless_the_face_is_still),
        cmocka_unit_test(the_brow_switch_keeps_all_emphasis_off_the_brows_alone),
        cmocka_unit_test(each_driver_can_be_kept_off_a_group_live),
        cmocka_unit_test(wrong_settings_are_refused_by_their_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
