#include "tests/unit/flite/spoken.h"

/* At a share of the way through the first phoneme of that name. */
static Lips lips_in(const char *text, const char *name, double share)
{
    const Utterance *utterance = spoken("slt", text);
    size_t at = 0;
    while (at < utterance->phoneme_count && strcmp(utterance->phonemes[at].name, name) != 0)
        at++;
    assert_that(at < utterance->phoneme_count, "\"%s\" has no %s", text, name);
    const Phoneme *phoneme = &utterance->phonemes[at];
    Lips lips;
    utterance_lips(utterance, phoneme->start + share * (phoneme->end - phoneme->start), &lips);
    utterance_release(utterance);
    return lips;
}

TEST(lips_round_ahead_of_oo_and_w)
{
    assert_true(lips_in("a stew", "T", 0.5).rounding > 0.7F);
    assert_true(lips_in("a steel", "T", 0.5).rounding < 0.05F);
    assert_true(lips_in("a sweet", "S", 0.6).rounding > 0.6F);
    Lips boot = lips_in("a boot", "B", 0.5);
    assert_true(boot.rounding > 0.6F);
    assert_near(boot.visemes[VISEME_PP], 1, 0);
}

TEST(diphthongs_glide)
{
    Lips early = lips_in("high", "AY", 0.25), late = lips_in("high", "AY", 0.85);
    assert_true(early.visemes[VISEME_AA] > 0.6F && early.visemes[VISEME_I] < 0.1F);
    assert_true(late.visemes[VISEME_I] > 0.4F && late.jaw < 0.6F * early.jaw);
    assert_true(lips_in("how", "AW", 0.2).rounding < 0.2F && lips_in("how", "AW", 0.85).rounding > 0.5F);
    assert_true(lips_in("toy", "OY", 0.25).rounding > 0.6F && lips_in("toy", "OY", 0.85).rounding < 0.2F);
}

TEST(h_takes_the_shape_of_its_vowel_and_k_leaves_the_jaw_open)
{
    assert_true(lips_in("who", "HH", 0.5).visemes[VISEME_U] > 0.4F);
    assert_true(lips_in("he", "HH", 0.5).visemes[VISEME_I] > 0.4F);
    assert_true(lips_in("ah kah", "K", 0.5).jaw > 2 * lips_in("ah sah", "S", 0.5).jaw);
}

TEST(the_jaw_opens_about_once_a_syllable_and_visemes_total_one)
{
    const Utterance *utterance =
        spoken("slt", "The little detective instantly noticed that nothing strictly added up.");
    int syllables = 0, openings = 0;
    for (size_t i = 0; i < utterance->phoneme_count; i++)
        syllables += strchr("AEIOU", utterance->phonemes[i].name[0]) != NULL;
    Lips before = {0}, now = {0}, after;
    for (int frame = -9; frame < (utterance_seconds(utterance) + LIPS_MARGIN) * 60; frame++) {
        utterance_lips(utterance, frame / 60.0, &after);
        openings += now.jaw > before.jaw && now.jaw >= after.jaw;
        assert_true(fabsf(after.jaw - 2 * now.jaw + before.jaw) < 0.15F);
        float total = 0;
        for (int viseme = 0; viseme < VISEME_COUNT; viseme++)
            total += after.visemes[viseme];
        assert_near(total, 1, 0.001);
        before = now;
        now = after;
    }
    assert_in_range(openings, syllables * 2 / 3, syllables + 1);
    utterance_release(utterance);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lips_round_ahead_of_oo_and_w),
        cmocka_unit_test(diphthongs_glide),
        cmocka_unit_test(h_takes_the_shape_of_its_vowel_and_k_leaves_the_jaw_open),
        cmocka_unit_test(the_jaw_opens_about_once_a_syllable_and_visemes_total_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
