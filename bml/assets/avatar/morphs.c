/* The morph targets of the meshes and the expressions of a VRM, and where on the body a morph acts. */
#include "bml/assets/avatar/analysis.h"

#include <string.h>

enum { MOST_MORPHS = 8192 };

/* In vertices, of `footprints_left`. To find that a morph cannot be read may take a pass over the whole file. */
enum { COST_OF_FAILURE = 1 << 20 };

static bool add_morph(Analysis *analysis, Morph morph)
{
    if (analysis->morphs.count == MOST_MORPHS)
        return problem_set(analysis->problem, 0, "the meshes together are past the limit of %d morphs", MOST_MORPHS);
    morph.name = analysis_name(analysis, morph.name);
    LIST_ADD(analysis->morphs) = morph;
    return true;
}

/* Each mesh of a face often has all of the face's morphs, of which most leave it alone. Their bounds tell. */
static bool may_move(const Analysis *analysis, const cJSON *target)
{
    const cJSON *accessor = gltf_find(target, "POSITION", &analysis->gltf.accessors);
    if (accessor == NULL)
        return false;
    for (const char *const *key = NAMES("min", "max"); *key != NULL; key++)
        for (int axis = 0; axis < 3; axis++)
            if (cJSON_GetNumberValue(cJSON_GetArrayItem(json_member(accessor, *key), axis)) != 0)
                return true;
    return false;
}

/* A map may know a morph by its number, and not by its accessor's name. */
static bool map_uses(const Analysis *analysis, const char *number)
{
    const cJSON *shape;
    cJSON_ArrayForEach(shape, json_member(analysis->map->value, "shapes"))
    {
        if (cJSON_IsString(shape) ? strcmp(shape->valuestring, number) == 0 : json_member(shape, number) != NULL)
            return true;
    }
    return false;
}

/* A morph with no name goes by its number. */
static void read_mesh(Analysis *analysis, int mesh)
{
    const cJSON *owner = analysis->gltf.meshes.items[mesh], *primitives = json_member(owner, "primitives"), *primitive,
                *target;
    bool moves[MOST_MORPHS] = {0};
    int count = 0;
    cJSON_ArrayForEach(primitive, primitives)
    {
        int index = 0;
        for (target = cJSON_GetArrayItem(json_member(primitive, "targets"), 0); target != NULL && index < MOST_MORPHS;
             target = target->next)
            moves[index++] |= may_move(analysis, target);
        count = index > count ? index : count;
    }
    const char **names = arena_alloc(&analysis->take.arena, (size_t)count, sizeof *names);
    bool is_listed = gltf_morph_names(&analysis->gltf, owner, names, count);
    for (int index = 0; index < count && !analysis->problem->found; index++) {
        if (!moves[index])
            continue;
        const char *number = arena_printf(&analysis->take.arena, "%d", index);
        bool is_named = names[index] != NULL && (is_listed || !map_uses(analysis, number));
        add_morph(analysis, (Morph){is_named ? names[index] : number, mesh, index, NULL});
    }
}

/* Exporters write every preset, whether or not it was filled in. */
static bool does_something(const cJSON *expression)
{
    for (const char *const *key =
             NAMES("binds", "materialValues", "morphTargetBinds", "materialColorBinds", "textureTransformBinds");
         *key != NULL; key++)
        if (cJSON_GetArraySize(json_member(expression, *key)) > 0)
            return true;
    return false;
}

/* Of one of VRM 0.x's blendShapeGroups. NULL if it has none. */
static const char *vrm0_expression_name(const cJSON *group)
{
    static const char *const PRESETS[][2] = {{"a", "aa"},
                                             {"i", "ih"},
                                             {"u", "ou"},
                                             {"e", "ee"},
                                             {"o", "oh"},
                                             {"blink", "blink"},
                                             {"joy", "happy"},
                                             {"angry", "angry"},
                                             {"sorrow", "sad"},
                                             {"fun", "relaxed"},
                                             {"lookup", "lookUp"},
                                             {"lookdown", "lookDown"},
                                             {"lookleft", "lookLeft"},
                                             {"lookright", "lookRight"},
                                             {"blink_l", "blinkLeft"},
                                             {"blink_r", "blinkRight"},
                                             {"neutral", "neutral"}};
    const char *preset = cJSON_GetStringValue(json_member(group, "presetName"));
    for (size_t i = 0; i < COUNT_OF(PRESETS) && preset != NULL; i++)
        if (strcmp(preset, PRESETS[i][0]) == 0)
            return PRESETS[i][1];
    return cJSON_GetStringValue(json_member(group, "name"));
}

void vrm_visit_expressions(const cJSON *vrm, ExpressionVisitor *visit, void *self)
{
    const cJSON *expressions = json_member(vrm, "expressions"), *expression;
    const cJSON *groups[] = {json_member(json_member(vrm, "blendShapeMaster"), "blendShapeGroups"),
                             json_member(expressions, "preset"), json_member(expressions, "custom")};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        cJSON_ArrayForEach(expression, groups[i])
        {
            const char *name = i == 0 ? vrm0_expression_name(expression) : expression->string;
            if (name != NULL)
                visit(self, name, expression);
        }
    }
}

static void add_expression(void *analysis, const char *name, const cJSON *expression)
{
    if (does_something(expression))
        add_morph(analysis, (Morph){.name = name, .mesh = -1, .expression = expression});
}

bool analysis_morphs(Analysis *analysis)
{
    vrm_visit_expressions(analysis->vrm, add_expression, analysis);
    bool *read = arena_alloc(&analysis->take.arena, (size_t)analysis->gltf.meshes.count, sizeof *read);
    for (size_t i = 0; i < analysis->patches.count && !analysis->problem->found; i++) {
        int mesh = analysis->patches.items[i].mesh;
        if (!read[mesh])
            read_mesh(analysis, mesh);
        read[mesh] = true;
    }
    return !analysis->problem->found;
}

/* A morph whose numbers cannot be read only goes unmeasured. */
static void add_patch(Analysis *analysis, const Patch *patch, int index, MorphExtent *footprint)
{
    JsonAt target = json_root(cJSON_GetArrayItem(json_member(patch->primitive, "targets"), index), analysis->problem);
    GltfNumbers moves = {0};
    if (json_member(target.value, "POSITION") != NULL &&
        !gltf_numbers(&analysis->gltf, &target, "POSITION", 3, &moves)) {
        *analysis->problem = (Problem){0};
        analysis->footprints_left -= COST_OF_FAILURE;
    }
    if (moves.values == NULL || moves.count != 3 * patch->count)
        return;
    for (size_t i = 0; i < patch->count; i++) {
        const Vertex *vertex = &analysis->vertices.items[patch->first + i];
        const float *move = &moves.values[3 * i];
        float weight = move[0] * move[0] + move[1] * move[1] + move[2] * move[2];
        int joint = analysis->nodes[vertex->node].joint;
        footprint->place = glms_vec3_muladds(vertex->position, weight, footprint->place);
        footprint->weight += weight;
        footprint->on_eyeballs += joint == JOINT_EYE || joint == joint_on(SIDE_RIGHT, JOINT_EYE) ? weight : 0;
    }
}

/* The first morph that an expression binds; false if it has none. */
static bool morph_of_expression(const Analysis *analysis, const cJSON *expression, Morph *morph)
{
    const cJSON *bind =
        cJSON_GetArrayItem(json_member(expression, analysis->format == FORMAT_VRM0 ? "binds" : "morphTargetBinds"), 0);
    const cJSON *node = gltf_find(bind, "node", &analysis->gltf.nodes);
    const cJSON *mesh = json_member(node != NULL ? node : bind, "mesh"), *index = json_member(bind, "index");
    if (!cJSON_IsNumber(mesh) || !cJSON_IsNumber(index) || index->valueint < 0)
        return false;
    *morph = (Morph){.mesh = mesh->valueint, .index = index->valueint};
    return true;
}

void analysis_add_footprint(Analysis *analysis, const Morph *morph, MorphExtent *footprint)
{
    Morph real = *morph;
    if (analysis->problem->found || (morph->mesh < 0 && !morph_of_expression(analysis, morph->expression, &real)))
        return;
    for (size_t i = 0; i < analysis->patches.count && analysis->footprints_left > 0; i++) {
        const Patch *patch = &analysis->patches.items[i];
        analysis->footprints_left -= 1 + (patch->mesh == real.mesh ? (long)patch->count + real.index : 0);
        if (patch->mesh == real.mesh)
            add_patch(analysis, patch, real.index, footprint);
    }
}
