/* Plays scenes and prints a hash of each one's frames, and of its messages: `pinned CLIP.bvh SCENE...`
 *
 * A line of a scene is a time in seconds, a space, and BML or a command. The scene ends at its last line's time. */
#include "bml/base/base64.h"
#include "bml/wire/wire.h"
#include "tests/support/plain_voice.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t frames, messages;
} Hashes;

static void fail(const char *where, const char *why)
{
    fprintf(stderr, "%s: %s\n", where, why);
    exit(1);
}

static Text read_whole(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (file == NULL)
        fail(path, "cannot be read");
    Text text = {0};
    char bytes[4096];
    for (size_t count; (count = fread(bytes, 1, sizeof bytes, file)) > 0;)
        text_append(&text, bytes, count);
    fclose(file);
    return text;
}

static Config *config_with_clip(const char *path)
{
    Text clip = read_whole(path), json = {0};
    text_put(&json, "{\"clips\": {\"whole\": {\"file\": \"a.bvh\"}, \"idle\": {\"file\": \"a.bvh\", \"loop\": true},"
                    "\"upper\": {\"file\": \"a.bvh\", \"mask\": \"upperBody\"}}, \"clipFiles\": {\"a.bvh\": \"");
    base64_encode(&json, clip.bytes, clip.length);
    text_put(&json, "\"}}");
    Problem problem = {0};
    cJSON *user = json_parse(json.bytes, json.length, &problem);
    Config *config = config_create(user, &problem);
    if (config == NULL)
        fail(path, problem.message);
    cJSON_Delete(user);
    text_free(&clip);
    text_free(&json);
    return config;
}

/* FNV-1a. */
static void hash_and_clear(uint64_t *hash, Text *text)
{
    for (size_t i = 0; i < text->length; i++)
        *hash = (*hash ^ (unsigned char)text->bytes[i]) * 0x100000001B3U;
    text_clear(text);
}

static void step(Scene *scene, Hashes *hashes)
{
    for (Job *job; (job = scene_take_job(scene)) != NULL; scene_finish_job(scene, job))
        plain_voice_do(job);
    scene_step(scene);
    Text bytes = {0};
    MessageList messages = scene_messages(scene);
    for (size_t i = 0; i < messages.count; i++)
        wire_message_json(&bytes, &messages.items[i], NULL);
    hash_and_clear(&hashes->messages, &bytes);
    for (size_t i = 0; i < scene_character_count(scene); i++) {
        const CharacterView *character = scene_character(scene, i);
        WireFrame frame;
        wire_frame_capture(&frame, character, FACE_SET_ARKIT);
        wire_frame_binary(&bytes, &frame, character->name);
        wire_frame_capture_overlay(&frame, character);
        wire_frame_binary(&bytes, &frame, character->name);
    }
    hash_and_clear(&hashes->frames, &bytes);
    text_free(&bytes);
}

static void play(const Config *config, const char *path)
{
    const char *name = strrchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;
    Scene *scene = scene_create(config, random_derive(0, name), false);
    Hashes hashes = {0xCBF29CE484222325U, 0xCBF29CE484222325U};
    Text script = read_whole(path);
    uint64_t request = 0;
    for (char *rest = script.bytes, *line; (line = strtok_r(rest, "\n", &rest)) != NULL;) {
        for (int64_t tick = llround(strtod(line, &line) * TICKS_PER_SECOND); scene_next_tick(scene) < tick;)
            step(scene, &hashes);
        if (*line == '\0')
            continue;
        Problem problem = {0};
        Input *input = input_parse(config, line + 1, strlen(line + 1), NULL, true, &problem);
        if (input == NULL)
            fail(path, problem.message);
        scene_submit(scene, input, ++request);
    }
    printf("%-20s frames %016" PRIx64 "  messages %016" PRIx64 "\n", name, hashes.frames, hashes.messages);
    scene_destroy(scene);
    text_free(&script);
}

int main(int count, char **arguments)
{
    if (count < 3)
        fail("usage", "pinned CLIP.bvh SCENE...");
    parse_prepare();
    Config *config = config_with_clip(arguments[1]);
    for (int i = 2; i < count; i++)
        play(config, arguments[i]);
    config_free(config);
    return 0;
}
