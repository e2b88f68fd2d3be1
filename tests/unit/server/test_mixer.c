#include "tests/unit/check.h"

#include "server/audio/audio.h"

enum { RATE = 16000 };

/* One second of a wave, which at 0 Hz is a constant. */
static void speak(SoundMixer *mixer, const char *scene, Message message, double level, double hertz)
{
    int16_t samples[RATE];
    for (int i = 0; i < RATE; i++)
        samples[i] = (int16_t)lround(level * cos(2 * M_PI * hertz * i / RATE));
    Problem problem = {0};
    message.utterance =
        utterance_create(&(Utterance){.rate = RATE, .samples = samples, .sample_count = RATE}, &problem);
    mixer_follow(mixer, scene, 0, &message);
    utterance_release(message.utterance);
}

static Message about_line(MessageType type, double time)
{
    return (Message){.type = type, .character = "ann", .id = "b:s", .time = time, .volume = 1};
}

static int heard_at(SoundMixer *mixer, double time)
{
    int16_t sample;
    mixer_mix(mixer, time, RATE, &sample, 1);
    return sample;
}

TEST(lines_add_up_and_clip)
{
    SoundMixer mixer = {0};
    speak(&mixer, "a", about_line(MESSAGE_SPEECH, 1), 10000, 0);
    speak(&mixer, "b", about_line(MESSAGE_SPEECH, 1.5), 15000, 0);
    speak(&mixer, "c", about_line(MESSAGE_SPEECH, 1.9), 15000, 0);
    assert_int_equal(heard_at(&mixer, 1 - 1.0 / RATE), 0);
    assert_int_equal(heard_at(&mixer, 1), 10000);
    assert_int_equal(heard_at(&mixer, 1.6), 25000);
    assert_int_equal(heard_at(&mixer, 1.95), INT16_MAX);
    assert_int_equal(heard_at(&mixer, 2.6), 15000);
    mixer_forget_past(&mixer);
    assert_int_equal(mixer.sounds.count, 1);
    mixer_free(&mixer);
}

TEST(a_stop_fades_out_the_newest_line_of_its_own_scene)
{
    SoundMixer mixer = {0};
    speak(&mixer, "a", about_line(MESSAGE_SPEECH, 0), 1000, 0);
    speak(&mixer, "a", about_line(MESSAGE_SPEECH, 2), 1000, 0);
    speak(&mixer, "b", about_line(MESSAGE_SPEECH, 2), 30, 0);
    Message stop = about_line(MESSAGE_SPEECH_STOP, 2.5);
    mixer_follow(&mixer, "a", 0, &stop);
    assert_int_equal(heard_at(&mixer, 0.9), 1000);
    assert_int_equal(heard_at(&mixer, 2.49), 1030);
    assert_int_equal(heard_at(&mixer, 2.4975), 530);
    assert_int_equal(heard_at(&mixer, 2.5), 30);
    mixer_free(&mixer);
}

TEST(a_stop_that_comes_after_its_time_still_fades)
{
    SoundMixer mixer = {0};
    speak(&mixer, "a", about_line(MESSAGE_SPEECH, 0), 1000, 0);
    heard_at(&mixer, 0.6);
    Message stop = about_line(MESSAGE_SPEECH_STOP, 0.5);
    mixer_follow(&mixer, "a", 0, &stop);
    assert_near(heard_at(&mixer, 0.6025), 500, 20);
    assert_int_equal(heard_at(&mixer, 0.61), 0);
    mixer_free(&mixer);
}

TEST(a_resumed_line_skips_its_start_and_follows_volume_ramps)
{
    SoundMixer mixer = {0};
    Message line = about_line(MESSAGE_SPEECH, 0), ramp = about_line(MESSAGE_SPEECH_VOLUME, 0.4);
    line.from = 0.2;
    line.volume = 0.5;
    speak(&mixer, "a", line, 1000, 0);
    ramp.volume = 0.1;
    ramp.seconds = 0.4;
    mixer_follow(&mixer, "a", 0, &ramp);
    assert_int_equal(heard_at(&mixer, 0.19), 0);
    assert_int_equal(heard_at(&mixer, 0.3), 500);
    assert_int_equal(heard_at(&mixer, 0.6), 300);
    assert_int_equal(heard_at(&mixer, 0.9), 100);
    mixer_free(&mixer);
}

TEST(a_tone_keeps_its_shape_at_another_rate)
{
    SoundMixer mixer = {0};
    speak(&mixer, "a", about_line(MESSAGE_SPEECH, 0), 10000, 3000);
    int16_t samples[4410];
    mixer_mix(&mixer, 0.5, 44100, samples, COUNT_OF(samples));
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        assert_near(samples[i], 10000 * cos(2 * M_PI * 3000 * (double)i / 44100), 60);
    mixer_free(&mixer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_add_up_and_clip),
        cmocka_unit_test(a_stop_fades_out_the_newest_line_of_its_own_scene),
        cmocka_unit_test(a_stop_that_comes_after_its_time_still_fades),
        cmocka_unit_test(a_resumed_line_skips_its_start_and_follows_volume_ramps),
        cmocka_unit_test(a_tone_keeps_its_shape_at_another_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
