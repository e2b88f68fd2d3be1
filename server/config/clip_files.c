#include "server/config/clip_files.h"

#include "bml/assets/clip/clip.h"
#include "bml/base/base64.h"
#include "server/system/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_TOTAL_BYTES = 256 << 20 };

typedef struct {
    cJSON *files;
    size_t total;
    Arena arena;
} Bundle;

static bool holds(const Bundle *bundle, const char *key)
{
    return json_member(bundle->files, key) != NULL;
}

/* Closes the descriptor. */
static bool embed(Bundle *bundle, const JsonAt *clip, const char *key, int descriptor, Text *bytes)
{
    Problem problem = {0};
    file_read_open(descriptor, CLIP_MOST_FILE_BYTES, bytes, &problem);
    close(descriptor);
    bundle->total += bytes->length;
    if (bundle->total > MOST_TOTAL_BYTES)
        problem_set(&problem, 0, "the clips' files together are past the limit of %d MiB", MOST_TOTAL_BYTES >> 20);
    if (problem.found)
        return json_fail(clip, "%.128s: %s", key, problem.message);
    Text encoded = {0};
    base64_encode(&encoded, bytes->bytes, bytes->length);
    cJSON_AddStringToObject(bundle->files, key, text_string(&encoded));
    text_free(&encoded);
    return true;
}

/* The config's author chose the .gltf, but not what that refers to: so its buffers must lie in its own folder. */
static void embed_buffers(Bundle *bundle, const JsonAt *clip, const char *file, const char *path, const Text *gltf)
{
    char *folder = path_beside(path, ".");
    const char *const *buffer = clip_buffer_paths((ClipBytes){gltf->bytes, gltf->length}, &bundle->arena);
    for (; *buffer != NULL && !clip->problem->found; buffer++) {
        const char *key = clip_buffer_key(&bundle->arena, file, *buffer);
        if (holds(bundle, key))
            continue;
        Text bytes = {0};
        int descriptor = file_open_inside(folder, *buffer);
        if (descriptor < 0)
            json_fail(clip, "%.128s: its buffer \"%.128s\" is not a file in its folder", file, *buffer);
        else
            embed(bundle, clip, key, descriptor, &bytes);
        text_free(&bytes);
    }
    free(folder);
}

static void embed_clip(Bundle *bundle, const JsonAt *clip, const char *config_path)
{
    const char *file = cJSON_GetStringValue(json_child(clip, "file").value);
    if (file == NULL || holds(bundle, file))
        return;
    char *path = path_beside(config_path, file);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    Text bytes = {0};
    if (descriptor < 0)
        json_fail(clip, "cannot open %.256s: %s", path, strerror(errno));
    else if (embed(bundle, clip, file, descriptor, &bytes))
        embed_buffers(bundle, clip, file, path, &bytes);
    text_free(&bytes);
    free(path);
}

bool clip_files_embed(cJSON *user, const char *config_path, Problem *problem)
{
    JsonAt root = json_root(user, problem), clips = json_child(&root, "clips");
    if (!cJSON_IsObject(clips.value))
        return !problem->found;
    Bundle bundle = {.files = cJSON_GetObjectItemCaseSensitive(user, "clipFiles")};
    if (bundle.files == NULL)
        bundle.files = cJSON_AddObjectToObject(user, "clipFiles");
    if (cJSON_IsObject(bundle.files))
        JSON_EACH (clip, &clips)
            embed_clip(&bundle, &clip, config_path);
    arena_free(&bundle.arena);
    return !problem->found;
}
