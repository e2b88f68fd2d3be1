/* How blocks stand to one another, and to times that come from outside. */
#include "tests/unit/scene/sim.h"

#define LINE(id, attributes)                                                                                           \
    "<bml id='" id "' " attributes "><speech id='s'>one <sync id='m'/>two three four</speech></bml>"
#define WAIT(id, attributes, seconds) "<bml id='" id "' " attributes "><wait id='w' duration='" #seconds "'/></bml>"

static const char *reason(const Sim *sim, const char *end_id)
{
    return string_of(sim_last(sim, "progress", end_id), "reason");
}

TEST(an_appended_line_follows_with_no_gap_and_is_announced_ahead)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, LINE("a", ""));
    sim_run_until(sim, 0.5);
    sim_send(sim, LINE("b", "composition='APPEND'"));
    sim_finish(sim);
    assert_no_warning(sim);
    assert_near(sim_time(sim, "b:s:start"), sim_time(sim, "a:s:end"), EXACT);
    const cJSON *speech = sim_last(sim, "speech", "b:s");
    assert_near(number_of(speech, "time"), LEAD + 4 * WORD, EXACT);
    assert_near(number_of(speech, "time") - number_of(speech, "sentAt"), LEAD + TICK_TIME / 2, TICK_TIME / 2 + EXACT);
    assert_int_equal(sim_count(sim, "speech", NULL), 2);
    assert_int_equal(sim_count(sim, "speechStop", NULL), 0);
    assert_int_equal(sim_count(sim, "prediction", NULL), 2);
    sim_destroy(sim);
}

TEST(a_queued_block_is_predicted_again_when_the_one_before_is_cut_short)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, WAIT("a", "", 5) WAIT("b", "composition='APPEND'", 1));
    sim_run_until(sim, 1);
    assert_near(number_of(sim_last(sim, "prediction", "b"), "start"), 5, EXACT);
    sim_send(sim, "{'type':'interrupt','block':'a'}");
    sim_finish(sim);
    assert_int_equal(sim_count(sim, "prediction", "b"), 2);
    assert_near(number_of(sim_last(sim, "prediction", "b"), "end"), 2, EXACT);
    assert_string_equal(reason(sim, "a:end"), "interrupted");
    assert_near(sim_time(sim, "b:start"), 1, EXACT);
    sim_destroy(sim);
}

TEST(replace_ends_what_plays_and_what_is_queued)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, LINE("a", "") LINE("b", "composition='APPEND'"));
    sim_run_until(sim, 1);
    sim_send(sim, LINE("c", "composition='replace'"));
    sim_finish(sim);
    assert_no_warning(sim);
    assert_string_equal(reason(sim, "a:end"), "replaced");
    assert_string_equal(reason(sim, "b:end"), "replaced");
    assert_int_equal(sim_count(sim, "progress", "b:start"), 0);
    assert_near(sim_time(sim, "c:end"), 1 + LEAD + 4 * WORD, EXACT);
    sim_destroy(sim);
}

TEST(an_id_is_refused_while_it_plays_and_free_afterwards)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, WAIT("a", "", 1));
    sim_send(sim, WAIT("a", "", 9));
    sim_run_until(sim, 1);
    assert_contains(sim_warning(sim, "a", "DUPLICATE_ID"), "still playing");
    sim_send(sim, WAIT("a", "", 2));
    sim_finish(sim);
    assert_int_equal(sim->refused, 1);
    assert_int_equal(sim_count(sim, "progress", "a:end"), 2);
    assert_near(sim_time(sim, "a:end"), 3, EXACT);
    sim_destroy(sim);
}

TEST(a_merged_line_gives_way_to_the_one_being_spoken)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, LINE("a", ""));
    sim_run_until(sim, 0.5);
    sim_send(sim, LINE("b", ""));
    sim_finish(sim);
    assert_contains(sim_warning(sim, "b:s", "IMPOSSIBLE_TO_SCHEDULE"), "APPEND");
    assert_int_equal(sim_count(sim, "speech", NULL), 1);
    assert_string_equal(reason(sim, "b:end"), "done");
    sim_destroy(sim);
}

TEST(append_after_and_prepend_before_order_the_listed_blocks_alone)
{
    Sim *sim = sim_play(WAIT("a", "", 1) WAIT("long", "", 9) WAIT("c", "bmla:appendAfter='a'", 1)
                            WAIT("b", "composition='APPEND-AFTER(a)' bmla:prependBefore='c'", 2));
    assert_no_warning(sim);
    assert_near(sim_time(sim, "b:start"), 1, EXACT);
    assert_near(sim_time(sim, "c:start"), 3, EXACT);
    sim_destroy(sim);
}

TEST(prepending_warns_of_a_block_that_has_begun_or_that_it_waits_for)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, WAIT("a", "", 2) WAIT("b", "composition='APPEND'", 1));
    sim_run_until(sim, 1);
    sim_send(sim,
             WAIT("late", "bmla:prependBefore='a'", 1) WAIT("loop", "bmla:appendAfter='b' bmla:chunkBefore='b'", 1));
    sim_finish(sim);
    assert_contains(sim_warning(sim, "late", "IMPOSSIBLE_TO_SCHEDULE"), "already begun");
    assert_contains(sim_warning(sim, "loop", "IMPOSSIBLE_TO_SCHEDULE"), "itself waits");
    assert_near(sim_time(sim, "loop:end"), 4, EXACT);
    sim_destroy(sim);
}

TEST(a_chunk_starts_as_the_one_before_relaxes)
{
    Sim *sim = sim_play(
        "<bml id='a'><gesture id='g' lexeme='BEAT' relax='2' end='4'/></bml>" WAIT("b", "bmla:chunkAfter='a'", 1));
    assert_near(sim_time(sim, "b:start"), 2, EXACT);
    sim_destroy(sim);
}

TEST(a_preplanned_block_waits_for_any_of_the_three_activations)
{
    static const char *const ACTIVATIONS[] = {"{'type':'activate','block':'p'}", WAIT("x", "bmla:onStart='p'", 1),
                                              "<bml id='x'><bmla:activate id='go' target='p'/></bml>"};
    for (size_t i = 0; i < COUNT_OF(ACTIVATIONS); i++) {
        Sim *sim = sim_create(NULL);
        sim_send(sim, WAIT("p", "bmla:preplan='true'", 1) WAIT("next", "composition='APPEND'", 1));
        sim_run_until(sim, 2);
        assert_true(isinf(number_of(sim_last(sim, "prediction", "p"), "start")));
        assert_true(scene_is_open_ended(sim->scene));
        assert_near(sim_time(sim, "next:end"), 1, EXACT);
        sim_send(sim, ACTIVATIONS[i]);
        sim_finish(sim);
        assert_no_warning(sim);
        assert_near(sim_time(sim, "p:start"), 2, EXACT);
        sim_destroy(sim);
    }
}

TEST(a_preplanned_block_that_nobody_activates_still_ends)
{
    Sim *sim = sim_create("{'timeline':{'preplanTimeout':2}}");
    sim_send(sim, WAIT("p", "bmla:preplan='true'", 1));
    sim_finish(sim);
    assert_contains(sim_warning(sim, "p", "TIMED_OUT"), "preplanTimeout");
    assert_string_equal(reason(sim, "p:end"), "failed");
    sim_destroy(sim);
}

TEST(a_reference_reaches_into_a_playing_a_finished_and_another_characters_block)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, LINE("a", ""));
    sim_run_until(sim, 0.2);
    sim_send(sim, "<bml id='b'><head id='h' lexeme='NOD' stroke='a:s:end'/></bml>"
                  "<bml id='c' characterId='ann'><speech id='s' start='a:s:end+0.25'>yes</speech><wait id='w' "
                  "start='a:end'/></bml>");
    sim_finish(sim);
    double end = sim_time(sim, "a:s:end");
    assert_near(sim_time(sim, "b:h:stroke"), end, EXACT);
    assert_near(sim_time(sim, "c:s:start"), end + 0.25, EXACT);
    assert_near(sim_time(sim, "c:w:start"), end, EXACT);
    sim_run_until(sim, 4);
    sim_send(sim, "<bml id='d'><wait id='past' start='a:s:m'/><wait id='ahead' start='a:s:m+5'/></bml>");
    sim_finish(sim);
    assert_no_warning(sim);
    assert_near(sim_time(sim, "d:past:start"), 4, EXACT);
    assert_near(sim_time(sim, "d:ahead:start"), LEAD + WORD + 5, EXACT);
    sim_destroy(sim);
}

TEST(a_name_that_ends_as_an_offset_does_is_read_whole_from_another_block_too)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, "{'type':'anticipator','name':'song','sync':'bar-1','time':4}");
    sim_send(sim, "<bml id='a'><speech id='s'>one <sync id='word-1'/>two</speech></bml>"
                  "<bml id='b'><wait id='mark' start='a:s:word-1'/><wait id='offset' start='a:s:end-0.25'/>"
                  "<wait id='bar' start='anticipators:song:bar-1'/></bml>");
    sim_finish(sim);
    assert_near(sim_time(sim, "b:mark:start"), LEAD + WORD, EXACT);
    assert_near(sim_time(sim, "b:offset:start"), LEAD + 2 * WORD - 0.25, EXACT);
    assert_near(sim_time(sim, "b:bar:start"), 4, EXACT);
    sim_send(sim, "<bml id='c'><wait id='mark' start='a:s:word-1'/><wait id='offset' start='a:s:word-1+9'/></bml>");
    sim_finish(sim);
    assert_no_warning(sim);
    assert_near(sim_time(sim, "c:mark:start"), sim_time(sim, "c:start"), EXACT);
    assert_near(sim_time(sim, "c:offset:start"), LEAD + WORD + 9, EXACT);
    sim_destroy(sim);
}

TEST(a_shift_is_ready_at_its_end_also_once_its_block_has_finished)
{
    Sim *sim = sim_play("<bml id='a'><gazeShift id='z' target='1,1,1' start='0' end='1'/></bml>"
                        "<bml id='b'><wait id='w' start='a:z:ready+2'/></bml>");
    assert_no_warning(sim);
    assert_near(sim_time(sim, "b:w:start"), 3, EXACT);
    sim_destroy(sim);
}

TEST(the_last_thousand_finished_blocks_can_be_referred_to)
{
    Sim *sim = sim_create("{'timeline':{'waitTimeout':1}}");
    for (int i = 0; i <= 1000; i++) {
        Text block = {0};
        text_printf(&block, "<bml id='old%d'><wait id='w'/></bml>", i);
        sim_send(sim, block.bytes);
        sim_step(sim);
        text_free(&block);
    }
    sim_send(sim, "<bml id='b'><wait id='kept' start='old1:w:end'/><wait id='gone' start='old0:w:end'/></bml>");
    sim_finish(sim);
    assert_contains(sim_warning(sim, NULL, "TIMED_OUT"), "old0:w:end");
    assert_int_equal(sim_count(sim, "progress", "b:kept:end"), 1);
    sim_destroy(sim);
}

TEST(what_hangs_on_a_mark_that_is_never_spoken_is_dropped)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim,
             LINE("a", "") "<bml id='b'><wait id='on_mark' start='a:s:m'/><wait id='on_end' start='a:s:end'/></bml>");
    sim_run_until(sim, 0.3);
    sim_send(sim, "{'type':'interrupt','block':'a'}");
    sim_finish(sim);
    assert_contains(sim_warning(sim, "b:on_mark", "IMPOSSIBLE_TO_SCHEDULE"), "will never come");
    assert_near(sim_time(sim, "b:on_end:start"), 0.3, EXACT);
    sim_destroy(sim);
}

TEST(hands_hold_until_an_anticipated_stroke_is_known_and_follow_its_revisions)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, "<bml id='b'><gesture id='g' lexeme='BEAT' stroke='anticipators:ball:catch'/><head id='h' "
                  "lexeme='NOD' start='g:end'/></bml>");
    sim_run_until(sim, 2);
    assert_int_equal(sim_count(sim, "progress", "b:g:ready"), 1);
    assert_int_equal(sim_count(sim, "progress", "b:g:strokeStart"), 0);
    assert_true(isinf(sim_predicted(sim, "b", "g", "stroke")) && isinf(sim_predicted(sim, "b", "h", "start")));
    sim_send(sim, "{'type':'anticipator','name':'ball','sync':'catch','time':5}");
    sim_run_until(sim, 3);
    assert_near(sim_predicted(sim, "b", "g", "stroke"), 5, EXACT);
    sim_send(sim, "{'type':'anticipator','name':'ball','sync':'catch','in':1.25}");
    sim_finish(sim);
    assert_no_warning(sim);
    assert_near(sim_time(sim, "b:g:stroke"), 4.25, EXACT);
    assert_near(sim_time(sim, "b:h:start"), sim_time(sim, "b:g:end"), EXACT);
    assert_int_equal(sim_count(sim, "prediction", "b"), 3);
    sim_destroy(sim);
}

TEST(a_line_whose_start_is_revised_is_taken_back_and_announced_again)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, "{'type':'anticipator','name':'user','sync':'done','time':1}");
    sim_send(sim, "<bml id='b'><speech id='s' start='anticipators:user:done'>one</speech></bml>");
    sim_run_until(sim, 0.95);
    sim_send(sim, "{'type':'anticipator','name':'user','sync':'done','time':2}");
    sim_finish(sim);
    assert_int_equal(sim_count(sim, "speech", "b:s"), 2);
    assert_string_equal(string_of(sim_last(sim, "speechStop", "b:s"), "spoken"), "");
    assert_near(number_of(sim_last(sim, "speech", "b:s"), "time"), 2, EXACT);
    sim_destroy(sim);
}

TEST(a_time_that_comes_too_soon_is_met_late_with_a_warning)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, "{'type':'anticipator','name':'a','sync':'x','time':0.5}");
    sim_send(sim, "<bml id='b'><speech id='s' end='anticipators:a:x'>one two</speech></bml>");
    sim_finish(sim);
    assert_contains(sim_warning(sim, "b:s", "TIME_NOT_MET"), "0.600 s late");
    assert_near(sim_time(sim, "b:s:end"), LEAD + 2 * WORD, EXACT);
    sim_destroy(sim);
}

TEST(a_wait_for_the_unknown_times_out_and_the_rest_plays)
{
    Sim *sim = sim_create("{'timeline':{'waitTimeout':2}}");
    sim_send(sim, "<bml id='a'><gesture id='g' lexeme='BEAT' stroke='b:w:end'/><wait id='fine' duration='1'/></bml>"
                  "<bml id='b'><wait id='w' start='a:g:end'/></bml>");
    sim_finish(sim);
    assert_contains(sim_warning(sim, "a:g", "TIMED_OUT"), "b:w:end");
    assert_near(sim_time(sim, "a:fine:end"), 1, EXACT);
    assert_near(sim_time(sim, "a:g:end"), 2, EXACT);
    assert_string_equal(reason(sim, "b:end"), "done");
    sim_destroy(sim);
}

TEST(the_queue_has_a_limit)
{
    Sim *sim = sim_create("{'limits':{'blocks':2}}");
    sim_send(sim, WAIT("a", "", 1) WAIT("b", "", 1));
    sim_send(sim, WAIT("c", "", 1));
    sim_finish(sim);
    assert_contains(sim_warning(sim, "c", "LIMIT_EXCEEDED"), "limits.blocks");
    assert_int_equal(sim_count(sim, "progress", "b:end"), 1);
    sim_destroy(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_appended_line_follows_with_no_gap_and_is_announced_ahead),
        cmocka_unit_test(a_queued_block_is_predicted_again_when_the_one_before_is_cut_short),
        cmocka_unit_test(replace_ends_what_plays_and_what_is_queued),
        cmocka_unit_test(an_id_is_refused_while_it_plays_and_free_afterwards),
        cmocka_unit_test(a_merged_line_gives_way_to_the_one_being_spoken),
        cmocka_unit_test(append_after_and_prepend_before_order_the_listed_blocks_alone),
        cmocka_unit_test(prepending_warns_of_a_block_that_has_begun_or_that_it_waits_for),
        cmocka_unit_test(a_chunk_starts_as_the_one_before_relaxes),
        cmocka_unit_test(a_preplanned_block_waits_for_any_of_the_three_activations),
        cmocka_unit_test(a_preplanned_block_that_nobody_activates_still_ends),
        cmocka_unit_test(a_reference_reaches_into_a_playing_a_finished_and_another_characters_block),
        cmocka_unit_test(a_name_that_ends_as_an_offset_does_is_read_whole_from_another_block_too),
        cmocka_unit_test(a_shift_is_ready_at_its_end_also_once_its_block_has_finished),
        cmocka_unit_test(the_last_thousand_finished_blocks_can_be_referred_to),
        cmocka_unit_test(what_hangs_on_a_mark_that_is_never_spoken_is_dropped),
        cmocka_unit_test(hands_hold_until_an_anticipated_stroke_is_known_and_follow_its_revisions),
        cmocka_unit_test(a_line_whose_start_is_revised_is_taken_back_and_announced_again),
        cmocka_unit_test(a_time_that_comes_too_soon_is_met_late_with_a_warning),
        cmocka_unit_test(a_wait_for_the_unknown_times_out_and_the_rest_plays),
        cmocka_unit_test(the_queue_has_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
