/* Parts of a line in the mix, and a sound card whose clock is not ours. */
#include "tests/unit/check.h"

#include "server/audio/audio.h"

enum { CARD_RATE = 48000, BUFFER = 480, VOICE_RATE = 22050 };

static const double FRAME = 1.0 / TICKS_PER_SECOND;

/* Announces samples `first` to `end` of a tone that starts at `start`. */
static void announce_part(SoundMixer *mixer, double start, int first, int end)
{
    static int16_t samples[VOICE_RATE];
    for (int i = first; i < end; i++)
        samples[i - first] = (int16_t)lround(9000 * cos(2 * M_PI * 440 * i / VOICE_RATE));
    Utterance parts = {.rate = VOICE_RATE, .samples = samples, .sample_count = (size_t)(end - first)};
    Message message = {.type = MESSAGE_SPEECH,
                       .character = "ann",
                       .id = "b:s",
                       .time = start + (double)first / VOICE_RATE,
                       .volume = 1,
                       .is_part = true,
                       .utterance = utterance_create(&parts, &(Problem){0})};
    mixer_follow(mixer, "scene", 0, &message);
    utterance_release(message.utterance);
}

TEST(parts_mix_to_the_same_samples_as_the_whole_at_any_rate)
{
    static const int RATES[] = {VOICE_RATE, CARD_RATE}, CUTS[] = {0, 1001, 1004, 2500, 4411};
    for (size_t r = 0; r < COUNT_OF(RATES); r++) {
        SoundMixer whole = {0}, parts = {0};
        announce_part(&whole, 0.0123456, 0, CUTS[COUNT_OF(CUTS) - 1]);
        for (size_t i = 1; i < COUNT_OF(CUTS); i++)
            announce_part(&parts, 0.0123456, CUTS[i - 1], CUTS[i]);
        static int16_t expected[CARD_RATE / 4], mixed[CARD_RATE / 4];
        assert_true(mixer_mix(&whole, 0, RATES[r], expected, COUNT_OF(expected)));
        mixer_mix(&parts, 0, RATES[r], mixed, COUNT_OF(mixed));
        for (size_t i = 0; i < COUNT_OF(mixed); i++)
            assert_near(mixed[i], expected[i], 1);
        mixer_free(&whole);
        mixer_free(&parts);
    }
}

TEST(a_stop_ends_every_part_that_was_announced)
{
    SoundMixer mixer = {0};
    announce_part(&mixer, 0, 0, 4410);
    announce_part(&mixer, 0, 4410, 8820);
    mixer_follow(&mixer, "scene", 0,
                 &(Message){.type = MESSAGE_SPEECH_STOP, .character = "ann", .id = "b:s", .time = 0.15});
    static const int16_t SILENCE[VOICE_RATE / 2];
    static int16_t mixed[VOICE_RATE / 2];
    mixer_mix(&mixer, 0.1501, VOICE_RATE, mixed, COUNT_OF(mixed));
    assert_memory_equal(mixed, SILENCE, sizeof mixed);
    mixer_free(&mixer);
}

typedef struct {
    double drift;    /* how much faster the card runs than it says */
    double stall_at; /* when it runs dry for a tenth of a second */
} Card;

typedef struct {
    double worst; /* seconds between a sample's place in the scene and when it is heard */
    int jumps;
} Outcome;

/* Each reading of the time is up to 8 ms out, and one in fifty comes up to 40 ms late. */
static Outcome play_for_ten_minutes(Card card)
{
    CardClock clock = {0};
    Random random = {5};
    Outcome outcome = {0};
    double expected = NAN;
    for (int buffer = 0; buffer < 600 * CARD_RATE / BUFFER; buffer++) {
        double played = (double)buffer * BUFFER / (CARD_RATE * (1 + card.drift));
        double heard_at = 1000 + played + (played >= card.stall_at ? 0.1 : 0);
        double noise = random_range(&random, -0.008F, 0.008F) +
                       (random_next(&random) % 50 == 0 ? random_range(&random, 0, 0.04F) : 0);
        Span span = card_clock_next(&clock, heard_at + noise, CARD_RATE, BUFFER);
        assert_near(span.speed, 1, 0.005);
        outcome.jumps += fabs(span.first - expected) > 1e-3;
        expected = span.first + BUFFER * span.speed;
        if (played > 0.6 && (played < card.stall_at || played > card.stall_at + 0.6))
            outcome.worst = fmax(outcome.worst, fabs(span.first / CARD_RATE - heard_at));
    }
    return outcome;
}

TEST(a_card_that_drifts_and_jitters_stays_within_a_frame_and_never_skips)
{
    static const double DRIFTS[] = {0, 100e-6, -100e-6, 1000e-6, -1000e-6};
    for (size_t i = 0; i < COUNT_OF(DRIFTS); i++) {
        Outcome outcome = play_for_ten_minutes((Card){DRIFTS[i], INFINITY});
        assert_that(outcome.worst < FRAME, "%g s apart at a drift of %g", outcome.worst, DRIFTS[i]);
        assert_int_equal(outcome.jumps, 0);
    }
}

TEST(a_card_that_stalls_is_back_in_step_within_moments)
{
    Outcome outcome = play_for_ten_minutes((Card){200e-6, 300.1});
    assert_that(outcome.worst < FRAME, "%g s apart", outcome.worst);
    assert_int_equal(outcome.jumps, 1);
}

TEST(a_change_of_speed_bends_the_sound_without_a_break)
{
    SoundMixer mixer = {0};
    announce_part(&mixer, 0, 0, VOICE_RATE);
    Span span = {.first = 1000.25};
    for (int buffer = 0; buffer < 40; buffer++, span.first += BUFFER * span.speed) {
        int16_t mixed[BUFFER];
        span.speed = buffer % 2 == 0 ? 1.004 : 0.999;
        mixer_mix_span(&mixer, span, CARD_RATE, mixed, BUFFER);
        for (int i = 0; i < BUFFER; i++)
            assert_near(mixed[i], 9000 * cos(2 * M_PI * 440 * (span.first + i * span.speed) / CARD_RATE), 40);
    }
    mixer_free(&mixer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_mix_to_the_same_samples_as_the_whole_at_any_rate),
        cmocka_unit_test(a_stop_ends_every_part_that_was_announced),
        cmocka_unit_test(a_card_that_drifts_and_jitters_stays_within_a_frame_and_never_skips),
        cmocka_unit_test(a_card_that_stalls_is_back_in_step_within_moments),
        cmocka_unit_test(a_change_of_speed_bends_the_sound_without_a_break),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
