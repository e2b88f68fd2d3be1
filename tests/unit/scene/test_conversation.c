/* Barge-in, pauses, and what becomes of speech. */
#include "tests/unit/scene/show.h"

#define LINE                                                                                                           \
    "<bml id='a'><speech id='s'>one two <sync id='m'/>three four</speech><head id='h' lexeme='NOD' start='0' "         \
    "end='3'/></bml>"

static Show *speaking_until(double time)
{
    Show *show = show_create(NULL);
    show_send(show, LINE);
    show_run_until(show, time);
    return show;
}

TEST(an_interruption_cuts_the_sound_at_once_and_reports_the_finished_words)
{
    Show *show = speaking_until(1.3);
    show_send(show, "{'type':'interrupt'}");
    show_finish(show);
    const cJSON *stop = show_last(show, "speechStop", "a:s");
    assert_near(number_of(stop, "time"), 1.3, EXACT);
    assert_near(number_of(stop, "sentAt"), 1.3, EXACT);
    assert_string_equal(string_of(stop, "spoken"), "one two");
    assert_string_equal(string_of(stop, "lastWord"), "two");
    assert_int_equal(show_count(show, "speechStop", NULL), 1);
    assert_near(show_time(show, "a:h:end"), 1.3, EXACT);
    assert_int_equal(show_count(show, "progress", "a:h:relax"), 0);
    show_destroy(show);
}

TEST(an_interruption_at_the_word_lets_it_finish_and_the_next_line_waits_for_that)
{
    Show *show = speaking_until(1.3);
    show_send(show, "{'type':'interrupt','at':'word'}");
    show_send(show, "<bml id='b'><speech id='s'>sorry</speech></bml>");
    show_finish(show);
    assert_no_warning(show);
    const cJSON *stop = show_last(show, "speechStop", "a:s");
    assert_near(number_of(stop, "time"), LEAD + 3 * WORD, EXACT);
    assert_near(number_of(stop, "sentAt"), 1.3, EXACT);
    assert_string_equal(string_of(stop, "lastWord"), "three");
    assert_int_equal(show_count(show, "speechStop", NULL), 1);
    assert_near(show_time(show, "a:end"), LEAD + 3 * WORD, EXACT);
    assert_near(show_time(show, "b:s:start"), LEAD + 3 * WORD, EXACT);
    show_destroy(show);
}

TEST(a_line_sent_in_the_tick_of_an_interruption_plays_whole_even_under_the_same_id)
{
    Show *show = speaking_until(1);
    show_send(show, "{'type':'interrupt'}");
    show_send(show, LINE);
    show_finish(show);
    assert_no_warning(show);
    const cJSON *after_stop = show_last(show, "speechStop", NULL);
    while (after_stop != NULL && after_stop != show_last(show, "speech", "a:s"))
        after_stop = after_stop->next;
    assert_non_null(after_stop);
    assert_near(show_time(show, "a:s:end"), 1 + LEAD + 4 * WORD, EXACT);
    assert_string_equal(string_of(show_last(show, "progress", "a:end"), "reason"), "done");
    show_destroy(show);
}

TEST(a_block_can_interrupt_another_later_and_speak_from_that_moment)
{
    Show *show = speaking_until(0.5);
    show_send(show, "<bml id='b'><speech id='a' start='stop:start'>oh</speech><bmla:interrupt id='stop' target='a' "
                    "start='a:s:m'/></bml>");
    show_finish(show);
    assert_no_warning(show);
    assert_string_equal(string_of(show_last(show, "speechStop", "a:s"), "spoken"), "one two");
    assert_near(show_time(show, "b:a:end"), LEAD + 3 * WORD, EXACT);
    show_destroy(show);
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
        Show *show = speaking_until(0.5);
        show_send(show, FORMS[i]);
        show_finish(show);
        assert_no_warning(show);
        assert_near(show_time(show, "a:s:end"), LEAD + 2 * WORD, EXACT);
        assert_near(show_time(show, "a:h:end"), LEAD + 3, EXACT);
        assert_near(show_predicted(show, "a", "s", "end"), 2 * WORD, EXACT);
        assert_string_equal(string_of(show_last(show, "progress", "a:end"), "reason"), "done");
        show_destroy(show);
    }
}

static float jaw_of(const Show *show)
{
    const Face *face = scene_character(show->scene, 0)->face;
    float weights[MOST_SHAPES];
    face_weights(face, FACE_SET_ARKIT, weights);
    int shape = 0;
    while (strcmp(face_shape_name(face, FACE_SET_ARKIT, shape), "jawOpen") != 0)
        shape++;
    return weights[shape];
}

TEST(a_pause_stops_mid_word_and_resumes_from_the_same_sample)
{
    Show *show = speaking_until(0.85);
    assert_true(jaw_of(show) > 0.1F);
    show_send(show, "{'type':'pause'}");
    show_send(show, "<bml id='b' composition='APPEND'><speech id='s'>next</speech></bml>");
    show_run_until(show, 2.85);
    assert_near(number_of(show_last(show, "speechStop", "a:s"), "time"), 0.85, EXACT);
    assert_true(jaw_of(show) < 0.02F);
    assert_int_equal(show_count(show, "progress", "a:s:m"), 0);
    show_send(show, "{'type':'resume'}");
    show_finish(show);
    assert_no_warning(show);
    const cJSON *speech = show_last(show, "speech", "a:s");
    assert_near(number_of(speech, "from"), 0.85 - LEAD, EXACT);
    assert_near(number_of(speech, "time") + number_of(speech, "from"), 2.85, EXACT);
    assert_near(show_time(show, "a:s:m"), LEAD + 2 * WORD + 2, EXACT);
    assert_near(show_predicted(show, "a", "s", "m"), 2 * WORD + 2, EXACT);
    assert_near(show_time(show, "b:start"), LEAD + 3 + 2, EXACT);
    show_destroy(show);
}

TEST(interrupting_everything_also_ends_a_pause)
{
    Show *show = speaking_until(1);
    show_send(show, "{'type':'pause'}");
    show_run_until(show, 2);
    show_send(show, "{'type':'interrupt'}");
    show_send(show, "{'type':'say','block':'b','text':'again'}");
    show_finish(show);
    assert_int_equal(show_count(show, "speechStop", NULL), 1);
    assert_near(show_time(show, "a:end"), 2, EXACT);
    assert_near(show_time(show, "b:speech:end"), 2 + LEAD + WORD, EXACT);
    show_destroy(show);
}

TEST(a_block_interrupted_while_its_voice_works_ends_and_the_result_is_discarded)
{
    Show *show = show_create(NULL);
    show->hold_jobs = true;
    show_send(show, LINE);
    show_run_until(show, 0.5);
    show_send(show, "{'type':'interrupt'}");
    show->hold_jobs = false;
    show_finish(show);
    assert_int_equal(show_count(show, "progress", NULL), 1);
    assert_int_equal(show_count(show, "speech", NULL), 0);
    assert_int_equal(show->answered, 2);
    show_destroy(show);
}

TEST(a_voice_that_fails_costs_the_sound_alone)
{
    Show *show = show_create(NULL);
    show->voice_failure = "it crashed";
    show_send(
        show,
        "<bml id='a'><speech id='s'>one two <sync id='m'/>three</speech><head id='h' lexeme='NOD' start='s:m'/></bml>");
    show_finish(show);
    assert_contains(show_warning(show, "a:s", "CANNOT_CREATE_BEHAVIOR"), "it crashed");
    assert_int_equal(show_count(show, "speech", NULL), 0);
    assert_true(show_time(show, "a:h:start") > 0.3);
    show_destroy(show);
}

TEST(a_late_joiner_gets_the_line_in_progress)
{
    Show *show = speaking_until(1);
    MessageList missed = scene_catch_up(show->scene);
    const Message *last = &missed.items[missed.count - 1];
    assert_int_equal(last->type, MESSAGE_SPEECH);
    assert_string_equal(last->id, "a:s");
    assert_near(last->time, LEAD, EXACT);
    show_destroy(show);
}

TEST(a_recorded_line_takes_its_words_and_marks_from_its_timing_file)
{
    static const char *const REQUESTS[] = {
        "", "<mark name='T0'/>good <mark name='T1'/><mark name='T2'/>bye<mark name='T3'/>"};
    for (size_t i = 0; i < COUNT_OF(REQUESTS); i++) {
        Show *show = show_create(NULL);
        show->timing_file =
            "<bml><speech id='sp1' start='0' end='0.2'><text><sync id='T0' time='0.2'/>good <sync id='T1' time='0.7'/>"
            "<sync id='T2' time='1.1'/>bye <sync id='T3' time='1.9'/></text></speech>"
            "<lips viseme='_' start='0' end='1.1'/><lips viseme='BMP' start='1.1' end='1.2'/><lips viseme='Aa' "
            "start='1.2' end='2.01'/></bml>";
        Text block = {0};
        text_printf(
            &block,
            "<act><bml id='a'><speech id='s' ref='line'>%s</speech><head id='h' type='nod' stroke='s:T2'/></bml></act>",
            REQUESTS[i]);
        show_send(show, block.bytes);
        show_finish(show);
        assert_no_warning(show);
        assert_near(show_predicted(show, "a", "h", "stroke"), 1.1, EXACT);
        assert_near(show_predicted(show, "a", "s", "end"), 2, EXACT);
        const cJSON *speech = show_last(show, "speech", "a:s");
        assert_string_equal(string_of(cJSON_GetArrayItem(cJSON_GetObjectItem(speech, "words"), 1), "text"), "bye");
        assert_string_equal(string_of(cJSON_GetArrayItem(cJSON_GetObjectItem(speech, "phonemes"), 0), "name"), "M");
        text_free(&block);
        show_destroy(show);
    }
}

TEST(a_missing_recording_is_synthesised_with_a_warning)
{
    Show *show = show_play("<bml id='a'><speech id='s' ref='line'>one two</speech></bml>");
    assert_contains(show_warning(show, "a:s", "CUSTOM_ATTRIBUTE_NOT_SUPPORTED"), "\"line\"");
    assert_near(show_predicted(show, "a", "s", "end"), 2 * WORD, EXACT);
    show_destroy(show);
}

TEST(a_volume_change_reaches_the_clients)
{
    Show *show = speaking_until(0.5);
    show_send(show,
              "<bml id='b'><bmla:parametervaluechange id='p' target='a:s' paramId='volume' start='a:s:m' end='a:s:end'>"
              "<bmla:trajectory type='linear' targetValue='25'/></bmla:parametervaluechange></bml>");
    show_finish(show);
    const cJSON *volume = show_last(show, "speechVolume", "a:s");
    assert_near(number_of(volume, "time"), LEAD + 2 * WORD, EXACT);
    assert_near(number_of(volume, "seconds"), 2 * WORD, EXACT);
    assert_near(number_of(volume, "volume"), 0.25, EXACT);
    show_destroy(show);
}

TEST(an_amount_change_shows_in_the_face)
{
    Show *show = show_create(NULL);
    show_send(show, "<bml id='a'><faceFacs id='f' au='27' amount='0.8' start='0' end='6'/>"
                    "<bmla:parametervaluechange id='p' target='a:f' paramId='amount' start='2' end='3'>"
                    "<bmla:trajectory targetValue='0.2'/></bmla:parametervaluechange></bml>");
    show_run_until(show, 2);
    float before = jaw_of(show);
    show_run_until(show, 4);
    assert_true(before > 0.4F);
    assert_near(jaw_of(show) / before, 0.25, 0.03);
    show_destroy(show);
}

TEST(what_is_said_stays_text_in_both_kinds_of_feedback)
{
    Show *show = show_play("{'type':'say','block':'<b&>','text':'</text><head/> &amp; \\\\ \\u00e9'}");
    assert_string_equal(string_of(show_last(show, "speech", NULL), "text"), "</text><head/> &amp; \\ \xC3\xA9");
    assert_contains(show->xml.bytes, "<text>&lt;/text&gt;&lt;head/&gt; &amp;");
    assert_contains(show->xml.bytes, "id=\"&lt;b&amp;&gt;:start\"");
    show_destroy(show);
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
