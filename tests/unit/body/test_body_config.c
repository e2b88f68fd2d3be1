#include "tests/unit/body/body_sim.h"

/* JSON with ' for ", to keep the cases readable. */
static const char *quoted(Arena *arena, const char *json)
{
    char *copy = arena_string(arena, json);
    for (char *c = copy; (c = strchr(c, '\'')) != NULL;)
        *c = '"';
    return copy;
}

TEST(test_mistakes_are_named_with_their_path)
{
    const char *cases[][2] = {
        {"{'build': {'height': 9}}", "build.height: expected a number from 0.5 to 3"},
        {"{'build': null}", "'build' is missing"},
        {"{'gaze': {'glancesPerMinute': {'idel': 1}}}",
         "gaze.glancesPerMinute: unknown key 'idel'; did you mean 'idle'?"},
        {"{'ambient': {'sway': null}}", "ambient: 'sway' is missing"},
        {"{'gestures': []}", "gestures: expected an object"},
        {"{'gestures': {'X': 3}}", "gestures.X: expected an object"},
        {"{'gestures': {'X': {'ready': {}}}}", "gestures.X: 'stroke' is missing"},
        {"{'gestures': {'POINT': null}}", "gestures: 'POINT' is missing"},
        {"{'gestures': {'BEAT': {'aliases': [1]}}}", "gestures.BEAT.aliases[0]: expected a string"},
        {"{'gestures': {'BEAT': {'stroke': {'at': 'chets'}}}}",
         "gestures.BEAT.stroke.at: unknown value 'chets'; did you mean 'chest'?"},
        {"{'gestures': {'BEAT': {'ready': {'shape': 'fsit'}}}}",
         "gestures.BEAT.ready.shape: unknown hand shape 'fsit'; did you mean 'fist'?"},
        {"{'gestures': {'BEAT': {'ready': {'palm': 'up left'}}}}",
         "gestures.BEAT.ready.palm: unknown direction 'left'; expected out, in,"},
        {"{'gestures': {'BEAT': {'ready': {'palm': 'up down'}}}}",
         "gestures.BEAT.ready.palm: this direction points nowhere"},
        {"{'gestures': {'WAVE': {'then': [{'offset': [1, 2]}]}}}",
         "gestures.WAVE.then[0].offset: expected an array of 3 items"},
        {"{'gestures': {'WAVE': {'then': [{}, {}, {}, {}, {}, {}, {}, {}, {}]}}}",
         "gestures.WAVE.then: expected an array of 0 to 8"},
        {"{'gestures': {'LIST': {'other': {'then': []}}}}", "gestures.LIST.other: each hand needs the same number"},
        {"{'gestureMap': {'X': {}}}", "gestureMap.X: expected an array"},
        {"{'gestureMap': {'X': [{'type': 'A'}]}}", "gestureMap.X[0]: 'gesture' is missing"},
        {"{'gestureMap': {'X': [{'gesture': 'WAEV'}]}}",
         "gestureMap.X[0].gesture: unknown gesture 'WAEV'; did you mean 'WAVE'?"},
        {"{'gestureMap': {'X': [{'gesture': 'YOU', 'variant': 'LETF'}]}}",
         "gestureMap.X[0].variant: unknown gesture type"},
        {"{'gestureMap': {'X': [{'gesture': 'YOU', 'posture': 'siting'}]}}",
         "gestureMap.X[0].posture: unknown stance or pose"},
        {"{'gestureStyles': {'X': {'speed': 0}}}", "gestureStyles.X.speed: expected"},
        {"{'gesturing': {'policy': 'frist'}}", "gesturing.policy: unknown value 'frist'; did you mean 'first'?"},
        {"{'gesturing': {'noise': {'joints': ['l_knee']}}}", "gesturing.noise.joints[0]: unknown joint"},
        {"{'gestures': {'YOU': {'types': {'LEFT': {'types': {}}}}}}", "gestures.YOU.types.LEFT: unknown key 'types'"},
        {"{'handShapes': {'fist': {'index': [0, 200]}}}",
         "handShapes.fist.index[1]: expected a number from -20 to 105"},
        {"{'headMoves': {'NOD': {'phases': {'stroke': 0}}}}",
         "headMoves.NOD.phases.stroke: expected a number from 0.05"},
        {"{'stances': {'KNEELING': {'drop': 0.4}}}", "stances.KNEELING: 'arms' is missing"},
        {"{'poses': {'ARMS_OPEN': {'drop': 0.4}}}", "poses.ARMS_OPEN: unknown key 'drop'"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Problem problem = {0};
        assert_null(body_sim_config(quoted(&arena, cases[i][0]), &problem));
        assert_contains(problem.message, quoted(&arena, cases[i][1]));
    }
    arena_free(&arena);
}

TEST(test_unknown_names_suggest_the_nearest)
{
    BodySim *r = body_sim_create("{}", 1, true);
    Problem problems[6] = {0};
    assert_null(body_prepare_gesture(r->body, &(GestureRequest){.lexeme = "WAEV"}, &problems[0]));
    assert_null(body_prepare_gesture(r->body, &(GestureRequest){.lexeme = "DEICTIC", .type = "LETF"}, &problems[1]));
    assert_null(body_prepare_head(r->body, &(HeadRequest){.lexeme = "SHAEK"}, &problems[2]));
    assert_null(body_prepare_posture(r->body, &(PostureRequest){.stance = "SITING"}, &problems[3]));
    assert_null(body_prepare_posture(
        r->body, &(PostureRequest){.parts = &(PosturePart){"ARSM", "DEFAULT"}, .part_count = 1}, &problems[4]));
    assert_null(body_prepare_posture(
        r->body, &(PostureRequest){.parts = &(PosturePart){"ARMS", "ARMS_OPNE"}, .part_count = 1}, &problems[5]));
    const char *meant[] = {"\"WAVE\"?", "\"LEFT\"?", "\"SHAKE\"?", "\"SITTING\"?", "\"ARMS\"?", "\"ARMS_OPEN\"?"};
    for (size_t i = 0; i < COUNT_OF(meant); i++)
        assert_contains(problems[i].message, meant[i]);
    const char *not_directions[] = {"", "_", "Down_", "Down_Sideways", "Downwards_and_out"};
    for (size_t i = 0; i < COUNT_OF(not_directions); i++)
        assert_null(body_prepare_head(r->body, &(HeadRequest){.lexeme = not_directions[i]}, &(Problem){0}));
    body_sim_destroy(r);
}

TEST(test_a_users_gesture_reaches_its_landmark_on_any_build_with_either_hand)
{
    const char *builds[] = {"{}", "{'height': 1.2, 'head': 1.35}", "{'height': 2.1, 'girth': 1.3, 'shoulders': 1.2}"};
    Arena arena = {0};
    for (size_t build = 0; build < COUNT_OF(builds); build++)
        for (Side side = 0; side < SIDE_COUNT; side++) {
            const char *overlay = arena_printf(&arena,
                                               "{'build': %s, 'gestures': {'LISTEN': {'aliases': ['hark'], 'ready': "
                                               "{'at': 'ear', 'offset': [0.4, -0.2, 0.3]},"
                                               " 'stroke': {'offset': [0.1, 0, 0], 'palm': 'forward in', 'fingers': "
                                               "'up', 'shape': 'cupped', 'elbow': 45}}}}",
                                               builds[build]);
            BodySim *r = body_sim_create(quoted(&arena, overlay), 1, true);
            body_sim_run_to(r, body_sim_play(r, body_sim_gesture(r, "Hark", (Hands)(1 << side), 1), 7, 0)->times[3]);
            const Skeleton *skeleton = body_skeleton(r->body);
            float head = skeleton_scale(skeleton) * skeleton->build.head;
            vec3s ear = placement_point(r->joints[0][JOINT_HEAD],
                                        (vec3s){{(side == SIDE_LEFT ? 0.12F : -0.12F) * head, 0.08F * head, 0}});
            assert_near(glms_vec3_distance(ear, body_sim_at(r, joint_on(side, JOINT_MIDDLE))), 0, 0.12 * head);
            body_sim_run(r, 2);
            body_sim_destroy(r);
        }
    arena_free(&arena);
}

TEST(test_a_gesture_written_inside_the_body_stays_outside)
{
    const char *strokes[] = {"'at': 'chest', 'offset': [0, 0, -0.1]", "'at': 'mouth', 'offset': [0, 0.1, -0.1]",
                             "'at': 'shoulder', 'offset': [0, 0, 0]", "'at': 'belly', 'offset': [-2, 0, 0]"};
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(strokes); i++) {
        const char *overlay = arena_printf(&arena, "{'gestures': {'X': {'ready': {}, 'stroke': {%s}}}}", strokes[i]);
        BodySim *r = body_sim_create(quoted(&arena, overlay), 1, true);
        r->skin_allowance = 0.01F;
        body_sim_play(r, body_sim_gesture(r, "X", HANDS_RIGHT, 1), 7, 0);
        body_sim_run(r, 4);
        body_sim_destroy(r);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_mistakes_are_named_with_their_path),
        cmocka_unit_test(test_unknown_names_suggest_the_nearest),
        cmocka_unit_test(test_a_users_gesture_reaches_its_landmark_on_any_build_with_either_hand),
        cmocka_unit_test(test_a_gesture_written_inside_the_body_stays_outside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
