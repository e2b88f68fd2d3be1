/* Lays the body's overlay on its base. The trunk goes first, so that eyes and arms aim from where it really is. */
#include "bml/body/state.h"

static const float MOST_NECK_TURN = 80 * DEGREES, MOST_NECK_PITCH = 50 * DEGREES, MOST_NECK_TILT = 32 * DEGREES;

/* An animation that turns an eye by less than this is holding it still. */
static const float EYE_MOVEMENT = 0.5F * DEGREES;

Layers *layers_need(Body *body)
{
    if (body->layers == NULL) {
        body->layers = memory_zeroed(1, sizeof *body->layers);
        body->layers->eyes_moved = -INFINITY;
    }
    return body->layers;
}

void layers_begin(Body *body, const BodyMoment *moment)
{
    Layers *layers = body->layers;
    layers->now = moment->now;
    if (layers->streaming)
        stream_step(body);
    clips_step(body);
    layers->active = layers->streaming || layers->voice_count > 0;
    for (int i = 0; i < BASE_VOICES; i++)
        layers->active |= layers->base_voices[i].clip != NULL;
    if (!layers->active) {
        layers->head_weight = 0;
        layers->has_eyes = false;
    }
}

static void watch_eyes(Layers *layers)
{
    int eye = joint_on(sheets_weight(layers, JOINT_EYE) > 0 ? SIDE_LEFT : SIDE_RIGHT, JOINT_EYE);
    bool had_eyes = layers->has_eyes;
    layers->has_eyes = sheets_weight(layers, eye) > 0;
    if (!layers->has_eyes)
        return;
    const Sheet *top = layers->clips.weights[eye] > 0 ? &layers->clips : &layers->base;
    versors now = pose_rotation(&top->pose, eye);
    if (had_eyes &&
        glms_vec3_norm(rotation_vector(glms_quat_mul(now, rotation_inverse(layers->eyes_seen)))) < EYE_MOVEMENT)
        return;
    layers->eyes_seen = now;
    layers->eyes_moved = had_eyes ? layers->now : layers->eyes_moved;
}

void layers_gather(Body *body)
{
    Layers *layers = body->layers;
    sheet_clear(&layers->base);
    sheet_clear(&layers->clips);
    clips_lay(body);
    if (layers->streaming)
        stream_lay(body);
    watch_eyes(layers);
}

static versors over(versors below, const Sheet *sheet, int joint)
{
    return rotation_mix(below, pose_rotation(&sheet->pose, joint), sheet->weights[joint]);
}

static float posed_of(const Body *body, int joint)
{
    return body->ownership.posed[region_of(joint)].value * body->ownership.presence;
}

/* Leaves out what is added. Where there is no base, the body's own pose stands in for one. */
static void blend(Body *body, int first, int end, Pose *pose)
{
    Layers *layers = body->layers;
    const Overlay *overlay = &layers->overlay;
    for (int joint = first; joint < end; joint++) {
        versors own = glms_quat_mul(pose_rotation(pose, joint), rotation_inverse(overlay->added[joint]));
        pose_set_rotation(pose, joint,
                          rotation_mix(over(own, &layers->base, joint), pose_rotation(&overlay->pose, joint),
                                       overlay->weights[joint]));
        versors rest = region_of(joint) == REGION_SPINE ? trunk_posed(body, joint) : own;
        versors posed = rotation_mix(over(rest, &layers->base, joint), rest, posed_of(body, joint));
        pose_set_rotation(&layers->under, joint, over(posed, &layers->clips, joint));
    }
}

static void blend_root(Body *body, Pose *pose)
{
    Layers *layers = body->layers;
    vec3s base = glms_vec3_lerp(pose_root(pose), pose_root(&layers->base.pose), layers->base.root_weight);
    vec3s root = glms_vec3_lerp(base, pose_root(&layers->overlay.pose), layers->overlay.weights[JOINT_HIPS]);
    glm_vec3_copy(root.raw, pose->root);
    glm_vec3_copy(root.raw, layers->under.root);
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

static void measure_under(Body *body)
{
    Layers *layers = body->layers;
    Placement trunk[JOINT_HEAD + 1];
    pose_place(&body->figure.skeleton, &layers->under, JOINT_HEAD + 1, trunk);
    layers->under_chest = trunk[JOINT_UPPER_CHEST];
    vec3s ahead =
        rotation_apply(glms_quat_mul(rotation_inverse(body_facing(body)), trunk[JOINT_HEAD].rotation), xyz(0, 0, 1));
    layers->head_weight = sheets_weight(layers, JOINT_HEAD);
    layers->head_direction[0] = yaw_of(ahead);
    layers->head_direction[1] = pitch_of(ahead);
}

static void compose(Body *body, int first, int end, Pose *pose)
{
    overlay_fill(body, pose, first, end, &body->layers->overlay);
    blend(body, first, end, pose);
}

static void compose_leg(Body *body, Side side, Pose *pose)
{
    const Skeleton *skeleton = &body->figure.skeleton;
    int thigh = joint_on(side, JOINT_UPPER_LEG);
    compose(body, thigh, joint_on(side, JOINT_TOES) + 1, pose);
    add(&body->layers->overlay, thigh, joint_on(side, JOINT_TOES) + 1, pose);
    Placement placed =
        placement_child(body->trunk[JOINT_HIPS], skeleton_offset(skeleton, thigh), pose_rotation(pose, thigh));
    body->knees[side] = placement_point(placed, skeleton_offset(skeleton, thigh + 1));
}

void layers_trunk(Body *body, Pose *pose)
{
    const Overlay *overlay = &body->layers->overlay;
    const Skeleton *skeleton = &body->figure.skeleton;
    compose(body, JOINT_HIPS, JOINT_HEAD + 1, pose);
    blend_root(body, pose);
    add(overlay, JOINT_HIPS, JOINT_NECK, pose);
    if (overlay->head_hold > 0) {
        pose_place(skeleton, pose, JOINT_NECK, body->trunk);
        hold_head(overlay, body->trunk[JOINT_UPPER_CHEST].rotation, pose);
    }
    add(overlay, JOINT_NECK, JOINT_HEAD + 1, pose);
    pose_place(skeleton, pose, JOINT_HEAD + 1, body->trunk);
    trunk_place_eyes(body);
    measure_under(body);
    compose_leg(body, SIDE_LEFT, pose);
    compose_leg(body, SIDE_RIGHT, pose);
    body->gaze.goal = glms_vec3_normalize(glms_vec3_sub(body->gaze.focus, body->eyes.position));
}

static void compose_and_add(Body *body, int first, int count, Pose *pose)
{
    compose(body, first, first + count, pose);
    add(&body->layers->overlay, first, first + count, pose);
}

void layers_limbs(Body *body, Pose *pose, BodyEyes *eyes)
{
    const Ownership *ownership = &body->ownership;
    compose_and_add(body, JOINT_JAW, 1, pose);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        compose_and_add(body, joint_on(side, JOINT_EYE), 1, pose);
        vec3s sight = rotation_apply(pose_rotation(pose, joint_on(side, JOINT_EYE)), xyz(0, 0, 1));
        eyes->yaw[side] = yaw_of(sight);
        eyes->pitch[side] = pitch_of(sight);

        compose_and_add(body, joint_on(side, JOINT_SHOULDER), ARM_JOINTS, pose);
        float weight = ownership->hands[side].value * sheets_weight(body->layers, joint_on(side, JOINT_UPPER_ARM)) *
                       (1 - ownership->taken[REGION_ARM + side].value) *
                       (1 - ownership->posed[REGION_ARM + side].value);
        if (weight > 0)
            hand_compensate(body, side, weight, pose);
    }
    eyes->shift *= body->layers->overlay.eyes_hold;
}
