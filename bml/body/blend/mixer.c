#include "bml/body/blend/mixer.h"

#include "bml/body/blend/ownership.h"
#include "bml/body/blend/trunk.h"

static const float MOST_NECK_TURN = 80 * DEGREES, MOST_NECK_PITCH = 50 * DEGREES, MOST_NECK_TILT = 32 * DEGREES;

/* An animation that turns an eye by less than this is holding it still. */
static const float EYE_MOVEMENT = 0.5F * DEGREES;

void mixer_watch_eyes(Mixer *mixer, const Inputs *in, AnimationLayer *layer)
{
    int eye = joint_on(mixer_weight(mixer, JOINT_EYE) > 0 ? SIDE_LEFT : SIDE_RIGHT, JOINT_EYE);
    bool had_eyes = mixer->has_eyes;
    mixer->has_eyes = mixer_weight(mixer, eye) > 0;
    if (!mixer->has_eyes)
        return;
    const PoseLayer *top = mixer->clips.weights[eye] > 0 ? &mixer->clips : &mixer->base;
    versors now = pose_rotation(&top->pose, eye);
    if (had_eyes &&
        glms_vec3_norm(rotation_vector(glms_quat_mul(now, rotation_inverse(mixer->eyes_seen)))) < EYE_MOVEMENT)
        return;
    mixer->eyes_seen = now;
    layer->eyes_moved = had_eyes ? in->now : layer->eyes_moved;
}

static versors over(versors below, const PoseLayer *layer, int joint)
{
    return rotation_mix(below, pose_rotation(&layer->pose, joint), layer->weights[joint]);
}

static float posed_of(const Inputs *in, int joint)
{
    return in->ownership.posed[region_of(joint)].value * in->ownership.presence;
}

/* Leaves out what is added. Where there is no base, the body's own pose stands in for one. */
static void blend(Mixer *mixer, const Inputs *in, int first, int end, Pose *pose)
{
    const Overlay *overlay = &mixer->overlay;
    for (int joint = first; joint < end; joint++) {
        versors own = glms_quat_mul(pose_rotation(pose, joint), rotation_inverse(overlay->added[joint]));
        pose_set_rotation(pose, joint,
                          rotation_mix(over(own, &mixer->base, joint), pose_rotation(&overlay->pose, joint),
                                       overlay->weights[joint]));
        versors rest = region_of(joint) == REGION_SPINE ? trunk_posed(in, joint) : own;
        versors posed = rotation_mix(over(rest, &mixer->base, joint), rest, posed_of(in, joint));
        pose_set_rotation(&mixer->under, joint, over(posed, &mixer->clips, joint));
    }
}

static void blend_root(Mixer *mixer, Pose *pose)
{
    vec3s base = glms_vec3_lerp(pose_root(pose), pose_root(&mixer->base.pose), mixer->base.root_weight);
    vec3s root = glms_vec3_lerp(base, pose_root(&mixer->overlay.pose), mixer->overlay.weights[JOINT_HIPS]);
    glm_vec3_copy(root.raw, pose->root);
    glm_vec3_copy(root.raw, mixer->under.root);
}

static void add(const Overlay *overlay, int first, int end, Pose *pose)
{
    for (int joint = first; joint < end; joint++)
        pose_set_rotation(pose, joint, glms_quat_mul(pose_rotation(pose, joint), overlay->added[joint]));
}

static versors within_neck(versors whole)
{
    vec3s ahead = rotation_apply(whole, xyz(0, 0, 1));
    float yaw = yaw_of(ahead), pitch = pitch_of(ahead);
    float tilt = rotation_vector(glms_quat_mul(rotation_inverse(rotation_toward(yaw, pitch)), whole)).z;
    return glms_quat_mul(rotation_toward(within(yaw, MOST_NECK_TURN), within(pitch, MOST_NECK_PITCH)),
                         rotation_by(0, 0, within(tilt, MOST_NECK_TILT)));
}

/* The neck and head make up for a chest that is not where the look assumed. The web client does the same. */
static void hold_head(const Overlay *overlay, versors chest, Pose *pose)
{
    versors neck = pose_rotation(pose, JOINT_NECK), whole = glms_quat_mul(neck, pose_rotation(pose, JOINT_HEAD));
    versors wanted = within_neck(glms_quat_mul(glms_quat_mul(rotation_inverse(chest), overlay->chest), whole));
    wanted = rotation_mix(whole, wanted, overlay->head_hold);
    neck = glms_quat_mul(rotation_mix(GLMS_QUAT_IDENTITY, glms_quat_mul(wanted, rotation_inverse(whole)), NECK_SHARE),
                         neck);
    pose_set_rotation(pose, JOINT_NECK, neck);
    pose_set_rotation(pose, JOINT_HEAD, glms_quat_mul(rotation_inverse(neck), wanted));
}

void mixer_measure(Mixer *mixer, const Inputs *in, AnimationLayer *layer)
{
    Placement trunk[JOINT_HEAD + 1];
    pose_place(&in->figure->skeleton, &mixer->under, JOINT_HEAD + 1, trunk);
    mixer->under_chest = trunk[JOINT_UPPER_CHEST];
    vec3s ahead =
        rotation_apply(glms_quat_mul(rotation_inverse(facing_of(in)), trunk[JOINT_HEAD].rotation), xyz(0, 0, 1));
    layer->head_weight = mixer_weight(mixer, JOINT_HEAD);
    layer->head_direction[0] = yaw_of(ahead);
    layer->head_direction[1] = pitch_of(ahead);
}

static void compose(Mixer *mixer, const Posing *posing, const Inputs *in, int first, int end, Pose *pose)
{
    overlay_fill(posing, in, &mixer->clips, pose, first, end, &mixer->overlay);
    blend(mixer, in, first, end, pose);
}

static void compose_leg(Mixer *mixer, const Posing *posing, const Inputs *in, Placed *placed, Side side, Pose *pose)
{
    const Skeleton *skeleton = &in->figure->skeleton;
    int thigh = joint_on(side, JOINT_UPPER_LEG);
    compose(mixer, posing, in, thigh, joint_on(side, JOINT_TOES) + 1, pose);
    add(&mixer->overlay, thigh, joint_on(side, JOINT_TOES) + 1, pose);
    Placement thigh_place =
        placement_child(placed->trunk[JOINT_HIPS], skeleton_offset(skeleton, thigh), pose_rotation(pose, thigh));
    placed->knees[side] = placement_point(thigh_place, skeleton_offset(skeleton, thigh + 1));
}

void mixer_trunk(Mixer *mixer, const Posing *posing, const Inputs *in, Placed *placed, Pose *pose)
{
    const Overlay *overlay = &mixer->overlay;
    const Skeleton *skeleton = &in->figure->skeleton;
    compose(mixer, posing, in, JOINT_HIPS, JOINT_HEAD + 1, pose);
    blend_root(mixer, pose);
    add(overlay, JOINT_HIPS, JOINT_NECK, pose);
    if (overlay->head_hold > 0) {
        pose_place(skeleton, pose, JOINT_NECK, placed->trunk);
        hold_head(overlay, placed->trunk[JOINT_UPPER_CHEST].rotation, pose);
    }
    add(overlay, JOINT_NECK, JOINT_HEAD + 1, pose);
    pose_place(skeleton, pose, JOINT_HEAD + 1, placed->trunk);
    trunk_place_eyes(in, placed);
    compose_leg(mixer, posing, in, placed, SIDE_LEFT, pose);
    compose_leg(mixer, posing, in, placed, SIDE_RIGHT, pose);
}

static void compose_and_add(Mixer *mixer, const Posing *posing, const Inputs *in, int first, int count, Pose *pose)
{
    compose(mixer, posing, in, first, first + count, pose);
    add(&mixer->overlay, first, first + count, pose);
}

void mixer_limbs(Mixer *mixer, const Posing *posing, const Inputs *in, Pose *pose, BodyEyes *eyes)
{
    compose_and_add(mixer, posing, in, JOINT_JAW, 1, pose);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        compose_and_add(mixer, posing, in, joint_on(side, JOINT_EYE), 1, pose);
        vec3s sight = rotation_apply(pose_rotation(pose, joint_on(side, JOINT_EYE)), xyz(0, 0, 1));
        eyes->yaw[side] = yaw_of(sight);
        eyes->pitch[side] = pitch_of(sight);
        compose_and_add(mixer, posing, in, joint_on(side, JOINT_SHOULDER), ARM_JOINTS, pose);
    }
    eyes->shift *= mixer->overlay.eyes_hold;
}
