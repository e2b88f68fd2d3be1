/* A character's own settings: they borrow from the config, and must act as if they had been written into it. */
#include "tests/unit/face/watch.h"

#include "bml/base/base64.h"

#include <stdio.h>

/* Tests run under AddressSanitizer, and GCC has no header for this. */
size_t __sanitizer_get_current_allocated_bytes(void); // NOLINT(bugprone-reserved-identifier)

enum { KB = 1024 };

#define NEW_EMOTE "{'emoters':{'expressions':{'emotes':{'mine':{'components':[{'shape':'tail'}]}}}}}"
#define NEW_GESTURE "{'gestures':{'MINE':{'ready':{'at':'belly'},'stroke':{'at':'chin','shape':'fist'}}}}"

/* With a shape of its own, an emote that holds one, and one that repeats. */
static const char CONFIG[] = "{'emoters':{'more':{'emotes':{'ears':{'persistent':true,'components':[{'shape':'ears'}]},"
                             "'tic':{'repeater':{'delay':0.3},'components':[{'shape':'cheekPuff','hold':0.1}]}}}},"
                             "'gestureMap':{'SIT':[{'gesture':'WAVE','posture':'STANDING'}]}}";

static const char PERFORMANCE[] =
    "<bml><speech id='s'>[happy]one two three</speech><emote name='smile'/><emote name='ears'/><emote name='mine'/>"
    "<faceLexeme lexeme='RAISE_BROWS'/><faceFacs au='12'/><emotion name='sad' residual='true' start='1'/>"
    "<head lexeme='NOD'/><gesture id='a' lexeme='SIT'/><gesture id='b' lexeme='MINE' start='a:relax'/>"
    "<gesture lexeme='COUNT' type='2' style='calm' start='b:relax'/></bml>";

static cJSON *parse(const char *json)
{
    char *text = memory_copy_string(json);
    for (char *at = text; (at = strchr(at, '\'')) != NULL;)
        *at = '"';
    cJSON *parsed = json_parse(text, strlen(text), &(Problem){0});
    assert_that(parsed != NULL, "%s is not JSON", json);
    free(text);
    return parsed;
}

/* Of a config file that has all these, NULL-terminated, laid over one another. */
static Config *config_of(const char *const *layers)
{
    cJSON *all = parse(*layers);
    while (*++layers != NULL) {
        cJSON *layer = parse(*layers);
        json_merge(all, layer);
        cJSON_Delete(layer);
    }
    Problem problem = {0};
    Config *config = config_create(all, &problem);
    assert_that(config != NULL, "%s", problem.message);
    cJSON_Delete(all);
    return config;
}

static void set(Sim *sim, const char *settings)
{
    Text command = {0};
    text_printf(&command, "{'type':'set','config':%s}", settings);
    sim_send(sim, command.bytes);
    text_free(&command);
}

static void assert_same_performance(Sim *sim, Sim *expected, const char *what)
{
    assert_no_warning(sim);
    sim_send(sim, PERFORMANCE);
    sim_send(expected, PERFORMANCE);
    for (int tick = 0; tick < 6 * TICKS_PER_SECOND; tick++) {
        sim_step(sim);
        sim_step(expected);
        if (tick % 10 != 0)
            continue;
        const CharacterView *a = scene_character(sim->scene, 0), *b = scene_character(expected->scene, 0);
        for (int joint = 0; joint < JOINT_COUNT; joint++)
            assert_that(glm_vec4_distance((float *)a->pose->rotations[joint], (float *)b->pose->rotations[joint]) <
                            1e-5F,
                        "with %s, %s differs at tick %d", what, joint_name(joint), tick);
        assert_int_equal(face_shape_count(a->face, FACE_SET_ARKIT), face_shape_count(b->face, FACE_SET_ARKIT));
        for (int shape = 0; shape < face_shape_count(b->face, FACE_SET_ARKIT); shape++) {
            const char *name = face_shape_name(b->face, FACE_SET_ARKIT, shape);
            assert_that(watch_weight(sim, name) == watch_weight(expected, name), "with %s, %s differs at tick %d", what,
                        name, tick);
        }
    }
    assert_int_equal(sim_count(sim, "warning", NULL), sim_count(expected, "warning", NULL));
}

static const char *const CHANGES[] = {
    "{'mood':{'strength':0.9}}",
    "{'lips':{'jaw':{'jawOpen':0.9}},'restingFace':{'amount':2}}",
    "{'demeanors':{'idle':{'emotions':{'angry':{'intensity':1,'weight':1000}}}}}",
    "{'emotions':{'happy':{'shapes':{'cheekPuff':1}},'glee':{'aliases':['sad'],'shapes':{'jawLeft':1}}}}",
    NEW_EMOTE,
    "{'emoters':{'expressions':{'fractionalVariation':{'bias':0},'emotes':{'smile':{'dynamics':0.5}}}}}",
    "{'emoters':{'fidgets':{'random':{'chance':1,'interval':[0.5,1]}},'emphasis':{'emphasis':{'chance':1}}}}",
    "{'faceLexemes':{'RAISE_BROWS':{'shapes':{'jawRight':1}}},'actionUnits':{'12':{'shapes':{'tongueOut':1}}}}",
    "{'keepOff':{'emotes':['mouth']}}",
    NEW_GESTURE,
    "{'gestures':{'COUNT_TWO':{'stroke':{'elbow':60}}},'headMoves':{'NOD':{'repeat':3}}}",
    "{'handShapes':{'relaxed':{'index':[80,80]}}}",
    "{'handShapes':{'FIST':{'index':[0,0]}}}",
    "{'handShapes':{'unused':{'index':[0,0]}}}",
    "{'stances':{'STANDING':{'torso':{'lean':10}}}}",
    "{'gestureStyles':{'calm':{'amount':2}},'gesturing':{'style':'calm'}}",
    NULL,
};

TEST(a_change_that_is_set_acts_as_it_does_in_a_config_file)
{
    for (const char *const *change = CHANGES; *change != NULL; change++) {
        Sim *sim = watch_create(CONFIG, false), *expected = watch_create(CONFIG, false);
        Config *whole = config_of((const char *const[]){CONFIG, *change, NULL});
        scene_reconfigure(expected->scene, whole);
        set(sim, *change);
        assert_same_performance(sim, expected, *change);
        sim_destroy(sim);
        sim_destroy(expected);
        config_free(whole);
    }
}

TEST(a_change_to_say_performs_as_it_does_in_a_config_file)
{
    static const char LINE[] = "{'type':'say','bml':true,'play':false,'text':'Hello! No, I never said it was huge. "
                               "Do you want apples, pears or plums? Maybe you and I should go.'}";
    static const char *const CASES[] = {"{'say':{'liveliness':0}}", "{'say':{'channels':{'head':{'spacing':60}}}}",
                                        "{'say':{'languages':{'en':{'phrases':null}}}}"};
    Sim *plain = sim_create(NULL);
    sim_send(plain, LINE);
    sim_step(plain);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Sim *sim = sim_create(NULL), *expected = sim_create(CASES[i]);
        set(sim, CASES[i]);
        sim_send(sim, LINE);
        sim_send(expected, LINE);
        sim_step(sim);
        sim_step(expected);
        const char *performed = string_of(sim_last(sim, "performance", NULL), "xml");
        assert_string_equal(performed, string_of(sim_last(expected, "performance", NULL), "xml"));
        assert_string_not_equal(performed, string_of(sim_last(plain, "performance", NULL), "xml"));
        sim_destroy(sim);
        sim_destroy(expected);
    }
    sim_destroy(plain);
}

TEST(changes_add_up_and_outlast_a_reload_and_leave_the_config_alone)
{
    const char *layers[COUNT_OF(CHANGES) + 1] = {CONFIG};
    memcpy(layers + 1, CHANGES, sizeof CHANGES);
    Sim *sim = watch_create(NULL, false), *expected = watch_create(NULL, false);
    Config *whole = config_of(layers), *next = config_of((const char *const[]){CONFIG, NULL});
    cJSON *before = cJSON_Duplicate(config_document(next), true);
    scene_reconfigure(expected->scene, whole);
    for (const char *const *change = CHANGES; *change != NULL; change++)
        set(sim, *change);
    scene_reconfigure(sim->scene, next);
    assert_same_performance(sim, expected, "all of them");
    assert_true(cJSON_Compare(config_document(next), before, true));
    sim_destroy(sim);
    sim_destroy(expected);
    config_free(whole);
    config_free(next);
    cJSON_Delete(before);
}

TEST(settings_may_change_under_what_is_playing)
{
    Sim *sim = watch_create(CONFIG, false), *next = sim_create("{'emoters':{'fidgets':null}}");
    set(sim, NEW_EMOTE);
    set(sim, NEW_GESTURE);
    sim_send(sim, PERFORMANCE);
    float most = 0;
    for (const char *const *change = CHANGES; *change != NULL; change++) {
        set(sim, *change);
        most = fmaxf(most, watch_course(sim, "tail", watch_time(sim) + 0.1).most);
    }
    scene_reconfigure(sim->scene, next->config);
    sim_finish(sim);
    assert_no_warning(sim);
    assert_near(most, 1, 0.01);
    sim_destroy(sim);
    sim_destroy(next);
}

TEST(a_change_that_breaks_what_is_borrowed_is_refused)
{
    static const char *const CASES[][2] = {
        {"{'emotions':{'content':null}}", "config.demeanors.idle.emotions.content: unknown emotion"},
        {"{'emoters':{'emphasis':null}}", "config.emphasis.emoter: unknown emoter"},
        {"{'gestures':{'CHOP':null}}", "config.gestureMap.BEAT[0].gesture: unknown gesture"},
        {"{'handShapes':{'fist':null}}", "unknown hand shape \"fist\""},
        {"{'gestureStyles':{'neutral':null}}", "config.gesturing.style: unknown gesture style"},
    };
    Sim *sim = sim_create(NULL);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        set(sim, CASES[i][0]);
        sim_step(sim);
        assert_int_equal(sim->refused, i + 1);
        assert_contains(string_of(sim_last(sim, "warning", NULL), "message"), CASES[i][1]);
    }
    sim_destroy(sim);
}

static bool has_gesture(const Sim *sim, const char *name)
{
    Text printed = {0};
    scene_print_settings(sim->scene, "default", &printed);
    cJSON *settings = cJSON_Parse(printed.bytes);
    bool has = cJSON_HasObjectItem(cJSON_GetObjectItem(settings, "gestures"), name);
    cJSON_Delete(settings);
    text_free(&printed);
    return has;
}

TEST(null_takes_back_a_change_or_else_removes_an_entry_whatever_was_set_before)
{
    Sim *sim = sim_create("{'gestures':{'A':{'ready':{'at':'belly'},'stroke':{'at':'chin'}},"
                          "'B':{'ready':{'at':'belly'},'stroke':{'at':'ear'}}}}");
    set(sim, "{'gestures':{'A':{'repeat':2}}}");
    set(sim, "{'gestures':{'A':null,'B':null,'NONE':null}}");
    assert_true(has_gesture(sim, "A") && !has_gesture(sim, "B"));
    set(sim, "{'gestures':{'A':null,'B':null}}");
    assert_true(!has_gesture(sim, "A") && !has_gesture(sim, "B"));
    set(sim, "{'gestures':null}");
    set(sim, "{'gestures':null}");
    assert_true(has_gesture(sim, "A") && has_gesture(sim, "B"));
    sim_step(sim);
    assert_no_warning(sim);
    sim_destroy(sim);
}

/* Languages of 4,000 words each. */
static void put_languages(Text *out, char letter, int count)
{
    text_put(out, "{\"type\":\"set\",\"config\":{\"say\":{\"languages\":{");
    for (int i = 0; i < count; i++) {
        text_printf(out, "%s\"q%c%c\":{\"joiners\":[\"a\"", i > 0 ? "," : "", letter, 'a' + i);
        for (int word = 1; word < 4000; word++)
            text_put(out, ",\"a\"");
        text_put(out, "]}");
    }
    text_put(out, "}}}}");
}

TEST(settings_are_limited_in_one_command_and_in_all)
{
    Sim *sim = sim_create(NULL);
    Text command = {0};
    Problem problem = {0};
    put_languages(&command, 'a', 13);
    assert_null(input_parse(sim->config, command.bytes, command.length, NULL, true, &problem));
    assert_contains(problem.message, "past the limit of 50000 values in a \"set\"");
    for (const char *letter = "aab"; *letter != '\0'; letter++) {
        text_clear(&command);
        put_languages(&command, *letter, 12);
        sim_send(sim, command.bytes);
        sim_step(sim);
        assert_int_equal(sim->refused, *letter == 'b');
    }
    assert_contains(string_of(sim_last(sim, "warning", NULL), "message"), "50000 values in a character's own");
    text_free(&command);
    sim_destroy(sim);
}

TEST(a_small_change_takes_little_memory)
{
    static const struct {
        const char *settings;
        size_t most;
    } CASES[] = {{"{'mood':{'enabled':false}}", 3 * KB},
                 {"{'gesturing':{'policy':'first'}}", 2 * KB},
                 {"{'say':{'liveliness':2,'channels':{'head':{'perMinute':5}}}}", 2 * KB},
                 {NEW_EMOTE, 15 * KB},
                 {NEW_GESTURE, 9 * KB}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Sim *sim = watch_create(NULL, false);
        sim_send(sim, "{'type':'create','character':'ann'}"); /* So that the outbox has its memory. */
        size_t before = __sanitizer_get_current_allocated_bytes();
        set(sim, CASES[i].settings);
        size_t taken = __sanitizer_get_current_allocated_bytes() - before;
        assert_that(taken < CASES[i].most, "%s takes %zu bytes", CASES[i].settings, taken);
        sim_destroy(sim);
    }
}

TEST(a_queued_animation_keeps_its_clip_through_a_reload_that_has_none)
{
    char bytes[2048];
    FILE *file = fopen("tests/fuzz/seeds/arms.bvh", "rb");
    assert_that(file != NULL, "run this from the project's root");
    size_t length = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    Text config = {0};
    text_put(&config, "{'clips':{'bow':{'file':'bow.bvh'}},'clipFiles':{'bow.bvh':'");
    base64_encode(&config, bytes, length);
    text_put(&config, "'}}");
    Sim *sim = sim_create(config.bytes), *next = sim_create(NULL);
    sim_send(sim, "<bml id='b'><animation id='a' name='bow' start='3' end='4'/></bml>");
    sim_step(sim);
    scene_reconfigure(sim->scene, next->config);
    sim_finish(sim);
    assert_no_warning(sim);
    assert_near(sim_time(sim, "b:a:end"), 4, EXACT);
    text_free(&config);
    sim_destroy(sim);
    sim_destroy(next);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_that_is_set_acts_as_it_does_in_a_config_file),
        cmocka_unit_test(a_change_to_say_performs_as_it_does_in_a_config_file),
        cmocka_unit_test(changes_add_up_and_outlast_a_reload_and_leave_the_config_alone),
        cmocka_unit_test(settings_may_change_under_what_is_playing),
        cmocka_unit_test(a_change_that_breaks_what_is_borrowed_is_refused),
        cmocka_unit_test(null_takes_back_a_change_or_else_removes_an_entry_whatever_was_set_before),
        cmocka_unit_test(settings_are_limited_in_one_command_and_in_all),
        cmocka_unit_test(a_small_change_takes_little_memory),
        cmocka_unit_test(a_queued_animation_keeps_its_clip_through_a_reload_that_has_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
