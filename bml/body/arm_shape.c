/* Between an arm's channels and its joints, both ways. */
#include "bml/body/arm.h"

#include "bml/math/hot.h"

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
    /* A turn of -45 degrees about X, after one of -70 about Z. */
    return (versors){{-0.31347592F, -0.21949820F, -0.52991553F, 0.75679781F}};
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

/* The four fingers' joints, each finger's three after the last's. */
LANE_INLINE void shape_fingers(const float *angles, versors *joints)
{
    const Lanes FAN = {-1, -0.2F, 0.55F, 1.35F}, none = {0};
    const float *bends = &angles[SHAPE_FINGERS];
    Lanes knuckle = {bends[0], bends[2], bends[4], bends[6]}, beyond = {bends[1], bends[3], bends[5], bends[7]};
    /* Fingers fan out only while the knuckle is straight. */
    Lanes fan = angles[SHAPE_SPREAD] * FAN * (1 - 0.6F * knuckle);
    Halves first = halves_by_square(fan * fan + knuckle * knuckle);
    Halves second = halves_of(-beyond), third = halves_of(-0.65F * beyond);
    rotations_scatter((Rotations){none, fan * first.sine, -knuckle * first.sine, first.cosine}, joints, 3);
    rotations_scatter((Rotations){none, none, second.sine, second.cosine}, joints + 1, 3);
    rotations_scatter((Rotations){none, none, third.sine, third.cosine}, joints + 2, 3);
}

/* One joint of each of the digits whose tips are probes. */
LANE_INLINE Rotations tipped_rotations(const ArmShape *shape, int joint)
{
    const versors *thumb = &shape->rotations[JOINT_THUMB - JOINT_SHOULDER + joint];
    return rotations_gather(thumb->raw, thumb[JOINT_INDEX - JOINT_THUMB].raw, thumb[JOINT_MIDDLE - JOINT_THUMB].raw,
                            thumb[JOINT_LITTLE - JOINT_THUMB].raw);
}

LANE_INLINE Points tipped_offsets(const Skeleton *skeleton, int joint)
{
    return skeleton_offsets(skeleton, JOINT_THUMB + joint, JOINT_INDEX + joint, JOINT_MIDDLE + joint,
                            JOINT_LITTLE + joint);
}

LANE_INLINE void place_hand_probes(const Figure *figure, ArmShape *shape)
{
    const Skeleton *skeleton = &figure->skeleton;
    float length = FINGERTIP * figure->hand_scale;
    Points tips = {(Lanes){0.7F, 1, 1, 1} * length, {0}, (Lanes){0.7F, 0, 0, 0} * length};
    tips = points_add(tipped_offsets(skeleton, 2), rotations_apply(tipped_rotations(shape, 2), tips));
    tips = points_add(tipped_offsets(skeleton, 1), rotations_apply(tipped_rotations(shape, 1), tips));
    tips = points_add(tipped_offsets(skeleton, 0), rotations_apply(tipped_rotations(shape, 0), tips));
    vec3s middle = placement_point(
        (Placement){shape->rotations[JOINT_MIDDLE - JOINT_SHOULDER], skeleton_offset(skeleton, JOINT_MIDDLE)},
        skeleton_offset(skeleton, JOINT_MIDDLE + 1));
    Points knuckles =
        points_gather(skeleton_offset(skeleton, JOINT_INDEX), skeleton_offset(skeleton, JOINT_LITTLE), middle, middle);

    Rotations hand = rotations_of(shape->hand.rotation);
    Points wrist = points_of(shape->hand.position);
    shape->probes.groups[PROBE_INDEX_KNUCKLE / LANES] = points_add(wrist, rotations_apply(hand, knuckles));
    shape->probes.groups[PROBE_THUMB_TIP / LANES] = points_add(wrist, rotations_apply(hand, tips));
}

/* The joints from the elbow to the middle of the thumb. */
LANE_INLINE void shape_forearm(const float *at, versors *joints)
{
    /* Half of the twist is in the forearm and half in the wrist, so that the skin of neither is wrung. */
    Lanes eased = lanes_soft_clamp((Lanes){at[ARM_ELBOW], at[ARM_TWIST] / 2, at[ARM_WRIST_ASIDE], at[ARM_WRIST_BACK]},
                                   (Lanes){0, -68, -45, -79} * DEGREES, (Lanes){154, 68, 45, 79} * DEGREES,
                                   (Lanes){12, 10, 14, 14} * DEGREES);
    float bend = eased[0], twist = eased[1], aside = eased[2], back = eased[3];
    const float *thumb = &at[ARM_SHAPE];
    float curl = thumb[SHAPE_THUMB_CURL];

    /* Each of the first three is a turn about X with another: after it at the elbow, and before it elsewhere. */
    Halves about_x = halves_of((Lanes){twist, twist, thumb[SHAPE_THUMB_ACROSS], 0});
    Rotations other = rotations_by((Points){
        {0, 0, 0, 0.28F * curl}, {-bend, aside, thumb[SHAPE_THUMB_IN], 0.68F * curl}, {0, back, 0, -0.28F * curl}});
    Lanes sine = about_x.sine, cosine = about_x.cosine, order = {-1, 1, 1, 1};
    rotations_scatter((Rotations){cosine * other.x + sine * other.w, cosine * other.y - sine * other.z,
                                  cosine * other.z + order * sine * other.y, cosine * other.w},
                      joints, 1);
}

HOT void arm_rotations(const Key *key, versors *rotations)
{
    enum { COLLAR, UPPER, THUMB_TIP };
    const float *at = key->at;
    float curl = at[ARM_SHAPE + SHAPE_THUMB_CURL];
    versors turns[LANES];
    rotations_scatter(rotations_by(points_gather(xyz(0, -at[ARM_SHOULDER_FORWARD], at[ARM_SHOULDER_UP]),
                                                 xyz(at[ARM_UPPER], at[ARM_UPPER + 1], at[ARM_UPPER + 2]),
                                                 xyz(0.35F * curl, 0.85F * curl, -0.35F * curl), xyz(0, 0, 0))),
                      turns, 1);
    rotations[0] = turns[COLLAR];
    rotations[1] = glms_quat_mul(rotation_inverse(turns[COLLAR]), glms_quat_mul(turns[UPPER], mid_range()));
    shape_forearm(at, &rotations[JOINT_LOWER_ARM - JOINT_SHOULDER]);
    rotations[JOINT_THUMB + 2 - JOINT_SHOULDER] = turns[THUMB_TIP];
    shape_fingers(&at[ARM_SHAPE], &rotations[JOINT_INDEX - JOINT_SHOULDER]);
}

void arm_dodge(Dodge dodge, versors *rotations)
{
    vec3s turn = rotation_apply(rotation_inverse(rotations[0]), dodge.turn);
    rotations[1] = glms_quat_mul(rotation_by(turn.x, turn.y, turn.z), rotations[1]);
    /* The elbow's limits are soft, and cost nothing where there is no dodge. */
    float sign = rotations[2].w < 0 ? -1 : 1, bend = 2 * arc_tangent(-sign * rotations[2].y, sign * rotations[2].w);
    Lanes eased = lanes_soft_clamp((Lanes){bend + dodge.bend, bend, 0, 0}, lanes_of(3 * DEGREES),
                                   lanes_of(151 * DEGREES), lanes_of(9 * DEGREES));
    rotations[2] = glms_quat_mul(rotation_by(0, eased[1] - eased[0], 0), rotations[2]);
}

HOT void arm_place_joints(const Figure *figure, Dodge dodge, ArmShape *shape)
{
    const Skeleton *skeleton = &figure->skeleton;
    versors turns[] = {shape->rotations[0], shape->rotations[1], shape->rotations[2]};
    if (dodge.bend != 0 || glms_vec3_norm2(dodge.turn) != 0)
        arm_dodge(dodge, turns);
    versors upper = glms_quat_mul(turns[0], turns[1]), lower = glms_quat_mul(upper, turns[2]);
    Points bones = rotations_apply(rotations_gather(turns[0].raw, upper.raw, lower.raw, upper.raw),
                                   points_gather(skeleton_offset(skeleton, JOINT_UPPER_ARM),
                                                 skeleton_offset(skeleton, JOINT_LOWER_ARM),
                                                 skeleton_offset(skeleton, JOINT_HAND), xyz(0, -1, 0)));
    shape->shoulder = glms_vec3_add(skeleton_offset(skeleton, JOINT_SHOULDER), points_at(&bones, 0));
    shape->hinge = points_at(&bones, 3);
    Points forearm = points_scale(points_of(points_at(&bones, 2)), (Lanes){0, 0.5F, 1, 1});
    shape->probes.groups[0] = points_add(points_of(glms_vec3_add(shape->shoulder, points_at(&bones, 1))), forearm);
    shape->hand = (Placement){glms_quat_mul(lower, shape->rotations[3]), probe_at(&shape->probes, PROBE_WRIST)};
}

HOT void arm_place(const Figure *figure, Dodge dodge, ArmShape *shape)
{
    arm_place_joints(figure, dodge, shape);
    place_hand_probes(figure, shape);
}

void arm_shape(const Figure *figure, const Key *key, ArmShape *shape)
{
    arm_rotations(key, shape->rotations);
    arm_place(figure, (Dodge){0}, shape);
}

/* Elbow down when the hand is in front, back when it hangs and forward when it is overhead; then swung outwards. */
static vec3s elbow_pole(vec3s reach, float swung)
{
    vec3s toward = glms_vec3_normalize(reach);
    vec3s pole = rotation_apply(glms_quat_from_vecs(xyz(0, 0, 1), toward), xyz(0, -1, 0));
    vec3s turn = glms_vec3_scale(toward, angle_near(swung, 0));
    return rotation_apply(rotation_by(turn.x, turn.y, turn.z), pole);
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
    float twist = glm_clamp(arc_tangent(-palm.z, -palm.y), -MOST_SUPINATION, MOST_PRONATION);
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
    vec3s hip = glms_vec3_add(figure->upright_hips, skeleton_offset(&figure->skeleton, JOINT_UPPER_LEG));
    Colliders upright;
    colliders_of_trunk(figure, (Placement){GLMS_QUAT_IDENTITY, figure->upright_hips},
                       glms_vec3_add(figure->upright_head, figure->skull), hip,
                       moved(hip, figure->leg.along, figure->leg.upper), &upright);
    for (int round = 0; round < 40; round++) {
        ArmShape shape;
        arm_shape(figure, key, &shape);
        Dodge dodge = arm_avoid(figure, &shape, &shape.probes, &upright, &(Room){0});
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

    /* A palm that is near its landmark touches it with the fingers, however long the arm is. */
    float apart = glm_smoothstep(0.25F, 0.5F, glms_vec3_norm(pose->offset));
    vec3s palm =
        moved(figure->landmarks[pose->at], pose->offset, glm_lerp(figure->touch_length, figure->arm_length, apart));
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
