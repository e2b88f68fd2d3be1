/* Sound whose text and timings come apart from it, and the prosody of sound that is still arriving. */
#include "bml/speech/running_prosody.h"
#include "tests/unit/flite/spoken.h"
#include "tests/unit/stream/chunks.h"

static const char SENTENCES[] =
    "The painting was finished in the spring. Nobody knows who the little girl in the middle is.";

/* As it would be read if it came in chunks, `ahead` seconds before it is heard. */
static RunningProsody read_in_chunks(const Utterance *whole, double chunk, double ahead)
{
    SoundBuffer buffer = {0};
    RunningProsody running = {0};
    size_t size = (size_t)(chunk * whole->rate), sent = 0;
    for (int tick = 0; tick * TICK_TIME < utterance_seconds(whole) + 1; tick++) {
        for (size_t count; sent < whole->sample_count && buffer.end < tick * TICK_TIME + ahead; sent += count) {
            count = size < whole->sample_count - sent ? size : whole->sample_count - sent;
            sound_buffer_add(&buffer, &(Utterance){.rate = whole->rate, whole->samples + sent, count});
        }
        running_prosody_step(&running, &buffer, tick * TICK_TIME, sent == whole->sample_count);
    }
    free(buffer.samples);
    return running;
}

TEST(the_accents_of_chunks_are_those_of_the_whole_sound)
{
    const Utterance *line = spoken("kal16", SENTENCES);
    Arena arena = {0};
    Prosody whole = prosody_measure(&arena, &(Utterance){.rate = line->rate, line->samples, line->sample_count});
    const double chunks[] = {0.02, 0.1, 1}, aheads[] = {0.2, 60};
    for (size_t i = 0; i < COUNT_OF(chunks) * COUNT_OF(aheads); i++) {
        RunningProsody running = read_in_chunks(line, chunks[i / 2], aheads[i % 2]);
        size_t found = 0;
        for (size_t k = 0; k < whole.accent_count; k++)
            for (size_t n = 0; n < running.accents.count; n++)
                found += fabsf(running.accents.items[n].time - whole.accents[k].time) < 0.02F;
        assert_true(found >= 6);
        assert_in_range(found, whole.accent_count - 1, whole.accent_count);
        assert_in_range(running.accents.count, found, found + 1);
        assert_int_equal(running.phrases.count, whole.phrase_count);
        running_prosody_free(&running);
    }
    arena_free(&arena);
    utterance_release(line);
}

static void send_more(Sim *sim, const char *members)
{
    Text command = {0};
    text_printf(&command, "{'type':'audio','block':'b','more':true,%s}", members);
    sim_send(sim, command.bytes);
    text_free(&command);
}

TEST(words_that_cannot_be_aligned_are_spread_over_the_sound)
{
    Sim *sim = sim_create(NULL);
    sim->voice_failure = "there is none";
    send_more(sim, "'text':'one two six ten'");
    chunk_audio(sim, &(Tone){1, 0.3}, 1, "");
    sim_run_until(sim, LEAD + 0.62);
    sim_send(sim, "{'type':'interrupt'}");
    sim_finish(sim);
    assert_string_equal(string_of(sim_last(sim, "speechStop", NULL), "spoken"), "one two");
    sim_destroy(sim);
}

TEST(a_mark_that_never_comes_lets_its_waiter_go)
{
    Sim *sim = sim_create(NULL);
    chunk_say(sim, "one, ", true);
    sim_send(sim, "<bml id='w' characterId='tom'><wait id='x' start='b:speech:m' duration='1'/></bml>");
    sim_run_until(sim, 2);
    assert_no_warning(sim);
    chunk_say(sim, "two", false);
    sim_finish(sim);
    assert_contains(sim_warning(sim, "w:x", "IMPOSSIBLE_TO_SCHEDULE"), "no such sync point");
    sim_destroy(sim);
}

static void send_anything(Sim *sim, Random *random, int *word, double *sent)
{
    static const char *const TEXTS[] = {"[gesture:WAVE]", "[sad]",       "[mark:m] ", "[event:e]", "[walk:1,0,1]",
                                        "[look:user]",    "[pause:0.2]", ". ",        ", ",        "*nods* ",
                                        "[what]",         "(a) "};
    static const char *const EVENTS[] = {"{'type':'pause'}", "{'type':'resume'}", "{'type':'resume'}",
                                         "{'type':'say','character':'tom','text':'so','after':'b'}"};
    Text members = {0};
    float dice = random_range(random, 0, 1), time = (float)*sent + random_range(random, -1, 1);
    if (dice < 0.25F)
        text_printf(&members, "'text':' w%d '", (*word)++);
    else if (dice < 0.45F)
        text_printf(&members, "'text':'%s'", TEXTS[random_next(random) % COUNT_OF(TEXTS)]);
    else if (dice < 0.55F)
        text_printf(&members, "'words':[{'text':'w%d','start':%.3f}]", *word - 1, time);
    else if (dice < 0.6F)
        text_printf(&members, "'visemes':[{'id':%d,'start':%.3f}]", *word % 22, time);
    else if (dice < 0.65F)
        text_put(&members, "'rate':8000,'pcm':'AAAA'");
    else if (dice < 0.7F)
        sim_send(sim, EVENTS[random_next(random) % COUNT_OF(EVENTS)]);
    if (members.length > 0)
        send_more(sim, members.bytes);
    text_free(&members);
    if (dice >= 0.7F) {
        Tone tones[] = {{random_range(random, 0.01F, dice > 0.98F ? 3 : 0.3F), 0.3},
                        {random_range(random, 0, 0.2F), 0}};
        chunk_audio(sim, tones, 2, ",'more':true");
        *sent += tones[0].seconds + tones[1].seconds;
    }
}

TEST(in_any_order_of_chunks_each_word_is_told_once_and_each_request_finishes)
{
    int all_told = 0;
    for (uint64_t seed = 1; seed <= 40; seed++) {
        Sim *sim = sim_create("{'say':{'stageDirections':true}}");
        Random random = {seed};
        int word = 1;
        double sent = 0;
        send_more(sim, seed % 3 == 0 ? "'text':'w0','silent':true" : "'text':'w0'");
        for (int step = 0; step < 50; step++) {
            sim->hold_jobs = random_next(&random) % 3 == 0;
            sim->voice_failure = seed % 7 == 0 ? "it is hoarse" : NULL;
            send_anything(sim, &random, &word, &sent);
            sim_run_until(sim, (double)scene_next_tick(sim->scene) * TICK_TIME + random_range(&random, -0.1F, 0.2F));
        }
        sim->hold_jobs = false;
        sim_send(sim, "{'type':'resume'}");
        sim_send(sim, seed % 4 == 0 ? "{'type':'interrupt','at':'word'}" : "{'type':'audio','block':'b'}");
        sim_finish(sim);
        assert_int_equal(sim->finished, sim->requests);
        int told = 0;
        double last_part = -1;
        for (const cJSON *message = sim->messages->child; message != NULL; message = message->next) {
            const cJSON *words = cJSON_GetObjectItem(message, "words");
            if (words == NULL || strcmp(string_of(message, "id"), "b:speech") != 0 ||
                number_of(message, "part") <= last_part)
                continue;
            last_part = fmax(last_part, number_of(message, "part"));
            for (const cJSON *each = words->child; each != NULL; each = each->next)
                if (string_of(each, "text")[0] == 'w')
                    assert_int_equal(strtol(string_of(each, "text") + 1, NULL, 10), told++);
        }
        all_told += told;
        sim_destroy(sim);
    }
    assert_true(all_told > 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_accents_of_chunks_are_those_of_the_whole_sound),
        cmocka_unit_test(words_that_cannot_be_aligned_are_spread_over_the_sound),
        cmocka_unit_test(a_mark_that_never_comes_lets_its_waiter_go),
        cmocka_unit_test(in_any_order_of_chunks_each_word_is_told_once_and_each_request_finishes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
