#include "bml/gestus.h"

#include "bml/base/base.h"
#include "tests/unit/check.h"

enum { RATE = 8000 };

static const char GREETING[] = "<bml id='b'><speech id='s' lang='en' audio='hi.wav'><text>Hello <sync id='m'/>"
                               "<break time='300ms'/>there</text></speech><head id='h' lexeme='NOD'/></bml>";
static const char WORDS[] = "{\"words\":[{\"text\":\"Hello\",\"start\":0,\"end\":0.2},"
                            "{\"text\":\"there\",\"start\":0.75,\"end\":1}]}";

typedef struct {
    GestusConfig *config;
    GestusScene *scene;
    Text messages;
    double speech_time, mark_time;
    size_t heard;
    float widest_jaw;
} Host;

static Host host_create(const char *input)
{
    Host host = {.config = gestus_config_create(NULL, NULL)};
    host.scene = gestus_scene_create(host.config, 1, GESTUS_STILL);
    assert_int_equal(gestus_submit(host.scene, input, "ann", NULL), 1);
    return host;
}

static void host_free(Host *host)
{
    gestus_scene_free(host->scene);
    gestus_config_free(host->config);
    text_free(&host->messages);
}

static float weight_of(const GestusFrame *frame, const char *shape)
{
    for (size_t i = 0; i < frame->shape_count; i++)
        if (strcmp(frame->shapes[i], shape) == 0)
            return frame->weights[i];
    return NAN;
}

static void step(Host *host)
{
    gestus_step(host->scene);
    for (const GestusMessage *message; (message = gestus_next_message(host->scene)) != NULL;) {
        text_printf(&host->messages, "%s %s %s #%d %s\n", message->type, message->character, message->id,
                    (int)message->request, message->json);
        host->heard += message->sound.sample_count;
        host->speech_time = strcmp(message->type, "speech") == 0 ? message->time : host->speech_time;
        host->mark_time = strcmp(message->id, "b:s:m") == 0 ? message->time : host->mark_time;
    }
    host->widest_jaw = fmaxf(host->widest_jaw, weight_of(gestus_frame(host->scene, 0), "jawOpen"));
}

static void finish(Host *host)
{
    for (int tick = 0; tick < 20 * GESTUS_TICKS_PER_SECOND && gestus_is_busy(host->scene); tick++)
        step(host);
    assert_false(gestus_is_busy(host->scene));
    assert_contains(host->messages.bytes, "\"reason\":\"done\"");
}

static GestusSound buzz(void)
{
    static int16_t samples[RATE];
    for (int i = 0; i < RATE; i++)
        samples[i] = (int16_t)(i % 50 * 300 - 7500);
    return (GestusSound){RATE, samples, RATE};
}

TEST(a_block_waits_for_its_line_and_then_follows_its_timings)
{
    Host host = host_create(GREETING);
    step(&host);
    GestusLine *line = gestus_take_line(host.scene);
    assert_that(line != NULL && line->cue_count > 0, "no line with a cue");
    assert_null(gestus_take_line(host.scene));
    assert_string_equal(line->text, "Hello there");
    assert_string_equal(line->language, "en");
    assert_string_equal(line->audio, "hi.wav");
    assert_near(line->cues[0].pause, 0.3, 1e-6);
    for (int tick = 0; tick < 30; tick++)
        step(&host);
    assert_null(strstr(host.messages.bytes, "b:start"));
    assert_true(gestus_line_speak(line, buzz(), NULL, NULL));
    assert_true(gestus_line_speak(line, buzz(), WORDS, NULL));
    gestus_finish_line(host.scene, line);
    finish(&host);
    assert_near(host.mark_time - host.speech_time, 0.75, 1e-5);
    assert_int_equal(host.heard, RATE);
    assert_true(host.widest_jaw > 0.1F);
    assert_contains(host.messages.bytes, "character ann  #0 {\"type\":\"character\"");
    assert_contains(host.messages.bytes, "prediction ann b #1 ");
    assert_null(strstr(host.messages.bytes, "warning"));
    host_free(&host);
}

TEST(a_line_that_nobody_takes_is_silent_and_says_why)
{
    Host host = host_create(GREETING);
    finish(&host);
    assert_contains(host.messages.bytes, "gestus_take_line");
    assert_contains(host.messages.bytes, "progress ann b:h:stroke");
    host_free(&host);
}

TEST(sound_and_timings_that_are_of_no_use_are_refused)
{
    const struct {
        GestusSound sound;
        const char *timings, *error;
    } CASES[] = {{{0, buzz().samples, RATE}, NULL, "0 samples a second"},
                 {{RATE, NULL, RATE}, NULL, "no samples"},
                 {{RATE, buzz().samples, SIZE_MAX}, NULL, "longer than"},
                 {buzz(), "{", "invalid JSON"},
                 {buzz(), "{}", "no characters, words"},
                 {buzz(), "{\"words\":[{\"text\":\"Hello there\",\"start\":5,\"end\":6}]}", "timings"}};
    Host host = host_create(GREETING);
    GestusLine *line = gestus_take_line(host.scene);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        GestusError error;
        assert_false(gestus_line_speak(line, CASES[i].sound, CASES[i].timings, &error));
        assert_contains(error.message, CASES[i].error);
    }
    gestus_finish_line(host.scene, line);
    finish(&host);
    assert_contains(host.messages.bytes, "it gave no sound");
    host_free(&host);
}

TEST(a_line_may_outlive_its_block_and_its_scene)
{
    Host host = host_create(GREETING);
    gestus_submit(host.scene, GREETING, "bob", NULL);
    gestus_submit(host.scene, GREETING, "cy", NULL);
    GestusLine *first = gestus_take_line(host.scene), *second = gestus_take_line(host.scene);
    gestus_submit(host.scene, "{\"type\":\"remove\"}", "ann", NULL);
    assert_true(gestus_line_speak(first, buzz(), NULL, NULL));
    gestus_finish_line(host.scene, first);
    step(&host);
    assert_int_equal(host.heard, 0);
    host_free(&host);
    assert_true(gestus_line_speak(second, buzz(), NULL, NULL));
    gestus_line_free(second);
}

TEST(a_large_block_is_solved_with_no_help)
{
    Text bml = {0};
    text_put(&bml, "<bml id='b'><wait id='w0' duration='0.001'/>");
    for (int i = 1; i < 1000; i++)
        text_printf(&bml, "<wait id='w%d' duration='0.001' start='w%d:end'/>", i, i - 1);
    text_put(&bml, "</bml>");
    Host host = host_create(bml.bytes);
    assert_null(gestus_take_line(host.scene));
    finish(&host);
    text_free(&bml);
    host_free(&host);
}

TEST(what_cannot_be_parsed_is_refused_with_its_place)
{
    GestusError error;
    assert_null(gestus_config_create("{\"speach\":{}}", &error));
    assert_contains(error.message, "did you mean \"speech\"");
    assert_null(gestus_config_create("{", NULL));
    Host host = host_create("{\"type\":\"create\"}");
    assert_int_equal(gestus_submit(host.scene, "<bml>\n<oops</bml>", NULL, &error), 0);
    assert_int_equal(error.line, 2);
    host_free(&host);
}

TEST(a_frame_has_the_rig_and_the_shapes_that_were_asked_for)
{
    const struct {
        unsigned flags;
        const char *shape;
    } FACES[] = {{0, "jawOpen"}, {GESTUS_VISEMES, "viseme_aa"}, {GESTUS_VRM, "happy"}};
    GestusConfig *config = gestus_config_create("{\"build\":{\"height\":2}}", NULL);
    for (size_t i = 0; i < COUNT_OF(FACES); i++) {
        GestusScene *scene = gestus_scene_create(config, 1, FACES[i].flags);
        assert_null(gestus_frame(scene, 0));
        gestus_submit(scene, "{\"type\":\"place\",\"position\":[3,0,0]}", NULL, NULL);
        for (int tick = 0; tick <= GESTUS_TICKS_PER_SECOND; tick++)
            gestus_step(scene);
        const GestusFrame *frame = gestus_frame(scene, 0);
        assert_string_equal(frame->character, "default");
        assert_near(frame->time, 1, 0);
        assert_near(frame->root[0], 3, 0.1);
        assert_near(frame->offsets[0][1], 1.1, 0.05);
        assert_true(fabsf(frame->rotations[gestus_joint_find("leftUpperArm")][2]) > 0.4F);
        assert_false(isnan(weight_of(frame, FACES[i].shape)));
        gestus_scene_free(scene);
    }
    assert_string_equal(gestus_joint_name(gestus_joint_parent(gestus_joint_find("head"))), "neck");
    assert_null(gestus_joint_name(GESTUS_JOINT_COUNT));
    assert_int_equal(gestus_joint_parent(-1), -1);
    gestus_config_free(config);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_waits_for_its_line_and_then_follows_its_timings),
        cmocka_unit_test(a_line_that_nobody_takes_is_silent_and_says_why),
        cmocka_unit_test(sound_and_timings_that_are_of_no_use_are_refused),
        cmocka_unit_test(a_line_may_outlive_its_block_and_its_scene),
        cmocka_unit_test(a_large_block_is_solved_with_no_help),
        cmocka_unit_test(what_cannot_be_parsed_is_refused_with_its_place),
        cmocka_unit_test(a_frame_has_the_rig_and_the_shapes_that_were_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
