/* Which character's block a reference means. */
#include "tests/unit/scene/show.h"

static void send_wait(Show *show, int character, int block, double seconds)
{
    Text bml = {0};
    text_printf(&bml, "<bml id='b%d' characterId='c%d'><wait id='w' duration='%g'/></bml>", block, character, seconds);
    show_send(show, bml.bytes);
    text_free(&bml);
}

/* As a bystander sees it; INFINITY if it finds none. */
static double end_of(Show *show, int block)
{
    static const double AHEAD = 100;
    Text bml = {0};
    text_printf(&bml, "<bml id='q' composition='REPLACE'><wait id='w' start='b%d:w:end+%g'/></bml>", block, AHEAD);
    cJSON_Delete(show->messages);
    show->messages = cJSON_CreateArray();
    show_send(show, bml.bytes);
    text_free(&bml);
    show_step(show);
    return number_of(show_last(show, "prediction", "q"), "start") + show_predicted(show, "q", "w", "start") - AHEAD;
}

static double now(const Show *show)
{
    return (double)scene_next_tick(show->scene) * TICK_TIME;
}

static void remove_character(Show *show, int character)
{
    Text command = {0};
    text_printf(&command, "{'type':'remove','character':'c%d'}", character);
    show_send(show, command.bytes);
    text_free(&command);
}

TEST(a_block_stays_the_one_meant_once_it_ends_though_another_had_its_id_before)
{
    Show *show = show_create(NULL);
    send_wait(show, 0, 0, 0.5);
    show_run_until(show, 1);
    send_wait(show, 1, 0, 1);
    show_send(show, "<bml id='q'><wait id='w' start='b0:w:end+1'/></bml>");
    show_finish(show);
    assert_no_warning(show);
    assert_near(show_time(show, "q:w:start"), 3, EXACT);
    show_destroy(show);
}

TEST(the_first_of_many_that_play_is_meant_and_then_the_last_to_finish)
{
    enum { CROWD = 40 };
    Show *show = show_create(NULL);
    for (int character = 0; character < CROWD; character++) {
        send_wait(show, character, 0, 2 + character / 100.0);
        send_wait(show, character, 1 + character, 3 + character / 100.0);
    }
    assert_near(end_of(show, 0), 2, EXACT);
    for (int character = 0; character < CROWD; character++)
        assert_near(end_of(show, 1 + character), 3 + character / 100.0, EXACT);
    remove_character(show, 0);
    assert_near(end_of(show, 0), 2.01, EXACT);
    show_run_until(show, 2.5);
    assert_near(end_of(show, 0), 2.39, EXACT);
    remove_character(show, CROWD - 1);
    show_send(show, "{'type':'create','character':'one'}");
    show_send(show, "{'type':'create','character':'two'}");
    assert_near(end_of(show, 0), 2.38, EXACT);
    assert_true(isinf(end_of(show, 1)));
    show_destroy(show);
}

TEST(a_block_is_found_however_many_have_finished_since)
{
    enum { BLOCKS = 600, CHARACTERS = 3 };
    Show *show = show_create(NULL);
    assert_true(isinf(end_of(show, 7)));
    double ends[BLOCKS];
    for (int block = 0; block < BLOCKS; block++) {
        ends[block] = now(show);
        send_wait(show, block % CHARACTERS, block, 0);
        show_step(show);
    }
    for (int block = 0; block < BLOCKS; block += 7)
        assert_near(end_of(show, block), ends[block], 1e-4);
    assert_true(isinf(end_of(show, BLOCKS)));
    double end = now(show);
    send_wait(show, 1, BLOCKS, 0);
    show_step(show);
    assert_near(end_of(show, BLOCKS), end, 1e-4);
    show_destroy(show);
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
