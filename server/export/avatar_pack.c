#include "server/export/avatar_pack.h"

#include "bml/assets/clip/gltf.h"
#include "server/export/glb_file.h"
#include "server/system/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CLIP_FILE_BYTES = (1 << 30) + (128 << 20) };

/* Where a clip's keys are in its own file. */
typedef struct {
    size_t offset, length;
} Keys;

/* The JSON is written as it is made. Each clip gives an animation, which goes straight to the file, and accessors,
 * which wait in `spool`. */
typedef struct {
    Arena arena;
    Gltf gltf;
    const PackedClip *clips;
    size_t count;
    Keys *keys;
    FILE *file, *spool;
    size_t accessor_count, animation_count;
    Problem *problem;
} Pack;

static void write_json(FILE *file, const cJSON *value)
{
    char *text = cJSON_PrintUnformatted(value);
    fputs(text, file);
    cJSON_free(text);
}

static void write_item(FILE *file, const cJSON *value, size_t *count)
{
    fputs((*count)++ > 0 ? "," : "", file);
    write_json(file, value);
}

static void set_member(const cJSON *object, const char *key, cJSON *value)
{
    cJSON_DeleteItemFromObjectCaseSensitive((cJSON *)object, key);
    if (value != NULL)
        cJSON_AddItemToObject((cJSON *)object, key, value);
}

static void shift_index(const cJSON *object, const char *key, size_t by)
{
    const cJSON *index = json_member(object, key);
    if (cJSON_IsNumber(index))
        cJSON_SetNumberHelper((cJSON *)index, index->valuedouble + (double)by);
}

/* The clip has split each matrix, since a node with one cannot be animated. */
static void split_matrices(Pack *pack, const Gltf *clip)
{
    for (int index = 0; index < pack->gltf.nodes.count; index++) {
        const cJSON *node = pack->gltf.nodes.items[index];
        if (json_member(node, "matrix") == NULL)
            continue;
        for (const char *const *key = NAMES("matrix", "translation", "rotation", "scale"); *key != NULL; key++)
            set_member(node, *key, cJSON_Duplicate(json_member(clip->nodes.items[index], *key), true));
    }
}

static bool take_animation(Pack *pack, Gltf *clip, size_t index, const char *file_start)
{
    const cJSON *animation = cJSON_GetArrayItem(json_member(clip->document, "animations"), 0), *sampler;
    JsonAt first = gltf_item(&clip->accessors, clip->accessors.count > 0 ? 0 : -1);
    ClipBytes keys = {0};
    if (!cJSON_IsObject(animation) || clip->nodes.count != pack->gltf.nodes.count || first.value == NULL)
        return problem_set(clip->root.problem, 0, "it was not baked for this avatar");
    if (!gltf_view(clip, &first, &keys))
        return false;
    if (clip->loaded_buffers[0].bytes != clip->binary.bytes || keys.bytes != clip->binary.bytes)
        return problem_set(clip->root.problem, 0, "another program has changed it");
    pack->keys[index] = (Keys){(size_t)(keys.bytes - file_start), keys.length};
    split_matrices(pack, clip);

    set_member(animation, "name", cJSON_CreateString(pack->clips[index].name));
    cJSON_ArrayForEach(sampler, json_member(animation, "samplers"))
    {
        shift_index(sampler, "input", pack->accessor_count);
        shift_index(sampler, "output", pack->accessor_count);
    }
    write_item(pack->file, animation, &pack->animation_count);
    for (int i = 0; i < clip->accessors.count; i++) {
        const cJSON *accessor = clip->accessors.items[i];
        if (cJSON_GetNumberValue(json_member(accessor, "bufferView")) != 0)
            break;
        shift_index(accessor, "bufferView", (size_t)pack->gltf.views.count + index);
        write_item(pack->spool, accessor, &pack->accessor_count);
    }
    return true;
}

static bool add_clip(Pack *pack, size_t index)
{
    Arena arena = {0};
    Text bytes = {0};
    Gltf clip = {0};
    Problem problem = {0};
    if (file_read(pack->clips[index].path, MOST_CLIP_FILE_BYTES, &bytes, &problem) &&
        gltf_open(&clip, (ClipBytes){bytes.bytes, bytes.length}, NULL, &arena, &problem))
        take_animation(pack, &clip, index, bytes.bytes);
    cJSON_Delete(clip.document);
    text_free(&bytes);
    arena_free(&arena);
    return !problem.found ||
           problem_set(pack->problem, 0, "%s: %s; delete it, and bake again", pack->clips[index].path, problem.message);
}

static bool is_replaced(const Pack *pack, const cJSON *animation)
{
    const char *name = cJSON_GetStringValue(json_member(animation, "name"));
    for (size_t i = 0; name != NULL && i < pack->count; i++)
        if (strcmp(pack->clips[i].name, name) == 0)
            return true;
    return false;
}

static bool copy_bytes(FILE *from, size_t offset, size_t length, FILE *to)
{
    char piece[1 << 16];
    if (fseeko(from, (off_t)offset, SEEK_SET) != 0)
        return false;
    for (size_t size; length > 0; length -= size) {
        size = length < sizeof piece ? length : sizeof piece;
        if (fread(piece, 1, size, from) != size)
            return false;
        fwrite(piece, 1, size, to);
    }
    return true;
}

static bool write_animations(Pack *pack)
{
    for (int i = 0; i < pack->gltf.accessors.count; i++)
        write_item(pack->spool, pack->gltf.accessors.items[i], &pack->accessor_count);
    fputs("\"animations\":[", pack->file);
    const cJSON *own;
    cJSON_ArrayForEach(own, json_member(pack->gltf.document, "animations"))
    {
        if (!is_replaced(pack, own))
            write_item(pack->file, own, &pack->animation_count);
    }
    for (size_t i = 0; i < pack->count; i++)
        if (!add_clip(pack, i))
            return false;
    fputs("],\"accessors\":[", pack->file);
    if (ferror(pack->spool) || !copy_bytes(pack->spool, 0, (size_t)ftello(pack->spool), pack->file))
        return problem_set(pack->problem, 0, "cannot use a temporary file: %s", strerror(errno));
    fputs("],", pack->file);
    return true;
}

/* The binary chunk is the first buffer. If the avatar's first is a data URI, its buffers all move up by one. */
static size_t write_buffers(Pack *pack)
{
    Gltf *gltf = &pack->gltf;
    bool has_own = gltf->binary.length > 0 && gltf->buffers.count > 0 && !json_member(gltf->buffers.items[0], "uri");
    if (!has_own)
        gltf->binary = (ClipBytes){"", 0};
    size_t views = 0, length = glb_padded(gltf->binary.length);
    fputs("\"bufferViews\":[", pack->file);
    for (int i = 0; i < gltf->views.count; i++) {
        JsonAt view = gltf_item(&gltf->views, i), extensions;
        shift_index(view.value, "buffer", !has_own);
        shift_index(gltf_meshopt_of(&view, &extensions).value, "buffer", !has_own);
        write_item(pack->file, view.value, &views);
    }
    for (size_t i = 0; i < pack->count; i++) {
        fprintf(pack->file, "%s{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu}", views++ > 0 ? "," : "", length,
                pack->keys[i].length);
        length += glb_padded(pack->keys[i].length);
    }
    fputs("],\"buffers\":[", pack->file);
    size_t buffers = !has_own;
    if (has_own)
        set_member(gltf->buffers.items[0], "byteLength", cJSON_CreateNumber((double)length));
    else
        fprintf(pack->file, "{\"byteLength\":%zu}", length);
    for (int i = 0; i < gltf->buffers.count; i++)
        write_item(pack->file, gltf->buffers.items[i], &buffers);
    fputs("],", pack->file);
    return length;
}

/* All else that the avatar has, with the brace that closes the document. */
static void write_other_members(Pack *pack)
{
    for (const char *const *key = NAMES("animations", "accessors", "bufferViews", "buffers"); *key != NULL; key++)
        set_member(pack->gltf.document, *key, NULL);
    char *members = cJSON_PrintUnformatted(pack->gltf.document);
    fputs(members + 1, pack->file);
    cJSON_free(members);
}

static void pad(FILE *file, char with)
{
    for (off_t at = ftello(file); at > 0 && at % 4 != 0; at++)
        fputc(with, file);
}

static bool write_binary(Pack *pack)
{
    fwrite(pack->gltf.binary.bytes, 1, pack->gltf.binary.length, pack->file);
    pad(pack->file, 0);
    for (size_t i = 0; i < pack->count; i++) {
        FILE *clip = fopen(pack->clips[i].path, "re");
        bool copied = clip != NULL && copy_bytes(clip, pack->keys[i].offset, pack->keys[i].length, pack->file);
        if (clip != NULL)
            fclose(clip);
        if (!copied)
            return problem_set(pack->problem, 0, "%s changed while it was read", pack->clips[i].path);
        pad(pack->file, 0);
    }
    return true;
}

static bool write_pack(Pack *pack)
{
    glb_write_header(pack->file, 0, 0);
    fputc('{', pack->file);
    if (!write_animations(pack))
        return false;
    size_t binary_length = write_buffers(pack);
    write_other_members(pack);
    pad(pack->file, ' ');
    size_t json_end = (size_t)ftello(pack->file);
    if (json_end + GLB_CHUNK_HEADER_BYTES + binary_length > UINT32_MAX)
        return problem_set(pack->problem, 0,
                           "it would be past the 4 GiB that a GLB can hold; lower --fps, or bake the script in parts");
    glb_write_binary_header(pack->file, binary_length);
    if (!write_binary(pack))
        return false;
    if (fseeko(pack->file, 0, SEEK_SET) != 0)
        return problem_set(pack->problem, 0, "%s", strerror(errno));
    glb_write_header(pack->file, json_end - GLB_HEADER_BYTES - GLB_CHUNK_HEADER_BYTES, binary_length);
    return true;
}

bool avatar_pack_write(const AvatarFile *avatar, const PackedClip *clips, size_t count, FILE *file, Problem *problem)
{
    Pack pack = {.clips = clips, .count = count, .file = file, .spool = tmpfile(), .problem = problem};
    if (pack.spool == NULL)
        return problem_set(problem, 0, "cannot make a temporary file: %s", strerror(errno));
    pack.keys = arena_alloc(&pack.arena, count, sizeof *pack.keys);
    bool written = gltf_open(&pack.gltf, (ClipBytes){avatar->bytes, avatar->length}, NULL, &pack.arena, problem) &&
                   write_pack(&pack);
    fclose(pack.spool);
    cJSON_Delete(pack.gltf.document);
    arena_free(&pack.arena);
    return written;
}
