/* The avatar's surface as it rests, with the bone that each vertex mostly follows. */
#include "bml/assets/avatar/analysis.h"

#include <string.h>

enum { MOST_VERTICES = 1000000, MOST_TRIANGLES = 2000000, MOST_PRIMITIVES = 8192, MOST_SKIN_JOINTS = 1 << 18 };
enum { MODE_TRIANGLES = 4, INFLUENCES = 4 };

typedef struct {
    int count;
    int *nodes;
    mat4s *matrices; /* from the mesh's space to the file's */
} Skin;

typedef struct {
    Analysis *analysis;
    mat4s *worlds;
    GltfTable table;
    Skin *skins;
    int primitives, skin_joints;
} Skinner;

static void place_nodes(Skinner *skinner)
{
    Take *take = &skinner->analysis->take;
    skinner->worlds = arena_alloc(&take->arena, (size_t)take->node_count, sizeof *skinner->worlds);
    for (int node = 0; node < take->node_count; node++) {
        const TakeNode *from = &take->nodes[node];
        mat4s local = glms_scale(glms_quat_mat4(from->rest.rotation), from->rest.scale);
        local.col[3] = glms_vec4(from->rest.position, 1);
        skinner->worlds[node] = from->parent == NO_NODE ? local : glms_mat4_mul(skinner->worlds[from->parent], local);
    }
}

static bool read_skin(Skinner *skinner, const JsonAt *at, Skin *skin)
{
    Analysis *analysis = skinner->analysis;
    JsonAt joints = json_child(at, "joints");
    GltfNumbers inverses = {0};
    if (!json_require(at, "joints") || !json_array(&joints, 1, MOST_NODES))
        return false;
    size_t count = (size_t)cJSON_GetArraySize(joints.value);
    skinner->skin_joints += (int)count;
    if (skinner->skin_joints > MOST_SKIN_JOINTS)
        return json_fail(at, "the skins together are past the limit of %d joints", MOST_SKIN_JOINTS);
    if (json_child(at, "inverseBindMatrices").value != NULL &&
        gltf_numbers(&analysis->gltf, at, "inverseBindMatrices", 16, &inverses) && inverses.count < 16 * count)
        return json_fail(at, "it has fewer inverseBindMatrices than joints");
    skin->nodes = arena_alloc(&analysis->take.arena, count, sizeof *skin->nodes);
    skin->matrices = arena_alloc(&analysis->take.arena, count, sizeof *skin->matrices);
    JSON_EACH (joint, &joints) {
        int index = gltf_index(&joint, NULL, &analysis->gltf.nodes);
        if (index < 0)
            return false;
        mat4s inverse = GLMS_MAT4_IDENTITY_INIT;
        if (inverses.values != NULL)
            memcpy(inverse.raw, &inverses.values[16 * skin->count], sizeof inverse.raw);
        int node = skin->nodes[skin->count] = analysis->places[index];
        analysis->nodes[node].is_skin_joint = true;
        skin->matrices[skin->count++] = glms_mat4_mul(skinner->worlds[node], inverse);
    }
    return !at->problem->found;
}

/* A vertex with no weight at all follows its first joint, as renderers have it. */
static bool skin_vertex(Analysis *analysis, const Skin *skin, const float *joints, const float *weights, Vertex *vertex)
{
    vec3s sum = GLMS_VEC3_ZERO_INIT;
    float total = 0, most = -1;
    for (int i = 0; i < INFLUENCES; i++) {
        float weight = i == 0 ? fmaxf(weights[i], 1e-9F) : weights[i];
        if (weight <= 0)
            continue;
        if (joints[i] < 0 || joints[i] >= (float)skin->count)
            return false;
        int joint = (int)joints[i];
        sum = glms_vec3_muladds(glms_mat4_mulv3(skin->matrices[joint], vertex->position, 1), weight, sum);
        total += weight;
        analysis->nodes[skin->nodes[joint]].has_weights |= weight > 1e-3F;
        if (weight > most)
            vertex->node = skin->nodes[joint];
        most = fmaxf(most, weight);
    }
    vertex->position = glms_vec3_divs(sum, total);
    return true;
}

static bool add_vertices(Skinner *skinner, const JsonAt *attributes, int node, const Skin *skin)
{
    Analysis *analysis = skinner->analysis;
    GltfNumbers positions, joints = {0}, weights = {0};
    if (!gltf_numbers(&analysis->gltf, attributes, "POSITION", 3, &positions))
        return false;
    size_t count = positions.count / 3;
    if (analysis->vertices.count + count > MOST_VERTICES)
        return json_fail(attributes, "the meshes together are past the limit of %d vertices", MOST_VERTICES);
    bool skinned = skin != NULL && json_child(attributes, "JOINTS_0").value != NULL;
    if (skinned && (!gltf_numbers(&analysis->gltf, attributes, "JOINTS_0", INFLUENCES, &joints) ||
                    !gltf_numbers(&analysis->gltf, attributes, "WEIGHTS_0", INFLUENCES, &weights)))
        return false;
    if (skinned && (joints.count != INFLUENCES * count || weights.count != INFLUENCES * count))
        return json_fail(attributes, "JOINTS_0 and WEIGHTS_0 do not have an item for each vertex");
    analysis->nodes[node].carries |= !skinned;
    for (size_t i = 0; i < count; i++) {
        Vertex vertex = {.node = node};
        memcpy(vertex.position.raw, &positions.values[3 * i], sizeof vertex.position.raw);
        if (!skinned)
            vertex.position = glms_mat4_mulv3(skinner->worlds[node], vertex.position, 1);
        else if (!skin_vertex(analysis, skin, &joints.values[INFLUENCES * i], &weights.values[INFLUENCES * i], &vertex))
            return json_fail(attributes, "vertex %zu names a joint that its skin does not have", i);
        if (!(glms_vec3_norm(vertex.position) < LARGEST_VALUE))
            return json_fail(attributes, "vertex %zu is placed too far away", i);
        LIST_ADD(analysis->vertices) = vertex;
    }
    return true;
}

static void add_triangles(Analysis *analysis, const JsonAt *primitive, const Patch *patch)
{
    int mode = MODE_TRIANGLES;
    GltfNumbers indices = {.count = patch->count};
    if (!json_int(primitive, "mode", 0, 6, &mode) || mode < MODE_TRIANGLES ||
        (json_child(primitive, "indices").value != NULL &&
         !gltf_numbers(&analysis->gltf, primitive, "indices", 1, &indices)))
        return;
    /* A fan is read as a strip, which has the same corners and lies within their hull. */
    size_t step = mode == MODE_TRIANGLES ? 3 : 1;
    if (analysis->triangles.count + indices.count / step > MOST_TRIANGLES)
        json_fail(primitive, "the meshes together are past the limit of %d triangles", MOST_TRIANGLES);
    for (size_t first = 0; first + 3 <= indices.count && !analysis->problem->found; first += step) {
        Triangle triangle = {0};
        for (size_t i = 0; i < 3; i++) {
            float index = indices.values != NULL ? indices.values[first + i] : (float)(first + i);
            if (index >= 0 && index < (float)patch->count)
                triangle.corners[i] = (int)patch->first + (int)index;
            else
                json_fail(primitive, "index %zu is past its %zu vertices", first + i, patch->count);
        }
        LIST_ADD(analysis->triangles) = triangle;
    }
}

static void add_mesh(Skinner *skinner, const JsonAt *owner, int node)
{
    Analysis *analysis = skinner->analysis;
    int index = gltf_index(owner, "mesh", &analysis->gltf.meshes);
    int skin = json_child(owner, "skin").value != NULL ? gltf_index(owner, "skin", &skinner->table) : -1;
    JsonAt mesh = gltf_item(&analysis->gltf.meshes, index), primitives = json_child(&mesh, "primitives");
    const cJSON *last = NULL;
    Patch patch = {.mesh = index};
    analysis->nodes[node].has_mesh = true;
    json_array(&primitives, 0, MOST_PRIMITIVES);
    JSON_EACH (primitive, &primitives) {
        JsonAt attributes = json_child(&primitive, "attributes");
        const cJSON *position = json_child(&attributes, "POSITION").value;
        if (++skinner->primitives > MOST_PRIMITIVES)
            json_fail(&primitive, "the meshes together are past the limit of %d primitives", MOST_PRIMITIVES);
        if (position == NULL)
            continue;
        bool is_unpacked = gltf_draco_unpack(&analysis->gltf, &primitive, analysis->decode_draco);
        /* In most VRMs, each material's primitive has all of its mesh's vertices. */
        if (is_unpacked || last == NULL || !cJSON_Compare(last, position, true)) {
            patch = (Patch){index, primitive.value, analysis->vertices.count, 0};
            add_vertices(skinner, &attributes, node, skin >= 0 ? &skinner->skins[skin] : NULL);
            patch.count = analysis->vertices.count - patch.first;
            LIST_ADD(analysis->patches) = patch;
        }
        last = position;
        add_triangles(analysis, &primitive, &patch);
    }
}

bool analysis_skin(Analysis *analysis)
{
    Skinner skinner = {.analysis = analysis};
    place_nodes(&skinner);
    gltf_table_read(&analysis->gltf, &skinner.table, &analysis->gltf.root, "skins");
    skinner.skins = arena_alloc(&analysis->take.arena, (size_t)skinner.table.count, sizeof *skinner.skins);
    for (int i = 0; i < skinner.table.count && !analysis->problem->found; i++) {
        JsonAt skin = gltf_item(&skinner.table, i);
        read_skin(&skinner, &skin, &skinner.skins[i]);
    }
    for (int node = 0; node < analysis->take.node_count && !analysis->problem->found; node++) {
        JsonAt at = gltf_item(&analysis->gltf.nodes, analysis->nodes[node].index);
        if (json_child(&at, "mesh").value != NULL)
            add_mesh(&skinner, &at, node);
    }
    for (int node = analysis->take.node_count - 1; node >= 0; node--) {
        analysis->nodes[node].carries |= analysis->nodes[node].has_weights;
        if (analysis->take.nodes[node].parent != NO_NODE)
            analysis->nodes[analysis->take.nodes[node].parent].carries |= analysis->nodes[node].carries;
    }
    if (analysis->triangles.count == 0)
        problem_set(analysis->problem, 0, "the file has no mesh; if it holds motion alone, name it under \"clips\"");
    return !analysis->problem->found;
}
