/* What the end-to-end tests could see only by waiting, or by luck. */
#include "tests/unit/check.h"

#include "server/live/internal.h"

static const Settings SETTINGS = {.limits = {.feedback_bytes = 1000, .speech_bytes = 1 << 20}};

static void post_frames(Mailbox *mailbox, const char *names)
{
    Packet *frames[8];
    for (size_t i = 0; names[i] != '\0'; i++)
        frames[i] = packet_create(&(Text){.bytes = (char *)names + i, .length = 1}, false);
    mailbox_post_frames(mailbox, frames, strlen(names));
    for (size_t i = 0; names[i] != '\0'; i++)
        packet_release(frames[i]);
}

static void assert_collects(Mailbox *mailbox, const char *expected)
{
    Envelopes envelopes = {0};
    mailbox_collect(mailbox, &envelopes);
    assert_int_equal(envelopes.count, strlen(expected));
    for (size_t i = 0; i < envelopes.count; i++)
        assert_int_equal(packet_bytes(envelopes.items[i].packet)[0], expected[i]);
    envelopes_clear(&envelopes);
    free(envelopes.items);
}

TEST(new_frames_replace_uncollected_ones_and_follow_the_feedback_before_them)
{
    Runtime runtime = {.setup.settings = &SETTINGS};
    queue_init(&runtime.mail);
    Mailbox *mailbox = mailbox_open(&runtime, &runtime, false);
    mailbox_post_text(mailbox, &(Text){.bytes = "1", .length = 1});
    post_frames(mailbox, "ab");
    mailbox_post_text(mailbox, &(Text){.bytes = "2", .length = 1});
    post_frames(mailbox, "cde");
    assert_ptr_equal(runtime_next_owner_with_mail(&runtime), &runtime);
    assert_null(runtime_next_owner_with_mail(&runtime));
    assert_collects(mailbox, "12cde");
    post_frames(mailbox, "f");
    assert_collects(mailbox, "f");
    assert_int_equal(runtime.counters.dropped_frames, 2);

    mailbox_abandon(mailbox);
    assert_null(runtime_next_owner_with_mail(&runtime));
    queue_destroy(&runtime.mail);
}

TEST(a_client_that_keeps_up_loses_no_frame_of_a_short_burst_and_a_slow_one_gets_the_newest)
{
    Runtime runtime = {.setup.settings = &SETTINGS};
    queue_init(&runtime.mail);
    Mailbox *mailbox = mailbox_open(&runtime, &runtime, false);
    static const char *const POSTED[] = {"a", "bcd", "abcdefghij", "klm", "n", "op"};
    static const char *const COLLECTED[] = {"a", "bcd", "abcdefj", "m", "n", "op"};
    for (size_t i = 0; i < COUNT_OF(POSTED); i++) {
        for (const char *tick = POSTED[i]; *tick != '\0'; tick++)
            post_frames(mailbox, (char[]){*tick, '\0'});
        assert_collects(mailbox, COLLECTED[i]);
    }
    mailbox_abandon(mailbox);
    assert_null(runtime_next_owner_with_mail(&runtime));
    queue_destroy(&runtime.mail);
}

static bool is_kept(Runtime *runtime, const char *epoch, uint64_t audio, double now)
{
    speech_cache_expire(&runtime->speech, now);
    const Utterance *sound = runtime_speech(runtime, epoch, audio);
    utterance_release(sound);
    return sound != NULL;
}

TEST(sound_is_kept_until_a_minute_after_its_line_which_a_pause_puts_off)
{
    static const int16_t SILENCE[32000];
    Runtime runtime = {.setup.settings = &SETTINGS, .speech.lock = PTHREAD_MUTEX_INITIALIZER};
    LiveScene live = {.epoch = "e", .origin = 1000};
    Problem problem = {0};
    const Utterance *sound =
        utterance_create(&(Utterance){.rate = 16000, .samples = SILENCE, .sample_count = 32000}, &problem);
    speech_cache_put(&runtime, &live, &(Message){.utterance = sound, .audio = 1, .time = 5});
    speech_cache_put(&runtime, &live, &(Message){.utterance = sound, .audio = 2, .time = 5});
    speech_cache_put(&runtime, &live, &(Message){.utterance = sound, .audio = 2, .time = 15});
    utterance_release(sound);
    assert_false(is_kept(&runtime, "other", 1, 0));
    assert_true(is_kept(&runtime, "e", 1, 1066.9));
    assert_false(is_kept(&runtime, "e", 1, 1067.1));
    assert_true(is_kept(&runtime, "e", 2, 1076.9));
    assert_false(is_kept(&runtime, "e", 2, 1077.1));
    assert_int_equal(runtime.speech.bytes, 0);
    free(runtime.speech.entries.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_frames_replace_uncollected_ones_and_follow_the_feedback_before_them),
        cmocka_unit_test(a_client_that_keeps_up_loses_no_frame_of_a_short_burst_and_a_slow_one_gets_the_newest),
        cmocka_unit_test(sound_is_kept_until_a_minute_after_its_line_which_a_pause_puts_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
