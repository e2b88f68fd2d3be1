/* Every number of every command, attribute and setting is given wild values, and then the very ends of its range.
 * Each is refused or played, and no frame holds anything but a sound pose. */
#include "tests/unit/scene/sim.h"

#include <ctype.h>
#include <stdio.h>

enum { MOST_DEPTH = 12, VALUE_SIZE = 32 };

/* One more than the farthest position, and a body's height. */
static const float FARTHEST = 10010;

static const char *const WILD[] = {"1e999", "-1e999", "nan",   "inf", "1e300", "3e38",
                                   "-3e38", "1e9",    "1e-38", "-1",  "0"};

typedef struct {
    Sim *sim;
    int accepted, refused;
    LIST(char *) seen; /* kinds of setting */
} Sweep;

static void check_pose(const Pose *pose, const char *input)
{
    for (int axis = 0; axis < 3; axis++)
        assert_that(fabsf(pose->root[axis]) <= FARTHEST, "the root is at %g after %s", pose->root[axis], input);
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        float length = glm_quat_norm((float *)pose->rotations[joint]);
        assert_that(fabsf(length - 1) < 0.01F, "the rotation of joint %d is %g long after %s", joint, length, input);
    }
}

static void check_frame(const CharacterView *character, const char *input)
{
    WireFrame frame;
    wire_frame_capture(&frame, character, FACE_SET_ARKIT);
    wire_frame_capture_overlay(&frame, character);
    check_pose(&frame.pose, input);
    check_pose(&frame.overlay.pose, input);
    for (int i = 0; i < frame.shape_count; i++) /* A negative weight is a shape that is not driven. */
        assert_that(isfinite(frame.weights[i]) && frame.weights[i] <= 1, "weight %d is %g after %s", i,
                    frame.weights[i], input);
}

/* The ends of the range that a warning names, if one does. */
static bool find_range(const Sim *sim, char ends[2][VALUE_SIZE])
{
    for (const cJSON *message = sim->messages->child; message != NULL; message = message->next) {
        const char *range = strstr(string_of(message, "message"), "number from ");
        if (range != NULL && sscanf(range, "number from %31[-+.e0-9] to %31[-+.e0-9]", ends[0], ends[1]) == 2)
            return true;
    }
    return false;
}

/* In a new scene, whose characters move by themselves too. Returns whether it was played. */
static bool play(Sweep *sweep, const char *input, const char *then)
{
    Sim *sim = sweep->sim;
    scene_destroy(sim->scene);
    sim->scene = scene_create(sim->config, 1, false);
    cJSON_Delete(sim->messages);
    sim->messages = cJSON_CreateArray();
    text_clear(&sim->xml);
    sim->refused = 0;
    sim_send(sim, input);
    sim_step(sim);
    bool played = sim->refused == 0 && !find_range(sim, (char[2][VALUE_SIZE]){0});
    sweep->accepted += played;
    sweep->refused += !played;
    if (played && then != NULL)
        sim_send(sim, then);
    for (int tick = 0; played && tick < 3 * TICKS_PER_SECOND / 2; tick++) {
        sim_step(sim);
        for (size_t i = 0; i < scene_character_count(sim->scene) && tick % 3 == 0; i++)
            check_frame(scene_character(sim->scene, i), input);
    }
    return played;
}

/* `form` has a # where the number goes. */
static bool play_with(Sweep *sweep, const char *form, const char *value, const char *then)
{
    Text input = {0};
    const char *place = strchr(form, '#');
    text_printf(&input, "%.*s%s%s", (int)(place - form), form, value, place + 1);
    bool played = play(sweep, input.bytes, then);
    text_free(&input);
    return played;
}

/* Where a range is named, all wild values would only be refused for it. */
static void sweep_number(Sweep *sweep, const char *form, const char *then)
{
    char ends[2][VALUE_SIZE];
    if (!play_with(sweep, form, "1e300", then) && find_range(sweep->sim, ends)) {
        play_with(sweep, form, ends[0], then);
        play_with(sweep, form, ends[1], then);
        if (strtod(ends[0], NULL) <= 0)
            play_with(sweep, form, ends[0][0] == '-' ? "0" : "1e-38", then);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(WILD); i++)
        play_with(sweep, form, WILD[i], then);
}

/* Each number of the sample in turn; digits within a name are none. */
static void sweep_sample(Sweep *sweep, const char *sample, const char *then)
{
    assert_that(play(sweep, sample, then), "%s is refused as it is", sample);
    for (const char *at = sample + 1; *at != '\0'; at++) {
        if (!isdigit((unsigned char)*at) || strchr("':[,+=", at[-1]) == NULL)
            continue;
        Text form = {0};
        text_printf(&form, "%.*s#%s", (int)(at - sample), sample, at + strspn(at, "0123456789."));
        sweep_number(sweep, form.bytes, then);
        text_free(&form);
    }
}

static void finish(Sweep *sweep, int at_least)
{
    assert_that(sweep->accepted >= at_least && sweep->refused >= at_least / 5, "only %d were played and %d refused",
                sweep->accepted, sweep->refused);
    for (size_t i = 0; i < sweep->seen.count; i++)
        free(sweep->seen.items[i]);
    free(sweep->seen.items);
    sim_destroy(sweep->sim);
}

TEST(in_commands)
{
    static const char *const SAMPLES[] = {
        "{'type':'target','name':'user','position':[0,1.56,0]}",
        "{'type':'place','position':[0,0,2],'yaw':90}",
        "{'type':'base','root':[0,0.9,0],'rotations':{'hips':[0,0,0,1],'leftUpperArm':[0.5,0.5,0.5,0.5]}}",
        "{'type':'anticipator','name':'a','sync':'b','in':0.5}",
        "{'type':'anticipator','name':'a','sync':'b','time':0.5}",
        "{'type':'ping','t':1}",
        "{'type':'say','text':'[happy:0.5]Good news!'}",
        "{'type':'audio','rate':8000,'pcm':'AEAAwABAAMAAQADA','words':[{'text':'Hi','start':0,'end':0.0005}]}",
    };
    Sweep sweep = {.sim = sim_create(NULL)};
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++)
        sweep_sample(&sweep, SAMPLES[i],
                     "<bml><pointing target='user'/><gaze target='user' influence='WHOLE'/><locomotion target='user'/>"
                     "</bml><bml><head lexeme='NOD' stroke='anticipators:a:b'/></bml>");
    finish(&sweep, 60);
}

TEST(in_attributes)
{
    static const char *const SAMPLES[] = {
        "<gesture lexeme='BEAT' amount='1' speed='1' jointRange='r_wrist' frequency='0.1' scale='0.1' relax='3'/>",
        "<gesture lexeme='WAVE' start='0' ready='0.4' strokeStart='0.5' stroke='0.6' strokeEnd='0.8' relax='1' "
        "end='2'/>",
        "<gesture lexeme='REACH' target='0,1.2,0.3' end='start+1'/>",
        "<pointing target='0,1.5,0' amount='1' speed='1'/>",
        "<head lexeme='NOD' amount='0.5' repetition='2' end='1'/>",
        "<gaze target='0,1.56,0' influence='WHOLE' offsetAngle='10' ready='0.3' end='1'/>",
        "<gazeShift target='user' offsetAngle='10' end='0.5'/><headDirectionShift target='1,1,1' end='0.5'/>",
        "<faceLexeme lexeme='RAISE_BROWS' amount='1' overshoot='0.1' attackPeak='0.2' relax='0.5' end='1'/>",
        "<faceFacs au='1' amount='1' overshoot='0.1'/>",
        "<faceShift amount='1' overshoot='0.1' end='0.5'><lexeme lexeme='RAISE_BROWS' amount='1'/><facs au='2' "
        "amount='1'/></faceShift>",
        "<posture ready='0.5' relax='0.7' end='1.2'><stance type='SITTING'/></posture>",
        "<locomotion target='0,0,1' start='0' end='1'/>",
        "<wait id='w' duration='0.5'/><head id='h' lexeme='NOD'/><constraint><after ref='w:end+0.1'><sync "
        "ref='h:start'/></after></constraint>",
        "<emote name='smile' amount='1' attackPeak='0.2' end='1'/>",
        "<emotion name='happy' amount='1' end='1'/><emotion type='sadness' intensity='1' importance='1'/>",
        "<speech start='0' end='2'><text>One <break time='0.2s'/><prosody rate='90%' pitch='+2st' volume='+1dB'>two"
        "</prosody> <emphasis level='1'>[sad:0.5]three</emphasis></text></speech>",
        "<faceLexeme id='f' lexeme='RAISE_BROWS' end='2'/><a:parametervaluechange target='b:f' paramId='amount' "
        "start='0.1' end='1'><a:trajectory type='linear' initialValue='0' targetValue='1'/></a:parametervaluechange>",
        "<head type='ORIENT' direction='LEFT' angle='20' repeats='1' velocity='1' sbm:smooth='1'/>",
        "<saccade direction='45' magnitude='10' duration='0.1'/><gaze target='user' angle='10' direction='POLAR 45'/>",
        "<face type='FACS' au='4' amount='1' sbm:rampup='0.2' sbm:rampdown='0.2'/>",
        "<gesture lexeme='BEAT' start='0' end='1'><description priority='1' type='gretabml'><reference>BEAT"
        "</reference><intensity>1</intensity></description></gesture>",
    };
    Sweep sweep = {.sim = sim_create(NULL)};
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
        Text block = {0};
        text_printf(&block, "<bml id='b' xmlns:a='http://www.asap-project.org/bmla'>%s</bml>", SAMPLES[i]);
        sweep_sample(&sweep, block.bytes, NULL);
        text_free(&block);
    }
    finish(&sweep, 250);
}

/* Writes what `set` needs to replace one number: objects merge, so only the path to it, but arrays are whole. */
static void put_patch(Text *out, const cJSON *value, const cJSON *const *path, size_t depth, bool whole)
{
    if (depth == 0 && path != NULL) {
        text_put(out, "#");
    } else if (cJSON_IsObject(value) || cJSON_IsArray(value)) {
        whole |= cJSON_IsArray(value);
        const char *separator = "";
        text_put(out, cJSON_IsArray(value) ? "[" : "{");
        for (const cJSON *item = value->child; item != NULL; item = item->next) {
            bool leads_there = path != NULL && item == path[0];
            if (!whole && !leads_there)
                continue;
            text_put(out, separator);
            if (item->string != NULL)
                text_printf(out, "\"%s\":", item->string);
            put_patch(out, item, leads_there ? path + 1 : NULL, depth - 1, whole);
            separator = ",";
        }
        text_put(out, cJSON_IsArray(value) ? "]" : "}");
    } else {
        char *printed = cJSON_PrintUnformatted(value);
        text_put(out, printed);
        cJSON_free(printed);
    }
}

static const char *key_at(const cJSON *const *path, size_t depth, size_t index)
{
    return index < depth && path[index]->string != NULL ? path[index]->string : "";
}

/* The libraries repeat each kind of number many times, and all shapes are alike. The first of each kind will do. */
static bool is_new_kind(Sweep *sweep, const cJSON *const *path, size_t depth)
{
    size_t last = depth - 1;
    while (last > 1 && path[last]->string == NULL)
        last--;
    const char *parent = key_at(path, depth, last - 1);
    bool is_shape = strcmp(parent, "shapes") == 0 || strcmp(key_at(path, depth, 1), "visemes") == 0;
    Text kind = {0};
    text_printf(&kind, "%s %s %s", path[0]->string, depth <= 3 && cJSON_GetArraySize(path[0]) < 12 ? parent : "",
                is_shape ? "" : key_at(path, depth, last));
    for (size_t i = 0; i < sweep->seen.count; i++) {
        if (strcmp(sweep->seen.items[i], kind.bytes) == 0) {
            text_free(&kind);
            return false;
        }
    }
    LIST_ADD(sweep->seen) = kind.bytes;
    return true;
}

/* What follows plays the entry that the number is in, whichever library that is of. */
static void sweep_setting(Sweep *sweep, const cJSON *settings, const cJSON *const *path, size_t depth)
{
    Text form = {0}, then = {0};
    text_put(&form, "{'type':'set','config':");
    put_patch(&form, settings, path, depth, false);
    text_put(&form, "}");
    const char *name = key_at(path, depth, 1);
    text_printf(&then,
                "<bml><speech><text>[happy]Hello you!</text></speech><gaze target='1,1,1' end='1'/>"
                "<gesture lexeme='%s' style='%s'/><head lexeme='%s'/><faceLexeme lexeme='%s'/><faceFacs au='1'/>"
                "<emote name='%s'/><emotion name='%s'/><posture><stance type='%s'/></posture>"
                "<posture start='0.2'><pose part='ARMS' lexeme='%s'/></posture>%s</bml>",
                name, name, name, name, key_at(path, depth, 3), name, name, name,
                strcmp(path[0]->string, "walking") == 0 ? "<locomotion target='1,0,1'/>" : "");
    sweep_number(sweep, form.bytes, then.bytes);
    text_free(&form);
    text_free(&then);
}

static void visit(Sweep *sweep, const cJSON *settings, const cJSON **path, size_t depth)
{
    assert_true(depth < MOST_DEPTH);
    const cJSON *value = depth > 0 ? path[depth - 1] : settings;
    if (cJSON_IsNumber(value) && depth > 1 && is_new_kind(sweep, path, depth))
        sweep_setting(sweep, settings, path, depth);
    for (path[depth] = value->child; path[depth] != NULL; path[depth] = path[depth]->next)
        visit(sweep, settings, path, depth + 1);
}

TEST(in_settings)
{
    Sweep sweep = {.sim = sim_create(NULL)};
    Text printed = {0};
    scene_print_settings(sweep.sim->scene, "default", &printed);
    cJSON *settings = cJSON_Parse(printed.bytes);
    const cJSON *path[MOST_DEPTH];
    visit(&sweep, settings, path, 0);
    cJSON_Delete(settings);
    text_free(&printed);
    finish(&sweep, 400);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(in_commands), cmocka_unit_test(in_attributes),
                                       cmocka_unit_test(in_settings)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
