/* Mends a tree of nodes that is not a humanoid's: a Biped's thighs hang from its spine, and Rigify's limbs from
 * nothing. */
#include "bml/assets/avatar/analysis.h"

#include <string.h>

static bool is_under(const Analysis *analysis, int node, int ancestor)
{
    while (node != ancestor && node != NO_NODE)
        node = analysis->nodes[node].parent;
    return node != NO_NODE;
}

/* Only bones have a joint until the last pass. */
static int joint_over(const Analysis *analysis, int node)
{
    while (node != NO_NODE && analysis->nodes[node].joint == NO_JOINT)
        node = analysis->nodes[node].parent;
    return node != NO_NODE ? analysis->nodes[node].joint : NO_JOINT;
}

static bool hang_bones(Analysis *analysis)
{
    const int *bones = analysis->take.bones;
    for (int joint = JOINT_HIPS + 1; joint < JOINT_COUNT; joint++) {
        int above = analysis_joint_above(analysis, joint);
        if (!analysis_has(analysis, joint) || joint_over(analysis, analysis->nodes[bones[joint]].parent) == above)
            continue;
        if (is_under(analysis, bones[above], bones[joint]) ||
            take_is_under(&analysis->take, bones[above], bones[joint]))
            return problem_set(analysis->problem, 0, "the bone for %s, \"%.64s\", hangs from that for %s, \"%.64s\"",
                               joint_name(above), analysis->take.nodes[bones[above]].name, joint_name(joint),
                               analysis->take.nodes[bones[joint]].name);
        analysis->nodes[bones[joint]].parent = bones[above];
    }
    return true;
}

static float distance_to_bone(vec3s point, vec3s from, vec3s to)
{
    vec3s along = glms_vec3_sub(to, from);
    float share = glms_vec3_dot(glms_vec3_sub(point, from), along) / (glms_vec3_norm2(along) + 1e-20F);
    return glms_vec3_distance(point, glms_vec3_muladds(along, glm_clamp_zo(share), from));
}

/* The bones of a face lie well away from the head joint, and a chin is nearer to the neck. */
static int nearest_joint(const Analysis *analysis, vec3s point)
{
    vec3s head = analysis_rest_place(analysis, JOINT_HEAD);
    vec3s crown = glms_vec3_muladds(glms_vec3_sub(head, analysis_rest_place(analysis, JOINT_HIPS)), 0.3F, head);
    float least = 0.6F * distance_to_bone(point, head, crown);
    int nearest = JOINT_HEAD;
    for (int joint = JOINT_HIPS + 1; joint < JOINT_COUNT; joint++) {
        int above = analysis_joint_above(analysis, joint);
        float distance = analysis_has(analysis, joint) ? distance_to_bone(point, analysis_rest_place(analysis, above),
                                                                          analysis_rest_place(analysis, joint))
                                                       : INFINITY;
        if (distance < least) {
            least = distance;
            nearest = above;
        }
    }
    return nearest;
}

/* A bone that moves skin and hangs from no joint would be left behind. */
static void adopt_strays(Analysis *analysis)
{
    for (int node = 0; node < analysis->take.node_count; node++) {
        Node *stray = &analysis->nodes[node];
        if (stray->has_weights && joint_over(analysis, node) == NO_JOINT &&
            !is_under(analysis, analysis->take.bones[JOINT_HIPS], node))
            stray->parent = analysis->take.bones[nearest_joint(analysis, stray->world.position)];
    }
}

static bool names_loose_part(const char *name)
{
    static const char *const WORDS[] = {"hair", "tail", "ribbon", "skirt", "cape", "cloak", "wing", "_sec_", "髪"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (strcasestr(name, WORDS[i]) != NULL)
            return true;
    return false;
}

/* Rotations can be carried through a node only if it scales all three axes alike. */
static bool check_scales(Analysis *analysis)
{
    const char *uneven = NULL;
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        for (int node = analysis->take.bones[joint]; node != NO_NODE; node = analysis->take.nodes[node].parent) {
            const TakeNode *at = &analysis->take.nodes[node];
            if (glms_vec3_min(at->rest.scale) <= 0)
                return problem_set(analysis->problem, 0,
                                   "the node \"%.64s\" is mirrored or has no size; apply its scale, and export again",
                                   at->name);
            uneven = glms_vec3_max(at->rest.scale) > 1.05F * glms_vec3_min(at->rest.scale) ? at->name : uneven;
        }
    }
    if (uneven != NULL)
        analysis_note(analysis, "The node \"%s\" is scaled unevenly, so limbs will stretch as they turn.", uneven);
    return true;
}

bool analysis_tree(Analysis *analysis)
{
    Take *take = &analysis->take;
    for (int node = 0; node < take->node_count; node++) {
        analysis->nodes[node].parent = take->nodes[node].parent;
        analysis->nodes[node].joint = NO_JOINT;
    }
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (analysis_has(analysis, joint))
            analysis->nodes[take->bones[joint]].joint = joint;
    if (!check_scales(analysis) || !hang_bones(analysis))
        return false;
    adopt_strays(analysis);
    for (int node = 0; node < take->node_count; node++) {
        Node *each = &analysis->nodes[node];
        int parent = take->nodes[node].parent;
        each->joint = joint_over(analysis, node);
        /* A word in the name of the bone above is part of a prefix, and says nothing. */
        each->is_loose = each->joint != NO_JOINT && take->bones[each->joint] != node &&
                         ((parent != NO_NODE && analysis->nodes[parent].is_loose) ||
                          (names_loose_part(take->nodes[node].name) &&
                           !names_loose_part(take->nodes[take->bones[each->joint]].name)));
    }
    return true;
}
