#include "bml/config/defaults.h"
#include "tests/unit/check.h"
#include "tests/unit/face/face_sim.h"

/* Holds the parts at their peak. */
static FaceSim *showing(const ExpressionPart *parts, size_t count)
{
    FaceSim *sim = face_sim_create(NULL, 1, true);
    Problem problem = {0};
    FaceAct *act = face_prepare_expression(sim->face, &(ExpressionRequest){parts, count, 0, false}, &problem);
    assert_that(act != NULL, "%s", problem.message);
    face_play(sim->face, act, (double[]){0, 0.3, 9, 9});
    face_sim_run_until(sim, 0.5);
    face_release(sim->face, act);
    return sim;
}

static float shown_in(FaceSet set, ExpressionPart part, const char *shape)
{
    FaceSim *sim = showing(&part, 1);
    float weight = face_sim_weight_in(sim, set, shape);
    face_sim_destroy(sim);
    return weight;
}

static float shown(ExpressionPart part, const char *shape)
{
    return shown_in(FACE_SET_ARKIT, part, shape);
}

TEST(every_standard_lexeme_is_clear_at_half_and_keeps_to_its_side)
{
    static const char *const LEXEMES[][3] = {
        {"OBLIQUE_BROWS", "browInnerUp", "browOuterUpLeft"},
        {"RAISE_BROWS", "browOuterUpRight", "browDownRight"},
        {"RAISE_LEFT_BROW", "browOuterUpLeft", "browOuterUpRight"},
        {"RAISE_RIGHT_BROW", "browOuterUpRight", "browOuterUpLeft"},
        {"LOWER_BROWS", "browDownLeft", "browInnerUp"},
        {"LOWER_LEFT_BROW", "browDownLeft", "browDownRight"},
        {"LOWER_RIGHT_BROW", "browDownRight", "browDownLeft"},
        {"RAISE_MOUTH_CORNERS", "mouthSmileRight", "jawOpen"},
        {"RAISE_LEFT_MOUTH_CORNER", "mouthSmileLeft", "mouthSmileRight"},
        {"RAISE_RIGHT_MOUTH_CORNER", "mouthSmileRight", "mouthSmileLeft"},
        {"LOWER_MOUTH_CORNERS", "mouthFrownLeft", "jawOpen"},
        {"LOWER_LEFT_MOUTH_CORNER", "mouthFrownLeft", "mouthFrownRight"},
        {"LOWER_RIGHT_MOUTH_CORNER", "mouthFrownRight", "mouthFrownLeft"},
        {"OPEN_MOUTH", "jawOpen", "mouthClose"},
        {"OPEN_LIPS", "mouthLowerDownLeft", "mouthClose"},
        {"WIDEN_EYES", "eyeWideLeft", "eyeBlinkLeft"},
        {"CLOSE_EYES", "eyeBlinkRight", "eyeWideRight"},
    };
    for (size_t i = 0; i < COUNT_OF(LEXEMES); i++) {
        ExpressionPart part = {.lexeme = LEXEMES[i][0], .amount = 0.5F};
        assert_that(shown(part, LEXEMES[i][1]) >= 0.34F && shown(part, LEXEMES[i][2]) == 0, "%s", part.lexeme);
    }
}

TEST(action_units_take_sides)
{
    assert_near(shown((ExpressionPart){NULL, 12, FACE_BOTH_SIDES, 0.7F}, "mouthSmileRight"), 0.7, 1e-6);
    assert_near(shown((ExpressionPart){NULL, 12, FACE_LEFT_SIDE, 0.7F}, "mouthSmileLeft"), 0.7, 1e-6);
    assert_near(shown((ExpressionPart){NULL, 12, FACE_LEFT_SIDE, 0.7F}, "mouthSmileRight"), 0, 0);
    assert_near(shown((ExpressionPart){NULL, 30, FACE_RIGHT_SIDE, 1}, "jawRight"), 1, 0);
    assert_near(shown((ExpressionPart){NULL, 30, FACE_RIGHT_SIDE, 1}, "jawLeft"), 0, 0);
    assert_near(shown((ExpressionPart){NULL, 1, FACE_RIGHT_SIDE, 1}, "browInnerUp"), 1, 0);
}

TEST(every_action_unit_that_arkit_can_show_moves_the_face)
{
    static const int UNITS[] = {1,  2,  4,  5,  6,  7,  8,  9,  10, 11, 12, 14, 15, 16, 17, 18, 19, 20,
                                22, 24, 25, 26, 27, 28, 29, 30, 33, 34, 43, 45, 46, 61, 62, 63, 64};
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        FaceSim *sim = showing(&(ExpressionPart){NULL, UNITS[i], (FaceSide)(i % 3), 1}, 1);
        assert_that(face_sim_driven(sim) > 1, "action unit %d does nothing", UNITS[i]);
        face_sim_destroy(sim);
    }
}

TEST(parts_that_share_a_shape_give_the_stronger_in_either_order)
{
    ExpressionPart parts[] = {{NULL, 2, 0, 0.9F}, {"RAISE_BROWS", 0, 0, 0.3F}, {NULL, 2, 0, 0.9F}};
    for (size_t first = 0; first < 2; first++) {
        FaceSim *sim = showing(parts + first, 2);
        assert_near(face_sim_weight(sim, "browOuterUpLeft"), 0.9, 1e-6);
        face_sim_destroy(sim);
    }
}

TEST(a_lexeme_may_be_an_emote_or_its_alias_in_any_spelling)
{
    assert_true(shown((ExpressionPart){"JOY", 0, 0, 0.5F}, "mouthSmileLeft") > 0.35F);
    assert_true(shown((ExpressionPart){"eyebrows raise", 0, 0, 0.5F}, "browOuterUpLeft") > 0.35F);
    assert_near(shown((ExpressionPart){"BLINK", 0, 0, 0.5F}, "eyeBlinkLeft"), 1, 0);
}

TEST(emotions_reach_their_vrm_presets)
{
    static const char *const PRESETS[] = {"happy", "angry", "sad", "surprised"};
    for (size_t emote = 0; emote < COUNT_OF(PRESETS); emote++)
        for (size_t preset = 0; preset < COUNT_OF(PRESETS); preset++) {
            float weight = shown_in(FACE_SET_VRM, (ExpressionPart){PRESETS[emote], 0, 0, 1}, PRESETS[preset]);
            assert_that(emote == preset ? weight > 0.7F : weight < 0.1F, "%s gives %s %g", PRESETS[emote],
                        PRESETS[preset], weight);
        }
    assert_near(shown_in(FACE_SET_VRM, (ExpressionPart){NULL, 46, FACE_RIGHT_SIDE, 1}, "blinkRight"), 1, 0);
}

TEST(every_default_emote_shows_at_half_on_arkit_shapes_and_leaves_nothing)
{
    cJSON *document = defaults_document();
    const cJSON *emoter = cJSON_GetObjectItem(cJSON_GetObjectItem(document, "emoters"), "expressions");
    const cJSON *emotes = cJSON_GetObjectItem(emoter, "emotes");
    assert_true(cJSON_GetArraySize(emotes) >= 30);
    FaceSim *sim = face_sim_create(NULL, 1, true);
    assert_int_equal(face_shape_count(sim->face, FACE_SET_ARKIT), ARKIT_SHAPE_COUNT); /* so none is misspelt */
    for (const cJSON *emote = emotes->child; emote != NULL; emote = emote->next) {
        FaceAct *act = face_sim_emote(sim, emote->string, 0.5F, EMOTE_ROUND_TRIP);
        float strongest = 0;
        for (double end = face_sim_play(sim, act, face_sim_time(sim)); face_sim_time(sim) < end + 0.5;
             face_sim_step(sim))
            for (int shape = 0; shape < ARKIT_SHAPE_COUNT; shape++)
                strongest = fmaxf(strongest, sim->weights[FACE_SET_ARKIT][shape]);
        assert_that(strongest >= 0.22F && face_sim_driven(sim) == 0, "%s", emote->string);
        face_release(sim->face, act);
    }
    face_sim_destroy(sim);
    cJSON_Delete(document);
}

TEST(a_users_emote_hides_a_default_unless_the_emoter_is_named)
{
    FaceSim *sim = face_sim_create(
        "{'emoters': {'mine': {'emotes': {'smile': {'components': [{'shape': 'a', 'on': 7}]}}}}}", 1, true);
    FaceAct *mine = face_sim_emote(sim, "smile", 1, EMOTE_ROUND_TRIP);
    FaceAct *usual =
        face_prepare_emote(sim->face, &(EmoteRequest){"smile", "expressions", 1, 0, 1, false}, &(Problem){0});
    assert_near(face_act_phases(mine)[0], 7, 0);
    assert_true(face_act_phases(usual)[0] < 1);
    face_release(sim->face, mine);
    face_release(sim->face, usual);
    face_sim_destroy(sim);
}

TEST(unknown_names_get_a_suggestion)
{
    FaceSim *sim = face_sim_create(NULL, 1, true);
    Problem emote = {0}, emoter = {0}, lexeme = {0}, unit = {0};
    assert_null(face_prepare_emote(sim->face, &(EmoteRequest){.name = "smiel"}, &emote));
    assert_contains(emote.message, "unknown emote \"smiel\"; did you mean \"smile\"");
    assert_null(face_prepare_emote(sim->face, &(EmoteRequest){.name = "smile", .emoter = "expresions"}, &emoter));
    assert_contains(emoter.message, "unknown emoter \"expresions\"; did you mean \"expressions\"");
    ExpressionPart parts[] = {{.lexeme = "smile"}, {.lexeme = "RAISE_BROWZ"}};
    assert_null(face_prepare_expression(sim->face, &(ExpressionRequest){parts, 2, 0, true}, &lexeme));
    assert_contains(lexeme.message, "did you mean \"RAISE_BROWS\"");
    assert_false(face_knows(sim->face, &(ExpressionPart){.action_unit = 39}, &unit));
    assert_contains(unit.message, "action unit 39");
    assert_true(face_knows(sim->face, &parts[0], &(Problem){0}));
    face_sim_destroy(sim);
}

static void assert_refused(const char *overlay, const char *message)
{
    Problem problem = {0};
    assert_that(face_sim_config(overlay, &problem) == NULL, "%s is accepted", overlay);
    assert_contains(problem.message, message);
}

TEST(a_wrong_emote_is_refused_with_its_path)
{
    static const char *const CASES[][2] = {
        {"3", "emoters.a.emotes.b: expected an object"},
        {"{}", "emoters.a.emotes.b: \"components\" is missing"},
        {"{'components': []}", "b.components: expected an array of 1 to 128"},
        {"{'components': {'shape': 'x'}}", "b.components: expected an array"},
        {"{'components': [{}]}", "components[0]: a component has either"},
        {"{'components': [{'shape': 'x', 'bone': 'head'}]}", "components[0]: a component has either"},
        {"{'components': [{'shape': ''}]}", "a name has 1 to 64 bytes"},
        {"{'components': [{'shape': 'x', 'hlod': 1}]}", "did you mean \"hold\""},
        {"{'components': [{'shape': 'x', 'max': 2}]}", "components[0].max: expected a number from 0 to 1"},
        {"{'components': [{'shape': 'x', 'on': -1}]}", "components[0].on: expected a number"},
        {"{'components': [{'bone': 'haed', 'max': [0, 0, 1]}]}", "did you mean \"head\""},
        {"{'components': [{'bone': 'head'}]}", "\"max\" is missing"},
        {"{'components': [{'bone': 'head', 'max': 1}]}", "max: expected an array of 3"},
        {"{'components': [{'shape': 'x'}], 'aliases': [1]}", "aliases[0]: expected a string"},
        {"{'components': [{'shape': 'x'}], 'repeater': {'start': 'afterdelay'}}", "did you mean \"afterDelay\""},
        {"{'components': [{'shape': 'x', 'on': 0, 'hold': 0, 'off': 0}], 'repeater': {}}", "at least 0.1 s"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Text overlay = {0};
        text_printf(&overlay, "{'emoters': {'a': {'emotes': {'b': %s}}}}", CASES[i][0]);
        assert_refused(text_string(&overlay), CASES[i][1]);
        text_free(&overlay);
    }
}

TEST(wrong_settings_are_refused_with_their_path)
{
    assert_refused("{'emoters': []}", "emoters: expected an object");
    assert_refused("{'actionUnits': {'AU1': {}}}", "actionUnits.AU1: an action unit is named by its number");
    assert_refused("{'faceLexemes': {'X': {'shapes': [1]}}}", "faceLexemes.X.shapes: expected an object");
    assert_refused("{'faceLexemes': {'X': {'left': {'bones': {'tail': [0, 0, 0]}}}}}", "unknown bone \"tail\"");
    assert_refused("{'lips': {'visemes': {'pp': {}}}}", "did you mean \"PP\"");
    assert_refused("{'blink': {'perMinute': 500}}", "blink.perMinute: expected a number from 0 to 90");
    assert_refused("{'restingFace': {'shapes': {'jawOpen': 'wide'}}}", "restingFace.shapes.jawOpen: expected a number");
    Text many = {0};
    text_put(&many, "{'restingFace': {'shapes': {");
    for (int i = 0; i <= MOST_OWN_SHAPES; i++)
        text_printf(&many, "%s'own%d': 0", i > 0 ? "," : "", i);
    text_put(&many, "}}}");
    assert_refused(text_string(&many), "own64: a config may name at most 64 shapes");
    text_free(&many);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_standard_lexeme_is_clear_at_half_and_keeps_to_its_side),
        cmocka_unit_test(action_units_take_sides),
        cmocka_unit_test(every_action_unit_that_arkit_can_show_moves_the_face),
        cmocka_unit_test(parts_that_share_a_shape_give_the_stronger_in_either_order),
        cmocka_unit_test(a_lexeme_may_be_an_emote_or_its_alias_in_any_spelling),
        cmocka_unit_test(emotions_reach_their_vrm_presets),
        cmocka_unit_test(every_default_emote_shows_at_half_on_arkit_shapes_and_leaves_nothing),
        cmocka_unit_test(a_users_emote_hides_a_default_unless_the_emoter_is_named),
        cmocka_unit_test(unknown_names_get_a_suggestion),
        cmocka_unit_test(a_wrong_emote_is_refused_with_its_path),
        cmocka_unit_test(wrong_settings_are_refused_with_their_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
