#include "bml/body/constraints/hands.h"

static const float MOST_COLLAR_TURN = 20 * DEGREES;

enum { COLLAR, UPPER, LOWER, HAND, CHAIN };

static void place_arm(const Skeleton *skeleton, Placement chest, const Pose *pose, int collar, Placement *chain)
{
    for (int i = 0; i < CHAIN; i++)
        chain[i] = placement_child(i > 0 ? chain[i - 1] : chest, skeleton_offset(skeleton, collar + i),
                                   pose_rotation(pose, collar + i));
}

/* The rotation vector that turns one direction into another. */
static vec3s turn_between(vec3s from, vec3s to)
{
    vec3s axis = glms_vec3_cross(from, to);
    float sine = glms_vec3_norm(axis);
    return sine > 1e-9F ? glms_vec3_scale(axis, arc_tangent(sine, glms_vec3_dot(from, to)) / sine) : xyz(0, 0, 0);
}

/* Turns a joint so that `point` moves towards `goal`, both in the scene. */
static void swing(Pose *pose, int joint, Placement placed, vec3s point, vec3s goal, float most)
{
    vec3s turn = turn_between(placement_local(placed, point), placement_local(placed, goal));
    float angle = glms_vec3_norm(turn);
    turn = glms_vec3_scale(turn, angle > 0.7F * most ? soft_min(angle, most, 0.3F * most) / angle : 1);
    pose_set_rotation(pose, joint, glms_quat_mul(pose_rotation(pose, joint), rotation_by(turn.x, turn.y, turn.z)));
}

/* Bends the elbow in the plane that it is already in, until the wrist is `distance` from the shoulder. */
static void bend_elbow(const Inputs *in, Side side, float distance, Pose *pose)
{
    int elbow = joint_on(side, JOINT_LOWER_ARM);
    const Limb *arm = &in->figure->arm;
    versors rotation = pose_rotation(pose, elbow);
    vec3s along = xyz(outwards(side), 0, 0), bent = turn_between(along, rotation_apply(rotation, along));
    vec3s hinge = glms_vec3_normalize(moved(bent, xyz(0, -outwards(side), 0), 0.02F));
    float cosine =
        (distance * distance - arm->upper * arm->upper - arm->lower * arm->lower) / (2 * arm->upper * arm->lower);
    float now = glms_vec3_norm(bent), wanted = arc_cosine(cosine);
    /* The last degrees before a straight elbow gain no reach, and would snap. */
    float least = glm_min(now, 6 * DEGREES);
    wanted =
        glm_min(-soft_min(-wanted, -least, glm_min(now - least, 8 * DEGREES) + 1e-4F), glm_max(now, 150 * DEGREES));
    vec3s more = glms_vec3_scale(hinge, wanted - now);
    pose_set_rotation(pose, elbow, glms_quat_mul(rotation_by(more.x, more.y, more.z), rotation));
}

static void compensate(const Inputs *in, const Mixer *mixer, Side side, float weight, Pose *pose)
{
    const Skeleton *skeleton = &in->figure->skeleton;
    int collar = joint_on(side, JOINT_SHOULDER);
    Placement chest = in->placed.trunk[JOINT_UPPER_CHEST], was[CHAIN], now[CHAIN];
    place_arm(skeleton, mixer->under_chest, &mixer->under, collar, was);
    place_arm(skeleton, chest, pose, collar, now);
    Placement goal = {rotation_mix(now[HAND].rotation, was[HAND].rotation, weight),
                      glms_vec3_lerp(now[HAND].position, was[HAND].position, weight)};

    vec3s shoulder = glms_vec3_lerp(now[UPPER].position, was[UPPER].position, weight);
    swing(pose, collar, now[COLLAR], now[UPPER].position, shoulder, MOST_COLLAR_TURN);
    place_arm(skeleton, chest, pose, collar, now);
    bend_elbow(in, side, glms_vec3_distance(now[UPPER].position, goal.position), pose);
    place_arm(skeleton, chest, pose, collar, now);
    swing(pose, collar + UPPER, now[UPPER], now[HAND].position, goal.position, GLM_PIf);
    place_arm(skeleton, chest, pose, collar, now);
    pose_set_rotation(pose, collar + HAND, glms_quat_mul(rotation_inverse(now[LOWER].rotation), goal.rotation));
}

void hands_compensate(const Inputs *in, const Mixer *mixer, Pose *pose)
{
    const Ownership *ownership = &in->ownership;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        float weight = ownership->hands[side].value * mixer_weight(mixer, joint_on(side, JOINT_UPPER_ARM)) *
                       (1 - ownership->taken[REGION_ARM + side].value) *
                       (1 - ownership->posed[REGION_ARM + side].value);
        if (weight > 0)
            compensate(in, mixer, side, weight, pose);
    }
}
