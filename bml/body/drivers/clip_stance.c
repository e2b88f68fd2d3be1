#include "bml/body/drivers/clip_stance.h"

#include "bml/math/lanes.h"

/* The part of the change that each step takes, so that the two overlap a little. */
static const float STEP = 0.6F;

/* The part of a step in which the foot travels, so that it comes down on the spot. */
static const float TRAVEL = 0.85F;

/* Radians that the thigh comes forward in a full step, and the hip heights of travel that need one. */
static const float LIFT = 0.3F, FULL_STEP = 0.04F;

static void pitch_by(Pose *pose, int joint, float angle)
{
    pose_set_rotation(pose, joint, glms_quat_mul(pose_rotation(pose, joint), rotation_by(angle, 0, 0)));
}

/* By the clip's two ends, so that it stays the same while the clip plays. */
static float need_of_steps(const Skeleton *skeleton, const Clip *clip)
{
    float farthest = 0;
    for (int end = 0; end < 2; end++) {
        Placement joints[JOINT_COUNT];
        Pose pose = {0};
        glm_quat_identity_array(pose.rotations, JOINT_COUNT);
        clip_sample(clip, skeleton, (float)end * clip_seconds(clip), false, &pose);
        pose_place(skeleton, &pose, joint_on(SIDE_RIGHT, JOINT_FOOT) + 1, joints);
        for (Side side = 0; side < SIDE_COUNT; side++) {
            vec3s ankle = joints[joint_on(side, JOINT_FOOT)].position;
            farthest =
                fmaxf(farthest, hypotf(ankle.x - skeleton->offsets[joint_on(side, JOINT_UPPER_LEG)][0], ankle.z));
        }
    }
    return glm_smoothstep(FULL_STEP / 4, FULL_STEP, farthest / skeleton->offsets[JOINT_HIPS][1]);
}

void stance_step(const Skeleton *skeleton, const Clip *clip, float fade, float stepping, Pose *pose,
                 float legs[SIDE_COUNT])
{
    legs[SIDE_LEFT] = legs[SIDE_RIGHT] = fade;
    if (fade <= 0 || fade >= 1 || (clip_joints(clip) & CLIP_LOWER_BODY) != CLIP_LOWER_BODY)
        return;
    float need = stepping * need_of_steps(skeleton, clip);
    float elapsed =
        0.5F - rotation_by((GLM_PIf - 2 * arc_cosine(1 - 2 * fade)) / 3, 0, 0).x; /* Undoes the fade's easing. */
    for (Side side = 0; side < SIDE_COUNT; side++) {
        int thigh = joint_on(side, JOINT_UPPER_LEG);
        float done = glm_clamp_zo((elapsed - (float)side * (1 - STEP)) / STEP), arch = 4 * done * (1 - done);
        legs[side] = glm_lerp(fade, glm_smoothstep(0, TRAVEL, done), need);
        /* The blend scales it back by the leg's share. A knee that is bent already needs less. */
        float straightness = glm_pow2(pose_rotation(pose, thigh + 1).w);
        float lift = LIFT * need * arch * arch * straightness / (0.25F + 0.5F * legs[side]);
        pitch_by(pose, thigh, -lift);
        pitch_by(pose, thigh + 1, 2 * lift);
        pitch_by(pose, thigh + 2, -lift);
    }
}
