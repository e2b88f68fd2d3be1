/* Lips from sound alone. These voices are among those that it was trained on; `make corpus` has real speakers. */
#include "bml/speech/lips/recogniser.h"
#include "tests/unit/flite/spoken.h"
#include "tests/unit/speech/noises.h"

static const char TEXT[] = "My father bought a map, and Tom sat by the dock to sing about a happy lamb.";

typedef struct {
    int16_t *samples;
    size_t count;
    int rate;
} Take;

typedef struct {
    Lips *at;
    size_t count;
} Ticks;

/* By a windowed sinc. */
static Take resampled(const Utterance *speech, int rate, double gain)
{
    Take take = {.count = speech->sample_count * (size_t)rate / (size_t)speech->rate, .rate = rate};
    take.samples = memory_zeroed(take.count, sizeof *take.samples);
    double cut = fmin((double)rate / speech->rate, 1);
    for (size_t i = 0; i < take.count; i++) {
        double at = (double)i * speech->rate / rate, sum = 0;
        for (size_t k = (size_t)fmax(at - 7, 0); (double)k < at + 8 && k < speech->sample_count; k++) {
            double x = M_PI * ((double)k - at) + 1e-9;
            sum += speech->samples[k] * sin(cut * x) / x * (1 + cos(x / 8)) / 2;
        }
        take.samples[i] = (int16_t)lround(fmin(fmax(sum * gain, INT16_MIN), INT16_MAX));
    }
    return take;
}

/* With `random`, each tick's sound comes in chunks of any size. */
static Ticks recognise(const Take *take, Random *random)
{
    Ticks ticks = {.count = take->count * TICKS_PER_SECOND / (size_t)take->rate + 30};
    ticks.at = memory_zeroed(ticks.count, sizeof *ticks.at);
    Recogniser *recogniser = recogniser_create();
    for (size_t tick = 0, heard = 0; tick < ticks.count; tick++) {
        double time = (double)tick / TICKS_PER_SECOND;
        for (size_t until = (size_t)ceil((time + RECOGNISER_LOOK_AHEAD) * take->rate); heard < until;) {
            size_t count = (heard < take->count && take->count < until ? take->count : until) - heard;
            count = random != NULL ? random_next(random) % (count + 1) : count;
            recogniser_hear(recogniser, heard < take->count ? take->samples + heard : NULL, count, take->rate);
            heard += count;
        }
        recogniser_lips(recogniser, time, &ticks.at[tick]);
    }
    recogniser_free(recogniser);
    return ticks;
}

static size_t tick_at(double time)
{
    return (size_t)lround(fmax(time, 0) * TICKS_PER_SECOND);
}

typedef struct {
    double passed, all;
} Share;

static void count_in(Share *share, bool passed)
{
    share->passed += passed;
    share->all++;
}

static void assert_reads(const char *voice, int rate, double gain, double least)
{
    const Utterance *speech = spoken(voice, TEXT);
    Take take = resampled(speech, rate, gain);
    Ticks ticks = recognise(&take, NULL);
    Share closed = {0}, apart = {0}, open = {0};
    for (const Phoneme *phoneme = speech->phonemes; phoneme < speech->phonemes + speech->phoneme_count; phoneme++) {
        float closure = 0, jaw = 0;
        for (size_t tick = tick_at(phoneme->start); tick <= tick_at(phoneme->end); tick++) {
            closure = fmaxf(closure, ticks.at[tick].visemes[VISEME_PP]);
            jaw = fmaxf(jaw, ticks.at[tick].jaw);
        }
        if (phoneme_is_among(phoneme, " P B M "))
            count_in(&closed, closure > 0.85F);
        if (phoneme_is_among(phoneme, " T D K G S Z N NG L "))
            count_in(&apart, ticks.at[tick_at((phoneme->start + phoneme->end) / 2)].visemes[VISEME_PP] < 0.5F);
        if (phoneme_is_among(phoneme, " AA AE AY AW "))
            count_in(&open, jaw > 0.45F);
    }
    assert_that(closed.passed >= least * closed.all && apart.passed >= least * apart.all &&
                    open.passed >= least * open.all,
                "%s at %d Hz and a gain of %g: closed on %g of %g, apart on %g of %g, open on %g of %g", voice, rate,
                gain, closed.passed, closed.all, apart.passed, apart.all, open.passed, open.all);
    assert_near(ticks.at[ticks.count - 1].visemes[VISEME_SIL], 1, 0);
    for (size_t tick = 1; tick < ticks.count; tick++)
        assert_near(ticks.at[tick].jaw, ticks.at[tick - 1].jaw, 0.3); /* The face takes more for a cut. */
    free(ticks.at);
    free(take.samples);
    utterance_release(speech);
}

TEST(the_lips_close_part_and_open_on_the_right_sounds_at_any_rate_and_level)
{
    assert_reads("rms", 16000, 1, 0.75);
    assert_reads("slt", 22050, 0.01, 0.75);
    assert_reads("awb", 48000, 0.1, 0.75);
    assert_reads("rms", 96000, 1, 0.75);
    assert_reads("rms", 8000, 1, 0.7);
}

TEST(chunks_of_any_size_give_the_same_bits)
{
    const Utterance *speech = spoken("kal16", "Bob may stay.");
    const int rates[] = {LOWEST_SAMPLE_RATE, 11025, 44100, HIGHEST_SAMPLE_RATE};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        Take take = resampled(speech, rates[i], 1);
        Ticks whole = recognise(&take, NULL), cut = recognise(&take, &(Random){i});
        assert_memory_equal(whole.at, cut.at, whole.count * sizeof *whole.at);
        assert_true(whole.at[tick_at(speech->phonemes[1].end - 0.04)].jaw > 0.2F);
        free(whole.at);
        free(cut.at);
        free(take.samples);
    }
    utterance_release(speech);
}

TEST(it_keeps_time_through_changes_of_rate)
{
    const Utterance *speech = spoken("kal16", "Bob may stay.");
    Recogniser *plain = recogniser_create(), *changed = recogniser_create();
    for (int i = 0; i < 100; i++) {
        recogniser_hear(changed, NULL, 28, 4000);
        recogniser_hear(changed, NULL, 576, 192000);
    }
    recogniser_hear(plain, NULL, 16000, 16000);
    for (size_t tick = 0; tick < 30; tick++) {
        Lips expected, found;
        recogniser_hear(plain, speech->samples + 320 * tick, 320, 16000);
        recogniser_hear(changed, speech->samples + 320 * tick, 320, 16000);
        recogniser_lips(plain, 0.92 + 0.02 * (double)tick, &expected);
        recogniser_lips(changed, 0.92 + 0.02 * (double)tick, &found);
        assert_near(found.jaw, expected.jaw, 0.001);
    }
    recogniser_free(plain);
    recogniser_free(changed);
    utterance_release(speech);
}

TEST(no_sound_beyond_the_look_ahead_changes_the_lips)
{
    const Utterance *speech = spoken("kal16", "Bob may stay.");
    assert_true(RECOGNISER_LOOK_AHEAD < 0.1);
    for (int i = 0; i < 7; i++) {
        double time = 0.1 + 0.0713 * i;
        Lips lips[2];
        for (int more = 0; more < 2; more++) {
            Recogniser *recogniser = recogniser_create();
            recogniser_hear(recogniser, speech->samples, (size_t)((time + RECOGNISER_LOOK_AHEAD) * 16000) + 1, 16000);
            recogniser_hear(recogniser, NULL, more ? 800 : 0, 16000);
            recogniser_lips(recogniser, time, &lips[more]);
            recogniser_free(recogniser);
        }
        assert_memory_equal(&lips[0], &lips[1], sizeof(Lips));
    }
    utterance_release(speech);
}

static void assert_rests(const Take *take, double from, double to)
{
    Ticks ticks = recognise(take, NULL);
    for (size_t tick = tick_at(from); tick < tick_at(to); tick++)
        assert_that(ticks.at[tick].visemes[VISEME_SIL] > 0.9F && ticks.at[tick].jaw < 0.05F,
                    "at %.2f s the jaw is %.2f, and silence %.2f", (double)tick / TICKS_PER_SECOND, ticks.at[tick].jaw,
                    ticks.at[tick].visemes[VISEME_SIL]);
    free(ticks.at);
}

TEST(a_breath_a_cough_or_a_hiss_gets_no_shapes_after_speech_or_alone)
{
    const Utterance *speech = spoken("rms", "Come over here.");
    for (int noise = 0; noise < NOISE_COUNT; noise++) {
        Take take = {.count = speech->sample_count + 16000, .rate = 16000};
        take.samples = memory_zeroed(take.count, sizeof *take.samples);
        memcpy(take.samples, speech->samples, speech->sample_count * sizeof *take.samples);
        put_noise(take.samples + speech->sample_count + 4800, noise);
        assert_rests(&take, utterance_seconds(speech) + 0.2, utterance_seconds(speech) + 1);
        assert_rests(&(Take){take.samples + speech->sample_count, 16000, 16000}, 0, 1);
        free(take.samples);
    }
    utterance_release(speech);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lips_close_part_and_open_on_the_right_sounds_at_any_rate_and_level),
        cmocka_unit_test(chunks_of_any_size_give_the_same_bits),
        cmocka_unit_test(it_keeps_time_through_changes_of_rate),
        cmocka_unit_test(no_sound_beyond_the_look_ahead_changes_the_lips),
        cmocka_unit_test(a_breath_a_cough_or_a_hiss_gets_no_shapes_after_speech_or_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
