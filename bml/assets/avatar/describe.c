/* Opens an avatar's file, runs the stages of its analysis, and writes down what they found. */
#include "bml/assets/avatar/analysis.h"
#include "bml/face/face.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_JSON_BYTES = 8 << 20, MOST_FOOTPRINT_VERTICES = 32 << 20, USUAL_JAW_DEGREES = 24 };

static bool starts_with(ClipBytes file, const char *start)
{
    return file.length >= strlen(start) && memcmp(file.bytes, start, strlen(start)) == 0;
}

static bool check_container(ClipBytes file, Problem *problem)
{
    ClipBytes json = {0}, binary;
    if (file.length == 0)
        return problem_set(problem, 0, "the file is empty");
    if (file.length > AVATAR_MOST_FILE_BYTES)
        return problem_set(problem, 0, "the file is past the limit of %d MiB", AVATAR_MOST_FILE_BYTES >> 20);
    if (starts_with(file, "PK\3\4") || starts_with(file, "\x1F\x8B"))
        return problem_set(problem, 0, "this is an archive; unpack the .vrm or .glb in it");
    if (!starts_with(file, "glTF")) {
        problem_set(problem, 0, "this is not a .vrm or .glb file; export the avatar as binary glTF");
        return problem_name_file_kind(problem, file.bytes, file.length);
    }
    return gltf_split(file, &json, &binary, problem) &&
           (json.length <= MOST_JSON_BYTES ||
            problem_set(problem, 0, "its JSON is past the limit of %d MiB", MOST_JSON_BYTES >> 20));
}

/* Every viewer draws the file as it is, and fetches from no other address. */
static bool check_self_contained(const Analysis *analysis)
{
    for (const char *const *key = NAMES("buffers", "images"); *key != NULL; key++) {
        JsonAt table = json_child(&analysis->gltf.root, *key);
        JSON_EACH (item, &table) {
            const char *uri = "data:";
            if (json_string(&item, "uri", &uri) && !string_starts_with(uri, "data:") && !gltf_is_fallback(&item))
                json_fail(&item, "it is in another file, \"%.128s\"; export the avatar with all embedded", uri);
        }
    }
    return !analysis->problem->found;
}

static bool open_file(Analysis *analysis, ClipBytes file)
{
    Take *take = &analysis->take;
    if (!check_container(file, analysis->problem) ||
        !gltf_open(&analysis->gltf, file, NULL, &take->arena, analysis->problem) || !check_self_contained(analysis))
        return false;
    analysis->gltf.reads_meshes = true;
    analysis->places = gltf_read_nodes(&analysis->gltf, take);
    if (analysis->places == NULL)
        return false;
    JsonAt extensions = json_child(&analysis->gltf.root, "extensions");
    const cJSON *vrm1 = json_child(&extensions, "VRMC_vrm").value, *vrm0 = json_child(&extensions, "VRM").value;
    analysis->vrm = vrm1 != NULL ? vrm1 : vrm0;
    analysis->format = vrm1 != NULL ? FORMAT_VRM1 : vrm0 != NULL ? FORMAT_VRM0 : FORMAT_GLB;

    Transform *world = arena_alloc(&take->arena, (size_t)take->node_count, sizeof *world);
    analysis->nodes = arena_alloc(&take->arena, (size_t)take->node_count, sizeof *analysis->nodes);
    take_place(take, NAN, world);
    for (int index = 0; index < take->node_count; index++) {
        int node = analysis->places[index];
        take->nodes[node].name = analysis_name(analysis, take->nodes[node].name);
        analysis->nodes[node] = (Node){.index = index, .world = world[node]};
        if (!(glms_vec3_norm(world[node].position) < LARGEST_VALUE))
            return problem_set(analysis->problem, 0, "the node \"%.64s\" is placed too far away",
                               take->nodes[node].name);
    }
    return true;
}

static void write_bones(const Analysis *analysis, cJSON *out)
{
    cJSON *bones = cJSON_AddObjectToObject(out, "bones");
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        int node = analysis->take.bones[joint];
        if (node == NO_NODE)
            continue;
        versors rotation = analysis_rotation(analysis, node);
        versors local =
            glms_quat_mul(rotation_inverse(analysis_rotation(analysis, analysis->nodes[node].parent)), rotation);
        cJSON *bone = cJSON_AddObjectToObject(bones, joint_name(joint));
        cJSON_AddNumberToObject(bone, "node", analysis->nodes[node].index);
        cJSON_AddStringToObject(bone, "name", analysis->take.nodes[node].name);
        cJSON_AddItemToObject(bone, "rotation", avatar_json_numbers(rotation.raw, 4));
        cJSON_AddItemToObject(bone, "local", avatar_json_numbers(local.raw, 4));
        cJSON_AddItemToObject(bone, "translation",
                              avatar_json_numbers(analysis->take.nodes[node].rest.position.raw, 3));
    }
    cJSON *moves = cJSON_AddArrayToObject(out, "reparent");
    for (const Node *node = analysis->nodes; node < analysis->nodes + analysis->take.node_count; node++)
        if (node->parent != analysis->take.nodes[node - analysis->nodes].parent)
            cJSON_AddItemToArray(moves,
                                 cJSON_CreateIntArray((int[]){node->index, analysis->nodes[node->parent].index}, 2));
}

static void write_shapes(const Analysis *analysis, cJSON *out)
{
    cJSON *shapes = cJSON_AddObjectToObject(out, "shapes"), *borrows = cJSON_AddArrayToObject(out, "borrows");
    for (const Bind *bind = analysis->binds.items; bind != NULL && bind < analysis->binds.items + analysis->binds.count;
         bind++) {
        const Morph *morph = &analysis->morphs.items[bind->morph];
        cJSON *binds = cJSON_GetObjectItemCaseSensitive(shapes, bind->shape), *item = cJSON_CreateObject();
        if (binds == NULL && bind->rank != RANK_NONE && face_borrowable(bind->shape) != 0)
            cJSON_AddItemToArray(borrows, cJSON_CreateString(bind->shape));
        cJSON_AddItemToArray(binds != NULL ? binds : cJSON_AddArrayToObject(shapes, bind->shape), item);
        cJSON_AddStringToObject(item, morph->mesh < 0 ? "expression" : "name", morph->name);
        if (morph->mesh >= 0) {
            cJSON_AddNumberToObject(item, "mesh", morph->mesh);
            cJSON_AddNumberToObject(item, "morph", morph->index);
        }
        cJSON_AddItemToObject(item, "weight", avatar_json_number(bind->weight));
    }
}

static cJSON *write_description(Analysis *analysis, const AvatarSource *source)
{
    float jaw = analysis->mouth == MOUTH_JAW_BONE ? USUAL_JAW_DEGREES : 0;
    json_float(analysis->map, "jawAngle", 0, MOST_JAW_DEGREES, &jaw);
    cJSON *out = cJSON_CreateObject();
    cJSON_AddNumberToObject(out, "version", DESCRIPTION_VERSION);
    cJSON_AddStringToObject(out, "id", source->id);
    cJSON_AddStringToObject(out, "name", analysis_name(analysis, source->name));
    cJSON_AddStringToObject(out, "format", AVATAR_FORMATS[analysis->format]);
    cJSON_AddStringToObject(out, "mouth", AVATAR_MOUTHS[analysis->mouth]);
    cJSON_AddStringToObject(out, "eyes", AVATAR_EYES[analysis->eyes]);
    cJSON_AddItemToObject(out, "jawAngle", avatar_json_number(jaw));
    cJSON *notes = cJSON_AddArrayToObject(out, "notes");
    for (size_t i = 0; i < analysis->notes.count; i++)
        cJSON_AddItemToArray(notes, cJSON_CreateString(analysis->notes.items[i]));
    cJSON_AddItemToObject(out, "rotation", avatar_json_numbers(analysis->turn.raw, 4));
    cJSON_AddNumberToObject(out, "scale", analysis->scale);
    cJSON_AddItemToObject(out, "position", avatar_json_numbers(analysis->shift.raw, 3));
    cJSON_AddItemToObject(out, "hipsShift", avatar_json_numbers(analysis->hips_node.raw, 3));
    write_bones(analysis, out);
    write_shapes(analysis, out);
    analysis_write_expressions(analysis, out);
    if (analysis->eyes == EYES_LOOK_AT)
        cJSON_AddItemToObject(out, "lookAt", look_at_write(&analysis->look_at));
    cJSON_AddItemToObject(out, "physique", physique_write(&analysis->physique));
    return out;
}

/* Whatever is written must be what the engine will read. */
static bool check_description(const cJSON *description, Problem *problem)
{
    Problem found = {0};
    Avatar avatar;
    JsonAt root = json_root(description, &found);
    avatar_read(&root, &avatar);
    avatar_free(&avatar);
    return !found.found || problem_set(problem, 0, "its skeleton is not a person's: %s", found.message);
}

cJSON *avatar_describe(const AvatarSource *source)
{
    Analysis analysis = {.map = source->map,
                         .decode_draco = source->decode_draco,
                         .problem = source->map->problem,
                         .footprints_left = MOST_FOOTPRINT_VERTICES};
    cJSON *description = NULL;
    if (avatar_map_check(source->map) && open_file(&analysis, source->file) && analysis_skin(&analysis) &&
        analysis_bones(&analysis) && analysis_tree(&analysis) && analysis_stance(&analysis) &&
        analysis_morphs(&analysis) && analysis_shapes(&analysis)) {
        analysis_measure(&analysis);
        description = write_description(&analysis, source);
    }
    if (description != NULL && !check_description(description, analysis.problem)) {
        cJSON_Delete(description);
        description = NULL;
    }
    cJSON_Delete(analysis.gltf.document);
    arena_free(&analysis.take.arena);
    free(analysis.notes.items);
    free(analysis.vertices.items);
    free(analysis.triangles.items);
    free(analysis.patches.items);
    free(analysis.morphs.items);
    free(analysis.binds.items);
    return description;
}
