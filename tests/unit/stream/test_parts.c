/* Lines that a voice answers in parts, and when their jobs are due. */
#include "tests/unit/stream/chunks.h"

#define LINE "<speech id='s'><text>one two. <sync id='m'/>three four. five <sync id='n'/>six.</text></speech>"
#define BLOCK "<bml id='b'>" LINE "<head id='h' lexeme='NOD' stroke='s:n'/></bml>"

static Sim *answer_first_sentence(const char *block)
{
    Sim *sim = sim_create(NULL);
    sim->hold_jobs = true;
    sim_send(sim, block);
    sim_answer_part(sim, "one two. ");
    sim_step(sim);
    return sim;
}

static void finish(Sim *sim)
{
    sim->hold_jobs = false;
    sim_finish(sim);
}

static double due_of(const Sim *sim, size_t index)
{
    return scene_job_due(sim->scene, sim->held.items[index]->id);
}

TEST(a_line_starts_with_its_first_part_and_ends_with_the_times_of_a_whole_one)
{
    Sim *whole = sim_play(BLOCK), *sim = answer_first_sentence(BLOCK);
    assert_int_equal(sim->answered, 1);
    assert_near(sim_predicted(sim, "b", "s", "end"), 6 * WORD, 1);
    sim_run_until(sim, 0.3);
    sim_answer_part(sim, "three four. ");
    sim_run_until(sim, 0.6);
    finish(sim);
    for (const char *const *id = NAMES("b:s:start", "b:s:m", "b:s:n", "b:h:stroke", "b:s:end", "b:end"); *id != NULL;
         id++)
        assert_near(sim_time(sim, *id), sim_time(whole, *id), EXACT);
    assert_near(sim_predicted(sim, "b", "s", "n"), 5 * WORD, EXACT);
    assert_true(isnan(number_of(nth_speech(whole, 0), "part")));
    const char *const texts[] = {"one two.", "three four.", "five six."};
    for (int i = 0; i < 3; i++) {
        assert_string_equal(string_of(nth_speech(sim, i), "text"), texts[i]);
        assert_near(number_of(nth_speech(sim, i), "part"), i, 0);
        assert_near(number_of(nth_speech(sim, i), "time"), LEAD + i * 2 * WORD, EXACT);
    }
    assert_no_warning(sim);
    sim_destroy(sim);
    sim_destroy(whole);
}

TEST(no_point_is_reached_before_its_sound_and_a_late_voice_is_warned_of_once)
{
    Sim *sim = answer_first_sentence(BLOCK);
    sim_run_until(sim, 8);
    assert_int_equal(sim_count(sim, "progress", "b:s:m") + sim_count(sim, "progress", "b:h:stroke"), 0);
    sim_answer_part(sim, "three four. ");
    sim_run_until(sim, 12);
    finish(sim);
    assert_contains(sim_warning(sim, "b:s", "VOICE_LATE"), "cannot keep up");
    assert_near(sim_time(sim, "b:s:m"), 8 + LEAD, EXACT);
    assert_near(sim_time(sim, "b:s:n"), 12 + LEAD + WORD, EXACT);
    assert_near(sim_time(sim, "b:h:stroke"), 12 + LEAD + WORD, EXACT);
    assert_near(sim_time(sim, "b:s:end"), 12 + LEAD + 2 * WORD, EXACT);
    sim_destroy(sim);
}

TEST(what_has_begun_by_an_estimate_is_late_and_not_dropped)
{
    Sim *sim = answer_first_sentence("<bml id='b'>" LINE
                                     "<required><wait id='w' start='s:n - 1.5' end='s:end'/></required></bml>");
    sim_run_until(sim, 5);
    finish(sim);
    assert_string_equal(string_of(sim_last(sim, "progress", "b:end"), "reason"), "done");
    assert_near(sim_time(sim, "b:w:end"), 5 + LEAD + 4 * WORD, EXACT);
    sim_destroy(sim);
}

TEST(a_block_that_is_solved_elsewhere_reports_no_point_by_its_old_times)
{
    Text block = {0};
    text_put(&block, "<bml id='b'>" LINE);
    for (int i = 0; i < 250; i++)
        text_printf(&block, "<wait id='w%d' start='s:n'/>", i);
    text_put(&block, "</bml>");
    Sim *sim = answer_first_sentence(block.bytes);
    sim_step(sim);
    Job *solving = sim->held.items[--sim->held.count];
    job_run(solving);
    scene_finish_job(sim->scene, solving);
    sim_run_until(sim, 6);
    assert_int_equal(sim_count(sim, "progress", "b:s:m") + sim_count(sim, "progress", "b:end"), 0);
    finish(sim);
    assert_near(sim_time(sim, "b:w7:start"), 6 + LEAD + 3 * WORD, EXACT);
    assert_int_equal(sim_count(sim, "speech", NULL), 2);
    sim_destroy(sim);
    text_free(&block);
}

TEST(an_interruption_tells_what_all_parts_said_and_abandons_the_job)
{
    Sim *sim = answer_first_sentence(BLOCK);
    sim_answer_part(sim, "three four. ");
    sim_run_until(sim, 1.7);
    assert_near(due_of(sim, 0), LEAD + 4 * WORD, EXACT);
    sim_send(sim, "{'type':'interrupt'}");
    assert_true(isnan(due_of(sim, 0)));
    finish(sim);
    assert_string_equal(string_of(sim_last(sim, "speechStop", "b:s"), "spoken"), "one two. three");
    assert_int_equal(sim_count(sim, "speech", NULL), 2);
    sim_destroy(sim);
}

TEST(a_voice_that_fails_midway_loses_the_rest_alone)
{
    Sim *sim = answer_first_sentence(BLOCK);
    sim->voice_failure = "it is hoarse";
    finish(sim);
    assert_contains(sim_warning(sim, "b:s", "CANNOT_CREATE_BEHAVIOR"), "the rest of the line is silent: it is hoarse");
    assert_near(sim_time(sim, "b:s:end"), LEAD + 2 * WORD, EXACT);
    sim_destroy(sim);
}

TEST(a_tag_acts_in_the_part_that_has_its_word)
{
    Sim *sim = answer_first_sentence("<bml><speech id='s'>one two. three [happy]four five six</speech></bml>");
    sim->hold_jobs = false;
    sim_run_until(sim, 1.5);
    assert_near(shown_weight(sim, FACE_SET_ARKIT, "cheekSquintLeft"), 0, 0.01);
    sim_run_until(sim, 2.6);
    assert_true(shown_weight(sim, FACE_SET_ARKIT, "mouthSmileLeft") > 0.3F);
    sim_destroy(sim);
}

TEST(a_streamed_clause_comes_in_parts_too_and_its_volume_can_change)
{
    Sim *sim = sim_create("{'stream':{'breath':0}}");
    sim->hold_jobs = true;
    chunk_say(sim, "one two three. ", true);
    chunk_say(sim, "four", false);
    sim_answer_part(sim, "one two ");
    sim_run_until(sim, 0.5);
    sim_send(sim, "<bml><parametervaluechange id='p' target='b:speech' paramId='volume'>"
                  "<trajectory type='instant' targetValue='50'/></parametervaluechange></bml>");
    finish(sim);
    assert_string_equal(string_of(nth_speech(sim, 1), "text"), "three.");
    assert_near(number_of(nth_speech(sim, 2), "time"), LEAD + 3 * WORD, EXACT);
    assert_near(number_of(nth_speech(sim, 2), "volume"), 0.5, 0);
    assert_no_warning(sim);
    sim_destroy(sim);
}

TEST(a_line_is_cut_only_where_its_block_can_bear_estimates)
{
    static const struct {
        const char *input;
        Partition partition;
    } CASES[] = {
        {"{'type':'say','text':'Hello there, you.'}", PARTITION_ANYWHERE},
        {"<bml><speech id='s' start='1'>one</speech><gaze id='g' start='0' end='s:end'/></bml>", PARTITION_ANYWHERE},
        {BLOCK, PARTITION_SENTENCES},
        {"<bml><speech id='s' start='0' end='3'>one</speech></bml>", PARTITION_NONE},
        {"<bml>" LINE "<head id='h' lexeme='NOD' start='2' stroke='s:n'/></bml>", PARTITION_NONE},
        {"<bml><speech id='s' audio='a.wav'>one</speech></bml>", PARTITION_NONE},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Sim *sim = sim_create(NULL);
        sim->hold_jobs = true;
        sim_send(sim, CASES[i].input);
        sim_step(sim);
        assert_int_equal(sim->held.items[0]->partition, CASES[i].partition);
        assert_null(job_split(sim->held.items[0], 1000));
        sim_destroy(sim);
    }
}

TEST(a_characters_backlog_is_due_line_after_line_and_anothers_line_at_once)
{
    for (const char *const *composition = NAMES("APPEND", "MERGE"); *composition != NULL; composition++) {
        Sim *sim = sim_create(NULL);
        sim->hold_jobs = true;
        Text block = {0};
        text_printf(&block, "<bml composition='%s'>" LINE "</bml>", *composition);
        for (int i = 0; i < 5; i++)
            sim_send(sim, block.bytes);
        sim_run_until(sim, 0.5);
        sim_send(sim, "{'type':'say','character':'bob','text':'me too'}");
        sim_step(sim);
        for (size_t i = 1; i < 5; i++)
            assert_true(due_of(sim, i) > due_of(sim, i - 1) + 1);
        assert_near(due_of(sim, 5), 0.5, EXACT);
        sim_destroy(sim);
        text_free(&block);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_starts_with_its_first_part_and_ends_with_the_times_of_a_whole_one),
        cmocka_unit_test(no_point_is_reached_before_its_sound_and_a_late_voice_is_warned_of_once),
        cmocka_unit_test(what_has_begun_by_an_estimate_is_late_and_not_dropped),
        cmocka_unit_test(a_block_that_is_solved_elsewhere_reports_no_point_by_its_old_times),
        cmocka_unit_test(an_interruption_tells_what_all_parts_said_and_abandons_the_job),
        cmocka_unit_test(a_voice_that_fails_midway_loses_the_rest_alone),
        cmocka_unit_test(a_tag_acts_in_the_part_that_has_its_word),
        cmocka_unit_test(a_streamed_clause_comes_in_parts_too_and_its_volume_can_change),
        cmocka_unit_test(a_line_is_cut_only_where_its_block_can_bear_estimates),
        cmocka_unit_test(a_characters_backlog_is_due_line_after_line_and_anothers_line_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
