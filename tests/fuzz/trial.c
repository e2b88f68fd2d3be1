#include "tests/fuzz/trial.h"

#include "tests/support/plain_voice.h"

#include <stdio.h>

enum { TICKS_BETWEEN_INPUTS = 12, MOST_INPUTS = 16, CLOSING_TICKS = 90, MOST_CHECKED_CHARACTERS = 4 };

/* Metres. A character may be placed 10 km out, and a clip may carry it further. */
static const float FARTHEST_ROOT = 1e6F;

void trial_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments); // NOLINT(clang-analyzer-valist.Uninitialized)
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

const Config *trial_defaults(void)
{
    static const Config *defaults;
    if (defaults == NULL) {
        parse_prepare();
        defaults = config_create(NULL, &(Problem){0});
    }
    return defaults;
}

static void check_message(const Message *message)
{
    Text text = {0};
    Problem problem = {0};
    if (wire_message_json(&text, message, NULL))
        cJSON_Delete(json_parse(text.bytes, text.length, &problem));
    require(!problem.found, "a message is not JSON (%s): %s", problem.message, text.bytes);
    wire_message_xml(&text, message, (WireClock){0});
    text_free(&text);
}

void trial_check_refusal(const Problem *problem)
{
    require(problem->found && problem->message[0] != '\0', "a refusal has no reason");
    Message refusal = wire_refusal(problem, NULL);
    check_message(&refusal);
}

/* Tracing these comparisons would cost more than the step, and teach the fuzzer nothing. */
#define UNTRACED __attribute__((no_sanitize("coverage")))

UNTRACED static void check_pose(const Pose *pose)
{
    for (int axis = 0; axis < 3; axis++)
        require(fabsf(pose->root[axis]) < FARTHEST_ROOT, "the root is at %g", pose->root[axis]);
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        const float *q = pose->rotations[joint];
        float square = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
        require(fabsf(square - 1) < 0.01F, "the rotation of %s has length %g", joint_name(joint), sqrtf(square));
    }
}

UNTRACED static void check_weights(const float *weights, size_t count)
{
    for (size_t i = 0; i < count; i++)
        require(weights[i] >= 0 && weights[i] <= 1, "shape %zu has weight %g", i, weights[i]);
}

Trial trial_begin(const Config *config)
{
    return (Trial){.config = config, .scene = scene_create(config, 1, false)};
}

void trial_submit(Trial *trial, const char *bytes, size_t length, const char *character)
{
    /* A copy of the exact size, so that reading past its end is caught. */
    char *copy = memcpy(memory_zeroed(length > 0 ? length : 1, 1), bytes, length);
    Problem problem = {0};
    Input *input = input_parse(trial->config, copy, length, character, false, &problem);
    free(copy);
    if (input != NULL)
        scene_submit(trial->scene, input, ++trial->requests);
    else
        trial_check_refusal(&problem);
}

void trial_step(Trial *trial)
{
    scene_step(trial->scene);
    MessageList messages = scene_messages(trial->scene);
    for (size_t i = 0; i < messages.count; i++)
        check_message(&messages.items[i]);
    FaceSet set = (FaceSet)(scene_next_tick(trial->scene) % FACE_SET_COUNT);
    for (size_t i = 0; i < scene_character_count(trial->scene) && i < MOST_CHECKED_CHARACTERS; i++) {
        const CharacterView *character = scene_character(trial->scene, i);
        if (character->frozen)
            continue;
        WireFrame frame;
        wire_frame_capture(&frame, character, set);
        check_pose(&frame.pose);
        check_weights(frame.weights, (size_t)frame.shape_count);
    }
}

void trial_run(Trial *trial, int ticks)
{
    do {
        for (Job *job; (job = scene_take_job(trial->scene)) != NULL; scene_finish_job(trial->scene, job))
            plain_voice_do(job);
        trial_step(trial);
    } while (--ticks > 0 && scene_is_busy(trial->scene));
}

void trial_play_script(const char *bytes, size_t length, char separator)
{
    Trial trial = trial_begin(trial_defaults());
    const char *end = bytes + length;
    for (int count = 0; count < MOST_INPUTS; count++) {
        const char *stop = memchr(bytes, separator, (size_t)(end - bytes));
        uint64_t before = trial.requests;
        trial_submit(&trial, bytes, (size_t)((stop != NULL ? stop : end) - bytes), NULL);
        if (stop == NULL)
            break;
        if (trial.requests > before)
            trial_run(&trial, TICKS_BETWEEN_INPUTS);
        bytes = stop + 1;
    }
    trial_run(&trial, CLOSING_TICKS);
    scene_destroy(trial.scene);
}

void trial_perform(const Config *config, const char *command)
{
    static const char BLOCK[] =
        "<bml><speech id='s'><text>[happy]Look there.</text></speech><gesture id='g' lexeme='BEAT' mode='LEFT_HAND'/>"
        "<pointing id='p' target='user' mode='RIGHT_HAND'/><gaze id='z' target='1,1,2'/><head id='h' lexeme='NOD'/>"
        "<emote id='e' name='smile'/><faceLexeme id='f' lexeme='RAISE_BROWS'/><animation id='a' name='a'/>"
        "<posture id='o'><stance type='SITTING'/></posture></bml>";
    static const char SAY[] = "{\"type\":\"say\",\"text\":\"No, why me?\"}";
    Trial trial = trial_begin(config);
    if (command != NULL)
        trial_submit(&trial, command, strlen(command), "bob");
    trial_submit(&trial, BLOCK, strlen(BLOCK), "bob");
    trial_submit(&trial, SAY, strlen(SAY), "bob");
    trial_run(&trial, CLOSING_TICKS / 2);
    scene_destroy(trial.scene);
}

ClipBytes trial_split_buffer(ClipBytes *file)
{
    const char *gap = file->length > 0 && file->bytes[0] == '{' ? memchr(file->bytes, '\0', file->length) : NULL;
    if (gap == NULL)
        return (ClipBytes){0};
    ClipBytes buffer = {gap + 1, (size_t)(file->bytes + file->length - gap - 1)};
    file->length = (size_t)(gap - file->bytes);
    return buffer;
}

static bool find_buffer(void *context, const char *path, ClipBytes *buffer, Problem *problem)
{
    *buffer = *(const ClipBytes *)context;
    return buffer->bytes != NULL || problem_set(problem, 0, "there is no %s", path);
}

static void sample(const Clip *clip, const Skeleton *skeleton, double time, bool loop)
{
    Pose pose = {0};
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        pose.rotations[joint][3] = 1;
    clip_sample(clip, skeleton, time, loop, &pose);
    check_pose(&pose);
    float weights[CLIP_MOST_SHAPES], look[2];
    clip_sample_shapes(clip, time, loop, weights);
    check_weights(weights, clip_shape_count(clip));
    if (clip_sample_look(clip, time, loop, look))
        require(isfinite(look[0]) && isfinite(look[1]), "the gaze is not finite");
}

void trial_import(ClipBytes file, ClipBytes buffer)
{
    enum { SAMPLES = 8 };
    Arena arena = {0};
    clip_buffer_paths(file, &arena);
    arena_free(&arena);
    Problem problem = {0};
    const Clip *clip = clip_import(file, &(ClipImport){.find_buffer = find_buffer, .context = &buffer}, &problem);
    if (clip == NULL) {
        trial_check_refusal(&problem);
        return;
    }
    require(clip_seconds(clip) > 0 && clip_seconds(clip) <= CLIP_MOST_SECONDS, "it lasts %g s", clip_seconds(clip));
    Skeleton skeleton;
    skeleton_build(&skeleton, REFERENCE_BUILD);
    for (int i = 0; i <= SAMPLES; i++)
        sample(clip, &skeleton, (double)clip_seconds(clip) * i / SAMPLES, i % 2 == 1);
    clip_release(clip);
}
