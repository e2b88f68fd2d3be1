#include "bml/body/blend/trunk.h"

#include "bml/body/blend/emotes.h"
#include "bml/math/hot.h"

static const float MOST_SPINE_TWIST = 62 * DEGREES;
static const float MOST_NECK_TURN = 78 * DEGREES, MOST_NECK_PITCH = 46 * DEGREES, MOST_NECK_TILT = 30 * DEGREES;
static const Lanes LEAN_SHARES = {0.45F, 0.33F, 0.22F}, HIGH_SHARES = {0.05F, 0.35F, 0.6F};
static const Lanes BREATH_SHARES = {0.5F, -0.6F, -0.9F};
static const float BREATH = 0.012F;

/* Of the spine's three joints, and in the last lane of the neck and head together. */
typedef struct {
    Lanes lean, turn, tilt;
} Bends;

LANE_INLINE float from_arm(const ArmLayer *arm, int channel)
{
    return channel < ARM_HEAD ? arm->torso.value[channel - ARM_TORSO] : arm->head.value[channel - ARM_HEAD];
}

/* What both arms ask of a channel. Two hands lean no more than one, and their turns cancel. */
LANE_INLINE float from_arms(const Inputs *in, int channel, bool mirrored)
{
    float left = from_arm(&in->layers.arms[SIDE_LEFT], channel),
          right = from_arm(&in->layers.arms[SIDE_RIGHT], channel);
    return (mirrored ? left - right : 0.7F * (left + right)) * in->ownership.drivers[DRIVER_GESTURES].value;
}

static float nodded(const Inputs *in, int channel)
{
    return in->layers.head.turn.value[channel] * in->ownership.drivers[DRIVER_HEAD].value;
}

/* Lean is forwards; turn and tilt are to the left. */
static versors bent(float lean, float turn, float tilt)
{
    return glms_quat_mul(rotation_by(0, turn, 0), rotation_by(lean, 0, -tilt));
}

/* Returns the lean, turn and tilt that the neck has to make up for. */
static vec3s bend_spine(const Spring *twist, const Inputs *in, Bends *bends)
{
    const AmbientLayer *ambient = &in->layers.ambient;
    TalkLayer talk = talk_and_reach(&in->layers);
    const float *posture = &in->layers.posture.channels[POSTURE_TORSO];
    float stride = 0.25F * in->layers.walk.stride.value;

    float lean = 0.6F * (posture[0] + in->layers.posture.balance.value) + from_arms(in, ARM_TORSO, false) +
                 ambient->lean + talk.chest.x - in->layers.gaze.turn.value[GAZE_SPINE_PITCH];
    float turn = posture[1] + from_arms(in, ARM_TORSO + 1, true) + twist->value + talk.chest.y +
                 in->layers.gaze.turn.value[GAZE_SPINE_YAW];
    float tilt = posture[2] + from_arms(in, ARM_TORSO + 2, true) + talk.chest.z;
    turn = soft_clamp(turn, -MOST_SPINE_TWIST, MOST_SPINE_TWIST, 15 * DEGREES);
    Lanes share = HIGH_SHARES + (LEAN_SHARES - HIGH_SHARES) * in->layers.gaze.low_share.value;
    *bends = (Bends){(lean - talk.hips_pitch) * LEAN_SHARES + BREATH * ambient->breath * BREATH_SHARES,
                     turn * share + (1.6F * stride - talk.hips_turn) * (Lanes){1 / 3.F, 1 / 3.F, 1 / 3.F, 0},
                     (tilt + 1.3F * talk.hips_roll) * LEAN_SHARES};
    float whole_lean = lean + 0.4F * (posture[0] + in->layers.posture.balance.value);
    return xyz(whole_lean - 0.25F * posture[0], turn + 0.6F * stride, 0.6F * tilt + 0.3F * talk.hips_roll);
}

static void bend_neck(const Inputs *in, vec3s spine, Bends *bends)
{
    const float *posture = &in->layers.posture.channels[POSTURE_HEAD];
    vec3s turn = glms_vec3_add(in->layers.ambient.head, in->layers.talk.head);
#pragma GCC unroll 3
    for (int i = 0; i < HEAD_CHANNELS; i++)
        turn.raw[i] += nodded(in, i) + posture[i] - spine.raw[i];
    float down = turn.raw[HEAD_DOWN] - in->layers.gaze.turn.value[GAZE_HEAD_PITCH] + from_arms(in, ARM_HEAD, false);
    float left = turn.raw[HEAD_LEFT] + in->layers.gaze.turn.value[GAZE_HEAD_YAW];
    float tilt = turn.raw[HEAD_TILT] + from_arms(in, ARM_HEAD + 1, true);

    Lanes most = {MOST_NECK_PITCH, MOST_NECK_TURN, MOST_NECK_TILT, 1}, last = {0, 0, 0, 1};
    Lanes whole = lanes_soft_clamp((Lanes){down, left, tilt, 0}, -most, most, (Lanes){12, 14, 10, 10} * DEGREES);
    *bends = (Bends){bends->lean + last * whole[0], bends->turn + last * whole[1], bends->tilt + last * whole[2]};
}

/* Fills the rotations from the spine to the head. */
static void turn_joints(const Bends *bends, versors *joints)
{
    Halves turn = halves_of(bends->turn), bow = halves_by_square(bends->lean * bends->lean + bends->tilt * bends->tilt);
    Lanes x = bends->lean * bow.sine, z = -bends->tilt * bow.sine;
    rotations_scatter((Rotations){turn.cosine * x + turn.sine * z, turn.sine * bow.cosine,
                                  turn.cosine * z - turn.sine * x, turn.cosine * bow.cosine},
                      &joints[JOINT_SPINE], 1);
    versors whole = joints[JOINT_NECK];
    Lanes neck = lanes_load(whole.raw) * NECK_SHARE + (Lanes){0, 0, 0, 1 - NECK_SHARE};
    lanes_store(joints[JOINT_NECK].raw, neck / lanes_sqrt(lanes_of(lanes_sum(neck * neck))));
    joints[JOINT_HEAD] = glms_quat_mul(rotation_inverse(joints[JOINT_NECK]), whole);
}

static void place_joints(const Inputs *in, Placed *placed, const versors *joints, Pose *pose)
{
    Placement *trunk = placed->trunk;
    for (int joint = JOINT_SPINE; joint <= JOINT_HEAD; joint++) {
        versors rotation = turned_by_emotes(in, joint, joints[joint]);
        pose_set_rotation(pose, joint, rotation);
        trunk[joint].rotation = glms_quat_mul(trunk[joint - 1].rotation, rotation);
    }
    const Skeleton *skeleton = &in->figure->skeleton;
    Points bones = rotations_apply(
        rotations_gather(trunk[0].rotation.raw, trunk[1].rotation.raw, trunk[2].rotation.raw, trunk[3].rotation.raw),
        in->figure->bones.spine);
#pragma GCC unroll 4
    for (int joint = JOINT_SPINE; joint <= JOINT_NECK; joint++)
        trunk[joint].position = glms_vec3_add(trunk[joint - 1].position, points_at(&bones, joint - JOINT_SPINE));
    trunk[JOINT_HEAD].position = placement_point(trunk[JOINT_NECK], skeleton_offset(skeleton, JOINT_HEAD));
}

HOT void trunk_pose(Spring *twist, const Inputs *in, Placed *placed, Pose *pose)
{
    const ArmLayer *arms = in->layers.arms;
    float wishes = (float)(arms[SIDE_LEFT].twist_wish != 0) + (float)(arms[SIDE_RIGHT].twist_wish != 0);
    float wish = (arms[SIDE_LEFT].twist_wish + arms[SIDE_RIGHT].twist_wish) / glm_max(wishes, 1);
    if (!in->coexistence.drivers[DRIVER_GESTURES])
        *twist = spring_at(0);
    spring_step(twist, wish * drive_of(in, DRIVER_GESTURES), 9, 1.5F);

    Bends bends;
    versors joints[JOINT_HEAD + 1];
    bend_neck(in, bend_spine(twist, in, &bends), &bends);
    turn_joints(&bends, joints);
    place_joints(in, placed, joints, pose);
    pose_set_rotation(pose, JOINT_JAW, GLMS_QUAT_IDENTITY);
    trunk_place_eyes(in, placed);
}

void trunk_place_eyes(const Inputs *in, Placed *placed)
{
    vec3s eye = skeleton_offset(&in->figure->skeleton, JOINT_EYE);
    Placement head = placed->trunk[JOINT_HEAD];
    placed->eyes = (Placement){head.rotation, placement_point(head, xyz(0, eye.y, eye.z))};
}

versors trunk_added(const Spring *twist, const Inputs *in, int joint, float look)
{
    const GazeLayer *gaze = &in->layers.gaze;
    vec3s chest = talk_and_reach(&in->layers).chest;
    if (joint < JOINT_NECK) {
        int i = joint - JOINT_SPINE;
        float lean = from_arms(in, ARM_TORSO, false) + in->layers.ambient.lean + chest.x -
                     look * gaze->turn.value[GAZE_SPINE_PITCH];
        float turn =
            from_arms(in, ARM_TORSO + 1, true) + twist->value + chest.y + look * gaze->turn.value[GAZE_SPINE_YAW];
        return bent(lean * LEAN_SHARES[i] + BREATH * in->layers.ambient.breath * BREATH_SHARES[i],
                    turn * glm_lerp(HIGH_SHARES[i], LEAN_SHARES[i], gaze->low_share.value),
                    (from_arms(in, ARM_TORSO + 2, true) + chest.z) * LEAN_SHARES[i]);
    }
    vec3s stirred = glms_vec3_sub(glms_vec3_add(in->layers.ambient.head, in->layers.talk.head), chest);
    const float *stir = stirred.raw;
    float share = joint == JOINT_NECK ? NECK_SHARE : 1 - NECK_SHARE;
    float down = stir[HEAD_DOWN] + nodded(in, HEAD_DOWN) + from_arms(in, ARM_HEAD, false) -
                 look * (gaze->turn.value[GAZE_HEAD_PITCH] - gaze->turn.value[GAZE_SPINE_PITCH]);
    float left = stir[HEAD_LEFT] + nodded(in, HEAD_LEFT) +
                 look * (gaze->turn.value[GAZE_HEAD_YAW] - gaze->turn.value[GAZE_SPINE_YAW]);
    float tilt = stir[HEAD_TILT] + nodded(in, HEAD_TILT) + from_arms(in, ARM_HEAD + 1, true);
    return bent(share * soft_clamp(down, -MOST_NECK_PITCH, MOST_NECK_PITCH, 12 * DEGREES),
                share * soft_clamp(left, -MOST_NECK_TURN, MOST_NECK_TURN, 14 * DEGREES),
                share * soft_clamp(tilt, -MOST_NECK_TILT, MOST_NECK_TILT, 10 * DEGREES));
}

versors trunk_posed(const Inputs *in, int joint)
{
    const float *posture = &in->layers.posture.channels[POSTURE_TORSO];
    float share = LEAN_SHARES[joint - JOINT_SPINE];
    return bent(0.6F * (posture[0] + in->layers.posture.balance.value) * share, posture[1] * share, posture[2] * share);
}
