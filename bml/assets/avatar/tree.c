/* Mends a tree of nodes that is not a humanoid's: a Biped's thighs hang from its spine, and Rigify's limbs from
 * nothing. */
#include "bml/assets/avatar/study.h"

#include <string.h>

static bool is_under(const Study *study, int node, int ancestor)
{
    while (node != ancestor && node != NO_NODE)
        node = study->nodes[node].parent;
    return node != NO_NODE;
}

/* Only bones have a joint until the last pass. */
static int joint_over(const Study *study, int node)
{
    while (node != NO_NODE && study->nodes[node].joint == NO_JOINT)
        node = study->nodes[node].parent;
    return node != NO_NODE ? study->nodes[node].joint : NO_JOINT;
}

static bool hang_bones(Study *study)
{
    const int *bones = study->take.bones;
    for (int joint = JOINT_HIPS + 1; joint < JOINT_COUNT; joint++) {
        int above = study_joint_above(study, joint);
        if (!study_has(study, joint) || joint_over(study, study->nodes[bones[joint]].parent) == above)
            continue;
        if (is_under(study, bones[above], bones[joint]) || take_is_under(&study->take, bones[above], bones[joint]))
            return problem_set(study->problem, 0, "the bone for %s, \"%.64s\", hangs from that for %s, \"%.64s\"",
                               joint_name(above), study->take.nodes[bones[above]].name, joint_name(joint),
                               study->take.nodes[bones[joint]].name);
        study->nodes[bones[joint]].parent = bones[above];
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
static int nearest_joint(const Study *study, vec3s point)
{
    vec3s head = study_rest_place(study, JOINT_HEAD);
    vec3s crown = glms_vec3_muladds(glms_vec3_sub(head, study_rest_place(study, JOINT_HIPS)), 0.3F, head);
    float least = 0.6F * distance_to_bone(point, head, crown);
    int nearest = JOINT_HEAD;
    for (int joint = JOINT_HIPS + 1; joint < JOINT_COUNT; joint++) {
        int above = study_joint_above(study, joint);
        float distance = study_has(study, joint)
                             ? distance_to_bone(point, study_rest_place(study, above), study_rest_place(study, joint))
                             : INFINITY;
        if (distance < least) {
            least = distance;
            nearest = above;
        }
    }
    return nearest;
}

/* A bone that moves skin and hangs from no joint would be left behind. */
static void adopt_strays(Study *study)
{
    for (int node = 0; node < study->take.node_count; node++) {
        Node *stray = &study->nodes[node];
        if (stray->has_weights && joint_over(study, node) == NO_JOINT &&
            !is_under(study, study->take.bones[JOINT_HIPS], node))
            stray->parent = study->take.bones[nearest_joint(study, stray->world.position)];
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
static bool check_scales(Study *study)
{
    const char *uneven = NULL;
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        for (int node = study->take.bones[joint]; node != NO_NODE; node = study->take.nodes[node].parent) {
            const TakeNode *at = &study->take.nodes[node];
            if (glms_vec3_min(at->rest.scale) <= 0)
                return problem_set(study->problem, 0,
                                   "the node \"%.64s\" is mirrored or has no size; apply its scale, and export again",
                                   at->name);
            uneven = glms_vec3_max(at->rest.scale) > 1.05F * glms_vec3_min(at->rest.scale) ? at->name : uneven;
        }
    }
    if (uneven != NULL)
        study_note(study, "The node \"%s\" is scaled unevenly, so limbs will stretch as they turn.", uneven);
    return true;
}

bool study_tree(Study *study)
{
    Take *take = &study->take;
    for (int node = 0; node < take->node_count; node++) {
        study->nodes[node].parent = take->nodes[node].parent;
        study->nodes[node].joint = NO_JOINT;
    }
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (study_has(study, joint))
            study->nodes[take->bones[joint]].joint = joint;
    if (!check_scales(study) || !hang_bones(study))
        return false;
    adopt_strays(study);
    for (int node = 0; node < take->node_count; node++) {
        Node *each = &study->nodes[node];
        int parent = take->nodes[node].parent;
        each->joint = joint_over(study, node);
        /* A word in the name of the bone above is part of a prefix, and says nothing. */
        each->is_loose = each->joint != NO_JOINT && take->bones[each->joint] != node &&
                         ((parent != NO_NODE && study->nodes[parent].is_loose) ||
                          (names_loose_part(take->nodes[node].name) &&
                           !names_loose_part(take->nodes[take->bones[each->joint]].name)));
    }
    return true;
}
