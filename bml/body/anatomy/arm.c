#include "bml/body/anatomy/arm.h"

#include "bml/math/hot.h"

#include <string.h>

/* Metres on the reference build, from the last joint to the middle of a fingertip. */
static const float FINGERTIP = 0.014F;

// clang-format off
const float ARM_AGILITY[MOST_CHANNELS] = {
    55, 55, 55, 90, 190, 150, 150, 35, 35, /* arm */
    20, 20, 20, 30, 30, 200,               /* torso, head and swing */
    900, 900, 900, 900, 900, 900, 900, 900, 900, 900, 900, 900,
    900,                                   /* touch */
};
// clang-format on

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

void arm_set_upper(Key *key, versors upper)
{
    vec3s turn = rotation_vector(glms_quat_mul(upper, rotation_inverse(mid_range())));
    memcpy(&key->at[ARM_UPPER], turn.raw, sizeof turn.raw);
}

void arm_turn(Key *key, versors turn)
{
    arm_set_upper(key, glms_quat_mul(turn, upper_arm_of(key)));
}

void arm_keep_in_range(Key *key)
{
    key->at[ARM_ELBOW] = glm_clamp(key->at[ARM_ELBOW], LEAST_ELBOW_BEND, MOST_ELBOW_BEND);
    key->at[ARM_TWIST] = glm_clamp(key->at[ARM_TWIST], -MOST_SUPINATION, MOST_PRONATION);
    key->at[ARM_WRIST_ASIDE] = within(key->at[ARM_WRIST_ASIDE], MOST_WRIST_ASIDE + 3 * DEGREES);
    key->at[ARM_WRIST_BACK] = within(key->at[ARM_WRIST_BACK], MOST_WRIST_BACK);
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

HOT void arm_place_hand(const Figure *figure, ArmShape *shape)
{
    const Skeleton *skeleton = &figure->skeleton;
    float length = FINGERTIP * figure->hand_scale;
    Points tips = {(Lanes){0.7F, 1, 1, 1} * length, {0}, (Lanes){0.7F, 0, 0, 0} * length};
    tips = points_add(figure->bones.digits[2], rotations_apply(tipped_rotations(shape, 2), tips));
    tips = points_add(figure->bones.digits[1], rotations_apply(tipped_rotations(shape, 1), tips));
    tips = points_add(figure->bones.digits[0], rotations_apply(tipped_rotations(shape, 0), tips));
    vec3s middle = placement_point(
        (Placement){shape->rotations[JOINT_MIDDLE - JOINT_SHOULDER], skeleton_offset(skeleton, JOINT_MIDDLE)},
        skeleton_offset(skeleton, JOINT_MIDDLE + 1));
    Points knuckles = points_gather(skeleton_offset(skeleton, JOINT_INDEX), skeleton_offset(skeleton, JOINT_LITTLE),
                                    middle, skeleton_offset(skeleton, JOINT_THUMB));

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
    shape->dodge = dodge;
    versors turns[] = {shape->rotations[0], shape->rotations[1], shape->rotations[2]};
    if (dodge.bend != 0 || glms_vec3_norm2(dodge.turn) != 0)
        arm_dodge(dodge, turns);
    versors upper = glms_quat_mul(turns[0], turns[1]), lower = glms_quat_mul(upper, turns[2]);
    Points bones = rotations_apply(rotations_gather(turns[0].raw, upper.raw, lower.raw, upper.raw), figure->bones.arm);
    shape->shoulder = glms_vec3_add(skeleton_offset(skeleton, JOINT_SHOULDER), points_at(&bones, 0));
    shape->hinge = points_at(&bones, 3);
    Points forearm = points_scale(points_of(points_at(&bones, 2)), (Lanes){0, 0.5F, 1, 1});
    shape->probes.groups[0] = points_add(points_of(glms_vec3_add(shape->shoulder, points_at(&bones, 1))), forearm);
    shape->hand = (Placement){glms_quat_mul(lower, shape->rotations[3]), probe_at(&shape->probes, PROBE_WRIST)};
}

void arm_place(const Figure *figure, Dodge dodge, ArmShape *shape)
{
    arm_place_joints(figure, dodge, shape);
    arm_place_hand(figure, shape);
}

void arm_shape(const Figure *figure, const Key *key, ArmShape *shape)
{
    arm_rotations(key, shape->rotations);
    arm_place(figure, (Dodge){0}, shape);
}
