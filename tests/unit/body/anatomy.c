#include "tests/unit/body/anatomy.h"

#include "bml/math/geometry.h"

static const float PER_SECOND_SQUARED = TICKS_PER_SECOND * TICKS_PER_SECOND;

static void at_most(const BodySim *r, int joint, const char *what, float value, float bound)
{
    assert_that(value <= bound, "%s, height %g, at %.3f s: %s: %s %g, over %g", r->doing,
                body_skeleton(r->body)->build.height, r->moment.now, joint_name(joint), what, value, bound);
}

static vec3s turn_between(const Pose *from, const Pose *to, int joint)
{
    return rotation_vector(glms_quat_mul(rotation_inverse(pose_rotation(from, joint)), pose_rotation(to, joint)));
}

static void check_continuity(const BodySim *r)
{
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        int left = joint < JOINT_EYE + JOINTS_PER_SIDE ? joint : joint - JOINTS_PER_SIDE;
        if (left == JOINT_EYE)
            continue;
        vec3s change = glms_vec3_sub(turn_between(&r->poses[1], &r->poses[0], joint),
                                     turn_between(&r->poses[2], &r->poses[1], joint));
        at_most(r, joint, "deg/s^2", glm_deg(glms_vec3_norm(change)) * PER_SECOND_SQUARED,
                joint < JOINT_EYE ? 9000 : 19000);
        if (left != JOINT_HIPS && left != JOINT_HEAD && left != JOINT_HAND)
            continue;
        vec3s middle = glms_vec3_center(r->joints[0][joint].position, r->joints[2][joint].position);
        float acceleration = 2 * glms_vec3_distance(middle, r->joints[1][joint].position) * PER_SECOND_SQUARED;
        at_most(r, joint, "m/s^2", acceleration, left == JOINT_HAND ? 88 : 35);
    }
}

static void check_limits(const BodySim *r, Side side)
{
    const Pose *pose = &r->poses[0];
    int elbow = joint_on(side, JOINT_LOWER_ARM), knee = joint_on(side, JOINT_LOWER_LEG),
        hand = joint_on(side, JOINT_HAND);
    vec3s along = {{1, 0, 0}};
    vec3s forearm = rotation_apply(rotation_on(side, pose_rotation(pose, elbow)), along);
    at_most(r, elbow, "sine of sideways bend", fabsf(forearm.y), 0.06F);
    at_most(r, elbow, "degrees from mid-range", fabsf(glm_deg(atan2f(forearm.z, forearm.x)) - 78), 78.5F);
    vec3s shin = rotation_apply(pose_rotation(pose, knee), (vec3s){{0, -1, 0}});
    at_most(r, knee, "sine of sideways bend", fabsf(shin.x), 0.06F);
    at_most(r, knee, "degrees from mid-range", fabsf(glm_deg(atan2f(-shin.z, -shin.y)) - 78), 78.5F);
    at_most(r, hand, "degrees bent", glm_deg(glms_vec3_angle(rotation_apply(pose_rotation(pose, hand), along), along)),
            88);
    int eye = joint_on(side, JOINT_EYE);
    at_most(r, eye, "degrees", glm_deg(glms_vec3_norm(rotation_vector(pose_rotation(pose, eye)))), 54.5F);
    versors neck = glms_quat_mul(pose_rotation(pose, JOINT_NECK), pose_rotation(pose, JOINT_HEAD));
    at_most(r, JOINT_HEAD, "degrees with the neck", glm_deg(glms_vec3_norm(rotation_vector(neck))), 94);
}

static float distance_to_bone(vec3s point, vec3s from, vec3s to)
{
    vec3s bone = glms_vec3_sub(to, from);
    float share = glm_clamp_zo(glms_vec3_dot(glms_vec3_sub(point, from), bone) / glms_vec3_norm2(bone));
    return glms_vec3_distance(point, glms_vec3_lerp(from, to, share));
}

/* The trunk as the viewer draws it on the reference build: height above the hips, half-width, front and back. */
static const vec4s TRUNK[] = {{{0, 0.15F, 0.092F, 0.102F}},      {{0.095F, 0.116F, 0.088F, 0.08F}},
                              {{0.14F, 0.124F, 0.096F, 0.084F}}, {{0.21F, 0.121F, 0.099F, 0.083F}},
                              {{0.3F, 0.131F, 0.112F, 0.09F}},   {{0.39F, 0.146F, 0.077F, 0.088F}}};

static vec4s trunk_at(float height)
{
    size_t above = 1;
    while (above + 1 < COUNT_OF(TRUNK) && TRUNK[above].x < height)
        above++;
    return glms_vec4_lerp(TRUNK[above - 1], TRUNK[above], glm_percent(TRUNK[above - 1].x, TRUNK[above].x, height));
}

/* The skin: an elliptic tube about the spine, an egg for the head, round thighs and forearms, and flat hands. */
static void check_outside(const BodySim *r, Side side, int joint, vec3s point, float radius)
{
    const Skeleton *skeleton = body_skeleton(r->body);
    const Placement *joints = r->joints[0];
    float scale = skeleton_scale(skeleton), girth = scale * skeleton->build.girth, head = scale * skeleton->build.head;
    float hand = scale * skeleton->build.arms, allowed = r->skin_allowance * scale - radius * hand;

    vec3s from_skull = glms_vec3_sub(placement_local(joints[JOINT_HEAD], point), xyz(0, 0.105F * head, 0.002F * head));
    float out = glms_vec3_norm(glms_vec3_div(from_skull, xyz(0.085F, 0.115F, 0.097F))) / head;
    at_most(r, joint, "into the head", glms_vec3_norm(from_skull) * (1 / out - 1), allowed);
    float level = 0;
    for (int low = JOINT_HIPS; low <= JOINT_UPPER_CHEST; level += skeleton->offsets[++low][1]) {
        vec3s p = placement_local(joints[low], point);
        if (p.y < 0 || p.y > (low == JOINT_UPPER_CHEST ? 0.08F * scale : skeleton->offsets[low + 1][1]))
            continue;
        vec4s skin = trunk_at((level + p.y) / scale);
        float share = hypotf(p.x / skin.y, p.z / (p.z > 0 ? skin.z : skin.w)) / girth;
        at_most(r, joint, "into the torso", hypotf(p.x, p.z) * (1 / share - 1), allowed);
    }
    at_most(r, joint, "into the floor", -point.y, allowed);
    int forearm = joint_on(!side, JOINT_LOWER_ARM);
    for (int thigh = JOINT_UPPER_LEG; thigh < JOINT_COUNT; thigh += JOINTS_PER_SIDE)
        at_most(r, joint, "into a thigh",
                0.08F * girth - distance_to_bone(point, joints[thigh].position, joints[thigh + 1].position), allowed);
    at_most(r, joint, "into the other forearm",
            0.03F * hand - distance_to_bone(point, joints[forearm].position, joints[forearm + 1].position), allowed);
    vec3s knuckle = joints[joint_on(!side, JOINT_MIDDLE)].position;
    at_most(r, joint, "into the other hand",
            0.012F * hand - distance_to_bone(point, joints[forearm + 1].position, knuckle), allowed);
}

static void check_clearance(const BodySim *r, Side side)
{
    const Placement *joints = r->joints[0];
    int hand = joint_on(side, JOINT_HAND);
    check_outside(r, side, hand - 1, glms_vec3_center(joints[hand - 1].position, joints[hand].position), 0.033F);
    check_outside(r, side, hand, joints[hand].position, 0.02F);
    for (int finger = joint_on(side, JOINT_THUMB); finger <= joint_on(side, JOINT_LITTLE); finger += 3) {
        vec3s tip = glms_vec3_scale_as(skeleton_offset(body_skeleton(r->body), finger + 2),
                                       0.022F * skeleton_scale(body_skeleton(r->body)));
        check_outside(r, side, finger, joints[finger].position, 0.01F);
        check_outside(r, side, finger + 2, placement_point(joints[finger + 2], tip), 0);
    }
}

/* A foot that lies flat on the floor for two frames has not moved between them. */
static void check_planted(const BodySim *r, Side side)
{
    int ankle = joint_on(side, JOINT_FOOT), toes = joint_on(side, JOINT_TOES);
    float scale = skeleton_scale(body_skeleton(r->body));
    at_most(r, toes, "below its height on the floor", 0.02F * scale - r->joints[0][toes].position.y, 0.003F);
    for (int frame = 0; frame < 2; frame++)
        if (r->joints[frame][ankle].position.y > 0.0751F * scale || r->joints[frame][toes].position.y > 0.0201F * scale)
            return;
    at_most(r, toes, "slid", glms_vec3_distance(r->joints[0][toes].position, r->joints[1][toes].position), 0.0006F);
}

void anatomy_check(const BodySim *r)
{
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        at_most(r, joint, "length off by", fabsf(glms_quat_norm(pose_rotation(&r->poses[0], joint)) - 1), 0.001F);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        check_limits(r, side);
        check_clearance(r, side);
        if (r->frames > 1)
            check_planted(r, side);
    }
    if (r->frames > 2)
        check_continuity(r);
}
