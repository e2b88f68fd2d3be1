/* Between an arm's channels and its joints, both ways. */
#include "bml/body/arm.h"

#include <string.h>

// clang-format off
const float ARM_AGILITY[MOST_CHANNELS] = {
    55, 55, 55, 90, 190, 150, 150, 35, 35, /* arm */
    20, 20, 20, 30, 30, 200,               /* torso, head and swing */
    900, 900, 900, 900, 900, 900, 900, 900, 900, 900, 900, 900, 900,
};
// clang-format on

static const float MOST_SUPINATION = 115 * DEGREES, MOST_PRONATION = 100 * DEGREES;
static const float MOST_WRIST_ASIDE = 28 * DEGREES, MOST_WRIST_BACK = 65 * DEGREES;

/* Metres on the reference build: from the last joint to the middle of a fingertip, and from the wrist to the palm. */
static const float FINGERTIP = 0.014F, PALM = 0.06F;

/* Forward and down, so that no pose is near the half turn at which a rotation vector flips. */
static versors mid_range(void)
{
    return glms_quat_mul(rotation_by(-45 * DEGREES, 0, 0), rotation_by(0, 0, -70 * DEGREES));
}

static versors upper_arm_of(const Key *key)
{
    return glms_quat_mul(rotation_by(key->at[ARM_UPPER], key->at[ARM_UPPER + 1], key->at[ARM_UPPER + 2]), mid_range());
}

static void set_upper_arm(Key *key, versors upper)
{
    vec3s turn = rotation_vector(glms_quat_mul(upper, rotation_inverse(mid_range())));
    memcpy(&key->at[ARM_UPPER], turn.raw, sizeof turn.raw);
}

void arm_turn(Key *key, versors turn)
{
    set_upper_arm(key, glms_quat_mul(turn, upper_arm_of(key)));
}

void arm_keep_in_range(Key *key)
{
    key->at[ARM_ELBOW] = glm_clamp(key->at[ARM_ELBOW], LEAST_ELBOW_BEND, MOST_ELBOW_BEND);
    key->at[ARM_TWIST] = glm_clamp(key->at[ARM_TWIST], -MOST_SUPINATION, MOST_PRONATION);
    key->at[ARM_WRIST_ASIDE] = within(key->at[ARM_WRIST_ASIDE], MOST_WRIST_ASIDE + 3 * DEGREES);
    key->at[ARM_WRIST_BACK] = within(key->at[ARM_WRIST_BACK], MOST_WRIST_BACK);
}

static Placement collar_of(const Figure *figure, const Key *key)
{
    return (Placement){rotation_by(0, -key->at[ARM_SHOULDER_FORWARD], key->at[ARM_SHOULDER_UP]),
                       skeleton_offset(&figure->skeleton, JOINT_SHOULDER)};
}

static void shape_fingers(const float *angles, versors *thumb)
{
    static const float FAN[] = {-1, -0.2F, 0.55F, 1.35F};
    float curl = angles[SHAPE_THUMB_CURL];
    thumb[0] = glms_quat_mul(rotation_by(angles[SHAPE_THUMB_ACROSS], 0, 0), rotation_by(0, angles[SHAPE_THUMB_IN], 0));
    thumb[1] = rotation_by(0.28F * curl, 0.68F * curl, -0.28F * curl);
    thumb[2] = rotation_by(0.35F * curl, 0.85F * curl, -0.35F * curl);
    for (int finger = 0; finger < 4; finger++) {
        const float *bends = &angles[SHAPE_FINGERS + 2 * finger];
        versors *joints = &thumb[3 + 3 * finger];
        /* Fingers fan out only while the knuckle is straight. */
        joints[0] = rotation_by(0, angles[SHAPE_SPREAD] * FAN[finger] * (1 - 0.6F * bends[0]), -bends[0]);
        joints[1] = rotation_by(0, 0, -bends[1]);
        joints[2] = rotation_by(0, 0, -0.65F * bends[1]);
    }
}

/* In the frame of the hand. `middle` receives the second joint. */
static vec3s fingertip(const Figure *figure, const ArmShape *shape, int finger, vec3s *middle)
{
    const Skeleton *skeleton = &figure->skeleton;
    const versors *joints = &shape->rotations[finger - JOINT_SHOULDER];
    vec3s tip =
        glms_vec3_scale(finger == JOINT_THUMB ? xyz(0.7F, 0, 0.7F) : xyz(1, 0, 0), FINGERTIP * figure->hand_scale);
    for (int joint = 2; joint >= 0; joint--)
        tip = glms_vec3_add(skeleton_offset(skeleton, finger + joint), rotation_apply(joints[joint], tip));
    if (middle != NULL)
        *middle = glms_vec3_add(skeleton_offset(skeleton, finger),
                                rotation_apply(joints[0], skeleton_offset(skeleton, finger + 1)));
    return tip;
}

static void place_hand_probes(const Figure *figure, ArmShape *shape)
{
    vec3s *probes = shape->probes;
    probes[PROBE_INDEX_KNUCKLE] = skeleton_offset(&figure->skeleton, JOINT_INDEX);
    probes[PROBE_LITTLE_KNUCKLE] = skeleton_offset(&figure->skeleton, JOINT_LITTLE);
    probes[PROBE_THUMB_TIP] = fingertip(figure, shape, JOINT_THUMB, NULL);
    probes[PROBE_INDEX_TIP] = fingertip(figure, shape, JOINT_INDEX, NULL);
    probes[PROBE_MIDDLE_TIP] = fingertip(figure, shape, JOINT_MIDDLE, &probes[PROBE_MIDDLE_JOINT]);
    probes[PROBE_LITTLE_TIP] = fingertip(figure, shape, JOINT_LITTLE, NULL);
    for (int probe = PROBE_INDEX_KNUCKLE; probe < PROBE_COUNT; probe++)
        probes[probe] = placement_point(shape->hand, probes[probe]);
}

void arm_shape(const Figure *figure, const Key *key, Dodge dodge, ArmShape *shape)
{
    const Skeleton *skeleton = &figure->skeleton;
    const float *at = key->at;
    Placement collar = collar_of(figure, key);
    Placement upper = {glms_quat_mul(rotation_by(dodge.turn.x, dodge.turn.y, dodge.turn.z), upper_arm_of(key)),
                       placement_point(collar, skeleton_offset(skeleton, JOINT_UPPER_ARM))};
    float bend = soft_clamp(at[ARM_ELBOW] + dodge.bend, 0, 154 * DEGREES, 12 * DEGREES);
    float aside = soft_clamp(at[ARM_WRIST_ASIDE], -45 * DEGREES, 45 * DEGREES, 14 * DEGREES);
    float back = soft_clamp(at[ARM_WRIST_BACK], -79 * DEGREES, 79 * DEGREES, 14 * DEGREES);
    /* Half of the twist is in the forearm and half in the wrist, so that the skin of neither is wrung. */
    versors half_twist = rotation_by(soft_clamp(at[ARM_TWIST] / 2, -68 * DEGREES, 68 * DEGREES, 10 * DEGREES), 0, 0);

    versors *rotations = shape->rotations;
    rotations[0] = collar.rotation;
    rotations[1] = glms_quat_mul(rotation_inverse(collar.rotation), upper.rotation);
    rotations[2] = glms_quat_mul(rotation_by(0, -bend, 0), half_twist);
    rotations[3] = glms_quat_mul(half_twist, rotation_by(0, aside, back));
    shape_fingers(&at[ARM_SHAPE], &rotations[4]);

    Placement lower = placement_child(upper, skeleton_offset(skeleton, JOINT_LOWER_ARM), rotations[2]);
    shape->hand = placement_child(lower, skeleton_offset(skeleton, JOINT_HAND), rotations[3]);
    shape->shoulder = upper.position;
    shape->hinge = rotation_apply(upper.rotation, xyz(0, -1, 0));
    shape->probes[PROBE_ELBOW] = lower.position;
    shape->probes[PROBE_FOREARM] = glms_vec3_center(lower.position, shape->hand.position);
    shape->probes[PROBE_WRIST] = shape->hand.position;
    place_hand_probes(figure, shape);
}

/* Elbow down when the hand is in front, back when it hangs and forward when it is overhead; then swung outwards. */
static vec3s elbow_pole(vec3s reach, float swung)
{
    vec3s toward = glms_vec3_normalize(reach);
    vec3s pole = rotation_apply(glms_quat_from_vecs(xyz(0, 0, 1), toward), xyz(0, -1, 0));
    return glms_vec3_rotate(pole, swung, toward);
}

/* Swings the elbow further out than written if it would be in the ribs. */
static LimbPose solve_elbow(const Figure *figure, vec3s shoulder, vec3s reach, float swung)
{
    for (int degrees = 0;; degrees += 3) {
        LimbPose limb = limb_solve(&figure->arm, reach, elbow_pole(reach, swung + (float)degrees * DEGREES));
        vec3s elbow = glms_vec3_add(shoulder, rotation_apply(limb.upper, xyz(figure->arm.upper, 0, 0)));
        if (degrees >= 45 || limb.bend < 40 * DEGREES || torso_clearance(figure, elbow) > 0.04F * figure->hand_scale)
            return limb;
    }
}

/* Returns the direction of the hand, within the wrist's limits. */
static vec3s solve_wrist(const ArmPose *pose, versors forearm, Key *key)
{
    versors to_forearm = rotation_inverse(forearm);
    bool straight = glms_vec3_norm2(pose->fingers) == 0;
    versors swing =
        glms_quat_from_vecs(xyz(1, 0, 0), straight ? xyz(1, 0, 0) : rotation_apply(to_forearm, pose->fingers));
    vec3s palm = rotation_apply(glms_quat_mul(rotation_inverse(swing), to_forearm), pose->palm);
    float twist = glm_clamp(atan2f(-palm.z, -palm.y), -MOST_SUPINATION, MOST_PRONATION);
    vec3s bend = rotation_apply(rotation_by(-twist, 0, 0), rotation_vector(swing));
    key->at[ARM_TWIST] = twist;
    key->at[ARM_WRIST_ASIDE] = within(bend.y, MOST_WRIST_ASIDE);
    key->at[ARM_WRIST_BACK] = within(bend.z, MOST_WRIST_BACK);
    versors wrist = rotation_by(0, key->at[ARM_WRIST_ASIDE], key->at[ARM_WRIST_BACK]);
    return rotation_apply(glms_quat_mul(forearm, glms_quat_mul(rotation_by(twist, 0, 0), wrist)), xyz(1, 0, 0));
}

/* The shoulder rises with a raised hand, and comes forward with one that reaches ahead or across. */
static void follow_with_shoulder(const Figure *figure, const ArmPose *pose, vec3s palm, Key *key)
{
    vec3s reach = glms_vec3_scale(glms_vec3_sub(palm, figure->landmarks[LANDMARK_SHOULDER]), 1 / figure->arm_length);
    float raised = glm_smoothstep(-0.7F, 1.1F, reach.y), ahead = glm_smoothstep(0.3F, 1.3F, reach.z - 0.8F * reach.x);
    key->at[ARM_SHOULDER_UP] = pose->shrug + (22 * raised - 3) * DEGREES;
    key->at[ARM_SHOULDER_FORWARD] = 14 * ahead * DEGREES;
}

static void move_clear(const Figure *figure, Key *key)
{
    Obstacles obstacles = obstacles_upright(figure);
    for (int round = 0; round < 40; round++) {
        ArmShape shape;
        arm_shape(figure, key, (Dodge){0}, &shape);
        Dodge dodge = arm_avoid(figure, &shape, shape.probes, &obstacles, (float[OBSTACLE_COUNT]){0});
        if (glms_vec3_norm(dodge.turn) + fabsf(dodge.bend) < 2e-4F)
            return;
        arm_turn(key, rotation_by(2 * dodge.turn.x, 2 * dodge.turn.y, 2 * dodge.turn.z));
        key->at[ARM_ELBOW] += 2 * dodge.bend;
    }
}

Key arm_solve(const Figure *figure, const ArmPose *pose)
{
    Key key = {.at[ARM_SWING] = pose->swing};
    memcpy(&key.at[ARM_TORSO], pose->torso.raw, sizeof pose->torso.raw);
    memcpy(&key.at[ARM_HEAD], pose->head, sizeof pose->head);
    memcpy(&key.at[ARM_SHAPE], pose->shape, sizeof pose->shape);

    vec3s palm = moved(figure->landmarks[pose->at], pose->offset, figure->arm_length);
    follow_with_shoulder(figure, pose, palm, &key);
    vec3s shoulder = placement_point(collar_of(figure, &key), skeleton_offset(&figure->skeleton, JOINT_UPPER_ARM));
    /* Where the wrist goes depends on the way the hand lies, which depends on where the wrist is. */
    vec3s hand = pose->fingers;
    for (int round = 0; round < 3; round++) {
        vec3s reach = glms_vec3_sub(moved(palm, hand, -PALM * figure->hand_scale), shoulder);
        if (glms_vec3_norm(reach) < 1e-3F)
            reach = xyz(0, 0, 1e-3F);
        if (pose->reach > 0)
            reach = glms_vec3_scale_as(reach, pose->reach * figure->arm_length);
        LimbPose limb = solve_elbow(figure, shoulder, reach, pose->elbow);
        set_upper_arm(&key, limb.upper);
        key.at[ARM_ELBOW] = limb.bend;
        hand = solve_wrist(pose, glms_quat_mul(limb.upper, rotation_by(0, -limb.bend, 0)), &key);
    }
    move_clear(figure, &key);
    return key;
}
