/* Stands the avatar as our rig stands: in the T-pose, facing +Z, in metres, with its soles on the floor. */
#include "bml/assets/avatar/analysis.h"

#include <stdlib.h>

/* A file whose height is outside these is not in metres. */
static const float LEAST_CREDIBLE = 0.25F, MOST_CREDIBLE = 4.5F;

/* The fit is shown the joints alone, with no rotations, so a bone's roll cannot matter. */
static void find_bends(Analysis *analysis, const Skeleton *reference)
{
    TakeNode nodes[JOINT_COUNT];
    vec3s places[JOINT_COUNT];
    Take bare = {.nodes = nodes};
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        int node = bare.bones[joint] =
            analysis_has(analysis, joint) || half_body_lends(analysis, joint) ? bare.node_count++ : NO_NODE;
        if (node == NO_NODE)
            continue;
        int above = joint_parent(joint);
        while (above >= 0 && bare.bones[above] == NO_NODE)
            above = joint_parent(above);
        places[joint] = analysis_has_arms(analysis) ? analysis_rest_place(analysis, joint)
                                                    : half_body_rest_place(analysis, reference, joint);
        vec3s offset = glms_vec3_sub(places[joint], above >= 0 ? places[above] : GLMS_VEC3_ZERO);
        nodes[node] = (TakeNode){.name = "",
                                 .parent = above >= 0 ? bare.bones[above] : NO_NODE,
                                 .rest = {offset, GLMS_VEC3_ONE_INIT, GLMS_QUAT_IDENTITY_INIT}};
        if (left_twin_of(joint) == JOINT_HAND && analysis_has(analysis, joint) && !analysis_has_arms(analysis))
            nodes[node].rest.rotation = half_body_hand_turn(analysis, reference, joint_side(joint));
    }
    RigFit fit;
    take_fit(&bare, reference, &fit);
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (analysis_has(analysis, joint))
            analysis->bends[joint] = glms_quat_normalize(rotation_inverse(fit.undo[joint]));
    analysis->turn = analysis->bends[JOINT_HIPS];
}

/* The fit cannot tell where a finger's last bone points; the node that marks its tip does. */
static void straighten_fingertips(Analysis *analysis, const Skeleton *reference)
{
    for (int node = 0; node < analysis->take.node_count; node++) {
        int joint = analysis->nodes[node].joint, left = left_twin_of(joint);
        if (left < JOINT_THUMB || (left - JOINT_THUMB) % 3 != 2 ||
            analysis->nodes[node].parent != analysis->take.bones[joint])
            continue;
        vec3s tip = glms_vec3_sub(analysis->nodes[node].world.position, analysis_rest_place(analysis, joint));
        vec3s points = direction_of(rotation_apply(analysis->bends[joint], tip));
        vec3s wanted = direction_of(skeleton_offset(reference, joint));
        if (glms_vec3_dot(points, wanted) > 0.7F)
            analysis->bends[joint] = glms_quat_normalize(
                glms_quat_mul(glms_quat_normalize(glms_quat_from_vecs(points, wanted)), analysis->bends[joint]));
    }
}

static vec3s bent_place(const Analysis *analysis, int joint, vec3s point)
{
    if (joint == NO_JOINT)
        return rotation_apply(analysis->turn, point);
    vec3s from_joint = glms_vec3_sub(point, analysis_rest_place(analysis, joint));
    return glms_vec3_add(analysis->joints[joint], rotation_apply(analysis->bends[joint], from_joint));
}

static void bend(Analysis *analysis, const Skeleton *reference)
{
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (half_body_lends(analysis, joint))
            analysis->joints[joint] =
                glms_vec3_add(analysis->joints[JOINT_HEAD], half_body_offset(analysis, reference, joint));
        else if (analysis_has(analysis, joint))
            analysis->joints[joint] =
                bent_place(analysis, analysis_joint_above(analysis, joint), analysis_rest_place(analysis, joint));
    for (size_t i = 0; i < analysis->vertices.count; i++) {
        Vertex *vertex = &analysis->vertices.items[i];
        vertex->position = bent_place(analysis, analysis->nodes[vertex->node].joint, vertex->position);
    }
}

/* The avatar's length between two joints, over the reference build's. */
static float scale_between(const Analysis *analysis, const Skeleton *reference, int from, int to)
{
    return glms_vec3_distance(analysis->joints[from], analysis->joints[to]) /
           glms_vec3_distance(reference_place(reference, from), reference_place(reference, to));
}

/* By the middle finger as far as it has bones; a hand without is sized by its arm. */
static float hand_scale(const Analysis *analysis, const Skeleton *reference)
{
    for (int finger = JOINT_MIDDLE; finger >= JOINT_INDEX; finger -= 3)
        for (int joint = finger + 2; joint >= finger; joint--)
            if (analysis_has(analysis, joint))
                return scale_between(analysis, reference, JOINT_HAND, joint);
    return scale_between(analysis, reference, JOINT_UPPER_ARM, JOINT_HAND);
}

/* The next joint down the same chain that the avatar has, or NO_JOINT. The head and the hands end a chain. */
static int next_present(const Analysis *analysis, int joint)
{
    int next = joint + 1;
    while (next < JOINT_COUNT && joint_parent(next) == next - 1 && !analysis_has(analysis, next))
        next++;
    return next < JOINT_COUNT && joint_parent(next) == next - 1 ? next : NO_JOINT;
}

static void place_missing_joints(Analysis *analysis, const Skeleton *reference)
{
    float trunk = scale_between(analysis, reference, JOINT_HIPS, JOINT_HEAD), hand = hand_scale(analysis, reference);
    float leg =
        analysis_has(analysis, JOINT_FOOT) ? scale_between(analysis, reference, JOINT_UPPER_LEG, JOINT_FOOT) : trunk;
    for (int joint = JOINT_HIPS + 1; joint < JOINT_COUNT; joint++) {
        if (analysis_has(analysis, joint) || half_body_lends(analysis, joint))
            continue;
        int left = left_twin_of(joint);
        int next = next_present(analysis, joint);
        float scale = left >= JOINT_THUMB ? hand : left >= JOINT_UPPER_LEG ? leg : trunk;
        if (left <= JOINT_UPPER_CHEST && !analysis_has(analysis, JOINT_UPPER_CHEST))
            analysis->joints[joint] = analysis->joints[JOINT_HIPS];
        else if (next != NO_JOINT)
            analysis->joints[joint] = analysis->joints[next];
        else
            analysis->joints[joint] =
                glms_vec3_muladds(skeleton_offset(reference, joint), scale, analysis->joints[joint_parent(joint)]);
    }
    analysis->physique.hand_scale = hand;
}

/* In some rigs the node that carries both legs lies on the floor. The body must still turn about its pelvis. */
static void place_hips(Analysis *analysis)
{
    vec3s *joints = analysis->joints, node = joints[JOINT_HIPS];
    vec3s between = glms_vec3_center(joints[JOINT_UPPER_LEG], joints[joint_on(SIDE_RIGHT, JOINT_UPPER_LEG)]);
    float leg = glms_vec3_distance(joints[JOINT_UPPER_LEG], joints[JOINT_FOOT]);
    if (glms_vec3_distance(node, between) > 0.4F * leg && node.y < joints[JOINT_UPPER_LEG].y)
        joints[JOINT_HIPS] = between;
    analysis->hips_node = glms_vec3_add(analysis->hips_node, glms_vec3_sub(node, joints[JOINT_HIPS]));
}

static void find_floor_and_crown(const Analysis *analysis, float *floor, float *crown)
{
    const vec3s *joints = analysis->joints;
    float leg = joints[JOINT_UPPER_LEG].y - joints[JOINT_FOOT].y, trunk = joints[JOINT_HEAD].y - joints[JOINT_HIPS].y;
    float lowest = INFINITY, highest = -INFINITY;
    for (size_t i = 0; i < analysis->vertices.count; i++) {
        const Vertex *vertex = &analysis->vertices.items[i];
        const Node *node = &analysis->nodes[vertex->node];
        if (node->joint >= JOINT_LOWER_LEG && node->joint <= JOINT_TOES && !node->is_loose)
            lowest = fminf(lowest, vertex->position.y);
        if (node->joint == JOINT_HEAD)
            highest = fmaxf(highest, vertex->position.y);
    }
    *floor = lowest < joints[JOINT_FOOT].y ? lowest : joints[JOINT_FOOT].y - 0.093F * leg;
    *crown = highest > joints[JOINT_HEAD].y ? highest : joints[JOINT_HEAD].y + 0.43F * trunk;
}

/* In metres. Exporters write centimetres and millimetres, and apply a factor of 0.01 twice or not at all. */
static float true_height(Analysis *analysis, float height)
{
    static const float UNITS[] = {1, 0.01F, 100, 0.001F, 1000, 0.0001F, 10000};
    float given = 0;
    if (json_float(analysis->map, "height", SHORTEST_AVATAR, TALLEST_AVATAR, &given) && given > 0)
        return given;
    float metres = REFERENCE_BUILD.height;
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (height * UNITS[i] >= LEAST_CREDIBLE && height * UNITS[i] <= MOST_CREDIBLE)
            metres = glm_clamp(height * UNITS[i], SHORTEST_AVATAR, TALLEST_AVATAR);
    if (metres != height)
        analysis_note(analysis, "It is %.3g units tall, and is shown at %.2f m; a map file can give its \"height\".",
                      height, metres);
    return metres;
}

static void move_into_our_space(Analysis *analysis, float floor)
{
    vec3s hips = analysis->joints[JOINT_HIPS];
    analysis->shift = glms_vec3_scale((vec3s){{hips.x, floor, hips.z}}, -analysis->scale);
    analysis->hips_node = glms_vec3_scale(analysis->hips_node, analysis->scale);
    analysis->physique.hand_scale = glm_clamp(analysis->physique.hand_scale * analysis->scale, 0.05F, 5);
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        analysis->joints[joint] = glms_vec3_muladds(analysis->joints[joint], analysis->scale, analysis->shift);
    for (size_t i = 0; i < analysis->vertices.count; i++)
        analysis->vertices.items[i].position =
            glms_vec3_muladds(analysis->vertices.items[i].position, analysis->scale, analysis->shift);
}

bool analysis_stance(Analysis *analysis)
{
    Skeleton reference;
    skeleton_build(&reference, REFERENCE_BUILD);
    find_bends(analysis, &reference);
    straighten_fingertips(analysis, &reference);
    bend(analysis, &reference);
    if (!analysis_has_arms(analysis) && !analysis_has(analysis, JOINT_FOOT))
        half_body_place_hips(analysis, &reference);
    place_missing_joints(analysis, &reference);
    place_hips(analysis);
    float floor, crown;
    find_floor_and_crown(analysis, &floor, &crown);
    if (!(crown - floor > 1e-6F && crown - floor < LARGEST_VALUE))
        return problem_set(analysis->problem, 0, "the skeleton has no height: its head is not above its feet");
    analysis->physique.height = true_height(analysis, crown - floor);
    analysis->scale = analysis->physique.height / (crown - floor);
    move_into_our_space(analysis, floor);
    return true;
}

versors analysis_rotation(const Analysis *analysis, int node)
{
    if (node == NO_NODE)
        return analysis->turn;
    const Node *known = &analysis->nodes[node];
    versors bend = known->joint != NO_JOINT ? analysis->bends[known->joint] : analysis->turn;
    return glms_quat_normalize(glms_quat_mul(bend, known->world.rotation));
}
