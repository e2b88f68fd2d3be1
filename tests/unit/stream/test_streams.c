/* Lines that arrive in chunks. */
#include "tests/unit/stream/chunks.h"

#define NO_BREATH "{'stream':{'breath':0}}"
#define MORE ",'more':true"

static void assert_part(const Sim *sim, int index, const char *text, double time)
{
    const cJSON *speech = nth_speech(sim, index);
    assert_string_equal(string_of(speech, "id"), "b:speech");
    assert_string_equal(string_of(speech, "text"), text);
    assert_near(number_of(speech, "part"), index, 0);
    assert_near(number_of(speech, "time"), time, EXACT);
}

static void finish(Sim *sim)
{
    sim_finish(sim);
    assert_int_equal(sim->answered, sim->requests);
    assert_int_equal(sim->finished, sim->requests);
    sim_destroy(sim);
}

/* Three parts of two words each, and still open. */
static Sim *speaking_until(double time)
{
    Sim *sim = sim_create(NO_BREATH);
    chunk_say(sim, "one two, three four. five six. sev", true);
    sim_run_until(sim, time);
    return sim;
}

TEST(speech_starts_at_the_first_clause_and_goes_on_with_no_gap)
{
    Sim *sim = sim_create(NO_BREATH);
    chunk_say(sim, "Well the", true);
    sim_run_until(sim, 0.2);
    assert_int_equal(sim->answered, 1);
    chunk_say(sim, "n, **pi** is 3", true);
    sim_run_until(sim, 0.5);
    assert_part(sim, 0, "Well then,", 0.2 + LEAD);
    assert_true(isinf(sim_predicted(sim, "b", "speech", "end")));
    assert_true(isinf(number_of(sim_last(sim, "prediction", "b"), "end")));
    assert_true(shown_weight(sim, FACE_SET_ARKIT, "jawOpen") > 0.2F);
    chunk_say(sim, ".", true);
    sim_run_until(sim, 1);
    chunk_say(sim, "14. Bye", false);
    sim_run_until(sim, 1.1);
    assert_near(sim_predicted(sim, "b", "speech", "end"), 6 * WORD, EXACT);
    assert_int_equal(sim->finished, 2);
    for (; scene_next_tick(sim->scene) < 190; sim_step(sim))
        assert_true(shown_weight(sim, FACE_SET_ARKIT, "jawOpen") > 0.2F);
    sim_finish(sim);
    assert_part(sim, 1, "pi is 3.14.", 0.3 + 2 * WORD);
    assert_part(sim, 2, "Bye", 0.3 + 5 * WORD);
    assert_near(number_of(nth_speech(sim, 2), "sentAt"), 0.3 + 5 * WORD - LEAD, EXACT);
    assert_near(sim_time(sim, "b:end"), 0.3 + 6 * WORD, EXACT);
    assert_int_equal(sim_count(sim, "progress", NULL), 4);
    assert_int_equal(sim_count(sim, "speechStop", NULL), 0);
    assert_no_warning(sim);
    finish(sim);
}

TEST(a_part_opens_with_the_pause_that_the_last_one_called_for)
{
    Sim *sim = sim_create("{'stream':{'breath':0.2}}");
    chunk_say(sim, "a, ", true);
    chunk_say(sim, "b. c", false);
    sim_finish(sim);
    const double pauses[] = {0, 0.1, 0.2};
    for (int i = 0; i < 3; i++)
        assert_near(number_of(cJSON_GetObjectItem(nth_speech(sim, i), "words")->child, "start"), pauses[i], EXACT);
    finish(sim);
}

TEST(a_late_clause_plays_when_it_comes_and_a_stalled_one_is_not_held_back)
{
    Sim *sim = sim_create("{'stream':{'breath':0,'patience':0.5}}");
    chunk_say(sim, "Wait.", true);
    sim_run_until(sim, 3);
    assert_part(sim, 0, "Wait.", 0.5 + TICK_TIME + LEAD);
    assert_true(scene_character(sim->scene, 0)->speaking);
    assert_near(shown_weight(sim, FACE_SET_ARKIT, "jawOpen"), 0, 0);
    chunk_say(sim, " Found", false);
    sim_finish(sim);
    assert_part(sim, 1, "Found", 3 + LEAD);
    assert_near(sim_time(sim, "b:end"), 3 + LEAD + WORD, EXACT);
    finish(sim);
}

TEST(appended_blocks_wait_for_an_open_line_and_other_speech_cannot_cut_in)
{
    Sim *sim = speaking_until(1);
    sim_send(sim, "{'type':'say','block':'next','text':'after'}");
    sim_send(sim, "<bml id='rude'><speech id='s'>now</speech></bml>");
    sim_run_until(sim, 5);
    sim_warning(sim, "rude:s", "IMPOSSIBLE_TO_SCHEDULE");
    assert_true(isinf(number_of(sim_last(sim, "prediction", "next"), "start")));
    sim_send(sim, "{'type':'say','block':'b'}");
    sim_finish(sim);
    assert_near(sim_time(sim, "b:end"), 5 + LEAD + WORD, EXACT);
    assert_near(sim_time(sim, "next:speech:start"), 5 + LEAD + WORD, EXACT);
    finish(sim);
}

TEST(a_streamed_line_waits_its_turn)
{
    Sim *sim = sim_create(NO_BREATH);
    sim_send(sim, "<bml id='a'><wait id='w' duration='2'/></bml>");
    chunk_say(sim, "one, two", true);
    sim_run_until(sim, 1);
    chunk_say(sim, "", false);
    sim_finish(sim);
    assert_part(sim, 0, "one,", 2);
    assert_part(sim, 1, "two", 2 + WORD);
    finish(sim);
}

TEST(an_interruption_reports_the_words_of_all_parts_and_later_chunks_are_discarded)
{
    Sim *sim = speaking_until(2.05);
    sim_send(sim, "{'type':'interrupt'}");
    chunk_say(sim, "en. eight. ", true);
    sim_run_until(sim, 3);
    chunk_say(sim, "nine.", false);
    sim_run_until(sim, 4);
    const cJSON *stop = sim_last(sim, "speechStop", "b:speech");
    assert_near(number_of(stop, "time"), 2.05, EXACT);
    assert_string_equal(string_of(stop, "spoken"), "one two, three");
    assert_string_equal(string_of(stop, "lastWord"), "three");
    assert_int_equal(sim_count(sim, "speechStop", NULL), 1);
    assert_int_equal(sim_count(sim, "speech", NULL), 3);
    assert_int_equal(sim_count(sim, "progress", "b:end"), 1);
    assert_near(shown_weight(sim, FACE_SET_ARKIT, "jawOpen"), 0, 0);

    chunk_say(sim, "afresh", false);
    sim_finish(sim);
    assert_string_equal(string_of(nth_speech(sim, 3), "text"), "afresh");
    assert_no_warning(sim);
    finish(sim);
}

TEST(an_interruption_at_the_word_or_between_parts_is_told_once)
{
    const double times[] = {1.3, 4}, stops[] = {LEAD + 3 * WORD, 4};
    const char *const spoken[] = {"one two, three", "one two, three four. five six."};
    for (int i = 0; i < 2; i++) {
        Sim *sim = speaking_until(times[i]);
        sim_send(sim, "{'type':'interrupt','at':'word'}");
        sim_finish(sim);
        assert_int_equal(sim_count(sim, "speechStop", NULL), 1);
        assert_string_equal(string_of(sim_last(sim, "speechStop", NULL), "spoken"), spoken[i]);
        assert_near(sim_time(sim, "b:end"), stops[i], EXACT);
        finish(sim);
    }
}

TEST(the_id_of_an_abandoned_line_is_free_after_the_timeout)
{
    Sim *sim = speaking_until(0.5);
    sim_send(sim, "{'type':'interrupt'}");
    sim_run_until(sim, 16);
    chunk_say(sim, "again", false);
    sim_finish(sim);
    assert_string_equal(string_of(sim_last(sim, "speech", NULL), "text"), "again");
    finish(sim);
}

TEST(a_pause_holds_every_part_and_each_resumes_where_it_was)
{
    Sim *sim = speaking_until(1.05);
    sim_send(sim, "{'type':'pause'}");
    sim_run_until(sim, 2);
    chunk_say(sim, "en", false);
    sim_run_until(sim, 3.05);
    assert_int_equal(sim_count(sim, "speechStop", NULL), 1);
    assert_int_equal(sim_count(sim, "speech", NULL), 2);
    sim_send(sim, "{'type':'resume'}");
    sim_finish(sim);
    assert_near(number_of(nth_speech(sim, 2), "from"), 0.95, EXACT);
    for (int part = 0; part < 4; part++) {
        assert_near(number_of(nth_speech(sim, 2 + part), "part"), part, 0);
        assert_near(number_of(nth_speech(sim, 2 + part), "time"), 2 + LEAD + part * 2 * WORD, EXACT);
    }
    assert_near(sim_time(sim, "b:end"), 2 + LEAD + 7 * WORD, EXACT);
    finish(sim);
}

TEST(a_late_joiner_gets_the_parts_that_are_announced)
{
    Sim *sim = speaking_until(2.05);
    MessageList missed = scene_catch_up(sim->scene);
    assert_int_equal(missed.items[missed.count - 3].type, MESSAGE_TARGET);
    assert_int_equal(missed.items[missed.count - 2].part, 1);
    assert_int_equal(missed.items[missed.count - 1].part, 2);
    sim_destroy(sim);
}

TEST(a_line_that_is_never_closed_says_what_it_has_and_ends_with_a_warning)
{
    Sim *sim = sim_create("{'stream':{'timeout':2}}");
    chunk_say(sim, "left **hang", true);
    sim_finish(sim);
    assert_contains(sim_warning(sim, "b:speech", "TIMED_OUT"), "2 s (stream.timeout)");
    assert_part(sim, 0, "left hang", 2 + TICK_TIME + LEAD);
    assert_string_equal(string_of(sim_last(sim, "progress", "b:end"), "reason"), "done");
    finish(sim);
}

TEST(an_empty_reply_still_ends)
{
    const char *const replies[] = {"", "**\n\n---\n"};
    for (size_t i = 0; i < COUNT_OF(replies); i++) {
        Sim *sim = sim_create(NULL);
        chunk_say(sim, replies[i], true);
        sim_run_until(sim, 1);
        chunk_say(sim, "", false);
        sim_finish(sim);
        assert_near(sim_time(sim, "b:end"), 1, EXACT);
        assert_int_equal(sim_count(sim, "speech", NULL), 0);
        assert_no_warning(sim);
        finish(sim);
    }
}

/* The recording has one sound for each clause, in order. These are the clauses that Gestus made of each text then. */
TEST(a_recording_of_format_1_gets_the_clauses_that_it_had)
{
    static const char *const CASES[][2] = {
        {"Ask Gen. Lee or Dr. Doe. Go.", "Ask Gen.|Lee or Dr. Doe.|Go.|"},
        {"No. 5 is É. Zola", "No.|5 is É.|Zola|"},
        {"“Dr. Doe is in.” So", "“Dr.|Doe is in.”|So|"},
        {"Yes.* Use `a*b.* c` now", "Yes.|Use ab.|c now|"},
        {"> 9 kg\n~~~ Menu ~~~\nSoup\n~~~\nEnd", "9 kg.|End|"},
        {"A<BR>b <td>c<br>d", "A<BR>b <td>c,|d|"},
        {"[a, [b] c. d", "[a, [b] c.|d|"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Sim *sim = sim_create("{'say':{'tags':false}}");
        scene_replay_format_1(sim->scene);
        chunk_say(sim, CASES[i][0], true);
        chunk_say(sim, "", false);
        sim_finish(sim);
        Text clauses = {0};
        for (int part = 0; part < sim_count(sim, "speech", NULL); part++)
            text_printf(&clauses, "%s|", string_of(nth_speech(sim, part), "text"));
        assert_string_equal(text_string(&clauses), CASES[i][1]);
        text_free(&clauses);
        finish(sim);
    }
}

TEST(markdown_is_not_read_in_a_whole_line_either)
{
    Sim *sim = sim_play("{'type':'say','text':'## Hi\\n- **a** [b](http://c)'}");
    assert_string_equal(string_of(nth_speech(sim, 0), "text"), "Hi. a b");
    finish(sim);
}

TEST(a_tag_that_is_split_across_tokens_is_shown_through_the_parts_and_never_spoken)
{
    Sim *sim = sim_create(NO_BREATH);
    const char *const tokens[] = {"[hap", "py:0.", "9]one two, ", "three four. ", "[sad]"};
    for (size_t i = 0; i < COUNT_OF(tokens); i++) {
        chunk_say(sim, tokens[i], i + 1 < COUNT_OF(tokens));
        sim_step(sim);
    }
    for (sim_run_until(sim, 0.9); scene_next_tick(sim->scene) < 120; sim_step(sim))
        assert_true(shown_weight(sim, FACE_SET_ARKIT, "mouthSmileLeft") > 0.3F);
    sim_run_until(sim, 4);
    assert_true(shown_weight(sim, FACE_SET_ARKIT, "mouthFrownLeft") > 0.05F);
    assert_string_equal(string_of(nth_speech(sim, 0), "text"), "one two,");
    assert_no_warning(sim);
    finish(sim);
}

TEST(a_voice_that_fails_loses_its_clause_alone)
{
    Sim *sim = sim_create(NO_BREATH);
    sim->voice_failure = "it is hoarse";
    chunk_say(sim, "lost, ", true);
    sim_run_until(sim, 1);
    sim->voice_failure = NULL;
    chunk_say(sim, "heard", false);
    sim_finish(sim);
    assert_contains(sim_warning(sim, "b:speech", "CANNOT_CREATE_BEHAVIOR"), "it is hoarse");
    assert_part(sim, 0, "heard", 1 + LEAD);
    finish(sim);
}

TEST(a_line_is_closed_at_the_limit_of_its_text_and_its_voice_is_asked_for_little_at_a_time)
{
    Sim *sim = sim_create("{'limits':{'textBytes':40}}");
    sim->hold_jobs = true;
    for (int i = 0; i < 20; i++)
        chunk_say(sim, "Go. ", true);
    sim_run_until(sim, 1);
    assert_int_equal(sim->held.count, 3);
    sim->hold_jobs = false;
    sim_finish(sim);
    assert_contains(sim_warning(sim, "b:speech", "LIMIT_EXCEEDED"), "limits.textBytes");
    assert_int_equal(sim_count(sim, "speech", NULL), 10);
    finish(sim);
}

TEST(audio_that_comes_unevenly_is_buffered_joined_and_played_with_no_gap)
{
    Sim *sim = sim_create(NULL);
    Random random = {3};
    for (int chunk = 0; chunk < 100; chunk++) {
        sim_run_until(sim, chunk * 0.02 + (chunk > 0 ? random_range(&random, 0, 0.08F) : 0));
        chunk_audio(sim, &(Tone){0.02, 0.3}, 1, chunk < 99 ? MORE : "");
        assert_true(chunk < 20 || shown_weight(sim, FACE_SET_ARKIT, "jawOpen") > 0.3F);
    }
    sim_finish(sim);
    assert_true(sim_time(sim, "b:start") < 0.1 + LEAD + TICK_TIME);
    assert_near(sim_time(sim, "b:end") - sim_time(sim, "b:start"), 2, EXACT);
    assert_in_range(sim_count(sim, "speech", NULL), 2, 40);
    assert_no_warning(sim);
    finish(sim);
}

TEST(after_a_gap_audio_is_buffered_again)
{
    Sim *sim = sim_create("{'stream':{'buffer':0.3}}");
    chunk_audio(sim, &(Tone){0.2, 0.3}, 1, MORE);
    sim_run_until(sim, 2);
    chunk_audio(sim, &(Tone){0.2, 0.3}, 1, MORE);
    sim_run_until(sim, 3);
    assert_part(sim, 0, "", 0.3 + LEAD);
    assert_part(sim, 1, "", 2.3 + LEAD);
    sim_send(sim, "{'type':'audio','block':'b'}");
    sim_finish(sim);
    assert_near(sim_time(sim, "b:end"), 3, EXACT);
    finish(sim);
}

TEST(silent_audio_moves_the_lips_within_a_tenth_of_a_second_and_reaches_no_one)
{
    Sim *sim = sim_create(NULL);
    chunk_audio(sim, &(Tone){0.5, 0.3}, 1, MORE ",'silent':true");
    sim_run_until(sim, 0.1);
    assert_true(shown_weight(sim, FACE_SET_ARKIT, "jawOpen") > 0.15F);
    sim_send(sim, "{'type':'interrupt'}");
    sim_finish(sim);
    assert_int_equal(sim_count(sim, "speech", NULL), 0);
    finish(sim);
}

TEST(chunks_that_pile_up_without_end_close_their_line)
{
    Sim *sim = sim_create(NULL);
    for (int chunk = 0; chunk < 8200; chunk++)
        chunk_audio(sim, &(Tone){1.0 / TONE_RATE, 0.3}, 1, MORE);
    sim_finish(sim);
    assert_contains(sim_warning(sim, "b:speech", "LIMIT_EXCEEDED"), "8192 chunks");
    assert_near(sim_time(sim, "b:end"), LEAD + 8192.0 / TONE_RATE, EXACT);
    finish(sim);
}

TEST(a_bad_chunk_is_refused_and_its_line_goes_on)
{
    static const char *const BAD[][2] = {
        {"{'type':'audio','block':'b','rate':8000,'pcm':'AA*A'}", "not base64"},
        {"{'type':'audio','block':'b','pcm':'AAA='}", "rate"},
        {"{'type':'audio','block':'b','rate':100,'pcm':'AAA='}", "rate"},
        {"{'type':'say','text':'a','more':true}", "block"},
        {"{'type':'say','block':'b','text':'a'}", "opened by \"audio\""},
    };
    Sim *sim = sim_create(NULL);
    chunk_audio(sim, &(Tone){1, 0.3}, 1, MORE);
    for (size_t i = 0; i < COUNT_OF(BAD); i++) {
        sim_send(sim, BAD[i][0]);
        sim_step(sim);
        assert_contains(string_of(sim_last(sim, "warning", NULL), "message"), BAD[i][1]);
        assert_int_equal(sim->refused, i + 1);
    }
    chunk_audio(sim, &(Tone){1, 0.3}, 1, "");
    finish(sim);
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
        Sim *sim = sim_create("{'stream':{'timeout':1}}");
        Random random = {seed};
        for (int step = 0; step < 40; step++) {
            size_t pick = random_next(&random) % (3 * COUNT_OF(EVENTS));
            bool more = pick % 5 != 0;
            sim->hold_jobs = pick % 4 == 0;
            if (pick < COUNT_OF(EVENTS))
                sim_send(sim, EVENTS[pick]);
            else if (seed % 2 == 0)
                chunk_say(sim, "go on, ", more);
            else
                chunk_audio(sim, &(Tone){0.01 * (double)pick, 0.3}, 1, more ? MORE : "");
            sim_run_until(sim, (double)scene_next_tick(sim->scene) * TICK_TIME + random_range(&random, 0, 0.3F));
        }
        sim->hold_jobs = false;
        sim_send(sim, "{'type':'resume'}");
        sim_finish(sim);
        double free_from = 0;
        for (const cJSON *message = sim->messages->child; message != NULL; message = message->next) {
            const cJSON *words = cJSON_GetObjectItem(message, "words");
            double time = number_of(message, "time");
            if (strcmp(string_of(message, "type"), "speechStop") == 0)
                free_from = fmin(free_from, time);
            if (cJSON_GetArraySize(words) == 0)
                continue;
            assert_true(time + fmax(number_of(message, "from"), 0) >= free_from - TICK_TIME - EXACT);
            free_from = time + number_of(words->child->prev, "end");
        }
        finish(sim);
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
        cmocka_unit_test(a_recording_of_format_1_gets_the_clauses_that_it_had),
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
