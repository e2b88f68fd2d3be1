/* A half-body avatar has a head, a trunk and floating hands. It is lent the reference build's arms, which move as
 * anyone's do and are not seen, and renderers put each hand at its wrist. */
#include "bml/assets/avatar/analysis.h"

vec3s reference_place(const Skeleton *reference, int joint)
{
    vec3s place = GLMS_VEC3_ZERO_INIT;
    for (; joint >= 0; joint = joint_parent(joint))
        place = glms_vec3_add(place, skeleton_offset(reference, joint));
    return place;
}

/* From our axes to the file's. With no shoulders to go by, the eyes or the hands tell left from right. */
static mat3s half_body_axes(const Analysis *analysis)
{
    vec3s up = nearest_axis(
        glms_vec3_sub(analysis_rest_place(analysis, JOINT_HEAD), analysis_rest_place(analysis, JOINT_HIPS)));
    vec3s left = {{up.x == 0, 0, up.x != 0}};
    for (const int *joint = (const int[]){JOINT_HAND, JOINT_EYE, NO_JOINT}; *joint != NO_JOINT; joint++) {
        if (!analysis_has(analysis, *joint) || !analysis_has(analysis, joint_on(SIDE_RIGHT, *joint)))
            continue;
        vec3s across = glms_vec3_sub(analysis_rest_place(analysis, *joint),
                                     analysis_rest_place(analysis, joint_on(SIDE_RIGHT, *joint)));
        across = glms_vec3_sub(across, glms_vec3_scale(up, glms_vec3_dot(across, up)));
        left = glms_vec3_norm(across) > 0 ? nearest_axis(across) : left;
    }
    return (mat3s){.col = {left, up, glms_vec3_cross(left, up)}};
}

bool half_body_lends(const Analysis *analysis, int joint)
{
    return !analysis_has_arms(analysis) && left_twin_of(joint) >= JOINT_SHOULDER && left_twin_of(joint) <= JOINT_HAND;
}

/* The avatar's length between two joints at rest, over the reference build's. */
static float rest_scale(const Analysis *analysis, const Skeleton *reference, int from, int to)
{
    return glms_vec3_distance(analysis_rest_place(analysis, from), analysis_rest_place(analysis, to)) /
           glms_vec3_distance(reference_place(reference, from), reference_place(reference, to));
}

/* By its trunk, within what its hands make credible: with no legs under them, the hips may be anywhere. */
static float half_body_scale(const Analysis *analysis, const Skeleton *reference)
{
    float trunk = rest_scale(analysis, reference, JOINT_HIPS, JOINT_HEAD);
    float hand = analysis_has(analysis, JOINT_MIDDLE) ? rest_scale(analysis, reference, JOINT_HAND, JOINT_MIDDLE) : 0;
    return hand > 0 ? glm_clamp(trunk, 0.6F * hand, 1.3F * hand) : trunk;
}

vec3s half_body_offset(const Analysis *analysis, const Skeleton *reference, int joint)
{
    return glms_vec3_scale(glms_vec3_sub(reference_place(reference, joint), reference_place(reference, JOINT_HEAD)),
                           half_body_scale(analysis, reference));
}

vec3s half_body_rest_place(const Analysis *analysis, const Skeleton *reference, int joint)
{
    if (left_twin_of(joint) < JOINT_SHOULDER)
        return analysis_rest_place(analysis, joint);
    int hand = joint_on(joint_side(joint), JOINT_HAND), lent = joint < hand ? joint : hand;
    vec3s place = glms_vec3_add(analysis_rest_place(analysis, JOINT_HEAD),
                                glms_mat3_mulv(half_body_axes(analysis), half_body_offset(analysis, reference, lent)));
    return joint > hand ? glms_vec3_add(place, glms_vec3_sub(analysis_rest_place(analysis, joint),
                                                             analysis_rest_place(analysis, hand)))
                        : place;
}

/* To its middle finger, or else to the middle of its skin. Zero if neither tells. */
static vec3s hand_direction(const Analysis *analysis, const Skeleton *reference, Side side)
{
    int hand = joint_on(side, JOINT_HAND), middle = joint_on(side, JOINT_MIDDLE);
    vec3s wrist = analysis_rest_place(analysis, hand), sum = GLMS_VEC3_ZERO_INIT;
    if (analysis_has(analysis, middle))
        return direction_of(glms_vec3_sub(analysis_rest_place(analysis, middle), wrist));
    float count = 0;
    for (size_t i = 0; i < analysis->vertices.count; i++) {
        const Vertex *vertex = &analysis->vertices.items[i];
        if (analysis->nodes[vertex->node].joint == hand) {
            sum = glms_vec3_add(sum, glms_vec3_sub(vertex->position, wrist));
            count++;
        }
    }
    return glms_vec3_norm(sum) > 0.03F * half_body_scale(analysis, reference) * count ? direction_of(sum)
                                                                                      : GLMS_VEC3_ZERO;
}

versors half_body_hand_turn(const Analysis *analysis, const Skeleton *reference, Side side)
{
    int index = joint_on(side, JOINT_INDEX), little = joint_on(side, JOINT_LITTLE);
    mat3s axes = half_body_axes(analysis);
    vec3s along = hand_direction(analysis, reference, side),
          out = glms_vec3_scale(axes.col[0], side == SIDE_LEFT ? 1 : -1);
    if (glms_vec3_norm(along) == 0)
        return glms_quat_identity();
    versors turn = glms_quat_normalize(glms_quat_from_vecs(along, out));
    if (!analysis_has(analysis, index) || !analysis_has(analysis, little))
        return turn;
    vec3s across = rotation_apply(
        turn, glms_vec3_sub(analysis_rest_place(analysis, index), analysis_rest_place(analysis, little)));
    float roll = atan2f(glms_vec3_dot(across, axes.col[1]), glms_vec3_dot(across, axes.col[2]));
    return glms_quat_mul(glms_quatv(roll, axes.col[0]), turn);
}

void half_body_place_hips(Analysis *analysis, const Skeleton *reference)
{
    vec3s node = analysis->joints[JOINT_HIPS];
    if (half_body_scale(analysis, reference) != rest_scale(analysis, reference, JOINT_HIPS, JOINT_HEAD))
        analysis->joints[JOINT_HIPS] =
            glms_vec3_add(analysis->joints[JOINT_HEAD], half_body_offset(analysis, reference, JOINT_HIPS));
    analysis->hips_node = glms_vec3_sub(node, analysis->joints[JOINT_HIPS]);
}
