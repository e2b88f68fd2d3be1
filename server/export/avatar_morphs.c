#include "server/export/avatar_morphs.h"

#include "bml/assets/avatar/avatar.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WEIGHTS = 65536, MOST_TERMS = 1 << 20 };

int gltf_morph_count(const cJSON *mesh)
{
    return cJSON_GetArraySize(json_member(cJSON_GetArrayItem(json_member(mesh, "primitives"), 0), "targets"));
}

static int index_in(const cJSON *object, const char *key)
{
    const cJSON *index = json_member(object, key);
    return cJSON_IsNumber(index) ? index->valueint : -1;
}

static float number_of(const cJSON *number)
{
    double value = cJSON_GetNumberValue(number);
    return !isnan(value) ? (float)fmin(fmax(value, -LARGEST_VALUE), LARGEST_VALUE) : 0;
}

static void add_node(AvatarMorphs *morphs, const Gltf *gltf, int node)
{
    int mesh = index_in(gltf->nodes.items[node], "mesh");
    int count = mesh >= 0 && mesh < gltf->meshes.count ? gltf_morph_count(gltf->meshes.items[mesh]) : 0;
    if (count == 0)
        return;
    LIST_ADD(morphs->nodes) = (MorphedNode){node, mesh, morphs->rest.count, (size_t)count, false};
    const cJSON *own = json_member(gltf->nodes.items[node], "weights");
    const cJSON *weight = cJSON_GetArrayItem(own != NULL ? own : json_member(gltf->meshes.items[mesh], "weights"), 0);
    for (int i = 0; i < count; i++, weight = weight != NULL ? weight->next : NULL)
        LIST_ADD(morphs->rest) = number_of(weight);
}

/* `bind` names a mesh, which several nodes may show, or else a node. */
static void add_terms(AvatarMorphs *morphs, MorphTerms *terms, const cJSON *bind, int morph, MorphTerm term)
{
    int mesh = index_in(bind, "mesh"), node = index_in(bind, "node");
    for (size_t i = 0; i < morphs->nodes.count && terms->count <= MOST_TERMS; i++) {
        MorphedNode *each = &morphs->nodes.items[i];
        if ((each->mesh != mesh && each->node != node) || morph < 0 || (size_t)morph >= each->count)
            continue;
        each->is_driven = true;
        term.to = each->first + (size_t)morph;
        LIST_ADD(*terms) = term;
    }
}

static void add_expression(void *self, const char *name, const cJSON *expression)
{
    AvatarMorphs *morphs = self;
    const AvatarRig *rig = morphs->rig;
    bool is_vrm0 = json_member(expression, "binds") != NULL;
    Problem checked_before = {0};
    JsonAt rules = json_root(json_member(json_member(rig->description, "expressions"), name), &checked_before);
    VrmExpression added = {name, expression_rules_read(&rules, name), .look = -1};
    for (int look = 0; look < LOOK_EXPRESSION_COUNT && rig->look_at.exists; look++)
        added.look = strcmp(name, LOOK_EXPRESSIONS[look]) == 0 ? look : added.look;
    const cJSON *bind;
    cJSON_ArrayForEach(bind, json_member(expression, is_vrm0 ? "binds" : "morphTargetBinds"))
    {
        float weight = number_of(json_member(bind, "weight")) * (is_vrm0 ? 0.01F : 1);
        add_terms(morphs, &morphs->expressions_to_morphs, bind, index_in(bind, "index"),
                  (MorphTerm){.from = morphs->expressions.count, .weight = weight});
    }
    LIST_ADD(morphs->expressions) = added;
}

static void add_expressions(AvatarMorphs *morphs)
{
    const cJSON *extensions = json_member(morphs->rig->gltf.document, "extensions");
    const cJSON *vrm1 = json_member(extensions, "VRMC_vrm");
    vrm_visit_expressions(vrm1 != NULL ? vrm1 : json_member(extensions, "VRM"), add_expression, morphs);
    /* A VRM's player clears each morph that an expression binds. */
    for (size_t i = 0; i < morphs->expressions_to_morphs.count; i++)
        morphs->rest.items[morphs->expressions_to_morphs.items[i].to] = 0;
}

static void add_shape(AvatarMorphs *morphs, const cJSON *binds, size_t shape)
{
    const cJSON *bind;
    cJSON_ArrayForEach(bind, binds)
    {
        MorphTerm term = {.from = shape, .weight = number_of(json_member(bind, "weight"))};
        const char *name = cJSON_GetStringValue(json_member(bind, "expression"));
        if (name == NULL)
            add_terms(morphs, &morphs->shapes_to_morphs, bind, index_in(bind, "morph"), term);
        for (term.to = 0; name != NULL && term.to < morphs->expressions.count; term.to++)
            if (strcmp(morphs->expressions.items[term.to].name, name) == 0)
                LIST_ADD(morphs->shapes_to_expressions) = term;
    }
}

bool avatar_morphs_open(AvatarMorphs *morphs, AvatarRig *rig, const MotionTrack *motion)
{
    morphs->rig = rig;
    for (int node = 0; node < rig->gltf.nodes.count; node++) {
        add_node(morphs, &rig->gltf, node);
        if (morphs->rest.count > MOST_WEIGHTS)
            return problem_set(&rig->problem, 0, "its nodes together are past the limit of %d morphs", MOST_WEIGHTS);
    }
    add_expressions(morphs);
    const cJSON *shapes = json_member(rig->description, "shapes");
    for (int shape = 0; shape < motion->shape_count; shape++)
        add_shape(morphs, json_member(shapes, motion->shapes[shape]), (size_t)shape);
    morphs->weights = memory_zeroed(morphs->rest.count + 1, sizeof *morphs->weights);
    return morphs->shapes_to_morphs.count + morphs->expressions_to_morphs.count <= MOST_TERMS ||
           problem_set(&rig->problem, 0, "its shapes and expressions are past the limit of %d binds", MOST_TERMS);
}

void avatar_morphs_close(AvatarMorphs *morphs)
{
    free(morphs->nodes.items);
    free(morphs->rest.items);
    free(morphs->weights);
    free(morphs->expressions.items);
    free(morphs->shapes_to_morphs.items);
    free(morphs->shapes_to_expressions.items);
    free(morphs->expressions_to_morphs.items);
}

/* As VRM 1.0 specifies. An override of an expression's own kind is void. */
static void apply_overrides(VrmExpression *expressions, size_t count)
{
    static const uint8_t KINDS[] = {PROCEDURAL_MOUTH, PROCEDURAL_BLINK, PROCEDURAL_LOOK};
    float taken[COUNT_OF(KINDS)] = {0};
    for (size_t kind = 0; kind < COUNT_OF(KINDS); kind++) {
        for (size_t i = 0; i < count; i++) {
            const VrmExpression *each = &expressions[i];
            if (each->rules.kind != KINDS[kind] && each->weight > 0)
                taken[kind] += each->rules.blocks & KINDS[kind]   ? 1
                               : each->rules.blends & KINDS[kind] ? each->weight
                                                                  : 0;
        }
    }
    for (size_t kind = 0; kind < COUNT_OF(KINDS); kind++)
        for (size_t i = 0; i < count; i++)
            if (expressions[i].rules.kind == KINDS[kind] && taken[kind] > 0)
                expressions[i].weight *= expressions[i].rules.is_binary ? 0 : fmaxf(1 - taken[kind], 0);
}

static void set_expressions(AvatarMorphs *morphs, const WireFrame *frame)
{
    VrmExpression *expressions = morphs->expressions.items;
    float looks[LOOK_EXPRESSION_COUNT];
    look_at_weigh_expressions(&morphs->rig->look_at, &frame->pose, looks);
    for (size_t i = 0; i < morphs->expressions.count; i++)
        expressions[i].weight = 0;
    for (size_t i = 0; i < morphs->shapes_to_expressions.count; i++) {
        MorphTerm term = morphs->shapes_to_expressions.items[i];
        expressions[term.to].weight += term.weight * glm_clamp_zo(frame->weights[term.from]);
    }
    /* A look may pass 1, as it does in the viewer: some authors count on several times their morph. */
    for (size_t i = 0; i < morphs->expressions.count; i++) {
        float weight = expressions[i].look >= 0 ? looks[expressions[i].look] : glm_clamp_zo(expressions[i].weight);
        expressions[i].weight = expressions[i].rules.is_binary ? (float)(weight > 0.5F) : weight;
    }
    apply_overrides(expressions, morphs->expressions.count);
}

void avatar_morphs_set(AvatarMorphs *morphs, const WireFrame *frame)
{
    for (size_t i = 0; i < morphs->rest.count; i++)
        morphs->weights[i] = morphs->rest.items[i];
    set_expressions(morphs, frame);
    for (size_t i = 0; i < morphs->expressions_to_morphs.count; i++) {
        MorphTerm term = morphs->expressions_to_morphs.items[i];
        morphs->weights[term.to] += term.weight * morphs->expressions.items[term.from].weight;
    }
    for (size_t i = 0; i < morphs->shapes_to_morphs.count; i++) {
        MorphTerm term = morphs->shapes_to_morphs.items[i];
        morphs->weights[term.to] += term.weight * glm_clamp_zo(frame->weights[term.from]);
    }
}
