/* Which character's block a reference means. */
#include "tests/unit/scene/sim.h"

static void send_wait(Sim *sim, int character, int block, double seconds)
{
    Text bml = {0};
    text_printf(&bml, "<bml id='b%d' characterId='c%d'><wait id='w' duration='%g'/></bml>", block, character, seconds);
    sim_send(sim, bml.bytes);
    text_free(&bml);
}

/* As a bystander sees it; INFINITY if it finds none. */
static double end_of(Sim *sim, int block)
{
    static const double AHEAD = 100;
    Text bml = {0};
    text_printf(&bml, "<bml id='q' composition='REPLACE'><wait id='w' start='b%d:w:end+%g'/></bml>", block, AHEAD);
    cJSON_Delete(sim->messages);
    sim->messages = cJSON_CreateArray();
    sim_send(sim, bml.bytes);
    text_free(&bml);
    sim_step(sim);
    return number_of(sim_last(sim, "prediction", "q"), "start") + sim_predicted(sim, "q", "w", "start") - AHEAD;
}

static double now(const Sim *sim)
{
    return (double)scene_next_tick(sim->scene) * TICK_TIME;
}

static void remove_character(Sim *sim, int character)
{
    Text command = {0};
    text_printf(&command, "{'type':'remove','character':'c%d'}", character);
    sim_send(sim, command.bytes);
    text_free(&command);
}

TEST(a_block_stays_the_one_meant_once_it_ends_though_another_had_its_id_before)
{
    Sim *sim = sim_create(NULL);
    send_wait(sim, 0, 0, 0.5);
    sim_run_until(sim, 1);
    send_wait(sim, 1, 0, 1);
    sim_send(sim, "<bml id='q'><wait id='w' start='b0:w:end+1'/></bml>");
    sim_finish(sim);
    assert_no_warning(sim);
    assert_near(sim_time(sim, "q:w:start"), 3, EXACT);
    sim_destroy(sim);
}

TEST(the_first_of_many_that_play_is_meant_and_then_the_last_to_finish)
{
    enum { CROWD = 40 };
    Sim *sim = sim_create(NULL);
    for (int character = 0; character < CROWD; character++) {
        send_wait(sim, character, 0, 2 + character / 100.0);
        send_wait(sim, character, 1 + character, 3 + character / 100.0);
    }
    assert_near(end_of(sim, 0), 2, EXACT);
    for (int character = 0; character < CROWD; character++)
        assert_near(end_of(sim, 1 + character), 3 + character / 100.0, EXACT);
    remove_character(sim, 0);
    assert_near(end_of(sim, 0), 2.01, EXACT);
    sim_run_until(sim, 2.5);
    assert_near(end_of(sim, 0), 2.39, EXACT);
    remove_character(sim, CROWD - 1);
    sim_send(sim, "{'type':'create','character':'one'}");
    sim_send(sim, "{'type':'create','character':'two'}");
    assert_near(end_of(sim, 0), 2.38, EXACT);
    assert_true(isinf(end_of(sim, 1)));
    sim_destroy(sim);
}

TEST(a_block_is_found_however_many_have_finished_since)
{
    enum { BLOCKS = 600, CHARACTERS = 3 };
    Sim *sim = sim_create(NULL);
    assert_true(isinf(end_of(sim, 7)));
    double ends[BLOCKS];
    for (int block = 0; block < BLOCKS; block++) {
        ends[block] = now(sim);
        send_wait(sim, block % CHARACTERS, block, 0);
        sim_step(sim);
    }
    for (int block = 0; block < BLOCKS; block += 7)
        assert_near(end_of(sim, block), ends[block], 1e-4);
    assert_true(isinf(end_of(sim, BLOCKS)));
    double end = now(sim);
    send_wait(sim, 1, BLOCKS, 0);
    sim_step(sim);
    assert_near(end_of(sim, BLOCKS), end, 1e-4);
    sim_destroy(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_stays_the_one_meant_once_it_ends_though_another_had_its_id_before),
        cmocka_unit_test(the_first_of_many_that_play_is_meant_and_then_the_last_to_finish),
        cmocka_unit_test(a_block_is_found_however_many_have_finished_since),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
