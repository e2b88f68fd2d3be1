#include "bml/speech/speech.h"
#include "tests/unit/check.h"

enum { RATE = 8000 };

/* One second of a steady tone, labelled as "Hi, Bob!". */
typedef struct {
    int16_t samples[RATE];
    Word words[2];
    Phoneme phonemes[5];
    Utterance parts;
} Line;

static void line_fill(Line *line)
{
    *line = (Line){.words = {{0, 2, 0.05F, 0.3F}, {4, 3, 0.5F, 0.9F}},
                   .phonemes = {{"HH", 0.05F, 0.1F, false},
                                {"AY", 0.1F, 0.3F, true},
                                {"B", 0.5F, 0.6F, false},
                                {"AA", 0.6F, 0.8F, true},
                                {"B", 0.8F, 0.9F, false}}};
    for (int i = 0; i < RATE; i++)
        line->samples[i] = (int16_t)(8000 * sin(i * 0.15));
    line->parts = (Utterance){RATE, line->samples, RATE, line->words, 2, line->phonemes, 5, NULL};
}

static const Utterance *created(const Utterance *parts)
{
    Problem problem = {0};
    const Utterance *utterance = utterance_create(parts, &problem);
    assert_that(utterance != NULL, "%s", problem.message);
    return utterance;
}

/* Then mends the line for the next case. */
static void assert_refused(Line *line, const char *why)
{
    Problem problem = {0};
    assert_null(utterance_create(&line->parts, &problem));
    assert_contains(problem.message, why);
    line_fill(line);
}

TEST(an_utterance_owns_its_parts_until_its_last_release)
{
    Line line;
    line_fill(&line);
    const Utterance *utterance = created(&line.parts);
    int16_t sample = line.samples[10];
    memset(&line, 0, sizeof line);
    utterance_release(utterance_retain(utterance));
    assert_int_equal(utterance->samples[10], sample);
    assert_string_equal(utterance->phonemes[3].name, "AA");
    assert_near(utterance_seconds(utterance), 1, 0);
    utterance_release(utterance);
}

TEST(a_mark_falls_as_the_next_word_starts)
{
    Line line;
    line_fill(&line);
    const Utterance *utterance = created(&line.parts);
    const double expected[] = {0, 0.5, 0.5, 0.5, 0.5, 0.9, 0.9, 0.9, 0.9};
    for (size_t offset = 0; offset < COUNT_OF(expected); offset++)
        assert_near(utterance_time_at(utterance, offset), expected[offset], 1e-6);
    assert_near(utterance_time_at(utterance, SIZE_MAX), 0.9, 1e-6);
    utterance_release(utterance);
}

TEST(inconsistent_parts_are_refused_with_their_place)
{
    Line line;
    line_fill(&line);
    line.parts.rate = 0;
    assert_refused(&line, "0 samples a second");
    line.parts.sample_count = SIZE_MAX;
    assert_refused(&line, "longer than");
    line.parts.phoneme_count = 100000;
    assert_refused(&line, "more than 200");
    line.parts.words = NULL;
    assert_refused(&line, "does not have");
    line.words[1].end = 1.5F;
    assert_refused(&line, "word 2 runs from 0.5 to 1.5 s");
    line.words[0].start = NAN;
    assert_refused(&line, "word 1 runs");
    line.words[1].start = 0.2F;
    assert_refused(&line, "word 2 starts at 0.2 s");
    line.words[1].offset = 1;
    assert_refused(&line, "word 2 is empty, or out of order");
    line.words[1].length = UINT32_MAX;
    assert_refused(&line, "word 2 is empty, or out of order");
    line.phonemes[0].start = -0.1F;
    assert_refused(&line, "phoneme 1 runs");
    line.phonemes[2].end = 0.4F;
    assert_refused(&line, "phoneme 3 runs");
    memcpy(line.phonemes[3].name, "AA1", 4);
    assert_refused(&line, "phoneme 4 is neither upper-case ARPAbet");
    memset(line.phonemes[4].name, 'B', sizeof line.phonemes[4].name);
    assert_refused(&line, "phoneme 5 is neither upper-case ARPAbet");
}

static void assert_at_rest(const Utterance *utterance, double time)
{
    Lips lips;
    utterance_lips(utterance, time, &lips);
    assert_near(lips.visemes[VISEME_SIL], 1, 0.002);
    assert_near(lips.jaw + lips.rounding + lips.loudness + lips.emphasis, 0, 0.005);
}

TEST(lips_rest_outside_the_margins_and_in_an_empty_utterance)
{
    Line line;
    line_fill(&line);
    const Utterance *utterance = created(&line.parts), *empty = created(&(Utterance){.rate = RATE});
    const double times[] = {-INFINITY, -LIPS_MARGIN, 0.001 - LIPS_MARGIN, 0.999 + LIPS_MARGIN, 1e300, NAN};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        assert_at_rest(utterance, times[i]);
    assert_at_rest(empty, 0);
    assert_near(utterance_time_at(empty, 3), 0, 0);
    utterance_release(utterance);
    utterance_release(empty);
}

static float jaw_at(const Utterance *parts, double time)
{
    const Utterance *utterance = created(parts);
    Lips lips;
    utterance_lips(utterance, time, &lips);
    utterance_release(utterance);
    return lips.jaw;
}

TEST(the_jaw_follows_stress_and_loudness)
{
    Line line;
    line_fill(&line);
    float full = jaw_at(&line.parts, 0.7);
    line.phonemes[3].stressed = false;
    assert_true(jaw_at(&line.parts, 0.7) < 0.85F * full);
    line_fill(&line);
    for (int i = RATE / 2; i < RATE; i++)
        line.samples[i] /= 5;
    assert_true(jaw_at(&line.parts, 0.7) < 0.85F * full);
}

TEST(a_closure_of_no_length_is_whole_in_some_frame_at_any_phase)
{
    Line line;
    line_fill(&line);
    line.phonemes[1].end = line.phonemes[2].start = line.phonemes[2].end = line.phonemes[3].start = 0.5F;
    const Utterance *utterance = created(&line.parts);
    for (int phase = 0; phase < 17; phase++) {
        float most = 0;
        for (int frame = -2; frame < 2; frame++) {
            Lips lips;
            utterance_lips(utterance, 0.5 + phase * 0.001 + frame / 60.0, &lips);
            most = fmaxf(most, lips.visemes[VISEME_PP]);
        }
        assert_near(most, 1, 0);
    }
    utterance_release(utterance);
}

TEST(merged_lips_keep_the_larger_of_each_value)
{
    Lips lips = {.visemes = {[VISEME_SIL] = 0.7F, [VISEME_AA] = 0.3F}, .jaw = 0.4F, .emphasis = 0.1F};
    lips_merge(&lips, &(Lips){.visemes = {[VISEME_SIL] = 0.5F, [VISEME_U] = 0.5F}, .jaw = 0.1F, .rounding = 0.6F});
    assert_near(lips.visemes[VISEME_SIL], 0.2, 1e-6);
    assert_near(lips.visemes[VISEME_U], 0.5, 1e-6);
    assert_near(lips.jaw, 0.4, 1e-6);
    assert_near(lips.rounding, 0.6, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_utterance_owns_its_parts_until_its_last_release),
        cmocka_unit_test(a_mark_falls_as_the_next_word_starts),
        cmocka_unit_test(inconsistent_parts_are_refused_with_their_place),
        cmocka_unit_test(lips_rest_outside_the_margins_and_in_an_empty_utterance),
        cmocka_unit_test(the_jaw_follows_stress_and_loudness),
        cmocka_unit_test(a_closure_of_no_length_is_whole_in_some_frame_at_any_phase),
        cmocka_unit_test(merged_lips_keep_the_larger_of_each_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
