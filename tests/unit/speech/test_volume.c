#include "tests/unit/scene/sim.h"

static Sim *play_fade(const char *speech_start, const char *fade_end)
{
    Text bml = {0};
    text_printf(
        &bml,
        "<bml id='b'><speech id='s' start='%s'><text>a b c d e f</text></speech>"
        "<bmlt:parametervaluechange id='p' target='s' paramId='volume' start='0' end='%s'>"
        "<bmlt:trajectory type='linear' initialValue='100' targetValue='20'/></bmlt:parametervaluechange></bml>",
        speech_start, fade_end);
    Sim *sim = sim_play(bml.bytes);
    text_free(&bml);
    assert_no_warning(sim);
    return sim;
}

TEST(a_ramp_that_begins_before_its_line_is_announced_goes_on_from_where_it_is)
{
    Sim *sim = play_fade("1", "4");
    const cJSON *speech = sim_last(sim, "speech", "b:s"), *ramp = sim_last(sim, "speechVolume", "b:s");
    assert_near(number_of(speech, "volume"), 0.8, EXACT);
    assert_near(number_of(ramp, "time"), number_of(speech, "time"), EXACT);
    assert_near(number_of(ramp, "seconds"), 3, EXACT);
    assert_near(number_of(ramp, "volume"), 0.2, EXACT);
    sim_destroy(sim);
}

TEST(a_ramp_that_begins_with_its_line_is_whole)
{
    Sim *sim = play_fade("0", "2");
    assert_null(cJSON_GetObjectItem(sim_last(sim, "speech", "b:s"), "volume"));
    assert_near(number_of(sim_last(sim, "speechVolume", "b:s"), "seconds"), 2, EXACT);
    sim_destroy(sim);
}

TEST(a_ramp_that_is_over_leaves_only_its_volume)
{
    Sim *sim = play_fade("2", "1");
    assert_near(number_of(sim_last(sim, "speech", "b:s"), "volume"), 0.2, EXACT);
    assert_int_equal(sim_count(sim, "speechVolume", NULL), 0);
    sim_destroy(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ramp_that_begins_before_its_line_is_announced_goes_on_from_where_it_is),
        cmocka_unit_test(a_ramp_that_begins_with_its_line_is_whole),
        cmocka_unit_test(a_ramp_that_is_over_leaves_only_its_volume),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
