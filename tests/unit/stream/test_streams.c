/* Lines that arrive in chunks. */
#include "tests/unit/stream/chunks.h"

#define NO_BREATH "{'stream':{'breath':0}}"
#define MORE ",'more':true"

static void assert_part(const Show *show, int index, const char *text, double time)
{
    const cJSON *speech = nth_speech(show, index);
    assert_string_equal(string_of(speech, "id"), "b:speech");
    assert_string_equal(string_of(speech, "text"), text);
    assert_near(number_of(speech, "part"), index, 0);
    assert_near(number_of(speech, "time"), time, EXACT);
}

static void finish(Show *show)
{
    show_finish(show);
    assert_int_equal(show->answered, show->requests);
    assert_int_equal(show->finished, show->requests);
    show_destroy(show);
}

/* Three parts of two words each, and still open. */
static Show *speaking_until(double time)
{
    Show *show = show_create(NO_BREATH);
    chunk_say(show, "one two, three four. five six. sev", true);
    show_run_until(show, time);
    return show;
}

TEST(speech_starts_at_the_first_clause_and_goes_on_with_no_gap)
{
    Show *show = show_create(NO_BREATH);
    chunk_say(show, "Well the", true);
    show_run_until(show, 0.2);
    assert_int_equal(show->answered, 1);
    chunk_say(show, "n, **pi** is 3", true);
    show_run_until(show, 0.5);
    assert_part(show, 0, "Well then,", 0.2 + LEAD);
    assert_true(isinf(show_predicted(show, "b", "speech", "end")));
    assert_true(isinf(number_of(show_last(show, "prediction", "b"), "end")));
    assert_true(shown_weight(show, FACE_SET_ARKIT, "jawOpen") > 0.2F);
    chunk_say(show, ".", true);
    show_run_until(show, 1);
    chunk_say(show, "14. Bye", false);
    show_run_until(show, 1.1);
    assert_near(show_predicted(show, "b", "speech", "end"), 6 * WORD, EXACT);
    assert_int_equal(show->finished, 2);
    for (; scene_next_tick(show->scene) < 190; show_step(show))
        assert_true(shown_weight(show, FACE_SET_ARKIT, "jawOpen") > 0.2F);
    show_finish(show);
    assert_part(show, 1, "pi is 3.14.", 0.3 + 2 * WORD);
    assert_part(show, 2, "Bye", 0.3 + 5 * WORD);
    assert_near(number_of(nth_speech(show, 2), "sentAt"), 0.3 + 5 * WORD - LEAD, EXACT);
    assert_near(show_time(show, "b:end"), 0.3 + 6 * WORD, EXACT);
    assert_int_equal(show_count(show, "progress", NULL), 4);
    assert_int_equal(show_count(show, "speechStop", NULL), 0);
    assert_no_warning(show);
    finish(show);
}

TEST(a_part_opens_with_the_pause_that_the_last_one_called_for)
{
    Show *show = show_create("{'stream':{'breath':0.2}}");
    chunk_say(show, "a, ", true);
    chunk_say(show, "b. c", false);
    show_finish(show);
    const double pauses[] = {0, 0.1, 0.2};
    for (int i = 0; i < 3; i++)
        assert_near(number_of(cJSON_GetObjectItem(nth_speech(show, i), "words")->child, "start"), pauses[i], EXACT);
    finish(show);
}

TEST(a_late_clause_plays_when_it_comes_and_a_stalled_one_is_not_held_back)
{
    Show *show = show_create("{'stream':{'breath':0,'patience':0.5}}");
    chunk_say(show, "Wait.", true);
    show_run_until(show, 3);
    assert_part(show, 0, "Wait.", 0.5 + TICK_TIME + LEAD);
    assert_true(scene_character(show->scene, 0)->speaking);
    assert_near(shown_weight(show, FACE_SET_ARKIT, "jawOpen"), 0, 0);
    chunk_say(show, " Found", false);
    show_finish(show);
    assert_part(show, 1, "Found", 3 + LEAD);
    assert_near(show_time(show, "b:end"), 3 + LEAD + WORD, EXACT);
    finish(show);
}

TEST(appended_blocks_wait_for_an_open_line_and_other_speech_cannot_cut_in)
{
    Show *show = speaking_until(1);
    show_send(show, "{'type':'say','block':'next','text':'after'}");
    show_send(show, "<bml id='rude'><speech id='s'>now</speech></bml>");
    show_run_until(show, 5);
    show_warning(show, "rude:s", "IMPOSSIBLE_TO_SCHEDULE");
    assert_true(isinf(number_of(show_last(show, "prediction", "next"), "start")));
    show_send(show, "{'type':'say','block':'b'}");
    show_finish(show);
    assert_near(show_time(show, "b:end"), 5 + LEAD + WORD, EXACT);
    assert_near(show_time(show, "next:speech:start"), 5 + LEAD + WORD, EXACT);
    finish(show);
}

TEST(a_streamed_line_waits_its_turn)
{
    Show *show = show_create(NO_BREATH);
    show_send(show, "<bml id='a'><wait id='w' duration='2'/></bml>");
    chunk_say(show, "one, two", true);
    show_run_until(show, 1);
    chunk_say(show, "", false);
    show_finish(show);
    assert_part(show, 0, "one,", 2);
    assert_part(show, 1, "two", 2 + WORD);
    finish(show);
}

TEST(an_interruption_reports_the_words_of_all_parts_and_later_chunks_are_discarded)
{
    Show *show = speaking_until(2.05);
    show_send(show, "{'type':'interrupt'}");
    chunk_say(show, "en. eight. ", true);
    show_run_until(show, 3);
    chunk_say(show, "nine.", false);
    show_run_until(show, 4);
    const cJSON *stop = show_last(show, "speechStop", "b:speech");
    assert_near(number_of(stop, "time"), 2.05, EXACT);
    assert_string_equal(string_of(stop, "spoken"), "one two, three");
    assert_string_equal(string_of(stop, "lastWord"), "three");
    assert_int_equal(show_count(show, "speechStop", NULL), 1);
    assert_int_equal(show_count(show, "speech", NULL), 3);
    assert_int_equal(show_count(show, "progress", "b:end"), 1);
    assert_near(shown_weight(show, FACE_SET_ARKIT, "jawOpen"), 0, 0);

    chunk_say(show, "afresh", false);
    show_finish(show);
    assert_string_equal(string_of(nth_speech(show, 3), "text"), "afresh");
    assert_no_warning(show);
    finish(show);
}

TEST(an_interruption_at_the_word_or_between_parts_is_told_once)
{
    const double times[] = {1.3, 4}, stops[] = {LEAD + 3 * WORD, 4};
    const char *const spoken[] = {"one two, three", "one two, three four. five six."};
    for (int i = 0; i < 2; i++) {
        Show *show = speaking_until(times[i]);
        show_send(show, "{'type':'interrupt','at':'word'}");
        show_finish(show);
        assert_int_equal(show_count(show, "speechStop", NULL), 1);
        assert_string_equal(string_of(show_last(show, "speechStop", NULL), "spoken"), spoken[i]);
        assert_near(show_time(show, "b:end"), stops[i], EXACT);
        finish(show);
    }
}

TEST(the_id_of_an_abandoned_line_is_free_after_the_timeout)
{
    Show *show = speaking_until(0.5);
    show_send(show, "{'type':'interrupt'}");
    show_run_until(show, 16);
    chunk_say(show, "again", false);
    show_finish(show);
    assert_string_equal(string_of(show_last(show, "speech", NULL), "text"), "again");
    finish(show);
}

TEST(a_pause_holds_every_part_and_each_resumes_where_it_was)
{
    Show *show = speaking_until(1.05);
    show_send(show, "{'type':'pause'}");
    show_run_until(show, 2);
    chunk_say(show, "en", false);
    show_run_until(show, 3.05);
    assert_int_equal(show_count(show, "speechStop", NULL), 1);
    assert_int_equal(show_count(show, "speech", NULL), 2);
    show_send(show, "{'type':'resume'}");
    show_finish(show);
    assert_near(number_of(nth_speech(show, 2), "from"), 0.95, EXACT);
    for (int part = 0; part < 4; part++) {
        assert_near(number_of(nth_speech(show, 2 + part), "part"), part, 0);
        assert_near(number_of(nth_speech(show, 2 + part), "time"), 2 + LEAD + part * 2 * WORD, EXACT);
    }
    assert_near(show_time(show, "b:end"), 2 + LEAD + 7 * WORD, EXACT);
    finish(show);
}

TEST(a_late_joiner_gets_the_parts_that_are_announced)
{
    Show *show = speaking_until(2.05);
    MessageList missed = scene_catch_up(show->scene);
    assert_int_equal(missed.items[missed.count - 3].type, MESSAGE_TARGET);
    assert_int_equal(missed.items[missed.count - 2].part, 1);
    assert_int_equal(missed.items[missed.count - 1].part, 2);
    show_destroy(show);
}

TEST(a_line_that_is_never_closed_says_what_it_has_and_ends_with_a_warning)
{
    Show *show = show_create("{'stream':{'timeout':2}}");
    chunk_say(show, "left *hang", true);
    show_finish(show);
    assert_contains(show_warning(show, "b:speech", "TIMED_OUT"), "2 s (stream.timeout)");
    assert_part(show, 0, "left hang", 2 + TICK_TIME + LEAD);
    assert_string_equal(string_of(show_last(show, "progress", "b:end"), "reason"), "done");
    finish(show);
}

TEST(an_empty_reply_still_ends)
{
    const char *const replies[] = {"", "**\n\n---\n"};
    for (size_t i = 0; i < COUNT_OF(replies); i++) {
        Show *show = show_create(NULL);
        chunk_say(show, replies[i], true);
        show_run_until(show, 1);
        chunk_say(show, "", false);
        show_finish(show);
        assert_near(show_time(show, "b:end"), 1, EXACT);
        assert_int_equal(show_count(show, "speech", NULL), 0);
        assert_no_warning(show);
        finish(show);
    }
}

TEST(markdown_is_not_read_in_a_whole_line_either)
{
    Show *show = show_play("{'type':'say','text':'## Hi\\n- **a** [b](http://c)'}");
    assert_string_equal(string_of(nth_speech(show, 0), "text"), "Hi. a b");
    finish(show);
}

TEST(a_tag_that_is_split_across_tokens_is_shown_through_the_parts_and_never_spoken)
{
    Show *show = show_create(NO_BREATH);
    const char *const tokens[] = {"[hap", "py:0.", "9]one two, ", "three four. ", "[sad]"};
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        chunk_say(show, tokens[i], i + 1 < COUNT_OF(tokens));
        show_step(show);
    }
    for (show_run_until(show, 0.9); scene_next_tick(show->scene) < 120; show_step(show))
        assert_true(shown_weight(show, FACE_SET_ARKIT, "mouthSmileLeft") > 0.3F);
    show_run_until(show, 4);
    assert_true(shown_weight(show, FACE_SET_ARKIT, "mouthFrownLeft") > 0.05F);
    assert_string_equal(string_of(nth_speech(show, 0), "text"), "one two,");
    assert_no_warning(show);
    finish(show);
}

TEST(a_voice_that_fails_loses_its_clause_alone)
{
    Show *show = show_create(NO_BREATH);
    show->voice_failure = "it is hoarse";
    chunk_say(show, "lost, ", true);
    show_run_until(show, 1);
    show->voice_failure = NULL;
    chunk_say(show, "heard", false);
    show_finish(show);
    assert_contains(show_warning(show, "b:speech", "CANNOT_CREATE_BEHAVIOR"), "it is hoarse");
    assert_part(show, 0, "heard", 1 + LEAD);
    finish(show);
}

TEST(a_line_is_closed_at_the_limit_of_its_text_and_its_voice_is_asked_for_little_at_a_time)
{
    Show *show = show_create("{'limits':{'textBytes':40}}");
    show->hold_jobs = true;
    for (int i = 0; i < 20; i++)
        chunk_say(show, "Go. ", true);
    show_run_until(show, 1);
    assert_int_equal(show->held.count, 3);
    show->hold_jobs = false;
    show_finish(show);
    assert_contains(show_warning(show, "b:speech", "LIMIT_EXCEEDED"), "limits.textBytes");
    assert_int_equal(show_count(show, "speech", NULL), 10);
    finish(show);
}

TEST(audio_that_comes_unevenly_is_buffered_joined_and_played_with_no_gap)
{
    Show *show = show_create(NULL);
    Random random = {3};
    for (int chunk = 0; chunk < 100; chunk++) {
        show_run_until(show, chunk * 0.02 + (chunk > 0 ? random_range(&random, 0, 0.08F) : 0));
        chunk_audio(show, &(Tone){0.02, 0.3}, 1, chunk < 99 ? MORE : "");
        assert_true(chunk < 20 || shown_weight(show, FACE_SET_ARKIT, "jawOpen") > 0.3F);
    }
    show_finish(show);
    assert_true(show_time(show, "b:start") < 0.1 + LEAD + TICK_TIME);
    assert_near(show_time(show, "b:end") - show_time(show, "b:start"), 2, EXACT);
    assert_in_range(show_count(show, "speech", NULL), 2, 40);
    assert_no_warning(show);
    finish(show);
}

TEST(after_a_gap_audio_is_buffered_again)
{
    Show *show = show_create("{'stream':{'buffer':0.3}}");
    chunk_audio(show, &(Tone){0.2, 0.3}, 1, MORE);
    show_run_until(show, 2);
    chunk_audio(show, &(Tone){0.2, 0.3}, 1, MORE);
    show_run_until(show, 3);
    assert_part(show, 0, "", 0.3 + LEAD);
    assert_part(show, 1, "", 2.3 + LEAD);
    show_send(show, "{'type':'audio','block':'b'}");
    show_finish(show);
    assert_near(show_time(show, "b:end"), 3, EXACT);
    finish(show);
}

TEST(silent_audio_moves_the_lips_within_a_tenth_of_a_second_and_reaches_no_one)
{
    Show *show = show_create(NULL);
    chunk_audio(show, &(Tone){0.5, 0.3}, 1, MORE ",'silent':true");
    show_run_until(show, 0.1);
    assert_true(shown_weight(show, FACE_SET_ARKIT, "jawOpen") > 0.15F);
    show_send(show, "{'type':'interrupt'}");
    show_finish(show);
    assert_int_equal(show_count(show, "speech", NULL) + show_count(show, "speechStop", NULL), 0);
    finish(show);
}

TEST(chunks_that_pile_up_without_end_close_their_line)
{
    Show *show = show_create(NULL);
    for (int chunk = 0; chunk < 8200; chunk++)
        chunk_audio(show, &(Tone){1.0 / TONE_RATE, 0.3}, 1, MORE);
    show_finish(show);
    assert_contains(show_warning(show, "b:speech", "LIMIT_EXCEEDED"), "8192 chunks");
    assert_near(show_time(show, "b:end"), LEAD + 8192.0 / TONE_RATE, EXACT);
    finish(show);
}

TEST(a_bad_chunk_is_refused_and_its_line_goes_on)
{
    static const char *const BAD[][2] = {
        {"{'type':'audio','block':'b','rate':8000,'pcm':'AA*A'}", "not base64"},
        {"{'type':'audio','block':'b','rate':8000,'pcm':'AAAA'}", "3 bytes"},
        {"{'type':'audio','block':'b','pcm':'AAA='}", "rate"},
        {"{'type':'audio','block':'b','rate':100,'pcm':'AAA='}", "rate"},
        {"{'type':'say','text':'a','more':true}", "block"},
        {"{'type':'say','block':'b','text':'a'}", "opened by \"audio\""},
    };
    Show *show = show_create(NULL);
    chunk_audio(show, &(Tone){1, 0.3}, 1, MORE);
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        show_send(show, BAD[i][0]);
        show_step(show);
        assert_contains(string_of(show_last(show, "warning", NULL), "message"), BAD[i][1]);
        assert_int_equal(show->refused, i + 1);
    }
    chunk_audio(show, &(Tone){1, 0.3}, 1, "");
    finish(show);
}

TEST(whatever_happens_to_streams_each_request_finishes_and_no_two_parts_overlap)
{
    static const char *const EVENTS[] = {"{'type':'pause'}",
                                         "{'type':'resume'}",
                                         "{'type':'resume'}",
                                         "{'type':'interrupt'}",
                                         "{'type':'interrupt','at':'word'}",
                                         "{'type':'remove'}",
                                         "{'type':'say','block':'c','text':'so, then. ','more':true}",
                                         "{'type':'say','block':'c'}",
                                         "<bml composition='REPLACE'><speech id='s'>no</speech></bml>"};
    for (uint64_t seed = 1; seed <= 30; seed++) {
        Show *show = show_create("{'stream':{'timeout':1}}");
        Random random = {seed};
        for (int step = 0; step < 40; step++) {
            size_t pick = random_next(&random) % (3 * COUNT_OF(EVENTS));
            bool more = pick % 5 != 0;
            show->hold_jobs = pick % 4 == 0;
            if (pick < COUNT_OF(EVENTS))
                show_send(show, EVENTS[pick]);
            else if (seed % 2 == 0)
                chunk_say(show, "go on, ", more);
            else
                chunk_audio(show, &(Tone){0.01 * (double)pick, 0.3}, 1, more ? MORE : "");
            show_run_until(show, (double)scene_next_tick(show->scene) * TICK_TIME + random_range(&random, 0, 0.3F));
        }
        show->hold_jobs = false;
        show_send(show, "{'type':'resume'}");
        show_finish(show);
        double free_from = 0;
        for (const cJSON *message = show->messages->child; message != NULL; message = message->next) {
            const cJSON *words = cJSON_GetObjectItem(message, "words");
            double time = number_of(message, "time");
            if (strcmp(string_of(message, "type"), "speechStop") == 0)
                free_from = fmin(free_from, time);
            if (cJSON_GetArraySize(words) == 0)
                continue;
            assert_true(time + fmax(number_of(message, "from"), 0) >= free_from - TICK_TIME - EXACT);
            free_from = time + number_of(words->child->prev, "end");
        }
        finish(show);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(speech_starts_at_the_first_clause_and_goes_on_with_no_gap),
        cmocka_unit_test(a_part_opens_with_the_pause_that_the_last_one_called_for),
        cmocka_unit_test(a_late_clause_plays_when_it_comes_and_a_stalled_one_is_not_held_back),
        cmocka_unit_test(appended_blocks_wait_for_an_open_line_and_other_speech_cannot_cut_in),
        cmocka_unit_test(a_streamed_line_waits_its_turn),
        cmocka_unit_test(an_interruption_reports_the_words_of_all_parts_and_later_chunks_are_discarded),
        cmocka_unit_test(an_interruption_at_the_word_or_between_parts_is_told_once),
        cmocka_unit_test(the_id_of_an_abandoned_line_is_free_after_the_timeout),
        cmocka_unit_test(a_pause_holds_every_part_and_each_resumes_where_it_was),
        cmocka_unit_test(a_late_joiner_gets_the_parts_that_are_announced),
        cmocka_unit_test(a_line_that_is_never_closed_says_what_it_has_and_ends_with_a_warning),
        cmocka_unit_test(an_empty_reply_still_ends),
        cmocka_unit_test(markdown_is_not_read_in_a_whole_line_either),
        cmocka_unit_test(a_tag_that_is_split_across_tokens_is_shown_through_the_parts_and_never_spoken),
        cmocka_unit_test(a_voice_that_fails_loses_its_clause_alone),
        cmocka_unit_test(a_line_is_closed_at_the_limit_of_its_text_and_its_voice_is_asked_for_little_at_a_time),
        cmocka_unit_test(audio_that_comes_unevenly_is_buffered_joined_and_played_with_no_gap),
        cmocka_unit_test(after_a_gap_audio_is_buffered_again),
        cmocka_unit_test(silent_audio_moves_the_lips_within_a_tenth_of_a_second_and_reaches_no_one),
        cmocka_unit_test(chunks_that_pile_up_without_end_close_their_line),
        cmocka_unit_test(a_bad_chunk_is_refused_and_its_line_goes_on),
        cmocka_unit_test(whatever_happens_to_streams_each_request_finishes_and_no_two_parts_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
