/* Chunks that come under the id of a line that has ended. */
#include "tests/unit/stream/chunks.h"

static Sim *end_line(const char *text, const char *command)
{
    Sim *sim = sim_create(NULL);
    chunk_say(sim, text, true);
    sim_run_until(sim, 1);
    sim_send(sim, command);
    return sim;
}

TEST(a_new_line_is_spoken_and_the_rest_of_the_old_is_not)
{
    static const struct {
        const char *old, *next;
        double after;
        int ends, warnings;
    } CASES[] = {
        {"Well, the train ", "Sorry, go on.", 0, 2, 0},
        {"Well, the train", "Sorry", 0, 2, 0},
        {"Well, it left. ", "Sorry, go on.", 1, 2, 0},
        {"Well, ", "[sad]Écoutez.", 0.5, 2, 0},
        {"Well, the train ", "sorry, go on", 3, 2, 0},
        {"Well, the train ", "请继续。", 1, 2, 0},
        {"Well, the train ", "has left.", 0.5, 1, 0},
        {"Well, the train", " Has left.", 9, 1, 0},
        {"Well, the train", ".", 9, 1, 0},
        {"Well, the train", "", 9, 1, 0},
        {"Well, it left. ", "It will be back.", 0.2, 1, 1},
        {"Well, it goes to ", "Paris.", 0.1, 1, 1},
        {"Well, the train ", "has left.", 1.5, 1, 1},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(CASES); i++) {
        Sim *sim = end_line(CASES[i / 2].old, i % 2 == 0 ? "{'type':'interrupt'}" : "{'type':'remove'}");
        sim_run_until(sim, 1 + CASES[i / 2].after);
        chunk_say(sim, CASES[i / 2].next, false);
        sim_finish(sim);
        assert_that(sim_count(sim, "progress", "b:end") == CASES[i / 2].ends, "case %zu", i / 2);
        assert_that(sim_count(sim, "warning", "b") == CASES[i / 2].warnings, "case %zu", i / 2);
        assert_int_equal(scene_character_count(sim->scene), i % 2 == 0 || CASES[i / 2].ends == 2);
        assert_int_equal(sim->finished, sim->requests);
        sim_destroy(sim);
    }
}

TEST(a_sender_that_goes_on_at_its_own_pace_starts_no_line)
{
    Sim *sim = sim_create(NULL);
    for (int i = 0; i < 8; i++) {
        chunk_say(sim, "Here is one more. ", true);
        sim_run_until(sim, 1.5 * i + 0.1);
        if (i == 1)
            sim_send(sim, "{'type':'interrupt'}");
        sim_run_until(sim, 1.5 * (i + 1));
    }
    assert_int_equal(sim_count(sim, "progress", "b:start"), 1);
    assert_contains(sim_warning(sim, "b", "DUPLICATE_ID"), "discarded");
    sim_destroy(sim);
}

TEST(sound_starts_a_new_line_after_a_silence)
{
    Sim *sim = sim_create(NULL);
    const double times[] = {0, 0.2, 0.4, 0.6, 2};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        sim_run_until(sim, times[i]);
        if (i == 2)
            sim_send(sim, "{'type':'interrupt'}");
        chunk_audio(sim, &(Tone){0.2, 0.3}, 1, i < 4 ? ",'more':true" : "");
    }
    sim_finish(sim);
    assert_int_equal(sim_count(sim, "progress", "b:end"), 2);
    assert_near(sim_time(sim, "b:end"), 2 + LEAD + 0.2, EXACT);
    assert_no_warning(sim);
    sim_destroy(sim);
}

TEST(a_line_that_timed_out_ends_once)
{
    Sim *sim = sim_create("{'stream':{'timeout':3}}");
    chunk_say(sim, "Let me look. ", true);
    sim_run_until(sim, 5);
    chunk_say(sim, "Found it.", false);
    sim_finish(sim);
    assert_int_equal(sim_count(sim, "progress", "b:end"), 1);
    sim_warning(sim, "b", "DUPLICATE_ID");
    sim_destroy(sim);
}

TEST(a_recording_of_format_1_gets_the_lines_that_it_had)
{
    for (int removes = 0; removes < 2; removes++) {
        Sim *sim = sim_create(NULL);
        scene_replay_format_1(sim->scene);
        chunk_say(sim, "Well, the train ", true);
        sim_run_until(sim, 1);
        sim_send(sim, removes ? "{'type':'remove'}" : "{'type':'interrupt'}");
        chunk_say(sim, removes ? "has left." : "Sorry, go on.", false);
        sim_finish(sim);
        assert_int_equal(sim_count(sim, "progress", "b:end"), 1 + removes);
        assert_no_warning(sim);
        sim_destroy(sim);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_line_is_spoken_and_the_rest_of_the_old_is_not),
        cmocka_unit_test(a_sender_that_goes_on_at_its_own_pace_starts_no_line),
        cmocka_unit_test(sound_starts_a_new_line_after_a_silence),
        cmocka_unit_test(a_line_that_timed_out_ends_once),
        cmocka_unit_test(a_recording_of_format_1_gets_the_lines_that_it_had),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
