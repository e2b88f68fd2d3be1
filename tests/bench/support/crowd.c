#include "tests/bench/support/crowd.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WORDS = 10, PHONEMES_IN_WORD = 4, VOICES = 32, NAME_BYTES = 24 };

static const char LINE[] = "<sync id=\"a\"/>word word <sync id=\"b\"/>word word word <sync id=\"c\"/>word word word "
                           "<sync id=\"d\"/>word word";
static const float LINE_SECONDS = 3.8F;
static const char *const LEXEMES[] = {"BEAT", "OFFER", "WAVE", "LARGE", "ME", "CHOP", "CONTRAST", "POINT", "SHRUG"};
static const char *const EMOTES[] = {"smile", "surprise", "frown"};

struct Crowd {
    const Config *config;
    Scene *scene;
    Role role;
    size_t count;
    const Utterance *voices[VOICES];
    LIST(Input *) inputs;
    LIST(Job *) jobs;
    uint64_t requests;
    WireBatch message;
};

double processor_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void give_up(const char *why)
{
    fprintf(stderr, "%s\n", why);
    exit(1);
}

/* Random syllables, over a tone that swells with each. */
static const Utterance *babble(Random *random)
{
    static const char *const CONSONANTS[] = {"P", "F", "T", "K", "S", "N", "M", "R", "W", "SH"};
    static const char *const VOWELS[] = {"AA", "IY", "UW", "EH", "OW", "AY"};
    Word words[WORDS];
    Phoneme phonemes[WORDS * PHONEMES_IN_WORD] = {0};
    float each = LINE_SECONDS / (WORDS * PHONEMES_IN_WORD);
    for (uint32_t i = 0; i < WORDS; i++)
        words[i] = (Word){5 * i, 4, each * PHONEMES_IN_WORD * (float)i, each * PHONEMES_IN_WORD * (float)(i + 1)};
    for (size_t i = 0; i < COUNT_OF(phonemes); i++) {
        uint64_t draw = random_next(random);
        phoneme_set_name(&phonemes[i],
                         i % 2 ? VOWELS[draw % COUNT_OF(VOWELS)] : CONSONANTS[draw % COUNT_OF(CONSONANTS)]);
        phonemes[i].start = each * (float)i;
        phonemes[i].end = each * (float)(i + 1);
        phonemes[i].stressed = i % 8 == 1;
    }
    Utterance parts = {LOWEST_SAMPLE_RATE, NULL, (size_t)(LINE_SECONDS * LOWEST_SAMPLE_RATE), words, WORDS, phonemes,
                       COUNT_OF(phonemes), NULL};
    int16_t *samples = memory_zeroed(parts.sample_count, sizeof *samples);
    for (size_t i = 0; i < parts.sample_count; i++)
        samples[i] = (int16_t)(sinf(0.3F * (float)i) * (7000 - 5000 * sinf(GLM_PIf * (float)i / each / parts.rate)));
    parts.samples = samples;
    Problem problem = {0};
    const Utterance *utterance = utterance_create(&parts, &problem);
    if (utterance == NULL)
        give_up(problem.message);
    free(samples);
    return utterance;
}

static void add_input(Crowd *crowd, size_t character, const Text *text)
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "c%zu", character);
    Problem problem = {0};
    LIST_ADD(crowd->inputs) = input_parse(crowd->config, text->bytes, text->length, name, true, &problem);
    if (problem.found)
        give_up(problem.message);
}

static void add_command(Crowd *crowd, size_t character, const char *type)
{
    Text text = {0};
    text_printf(&text, "{\"type\": \"%s\"}", type);
    add_input(crowd, character, &text);
    text_free(&text);
}

static void add_turn(Crowd *crowd, size_t character, size_t turn)
{
    size_t draw = character + 3 * turn;
    Text bml = {0};
    text_printf(&bml, "<bml id=\"turn%zu\"><speech id=\"s\" perform=\"body\"><text>%s</text></speech>", turn, LINE);
    for (size_t i = 0; i < 3; i++)
        text_printf(&bml, "<gesture id=\"g%zu\" lexeme=\"%s\" stroke=\"s:%c\"/>", i,
                    LEXEMES[(draw + i) % COUNT_OF(LEXEMES)], (int)('b' + i));
    text_printf(&bml, "<gaze id=\"z\" target=\"%d,1.5,300\" start=\"s:a\" end=\"s:end\"/>", draw % 2 ? 150 : -150);
    text_printf(&bml, "<emote id=\"e\" name=\"%s\" start=\"s:a\" end=\"s:end\"/></bml>",
                EMOTES[(character + turn) % COUNT_OF(EMOTES)]);
    add_input(crowd, character, &bml);
    text_free(&bml);
}

Crowd *crowd_create(const Config *config, size_t count, Role role)
{
    Crowd *crowd = memory_zeroed(1, sizeof *crowd);
    *crowd = (Crowd){.config = config, .scene = scene_create(config, 1, false), .role = role, .count = count};
    Random random = {1};
    for (size_t i = 0; i < VOICES && role == ROLE_ACTIVE; i++)
        crowd->voices[i] = babble(&random);
    for (size_t i = 0; i < count; i++)
        add_command(crowd, i, role == ROLE_FROZEN ? "freeze" : "create");
    return crowd;
}

void crowd_destroy(Crowd *crowd)
{
    scene_destroy(crowd->scene);
    for (size_t i = 0; i < VOICES; i++)
        utterance_release(crowd->voices[i]);
    free(crowd->inputs.items);
    free(crowd->jobs.items);
    text_free(&crowd->message.bytes);
    free(crowd);
}

const Scene *crowd_scene(const Crowd *crowd)
{
    return crowd->scene;
}

void crowd_prepare(Crowd *crowd)
{
    MessageList messages = scene_messages(crowd->scene);
    for (size_t i = 0; i < messages.count; i++)
        if (messages.items[i].type == MESSAGE_FEEDBACK && messages.items[i].feedback.type == FEEDBACK_WARNING)
            give_up(messages.items[i].feedback.message);
    for (Job *job; (job = scene_take_job(crowd->scene)) != NULL;) {
        job_set_voice_result(job, utterance_retain(crowd->voices[job->id % VOICES]), NULL);
        LIST_ADD(crowd->jobs) = job;
    }
    size_t tick = (size_t)scene_next_tick(crowd->scene), beat = tick % TURN_TICKS;
    for (size_t i = beat * crowd->count / TURN_TICKS;
         crowd->role == ROLE_ACTIVE && i < (beat + 1) * crowd->count / TURN_TICKS; i++)
        add_turn(crowd, i, tick / TURN_TICKS);
}

static void encode(void *batch, const CharacterView *character)
{
    wire_batch_add(batch, character);
}

const Text *crowd_tick(Crowd *crowd)
{
    Scene *scene = crowd->scene;
    for (size_t i = 0; i < crowd->jobs.count; i++)
        scene_finish_job(scene, crowd->jobs.items[i]);
    for (size_t i = 0; i < crowd->inputs.count; i++)
        scene_submit(scene, crowd->inputs.items[i], ++crowd->requests);
    crowd->jobs.count = crowd->inputs.count = 0;
    wire_batch_begin(&crowd->message, FACE_SET_ARKIT, false, 0);
    scene_step_reading(scene, encode, &crowd->message);
    return &crowd->message.bytes;
}
