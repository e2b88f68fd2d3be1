#include "server/export/avatar_clip.h"

#include "server/export/avatar_morphs.h"
#include "server/export/glb_file.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CLIP_BYTES = 1 << 30 };

typedef enum { PATH_TRANSLATION, PATH_ROTATION, PATH_WEIGHTS } Path;

typedef struct {
    int node;
    Path path;
    const float *source; /* where the rig or the morphs put its value */
    size_t width;
    float *values;
} Channel;

typedef struct {
    GlbWriter glb;
    AvatarRig rig;
    AvatarMorphs morphs;
    LIST(Channel) channels;
} Writer;

/* Every clip has every channel, so that none keeps a value from the clip before it. */
static bool list_channels(Writer *writer)
{
    for (int index = 0; index < writer->rig.gltf.nodes.count; index++) {
        const RigNode *node = &writer->rig.nodes[index];
        if (node->moves)
            LIST_ADD(writer->channels) = (Channel){index, PATH_TRANSLATION, node->posed.position.raw, 3, NULL};
        if (node->turns)
            LIST_ADD(writer->channels) = (Channel){index, PATH_ROTATION, node->posed.rotation.raw, 4, NULL};
    }
    for (size_t i = 0; i < writer->morphs.nodes.count; i++) {
        const MorphedNode *node = &writer->morphs.nodes.items[i];
        if (node->is_driven)
            LIST_ADD(writer->channels) =
                (Channel){node->node, PATH_WEIGHTS, &writer->morphs.weights[node->first], node->count, NULL};
    }
    size_t bytes = 0;
    for (size_t i = 0; i < writer->channels.count; i++)
        bytes += writer->channels.items[i].width * writer->glb.motion->frames.count * sizeof(float);
    return bytes <= MOST_CLIP_BYTES ||
           problem_set(&writer->rig.problem, 0, "the clip is past the limit of %d MiB", MOST_CLIP_BYTES >> 20);
}

static void sample_channels(Writer *writer)
{
    const MotionTrack *motion = writer->glb.motion;
    for (size_t frame = 0; frame < motion->frames.count; frame++) {
        avatar_rig_pose(&writer->rig, &motion->skeleton, &motion->frames.items[frame].pose);
        avatar_morphs_set(&writer->morphs, &motion->frames.items[frame]);
        for (size_t i = 0; i < writer->channels.count; i++) {
            Channel *channel = &writer->channels.items[i];
            if (frame == 0)
                channel->values =
                    arena_alloc(&writer->rig.take.arena, motion->frames.count, channel->width * sizeof(float));
            float *value =
                memcpy(&channel->values[frame * channel->width], channel->source, channel->width * sizeof(float));
            if (channel->path != PATH_ROTATION || frame == 0)
                continue;
            const float *before = value - 4;
            if (value[0] * before[0] + value[1] * before[1] + value[2] * before[2] + value[3] * before[3] < 0)
                for (int k = 0; k < 4; k++)
                    value[k] = -value[k];
        }
    }
}

static bool is_constant(const Channel *channel, size_t frames)
{
    for (size_t i = channel->width; i < frames * channel->width; i++)
        if (fabsf(channel->values[i] - channel->values[i % channel->width]) > 1e-6F)
            return false;
    return true;
}

/* A channel that never changes has keys only at its ends. */
static void add_animation(Writer *writer)
{
    static const char *const PATHS[] = {"translation", "rotation", "weights"};
    GlbWriter *glb = &writer->glb;
    size_t frames = glb->motion->frames.count, ends = frames > 1 ? 2 : 1;
    int all_times = glb_add_times(glb, frames, 1);
    int end_times = glb_add_times(glb, ends, frames - 1);
    for (size_t i = 0; i < writer->channels.count; i++) {
        const Channel *channel = &writer->channels.items[i];
        bool constant = is_constant(channel, frames);
        glb_put_floats(glb, channel->values, (constant ? ends : frames) * channel->width);
        glb_end_channel(glb, constant ? end_times : all_times, channel->node, PATHS[channel->path],
                        channel->path == PATH_WEIGHTS ? 1 : channel->width);
    }
    glb_end_view(glb);
}

/* Those of the keys that `from` has. */
static cJSON *copy_members(cJSON *to, const cJSON *from, const char *const *keys)
{
    for (; *keys != NULL; keys++)
        if (json_member(from, *keys) != NULL)
            cJSON_AddItemToObject(to, *keys, cJSON_Duplicate(json_member(from, *keys), true));
    return to;
}

static cJSON *add_copy(cJSON *array, const cJSON *from, const char *const *keys)
{
    cJSON *copy = copy_members(cJSON_CreateObject(), from, keys);
    cJSON_AddItemToArray(array, copy);
    return copy;
}

/* Editors keep a bone's keys relative to its bind pose, so the clip needs the avatar's. */
static bool add_skins(Writer *writer, cJSON *document)
{
    Gltf *gltf = &writer->rig.gltf;
    JsonAt skins = json_child(&gltf->root, "skins");
    cJSON *copies = json_first(&skins).value != NULL ? cJSON_AddArrayToObject(document, "skins") : NULL;
    JSON_EACH (skin, &skins) {
        cJSON *copy = add_copy(copies, skin.value, NAMES("name", "skeleton", "joints"));
        GltfNumbers matrices;
        if (json_member(skin.value, "inverseBindMatrices") == NULL ||
            !gltf_numbers(gltf, &skin, "inverseBindMatrices", 16, &matrices))
            continue;
        glb_put_floats(&writer->glb, matrices.values, matrices.count);
        cJSON_AddNumberToObject(copy, "inverseBindMatrices", glb_end_accessor(&writer->glb, 16));
    }
    return !writer->rig.problem.found;
}

static void add_primitive(cJSON *primitives, const cJSON *real, GlbPlaceholder triangle, int morph_count)
{
    Text text = {0};
    text_printf(&text, "{\"attributes\":{\"POSITION\":%d", triangle.corners);
    if (json_member(json_member(real, "attributes"), "JOINTS_0") != NULL)
        text_printf(&text, ",\"JOINTS_0\":%d,\"WEIGHTS_0\":%d", triangle.joints, triangle.weights);
    for (int i = 0; i < morph_count; i++)
        text_printf(&text, "%s{\"POSITION\":%d}", i == 0 ? "},\"targets\":[" : ",", triangle.morph);
    text_put(&text, morph_count > 0 ? "]}" : "}}");
    cJSON_AddItemToArray(primitives, cJSON_CreateRaw(text.bytes));
    text_free(&text);
}

static void add_meshes(Writer *writer, cJSON *document)
{
    const Gltf *gltf = &writer->rig.gltf;
    if (gltf->meshes.count == 0)
        return;
    GlbPlaceholder triangle = glb_add_placeholder(&writer->glb, true);
    cJSON *meshes = cJSON_AddArrayToObject(document, "meshes");
    for (int index = 0; index < gltf->meshes.count; index++) {
        const cJSON *real = gltf->meshes.items[index], *primitive;
        int count = gltf_morph_count(real);
        cJSON *mesh = add_copy(meshes, real, NAMES("name", "weights"));
        cJSON *primitives = cJSON_AddArrayToObject(mesh, "primitives");
        cJSON_ArrayForEach(primitive, json_member(real, "primitives"))
        {
            add_primitive(primitives, primitive, triangle, count);
        }
        const char **names = arena_alloc(gltf->arena, (size_t)count + 1, sizeof *names);
        gltf_morph_names(gltf, real, names, count);
        if (names[0] == NULL)
            continue;
        cJSON *listed = cJSON_AddArrayToObject(cJSON_AddObjectToObject(mesh, "extras"), "targetNames");
        for (int i = 0; i < count; i++)
            cJSON_AddItemToArray(listed, cJSON_CreateString(names[i] != NULL ? names[i] : ""));
    }
}

static void add_nodes(const Writer *writer, cJSON *document)
{
    const Gltf *gltf = &writer->rig.gltf;
    cJSON *nodes = cJSON_AddArrayToObject(document, "nodes");
    for (int index = 0; index < gltf->nodes.count; index++) {
        const cJSON *real = gltf->nodes.items[index];
        cJSON *node = add_copy(nodes, real, NAMES("name", "mesh", "skin", "weights"));
        const Transform *rest = &writer->rig.nodes[index].rest;
        if (cJSON_GetArraySize(json_member(real, "children")) > 0)
            copy_members(node, real, NAMES("children"));
        if (json_member(real, "matrix") == NULL) {
            copy_members(node, real, NAMES("translation", "rotation", "scale"));
            continue;
        }
        /* A node with a matrix cannot be animated. */
        cJSON_AddItemToObject(node, "translation", cJSON_CreateFloatArray(rest->position.raw, 3));
        cJSON_AddItemToObject(node, "rotation", cJSON_CreateFloatArray(rest->rotation.raw, 4));
        cJSON_AddItemToObject(node, "scale", cJSON_CreateFloatArray(rest->scale.raw, 3));
    }
    const cJSON *scenes = json_member(gltf->document, "scenes"), *scene;
    cJSON *copies = cJSON_GetArraySize(scenes) > 0 ? cJSON_AddArrayToObject(document, "scenes") : NULL;
    cJSON_ArrayForEach(scene, scenes)
    {
        add_copy(copies, scene, NAMES("name", "nodes"));
    }
    copy_members(document, gltf->document, NAMES("scene"));
}

static void finish(Writer *writer, const cJSON *tree, FILE *file)
{
    char *printed = cJSON_PrintUnformatted(tree);
    printed[strlen(printed) - 1] = '\0'; /* Its members go in without their braces. */
    glb_write(&writer->glb, printed + 1, writer->rig.file->id, file);
    cJSON_free(printed);
}

bool avatar_clip_write(const MotionTrack *motion, AvatarFile *avatar, FILE *file, Problem *problem)
{
    Writer writer = {.glb.motion = motion};
    cJSON *tree = cJSON_CreateObject();
    if (avatar_rig_open(&writer.rig, avatar, motion->avatar) &&
        avatar_morphs_open(&writer.morphs, &writer.rig, motion) && list_channels(&writer)) {
        sample_channels(&writer);
        add_animation(&writer);
        add_nodes(&writer, tree);
        if (add_skins(&writer, tree)) {
            add_meshes(&writer, tree);
            finish(&writer, tree, file);
        }
    }
    if (writer.rig.problem.found)
        problem_set(problem, 0, "it cannot be baked onto its avatar: %s", writer.rig.problem.message);
    cJSON_Delete(tree);
    glb_writer_free(&writer.glb);
    free(writer.channels.items);
    avatar_morphs_close(&writer.morphs);
    avatar_rig_close(&writer.rig);
    return !problem->found;
}
