/* glTF does not say where a last bone ends, and a BVH's End Site may be zero. A limb needs that end. */
#include "bml/assets/clip/take.h"

#include <string.h>

enum { LIMBS = 4 };

static bool is_lower_bone(const Take *take, int node)
{
    int parent = take->nodes[node].parent;
    if (parent == NO_NODE)
        return false;
    BoneName name = bone_name_read(take->nodes[node].name);
    BoneWord above = bone_name_read(take->nodes[parent].name).word;
    return (above == WORD_UPPER_ARM && name.word == WORD_LOWER_ARM) ||
           (above == WORD_UPPER_LEG && (name.word == WORD_LOWER_LEG || (name.word == WORD_NONE && name.is_leg)));
}

/* It lies along the same axis as the bone above, unless the limb would then rest folded. */
static vec3s tip_offset(Transform lower)
{
    vec3s straight = rotation_apply(rotation_inverse(lower.rotation), lower.position);
    return angle_between(straight, lower.position) < glm_rad(60) ? lower.position : straight;
}

void take_add_tips(Take *take)
{
    int count = take->node_count;
    bool *has_child = arena_alloc(&take->arena, (size_t)count, sizeof *has_child);
    TakeNode *nodes = arena_alloc(&take->arena, (size_t)count + LIMBS, sizeof *nodes);
    for (int i = 0; i < count; i++) {
        TakeNode *node = memcpy(&nodes[i], &take->nodes[i], sizeof *node);
        if (node->parent == NO_NODE)
            continue;
        has_child[node->parent] = true;
        if (node->is_tip && glms_vec3_norm(node->rest.position) == 0 && is_lower_bone(take, node->parent))
            node->rest.position = tip_offset(nodes[node->parent].rest);
    }
    take->nodes = nodes;
    for (int i = 0; i < count && take->node_count < count + LIMBS; i++) {
        if (has_child[i] || !is_lower_bone(take, i))
            continue;
        Transform rest = {tip_offset(nodes[i].rest), GLMS_VEC3_ONE_INIT, GLMS_QUAT_IDENTITY_INIT};
        nodes[take->node_count++] = (TakeNode){.name = "Site", .parent = i, .is_tip = true, .rest = rest};
    }
}
