/* Barge-in, pauses, and what becomes of speech. */
#include "tests/unit/scene/sim.h"

#define LINE                                                                                                           \
    "<bml id='a'><speech id='s'>one two <sync id='m'/>three four</speech><head id='h' lexeme='NOD' start='0' "         \
    "end='3'/></bml>"

static Sim *speaking_until(double time)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, LINE);
    sim_run_until(sim, time);
    return sim;
}

TEST(an_interruption_cuts_the_sound_at_once_and_reports_the_finished_words)
{
    Sim *sim = speaking_until(1.3);
    sim_send(sim, "{'type':'interrupt'}");
    sim_finish(sim);
    const cJSON *stop = sim_last(sim, "speechStop", "a:s");
    assert_near(number_of(stop, "time"), 1.3, EXACT);
    assert_near(number_of(stop, "sentAt"), 1.3, EXACT);
    assert_string_equal(string_of(stop, "spoken"), "one two");
    assert_string_equal(string_of(stop, "lastWord"), "two");
    assert_int_equal(sim_count(sim, "speechStop", NULL), 1);
    assert_near(sim_time(sim, "a:h:end"), 1.3, EXACT);
    assert_int_equal(sim_count(sim, "progress", "a:h:relax"), 0);
    sim_destroy(sim);
}

TEST(an_interruption_at_the_word_lets_it_finish_and_the_next_line_waits_for_that)
{
    Sim *sim = speaking_until(1.3);
    sim_send(sim, "{'type':'interrupt','at':'word'}");
    sim_send(sim, "<bml id='b'><speech id='s'>sorry</speech></bml>");
    sim_finish(sim);
    assert_no_warning(sim);
    const cJSON *stop = sim_last(sim, "speechStop", "a:s");
    assert_near(number_of(stop, "time"), LEAD + 3 * WORD, EXACT);
    assert_near(number_of(stop, "sentAt"), 1.3, EXACT);
    assert_string_equal(string_of(stop, "lastWord"), "three");
    assert_int_equal(sim_count(sim, "speechStop", NULL), 1);
    assert_near(sim_time(sim, "a:end"), LEAD + 3 * WORD, EXACT);
    assert_near(sim_time(sim, "b:s:start"), LEAD + 3 * WORD, EXACT);
    sim_destroy(sim);
}

TEST(a_line_sent_in_the_tick_of_an_interruption_plays_whole_even_under_the_same_id)
{
    Sim *sim = speaking_until(1);
    sim_send(sim, "{'type':'interrupt'}");
    sim_send(sim, LINE);
    sim_finish(sim);
    assert_no_warning(sim);
    const cJSON *after_stop = sim_last(sim, "speechStop", NULL);
    while (after_stop != NULL && after_stop != sim_last(sim, "speech", "a:s"))
        after_stop = after_stop->next;
    assert_non_null(after_stop);
    assert_near(sim_time(sim, "a:s:end"), 1 + LEAD + 4 * WORD, EXACT);
    assert_string_equal(string_of(sim_last(sim, "progress", "a:end"), "reason"), "done");
    sim_destroy(sim);
}

TEST(a_block_can_interrupt_another_later_and_speak_from_that_moment)
{
    Sim *sim = speaking_until(0.5);
    sim_send(sim, "<bml id='b'><speech id='a' start='stop:start'>oh</speech><bmla:interrupt id='stop' target='a' "
                  "start='a:s:m'/></bml>");
    sim_finish(sim);
    assert_no_warning(sim);
    assert_string_equal(string_of(sim_last(sim, "speechStop", "a:s"), "spoken"), "one two");
    assert_near(sim_time(sim, "b:a:end"), LEAD + 3 * WORD, EXACT);
    sim_destroy(sim);
}

TEST(an_interrupt_can_spare_or_single_out_behaviors)
{
    static const char *const FORMS[] = {
        "<bml id='b'><bmla:interrupt id='i' target='a' include='s' start='a:s:m'/></bml>",
        "<bml id='b'><bmla:interrupt id='i' target='a' exclude='h' start='a:s:m'/></bml>",
        "<bml id='b'><bmlt:interrupt id='i' target='a'><bmlt:interruptspec behavior='s' "
        "interruptSync='m'/></bmlt:interrupt></bml>",
    };
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        Sim *sim = speaking_until(0.5);
        sim_send(sim, FORMS[i]);
        sim_finish(sim);
        assert_no_warning(sim);
        assert_near(sim_time(sim, "a:s:end"), LEAD + 2 * WORD, EXACT);
        assert_near(sim_time(sim, "a:h:end"), LEAD + 3, EXACT);
        assert_near(sim_predicted(sim, "a", "s", "end"), 2 * WORD, EXACT);
        assert_string_equal(string_of(sim_last(sim, "progress", "a:end"), "reason"), "done");
        sim_destroy(sim);
    }
}

static float jaw_of(const Sim *sim)
{
    const Face *face = scene_character(sim->scene, 0)->face;
    float weights[MOST_SHAPES];
    face_weights(face, FACE_SET_ARKIT, weights);
    int shape = 0;
    while (strcmp(face_shape_name(face, FACE_SET_ARKIT, shape), "jawOpen") != 0)
        shape++;
    return weights[shape];
}

TEST(a_pause_stops_mid_word_and_resumes_from_the_same_sample)
{
    Sim *sim = speaking_until(0.85);
    assert_true(jaw_of(sim) > 0.1F);
    sim_send(sim, "{'type':'pause'}");
    sim_send(sim, "<bml id='b' composition='APPEND'><speech id='s'>next</speech></bml>");
    sim_run_until(sim, 2.85);
    assert_near(number_of(sim_last(sim, "speechStop", "a:s"), "time"), 0.85, EXACT);
    assert_true(jaw_of(sim) < 0.02F);
    assert_int_equal(sim_count(sim, "progress", "a:s:m"), 0);
    sim_send(sim, "{'type':'resume'}");
    sim_finish(sim);
    assert_no_warning(sim);
    const cJSON *speech = sim_last(sim, "speech", "a:s");
    assert_near(number_of(speech, "from"), 0.85 - LEAD, EXACT);
    assert_near(number_of(speech, "time") + number_of(speech, "from"), 2.85, EXACT);
    assert_near(sim_time(sim, "a:s:m"), LEAD + 2 * WORD + 2, EXACT);
    assert_near(sim_predicted(sim, "a", "s", "m"), 2 * WORD + 2, EXACT);
    assert_near(sim_time(sim, "b:start"), LEAD + 3 + 2, EXACT);
    sim_destroy(sim);
}

TEST(interrupting_everything_also_ends_a_pause)
{
    Sim *sim = speaking_until(1);
    sim_send(sim, "{'type':'pause'}");
    sim_run_until(sim, 2);
    sim_send(sim, "{'type':'interrupt'}");
    sim_send(sim, "{'type':'say','block':'b','text':'again'}");
    sim_finish(sim);
    assert_int_equal(sim_count(sim, "speechStop", NULL), 1);
    assert_near(sim_time(sim, "a:end"), 2, EXACT);
    assert_near(sim_time(sim, "b:speech:end"), 2 + LEAD + WORD, EXACT);
    sim_destroy(sim);
}

TEST(a_block_interrupted_while_its_voice_works_ends_and_the_result_is_discarded)
{
    Sim *sim = sim_create(NULL);
    sim->hold_jobs = true;
    sim_send(sim, LINE);
    sim_run_until(sim, 0.5);
    sim_send(sim, "{'type':'interrupt'}");
    sim->hold_jobs = false;
    sim_finish(sim);
    assert_int_equal(sim_count(sim, "progress", NULL), 1);
    assert_int_equal(sim_count(sim, "speech", NULL), 0);
    assert_int_equal(sim->answered, 2);
    sim_destroy(sim);
}

TEST(a_voice_that_fails_costs_the_sound_alone)
{
    Sim *sim = sim_create(NULL);
    sim->voice_failure = "it crashed";
    sim_send(
        sim,
        "<bml id='a'><speech id='s'>one two <sync id='m'/>three</speech><head id='h' lexeme='NOD' start='s:m'/></bml>");
    sim_finish(sim);
    assert_contains(sim_warning(sim, "a:s", "CANNOT_CREATE_BEHAVIOR"), "it crashed");
    assert_int_equal(sim_count(sim, "speech", NULL), 0);
    assert_true(sim_time(sim, "a:h:start") > 0.3);
    sim_destroy(sim);
}

TEST(a_late_joiner_gets_the_line_in_progress)
{
    Sim *sim = speaking_until(1);
    MessageList missed = scene_catch_up(sim->scene);
    const Message *last = &missed.items[missed.count - 1];
    assert_int_equal(last->type, MESSAGE_SPEECH);
    assert_string_equal(last->id, "a:s");
    assert_near(last->time, LEAD, EXACT);
    sim_destroy(sim);
}

TEST(a_recorded_line_takes_its_words_and_marks_from_its_timing_file)
{
    static const char *const REQUESTS[] = {
        "", "<mark name='T0'/>good <mark name='T1'/><mark name='T2'/>bye<mark name='T3'/>"};
    for (size_t i = 0; i < COUNT_OF(REQUESTS); i++) {
        Sim *sim = sim_create(NULL);
        sim->timing_file =
            "<bml><speech id='sp1' start='0' end='0.2'><text><sync id='T0' time='0.2'/>good <sync id='T1' time='0.7'/>"
            "<sync id='T2' time='1.1'/>bye <sync id='T3' time='1.9'/></text></speech>"
            "<lips viseme='_' start='0' end='1.1'/><lips viseme='BMP' start='1.1' end='1.2'/><lips viseme='Aa' "
            "start='1.2' end='2.01'/></bml>";
        Text block = {0};
        text_printf(
            &block,
            "<act><bml id='a'><speech id='s' ref='line'>%s</speech><head id='h' type='nod' stroke='s:T2'/></bml></act>",
            REQUESTS[i]);
        sim_send(sim, block.bytes);
        sim_finish(sim);
        assert_no_warning(sim);
        assert_near(sim_predicted(sim, "a", "h", "stroke"), 1.1, EXACT);
        assert_near(sim_predicted(sim, "a", "s", "end"), 2, EXACT);
        const cJSON *speech = sim_last(sim, "speech", "a:s");
        assert_string_equal(string_of(cJSON_GetArrayItem(cJSON_GetObjectItem(speech, "words"), 1), "text"), "bye");
        assert_string_equal(string_of(cJSON_GetArrayItem(cJSON_GetObjectItem(speech, "phonemes"), 0), "name"), "M");
        text_free(&block);
        sim_destroy(sim);
    }
}

TEST(a_missing_recording_is_synthesised_with_a_warning)
{
    Sim *sim = sim_play("<bml id='a'><speech id='s' ref='line'>one two</speech></bml>");
    assert_contains(sim_warning(sim, "a:s", "CUSTOM_ATTRIBUTE_NOT_SUPPORTED"), "\"line\"");
    assert_near(sim_predicted(sim, "a", "s", "end"), 2 * WORD, EXACT);
    sim_destroy(sim);
}

TEST(a_volume_change_reaches_the_clients)
{
    Sim *sim = speaking_until(0.5);
    sim_send(sim,
             "<bml id='b'><bmla:parametervaluechange id='p' target='a:s' paramId='volume' start='a:s:m' end='a:s:end'>"
             "<bmla:trajectory type='linear' targetValue='25'/></bmla:parametervaluechange></bml>");
    sim_finish(sim);
    const cJSON *volume = sim_last(sim, "speechVolume", "a:s");
    assert_near(number_of(volume, "time"), LEAD + 2 * WORD, EXACT);
    assert_near(number_of(volume, "seconds"), 2 * WORD, EXACT);
    assert_near(number_of(volume, "volume"), 0.25, EXACT);
    sim_destroy(sim);
}

TEST(an_amount_change_shows_in_the_face)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, "<bml id='a'><faceFacs id='f' au='27' amount='0.8' start='0' end='6'/>"
                  "<bmla:parametervaluechange id='p' target='a:f' paramId='amount' start='2' end='3'>"
                  "<bmla:trajectory targetValue='0.2'/></bmla:parametervaluechange></bml>");
    sim_run_until(sim, 2);
    float before = jaw_of(sim);
    sim_run_until(sim, 4);
    assert_true(before > 0.4F);
    assert_near(jaw_of(sim) / before, 0.25, 0.03);
    sim_destroy(sim);
}

TEST(what_is_said_stays_text_in_both_kinds_of_feedback)
{
    Sim *sim = sim_play("{'type':'say','block':'<b&>','text':'`</text><head/> &amp;` \\\\ \\u00e9'}");
    assert_string_equal(string_of(sim_last(sim, "speech", NULL), "text"), "</text><head/> &amp; \\ \xC3\xA9");
    assert_contains(sim->xml.bytes, "<text>&lt;/text&gt;&lt;head/&gt; &amp;");
    assert_contains(sim->xml.bytes, "id=\"&lt;b&amp;&gt;:start\"");
    sim_destroy(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interruption_cuts_the_sound_at_once_and_reports_the_finished_words),
        cmocka_unit_test(an_interruption_at_the_word_lets_it_finish_and_the_next_line_waits_for_that),
        cmocka_unit_test(a_line_sent_in_the_tick_of_an_interruption_plays_whole_even_under_the_same_id),
        cmocka_unit_test(a_block_can_interrupt_another_later_and_speak_from_that_moment),
        cmocka_unit_test(an_interrupt_can_spare_or_single_out_behaviors),
        cmocka_unit_test(a_pause_stops_mid_word_and_resumes_from_the_same_sample),
        cmocka_unit_test(interrupting_everything_also_ends_a_pause),
        cmocka_unit_test(a_block_interrupted_while_its_voice_works_ends_and_the_result_is_discarded),
        cmocka_unit_test(a_voice_that_fails_costs_the_sound_alone),
        cmocka_unit_test(a_late_joiner_gets_the_line_in_progress),
        cmocka_unit_test(a_recorded_line_takes_its_words_and_marks_from_its_timing_file),
        cmocka_unit_test(a_missing_recording_is_synthesised_with_a_warning),
        cmocka_unit_test(a_volume_change_reaches_the_clients),
        cmocka_unit_test(an_amount_change_shows_in_the_face),
        cmocka_unit_test(what_is_said_stays_text_in_both_kinds_of_feedback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
