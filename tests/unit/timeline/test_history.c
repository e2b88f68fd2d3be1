/* What is remembered of finished blocks. */
#include "tests/unit/scene/show.h"

/* Plays blocks h0, h1 and so on. Each has a wait "w" that ends two ticks before the block does. */
static void play_blocks(Show *show, int first, int end, int more_waits)
{
    Text bml = {0};
    for (int i = first; i < end; i++) {
        text_clear(&bml);
        text_printf(&bml, "<bml id='h%d'><wait id='w' duration='0.01'/><wait id='last' duration='0.04'/>", i);
        for (int wait = 0; wait < more_waits * (i % 4); wait++)
            text_printf(&bml, "<wait id='more%d' duration='0'/>", wait);
        text_put(&bml, "</bml>");
        show_send(show, bml.bytes);
        show_finish(show);
        show_run_until(show, (double)(scene_next_tick(show->scene) + 2) * TICK_TIME);
    }
    text_free(&bml);
}

/* The scene time that a reference stands for; NAN if it stands for none. */
static double time_of(Show *show, int block, const char *point)
{
    static const double AHEAD = 1000;
    Text bml = {0};
    text_printf(&bml, "<bml id='q'><wait id='w' start='h%d:%s+%g' duration='1'/></bml>", block, point, AHEAD);
    show_send(show, bml.bytes);
    text_free(&bml);
    show_step(show);
    double time = NAN;
    if (scene_is_busy(show->scene))
        time = number_of(show_last(show, "prediction", "q"), "start") + show_predicted(show, "q", "w", "start") - AHEAD;
    show_send(show, "{'type':'interrupt'}");
    show_step(show);
    return isfinite(time) ? time : NAN;
}

static double start_of(const Show *show, int block)
{
    char id[32];
    snprintf(id, sizeof id, "h%d:start", block);
    return show_time(show, id);
}

TEST(the_last_thousand_blocks_can_be_referred_to)
{
    Show *show = show_create(NULL);
    play_blocks(show, 0, 1010, 0);
    /* Each question is a finished block too. */
    assert_near(time_of(show, 10, "start"), start_of(show, 10), EXACT);
    assert_near(time_of(show, 11, "end"), start_of(show, 11) + 0.04, EXACT);
    assert_true(isnan(time_of(show, 11, "end")));
    assert_near(time_of(show, 1009, "w:end"), start_of(show, 1009) + 0.01, EXACT);
    assert_near(time_of(show, 900, "w:end"), start_of(show, 900) + 0.01, EXACT);
    assert_near(time_of(show, 20, "w:end"), start_of(show, 20) + 0.04, EXACT); /* too old: its block's end */
    show_destroy(show);
}

TEST(points_stay_with_their_blocks_while_older_ones_are_forgotten)
{
    Show *show = show_create(NULL);
    for (int block = 0; block < 60; block++) {
        play_blocks(show, block, block + 1, 20);
        show_run_until(show, 3 * block);
        for (int back = 0; back <= 18 && back <= block; back += 6)
            assert_near(time_of(show, block - back, "w:end"), start_of(show, block - back) + 0.01, EXACT);
    }
    assert_no_warning(show);
    assert_true(isnan(time_of(show, 59, "absent:end")));
    assert_int_equal(show_count(show, "warning", NULL), 1);
    show_destroy(show);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_thousand_blocks_can_be_referred_to),
        cmocka_unit_test(points_stay_with_their_blocks_while_older_ones_are_forgotten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
