#include "bml/body/blend/emotes.h"

versors turned_within_limits(const float *turn, int joint, versors rotation)
{
    versors added = rotation_by(within(turn[0], 2), within(turn[1], 2), within(turn[2], 2));
    return joint_limit(joint, glms_quat_mul(rotation, added));
}

/* Emotes seldom turn more than the head. */
LANE_INLINE bool turns_any(const vec3 *turns, int first, int last)
{
    const float *all = (const float *)turns;
    int end = 3 * (last + 1);
    IntLanes bits = (IntLanes)lanes_load(all + end - LANES);
#pragma GCC unroll 16
    for (int i = 3 * first; i + LANES < end; i += LANES)
        bits |= (IntLanes)lanes_load(all + i);
    return lanes_where(bits != 0) != 0;
}

/* At least two joints. */
LANE_INLINE void turn_by_emotes(const Inputs *in, int first, int last, Pose *pose)
{
    if (in->moment.turns == NULL || !turns_any(in->moment.turns, first, last))
        return;
    for (int joint = first; joint <= last; joint++)
        pose_set_rotation(pose, joint, turned_by_emotes(in, joint, pose_rotation(pose, joint)));
}

void turn_legs_by_emotes(const Inputs *in, Pose *pose)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        turn_by_emotes(in, joint_on(side, JOINT_UPPER_LEG), joint_on(side, JOINT_TOES), pose);
}

void turn_limbs_by_emotes(const Inputs *in, Pose *pose)
{
    turn_by_emotes(in, JOINT_JAW, JOINT_EYE, pose);
    turn_by_emotes(in, JOINT_SHOULDER, joint_on(SIDE_RIGHT, JOINT_EYE), pose);
    turn_by_emotes(in, joint_on(SIDE_RIGHT, JOINT_SHOULDER), JOINT_COUNT - 1, pose);
}
