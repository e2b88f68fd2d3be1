/* Works out how a take's skeleton would stand in our T-pose, whatever pose it rests in and whichever way is up. */
#include "bml/assets/clip/t_pose.h"

#include <stdlib.h>
#include <string.h>

static vec3s middle(const Fitter *fitter, const Transform *pose, int left_joint)
{
    return glms_vec3_center(place_of(fitter, pose, left_joint),
                            place_of(fitter, pose, joint_on(SIDE_RIGHT, left_joint)));
}

static vec3s trunk_up(const Fitter *fitter, const Transform *pose)
{
    vec3s base = fitter->has_legs ? middle(fitter, pose, JOINT_UPPER_LEG) : place_of(fitter, pose, JOINT_HIPS);
    return direction_of(glms_vec3_sub(middle(fitter, pose, JOINT_UPPER_ARM), base));
}

vec3s nearest_axis(vec3s vector)
{
    vec3s size = glms_vec3_abs(vector), axis = GLMS_VEC3_ZERO_INIT;
    int most = size.y >= size.x && size.y >= size.z ? 1 : size.z >= size.x ? 2 : 0;
    axis.raw[most] = vector.raw[most] < 0 ? -1 : 1;
    return axis;
}

static vec3s snapped(vec3s unit, float degrees)
{
    return glms_vec3_dot(unit, nearest_axis(unit)) > cosf(glm_rad(degrees)) ? nearest_axis(unit) : unit;
}

/* The turn that takes `up` to Y, and `left` as near to X as it goes. */
static versors turn_upright(vec3s left, vec3s up)
{
    versors tilt = turn_between(up, UP);
    return glms_quat_mul(glms_quatv(angle_about(UP, rotation_apply(tilt, left), LEFT), UP), tilt);
}

/* In some rigs every bone rests along one axis, so that the legs fold over the trunk or the arms lie side by side. */
static bool is_human(const Fitter *fitter, const Transform *pose)
{
    vec3s up = trunk_up(fitter, pose), left = across(fitter, pose, JOINT_UPPER_ARM);
    bool human = fabsf(glms_vec3_dot(left, up)) < 0.25F &&
                 (!fitter->has_legs || glms_vec3_dot(left, across(fitter, pose, JOINT_UPPER_LEG)) > 0.9F);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        vec3s arm = direction_of(span(fitter, pose, joint_on(side, JOINT_UPPER_ARM), joint_on(side, JOINT_LOWER_ARM)));
        human =
            human && glms_vec3_dot(arm, up) < 0.7F && glms_vec3_dot(arm, left) * (side == SIDE_LEFT ? 1 : -1) > -0.3F;
        if (has(fitter, joint_on(side, JOINT_SHOULDER))) {
            vec3s collar = span(fitter, pose, joint_on(side, JOINT_SHOULDER), joint_on(side, JOINT_UPPER_ARM));
            human = human && angle_between(collar, side == SIDE_LEFT ? left : glms_vec3_negate(left)) < glm_rad(80);
        }
        if (fitter->has_legs) {
            vec3s leg = span(fitter, pose, joint_on(side, JOINT_UPPER_LEG), joint_on(side, JOINT_FOOT));
            human = human && glms_vec3_dot(direction_of(leg), up) < -0.7F;
        }
    }
    return human;
}

static float leg_length(const Fitter *fitter, const Transform *pose)
{
    float both = 0;
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (int joint = joint_on(side, JOINT_UPPER_LEG); joint < joint_on(side, JOINT_FOOT); joint++)
            both += glms_vec3_norm(span(fitter, pose, joint, joint + 1));
    return both / 2;
}

/* Up to 2, for a human pose whose legs are straight below the trunk. */
static float standing_score(const Fitter *fitter, const Transform *pose)
{
    float score = is_human(fitter, pose);
    if (!fitter->has_legs)
        return score;
    vec3s legs = glms_vec3_sub(middle(fitter, pose, JOINT_UPPER_LEG), middle(fitter, pose, JOINT_FOOT));
    return score + glms_vec3_dot(legs, trunk_up(fitter, pose)) / leg_length(fitter, pose);
}

/* The very first frame is often a T-pose, so another must be clearly better. */
static void take_standing_frame(Fitter *fitter)
{
    take_place(fitter->take, 0, fitter->pose);
    for (int frame = 0; frame < SURVEY_FRAMES; frame++)
        if (standing_score(fitter, fitter->survey[frame]) > standing_score(fitter, fitter->pose) + 0.02F)
            memcpy(fitter->pose, fitter->survey[frame], (size_t)fitter->take->node_count * sizeof *fitter->pose);
}

/* A file may rest with Y up and move with Z up. Someone who only lies down has not the height along their body. */
static vec3s motion_up(const Fitter *fitter, vec3s rest_up)
{
    vec3s sum = GLMS_VEC3_ZERO_INIT;
    float lowest = INFINITY, most_upright = -1;
    for (int frame = 0; frame < SURVEY_FRAMES; frame++) {
        const Transform *pose = fitter->survey[frame];
        vec3s up = trunk_up(fitter, pose);
        sum = glms_vec3_add(sum, up);
        most_upright = fmaxf(most_upright, glms_vec3_dot(up, rest_up));
        if (fitter->has_legs)
            lowest = fminf(lowest, glms_vec3_dot(place_of(fitter, pose, JOINT_HIPS), nearest_axis(sum)) /
                                       leg_length(fitter, pose));
    }
    if (fitter->from_motion || (most_upright < 0.5F && lowest > 0.5F))
        return nearest_axis(sum);
    bool rests_askew = !glms_vec3_eqv(rest_up, nearest_axis(rest_up));
    return rests_askew && most_upright < cosf(glm_rad(15)) ? nearest_axis(sum) : rest_up;
}

/* Bones that rest along an axis stand square to the axes in the T-pose, which takes out a frame's posture. */
static void square_up(Fitter *fitter, int joint)
{
    if (!has(fitter, joint))
        return;
    versors rotation = *rotation_of(fitter, joint);
    vec3s x = rotation_apply(rotation, LEFT), y = rotation_apply(rotation, UP);
    versors square = rotation_inverse(turn_upright(nearest_axis(x), nearest_axis(y)));
    if (fabsf(glms_quat_dot(square, rotation)) > cosf(glm_rad(30) / 2))
        fitter_bend(fitter, joint, glms_quat_mul(square, rotation_inverse(rotation)));
}

static void square_up_trunk(Fitter *fitter)
{
    versors before = *rotation_of(fitter, JOINT_HIPS);
    square_up(fitter, JOINT_HIPS);
    for (Side side = 0; side < SIDE_COUNT && fitter->has_legs; side++)
        fitter_bend(fitter, joint_on(side, JOINT_UPPER_LEG),
                    glms_quat_mul(before, rotation_inverse(*rotation_of(fitter, JOINT_HIPS))));
    for (int joint = JOINT_SPINE; joint <= JOINT_HEAD; joint++)
        square_up(fitter, joint);
    for (Side side = 0; side < SIDE_COUNT; side++)
        square_up(fitter, joint_on(side, JOINT_SHOULDER));
}

/* A slight lean is the rig's build. Legs that stand upright under a leaning trunk stay so, with their feet flat. */
static void straighten_trunk(Fitter *fitter)
{
    vec3s up = trunk_up(fitter, fitter->pose);
    if (angle_between(up, UP) < glm_rad(12))
        return;
    bool stands = fitter->has_legs && angle_between(glms_vec3_sub(middle(fitter, fitter->pose, JOINT_UPPER_LEG),
                                                                  middle(fitter, fitter->pose, JOINT_FOOT)),
                                                    UP) < glm_rad(10);
    fitter_bend(fitter, JOINT_HIPS, turn_between(up, UP));
    for (Side side = 0; side < SIDE_COUNT && stands; side++)
        fitter_bend(fitter, joint_on(side, JOINT_UPPER_LEG), turn_between(UP, up));
}

static void bend_into_t(Fitter *fitter, const RigFit *fit)
{
    if (fitter->from_motion)
        square_up_trunk(fitter);
    else
        straighten_trunk(fitter);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        fit_arm(fitter, side);
        if (fitter->has_legs)
            fit_leg(fitter, side, fit->upright);
    }
}

/* VRMA demands the T-pose, but converters do not all see to it. */
static bool rests_in_t(const Fitter *fitter)
{
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (joint_starts_limb_bone(joint) && has(fitter, joint) && has(fitter, joint + 1) &&
            angle_between(span(fitter, fitter->pose, joint, joint + 1), skeleton_offset(fitter->skeleton, joint + 1)) >
                glm_rad(15))
            return false;
    return true;
}

/* Turns the whole pose to stand as ours does, and finds which way is up in the motion. */
static void stand_up(Fitter *fitter, RigFit *fit)
{
    const Take *take = fitter->take;
    fitter->from_motion = !is_human(fitter, fitter->pose);
    if (fitter->from_motion)
        take_standing_frame(fitter);
    vec3s up = snapped(trunk_up(fitter, fitter->pose), 30), moving_up = motion_up(fitter, up);
    vec3s left = flattened(across(fitter, fitter->pose, fitter->has_legs ? JOINT_UPPER_LEG : JOINT_UPPER_ARM), up);
    versors upright = turn_upright(fitter->from_motion ? left : snapped(left, 15), up);
    fit->upright = turn_between(moving_up, UP);
    for (int node = 0; node < take->node_count; node++) {
        fitter->pose[node].position = rotation_apply(upright, fitter->pose[node].position);
        fitter->pose[node].rotation = glms_quat_mul(upright, fitter->pose[node].rotation);
    }
}

static void measure_legs(const Fitter *fitter, RigFit *fit)
{
    const Skeleton *ours = fitter->skeleton;
    float length = leg_length(fitter, fitter->survey[0]), ankle = middle(fitter, fitter->pose, JOINT_FOOT).y;
    fit->scale = -(ours->offsets[JOINT_LOWER_LEG][1] + ours->offsets[JOINT_FOOT][1]) / length;
    bool stands = !fitter->from_motion && fitter->take->frame_time == 0 && ankle > 0 && ankle < 0.25F * length;
    fit->ankle_height = stands ? ankle : NAN;
}

void take_fit(const Take *take, const Skeleton *skeleton, RigFit *fit)
{
    size_t nodes = (size_t)take->node_count;
    Fitter fitter = {take, skeleton, memory_zeroed(nodes * (1 + SURVEY_FRAMES), sizeof(Transform)),
                     .has_legs = take_has_legs(take)};
    take_place(take, NAN, fitter.pose);
    for (int frame = 0; frame < SURVEY_FRAMES; frame++) {
        Transform *pose = fitter.pose + nodes * (size_t)(1 + frame);
        take_place(take, take->start + (take->end - take->start) * frame / (SURVEY_FRAMES - 1), pose);
        fitter.survey[frame] = pose;
    }
    *fit = (RigFit){.upright = GLMS_QUAT_IDENTITY_INIT,
                    .is_standard = take->is_vrm && (!has(&fitter, JOINT_HIPS) || rests_in_t(&fitter))};
    if (!fit->is_standard)
        stand_up(&fitter, fit);
    if (fitter.has_legs)
        measure_legs(&fitter, fit);
    if (!fit->is_standard)
        bend_into_t(&fitter, fit);
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (has(&fitter, joint))
            fit->undo[joint] = rotation_inverse(*rotation_of(&fitter, joint));
    free(fitter.pose);
}
