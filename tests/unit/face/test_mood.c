/* Emotions, the mood that they leave, and the demeanors. Each emotion here is one shape, so a weight is its level. */
#include "bml/config/defaults.h"
#include "tests/unit/face/watch.h"

#define EMOTIONS                                                                                                       \
    "'emotions':{'up':{'shapes':{'up':1}},'down':{'shapes':{'down':1}},'calm':{'shapes':{'calm':1}},"                  \
    "'keen':{'shapes':{'keen':1},'bones':{'head':[0,20,0]}},'wary':{'shapes':{'wary':1}}}"
#define MOOD(settings) "{" EMOTIONS ",'mood':{'strength':0.25," settings "}}"
#define STEADY "'drift':0,'flickerChance':0"

#define NO_IDLE "'content':null,'curious':null,'thoughtful':null,'amused':null"
#define NO_LISTENING "'focused':null,'curious':null,'sympathetic':null,'content':null"
#define NO_AWAITING "'anticipation':null,'curious':null,'content':null,'thoughtful':null"
#define KEEN "'keen':{'intensity':0.4}"
#define PALETTES(shared, listening, entries)                                                                           \
    "{" EMOTIONS ",'mood':{'strength':0.25,'holdDuration':3," STEADY "},'demeanors':{" shared                          \
    "'idle':{'fadeIn':1,'emotions':{" NO_IDLE ",'calm':{'intensity':0.2}}},"                                           \
    "'awaiting':{'emotions':{" NO_AWAITING ",'wary':{'intensity':0.5}}},"                                              \
    "'listening':{" listening "'emotions':{" NO_LISTENING "," entries "}}}}"
#define LISTEN "{'type':'state','state':'listening'}"

static const double NEAR = 0.005;

/* Leaves a mood of 0.2, and runs until it has settled. */
static double leave_up(Sim *sim)
{
    double end = watch_say(sim, "[up:0.8]one two") + 2 * WORD;
    assert_near(watch_weight_at(sim, "up", end + 2.5), 0.2, NEAR);
    return watch_time(sim);
}

TEST(every_default_emotion_is_asymmetric_and_turns_the_head)
{
    cJSON *defaults = defaults_document();
    const cJSON *emotions = cJSON_GetObjectItem(defaults, "emotions");
    assert_true(cJSON_GetArraySize(emotions) >= 12);
    Sim *sim = watch_create(NULL, true);
    for (const cJSON *emotion = emotions->child; emotion != NULL; emotion = emotion->next) {
        Text block = {0};
        text_printf(&block, "<bml><emotion id='e' name='%s' start='0' end='1.2'/></bml>", emotion->string);
        sim_send(sim, block.bytes);
        text_free(&block);
        sim_run_until(sim, watch_time(sim) + 0.5);
        float lopsided = fabsf(watch_weight(sim, "mouthSmileLeft") - watch_weight(sim, "mouthSmileRight")) +
                         fabsf(watch_weight(sim, "mouthFrownLeft") - watch_weight(sim, "mouthFrownRight")) +
                         fabsf(watch_weight(sim, "eyeWideLeft") - watch_weight(sim, "eyeWideRight")) +
                         fabsf(watch_weight(sim, "browDownLeft") - watch_weight(sim, "browDownRight"));
        const vec3 *turns = face_turns(scene_character(sim->scene, 0)->face);
        assert_that(lopsided > 0.02 && turns != NULL && glm_vec3_norm((float *)turns[JOINT_HEAD]) > 0.02, "%s",
                    emotion->string);
        sim_finish(sim);
    }
    assert_no_warning(sim);
    sim_destroy(sim);
    cJSON_Delete(defaults);
}

TEST(tags_are_neither_spoken_nor_shown_and_other_brackets_stay)
{
    static const char *const CASES[][2] = {
        {"[happy]Good news! [sad:0.5]Well, mostly.", "Good news! Well, mostly."},
        {"[Joy] One [angry] two [neutral]", "One two"},
        {"one[sad]two [afraid: .5 ].", "one two."},
        {"[happy][sad] [angry]x", "x"},
        {"See [1], [sic] and [happy:very] or [happy", "See [1], and or [happy"},
        {"[] [:] [happy:] [happy:-1] [happy:1e0] [[happy]]", "[] [:] []"},
        {"你好[happy]世界", "你好世界"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Sim *sim = watch_create(NULL, true);
        watch_say(sim, CASES[i][0]);
        assert_string_equal(string_of(sim_last(sim, "speech", NULL), "text"), CASES[i][1]);
        sim_destroy(sim);
    }
}

TEST(each_tag_plays_from_its_word_and_marks_and_breaks_keep_their_places)
{
    Sim *sim = watch_create(MOOD(STEADY), true);
    sim_send(sim, "<bml id='b'><speech id='s'><text>one [up]two three <sync id='m'/>[down:0.5] four five"
                  " [up:9]<break time='1s'/>six <sync id='n'/>seven</text></speech></bml>");
    sim_run_until(sim, 0.3);
    double start = sim_time(sim, "b:s:start");
    assert_true(watch_course(sim, "up", start + WORD - TICK_TIME).most == 0);
    assert_near(watch_weight_at(sim, "up", start + 3 * WORD - TICK_TIME), 0.8, NEAR);
    assert_near(watch_weight_at(sim, "down", start + 5 * WORD), 0.5, NEAR);
    assert_true(watch_weight(sim, "up") < NEAR);
    assert_near(watch_weight_at(sim, "up", start + 7 * WORD + 0.95), 1, NEAR);
    assert_near(sim_time(sim, "b:s:m") - start, 3 * WORD, 0.001);
    assert_near(sim_time(sim, "b:s:n") - start, 6 * WORD + 1, 0.001);
    sim_destroy(sim);
}

TEST(an_emotion_that_is_set_live_becomes_a_tag)
{
    Sim *sim = watch_create(NULL, true);
    sim_send(sim, "{'type':'set','config':{" EMOTIONS ",'emotionTags':{'amount':0.6,'fade':0.1}}}");
    double start = watch_say(sim, "[up]one");
    assert_near(watch_weight_at(sim, "up", start + 0.25), 0.6, NEAR);
    sim_destroy(sim);
}

TEST(a_line_falls_straight_to_a_faint_mood_with_no_blank_beat)
{
    Sim *sim = watch_create(MOOD(STEADY), true);
    double end = watch_say(sim, "[down]one [up:0.8]two three") + 3 * WORD;
    watch_weight_at(sim, "up", end - TICK_TIME);
    Course course = watch_course(sim, "up", end + 4);
    assert_near(course.most, 0.8, NEAR);
    assert_near(course.least, 0.2, 0.001);
    assert_true(course.steepest < 0.02);
    assert_near(watch_weight(sim, "up"), 0.2, 0.001);
    assert_true(watch_weight(sim, "down") == 0);
    sim_destroy(sim);
}

TEST(an_interrupted_line_leaves_the_last_emotion_that_it_reached)
{
    Sim *sim = watch_create(MOOD(STEADY), true);
    double start = watch_say(sim, "[down:0.8]one two three [up]four");
    sim_run_until(sim, start + 2 * WORD);
    sim_send(sim, "{'type':'interrupt'}");
    assert_true(watch_course(sim, "up", 4).most == 0);
    assert_near(watch_weight(sim, "down"), 0.2, NEAR);
    sim_destroy(sim);
}

TEST(a_streamed_line_keeps_its_emotion_from_part_to_part)
{
    Sim *sim = watch_create(MOOD(STEADY), true);
    sim_send(sim, "{'type':'say','block':'b','text':'[u','more':true}");
    sim_send(sim, "{'type':'say','block':'b','text':'p:0.','more':true}");
    sim_send(sim, "{'type':'say','block':'b','text':'8]One two three. Four','more':true}");
    sim_run_until(sim, 0.5);
    sim_send(sim, "{'type':'say','block':'b','text':' five six.'}");
    watch_weight_at(sim, "up", 1.2);
    assert_near(watch_course(sim, "up", 3).least, 0.8, NEAR);
    assert_int_equal(sim_count(sim, "speech", NULL), 2);
    assert_near(watch_weight_at(sim, "up", 7), 0.2, NEAR);
    sim_destroy(sim);
}

TEST(the_mood_drifts_a_little_every_few_seconds)
{
    Sim *sim = watch_create(MOOD("'drift':0.25,'silenceTimeout':false"), true);
    leave_up(sim);
    Course course = watch_course(sim, "up", 30);
    assert_true(course.least >= 0.149 && course.most <= 0.251 && course.most - course.least > 0.04);
    assert_true(course.steepest < 0.005);
    sim_destroy(sim);
}

TEST(a_line_from_worried_to_happy_flickers_back_to_the_worry_and_settles_again)
{
    Sim *sim = watch_create("{'mood':{'silenceTimeout':false,'flickerChance':1,'driftInterval':[3,3]}}", true);
    double end = watch_say(sim, "[worried]one [happy]two") + 2 * WORD;
    for (int turn = 0; turn < 4; turn++) {
        float worry = watch_weight_at(sim, "mouthFrownLeft", end + 3 * turn + 2.8);
        float joy = watch_weight(sim, "mouthSmileLeft");
        assert_true(turn % 2 == 0 ? joy > 0.1 && worry < 0.01 : worry > 0.1 && joy < 0.01);
    }
    sim_destroy(sim);
}

TEST(the_next_line_clears_the_mood)
{
    Sim *sim = watch_create(MOOD(STEADY), true);
    leave_up(sim);
    double start = watch_say(sim, "one two");
    assert_true(watch_course(sim, "up", start + 2 * WORD).steepest < 0.02);
    assert_true(watch_course(sim, "up", start + 4).most < NEAR);
    sim_destroy(sim);
}

TEST(neutral_at_the_end_leaves_no_mood_and_elsewhere_changes_nothing)
{
    Sim *sim = watch_create(MOOD(STEADY), true);
    double end = watch_say(sim, "[up]one two[neutral]") + 2 * WORD;
    assert_true(watch_weight_at(sim, "up", end + 2.5) == 0);
    double start = watch_say(sim, "[up]one two [neutral]three four [down]five");
    watch_weight_at(sim, "up", start + 2 * WORD - TICK_TIME);
    assert_near(watch_course(sim, "up", start + 4 * WORD - TICK_TIME).least, 0.8, NEAR);
    assert_near(watch_weight_at(sim, "down", start + 5), 0.2, NEAR);
    sim_destroy(sim);
}

TEST(the_mood_lets_go_after_its_hold_unless_the_timeout_is_off)
{
    const char *configs[] = {MOOD(STEADY ",'holdDuration':4"), MOOD(STEADY ",'holdDuration':4,'silenceTimeout':false")};
    for (size_t holds = 0; holds < COUNT_OF(configs); holds++) {
        Sim *sim = watch_create(configs[holds], true);
        double end = leave_up(sim) - 2.5;
        assert_near(watch_weight_at(sim, "up", end + 3.9), 0.2, NEAR);
        assert_near(watch_weight_at(sim, "up", end + 4 + 1.5), holds ? 0.2 : 0.01, NEAR);
        sim_destroy(sim);
    }
}

TEST(with_the_mood_switched_off_nothing_lingers)
{
    Sim *sim = watch_create(MOOD(STEADY), true);
    double now = leave_up(sim);
    sim_send(sim, "{'type':'set','config':{'mood':{'enabled':false}}}");
    assert_true(watch_weight_at(sim, "up", now + 3) == 0);
    double start = watch_say(sim, "[up]one two");
    assert_true(watch_weight_at(sim, "up", start + 3.5) == 0);
    sim_destroy(sim);
}

TEST(an_emotion_leaves_a_mood_only_on_request_and_then_with_no_blank_beat)
{
    Sim *sim = watch_create(MOOD(STEADY), true);
    sim_send(sim, "<bml><emotion id='e' name='down' amount='0.7' start='0' end='2'/></bml>");
    assert_near(watch_course(sim, "down", 2.2).most, 0.7, 0.001);
    assert_true(watch_weight(sim, "down") == 0);
    sim_send(sim, "<bml><emotion id='e' name='up' amount='0.8' residual='true' start='0' end='2'/></bml>");
    watch_weight_at(sim, "up", 3);
    Course course = watch_course(sim, "up", 6);
    assert_near(course.most, 0.8, 0.001);
    assert_near(course.least, 0.2, 0.001);
    assert_near(watch_weight(sim, "up"), 0.2, 0.001);
    assert_no_warning(sim);
    sim_destroy(sim);
}

TEST(an_interrupted_emotion_leaves_its_mood_only_by_a_setting)
{
    const char *configs[] = {MOOD(STEADY), MOOD(STEADY ",'leaveIfInterrupted':true")};
    for (size_t i = 0; i < 2 * COUNT_OF(configs); i++) {
        Sim *sim = watch_create(configs[i % 2], true);
        sim_send(sim,
                 "<bml><emotion id='e' name='up' amount='0.8' residual='true' relax='1.5' start='0' end='3'/></bml>");
        sim_run_until(sim, i < 2 ? 1 : 2);
        sim_send(sim, "{'type':'interrupt'}");
        assert_near(watch_course(sim, "up", 5.5).least, i % 2 == 1 ? 0.2 : 0, NEAR);
        sim_destroy(sim);
    }
}

TEST(an_emotion_clears_the_mood_unless_told_to_keep_it_and_is_never_doubled)
{
    static const struct {
        const char *attributes;
        float during, after;
    } CASES[] = {{"name='down'", 0, 0},
                 {"name='neutral'", 0, 0},
                 {"name='down' keepMood='true'", 0.2F, 0.2F},
                 {"name='up' amount='0.6' keepMood='true'", 0.6F, 0.2F}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Sim *sim = watch_create(MOOD(STEADY), true);
        double now = leave_up(sim);
        Text block = {0};
        text_printf(&block, "<bml><emotion id='e' %s start='0' end='4'/></bml>", CASES[i].attributes);
        sim_send(sim, block.bytes);
        text_free(&block);
        assert_true(watch_course(sim, "up", now + 3).most < fmaxf(CASES[i].during, 0.2F) + NEAR);
        assert_near(watch_weight(sim, "up"), CASES[i].during, NEAR);
        assert_near(watch_weight(sim, "down"), i % 2 == 0, NEAR);
        assert_near(watch_weight_at(sim, "up", now + 5), CASES[i].after, NEAR);
        sim_destroy(sim);
    }
}

TEST(gretas_emotion_plays_by_its_type_and_an_unknown_one_is_warned_of)
{
    Sim *sim = watch_create(NULL, true);
    sim_send(sim, "<bml id='b'><emotion id='e' type='joyStrong' importance='1.0' start='0' end='2'/>"
                  "<emotion id='f' type='smile' start='2'/><emotion id='g' name='hapy'/></bml>");
    assert_true(watch_course(sim, "mouthSmileLeft", 1.9).most > 0.8);
    assert_true(watch_course(sim, "mouthSmileLeft", 3).most > 0.8);
    assert_contains(sim_warning(sim, "b:g", "CANNOT_CREATE_BEHAVIOR"), "did you mean \"happy\"");
    assert_int_equal(sim_count(sim, "warning", NULL), 1);
    sim_destroy(sim);
}

/* ---- Demeanors ---- */

TEST(each_state_has_its_palette_and_still_turns_off_the_idle_one)
{
    for (int still = 0; still < 2; still++) {
        Sim *sim = watch_create(PALETTES("", "", KEEN), still);
        assert_near(watch_weight_at(sim, "calm", 3), still ? 0 : 0.2, NEAR);
        sim_send(sim, LISTEN);
        assert_near(watch_weight_at(sim, "keen", 5), 0.4, NEAR);
        assert_true(watch_weight(sim, "calm") == 0);
        sim_send(sim, "<bml><conversation id='c' state='awaiting'/></bml>");
        assert_near(watch_weight_at(sim, "wary", 7), 0.5, NEAR);
        assert_true(watch_weight(sim, "keen") == 0);
        sim_destroy(sim);
    }
}

TEST(a_palette_fades_in_and_out_in_its_own_times_and_scales_its_bones)
{
    Sim *sim = watch_create(PALETTES("", "'fadeIn':2,'fadeOut':0.5,'bones':0.5,", KEEN), true);
    sim_send(sim, LISTEN);
    assert_near(watch_weight_at(sim, "keen", 2), 0.38, NEAR);
    watch_weight_at(sim, "keen", 5);
    assert_near(glm_deg(face_turns(scene_character(sim->scene, 0)->face)[JOINT_HEAD][1]), 4, 0.1);
    sim_send(sim, "{'type':'state','state':'idle'}");
    assert_near(watch_weight_at(sim, "keen", 5.5), 0.02, NEAR);
    sim_destroy(sim);
}

TEST(weights_decide_which_emotions_come_up_and_each_lasts_a_cycle)
{
    Sim *sim = watch_create(
        PALETTES("", "'cycle':[0.4,0.6],'crossfade':0.1,", "'keen':{'weight':4},'up':{'weight':1},'down':{'weight':0}"),
        true);
    sim_send(sim, LISTEN);
    Course rare = watch_course(sim, "up", 40);
    assert_near(rare.share, 0.25, 0.12);
    assert_near(rare.shortest, 0.6, 0.15);
    assert_true(watch_course(sim, "down", 45).most == 0);
    sim_destroy(sim);
}

TEST(an_emotion_drawn_twice_carries_straight_across_unless_told_to_dip)
{
    const char *configs[] = {PALETTES("", "'cycle':[2,2],", KEEN),
                             PALETTES("", "'cycle':[2,2],'repeatBlend':'dip',", KEEN)};
    for (size_t dips = 0; dips < COUNT_OF(configs); dips++) {
        Sim *sim = watch_create(configs[dips], true);
        sim_send(sim, LISTEN);
        watch_weight_at(sim, "keen", 1.9);
        Course course = watch_course(sim, "keen", 8);
        assert_true(course.most <= 0.4001 && (dips ? course.least < 0.15 : course.least > 0.399));
        sim_destroy(sim);
    }
}

TEST(a_listening_demeanor_pauses_in_speech_and_comes_back_with_a_fresh_emotion)
{
    Sim *sim = watch_create(PALETTES("", "'cycle':[60,60],", KEEN ",'up':{'intensity':0.4}"), true);
    sim_send(sim, LISTEN);
    for (int line = 0; line < 3; line++) {
        bool was_keen = watch_weight_at(sim, "keen", watch_time(sim) + 1) > 0.3;
        double end = watch_say(sim, "one two three") + 3 * WORD;
        assert_true(watch_weight_at(sim, "keen", end - 2 * TICK_TIME) == 0 && watch_weight(sim, "up") == 0);
        assert_near(watch_weight_at(sim, was_keen ? "up" : "keen", end + 2), 0.4, NEAR);
    }
    sim_destroy(sim);
}

TEST(the_idle_demeanor_waits_for_the_mood_and_leaves_when_anything_takes_the_face)
{
    Sim *sim = watch_create(PALETTES("", "", KEEN), false);
    double end = leave_up(sim) - 2.5;
    assert_true(watch_course(sim, "calm", end + 2.9).most == 0);
    assert_near(watch_weight_at(sim, "calm", end + 5), 0.2, NEAR);
    sim_send(sim, "<bml><faceLexeme id='f' lexeme='RAISE_BROWS' start='0' end='2'/></bml>");
    assert_true(watch_weight_at(sim, "calm", end + 6) == 0);
    assert_near(watch_weight_at(sim, "calm", end + 9), 0.2, NEAR);
    sim_destroy(sim);
}

TEST(a_palette_replaces_the_mood_until_it_ends_or_adds_to_it)
{
    const char *configs[] = {PALETTES("'blendMode':'replace',", "", KEEN),
                             PALETTES("'blendMode':'additive',", "", KEEN),
                             PALETTES("'blendMode':'additive',", "'blendMode':'replace',", KEEN),
                             PALETTES("'blendMode':'replace',", "'blendMode':'additive',", KEEN)};
    for (size_t i = 0; i < COUNT_OF(configs); i++) {
        Sim *sim = watch_create(configs[i], true);
        double now = leave_up(sim);
        sim_send(sim, LISTEN);
        assert_near(watch_weight_at(sim, "up", now + 4), i % 2 == 1 ? 0.2 : 0, NEAR);
        assert_near(watch_weight(sim, "keen"), 0.4, NEAR);
        sim_send(sim, "{'type':'state','state':'idle'}");
        assert_near(watch_weight_at(sim, "up", now + 6), 0.2, NEAR);
        sim_destroy(sim);
    }
}

TEST(a_palette_does_not_double_the_mood_and_gives_way_to_an_emotion)
{
    Sim *sim = watch_create(PALETTES("", "", "'up':{'intensity':0.4}"), true);
    double now = leave_up(sim);
    sim_send(sim, LISTEN);
    assert_near(watch_course(sim, "up", now + 3).most, 0.4, 0.001);
    sim_send(sim, "<bml><emotion id='e' name='down' start='0' end='4'/></bml>");
    assert_true(watch_weight_at(sim, "up", now + 5.5) == 0);
    sim_destroy(sim);
}

TEST(a_mood_leaves_the_part_of_the_face_that_an_emote_uses)
{
    Sim *sim = watch_create(NULL, true);
    watch_say(sim, "[happy]one");
    assert_true(watch_weight_at(sim, "mouthSmileLeft", 3) > 0.15);
    sim_send(sim, "<bml><emote id='e' name='frown' start='0' end='2'/></bml>");
    assert_true(watch_weight_at(sim, "mouthSmileLeft", 4) == 0);
    assert_true(watch_weight_at(sim, "mouthSmileLeft", 5.5) > 0.15);
    sim_destroy(sim);
}

TEST(an_emotion_that_leaves_the_config_eases_out)
{
    Sim *sim = watch_create(NULL, true);
    sim_send(sim, "{'type':'set','config':{'emotions':{'glee':{'shapes':{'cheekPuff':1,'ears':1}}}}}");
    watch_say(sim, "[glee:1]one two three four");
    assert_near(watch_weight_at(sim, "ears", 1.2), 1, NEAR);
    sim_send(sim, "{'type':'set','config':{'emotions':{'glee':null}}}");
    assert_true(watch_course(sim, "ears", 4).steepest < 0.1);
    assert_true(watch_weight(sim, "ears") == 0);
    sim_destroy(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_default_emotion_is_asymmetric_and_turns_the_head),
        cmocka_unit_test(tags_are_neither_spoken_nor_shown_and_other_brackets_stay),
        cmocka_unit_test(each_tag_plays_from_its_word_and_marks_and_breaks_keep_their_places),
        cmocka_unit_test(an_emotion_that_is_set_live_becomes_a_tag),
        cmocka_unit_test(a_line_falls_straight_to_a_faint_mood_with_no_blank_beat),
        cmocka_unit_test(an_interrupted_line_leaves_the_last_emotion_that_it_reached),
        cmocka_unit_test(a_streamed_line_keeps_its_emotion_from_part_to_part),
        cmocka_unit_test(the_mood_drifts_a_little_every_few_seconds),
        cmocka_unit_test(a_line_from_worried_to_happy_flickers_back_to_the_worry_and_settles_again),
        cmocka_unit_test(the_next_line_clears_the_mood),
        cmocka_unit_test(neutral_at_the_end_leaves_no_mood_and_elsewhere_changes_nothing),
        cmocka_unit_test(the_mood_lets_go_after_its_hold_unless_the_timeout_is_off),
        cmocka_unit_test(with_the_mood_switched_off_nothing_lingers),
        cmocka_unit_test(an_emotion_leaves_a_mood_only_on_request_and_then_with_no_blank_beat),
        cmocka_unit_test(an_interrupted_emotion_leaves_its_mood_only_by_a_setting),
        cmocka_unit_test(an_emotion_clears_the_mood_unless_told_to_keep_it_and_is_never_doubled),
        cmocka_unit_test(gretas_emotion_plays_by_its_type_and_an_unknown_one_is_warned_of),
        cmocka_unit_test(each_state_has_its_palette_and_still_turns_off_the_idle_one),
        cmocka_unit_test(a_palette_fades_in_and_out_in_its_own_times_and_scales_its_bones),
        cmocka_unit_test(weights_decide_which_emotions_come_up_and_each_lasts_a_cycle),
        cmocka_unit_test(an_emotion_drawn_twice_carries_straight_across_unless_told_to_dip),
        cmocka_unit_test(a_listening_demeanor_pauses_in_speech_and_comes_back_with_a_fresh_emotion),
        cmocka_unit_test(the_idle_demeanor_waits_for_the_mood_and_leaves_when_anything_takes_the_face),
        cmocka_unit_test(a_palette_replaces_the_mood_until_it_ends_or_adds_to_it),
        cmocka_unit_test(a_palette_does_not_double_the_mood_and_gives_way_to_an_emotion),
        cmocka_unit_test(a_mood_leaves_the_part_of_the_face_that_an_emote_uses),
        cmocka_unit_test(an_emotion_that_leaves_the_config_eases_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
