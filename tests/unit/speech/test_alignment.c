/* Our voices know their own timings, so each is a labelled speaker for the others to be aligned onto. */
#include "tests/unit/flite/spoken.h"
#include "tests/unit/speech/noises.h"

static const char TEXT[] =
    "Please bring the maps before noon, because my brother must plan a safe trip over the mountains.";

typedef struct {
    LIST(int16_t) samples;
    LIST(Phoneme) phonemes;
    LIST(Word) words;
} Take;

static void add_silence(Take *take, double seconds)
{
    for (int i = 0; i < seconds * 16000; i++)
        LIST_ADD(take->samples) = 0;
}

static void add_speech(Take *take, const Utterance *speech)
{
    float later = (float)take->samples.count / 16000;
    uint32_t further = take->words.count > 0 ? take->words.items[take->words.count - 1].offset + 20 : 0;
    for (size_t i = 0; i < speech->sample_count; i++)
        LIST_ADD(take->samples) = speech->samples[i] / 2;
    for (size_t i = 0; i < speech->phoneme_count; i++) {
        Phoneme phoneme = speech->phonemes[i];
        phoneme.start += later;
        phoneme.end += later;
        LIST_ADD(take->phonemes) = phoneme;
    }
    for (const Word *word = speech->words; word < speech->words + speech->word_count; word++)
        LIST_ADD(take->words) = (Word){word->offset + further, word->length, word->start + later, word->end + later};
}

static Utterance view_of(const Take *take)
{
    return (Utterance){16000,
                       take->samples.items,
                       take->samples.count,
                       take->words.items,
                       take->words.count,
                       take->phonemes.items,
                       take->phonemes.count,
                       NULL};
}

static void add_noise(Take *take, double decibels_below)
{
    double power = 0;
    for (size_t i = 0; i < take->samples.count; i++)
        power += pow(take->samples.items[i], 2) / (double)take->samples.count;
    float peak = (float)(sqrt(3 * power) * pow(10, -decibels_below / 20));
    Random random = {1};
    for (size_t i = 0; i < take->samples.count; i++)
        take->samples.items[i] += (int16_t)random_range(&random, -peak, peak);
}

/* Played at another rate, the take is shifted in pitch, formants and pace. Frees it. */
static void assert_aligns(const Utterance *reference, Take *take, int rate)
{
    Utterance audio = view_of(take);
    audio.rate = rate;
    Problem doubt = {0};
    const Utterance *aligned = utterance_align(reference, &audio, &doubt);
    assert_that(!doubt.found, "%s", doubt.message);
    assert_int_equal(aligned->phoneme_count, audio.phoneme_count);
    size_t near = 0;
    for (size_t i = 0; i < audio.phoneme_count; i++)
        near += fabs(aligned->phonemes[i].start - audio.phonemes[i].start * 16000.0 / rate) < 0.025;
    assert_that(near > 0.6 * (double)audio.phoneme_count, "%zu of %zu are within 25 ms", near, audio.phoneme_count);
    for (size_t i = 0; i < audio.word_count; i++)
        assert_near(aligned->words[i].start, audio.words[i].start * 16000.0 / rate, 0.16);
    utterance_release(aligned);
    free(take->samples.items);
    free(take->phonemes.items);
    free(take->words.items);
}

TEST(finds_the_phonemes_of_other_speakers_shifted_and_in_noise)
{
    static const struct {
        int rate;
        double noise;
    } CASES[] = {{16000, 100}, {20000, 30}, {13000, 15}};
    const Utterance *reference = spoken("kal16", TEXT);
    for (int voice = 0; voice < 3; voice++) {
        const Utterance *speech = spoken(VOICE_NAMES[voice], TEXT);
        for (size_t i = 0; i < COUNT_OF(CASES); i++) {
            Take take = {0};
            add_silence(&take, 1.5);
            add_speech(&take, speech);
            add_silence(&take, 1);
            add_noise(&take, CASES[i].noise);
            assert_aligns(reference, &take, CASES[i].rate);
        }
        utterance_release(speech);
    }
    utterance_release(reference);
}

TEST(follows_pauses_and_changes_of_pace_that_the_text_does_not_show)
{
    const VoiceCue cues[] = {{17, 2, 0.6F, 1, 1}, {45, 0.4F, 1.5F, 1.3F, 0.5F}};
    const Utterance *reference = spoken("kal16", TEXT);
    const Utterance *speech = spoken_request((VoiceRequest){TEXT, "rms", "", 1, cues, COUNT_OF(cues)});
    Take take = {0};
    add_speech(&take, speech);
    add_noise(&take, 30);
    assert_aligns(reference, &take, 16000);
    utterance_release(speech);
    utterance_release(reference);
}

TEST(a_breath_or_cough_in_a_pause_gets_no_phoneme)
{
    static const char LINE[] = "Have some fish, she said, for half an hour.";
    const VoiceCue cues[] = {{0, 0.8F, 1, 1, 1}, {16, 0.8F, 1, 1, 1}, {26, 0.8F, 1, 1, 1}};
    const Utterance *reference = spoken("kal16", LINE);
    const Utterance *speech = spoken_request((VoiceRequest){LINE, "rms", "", 1, cues, COUNT_OF(cues)});
    const Word *words = speech->words;
    const double starts[] = {0.2, words[2].end + 0.2, words[4].end + 0.2, words[8].end + 0.2};
    for (int noise = 0; noise < NOISE_COUNT; noise++) {
        Take take = {0};
        add_speech(&take, speech);
        add_silence(&take, 0.8);
        for (size_t i = 0; i < COUNT_OF(starts); i++)
            put_noise(take.samples.items + (size_t)(starts[i] * 16000), noise);
        add_noise(&take, 35);
        Utterance audio = view_of(&take);
        const Utterance *aligned = utterance_align(reference, &audio, &(Problem){0});
        for (const Phoneme *phoneme = aligned->phonemes; phoneme < aligned->phonemes + aligned->phoneme_count;
             phoneme++)
            for (size_t i = 0; i < COUNT_OF(starts); i++)
                assert_that(phoneme->end < starts[i] || phoneme->start > starts[i] + 0.4,
                            "%s runs from %.2f to %.2f s, over noise %d at %.2f s", phoneme->name, phoneme->start,
                            phoneme->end, noise, starts[i]);
        utterance_release(aligned);
        assert_aligns(reference, &take, 16000);
    }
    utterance_release(speech);
    utterance_release(reference);
}

TEST(keeps_its_place_in_a_long_take_with_long_silences)
{
    const char *const texts[] = {TEXT, "Nobody knew which way the river went.", "Seven sharp stones fell."};
    const Utterance *said[3], *heard[3];
    for (int i = 0; i < 3; i++) {
        said[i] = spoken("kal16", texts[i]);
        heard[i] = spoken("awb", texts[i]);
    }
    Take reference = {0}, take = {0};
    Random random = {7};
    for (int i = 0; i < 20; i++) {
        uint64_t which = random_next(&random) % 3;
        add_silence(&take, i % 9 == 0 ? 15 : random_range(&random, 0, 1));
        add_speech(&take, heard[which]);
        add_speech(&reference, said[which]);
    }
    add_noise(&take, 25);
    Utterance whole = view_of(&reference);
    assert_aligns(&whole, &take, 16000);
    free(reference.samples.items);
    free(reference.phonemes.items);
    free(reference.words.items);
    for (int i = 0; i < 3; i++) {
        utterance_release(said[i]);
        utterance_release(heard[i]);
    }
}

TEST(doubts_audio_that_cannot_be_the_text_and_still_gives_a_line)
{
    static const int16_t SILENCE[32000];
    const Utterance *reference = spoken("kal16", TEXT), *word = spoken("kal16", "No.");
    const Utterance takes[] = {
        *word, {.rate = 16000, SILENCE, COUNT_OF(SILENCE)}, {.rate = 4000, SILENCE, 1}, {.rate = 192000, SILENCE, 0}};
    for (size_t i = 0; i < COUNT_OF(takes); i++) {
        Problem doubt = {0};
        const Utterance *aligned = utterance_align(reference, &takes[i], &doubt);
        assert_contains(doubt.message, "the text does not fit the audio");
        assert_int_equal(aligned->sample_count, takes[i].sample_count);
        utterance_release(aligned);
    }
    utterance_release(word);
    utterance_release(reference);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_phonemes_of_other_speakers_shifted_and_in_noise),
        cmocka_unit_test(follows_pauses_and_changes_of_pace_that_the_text_does_not_show),
        cmocka_unit_test(a_breath_or_cough_in_a_pause_gets_no_phoneme),
        cmocka_unit_test(keeps_its_place_in_a_long_take_with_long_silences),
        cmocka_unit_test(doubts_audio_that_cannot_be_the_text_and_still_gives_a_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
