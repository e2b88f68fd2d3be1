#include "bml/body/blend/emotes.h"

versors turned_within_limits(const float *turn, int joint, versors rotation)
{
    versors added = rotation_by(within(turn[0], 2), within(turn[1], 2), within(turn[2], 2));
    return joint_limit(joint, glms_quat_mul(rotation, added));
}

/* A bit for each of the joints on the left, and for each of their twins. */
static uint64_t on_both_sides(int first, int last)
{
    uint64_t joints = ((uint64_t)2 << (last - first)) - 1;
    return joints << first | joints << joint_on(SIDE_RIGHT, first);
}

static void turn_by_emotes(const Inputs *in, uint64_t joints, Pose *pose)
{
    for (joints &= in->moment.turned; joints != 0; joints &= joints - 1) {
        int joint = __builtin_ctzll(joints);
        pose_set_rotation(pose, joint, turned_by_emotes(in, joint, pose_rotation(pose, joint)));
    }
}

void turn_legs_by_emotes(const Inputs *in, Pose *pose)
{
    turn_by_emotes(in, on_both_sides(JOINT_UPPER_LEG, JOINT_TOES), pose);
}

void turn_limbs_by_emotes(const Inputs *in, Pose *pose)
{
    uint64_t arms = on_both_sides(JOINT_SHOULDER, JOINT_SHOULDER + ARM_JOINTS - 1);
    turn_by_emotes(in, 1U << JOINT_JAW | on_both_sides(JOINT_EYE, JOINT_EYE) | arms, pose);
}
