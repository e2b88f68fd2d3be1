/* glTF 2's animations, and VRMA's names for them. */
#include "bml/assets/clip/gltf.h"

#include <string.h>

enum { MOST_CHANNELS = 4 * MOST_NODES, MOST_MORPHS = 4096 };

/* Channels may share their keys, so the size of a file does not bound the work of checking them. */
enum { MOST_NUMBERS_USED = 128 << 20 };

typedef struct {
    Gltf gltf;
    Take *take;
    int *places; /* for each of the file's nodes, its index in the take */
    size_t numbers_used;
} Reader;

static bool use_numbers(Reader *reader, const JsonAt *at, size_t count)
{
    reader->numbers_used += count;
    return reader->numbers_used <= MOST_NUMBERS_USED ||
           json_fail(at, "the animation is past the limit of %d numbers, counting shared ones each time",
                     MOST_NUMBERS_USED);
}

/* One with no name goes by its number, from 0. */
static int choose_animation(Reader *reader, const GltfTable *animations, const char *wanted)
{
    Text names = {0};
    int chosen = -1;
    for (int i = 0; i < animations->count && chosen < 0; i++) {
        JsonAt animation = gltf_item(animations, i);
        const char *name = arena_printf(&reader->take->arena, "%d", i);
        json_string(&animation, "name", &name);
        chosen = wanted == NULL || strcmp(name, wanted) == 0 ? i : -1;
        text_printf(&names, "%s\"%.64s\"", i > 0 ? ", " : "", name);
    }
    if (animations->count == 0)
        problem_set(animations->at.problem, 0, "the file has no animation");
    else if (chosen < 0)
        problem_set(animations->at.problem, 0, "the file has no animation \"%.64s\", only %s", wanted, names.bytes);
    text_free(&names);
    return chosen;
}

/* `width` is 1 for morph weights, of which a key has one for each target. */
static bool read_curve(Reader *reader, const JsonAt *sampler, int width, Curve *curve)
{
    static const char *const SHAPES[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
    GltfNumbers times, values;
    int shape = CURVE_LINEAR;
    if (!json_choice(sampler, "interpolation", SHAPES, &shape) ||
        !gltf_numbers(&reader->gltf, sampler, "input", 1, &times) ||
        !gltf_numbers(&reader->gltf, sampler, "output", width, &values) ||
        !use_numbers(reader, sampler, times.count + values.count))
        return false;
    for (size_t key = 1; key < times.count; key++)
        if (times.values[key] < times.values[key - 1])
            return json_fail(sampler, "key %zu is earlier than the one before it", key);
    size_t slots = times.count * (shape == CURVE_SPLINE ? 3 : 1);
    if (width == 1 ? values.count % slots != 0 : values.count != slots * (size_t)width)
        return json_fail(sampler, "its %zu keys do not match its %zu values", times.count,
                         values.count / (size_t)width);
    *curve = (Curve){times.count, times.values, values.values, values.count / slots, (CurveShape)shape};
    reader->take->start = fmin(reader->take->start, fmax(times.values[0], 0));
    reader->take->end = fmax(reader->take->end, times.values[times.count - 1]);
    return true;
}

/* Several meshes often share a shape, and most of an avatar's shapes never move. */
static void add_shape(Take *take, const JsonAt *at, const char *name, Curve weight)
{
    bool moves = false;
    for (size_t i = 0; i < weight.count * (weight.shape == CURVE_SPLINE ? 3 : 1) && !moves; i++)
        moves = weight.values[i * weight.stride] != 0;
    for (size_t i = 0; i < take->shape_count && moves; i++)
        moves = strcmp(take->shapes[i].name, name) != 0;
    if (moves && take->shape_count == CLIP_MOST_SHAPES)
        json_fail(at, "the animation is past the limit of %d face shapes", CLIP_MOST_SHAPES);
    else if (moves)
        take->shapes[take->shape_count++] = (TakeShape){arena_string(&take->arena, name), weight};
}

static void read_morphs(Reader *reader, const JsonAt *sampler, int node_index)
{
    JsonAt node = gltf_item(&reader->gltf.nodes, node_index);
    if (json_child(&node, "mesh").value == NULL)
        return;
    JsonAt mesh = gltf_item(&reader->gltf.meshes, gltf_index(&node, "mesh", &reader->gltf.meshes));
    Curve weight = {0};
    const char *names[MOST_MORPHS];
    if (!read_curve(reader, sampler, 1, &weight))
        return;
    if (weight.stride > MOST_MORPHS) {
        json_fail(&mesh, "it is past the limit of %d morphs", MOST_MORPHS);
        return;
    }
    gltf_morph_names(&reader->gltf, mesh.value, names, (int)weight.stride);
    for (size_t i = 0; i < weight.stride; i++, weight.values++)
        if (names[i] != NULL)
            add_shape(reader->take, &mesh, names[i], weight);
}

static void read_channel(Reader *reader, const JsonAt *channel, const GltfTable *samplers)
{
    JsonAt target = json_child(channel, "target");
    if (json_child(&target, "node").value == NULL)
        return; /* An extension animates something else. */
    int index = gltf_index(&target, "node", &reader->gltf.nodes);
    JsonAt sampler = gltf_item(samplers, gltf_index(channel, "sampler", samplers));
    const char *path = "";
    if (!json_string(&target, "path", &path))
        return;
    TakeNode *node = &reader->take->nodes[reader->places[index]];
    if (strcmp(path, "translation") == 0)
        read_curve(reader, &sampler, 3, &node->position);
    else if (strcmp(path, "rotation") == 0)
        read_curve(reader, &sampler, 4, &node->rotation);
    else if (strcmp(path, "scale") == 0)
        read_curve(reader, &sampler, 3, &node->scale);
    else if (strcmp(path, "weights") == 0)
        read_morphs(reader, &sampler, index);
}

static bool read_animation(Reader *reader, const char *wanted)
{
    GltfTable animations, samplers;
    gltf_table_read(&reader->gltf, &animations, &reader->gltf.root, "animations");
    JsonAt animation = gltf_item(&animations, choose_animation(reader, &animations, wanted));
    JsonAt channels = json_child(&animation, "channels");
    gltf_table_read(&reader->gltf, &samplers, &animation, "samplers");
    json_array(&channels, 1, MOST_CHANNELS);
    reader->take->start = INFINITY;
    JSON_EACH (channel, &channels)
        read_channel(reader, &channel, &samplers);
    if (isinf(reader->take->start))
        json_fail(&animation, "it moves no node");
    return !animation.problem->found;
}

static int named_node(const Reader *reader, const JsonAt *at)
{
    int index = gltf_index(at, "node", &reader->gltf.nodes);
    return index >= 0 ? reader->places[index] : NO_NODE;
}

static void read_expressions(Reader *reader, const JsonAt *expressions, const char *group)
{
    JsonAt members = json_child(expressions, group);
    json_object(&members, NULL);
    JSON_EACH (member, &members) {
        int node = named_node(reader, &member);
        if (node != NO_NODE && use_numbers(reader, &member, reader->take->nodes[node].position.count))
            add_shape(reader->take, &member, member.key, reader->take->nodes[node].position);
    }
}

static bool read_vrma(Reader *reader)
{
    Take *take = reader->take;
    JsonAt extensions = json_child(&reader->gltf.root, "extensions");
    JsonAt vrma = json_child(&extensions, "VRMC_vrm_animation");
    JsonAt humanoid = json_child(&vrma, "humanoid"), bones = json_child(&humanoid, "humanBones");
    JsonAt expressions = json_child(&vrma, "expressions"), look = json_child(&vrma, "lookAt");
    take->is_vrm = vrma.value != NULL;
    json_object(&bones, NULL);
    JSON_EACH (bone, &bones)
        if (joint_find(bone.key) >= 0)
            take->bones[joint_find(bone.key)] = named_node(reader, &bone);
    read_expressions(reader, &expressions, "preset");
    read_expressions(reader, &expressions, "custom");
    int eye = json_child(&look, "node").value != NULL ? named_node(reader, &look) : NO_NODE;
    if (eye != NO_NODE)
        take->look = take->nodes[eye].rotation;
    return !vrma.problem->found;
}

bool gltf_read(Take *take, ClipBytes file, const ClipImport *import, Problem *problem)
{
    Reader reader = {.take = take};
    if (gltf_open(&reader.gltf, file, import, &take->arena, problem))
        reader.places = gltf_read_nodes(&reader.gltf, take);
    bool read = reader.places != NULL && read_animation(&reader, import->animation) && read_vrma(&reader);
    cJSON_Delete(reader.gltf.document);
    return read;
}
