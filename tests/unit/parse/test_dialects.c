/* Each peer's way of writing a thing plays as the standard's way does. */
#include "tests/unit/scene/sim.h"

static void assert_same_performance(const char *theirs, const char *ours)
{
    Sim *a = sim_create(NULL), *b = sim_create(NULL);
    sim_send(a, theirs);
    sim_send(b, ours);
    do {
        sim_step(a);
        sim_step(b);
        WireFrame x, y;
        wire_frame_capture(&x, scene_character(a->scene, 0), FACE_SET_ARKIT);
        wire_frame_capture(&y, scene_character(b->scene, 0), FACE_SET_ARKIT);
        float apart = 0;
        for (int joint = 0; joint < JOINT_COUNT; joint++)
            apart += glm_vec4_distance(x.pose.rotations[joint], y.pose.rotations[joint]);
        for (int shape = 0; shape < x.shape_count; shape++)
            apart += fabsf(x.weights[shape] - y.weights[shape]);
        assert_that(apart == 0, "%s moves unlike %s", theirs, ours);
    } while (scene_is_busy(a->scene));
    assert_no_warning(a);
    assert_no_warning(b);
    assert_near(sim_time(a, "b:x:end"), sim_time(b, "b:x:end"), EXACT);
    sim_destroy(a);
    sim_destroy(b);
}

static void assert_all_alike(const char *open, const char *close, const char *const (*pairs)[2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Text theirs = {0}, ours = {0};
        text_printf(&theirs, "%s%s%s", open, pairs[i][0], close);
        text_printf(&ours, "<bml id='b'>%s</bml>", pairs[i][1]);
        assert_same_performance(theirs.bytes, ours.bytes);
        text_free(&theirs);
        text_free(&ours);
    }
}

TEST(smartbody)
{
    static const char *const PAIRS[][2] = {
        {"<head id='x' type='shake' repeats='2' priority='5' stroke_start='1'/>",
         "<head id='x' lexeme='SHAKE' repetition='2' strokeStart='1'/>"},
        {"<face id='x' type='facs' au='2' side='left' ready='0.5' relax='1'/>",
         "<faceFacs id='x' au='2' side='LEFT' attackPeak='0.5' relax='1'/>"},
        {"<gaze id='x' target='user' angle='20' direction='POLAR 90' sbm:joint-range='HEAD EYES'/>",
         "<gaze id='x' target='user' offsetAngle='20' offsetDirection='RIGHT' influence='HEAD'/>"},
        {"<gaze id='x' target='2,1,1' s:joint-range='EYES CHEST' xmlns:s='http://ict.usc.edu'/>",
         "<gaze id='x' target='2,1,1' influence='SHOULDER'/>"},
        {"<gesture id='x' type='POINT' target='1,1,1'/>", "<pointing id='x' target='1,1,1'/>"},
        {"<saccade id='x' direction='90' magnitude='10' sbm:duration='0.5'/>",
         "<gaze id='x' target='user' influence='EYES' offsetAngle='10' offsetDirection='UP' end='start+1'/>"},
        {"<speech id='s' type='text/plain'>one <tm id='m'/>two <mark name='n'/>three</speech><head id='x' type='NOD' "
         "start='s:m' end='s:relax'/>",
         "<speech id='s'><text>one <sync id='m'/>two three</text></speech><head id='x' lexeme='NOD' start='s:m' "
         "end='s:end'/>"},
    };
    assert_all_alike("<act><participant id='doctor'/><bml id='b'>", "</bml></act>", PAIRS, COUNT_OF(PAIRS));
}

TEST(greta)
{
    static const char *const PAIRS[][2] = {
        {"<Gesture id='x' lexeme='greet_Ges_L' start='-0.5' end='start+2.5'/>",
         "<gesture id='x' lexeme='WAVE' mode='LEFT_HAND' start='0' end='2.5'/>"},
        {"<head id='x' lexeme='NOD'><description type='gretabml' "
         "priority='1'><intensity>0.5</intensity></description></head>",
         "<head id='x' lexeme='NOD' amount='0.25'/>"},
        {"<head id='x' lexeme='Nod_Big'/>", "<head id='x' lexeme='NOD' amount='0.85'/>"},
        {"<face id='x' amount='1.000'><lexeme lexeme='AU4'/></face>", "<faceFacs id='x' au='4' amount='1'/>"},
        {"<gaze id='x' type='GAZE' modality='TORSO' offsetDirection='DOWN' offsetAngle='30'/>",
         "<gaze id='x' influence='WAIST' offsetDirection='DOWN' offsetAngle='30'/>"},
        {"<greta:torso id='x' lexeme='BodyLean'/>",
         "<posture id='x'><pose part='WHOLEBODY' lexeme='LEANING_FORWARD'/></posture>"},
        {"<gesture id='x' lexeme='ArmsCrossed'/>",
         "<posture id='x'><pose part='ARMS' lexeme='ARMS_CROSSED'/></posture>"},
        {"<speech id='x' voice='marytts' language='english' type='SAPI4' text=''><description level='1' "
         "type='gretabml'>"
         "<reference>a.pho</reference></description><tm id='tm1'/>one two</speech>",
         "<speech id='x'><text>one two</text></speech>"},
    };
    assert_all_alike("<fml-apml><bml id='b' composition='blend'>", "</bml><fml/></fml-apml>", PAIRS, COUNT_OF(PAIRS));
}

TEST(asap)
{
    static const char *const PAIRS[][2] = {
        {"<wait id='x' max-wait='1.5'/>", "<wait id='x' duration='1.5'/>"},
        {"<gaze id='x' target='1,1,1' influence='neck' bmlt:dynamic='true'/>",
         "<gaze id='x' target='1,1,1' influence='HEAD'/>"},
        {"<gesture id='x' lexeme='greta_deictic_self'/>", "<gesture id='x' lexeme='ME'/>"},
    };
    assert_all_alike("<bml id='b' xmlns:bmlt='http://hmi.ewi.utwente.nl/bmlt'>", "</bml>", PAIRS, COUNT_OF(PAIRS));
}

TEST(events_and_subtitles_go_to_the_clients_on_time)
{
    Sim *sim = sim_play("<bml id='b'><sbm:event id='e' message='a &lt; b' stroke='1.5'/><bmlt:text id='t' "
                        "start='1'> Hallo\n Welt </bmlt:text></bml>");
    assert_no_warning(sim);
    assert_string_equal(string_of(sim_last(sim, "event", "b:e"), "message"), "a < b");
    assert_near(number_of(sim_last(sim, "event", "b:e"), "time"), 1.5, EXACT);
    assert_string_equal(string_of(sim_last(sim, "event", "b:t"), "message"), "Hallo Welt");
    sim_destroy(sim);
}

TEST(an_event_may_hold_its_message_and_tells_whether_its_stroke_timed_it)
{
    Sim *sim = sim_play("<bml id='b'><sbm:event id='c' stroke='1'>\n <![CDATA[x < 1 && y]]>\n</sbm:event>"
                        "<event id='t' start='1' message='no'>a &amp; b</event>"
                        "<event id='a' message='kept'> </event></bml>");
    assert_no_warning(sim);
    assert_string_equal(string_of(sim_last(sim, "event", "b:c"), "message"), "x < 1 && y");
    assert_string_equal(string_of(sim_last(sim, "event", "b:c"), "sync"), "stroke");
    assert_string_equal(string_of(sim_last(sim, "event", "b:t"), "message"), "a & b");
    assert_null(cJSON_GetObjectItem(sim_last(sim, "event", "b:t"), "sync"));
    assert_string_equal(string_of(sim_last(sim, "event", "b:a"), "message"), "kept");
    sim_destroy(sim);
}

TEST(a_peers_own_animation_is_named_and_keeps_the_rest_in_time)
{
    Sim *sim = sim_play("<act><bml id='b'><sbm:animation id='a' name='Shrug01' stroke='2'/><head id='h' type='nod' "
                        "start='a:stroke'/></bml></act>");
    assert_contains(sim_warning(sim, "b:a", "CUSTOM_BEHAVIOUR_NOT_SUPPORTED"), "Shrug01");
    assert_near(sim_time(sim, "b:h:start"), 2, EXACT);
    sim_destroy(sim);
}

TEST(gretas_repeated_ids_and_dangling_references_do_not_sink_its_block)
{
    Sim *sim =
        sim_play("<bml id='b' character='Greta'><head id='h' lexeme='NOD'/><face id='h'><lexeme lexeme='joy'/></face>"
                 "<head id='lost' lexeme='NOD' start='s3:tm1'/></bml>");
    assert_contains(sim_warning(sim, NULL, "IMPOSSIBLE_TO_SCHEDULE"), "s3:tm1");
    assert_int_equal(sim_count(sim, "progress", "b:h:stroke"), 1);
    assert_int_equal(sim_count(sim, "progress", "b:h~2:attackPeak"), 1);
    sim_destroy(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(smartbody),
        cmocka_unit_test(greta),
        cmocka_unit_test(asap),
        cmocka_unit_test(events_and_subtitles_go_to_the_clients_on_time),
        cmocka_unit_test(an_event_may_hold_its_message_and_tells_whether_its_stroke_timed_it),
        cmocka_unit_test(a_peers_own_animation_is_named_and_keeps_the_rest_in_time),
        cmocka_unit_test(gretas_repeated_ids_and_dangling_references_do_not_sink_its_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
