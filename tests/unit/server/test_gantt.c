#include "tests/unit/check.h"

#include "server/offline/gantt.h"

static const char *const SEVEN[] = {"start", "ready", "strokeStart", "stroke", "strokeEnd", "relax", "end"};

static Text draw(const char *id, const double *times, int columns)
{
    PredictedBehavior gesture = {.id = id, .kind = "gesture", .syncs = SEVEN, .times = times, .sync_count = 7};
    Feedback prediction = {.block = "b", .start = 1, .end = 1 + times[6], .behaviors = &gesture, .behavior_count = 1};
    Text chart = {0};
    gantt_draw(&chart, "ann", &prediction, columns);
    return chart;
}

TEST(a_gesture_shows_its_phases_and_times)
{
    Text chart = draw("g", (double[]){0.5, 1, 1.5, 2, 2.5, 3, 4}, 52);
    assert_string_equal(chart.bytes, "Block b for ann, from 1.00 to 5.00 s\n"
                                     "seconds    0         1         2         3         4\n"
                                     "           +---------+---------+---------+---------+\n"
                                     "g gesture       |////:----:====*====:----:\\\\\\\\\\\\\\\\\\|\n"
                                     "           start 0.50  ready 1.00  strokeStart 1.50\n"
                                     "           stroke 2.00  strokeEnd 2.50  relax 3.00\n"
                                     "           end 4.00\n");
    text_free(&chart);
}

TEST(an_unknown_time_runs_off_the_edge)
{
    Text chart = draw("g", (double[]){0, 1, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY}, 60);
    assert_contains(chart.bytes, "to ? s\n");
    assert_contains(chart.bytes, "---->\n");
    assert_contains(chart.bytes, "stroke ?");
    text_free(&chart);
}

TEST(no_line_is_too_wide_whatever_the_times_and_names)
{
    Random random = {3};
    for (int columns = 40; columns <= 300; columns++) {
        double times[7], scale = pow(10, random_range(&random, -7, 5));
        for (int i = 0; i < 7; i++)
            times[i] = (i > 0 ? times[i - 1] : 0) + scale * random_range(&random, 0, 1);
        Text chart = draw("a name with\na line break that goes on, and has ééééééééé in it", times, columns);
        gantt_legend(&chart, columns);
        int width = 0;
        for (const char *at = chart.bytes; *at != '\0'; at++) {
            width = *at == '\n' ? 0 : width + ((*at & 0xC0) != 0x80);
            assert_that(width <= columns, "wider than %d:\n%s", columns, chart.bytes);
        }
        text_free(&chart);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gesture_shows_its_phases_and_times),
        cmocka_unit_test(an_unknown_time_runs_off_the_edge),
        cmocka_unit_test(no_line_is_too_wide_whatever_the_times_and_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
