#include "bml/body/constraints/clearance.h"

#include "bml/math/hot.h"

/* The most that a dodge adds: radians a second squared, and metres a second squared at the hand. */
static const float DODGE_ACCELERATION = 130, DODGE_HAND_ACCELERATION = 60;
static const float DODGE_RETURN = 9;

/* Radians. An arm that can never be clear would otherwise wind up without end. */
static const float MOST_DODGE = 3;

/* The share of its braking that an arm counts on near the legs and floor of a body that is down, which may lurch. */
static const float WARY = 0.3F;

/* A hand that an edge holds back by this many radians is lifted over it, at so many a second squared. */
static const float CAUGHT = 0.05F, LIFTS_OVER = 70;

enum { UP_TO_WRIST = JOINT_THUMB - JOINT_SHOULDER };

/* As the left arm sees them. */
static void find_colliders(Clearance *clearance, const Inputs *in, Colliders *colliders)
{
    enum { HIPS, CROWN, KNEE, OTHER_KNEE };
    const Figure *figure = in->figure;
    const Placement *chest = &in->placed.trunk[JOINT_UPPER_CHEST], *hips = &in->placed.trunk[JOINT_HIPS];
    versors to_chest = rotation_inverse(chest->rotation), pelvis = glms_quat_mul(to_chest, hips->rotation);
    Points places = points_gather(hips->position, in->placed.trunk[JOINT_HEAD].position, in->placed.knees[SIDE_LEFT],
                                  in->placed.knees[SIDE_RIGHT]);
    places = rotations_apply(rotations_of(to_chest), points_sub(places, points_of(chest->position)));
    versors head = glms_quat_mul(to_chest, in->placed.trunk[JOINT_HEAD].rotation);
    /* The way up, and the ways to the skull and to each hip joint. */
    Points ways =
        rotations_apply(rotations_gather(to_chest.raw, head.raw, pelvis.raw, pelvis.raw),
                        points_gather(xyz(0, 1, 0), figure->skull, skeleton_offset(&figure->skeleton, JOINT_UPPER_LEG),
                                      skeleton_offset(&figure->skeleton, joint_on(SIDE_RIGHT, JOINT_UPPER_LEG))));

    float height = chest->position.y - in->layers.walk.position.y;
    vec3s up = points_at(&ways, HIPS), centre = points_at(&places, HIPS), none = xyz(0, 0, 0);
    vec3s skull = glms_vec3_add(points_at(&places, CROWN), points_at(&ways, CROWN));
    vec3s hip = glms_vec3_add(centre, points_at(&ways, KNEE)), knee = points_at(&places, KNEE);
    vec3s other_hip = glms_vec3_add(centre, points_at(&ways, OTHER_KNEE)), other_knee = points_at(&places, OTHER_KNEE);
    vec3s thigh = glms_vec3_lerp(hip, knee, 0.7F), other_thigh = glms_vec3_lerp(other_hip, other_knee, 0.7F);
    vec3s lap = glms_vec3_center(thigh, other_thigh);
    colliders_of_trunk(figure, (Placement){pelvis, centre}, skull, hip, knee, colliders);
    collider_set_capsule(&colliders->items[OTHER_THIGH], other_hip, other_knee, figure->thigh_radius);
    collider_set_capsule(&colliders->items[LAP], centre, lap, figure->thigh_radius);
    colliders->items[FLOOR] =
        (Collider){.shape = COLLIDER_PLANE, .stops_elbow = true, .plane = {glms_vec3_scale(up, -height), up}};
    colliders->steps = (float)(clearance->unchecked_steps + 1);
    float wary = glm_lerp(WARY, 1, in->layers.posture.upright);
    colliders->boldness[0] = (Lanes){1, wary, 1, wary};
    colliders->boldness[1] = (Lanes){wary, wary, wary, 1};

    /* The floor's mark only rises and falls. */
    Points marks[] = {points_gather(none, none, skull, thigh),
                      points_gather(other_thigh, lap, xyz(0, -height, 0), none)};
    for (size_t group = 0; group < COUNT_OF(marks); group++) {
        colliders->moved[group] = points_sub(marks[group], in->begun ? clearance->marks[group] : marks[group]);
        clearance->marks[group] = marks[group];
    }
    Points *low = &colliders->moved[FLOOR / LANES];
    points_set(low, FLOOR % LANES, glms_vec3_scale(up, low->y[FLOOR % LANES]));
}

static void change_dodge(Dodge *dodge, Dodge by, float factor)
{
    dodge->turn = moved(dodge->turn, by.turn, factor);
    dodge->bend += by.bend * factor;
}

static float dodge_size(Dodge dodge)
{
    return sqrtf(glms_vec3_norm2(dodge.turn) + dodge.bend * dodge.bend);
}

static void relax(ArmClearance *arm)
{
    if (!arm->dodging)
        return;
    Dodge pull = {.bend = 0};
    change_dodge(&pull, arm->dodge, -DODGE_RETURN * DODGE_RETURN);
    change_dodge(&pull, arm->dodge_speed, -2 * DODGE_RETURN);
    float size = dodge_size(pull);
    change_dodge(&arm->dodge_speed, pull, TICK * glm_min(1, 0.4F * DODGE_ACCELERATION / (size + 1e-9F)));
    change_dodge(&arm->dodge, arm->dodge_speed, TICK);
    arm->dodging = size + dodge_size(arm->dodge) >= 1e-5F;
    if (!arm->dodging)
        arm->dodge = arm->dodge_speed = (Dodge){0};
}

static Dodge avoid_props(ArmClearance *arm, const Nearby *nearby, const Inputs *in, Side side, const ArmShape *shape,
                         float steps)
{
    Colliders props;
    if (!nearby_colliders(nearby, in, side, &shape->probes, &props))
        return (Dodge){0};
    props.steps = steps;
    Margins of_props = {0};
    Dodge more = arm_avoid(in->figure, shape, &arm->checked, &props, &of_props);
    if (of_props.spare_steps < arm->margins.spare_steps)
        arm->margins.spare_steps = of_props.spare_steps;
    if (dodge_size(shape->dodge) < CAUGHT)
        return more;
    ArmShape meant = *shape;
    arm_place(in->figure, (Dodge){0}, &meant);
    vec3s up = nearby_up(nearby, side);
    if (!nearby_catches(in->figure, up, &props, &meant.probes, &shape->probes))
        return more;
    /* The elbow lifts a low hand, and the shoulder a high one. */
    vec3s reach = glms_vec3_normalize(glms_vec3_sub(shape->hand.position, shape->shoulder));
    float high = glm_smoothstep(-0.6F, -0.1F, glms_vec3_dot(reach, up));
    change_dodge(&more, (Dodge){glms_vec3_scale(glms_vec3_cross(reach, up), high), 1 - 0.6F * high},
                 LIFTS_OVER * TICK * TICK);
    return more;
}

/* Adds to the arm's dodge, by the share of the arm that is ours. Returns whether it was not clear as it is. */
static bool dodge(ArmClearance *arms, const Nearby *nearby, const Inputs *in, Side side, const ArmShape *shapes,
                  Colliders *colliders, float ours)
{
    ArmClearance *arm = &arms[side];
    const ArmLayer *own = &in->layers.arms[side], *other = &in->layers.arms[!side];
    colliders->touch = glm_clamp_zo(own->key.at[ARM_TOUCH]);
    bool may_meet = own->act == other->act && (own->act == NULL || own->act->gesture.hands_meet);
    colliders->meet = may_meet ? glm_clamp(other->key.at[ARM_TOUCH], 0, colliders->touch) : 0;
    colliders_add_arm(colliders, in->figure, &shapes[!side].probes, &arms[!side].checked);
    Dodge more = arm_avoid(in->figure, &shapes[side], &arm->checked, colliders, &arm->margins);
    if (in->props->count > 0)
        change_dodge(&more, avoid_props(arm, nearby, in, side, &shapes[side], colliders->steps), 1);
    float size = dodge_size(more);
    if (size == 0 || ours == 0)
        return false;
    float top = glm_min(DODGE_ACCELERATION, DODGE_HAND_ACCELERATION / in->figure->arm_length);
    float share = ours * glm_min(1, top * TICK * TICK / size);
    change_dodge(&arm->dodge, more, share);
    change_dodge(&arm->dodge_speed, more, share / TICK);
    float reached = dodge_size(arm->dodge);
    if (reached > MOST_DODGE) {
        change_dodge(&arm->dodge, arm->dodge, MOST_DODGE / reached - 1);
        arm->dodge_speed = (Dodge){0};
    }
    arm->margins.spare_steps = 0;
    return arm->dodging = true;
}

/* A renderer's own animation is left as it is sent. */
static float share_of_ours(const Inputs *in, const Overlay *overlay, Side side)
{
    if (overlay == NULL)
        return 1;
    return 1 - in->layers.animation.streamed_arms[side] * (1 - overlay->weights[joint_on(side, JOINT_UPPER_ARM)]);
}

static void place_hand(const Inputs *in, const Pose *pose, Side side, ArmShape *shape)
{
    mirror_joints(side, pose->rotations[joint_on(side, JOINT_THUMB)], shape->rotations[UP_TO_WRIST].raw,
                  ARM_JOINTS - UP_TO_WRIST);
    arm_place_hand(in->figure, shape);
}

static void keep_clear(Clearance *clearance, Nearby *nearby, const Inputs *in, const Overlay *overlay, const Pose *pose,
                       ArmShape *shapes)
{
#pragma GCC unroll 2
    for (Side side = 0; side < SIDE_COUNT; side++) {
        place_hand(in, pose, side, &shapes[side]);
        if (!in->begun)
            clearance->arms[side].checked = shapes[side].probes;
    }
    if (in->props->count > 0)
        nearby_update(nearby, in);
    Colliders colliders;
    find_colliders(clearance, in, &colliders);
    bool dodged[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (side == SIDE_RIGHT)
            colliders_mirror(&colliders);
        dodged[side] = dodge(clearance->arms, nearby, in, side, shapes, &colliders, share_of_ours(in, overlay, side));
    }
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (dodged[side])
            arm_place(in->figure, clearance->arms[side].dodge, &shapes[side]);
        clearance->arms[side].checked = shapes[side].probes;
    }
}

/* The last check holds for some steps, while the body stays where it is and the wrists keep about their speeds. */
static bool last_check_holds(const Clearance *clearance, const Inputs *in, const ArmShape *shapes)
{
    const Layers *layers = &in->layers;
    bool holds = layers->walk.still && !layers->animation.active && in->presence.velocity == 0;
    for (Side side = 0; side < SIDE_COUNT && holds; side++) {
        const ArmClearance *arm = &clearance->arms[side];
        vec3s step = glms_vec3_sub(shapes[side].hand.position, in->placed.hands[side].wrist);
        holds = clearance->unchecked_steps < arm->margins.spare_steps && !layers->arms[side].occupied &&
                glms_vec3_distance2(step, arm->checked_step) < glm_pow2(2 * arm->margins.leeway);
    }
    return holds;
}

static void apply_dodge(Side side, Dodge dodge, Pose *pose)
{
    versors joints[3];
    float *shoulder = pose->rotations[joint_on(side, JOINT_SHOULDER)];
    mirror_joints(side, shoulder, (float *)joints, COUNT_OF(joints));
    arm_dodge(dodge, joints);
    mirror_joints(side, (float *)joints, shoulder, COUNT_OF(joints));
}

HOT void clearance_apply(Clearance *clearance, Nearby *nearby, const Inputs *in, Placed *placed, Pose *pose,
                         Overlay *overlay, ArmShape *shapes)
{
#pragma GCC unroll 2
    for (Side side = 0; side < SIDE_COUNT; side++) {
        mirror_joints(side, pose->rotations[joint_on(side, JOINT_SHOULDER)], shapes[side].rotations->raw, UP_TO_WRIST);
        relax(&clearance->arms[side]);
        arm_place_joints(in->figure, clearance->arms[side].dodge, &shapes[side]);
    }
    bool checks = !last_check_holds(clearance, in, shapes);
    if (checks)
        keep_clear(clearance, nearby, in, overlay, pose, shapes);
    clearance->unchecked_steps = checks ? 0 : clearance->unchecked_steps + 1;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        ArmClearance *arm = &clearance->arms[side];
        PlacedHand *hand = &placed->hands[side];
        vec3s wrist = shapes[side].hand.position;
        hand->step = glms_vec3_sub(wrist, in->begun ? hand->wrist : wrist);
        hand->wrist = wrist;
        if (checks)
            arm->checked_step = hand->step;
        if (arm_points(&in->layers.arms[side])) {
            if (!checks)
                place_hand(in, pose, side, &shapes[side]);
            hand->knuckle = probe_at(&shapes[side].probes, PROBE_INDEX_KNUCKLE);
            hand->fingertip = probe_at(&shapes[side].probes, PROBE_INDEX_TIP);
        }
        if (arm->dodging)
            apply_dodge(side, arm->dodge, pose);
        if (arm->dodging && overlay != NULL)
            apply_dodge(side, arm->dodge, &overlay->pose);
    }
}
