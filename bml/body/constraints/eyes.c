#include "bml/body/constraints/eyes.h"

#include "bml/math/hot.h"

#include <string.h>

/* A change of the eyes' goal in one step that counts as a shift of gaze. */
static const float SHIFT = 2 * DEGREES;

/* The direction in the head, after one step of a saccade. It aims no further than the eyes can turn. */
static vec3s move_eyes(Saccade *saccade, const Inputs *in, Placed *placed, BodyEyes *eyes)
{
    const GazeLayer *gaze = &in->layers.gaze;
    if (gaze->snaps)
        placed->sight = gaze->goal;
    /* An animation may have put the eyes elsewhere than the gaze assumed. */
    vec3s goal = in->layers.animation.active ? glms_vec3_normalize(glms_vec3_sub(gaze->focus, placed->eyes.position))
                                             : gaze->goal;
    Points in_head = rotations_apply(rotations_of(rotation_inverse(placed->eyes.rotation)),
                                     points_gather(placed->sight, placed->sight, goal, goal));
    IntLanes is_yaw = {-1, 0, -1, 0};
    Lanes level = lanes_sqrt(in_head.x * in_head.x + in_head.z * in_head.z);
    Lanes angles = lanes_atan2(lanes_select(is_yaw, in_head.x, in_head.y), lanes_select(is_yaw, in_head.z, level));
    float range = in->config->gaze.eye_range, yaw = angles[0], pitch = angles[1];
    float goal_yaw = angle_near(angles[2], within(gaze->turn.lead[GAZE_HEAD_YAW], 0.6F)), goal_pitch = angles[3];
    float across = within(goal_yaw, range) - yaw, up = within(goal_pitch, 0.8F * range) - pitch;
    float left = sqrtf(across * across + up * up);
    float whole = sqrtf(glm_pow2(goal_yaw - yaw) + glm_pow2(goal_pitch - pitch));

    eyes->shift = left > SHIFT && !saccade->under_way ? whole : 0;
    saccade->under_way = whole > SHIFT;
    float share = left > SACCADE_SPEED * TICK ? SACCADE_SPEED * TICK / left : 1;
    placed->eyes_off = whole - left * share;
    placed->eyes_moving = share < 1;
    vec3s line = direction_toward(within(yaw + across * share, range), within(pitch + up * share, 0.8F * range));
    placed->sight = rotation_apply(placed->eyes.rotation, line);
    return line;
}

HOT void eyes_aim(Saccade *saccade, const Inputs *in, Placed *placed, Pose *pose, BodyEyes *eyes)
{
    vec3s line = move_eyes(saccade, in, placed, eyes);
    float apart = in->figure->skeleton.offsets[JOINT_EYE][0] * in->layers.gaze.nearness.value;
    float drive = drive_of(in, DRIVER_GAZE);
    eyes->shift *= drive;
    Lanes angles = angles_of(xyz(line.x - apart, line.y, line.z), xyz(line.x + apart, line.y, line.z));
    angles = lanes_within(angles, (Lanes){43, 90, 43, 90} * DEGREES) * drive;
    Halves halves = halves_of(angles);
#pragma GCC unroll 2
    for (int side = 0; side < SIDE_COUNT; side++) {
        eyes->yaw[side] = angles[2 * side];
        eyes->pitch[side] = angles[2 * side + 1];
        pose_set_rotation(pose, joint_on(side, JOINT_EYE), rotation_from_halves(halves, 2 * side));
    }
    eyes->target = in->layers.gaze.target;
    memcpy(eyes->position, placed->eyes.position.raw, sizeof eyes->position);
}
