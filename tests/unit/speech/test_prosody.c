#include "bml/speech/prosody.h"
#include "tests/unit/scene/sim.h"

#include <stdlib.h>

/* Seconds: of each made-up syllable, and of its vowel. */
static const double SYLLABLE = 0.2, VOWEL = 0.14;

typedef struct {
    int rate;
    double gain, hertz, noise;
} Talker;

static const Talker USUAL = {16000, 1, 120, 0};

/* A syllable for each character: 'a' is weak, 'A' loud, '^' high, '/' rises, '\\' falls, and ' ' is silent. */
static const Utterance *speak(const char *pattern, Talker talker, const Phoneme *phonemes, size_t phoneme_count)
{
    size_t each = (size_t)(SYLLABLE * talker.rate), count = strlen(pattern) * each;
    int16_t *samples = memory_zeroed(count + 1, sizeof *samples);
    Random random = {1};
    double phase = 0;
    for (size_t i = 0; i < count; i++) {
        char kind = pattern[i / each];
        double along = (double)(i % each) / talker.rate / VOWEL, wave = 0;
        double semitones = kind == '^' ? 5 : kind == '/' ? 2 + 6 * along : kind == '\\' ? -2 - 5 * along : 0;
        double hertz = talker.hertz * exp2(semitones / 12);
        phase += 2 * M_PI * hertz / talker.rate;
        for (int harmonic = 1; harmonic * hertz < 1800; harmonic++)
            wave += sin(harmonic * phase) / harmonic;
        double level = kind == ' ' || along > 1 ? 0 : (kind == 'A' ? 9000 : 3500) * sqrt(sin(M_PI * along));
        samples[i] = (int16_t)(talker.gain * level * wave + talker.noise * random_range(&random, -1, 1));
    }
    Utterance parts = {talker.rate, samples, count, .phonemes = phonemes, .phoneme_count = phoneme_count};
    const Utterance *utterance = utterance_create(&parts, &(Problem){0});
    assert_non_null(utterance);
    free(samples);
    return utterance;
}

/* `wanted` has a '*' for each syllable that has an accent in its vowel. */
static void assert_accents(const Utterance *utterance, const char *wanted)
{
    const Prosody *prosody = utterance_prosody(utterance);
    char found[64] = "";
    memset(found, '.', strlen(wanted));
    for (size_t i = 0; i < prosody->accent_count; i++)
        found[(size_t)(prosody->accents[i].time / SYLLABLE)] =
            fmod(prosody->accents[i].time, SYLLABLE) < VOWEL ? '*' : '?';
    assert_string_equal(found, wanted);
    utterance_release(utterance);
}

TEST(loud_or_high_syllables_are_accents_for_any_voice_rate_and_level)
{
    const Talker talkers[] = {USUAL, {8000, 1, 220, 0}, {44100, 0.03, 85, 0}, {4000, 1, 150, 0}, {22050, 1, 280, 400}};
    for (size_t i = 0; i < COUNT_OF(talkers); i++)
        assert_accents(speak(" aAaa^aaAaAa ", talkers[i], NULL, 0), "..*..*..*.*..");
}

TEST(a_word_by_itself_is_an_accent)
{
    assert_accents(speak(" a     a ", USUAL, NULL, 0), ".*.....*.");
}

TEST(a_vowel_that_the_voice_calls_unstressed_is_none)
{
    Phoneme phonemes[6];
    for (int i = 0; i < 6; i++)
        phonemes[i] = (Phoneme){"AA", (float)(i * SYLLABLE), (float)(i * SYLLABLE + VOWEL), i == 1};
    assert_accents(speak("aAaaAa", USUAL, phonemes, 6), ".*....");
    phonemes[1].stressed = false;
    assert_accents(speak("aAaaAa", USUAL, phonemes, 6), ".*..*.");
}

TEST(pauses_part_phrases_which_rise_or_fall)
{
    const Utterance *utterance = speak("  aAa/   aAaa\\ aAaa ", (Talker){16000, 1, 120, 60}, NULL, 0);
    const Prosody *prosody = utterance_prosody(utterance);
    const double starts[] = {0.4, 1.8, 3}, ends[] = {1.14, 2.74, 3.74}, rises[] = {1, -1, 0};
    assert_int_equal(prosody->phrase_count, 3);
    for (size_t i = 0; i < 3; i++) {
        assert_near(prosody->phrases[i].start, starts[i], 0.03);
        assert_near(prosody->phrases[i].end, ends[i], 0.03);
        assert_near(prosody->phrases[i].rise, rises[i], 0.2);
    }
    utterance_release(utterance);
}

TEST(silence_and_noise_have_no_prosody)
{
    const char *patterns[] = {"", " ", "          "};
    for (size_t i = 0; i < 2 * COUNT_OF(patterns); i++) {
        const Utterance *utterance = speak(patterns[i / 2], (Talker){16000, 1, 120, i % 2 == 0 ? 0 : 5000}, NULL, 0);
        assert_int_equal(utterance_prosody(utterance)->accent_count + utterance_prosody(utterance)->phrase_count, 0);
        utterance_release(utterance);
    }
}

static void assert_in_order(const Utterance *utterance)
{
    const Prosody *prosody = utterance_prosody(utterance);
    const Accent *accent = prosody->accents, *end = accent + prosody->accent_count;
    float reached = 0, last_accent = -1;
    for (const Phrase *phrase = prosody->phrases; phrase < prosody->phrases + prosody->phrase_count; phrase++) {
        assert_true(phrase->start >= reached && phrase->end > phrase->start && fabsf(phrase->rise) <= 1);
        reached = phrase->end;
        for (; accent < end && accent->time <= phrase->end; last_accent = (accent++)->time) {
            assert_true(accent->time >= phrase->start && accent->time - last_accent >= ACCENT_GAP);
            assert_true(accent->strength > 0 && accent->strength <= 1);
        }
    }
    assert_true(accent == end && reached <= utterance_seconds(utterance) + 1e-4);
}

TEST(accents_keep_apart_and_within_their_phrases_whatever_the_phonemes_say)
{
    for (uint64_t seed = 1; seed <= 40; seed++) {
        Random random = {seed};
        char pattern[13] = "";
        Phoneme phonemes[12];
        for (size_t i = 0; i < 12; i++) {
            pattern[i] = "aaA^/\\ "[random_next(&random) % 7];
            float start = (float)i * 0.2F + random_range(&random, 0, 0.1F);
            phonemes[i] = (Phoneme){"IY", start, start + random_range(&random, 0, 0.1F), random_next(&random) % 2 == 0};
        }
        const Utterance *utterance = speak(pattern, (Talker){8000, 1, 200, 0}, phonemes, seed % 2 * 12);
        assert_in_order(utterance);
        utterance_release(utterance);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loud_or_high_syllables_are_accents_for_any_voice_rate_and_level),
        cmocka_unit_test(a_word_by_itself_is_an_accent),
        cmocka_unit_test(a_vowel_that_the_voice_calls_unstressed_is_none),
        cmocka_unit_test(pauses_part_phrases_which_rise_or_fall),
        cmocka_unit_test(silence_and_noise_have_no_prosody),
        cmocka_unit_test(accents_keep_apart_and_within_their_phrases_whatever_the_phonemes_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
