#include "bml/body/blend/legs.h"

#include "bml/body/blend/emotes.h"
#include "bml/math/hot.h"

/* The share of its length that a leg stretches to: a locked knee snaps. */
static const float STRETCH = 0.996F;

/* As high as the posture has them, but no higher than both legs reach. `joints` gets where each leg starts. */
static Placement place_hips(const Inputs *in, Points *joints)
{
    const WalkLayer *legs = &in->layers.walk;
    const AmbientLayer *ambient = &in->layers.ambient;
    TalkLayer talk = talk_and_reach(&in->layers);
    const float *posture = in->layers.posture.channels;
    const Skeleton *skeleton = &in->figure->skeleton;
    float length = in->figure->leg_length, running = legs->running.value * legs->pace;

    float pitch = 0.4F * (posture[POSTURE_TORSO] + in->layers.posture.balance.value) - in->layers.posture.recline;
    versors tilt = rotation_by(pitch + talk.hips_pitch, talk.hips_turn - 0.25F * legs->stride.value, talk.hips_roll);
    /* A runner is lowest over the standing foot, when the other is highest. */
    float sink = running * (0.035F * legs->lift + 0.04F);
    float drop = in->layers.posture.drop + sink + talk.hips_drop;
    float back = in->layers.posture.back + 0.16F * posture[POSTURE_TORSO] * in->layers.posture.upright -
                 ambient->hips_ahead - talk.hips_ahead;
    float aside = ambient->hips_aside + talk.hips_aside + 0.028F * legs->sway.value * (1 - 0.6F * running);
    vec3s offset = xyz(aside * length, skeleton->offsets[JOINT_HIPS][1] - drop * length, -back * length);
    offset = moved(offset, xyz(posture[POSTURE_SHIFT], posture[POSTURE_SHIFT + 1], posture[POSTURE_SHIFT + 2]), length);
    Placement hips = placement_child((Placement){legs->ankles.heading, legs->position}, offset,
                                     turned_by_emotes(in, JOINT_HIPS, tilt));

    float hurry = legs->still ? 0 : glm_smoothstep(1.2F, 1.7F, glms_vec3_norm(legs->velocity) / length);
    float rounding = length * (0.008F + 0.044F * legs->stepping.value + 0.035F * hurry);
    *joints =
        points_add(points_of(hips.position), rotations_apply(rotations_of(hips.rotation), in->figure->bones.thighs));
    Points leg = points_sub(*joints, legs->ankles.places);
    Lanes highest = lanes_sqrt(lanes_max(STRETCH * STRETCH * length * length - leg.x * leg.x - leg.z * leg.z,
                                         lanes_of(0.3F * length * length))) -
                    leg.y;
    float rise = soft_min(soft_min(highest[SIDE_LEFT], highest[SIDE_RIGHT], rounding), 0, rounding);
    hips.position.y += rise;
    joints->y += rise;
    return hips;
}

LANE_INLINE Points upper_lanes(Points a)
{
    return (Points){
        {a.x[2], a.x[3], a.x[2], a.x[3]}, {a.y[2], a.y[3], a.y[2], a.y[3]}, {a.z[2], a.z[3], a.z[2], a.z[3]}};
}

/* The rotation that takes Y and Z to these. No thigh turns near a half turn, where this would fail. */
LANE_INLINE Rotations rotations_of_axes(Points y, Points z)
{
    Points x = points_cross(y, z), axis = {y.z - z.y, z.x - x.z, x.y - y.x};
    Lanes w = lanes_max(1 + x.x + y.y + z.z, lanes_of(1e-6F)), scale = 1 / lanes_sqrt(points_dot(axis, axis) + w * w);
    return (Rotations){axis.x * scale, axis.y * scale, axis.z * scale, w * scale};
}

/* Both at once, in the frame of the hips. Each knee points across its hinge. */
static void pose_legs(const Inputs *in, Placed *placed, Points joints, Pose *pose)
{
    const Ankles *ankles = &in->layers.walk.ankles;
    const Limb *leg = &in->figure->leg;
    Rotations hips = rotations_of(placed->trunk[JOINT_HIPS].rotation), to_hips = rotations_inverse(hips);
    Points reach = rotations_apply(to_hips, points_sub(ankles->places, points_scale(joints, (Lanes){1, 1, 0, 0})));
    Points toward = points_unit(reach), forward = points_unit(points_cross(reach, upper_lanes(reach)));

    Lanes ends = halves_of((Lanes){leg->most_bend, leg->least_bend, 0, 0}).sine;
    ends = 1 - 2 * ends * ends;
    Lanes cosine = (points_dot(reach, reach) - (leg->upper * leg->upper + leg->lower * leg->lower)) *
                   (0.5F / (leg->upper * leg->lower));
    cosine = lanes_clamp(cosine, lanes_of(ends[0]), lanes_of(ends[1]));
    Halves knee = {lanes_sqrt(0.5F - 0.5F * cosine), lanes_sqrt(0.5F + 0.5F * cosine)};
    Lanes ahead = leg->upper + leg->lower * cosine, aside = 2 * leg->lower * knee.sine * knee.cosine;
    Lanes scale = 1 / lanes_sqrt(ahead * ahead + aside * aside), none = {0};
    ahead *= scale;
    aside *= scale;
    Points down = points_add(points_scale(toward, ahead), points_scale(forward, aside));
    Rotations thigh = rotations_of_axes((Points){-down.x, -down.y, -down.z},
                                        points_sub(points_scale(forward, ahead), points_scale(toward, aside)));
    Rotations to_shin = {-(thigh.x * knee.cosine + thigh.w * knee.sine), -(thigh.y * knee.cosine + thigh.z * knee.sine),
                         thigh.y * knee.sine - thigh.z * knee.cosine, thigh.w * knee.cosine - thigh.x * knee.sine};
    Points knees = points_add(joints, rotations_apply(hips, points_scale(down, lanes_of(leg->upper))));

    versors thighs[LANES], shins[LANES], feet[LANES];
    rotations_scatter(thigh, thighs, 1);
    rotations_scatter((Rotations){knee.sine, none, none, knee.cosine}, shins, 1);
    rotations_scatter(rotations_mul(to_shin, rotations_mul(to_hips, ankles->rotations)), feet, 1);
#pragma GCC unroll 2
    for (int side = 0; side < SIDE_COUNT; side++) {
        pose_set_rotation(pose, joint_on(side, JOINT_UPPER_LEG), thighs[side]);
        pose_set_rotation(pose, joint_on(side, JOINT_LOWER_LEG), shins[side]);
        pose_set_rotation(pose, joint_on(side, JOINT_FOOT), feet[side]);
        pose_set_rotation(pose, joint_on(side, JOINT_TOES), ankles->toes[side]);
        placed->knees[side] = points_at(&knees, side);
    }
}

HOT void legs_pose(const Inputs *in, Placed *placed, Pose *pose)
{
    Points joints;
    Placement hips = placed->trunk[JOINT_HIPS] = place_hips(in, &joints);
    pose_set_rotation(pose, JOINT_HIPS, hips.rotation);
    glm_vec3_copy(hips.position.raw, pose->root);
    pose_legs(in, placed, joints, pose);
}
