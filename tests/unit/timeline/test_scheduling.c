/* What one block's references and constraints mean. */
#include "tests/unit/scene/sim.h"

#define FOUR_WORDS "<text>one <sync id='a'/>two three <sync id='b'/>four</text>"

static double at(const Sim *sim, const char *behavior, const char *sync)
{
    return sim_predicted(sim, "b", behavior, sync);
}

static double between(const Sim *sim, const char *behavior, const char *from, const char *to)
{
    return at(sim, behavior, to) - at(sim, behavior, from);
}

static double natural(const char *from, const char *to)
{
    Sim *sim = sim_play("<bml id='b'><gesture id='g' lexeme='BEAT'/></bml>");
    double seconds = between(sim, "g", from, to);
    sim_destroy(sim);
    return seconds;
}

TEST(a_stroke_lands_on_its_word_and_is_reported_then)
{
    Sim *sim = sim_play("<bml id='b'><gesture id='g' lexeme='BEAT' stroke='s:b'/><speech id='s'>" FOUR_WORDS
                        "</speech></bml>");
    assert_no_warning(sim);
    assert_near(at(sim, "s", "start"), 0, EXACT);
    assert_near(at(sim, "g", "stroke"), 3 * WORD, EXACT);
    assert_near(between(sim, "g", "start", "end"), natural("start", "end"), EXACT);
    assert_near(sim_time(sim, "b:g:stroke"), LEAD + 3 * WORD, EXACT);
    assert_near(number_of(sim_last(sim, "progress", "b:g:stroke"), "sentAt"), LEAD + 3 * WORD, EXACT);
    sim_destroy(sim);
}

TEST(free_speech_waits_for_the_preparation_but_pinned_speech_squeezes_it)
{
    Sim *sim =
        sim_play("<bml id='b'><speech id='s'>hi</speech><gesture id='g' lexeme='BEAT' stroke='s:start+0.1'/></bml>");
    assert_near(at(sim, "g", "start"), 0, EXACT);
    assert_near(at(sim, "g", "stroke"), natural("start", "stroke"), EXACT);
    sim_destroy(sim);
    sim = sim_play(
        "<bml id='b'><speech id='s' start='0'>hi</speech><gesture id='g' lexeme='BEAT' stroke='s:start+0.35'/></bml>");
    assert_no_warning(sim);
    assert_near(at(sim, "s", "start"), 0, EXACT);
    assert_near(at(sim, "g", "stroke"), 0.35, EXACT);
    assert_true(natural("start", "stroke") > 0.5);
    sim_destroy(sim);
}

TEST(slack_goes_into_holds_and_leaves_the_stroke_alone)
{
    Sim *sim = sim_play("<bml id='b'><gesture id='g' lexeme='BEAT' start='0' stroke='4' end='9'/></bml>");
    assert_near(between(sim, "g", "start", "ready"), natural("start", "ready"), EXACT);
    assert_near(between(sim, "g", "strokeStart", "strokeEnd"), natural("strokeStart", "strokeEnd"), EXACT);
    assert_near(between(sim, "g", "relax", "end"), natural("relax", "end"), EXACT);
    sim_destroy(sim);
    sim = sim_play("<bml id='b'><gesture id='g' lexeme='BEAT' start='0' end='9'/></bml>");
    assert_near(at(sim, "g", "stroke"), natural("start", "stroke"), EXACT);
    sim_destroy(sim);
}

#define THREE_NODS(end)                                                                                                \
    "<bml id='b'><head id='h1' lexeme='NOD' start='0'/><head id='h2' lexeme='NOD' start='h1:end'/><head id='h3' "      \
    "lexeme='NOD' start='h2:end' " end "/></bml>"

TEST(a_squeeze_is_shared_along_a_chain)
{
    Sim *unhurried = sim_play(THREE_NODS("")), *sim = sim_play(THREE_NODS("end='1.2'"));
    double squeeze = 1.2 / at(unhurried, "h3", "end");
    assert_near(at(sim, "h2", "start"), squeeze * at(unhurried, "h2", "start"), 0.001);
    assert_near(at(sim, "h3", "start"), squeeze * at(unhurried, "h3", "start"), 0.001);
    sim_destroy(unhurried);
    sim_destroy(sim);
}

TEST(a_reference_before_zero_shifts_the_whole_block)
{
    Sim *sim = sim_play("<bml id='b'><speech id='s' start='0'>" FOUR_WORDS "</speech><wait id='w' duration='1'/>"
                        "<head id='h' lexeme='NOD' start='s:a-2'/></bml>");
    assert_no_warning(sim);
    assert_near(at(sim, "h", "start"), 0, EXACT);
    assert_near(at(sim, "s", "start"), 2 - WORD, EXACT);
    assert_near(at(sim, "w", "start"), 2 - WORD, EXACT);
    sim_destroy(sim);
}

TEST(synchronize_before_and_after_hold)
{
    Sim *sim = sim_play(
        "<bml id='b'><speech id='s'>" FOUR_WORDS
        "</speech><wait id='early' duration='3'/><wait id='late' duration='1'/>"
        "<head id='h' lexeme='NOD'/><constraint>"
        "<before ref='s:a'><sync ref='early:end+0.25'/></before><after ref='s:end+1'><sync ref='late:start'/></after>"
        "<synchronize><sync ref='h:stroke'/><sync ref='s:b'/></synchronize></constraint></bml>");
    assert_no_warning(sim);
    assert_near(at(sim, "s", "a"), 3.25, EXACT);
    assert_near(at(sim, "late", "start"), at(sim, "s", "end") + 1, EXACT);
    assert_near(at(sim, "h", "stroke"), at(sim, "s", "b"), EXACT);
    sim_destroy(sim);
}

TEST(a_behavior_can_last_until_its_block_ends)
{
    Sim *sim = sim_play(
        "<bml id='b'><wait id='w' duration='5'/><gaze id='z' target='user' start='bml:start' end='bml:end'/></bml>");
    assert_near(at(sim, "z", "end"), 5, EXACT);
    sim_destroy(sim);
}

TEST(a_conflict_names_its_constraints_their_lines_and_the_missing_seconds)
{
    Sim *sim = sim_play("<bml id='b'>\n<speech id='s' start='1'>" FOUR_WORDS
                        "</speech>\n<head id='h' lexeme='NOD' start='s:end' end='2.25'/></bml>");
    const char *message = sim_warning(sim, "b:h", "IMPOSSIBLE_TO_SCHEDULE");
    assert_contains(message, "0.75 s is missing");
    assert_contains(message, "s start=\"1\" (line 2)");
    assert_contains(message, "h start=\"s:end\" (line 3); h end=\"2.25\" (line 3)");
    assert_near(number_of(sim_last(sim, "warning", "b:h"), "line"), 3, 0);
    assert_null(sim_predicted_behavior(sim, "b", "h"));
    assert_int_equal(sim_count(sim, "progress", "b:h:start"), 0);
    assert_near(sim_time(sim, "b:s:end"), 3, EXACT);
    sim_destroy(sim);
}

TEST(of_equals_the_later_id_goes_and_what_is_required_stays)
{
    Sim *sim = sim_play(
        "<bml id='b'><wait id='w2' start='w1:end' duration='1'/><wait id='w1' start='w2:end' duration='1'/></bml>");
    assert_contains(sim_warning(sim, "b:w2", "IMPOSSIBLE_TO_SCHEDULE"), "2 s is missing");
    sim_destroy(sim);
    sim = sim_play("<bml id='b'><required><wait id='w2' start='w1:end' duration='1'/></required><wait id='w1' "
                   "start='w2:end' duration='1'/></bml>");
    assert_int_equal(sim_count(sim, "warning", "b:w1"), 1);
    assert_string_equal(string_of(sim_last(sim, "progress", "b:end"), "reason"), "done");
    sim_destroy(sim);
}

TEST(the_block_fails_with_whatever_is_required)
{
    static const char *const FAILURES[] = {
        "<required><head id='x' lexeme='NOD' start='2' end='1'/></required>",
        "<required><gaze id='x' target='nowhere'/></required>",
        "<required><gesture id='x' lexeme='NO_SUCH_THING'/></required>",
        "<required><robot:arm id='x'/></required>",
        "<head id='x' lexeme='NOD' start='1'/><required><constraint><before ref='0.5'><sync "
        "ref='x:start'/></before></constraint></required>",
    };
    for (size_t i = 0; i < COUNT_OF(FAILURES); i++) {
        Text block = {0};
        text_printf(&block, "<bml id='b'><speech id='a'>hi</speech>%s<speech id='z' start='5'>hi</speech></bml>",
                    FAILURES[i]);
        Sim *sim = sim_play(block.bytes);
        assert_string_equal(string_of(sim_last(sim, "progress", "b:end"), "reason"), "failed");
        assert_int_equal(sim_count(sim, "progress", NULL), 1);
        assert_int_equal(sim_count(sim, "speech", NULL), 0);
        assert_int_equal(sim->refused, 1);
        sim_destroy(sim);
        text_free(&block);
    }
}

TEST(a_misspelt_reference_gets_a_suggestion)
{
    Sim *sim =
        sim_play("<bml id='b'><speech id='speech'>hi</speech><head id='h' lexeme='NOD' start='speach:end'/></bml>");
    assert_contains(sim_warning(sim, "b", "PARSING_FAILURE"), "did you mean \"speech\"?");
    assert_int_equal(sim->refused, 1);
    assert_int_equal(sim_count(sim, "progress", NULL), 0);
    sim_destroy(sim);
    sim = sim_play(
        "<bml id='b'><speech id='s'>a <sync id='there'/>b</speech><head id='h' lexeme='NOD' start='s:tehre'/></bml>");
    assert_contains(sim_warning(sim, "b:h", "IMPOSSIBLE_TO_SCHEDULE"), "did you mean \"there\"?");
    assert_int_equal(sim_count(sim, "progress", "b:s:end"), 1);
    sim_destroy(sim);
}

TEST(a_mark_may_have_a_hyphen_and_a_number_in_its_name)
{
    Sim *sim = sim_play("<bml id='b'><speech id='s-1'>a <sync id='w-1'/>b</speech><wait id='x' "
                        "start='s-1:w-1'/><wait id='y' start='s-1:w-1-0.2'/></bml>");
    assert_no_warning(sim);
    assert_near(at(sim, "x", "start"), WORD, EXACT);
    assert_near(at(sim, "y", "start"), WORD - 0.2, EXACT);
    sim_destroy(sim);
}

TEST(what_cannot_be_realised_is_named_and_keeps_its_sync_points)
{
    Sim *sim = sim_play("<bml id='b'><pe:elbow xmlns:pe='urn:robot' id='r' stroke='2'/><gestur id='typo'/>"
                        "<head id='h' lexeme='NOD' start='r:stroke+1' amuont='1'/></bml>");
    assert_contains(sim_warning(sim, "b:r", "CUSTOM_BEHAVIOUR_NOT_SUPPORTED"), "<pe:elbow>");
    assert_contains(sim_warning(sim, "b:typo", "BEHAVIOR_TYPE_NOT_SUPPORTED"), "did you mean <gesture>?");
    assert_contains(sim_warning(sim, "b:h", "CUSTOM_ATTRIBUTE_NOT_SUPPORTED"), "did you mean \"amount\"?");
    assert_string_equal(string_of(sim_predicted_behavior(sim, "b", "r"), "realised"), "silently");
    assert_near(sim_time(sim, "b:r:stroke"), 2, EXACT);
    assert_near(sim_time(sim, "b:h:start"), 3, EXACT);
    sim_destroy(sim);
}

TEST(two_that_need_one_part_at_once_lose_one_with_a_warning)
{
    static const char *const CLASHES[] = {
        "<gaze id='y' target='user' start='1' end='4'/><gaze id='x' target='user' start='1' end='4'/>",
        "<gesture id='x' lexeme='BEAT' mode='BOTH_HANDS' stroke='1'/><pointing id='y' target='user' mode='LEFT_HAND' "
        "stroke='1.05'/>",
        "<speech id='x'>one two</speech><speech id='y' start='0.7'>three</speech>",
        "<postureShift id='x'><stance type='SITTING'/></postureShift><postureShift id='y'><stance "
        "type='CROUCHING'/></postureShift>",
        "<locomotion id='x' target='2,0,0'/><locomotion id='y' target='0,0,2' start='0.5'/>",
    };
    for (size_t i = 0; i < COUNT_OF(CLASHES); i++) {
        Text block = {0};
        text_printf(&block, "<bml id='b'>%s</bml>", CLASHES[i]);
        Sim *sim = sim_play(block.bytes);
        assert_contains(sim_warning(sim, NULL, "IMPOSSIBLE_TO_SCHEDULE"), "y is dropped: it needs");
        assert_int_equal(sim_count(sim, "progress", "b:x:end"), 1);
        assert_int_equal(sim_count(sim, "progress", "b:y:start"), 0);
        assert_int_equal(sim_count(sim, "prediction", "b"), 1);
        sim_destroy(sim);
        text_free(&block);
    }
}

TEST(what_can_be_blended_all_plays)
{
    Sim *sim = sim_play(
        "<bml id='b'><gaze id='z1' target='user' start='0' end='4'/><gaze id='z2' target='1,1,1' start='1' end='2'/>"
        "<gesture id='g1' lexeme='BEAT' mode='LEFT_HAND' stroke='1'/><gesture id='g2' lexeme='BEAT' mode='RIGHT_HAND' "
        "stroke='1'/>"
        "<gesture id='g3' lexeme='BEAT' mode='LEFT_HAND' stroke='1.3'/><head id='h1' lexeme='NOD'/><head id='h2' "
        "lexeme='SHAKE'/>"
        "<speech id='s1'>one</speech><speech id='s2' start='s1:end'>two</speech></bml>");
    assert_no_warning(sim);
    sim_destroy(sim);
}

TEST(speech_pauses_a_little_to_meet_given_times_but_is_never_hurried)
{
    Sim *sim = sim_play("<bml id='b'><speech id='s' start='1' end='4.2'>" FOUR_WORDS "</speech>"
                        "<constraint><synchronize><sync ref='s:a'/><sync ref='1.8'/></synchronize></constraint></bml>");
    assert_no_warning(sim);
    assert_near(at(sim, "s", "a"), 1.8, EXACT);
    assert_near(at(sim, "s", "b"), 1.8 + 2 * WORD, EXACT);
    assert_near(at(sim, "s", "end"), 4.2, EXACT);
    assert_near(number_of(cJSON_GetArrayItem(cJSON_GetObjectItem(sim_last(sim, "speech", "b:s"), "words"), 1), "start"),
                0.8, 1e-3);
    sim_destroy(sim);
    sim = sim_play("<bml id='b'><speech id='s' start='1' end='2.9'>" FOUR_WORDS "</speech></bml>");
    assert_contains(sim_warning(sim, "b:s", "IMPOSSIBLE_TO_SCHEDULE"), "0.1 s is missing");
    sim_destroy(sim);
}

TEST(a_large_block_is_solved_by_a_job_while_others_play_on)
{
    Text block = {0};
    text_put(&block, "<bml id='b'><wait id='w0' duration='0.01'/>");
    for (int i = 1; i < 500; i++)
        text_printf(&block, "<wait id='w%d' start='w%d:end' duration='0.01'/>", i, i - 1);
    text_put(&block, "</bml>");
    Sim *sim = sim_create(NULL);
    sim->hold_jobs = true;
    sim_send(sim, block.bytes);
    sim_send(sim, "<bml id='small'><wait id='w' duration='0.5'/></bml>");
    sim_run_until(sim, 1);
    assert_near(sim_time(sim, "small:end"), 0.5, EXACT);
    assert_int_equal(sim_count(sim, "prediction", "b"), 0);
    sim->hold_jobs = false;
    sim_finish(sim);
    assert_int_equal(sim->solve_jobs, 1);
    assert_near(sim_time(sim, "b:start"), 1, EXACT);
    assert_near(sim_time(sim, "b:end"), 6, EXACT);
    sim_destroy(sim);
    text_free(&block);
}

/* Each of its gestures warns as it is prepared. The line comes last, and the first gesture is timed by it. */
static Sim *send_many_unknown_gestures(int count)
{
    Text block = {0};
    text_put(&block, "<bml id='b'><gesture id='g0' lexeme='NO_SUCH' stroke='s:m'/>");
    for (int i = 1; i < count; i++)
        text_printf(&block, "<gesture id='g%d' lexeme='NO_SUCH' start='g%d:end'/>", i, i - 1);
    text_put(&block, "<speech id='s'><text>one two three <sync id='m'/>four</text></speech></bml>");
    Sim *sim = sim_create(NULL);
    sim_send(sim, block.bytes);
    text_free(&block);
    sim_step(sim);
    return sim;
}

TEST(a_large_block_is_prepared_over_several_ticks)
{
    Sim *sim = send_many_unknown_gestures(1500);
    assert_int_equal(sim_count(sim, "warning", NULL), 800);
    sim_step(sim);
    assert_int_equal(sim_count(sim, "warning", NULL), 1200);
    assert_int_equal(sim_count(sim, "prediction", "b"), 0);
    sim_run_until(sim, 0.5);
    assert_int_equal(sim_count(sim, "warning", NULL), 1500);
    assert_near(sim_predicted(sim, "b", "g0", "stroke"), sim_predicted(sim, "b", "s", "start") + 3 * WORD, EXACT);
    sim_destroy(sim);
}

TEST(a_block_may_be_interrupted_while_it_is_being_prepared)
{
    Sim *sim = send_many_unknown_gestures(1500);
    sim_send(sim, "{'type':'interrupt'}");
    sim_finish(sim);
    assert_int_equal(sim_count(sim, "progress", "b:end"), 1);
    assert_int_equal(sim_count(sim, "warning", NULL), 1200);
    sim_destroy(sim);

    sim = send_many_unknown_gestures(1500);
    sim_send(sim, "<bml><interrupt id='i' target='b' include='s'/></bml>");
    sim_run_until(sim, 3);
    assert_int_equal(sim_count(sim, "speech", NULL), 0);
    assert_int_equal(sim_count(sim, "progress", "b:g1:stroke"), 1);
    sim_destroy(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stroke_lands_on_its_word_and_is_reported_then),
        cmocka_unit_test(free_speech_waits_for_the_preparation_but_pinned_speech_squeezes_it),
        cmocka_unit_test(slack_goes_into_holds_and_leaves_the_stroke_alone),
        cmocka_unit_test(a_squeeze_is_shared_along_a_chain),
        cmocka_unit_test(a_reference_before_zero_shifts_the_whole_block),
        cmocka_unit_test(synchronize_before_and_after_hold),
        cmocka_unit_test(a_behavior_can_last_until_its_block_ends),
        cmocka_unit_test(a_conflict_names_its_constraints_their_lines_and_the_missing_seconds),
        cmocka_unit_test(of_equals_the_later_id_goes_and_what_is_required_stays),
        cmocka_unit_test(the_block_fails_with_whatever_is_required),
        cmocka_unit_test(a_misspelt_reference_gets_a_suggestion),
        cmocka_unit_test(a_mark_may_have_a_hyphen_and_a_number_in_its_name),
        cmocka_unit_test(what_cannot_be_realised_is_named_and_keeps_its_sync_points),
        cmocka_unit_test(two_that_need_one_part_at_once_lose_one_with_a_warning),
        cmocka_unit_test(what_can_be_blended_all_plays),
        cmocka_unit_test(speech_pauses_a_little_to_meet_given_times_but_is_never_hurried),
        cmocka_unit_test(a_large_block_is_solved_by_a_job_while_others_play_on),
        cmocka_unit_test(a_large_block_is_prepared_over_several_ticks),
        cmocka_unit_test(a_block_may_be_interrupted_while_it_is_being_prepared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
