#include "tests/unit/flite/spoken.h"

static const Utterance *with_cues(const char *voice, const char *text, const VoiceCue *cues, size_t count)
{
    return spoken_request((VoiceRequest){text, voice, "", 1, cues, count});
}

static void assert_words(const char *text, const char *expected)
{
    const Utterance *utterance = spoken("kal16", text);
    Text words = {0};
    for (size_t i = 0; i < utterance->word_count; i++) {
        const Word *word = &utterance->words[i];
        assert_true(word->end > word->start);
        text_printf(&words, "%s%.*s", i > 0 ? "|" : "", (int)word->length, text + word->offset);
    }
    assert_string_equal(text_string(&words), expected);
    text_free(&words);
    utterance_release(utterance);
}

static void assert_sounds_alike(const char *text, const char *plain)
{
    const Utterance *a = spoken("kal16", text), *b = spoken("kal16", plain);
    assert_that(a->phoneme_count == b->phoneme_count, "\"%s\" is not said as \"%s\"", text, plain);
    for (size_t i = 0; i < a->phoneme_count; i++)
        assert_that(strcmp(a->phonemes[i].name, b->phonemes[i].name) == 0, "\"%s\" is not said as \"%s\"", text, plain);
    utterance_release(a);
    utterance_release(b);
}

static double amplitude(const Utterance *utterance, double start, double end)
{
    double sum = 0;
    size_t first = (size_t)(start * utterance->rate), last = (size_t)(end * utterance->rate);
    for (size_t i = first; i < last; i++)
        sum += (double)utterance->samples[i] * utterance->samples[i];
    return sqrt(sum / (double)(last - first));
}

/* In hertz, in the middle of a word: from the shortest lag at which the wave repeats nearly as well as at any. */
static double pitch_of(const Utterance *utterance, size_t word)
{
    enum { SHORTEST = 45, LONGEST = 260 };
    const Word *at = &utterance->words[word];
    const int16_t *samples = utterance->samples + (size_t)((at->start + at->end) / 2 * utterance->rate) - 300;
    double wave[400 + LONGEST] = {0};
    for (size_t i = 0; i < COUNT_OF(wave); i++)
        for (size_t k = 0; k < 28; k++) /* blurs the formants away */
            wave[i] += samples[i + k];
    double likeness[LONGEST + 1] = {0}, best = 0;
    for (int lag = SHORTEST; lag < LONGEST; lag++) {
        double product = 0, power = 0;
        for (int i = 0; i < 400; i++) {
            product += 2.0 * wave[i] * wave[i + lag];
            power += wave[i] * wave[i] + wave[i + lag] * wave[i + lag];
        }
        likeness[lag] = product / power;
        best = fmax(best, likeness[lag]);
    }
    int lag = SHORTEST;
    while (likeness[lag] < 0.9 * best || likeness[lag + 1] > likeness[lag])
        lag++;
    return (double)utterance->rate / lag;
}

TEST(words_are_the_written_words_without_their_punctuation)
{
    assert_words("Bob's bill is $21, (roughly).", "Bob's|bill|is|$21|roughly");
    assert_words("“Café”—naïve… it’s €5!", "Café|naïve|it’s|€5");
    assert_words("A well-known 1,000.5 at 10:30 -- yes,no", "A|well-known|1,000.5|at|10:30|yes|no");
    assert_words("Hi 😀 there 你好 friend", "Hi|there|你|好|friend");
    assert_words("cafe\xCC\x81 bad\xFF\xC3 byte", "cafe\xCC\x81|bad|byte");
}

TEST(what_is_not_ascii_is_said_as_its_plain_form)
{
    assert_sounds_alike("Zoë’s café in Łódź", "Zoe's cafe in Lodz");
    assert_sounds_alike("Straße ﬁne Nguyễn ＯＫ", "Strasse fine Nguyen OK");
    assert_sounds_alike("£1 or €20 at −3°", "1 pound or 20 euros at minus 3 degrees");
    assert_sounds_alike("5–10 R&D #2", "5 to 10 R and D number 2");
    assert_sounds_alike("my_name at example.com", "my underscore name at example dot com");
    assert_sounds_alike("Hmm, my résumé", "Hum, my rez oo may");
}

TEST(phonemes_are_arpabet_with_stress_on_the_vowel)
{
    const Utterance *utterance = spoken("slt", "about");
    Text names = {0};
    for (size_t i = 0; i < utterance->phoneme_count; i++)
        text_printf(&names, "%s%s ", utterance->phonemes[i].name, utterance->phonemes[i].stressed ? "*" : "");
    assert_string_equal(text_string(&names), "AH B AW* T ");
    text_free(&names);
    utterance_release(utterance);
}

TEST(every_voice_repeats_itself_and_wastes_no_silence)
{
    for (const char *const *voice = VOICE_NAMES; *voice != NULL; voice++) {
        const Utterance *first = spoken(*voice, "Stop that, Sam.");
        utterance_release(spoken(*voice, "Something else."));
        const Utterance *again = spoken(*voice, "Stop that, Sam.");
        assert_int_equal(first->sample_count, again->sample_count);
        assert_memory_equal(first->samples, again->samples, first->sample_count * sizeof *first->samples);
        assert_true(first->words[0].start < 0.04);
        assert_true(utterance_seconds(first) - first->words[2].end < 0.05);
        assert_int_equal(first->samples[0], 0);
        assert_int_equal(first->samples[first->sample_count - 1], 0);

        /* The timings fit the sound: the vowel of "stop" is far louder than the t before it. */
        const Phoneme *t = &first->phonemes[1], *vowel = &first->phonemes[2];
        assert_true(amplitude(first, vowel->start, vowel->end) > 2 * amplitude(first, t->start, t->end));
        utterance_release(first);
        utterance_release(again);
    }
}

TEST(nothing_to_say_is_a_short_silence)
{
    const char *const texts[] = {"", "...", "😀", "\xFF", "- ? '"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const Utterance *utterance = spoken("slt", texts[i]);
        assert_int_equal(utterance->word_count + utterance->phoneme_count, 0);
        assert_near(utterance_seconds(utterance), 0.1, 0.001);
        assert_near(amplitude(utterance, 0, 0.1), 0, 0);
        utterance_release(utterance);
    }
}

TEST(an_unknown_voice_is_named)
{
    Problem problem = {0};
    assert_null(flite_voice_speak(&(VoiceRequest){.text = "Hi", .voice = "kal61", .rate = 1}, &problem));
    assert_contains(problem.message, "did you mean \"kal16\"");
}

TEST(sentences_are_parted_by_a_pause_and_abbreviations_are_not)
{
    const Utterance *utterance = spoken("slt", "Mr. Lee left. Go now.");
    const Word *words = utterance->words;
    assert_near(words[1].start - words[0].end, 0, 0.001);
    assert_near(words[3].start - words[2].end, 0.34, 0.001);
    utterance_release(utterance);
}

TEST(breaks_last_as_long_as_asked_wherever_they_are)
{
    const VoiceCue cues[] = {{0, 0.5F, 1, 1, 1}, {4, 1, 1, 1, 1}, {4, 0.25F, 1, 1, 1}, {8, 2, 1, 1, 1}};
    const Utterance *utterance = with_cues("slt", "One two.", cues, COUNT_OF(cues));
    const Word *words = utterance->words;
    assert_near(words[0].start, 0.5, 0.001);
    assert_near(words[1].start - words[0].end, 1.25, 0.001);
    assert_near(utterance_seconds(utterance) - words[1].end, 2, 0.001);
    assert_near(amplitude(utterance, words[0].end + 0.05, words[1].start - 0.05), 0, 0);
    utterance_release(utterance);
}

TEST(prosody_changes_only_the_words_that_it_covers)
{
    const char *text = "A law on all law";
    for (const char *const *voice = VOICE_NAMES; *voice != NULL; voice++) {
        const Utterance *plain = spoken(*voice, text);
        const Utterance *slow = with_cues(*voice, text, (VoiceCue[]){{9, 0, 0.5F, 1, 1}, {12, 0, 1, 1, 1}}, 2);
        const Utterance *high = with_cues(*voice, text, (VoiceCue[]){{9, 0, 1, 1.4F, 1}, {12, 0, 1, 1, 1}}, 2);
        const Utterance *soft = with_cues(*voice, text, (VoiceCue[]){{9, 0, 1, 1, 0.5F}, {12, 0, 1, 1, 1}}, 2);
        for (size_t i = 1; i <= 3; i += 2) {
            const Word *word = &plain->words[i];
            bool covered = i == 3;
            assert_near((slow->words[i].end - slow->words[i].start) / (word->end - word->start), covered ? 2 : 1, 0.05);
            assert_near(pitch_of(high, i) / pitch_of(plain, i), covered ? 1.4 : 1, 0.12);
            assert_near(amplitude(soft, word->start, word->end) / amplitude(plain, word->start, word->end),
                        covered ? 0.5 : 1, 0.05);
        }
        utterance_release(plain);
        utterance_release(slow);
        utterance_release(high);
        utterance_release(soft);
    }
}

TEST(the_characters_rate_multiplies_the_cues)
{
    const Utterance *plain = spoken("kal16", "One two three");
    const Utterance *same =
        spoken_request((VoiceRequest){"One two three", "kal16", "", 2, &(VoiceCue){0, 0, 0.5F, 1, 1}, 1});
    const Utterance *fast = spoken_request((VoiceRequest){"One two three", "kal16", "", 2, NULL, 0});
    assert_int_equal(same->sample_count, plain->sample_count);
    assert_near(utterance_seconds(fast) / utterance_seconds(plain), 0.53, 0.04);
    utterance_release(plain);
    utterance_release(same);
    utterance_release(fast);
}

TEST(a_long_text_without_stops_loses_no_word)
{
    Text text = {0};
    for (int i = 0; i < 300; i++)
        text_put(&text, "go on ");
    for (int i = 0; i < 40; i++)
        text_put(&text, "banana");
    const Utterance *utterance = spoken("kal16", text_string(&text));
    assert_int_equal(utterance->word_count, 601);
    assert_int_equal(utterance->words[600].length, 240);
    utterance_release(utterance);
    text_free(&text);
}

TEST(speech_past_the_limit_is_refused)
{
    VoiceCue cues[200];
    for (size_t i = 0; i < COUNT_OF(cues); i++)
        cues[i] = (VoiceCue){0, 10, 1, 1, 1};
    Problem problem = {0};
    assert_null(flite_voice_speak(&(VoiceRequest){"Hi", "kal16", "", 1, cues, COUNT_OF(cues)}, &problem));
    assert_contains(problem.message, "longer than 1800 seconds");
}

TEST(any_jumble_of_text_is_spoken_with_words_inside_it)
{
    static const char *const PIECES[] = {"a",  "I", "'",  "'s",  ".",  ",", "-", "$", "%",    "/",
                                         ":",  "0", "12", "1st", " ",  " ", " ", "é", "—",    "€",
                                         "\"", "(", "Dr", "St",  "IV", "e", "_", "#", "\xE2", "?"};
    Random random = {7};
    for (int round = 0; round < 300; round++) {
        Text text = {0};
        for (uint64_t left = 1 + random_next(&random) % 9; left > 0; left--)
            text_put(&text, PIECES[random_next(&random) % COUNT_OF(PIECES)]);
        const Utterance *utterance = spoken("kal16", text_string(&text));
        for (size_t i = 0; i < utterance->word_count; i++)
            assert_true(utterance->words[i].offset + utterance->words[i].length <= text.length);
        utterance_release(utterance);
        text_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_the_written_words_without_their_punctuation),
        cmocka_unit_test(what_is_not_ascii_is_said_as_its_plain_form),
        cmocka_unit_test(phonemes_are_arpabet_with_stress_on_the_vowel),
        cmocka_unit_test(every_voice_repeats_itself_and_wastes_no_silence),
        cmocka_unit_test(nothing_to_say_is_a_short_silence),
        cmocka_unit_test(an_unknown_voice_is_named),
        cmocka_unit_test(sentences_are_parted_by_a_pause_and_abbreviations_are_not),
        cmocka_unit_test(breaks_last_as_long_as_asked_wherever_they_are),
        cmocka_unit_test(prosody_changes_only_the_words_that_it_covers),
        cmocka_unit_test(the_characters_rate_multiplies_the_cues),
        cmocka_unit_test(a_long_text_without_stops_loses_no_word),
        cmocka_unit_test(speech_past_the_limit_is_refused),
        cmocka_unit_test(any_jumble_of_text_is_spoken_with_words_inside_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
