/* How blocks stand to one another, and to times that come from outside. */
#include "tests/unit/scene/show.h"

#define LINE(id, attributes)                                                                                           \
    "<bml id='" id "' " attributes "><speech id='s'>one <sync id='m'/>two three four</speech></bml>"
#define WAIT(id, attributes, seconds) "<bml id='" id "' " attributes "><wait id='w' duration='" #seconds "'/></bml>"

static const char *reason(const Show *show, const char *end_id)
{
    return string_of(show_last(show, "progress", end_id), "reason");
}

TEST(an_appended_line_follows_with_no_gap_and_is_announced_ahead)
{
    Show *show = show_create(NULL);
    show_send(show, LINE("a", ""));
    show_run_until(show, 0.5);
    show_send(show, LINE("b", "composition='APPEND'"));
    show_finish(show);
    assert_no_warning(show);
    assert_near(show_time(show, "b:s:start"), show_time(show, "a:s:end"), EXACT);
    const cJSON *speech = show_last(show, "speech", "b:s");
    assert_near(number_of(speech, "time"), LEAD + 4 * WORD, EXACT);
    assert_near(number_of(speech, "time") - number_of(speech, "sentAt"), LEAD + TICK_TIME / 2, TICK_TIME / 2 + EXACT);
    assert_int_equal(show_count(show, "speech", NULL), 2);
    assert_int_equal(show_count(show, "speechStop", NULL), 0);
    assert_int_equal(show_count(show, "prediction", NULL), 2);
    show_destroy(show);
}

TEST(a_queued_block_is_predicted_again_when_the_one_before_is_cut_short)
{
    Show *show = show_create(NULL);
    show_send(show, WAIT("a", "", 5) WAIT("b", "composition='APPEND'", 1));
    show_run_until(show, 1);
    assert_near(number_of(show_last(show, "prediction", "b"), "start"), 5, EXACT);
    show_send(show, "{'type':'interrupt','block':'a'}");
    show_finish(show);
    assert_int_equal(show_count(show, "prediction", "b"), 2);
    assert_near(number_of(show_last(show, "prediction", "b"), "end"), 2, EXACT);
    assert_string_equal(reason(show, "a:end"), "interrupted");
    assert_near(show_time(show, "b:start"), 1, EXACT);
    show_destroy(show);
}

TEST(replace_ends_what_plays_and_what_is_queued)
{
    Show *show = show_create(NULL);
    show_send(show, LINE("a", "") LINE("b", "composition='APPEND'"));
    show_run_until(show, 1);
    show_send(show, LINE("c", "composition='replace'"));
    show_finish(show);
    assert_no_warning(show);
    assert_string_equal(reason(show, "a:end"), "replaced");
    assert_string_equal(reason(show, "b:end"), "replaced");
    assert_int_equal(show_count(show, "progress", "b:start"), 0);
    assert_near(show_time(show, "c:end"), 1 + LEAD + 4 * WORD, EXACT);
    show_destroy(show);
}

TEST(an_id_is_refused_while_it_plays_and_free_afterwards)
{
    Show *show = show_create(NULL);
    show_send(show, WAIT("a", "", 1));
    show_send(show, WAIT("a", "", 9));
    show_run_until(show, 1);
    assert_contains(show_warning(show, "a", "DUPLICATE_ID"), "still playing");
    show_send(show, WAIT("a", "", 2));
    show_finish(show);
    assert_int_equal(show->refused, 1);
    assert_int_equal(show_count(show, "progress", "a:end"), 2);
    assert_near(show_time(show, "a:end"), 3, EXACT);
    show_destroy(show);
}

TEST(a_merged_line_gives_way_to_the_one_being_spoken)
{
    Show *show = show_create(NULL);
    show_send(show, LINE("a", ""));
    show_run_until(show, 0.5);
    show_send(show, LINE("b", ""));
    show_finish(show);
    assert_contains(show_warning(show, "b:s", "IMPOSSIBLE_TO_SCHEDULE"), "APPEND");
    assert_int_equal(show_count(show, "speech", NULL), 1);
    assert_string_equal(reason(show, "b:end"), "done");
    show_destroy(show);
}

TEST(append_after_and_prepend_before_order_the_listed_blocks_alone)
{
    Show *show = show_play(WAIT("a", "", 1) WAIT("long", "", 9) WAIT("c", "bmla:appendAfter='a'", 1)
                               WAIT("b", "composition='APPEND-AFTER(a)' bmla:prependBefore='c'", 2));
    assert_no_warning(show);
    assert_near(show_time(show, "b:start"), 1, EXACT);
    assert_near(show_time(show, "c:start"), 3, EXACT);
    show_destroy(show);
}

TEST(prepending_warns_of_a_block_that_has_begun_or_that_it_waits_for)
{
    Show *show = show_create(NULL);
    show_send(show, WAIT("a", "", 2) WAIT("b", "composition='APPEND'", 1));
    show_run_until(show, 1);
    show_send(show,
              WAIT("late", "bmla:prependBefore='a'", 1) WAIT("loop", "bmla:appendAfter='b' bmla:chunkBefore='b'", 1));
    show_finish(show);
    assert_contains(show_warning(show, "late", "IMPOSSIBLE_TO_SCHEDULE"), "already begun");
    assert_contains(show_warning(show, "loop", "IMPOSSIBLE_TO_SCHEDULE"), "itself waits");
    assert_near(show_time(show, "loop:end"), 4, EXACT);
    show_destroy(show);
}

TEST(a_chunk_starts_as_the_one_before_relaxes)
{
    Show *show = show_play(
        "<bml id='a'><gesture id='g' lexeme='BEAT' relax='2' end='4'/></bml>" WAIT("b", "bmla:chunkAfter='a'", 1));
    assert_near(show_time(show, "b:start"), 2, EXACT);
    show_destroy(show);
}

TEST(a_preplanned_block_waits_for_any_of_the_three_activations)
{
    static const char *const ACTIVATIONS[] = {"{'type':'activate','block':'p'}", WAIT("x", "bmla:onStart='p'", 1),
                                              "<bml id='x'><bmla:activate id='go' target='p'/></bml>"};
    for (size_t i = 0; i < COUNT_OF(ACTIVATIONS); i++) {
        Show *show = show_create(NULL);
        show_send(show, WAIT("p", "bmla:preplan='true'", 1) WAIT("next", "composition='APPEND'", 1));
        show_run_until(show, 2);
        assert_true(isinf(number_of(show_last(show, "prediction", "p"), "start")));
        assert_true(scene_is_open_ended(show->scene));
        assert_near(show_time(show, "next:end"), 1, EXACT);
        show_send(show, ACTIVATIONS[i]);
        show_finish(show);
        assert_no_warning(show);
        assert_near(show_time(show, "p:start"), 2, EXACT);
        show_destroy(show);
    }
}

TEST(a_preplanned_block_that_nobody_activates_still_ends)
{
    Show *show = show_create("{'timeline':{'preplanTimeout':2}}");
    show_send(show, WAIT("p", "bmla:preplan='true'", 1));
    show_finish(show);
    assert_contains(show_warning(show, "p", "TIMED_OUT"), "preplanTimeout");
    assert_string_equal(reason(show, "p:end"), "failed");
    show_destroy(show);
}

TEST(a_reference_reaches_into_a_playing_a_finished_and_another_characters_block)
{
    Show *show = show_create(NULL);
    show_send(show, LINE("a", ""));
    show_run_until(show, 0.2);
    show_send(show, "<bml id='b'><head id='h' lexeme='NOD' stroke='a:s:end'/></bml>"
                    "<bml id='c' characterId='ann'><speech id='s' start='a:s:end+0.25'>yes</speech><wait id='w' "
                    "start='a:end'/></bml>");
    show_finish(show);
    double end = show_time(show, "a:s:end");
    assert_near(show_time(show, "b:h:stroke"), end, EXACT);
    assert_near(show_time(show, "c:s:start"), end + 0.25, EXACT);
    assert_near(show_time(show, "c:w:start"), end, EXACT);
    show_run_until(show, 4);
    show_send(show, "<bml id='d'><wait id='past' start='a:s:m'/><wait id='ahead' start='a:s:m+5'/></bml>");
    show_finish(show);
    assert_no_warning(show);
    assert_near(show_time(show, "d:past:start"), 4, EXACT);
    assert_near(show_time(show, "d:ahead:start"), LEAD + WORD + 5, EXACT);
    show_destroy(show);
}

TEST(a_name_that_ends_as_an_offset_does_is_read_whole_from_another_block_too)
{
    Show *show = show_create(NULL);
    show_send(show, "{'type':'anticipator','name':'song','sync':'bar-1','time':4}");
    show_send(show, "<bml id='a'><speech id='s'>one <sync id='word-1'/>two</speech></bml>"
                    "<bml id='b'><wait id='mark' start='a:s:word-1'/><wait id='offset' start='a:s:end-0.25'/>"
                    "<wait id='bar' start='anticipators:song:bar-1'/></bml>");
    show_finish(show);
    assert_near(show_time(show, "b:mark:start"), LEAD + WORD, EXACT);
    assert_near(show_time(show, "b:offset:start"), LEAD + 2 * WORD - 0.25, EXACT);
    assert_near(show_time(show, "b:bar:start"), 4, EXACT);
    show_send(show, "<bml id='c'><wait id='mark' start='a:s:word-1'/><wait id='offset' start='a:s:word-1+9'/></bml>");
    show_finish(show);
    assert_no_warning(show);
    assert_near(show_time(show, "c:mark:start"), show_time(show, "c:start"), EXACT);
    assert_near(show_time(show, "c:offset:start"), LEAD + WORD + 9, EXACT);
    show_destroy(show);
}

TEST(a_shift_is_ready_at_its_end_also_once_its_block_has_finished)
{
    Show *show = show_play("<bml id='a'><gazeShift id='z' target='1,1,1' start='0' end='1'/></bml>"
                           "<bml id='b'><wait id='w' start='a:z:ready+2'/></bml>");
    assert_no_warning(show);
    assert_near(show_time(show, "b:w:start"), 3, EXACT);
    show_destroy(show);
}

TEST(the_last_thousand_finished_blocks_can_be_referred_to)
{
    Show *show = show_create("{'timeline':{'waitTimeout':1}}");
    for (int i = 0; i <= 1000; i++) {
        Text block = {0};
        text_printf(&block, "<bml id='old%d'><wait id='w'/></bml>", i);
        show_send(show, block.bytes);
        show_step(show);
        text_free(&block);
    }
    show_send(show, "<bml id='b'><wait id='kept' start='old1:w:end'/><wait id='gone' start='old0:w:end'/></bml>");
    show_finish(show);
    assert_contains(show_warning(show, NULL, "TIMED_OUT"), "old0:w:end");
    assert_int_equal(show_count(show, "progress", "b:kept:end"), 1);
    show_destroy(show);
}

TEST(what_hangs_on_a_mark_that_is_never_spoken_is_dropped)
{
    Show *show = show_create(NULL);
    show_send(show,
              LINE("a", "") "<bml id='b'><wait id='on_mark' start='a:s:m'/><wait id='on_end' start='a:s:end'/></bml>");
    show_run_until(show, 0.3);
    show_send(show, "{'type':'interrupt','block':'a'}");
    show_finish(show);
    assert_contains(show_warning(show, "b:on_mark", "IMPOSSIBLE_TO_SCHEDULE"), "will never come");
    assert_near(show_time(show, "b:on_end:start"), 0.3, EXACT);
    show_destroy(show);
}

TEST(hands_hold_until_an_anticipated_stroke_is_known_and_follow_its_revisions)
{
    Show *show = show_create(NULL);
    show_send(show, "<bml id='b'><gesture id='g' lexeme='BEAT' stroke='anticipators:ball:catch'/><head id='h' "
                    "lexeme='NOD' start='g:end'/></bml>");
    show_run_until(show, 2);
    assert_int_equal(show_count(show, "progress", "b:g:ready"), 1);
    assert_int_equal(show_count(show, "progress", "b:g:strokeStart"), 0);
    assert_true(isinf(show_predicted(show, "b", "g", "stroke")) && isinf(show_predicted(show, "b", "h", "start")));
    show_send(show, "{'type':'anticipator','name':'ball','sync':'catch','time':5}");
    show_run_until(show, 3);
    assert_near(show_predicted(show, "b", "g", "stroke"), 5, EXACT);
    show_send(show, "{'type':'anticipator','name':'ball','sync':'catch','in':1.25}");
    show_finish(show);
    assert_no_warning(show);
    assert_near(show_time(show, "b:g:stroke"), 4.25, EXACT);
    assert_near(show_time(show, "b:h:start"), show_time(show, "b:g:end"), EXACT);
    assert_int_equal(show_count(show, "prediction", "b"), 3);
    show_destroy(show);
}

TEST(a_line_whose_start_is_revised_is_taken_back_and_announced_again)
{
    Show *show = show_create(NULL);
    show_send(show, "{'type':'anticipator','name':'user','sync':'done','time':1}");
    show_send(show, "<bml id='b'><speech id='s' start='anticipators:user:done'>one</speech></bml>");
    show_run_until(show, 0.95);
    show_send(show, "{'type':'anticipator','name':'user','sync':'done','time':2}");
    show_finish(show);
    assert_int_equal(show_count(show, "speech", "b:s"), 2);
    assert_string_equal(string_of(show_last(show, "speechStop", "b:s"), "spoken"), "");
    assert_near(number_of(show_last(show, "speech", "b:s"), "time"), 2, EXACT);
    show_destroy(show);
}

TEST(a_time_that_comes_too_soon_is_met_late_with_a_warning)
{
    Show *show = show_create(NULL);
    show_send(show, "{'type':'anticipator','name':'a','sync':'x','time':0.5}");
    show_send(show, "<bml id='b'><speech id='s' end='anticipators:a:x'>one two</speech></bml>");
    show_finish(show);
    assert_contains(show_warning(show, "b:s", "TIME_NOT_MET"), "0.600 s late");
    assert_near(show_time(show, "b:s:end"), LEAD + 2 * WORD, EXACT);
    show_destroy(show);
}

TEST(a_wait_for_the_unknown_times_out_and_the_rest_plays)
{
    Show *show = show_create("{'timeline':{'waitTimeout':2}}");
    show_send(show, "<bml id='a'><gesture id='g' lexeme='BEAT' stroke='b:w:end'/><wait id='fine' duration='1'/></bml>"
                    "<bml id='b'><wait id='w' start='a:g:end'/></bml>");
    show_finish(show);
    assert_contains(show_warning(show, "a:g", "TIMED_OUT"), "b:w:end");
    assert_near(show_time(show, "a:fine:end"), 1, EXACT);
    assert_near(show_time(show, "a:g:end"), 2, EXACT);
    assert_string_equal(reason(show, "b:end"), "done");
    show_destroy(show);
}

TEST(the_queue_has_a_limit)
{
    Show *show = show_create("{'limits':{'blocks':2}}");
    show_send(show, WAIT("a", "", 1) WAIT("b", "", 1));
    show_send(show, WAIT("c", "", 1));
    show_finish(show);
    assert_contains(show_warning(show, "c", "LIMIT_EXCEEDED"), "limits.blocks");
    assert_int_equal(show_count(show, "progress", "b:end"), 1);
    show_destroy(show);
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
