/* A glTF file's tree of nodes, as it rests, and the names of its meshes' morphs. */
#include "bml/assets/clip/gltf.h"

#include <string.h>

static void read_rest(const JsonAt *at, Transform *rest)
{
    *rest = (Transform){.scale = GLMS_VEC3_ONE_INIT, .rotation = GLMS_QUAT_IDENTITY_INIT};
    float numbers[16];
    if (json_child(at, "matrix").value != NULL &&
        json_floats(at, "matrix", 16, -LARGEST_VALUE, LARGEST_VALUE, numbers)) {
        mat4s matrix, turn;
        vec4s position;
        memcpy(matrix.raw, numbers, sizeof numbers);
        glms_decompose(matrix, &position, &turn, &rest->scale);
        rest->position = glms_vec3(position);
        rest->rotation = glms_mat4_quat(turn);
    }
    json_floats(at, "translation", 3, -LARGEST_VALUE, LARGEST_VALUE, rest->position.raw);
    json_floats(at, "rotation", 4, -2, 2, rest->rotation.raw);
    json_floats(at, "scale", 3, -LARGEST_VALUE, LARGEST_VALUE, rest->scale.raw);
    rest->rotation = glms_quat_normalize(rest->rotation);
}

static void add_node(const Gltf *gltf, Take *take, int *places, int index, int parent, int depth)
{
    JsonAt at = gltf_item(&gltf->nodes, index), children = json_child(&at, "children");
    if (depth == DEEPEST_NODE)
        json_fail(&at, "the nodes are past the limit of %d deep", DEEPEST_NODE);
    int place = places[index] = take->node_count++;
    const char *name = "";
    json_string(&at, "name", &name);
    take->nodes[place] = (TakeNode){.name = arena_string(&take->arena, name), .parent = parent};
    read_rest(&at, &take->nodes[place].rest);
    JSON_EACH (child, &children)
        add_node(gltf, take, places, child.value->valueint, place, depth + 1);
}

int *gltf_read_nodes(const Gltf *gltf, Take *take)
{
    const GltfTable *nodes = &gltf->nodes;
    if (nodes->count > MOST_NODES) {
        json_fail(&nodes->at, "there are more than the limit of %d", MOST_NODES);
        return NULL;
    }
    take->nodes = arena_alloc(&take->arena, (size_t)nodes->count, sizeof *take->nodes);
    int *places = arena_alloc(&take->arena, (size_t)nodes->count, sizeof *places);
    bool *has_parent = arena_alloc(&take->arena, (size_t)nodes->count, sizeof *has_parent);
    JSON_EACH (node, &nodes->at) {
        JsonAt children = json_child(&node, "children");
        json_array(&children, 0, MOST_NODES);
        JSON_EACH (child, &children) {
            int index = gltf_index(&child, NULL, nodes);
            if (index >= 0 && has_parent[index])
                json_fail(&child, "nodes[%d] has two parents", index);
            else if (index >= 0)
                has_parent[index] = true;
        }
    }
    for (int index = 0; index < nodes->count && !nodes->at.problem->found; index++)
        if (!has_parent[index])
            add_node(gltf, take, places, index, NO_NODE, 0);
    if (take->node_count < nodes->count)
        json_fail(&nodes->at, "a node is its own ancestor");
    return nodes->at.problem->found ? NULL : places;
}

static const char *accessor_name(const Gltf *gltf, const cJSON *target)
{
    const char *name = cJSON_GetStringValue(json_member(gltf_find(target, "POSITION", &gltf->accessors), "name"));
    return name != NULL && name[0] != '\0' ? name : NULL;
}

/* Most exporters list the names with the mesh, UniVRM with its primitives, and FBX2glTF gives them to the accessors. */
bool gltf_morph_names(const Gltf *gltf, const cJSON *mesh, const char **names, int count)
{
    const cJSON *first = cJSON_GetArrayItem(json_member(mesh, "primitives"), 0);
    const cJSON *name = cJSON_GetArrayItem(json_member(json_member(mesh, "extras"), "targetNames"), 0);
    const cJSON *target = cJSON_GetArrayItem(json_member(first, "targets"), 0);
    if (name == NULL)
        name = cJSON_GetArrayItem(json_member(json_member(first, "extras"), "targetNames"), 0);
    bool is_listed = name != NULL, all_alike = !is_listed && count > 1;
    for (int i = 0; i < count; i++) {
        names[i] = is_listed ? cJSON_GetStringValue(name) : accessor_name(gltf, target);
        all_alike = all_alike && names[i] != NULL && strncmp(names[i], names[0], 256) == 0;
        name = name != NULL ? name->next : NULL;
        target = target != NULL ? target->next : NULL;
    }
    /* A name that every accessor has, such as "POSITION", is no morph's. */
    for (int i = 0; i < count && all_alike; i++)
        names[i] = NULL;
    return is_listed;
}
