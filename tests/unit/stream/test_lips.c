/* What moves a character's lips and sprites, as the frames show them. */
#include "tests/unit/flite/spoken.h"
#include "tests/unit/stream/chunks.h"

#include <libwebsockets.h>

enum { TICKS = 150 };

#define SPRITES "'switcher':{'rest':'shut','frames':{'I':['small'],'O':['round'],'aa':['wide']}}"

static void send_samples(Sim *sim, const int16_t *samples, size_t count, const char *members)
{
    Text command = {0};
    char *digits = memory_zeroed(4 * count + 8, 1);
    lws_b64_encode_string((const char *)samples, 2 * (int)count, digits, 4 * (int)count + 8);
    text_printf(&command, "{'type':'audio','block':'b','perform':false,'rate':22050,'pcm':'%s'%s}", digits, members);
    sim_send(sim, command.bytes);
    free(digits);
    text_free(&command);
}

/* The jaw at each tick from the line's start. Chunks of up to `longest` samples arrive 0.3 s before they are due. The
 * rate is one at which a tick is no whole number of samples. */
static void play(const char *config, const Utterance *speech, size_t longest, float jaws[TICKS])
{
    Sim *sim = sim_create(config);
    Random random = {longest};
    size_t sent = 0;
    for (int tick = 0, kept = 0; kept < TICKS; tick++) {
        while (sent < speech->sample_count && (double)sent / 22050 < tick * TICK_TIME + 0.3) {
            size_t count = longest < speech->sample_count ? 1 + random_next(&random) % longest : longest;
            bool more = sent + count < speech->sample_count;
            send_samples(sim, speech->samples + sent, more ? count : speech->sample_count - sent,
                         more ? ",'more':true" : "");
            sent += count;
        }
        sim_step(sim);
        if (sim_count(sim, "progress", "b:speech:start") > 0)
            jaws[kept++] = shown_weight(sim, FACE_SET_ARKIT_VISEMES, "viseme_aa");
    }
    assert_no_warning(sim);
    sim_destroy(sim);
}

TEST(sound_gives_the_same_lips_however_it_is_cut_into_chunks)
{
    const Utterance *speech = spoken("rms", "Father bought a large barn by the park.");
    float whole[TICKS], cut[TICKS], widest = 0;
    play(NULL, speech, SIZE_MAX / 2, whole);
    for (int i = 0; i < TICKS; i++)
        widest = fmaxf(widest, whole[i]);
    assert_true(widest > 0.4F);
    for (size_t longest = 300; longest < 30000; longest *= 9) {
        play(NULL, speech, longest, cut);
        assert_memory_equal(whole, cut, sizeof whole);
    }
    utterance_release(speech);
}

/* The ladder takes a hiss for speech, and the recogniser does not. */
static bool opens_on_a_hiss(const char *config)
{
    int16_t hiss[11025];
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(hiss); i++)
        hiss[i] = (int16_t)random_range(&random, -9000, 9000);
    Sim *sim = sim_create(config);
    send_samples(sim, hiss, COUNT_OF(hiss), "");
    sim_run_until(sim, LEAD + 0.4);
    bool opens = shown_weight(sim, FACE_SET_ARKIT, "jawOpen") > 0.1F;
    sim_destroy(sim);
    return opens;
}

TEST(the_ladder_is_for_whoever_configures_it)
{
    assert_false(opens_on_a_hiss(NULL));
    assert_false(opens_on_a_hiss("{'ladder':{" SPRITES "}}"));
    assert_false(opens_on_a_hiss("{'ladder':{'on':0.07}}"));
    assert_false(opens_on_a_hiss("{'ladder':{'enabled':false,'on':0.1}}"));
    assert_true(opens_on_a_hiss("{'ladder':{'enabled':true}}"));
    assert_true(opens_on_a_hiss("{'ladder':{'on':0.1}}"));
    assert_true(
        opens_on_a_hiss("{'characters':{'default':{'ladder':{'rungs':[{'trigger':0.1,'viseme':'O','jaw':1}]}}}}"));
}

/* The sprites in the order that they are shown. */
static void assert_sprites(Sim *sim, const char *expected)
{
    static const char *const NAMES[] = {"shut", "small", "round", "wide"};
    Text shown = {0};
    for (const char *last = NULL; scene_next_tick(sim->scene) < TICKS;) {
        sim_step(sim);
        for (size_t i = 0; i < COUNT_OF(NAMES); i++)
            if (shown_weight(sim, FACE_SET_VRM, NAMES[i]) == 1 && last != NAMES[i])
                text_printf(&shown, " %s", last = NAMES[i]);
    }
    assert_no_warning(sim);
    assert_string_equal(text_string(&shown), expected);
    text_free(&shown);
    sim_destroy(sim);
}

TEST(sprites_follow_the_phonemes_of_a_silent_line_with_or_without_the_ladder)
{
    static const int16_t SILENCE[33075];
    const char *const configs[] = {"{'ladder':{" SPRITES "}}", "{'ladder':{'enabled':true," SPRITES "}}"};
    for (size_t i = 0; i < COUNT_OF(configs); i++) {
        Sim *sim = sim_create(configs[i]);
        sim_send(sim, "{'type':'audio','block':'b','more':true,'phonemes':[{'name':'AA1','start':0.2},"
                      "{'name':'B','start':0.4},{'name':'UW1','start':0.46},{'name':'S','start':0.7},"
                      "{'name':'AE1','start':0.85,'end':1.1}]}");
        send_samples(sim, SILENCE, COUNT_OF(SILENCE), "");
        assert_sprites(sim, " shut wide shut round small wide shut");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_gives_the_same_lips_however_it_is_cut_into_chunks),
        cmocka_unit_test(the_ladder_is_for_whoever_configures_it),
        cmocka_unit_test(sprites_follow_the_phonemes_of_a_silent_line_with_or_without_the_ladder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
