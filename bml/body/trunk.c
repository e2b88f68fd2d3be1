/* Adds up all that bends the spine and turns the head. */
#include "bml/body/state.h"

static const float MOST_SPINE_TWIST = 62 * DEGREES;
static const float MOST_NECK_TURN = 78 * DEGREES, MOST_NECK_PITCH = 46 * DEGREES, MOST_NECK_TILT = 30 * DEGREES;
static const float LEAN_SHARES[] = {0.45F, 0.33F, 0.22F}, HIGH_SHARES[] = {0.05F, 0.35F, 0.6F};
static const float BREATH_SHARES[] = {0.5F, -0.6F, -0.9F}, BREATH = 0.012F;

/* What both arms ask of a channel. Two hands lean no more than one, and their turns cancel. */
static float from_arms(const Body *body, int channel, bool mirrored)
{
    float left = body->arms[SIDE_LEFT].governors[channel].value,
          right = body->arms[SIDE_RIGHT].governors[channel].value;
    return (mirrored ? left - right : 0.7F * (left + right)) * body->ownership.drivers[DRIVER_GESTURES].value;
}

static float nodded(const Body *body, int channel)
{
    return body->head.turn[channel].value * body->ownership.drivers[DRIVER_HEAD].value;
}

/* Lean is forwards; turn and tilt are to the left. */
static versors bent(float lean, float turn, float tilt)
{
    return glms_quat_mul(rotation_by(0, turn, 0), rotation_by(lean, 0, -tilt));
}

static void set_joint(Body *body, const BodyMoment *moment, Pose *pose, int joint, versors rotation)
{
    rotation = turned_by_emotes(moment, joint, rotation);
    pose_set_rotation(pose, joint, rotation);
    body->trunk[joint] =
        placement_child(body->trunk[joint - 1], skeleton_offset(&body->figure.skeleton, joint), rotation);
}

/* Returns the lean, turn and tilt that the neck has to make up for. */
static vec3s pose_spine(Body *body, const BodyMoment *moment, Pose *pose)
{
    const Ambient *ambient = &body->ambient;
    const float *posture = &body->posture.track.value.at[POSTURE_TORSO];
    float stride = 0.25F * body->legs.stride.value;

    float lean = 0.6F * (posture[0] + body->posture.balance.value) + from_arms(body, ARM_TORSO, false) + ambient->lean -
                 body->gaze.spine_pitch.value;
    float turn = posture[1] + from_arms(body, ARM_TORSO + 1, true) + body->twist.value + body->gaze.spine_yaw.value;
    float tilt = posture[2] + from_arms(body, ARM_TORSO + 2, true);
    turn = soft_clamp(turn, -MOST_SPINE_TWIST, MOST_SPINE_TWIST, 15 * DEGREES);
    for (int i = 0; i < 3; i++) {
        float share = glm_lerp(HIGH_SHARES[i], LEAN_SHARES[i], body->gaze.low_share.value);
        set_joint(body, moment, pose, JOINT_SPINE + i,
                  bent(lean * LEAN_SHARES[i] + BREATH * ambient->breath * BREATH_SHARES[i],
                       turn * share + (1.6F * stride - ambient->hips_turn) / 3,
                       (tilt + 1.4F * ambient->hips_roll) * LEAN_SHARES[i]));
    }
    float whole_lean = lean + 0.4F * (posture[0] + body->posture.balance.value);
    return xyz(whole_lean - 0.25F * posture[0], turn + 0.6F * stride, 0.6F * tilt + 0.4F * ambient->hips_roll);
}

static void pose_head(Body *body, const BodyMoment *moment, Pose *pose, vec3s spine)
{
    const float *posture = &body->posture.track.value.at[POSTURE_HEAD];
    vec3s turn = body->ambient.head;
    for (int i = 0; i < HEAD_CHANNELS; i++)
        turn.raw[i] += nodded(body, i) + posture[i] - spine.raw[i];
    float down = turn.raw[HEAD_DOWN] - body->gaze.head_pitch.value + from_arms(body, ARM_HEAD, false);
    float left = turn.raw[HEAD_LEFT] + body->gaze.head_yaw.value;
    float tilt = turn.raw[HEAD_TILT] + from_arms(body, ARM_HEAD + 1, true);

    versors whole = bent(soft_clamp(down, -MOST_NECK_PITCH, MOST_NECK_PITCH, 12 * DEGREES),
                         soft_clamp(left, -MOST_NECK_TURN, MOST_NECK_TURN, 14 * DEGREES),
                         soft_clamp(tilt, -MOST_NECK_TILT, MOST_NECK_TILT, 10 * DEGREES));
    versors neck = glms_quat_nlerp(GLMS_QUAT_IDENTITY, whole, NECK_SHARE);
    set_joint(body, moment, pose, JOINT_NECK, neck);
    set_joint(body, moment, pose, JOINT_HEAD, glms_quat_mul(rotation_inverse(neck), whole));
}

void trunk_pose(Body *body, const BodyMoment *moment, Pose *pose)
{
    const Arm *arms = body->arms;
    float wishes = (float)(arms[SIDE_LEFT].twist_wish != 0) + (float)(arms[SIDE_RIGHT].twist_wish != 0);
    float twist = (arms[SIDE_LEFT].twist_wish + arms[SIDE_RIGHT].twist_wish) / glm_max(wishes, 1);
    if (!body->coexistence.drivers[DRIVER_GESTURES])
        body->twist = spring_at(0);
    spring_step(&body->twist, twist * body_drive(body, DRIVER_GESTURES), 9, 1.5F);

    pose_head(body, moment, pose, pose_spine(body, moment, pose));
    pose_set_rotation(pose, JOINT_JAW, GLMS_QUAT_IDENTITY);
    trunk_place_eyes(body);
}

void trunk_place_eyes(Body *body)
{
    vec3s eye = skeleton_offset(&body->figure.skeleton, JOINT_EYE);
    body->eyes = placement_child(body->trunk[JOINT_HEAD], xyz(0, eye.y, eye.z), GLMS_QUAT_IDENTITY);
}

versors trunk_added(const Body *body, int joint, float look)
{
    const Gaze *gaze = &body->gaze;
    if (joint < JOINT_NECK) {
        int i = joint - JOINT_SPINE;
        float lean = from_arms(body, ARM_TORSO, false) + body->ambient.lean - look * gaze->spine_pitch.value;
        float turn = from_arms(body, ARM_TORSO + 1, true) + body->twist.value + look * gaze->spine_yaw.value;
        return bent(lean * LEAN_SHARES[i] + BREATH * body->ambient.breath * BREATH_SHARES[i],
                    turn * glm_lerp(HIGH_SHARES[i], LEAN_SHARES[i], gaze->low_share.value),
                    from_arms(body, ARM_TORSO + 2, true) * LEAN_SHARES[i]);
    }
    const float *stir = body->ambient.head.raw;
    float share = joint == JOINT_NECK ? NECK_SHARE : 1 - NECK_SHARE;
    float down = stir[HEAD_DOWN] + nodded(body, HEAD_DOWN) + from_arms(body, ARM_HEAD, false) -
                 look * (gaze->head_pitch.value - gaze->spine_pitch.value);
    float left = stir[HEAD_LEFT] + nodded(body, HEAD_LEFT) + look * (gaze->head_yaw.value - gaze->spine_yaw.value);
    float tilt = stir[HEAD_TILT] + nodded(body, HEAD_TILT) + from_arms(body, ARM_HEAD + 1, true);
    return bent(share * soft_clamp(down, -MOST_NECK_PITCH, MOST_NECK_PITCH, 12 * DEGREES),
                share * soft_clamp(left, -MOST_NECK_TURN, MOST_NECK_TURN, 14 * DEGREES),
                share * soft_clamp(tilt, -MOST_NECK_TILT, MOST_NECK_TILT, 10 * DEGREES));
}

versors trunk_posed(const Body *body, int joint)
{
    const float *posture = &body->posture.track.value.at[POSTURE_TORSO];
    float share = LEAN_SHARES[joint - JOINT_SPINE];
    return bent(0.6F * (posture[0] + body->posture.balance.value) * share, posture[1] * share, posture[2] * share);
}
