#include "bml/rig/rig.h"

/* Degrees about X, Y and Z on the left side: a twist about the bone's own axis, and a swing about the other two. */
typedef struct {
    int axis;
    float low[3], high[3];
} Range;

static Range range_of(int left_joint)
{
    switch (left_joint) {
    case JOINT_SPINE:
    case JOINT_CHEST:
    case JOINT_UPPER_CHEST:
        return (Range){1, {-25, -35, -20}, {40, 35, 20}};
    case JOINT_NECK:
    case JOINT_HEAD:
        return (Range){1, {-30, -45, -22}, {30, 45, 22}};
    case JOINT_JAW:
        return (Range){2, {-2, -10, -5}, {35, 10, 5}};
    case JOINT_EYE:
        return (Range){2, {-34, -42, -3}, {34, 42, 3}};
    case JOINT_UPPER_LEG:
        return (Range){1, {-150, -70, -45}, {50, 70, 70}};
    case JOINT_LOWER_LEG:
        return (Range){1, {0, -15, -3}, {155, 15, 3}};
    case JOINT_FOOT:
    case JOINT_TOES:
        return (Range){2, {-65, -45, -35}, {65, 45, 35}};
    case JOINT_SHOULDER:
        return (Range){0, {-15, -35, -15}, {15, 25, 45}};
    case JOINT_LOWER_ARM:
        return (Range){0, {-70, -155, -3}, {70, 0, 3}};
    case JOINT_HAND:
        return (Range){0, {-70, -40, -78}, {70, 40, 78}};
    default:
        return left_joint < JOINT_INDEX ? (Range){0, {-100, -70, -70}, {100, 80, 70}}
                                        : (Range){0, {-25, -35, -110}, {25, 35, 35}};
    }
}

/* Neither the swing nor the twist is larger than the whole turn, which is less than twice the tangent of its half. */
static bool is_well_within(const Range *range, versors q)
{
    float least = INFINITY;
    for (int axis = 0; axis < 3; axis++)
        least = glm_min(least, glm_min(-range->low[axis], range->high[axis]));
    return q.x * q.x + q.y * q.y + q.z * q.z < glm_pow2(glm_rad(least) / 2 * q.w);
}

versors joint_limit(int joint, versors rotation)
{
    Side side = joint_side(joint);
    int left_joint = left_twin_of(joint);
    if (left_joint == JOINT_HIPS || left_joint == JOINT_UPPER_ARM)
        return rotation;

    Range range = range_of(left_joint);
    if (is_well_within(&range, rotation))
        return rotation;
    versors left = rotation_on(side, rotation), twist = {{0, 0, 0, left.w}};
    twist.raw[range.axis] = left.raw[range.axis];
    twist = glms_quat_normalize(twist);
    vec3s swing = rotation_vector(glms_quat_mul(left, rotation_inverse(twist))), roll = rotation_vector(twist);
    for (int axis = 0; axis < 3; axis++) {
        float *angle = axis == range.axis ? &roll.raw[axis] : &swing.raw[axis];
        *angle = glm_clamp(*angle, glm_rad(range.low[axis]), glm_rad(range.high[axis]));
    }
    versors limited = glms_quat_mul(rotation_by(swing.x, swing.y, swing.z), rotation_by(roll.x, roll.y, roll.z));
    return rotation_on(side, limited);
}
