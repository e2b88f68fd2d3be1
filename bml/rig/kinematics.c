#include "bml/math/lanes.h"
#include "bml/rig/rig.h"

void pose_place(const Skeleton *skeleton, const Pose *pose, int count, Placement *joints)
{
    joints[JOINT_HIPS] = (Placement){pose_rotation(pose, JOINT_HIPS), {{pose->root[0], pose->root[1], pose->root[2]}}};
    for (int joint = JOINT_HIPS + 1; joint < count; joint++)
        joints[joint] =
            placement_child(joints[joint_parent(joint)], skeleton_offset(skeleton, joint), pose_rotation(pose, joint));
}

static vec3s unit_or(vec3s vector, vec3s fallback)
{
    float length = glms_vec3_norm(vector);
    return length > 1e-6F ? glms_vec3_scale(vector, 1 / length) : fallback;
}

static vec3s any_perpendicular(vec3s unit)
{
    vec3s other = fabsf(unit.x) < 0.7F ? (vec3s){{1, 0, 0}} : (vec3s){{0, 1, 0}};
    return glms_vec3_normalize(glms_vec3_cross(unit, other));
}

/* The rotation that takes X to `x` and Y to `y`. */
static versors rotation_of_axes(vec3s x, vec3s y)
{
    return glms_mat3_quat((mat3s){.col = {x, y, glms_vec3_cross(x, y)}});
}

LimbPose limb_solve(const Limb *limb, vec3s target, vec3s pole)
{
    float upper = limb->upper, lower = limb->lower;
    float cosine = (glms_vec3_norm2(target) - upper * upper - lower * lower) / (2 * upper * lower);
    float bend = glm_clamp(arc_cosine(cosine), limb->least_bend, limb->most_bend);

    vec3s toward = unit_or(target, limb->along);
    vec3s hinge = glms_vec3_sub(pole, glms_vec3_scale(toward, glms_vec3_dot(pole, toward)));
    hinge = glms_vec3_norm2(hinge) > 1e-10F ? glms_vec3_normalize(hinge) : any_perpendicular(toward);

    versors half = rotation_by(bend, 0, 0);
    float ahead = upper + lower * (1 - 2 * half.x * half.x), aside = lower * 2 * half.x * half.w;
    vec3s along = glms_vec3_normalize(glms_vec3_add(glms_vec3_scale(toward, ahead), glms_vec3_scale(hinge, aside)));
    vec3s folds = glms_vec3_normalize(glms_vec3_sub(glms_vec3_scale(toward, aside), glms_vec3_scale(hinge, ahead)));
    versors straight = rotation_of_axes(limb->along, limb->folds);
    return (LimbPose){glms_quat_mul(rotation_of_axes(along, folds), rotation_inverse(straight)), bend};
}
