/* What is remembered of finished blocks. */
#include "tests/unit/scene/sim.h"

/* Plays blocks h0, h1 and so on. Each has a wait "w" that ends two ticks before the block does. */
static void play_blocks(Sim *sim, int first, int end, int more_waits)
{
    Text bml = {0};
    for (int i = first; i < end; i++) {
        text_clear(&bml);
        text_printf(&bml, "<bml id='h%d'><wait id='w' duration='0.01'/><wait id='last' duration='0.04'/>", i);
        for (int wait = 0; wait < more_waits * (i % 4); wait++)
            text_printf(&bml, "<wait id='more%d' duration='0'/>", wait);
        text_put(&bml, "</bml>");
        sim_send(sim, bml.bytes);
        sim_finish(sim);
        sim_run_until(sim, (double)(scene_next_tick(sim->scene) + 2) * TICK_TIME);
    }
    text_free(&bml);
}

/* The scene time that a reference stands for; NAN if it stands for none. */
static double time_of(Sim *sim, int block, const char *point)
{
    static const double AHEAD = 1000;
    Text bml = {0};
    text_printf(&bml, "<bml id='q'><wait id='w' start='h%d:%s+%g' duration='1'/></bml>", block, point, AHEAD);
    sim_send(sim, bml.bytes);
    text_free(&bml);
    sim_step(sim);
    double time = NAN;
    if (scene_is_busy(sim->scene))
        time = number_of(sim_last(sim, "prediction", "q"), "start") + sim_predicted(sim, "q", "w", "start") - AHEAD;
    sim_send(sim, "{'type':'interrupt'}");
    sim_step(sim);
    return isfinite(time) ? time : NAN;
}

static double start_of(const Sim *sim, int block)
{
    char id[32];
    snprintf(id, sizeof id, "h%d:start", block);
    return sim_time(sim, id);
}

TEST(the_last_thousand_blocks_can_be_referred_to)
{
    Sim *sim = sim_create(NULL);
    play_blocks(sim, 0, 1010, 0);
    /* Each question is a finished block too. */
    assert_near(time_of(sim, 10, "start"), start_of(sim, 10), EXACT);
    assert_near(time_of(sim, 11, "end"), start_of(sim, 11) + 0.04, EXACT);
    assert_true(isnan(time_of(sim, 11, "end")));
    assert_near(time_of(sim, 1009, "w:end"), start_of(sim, 1009) + 0.01, EXACT);
    assert_near(time_of(sim, 900, "w:end"), start_of(sim, 900) + 0.01, EXACT);
    assert_near(time_of(sim, 20, "w:end"), start_of(sim, 20) + 0.04, EXACT); /* too old: its block's end */
    sim_destroy(sim);
}

TEST(points_stay_with_their_blocks_while_older_ones_are_forgotten)
{
    Sim *sim = sim_create(NULL);
    for (int block = 0; block < 60; block++) {
        play_blocks(sim, block, block + 1, 20);
        sim_run_until(sim, 3 * block);
        for (int back = 0; back <= 18 && back <= block; back += 6)
            assert_near(time_of(sim, block - back, "w:end"), start_of(sim, block - back) + 0.01, EXACT);
    }
    assert_no_warning(sim);
    assert_true(isnan(time_of(sim, 59, "absent:end")));
    assert_int_equal(sim_count(sim, "warning", NULL), 1);
    sim_destroy(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_thousand_blocks_can_be_referred_to),
        cmocka_unit_test(points_stay_with_their_blocks_while_older_ones_are_forgotten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
