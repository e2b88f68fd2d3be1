/* What the end-to-end tests could see only by waiting, or by luck. */
#include "tests/unit/check.h"

#include "server/stage/backstage.h"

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
    Letters letters = {0};
    mailbox_collect(mailbox, &letters);
    assert_int_equal(letters.count, strlen(expected));
    for (size_t i = 0; i < letters.count; i++)
        assert_int_equal(packet_bytes(letters.items[i].packet)[0], expected[i]);
    letters_clear(&letters);
    free(letters.items);
}

TEST(new_frames_replace_uncollected_ones_and_follow_the_feedback_before_them)
{
    Hub hub = {.setup.settings = &SETTINGS};
    queue_init(&hub.news);
    Mailbox *mailbox = mailbox_open(&hub, &hub, false);
    mailbox_post_text(mailbox, &(Text){.bytes = "1", .length = 1});
    post_frames(mailbox, "ab");
    mailbox_post_text(mailbox, &(Text){.bytes = "2", .length = 1});
    post_frames(mailbox, "cde");
    assert_ptr_equal(hub_next_owner_with_news(&hub), &hub);
    assert_null(hub_next_owner_with_news(&hub));
    assert_collects(mailbox, "12cde");
    post_frames(mailbox, "f");
    assert_collects(mailbox, "f");
    assert_int_equal(hub.counters.dropped_frames, 2);

    mailbox_abandon(mailbox);
    assert_null(hub_next_owner_with_news(&hub));
    queue_destroy(&hub.news);
}

TEST(a_client_that_keeps_up_loses_no_frame_of_a_short_burst_and_a_slow_one_gets_the_newest)
{
    Hub hub = {.setup.settings = &SETTINGS};
    queue_init(&hub.news);
    Mailbox *mailbox = mailbox_open(&hub, &hub, false);
    static const char *const POSTED[] = {"a", "bcd", "abcdefghij", "klm", "n", "op"};
    static const char *const COLLECTED[] = {"a", "bcd", "abcdefj", "m", "n", "op"};
    for (size_t i = 0; i < COUNT_OF(POSTED); i++) {
        for (const char *tick = POSTED[i]; *tick != '\0'; tick++)
            post_frames(mailbox, (char[]){*tick, '\0'});
        assert_collects(mailbox, COLLECTED[i]);
    }
    mailbox_abandon(mailbox);
    assert_null(hub_next_owner_with_news(&hub));
    queue_destroy(&hub.news);
}

static bool is_kept(Hub *hub, const char *epoch, uint64_t audio, double now)
{
    clips_expire(&hub->clips, now);
    const Utterance *sound = hub_speech(hub, epoch, audio);
    utterance_release(sound);
    return sound != NULL;
}

TEST(sound_is_kept_until_a_minute_after_its_line_which_a_pause_puts_off)
{
    static const int16_t SILENCE[32000];
    Hub hub = {.setup.settings = &SETTINGS, .clips.lock = PTHREAD_MUTEX_INITIALIZER};
    Stage stage = {.epoch = "e", .origin = 1000};
    Problem problem = {0};
    const Utterance *sound =
        utterance_create(&(Utterance){.rate = 16000, .samples = SILENCE, .sample_count = 32000}, &problem);
    clips_keep(&hub, &stage, &(Message){.utterance = sound, .audio = 1, .time = 5});
    clips_keep(&hub, &stage, &(Message){.utterance = sound, .audio = 2, .time = 5});
    clips_keep(&hub, &stage, &(Message){.utterance = sound, .audio = 2, .time = 15});
    utterance_release(sound);
    assert_false(is_kept(&hub, "other", 1, 0));
    assert_true(is_kept(&hub, "e", 1, 1066.9));
    assert_false(is_kept(&hub, "e", 1, 1067.1));
    assert_true(is_kept(&hub, "e", 2, 1076.9));
    assert_false(is_kept(&hub, "e", 2, 1077.1));
    assert_int_equal(hub.clips.bytes, 0);
    free(hub.clips.clips.items);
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
