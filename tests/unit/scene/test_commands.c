/* Commands, config, and that each kind of behaviour reaches the frames. */
#include "tests/unit/scene/sim.h"

static const CharacterView *first(const Sim *sim)
{
    return scene_character(sim->scene, 0);
}

/* The sum of every difference between two characters' rotations, roots and weights. */
static double difference(const CharacterView *a, const CharacterView *b)
{
    WireFrame x, y;
    wire_frame_capture(&x, a, FACE_SET_ARKIT);
    wire_frame_capture(&y, b, FACE_SET_ARKIT);
    double sum = glm_vec3_distance(x.pose.root, y.pose.root);
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        sum += glm_vec4_distance(x.pose.rotations[joint], y.pose.rotations[joint]);
    for (int shape = 0; shape < x.shape_count; shape++)
        sum += fabsf(x.weights[shape] - y.weights[shape]);
    return sum;
}

TEST(every_behavior_moves_the_character_and_only_the_shifts_last)
{
    static const struct {
        const char *element;
        bool lasts;
    } BEHAVIORS[] = {
        {"<speech id='x'>one two</speech>", false},
        {"<gesture id='x' lexeme='BEAT'/>", false},
        {"<pointing id='x' target='1,1,1'/>", false},
        {"<head id='x' lexeme='SHAKE'/>", false},
        {"<gaze id='x' target='1,1,1'/>", false},
        {"<gaze id='x' offsetAngle='20' offsetDirection='UPLEFT'/>", false},
        {"<faceLexeme id='x' lexeme='RAISE_BROWS'/>", false},
        {"<ext:faceFacs id='x' au='12' side='LEFT'/>", false},
        {"<face id='x'><lexeme lexeme='OPEN_MOUTH'/><ext:facs au='1'/></face>", false},
        {"<emote id='x' name='smile'/>", false},
        {"<posture id='x'><pose part='ARMS' lexeme='ARMS_CROSSED'/></posture>", false},
        {"<emote id='x' name='smile' mode='oneway'/>", true},
        {"<headDirectionShift id='x' target='1,1,1'/>", true},
        {"<gazeShift id='x' target='1,1,1'/>", true},
        {"<faceShift id='x'><lexeme lexeme='LOWER_BROWS'/></faceShift>", true},
        {"<postureShift id='x'><stance type='SITTING'/></postureShift>", true},
        {"<locomotion id='x' target='1,0,1'/>", true},
    };
    for (size_t i = 0; i < COUNT_OF(BEHAVIORS); i++) {
        Sim *sim = sim_create(NULL), *idle = sim_create(NULL);
        Text block = {0};
        text_printf(&block, "<bml id='b'>%s</bml>", BEHAVIORS[i].element);
        sim_send(sim, block.bytes);
        sim_send(idle, "{'type':'create'}");
        double most = 0;
        for (int after = 0; after < 4 * TICKS_PER_SECOND; after += !scene_is_busy(sim->scene)) {
            sim_step(sim);
            sim_step(idle);
            most = fmax(most, difference(first(sim), first(idle)));
        }
        assert_no_warning(sim);
        double left = difference(first(sim), first(idle));
        assert_that(most > 0.04 && (BEHAVIORS[i].lasts ? left > 0.04 : left < 0.02), "%s moved by %g and left %g",
                    block.bytes, most, left);
        sim_send(sim, "<bml id='r' composition='REPLACE'/>");
        sim_run_until(sim, (double)scene_next_tick(sim->scene) * TICK_TIME + 6);
        left = difference(first(sim), first(idle));
        assert_that(left < 0.02 || strstr(block.bytes, "locomotion") != NULL, "%s outlived a REPLACE by %g",
                    block.bytes, left);
        text_free(&block);
        sim_destroy(sim);
        sim_destroy(idle);
    }
}

TEST(a_target_is_known_once_it_is_named_and_so_is_a_character)
{
    Sim *sim = sim_play("<bml id='a'><gaze id='z' target='usr'/></bml>");
    assert_contains(sim_warning(sim, "a:z", "NO_SUCH_TARGET"), "did you mean \"user\"?");
    sim_send(sim, "{'type':'target','name':'box','position':[1,1,1]}");
    sim_send(sim, "{'type':'create','character':'ann'}");
    sim_send(sim, "<bml id='b'><gaze id='z' target='ann'/><pointing id='p' target='box'/></bml>");
    sim_run_until(sim, (double)scene_next_tick(sim->scene) * TICK_TIME + 0.5);
    sim_send(sim, "{'type':'remove','character':'ann'}");
    sim_finish(sim);
    assert_int_equal(sim_count(sim, "warning", NULL), 1);
    assert_string_equal(string_of(sim_last(sim, "target", NULL), "name"), "box");
    assert_string_equal(string_of(sim_last(sim, "removed", NULL), "character"), "ann");
    sim_destroy(sim);
}

TEST(newcomers_stand_apart_until_they_are_placed)
{
    Sim *sim = sim_play("<bml id='a'/><bml id='a' characterId='ann'/>");
    assert_near(first(sim)->pose->root[0], 0, 0.05);
    assert_near(scene_character(sim->scene, 1)->pose->root[0], 0.9, 0.05);
    sim_send(sim, "{'type':'place','character':'ann','position':[-3,0,2]}");
    sim_send(sim, "{'type':'place','character':'ann','yaw':90}");
    sim_step(sim);
    const Pose *pose = scene_character(sim->scene, 1)->pose;
    assert_near(pose->root[0], -3, 0.05);
    assert_near(pose->root[2], 2, 0.05);
    assert_near(fabsf(pose->rotations[JOINT_HIPS][1]), sqrt(0.5), 0.03);
    sim_destroy(sim);
}

TEST(place_keeps_what_it_leaves_out_as_a_walk_left_it)
{
    Sim *sim = sim_play("<bml><locomotion id='w' target='2,0,0'/></bml>");
    sim_send(sim, "{'type':'place','yaw':180}");
    sim_step(sim);
    assert_near(first(sim)->pose->root[0], 2, 0.1);
    sim_send(sim, "<bml><locomotion id='w' target='0,0,0'/></bml>");
    sim_finish(sim);
    sim_send(sim, "{'type':'place','position':[0,0,3]}");
    sim_step(sim);
    assert_near(fabsf(first(sim)->pose->rotations[JOINT_HIPS][1]), sqrt(0.5), 0.05);
    sim_destroy(sim);
}

TEST(a_characters_start_is_merged_with_the_top_levels)
{
    Sim *sim = sim_create("{'start':{'position':[0,0,-2]},'characters':{'ann':{'start':{'yaw':90}}}}");
    sim_send(sim, "{'type':'create','character':'ann'}");
    sim_step(sim);
    assert_near(first(sim)->pose->root[2], -2, 0.05);
    assert_near(fabsf(first(sim)->pose->rotations[JOINT_HIPS][1]), sqrt(0.5), 0.03);
    sim_destroy(sim);
}

TEST(the_camera_outlasts_a_character_of_its_name)
{
    Sim *sim = sim_play("{'type':'place','character':'camera','position':[0,0,2]}");
    sim_send(sim, "{'type':'remove','character':'camera'}");
    sim_send(sim, "<bml><gaze id='g' target='camera'/></bml>");
    sim_finish(sim);
    assert_no_warning(sim);
    sim_destroy(sim);
}

TEST(removing_a_character_ends_its_blocks_and_its_sound)
{
    Sim *sim = sim_create(NULL);
    sim_send(sim, "<bml id='a'><speech id='s'>one two</speech></bml>");
    sim_run_until(sim, 0.5);
    sim_send(sim, "{'type':'remove'}");
    sim_step(sim);
    assert_string_equal(string_of(sim_last(sim, "progress", "a:end"), "reason"), "interrupted");
    assert_near(number_of(sim_last(sim, "speechStop", "a:s"), "time"), 0.5, EXACT);
    assert_int_equal(scene_character_count(sim->scene), 0);
    assert_int_equal(sim->finished, 2);
    sim_destroy(sim);
}

TEST(a_freeze_blends_out_then_gives_no_frames_while_blocks_still_end)
{
    Sim *sim = sim_create("{'freeze':{'blend':0.5}}");
    sim_send(sim, "<bml id='a'><wait id='w' duration='1'/></bml>");
    sim_send(sim, "{'type':'freeze'}");
    sim_run_until(sim, 0.45);
    assert_false(first(sim)->frozen);
    sim_run_until(sim, 2);
    assert_true(first(sim)->frozen);
    assert_near(sim_time(sim, "a:end"), 1, EXACT);
    sim_send(sim, "{'type':'thaw'}");
    sim_step(sim);
    assert_false(first(sim)->frozen);
    sim_destroy(sim);
}

TEST(the_state_follows_the_command_and_the_element)
{
    Sim *sim = sim_play("{'type':'state','state':'listening'}");
    assert_string_equal(first(sim)->state, "listening");
    sim_send(sim, "<bml><conversation state='awaiting'/></bml>");
    sim_finish(sim);
    assert_string_equal(first(sim)->state, "awaiting");
    sim_destroy(sim);
}

TEST(settings_stack_from_the_top_level_to_the_character_to_set)
{
    Sim *sim =
        sim_create("{'speech':{'lead':0.2},'characters':{'ann':{'speech':{'lead':0.4},'build':{'height':1.2}}}}");
    sim_send(sim, "{'type':'say','block':'a','text':'hi'}");
    sim_send(sim, "{'type':'say','block':'b','text':'hi','character':'ann'}");
    sim_send(sim, "{'type':'set','character':'bob','config':{'speech':{'lead':0.3}}}");
    sim_send(sim, "{'type':'set','character':'bob','config':{'build':{'height':2}}}");
    sim_send(sim, "{'type':'set','character':'bob','config':{'speech':{'lead':0,'rat':1}}}");
    sim_send(sim, "{'type':'say','block':'c','text':'hi','character':'bob'}");
    sim_finish(sim);
    assert_near(sim_time(sim, "a:start"), 0.2, EXACT);
    assert_near(sim_time(sim, "b:start"), 0.4, EXACT);
    assert_near(sim_time(sim, "c:start"), 0.3, EXACT);
    assert_near(scene_character(sim->scene, 1)->skeleton->build.height, 1.2, 1e-6);
    assert_near(scene_character(sim->scene, 2)->skeleton->build.height, 2, 1e-6);
    assert_string_equal(sim_warning(sim, NULL, "INVALID_COMMAND"),
                        "config.speech: unknown key \"rat\"; did you mean \"rate\"?");
    sim_destroy(sim);
}

TEST(a_wrong_config_is_explained_with_its_path)
{
    static const char *const CASES[][2] = {
        {"{\"tragets\":{}}", "unknown key \"tragets\"; did you mean \"targets\"?"},
        {"{\"version\":2}", "version: this release reads config version 1 alone"},
        {"{\"targets\":{\"box\":[1,2]}}", "targets.box: expected an array of 3 items"},
        {"{\"targets\":{\"a\\u0085\":[0,0,0]}}", "no control character"},
        {"{\"emotions\":{\"a\\nb\":{}}}", "no control character"},
        {"{\"targets\":{\"user\":null}}", "targets: \"user\" is missing"},
        {"{\"characters\":{\"ann\":{\"limits\":{}}}}", "characters.ann: unknown key \"limits\""},
        {"{\"characters\":{\"ann\":{\"speech\":{\"rate\":1e999}}}}",
         "characters.ann.speech.rate: expected a number from 0.5 to 2"},
        {"{\"limits\":{\"blocks\":0}}", "limits.blocks: expected a whole number from 1 to 4096"},
        {"[]", "expected an object"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Problem problem = {0};
        cJSON *user = json_parse(CASES[i][0], strlen(CASES[i][0]), &problem);
        assert_null(config_create(user, &problem));
        assert_contains(problem.message, CASES[i][1]);
        cJSON_Delete(user);
    }
}

/* As when a config was saved in the wrong encoding. */
TEST(a_stored_name_of_the_face_may_have_a_high_control_character)
{
    const char *text = "{\"emotions\":{\"\\u00c3\\u0089lan\":{\"shapes\":{\"jawOpen\":0.2}}}}";
    Problem problem = {0};
    cJSON *user = json_parse(text, strlen(text), &problem);
    Config *config = config_create(user, &problem);
    assert_non_null(config);
    config_free(config);
    cJSON_Delete(user);
}

TEST(a_wrong_command_is_explained_and_changes_nothing)
{
    static const char *const CASES[][2] = {
        {"{'type':'interupt'}", "did you mean \"interrupt\"?"},
        {"{'type':'target','name':'a'}", "\"position\" is missing"},
        {"{'type':'place','position':[1e999,0,0]}", "position[0]: expected a number"},
        {"{'type':'say','text':7}", "text: expected a string"},
        {"{'type':'freeze','character':''}", "1 to 64 bytes"},
        {"{'type':'ping',}", "invalid JSON at column"},
        {"{'type':'interrupt','block':'nope'}", "has not been sent a block \"nope\""},
        {"{'type':'target','name':'default','position':[0,0,0]}", "is a character"},
        {"{'type':'create','character':'one too many'}", "limits.characters"},
    };
    Sim *sim = sim_create("{'limits':{'characters':1}}");
    sim_send(sim, "<bml id='a'><wait id='w' duration='1'/></bml>");
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        sim_send(sim, CASES[i][0]);
        sim_step(sim);
        assert_int_equal(sim->refused, i + 1);
        assert_contains(string_of(sim_last(sim, "warning", NULL), "message"), CASES[i][1]);
    }
    sim_finish(sim);
    assert_near(sim_time(sim, "a:end"), 1, EXACT);
    sim_destroy(sim);
}

TEST(a_pong_gives_the_ping_back_with_the_time)
{
    Sim *sim = sim_create(NULL);
    sim_run_until(sim, 2);
    sim_send(sim, "{'type':'ping','t':1766640000.123456}");
    sim_step(sim);
    assert_near(number_of(sim_last(sim, "pong", NULL), "t"), 1766640000.123456, 0);
    assert_near(number_of(sim_last(sim, "pong", NULL), "time"), 2, EXACT);
    sim_destroy(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_behavior_moves_the_character_and_only_the_shifts_last),
        cmocka_unit_test(a_target_is_known_once_it_is_named_and_so_is_a_character),
        cmocka_unit_test(newcomers_stand_apart_until_they_are_placed),
        cmocka_unit_test(place_keeps_what_it_leaves_out_as_a_walk_left_it),
        cmocka_unit_test(a_characters_start_is_merged_with_the_top_levels),
        cmocka_unit_test(the_camera_outlasts_a_character_of_its_name),
        cmocka_unit_test(removing_a_character_ends_its_blocks_and_its_sound),
        cmocka_unit_test(a_freeze_blends_out_then_gives_no_frames_while_blocks_still_end),
        cmocka_unit_test(the_state_follows_the_command_and_the_element),
        cmocka_unit_test(settings_stack_from_the_top_level_to_the_character_to_set),
        cmocka_unit_test(a_wrong_config_is_explained_with_its_path),
        cmocka_unit_test(a_stored_name_of_the_face_may_have_a_high_control_character),
        cmocka_unit_test(a_wrong_command_is_explained_and_changes_nothing),
        cmocka_unit_test(a_pong_gives_the_ping_back_with_the_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
