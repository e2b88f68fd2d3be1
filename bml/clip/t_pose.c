/* Works out how a take's skeleton would stand in our T-pose, whatever pose it rests in and whichever way is up. */
#include "bml/clip/take.h"

#include <stdlib.h>

enum { SURVEY_FRAMES = 48 };

static const vec3s LEFT = {{1, 0, 0}}, UP = {{0, 1, 0}}, FORWARD = {{0, 0, 1}};

typedef struct {
    const Take *take;
    const Skeleton *skeleton;
    Transform *pose;  /* each node, as it is bent into the T */
    Transform *other; /* scratch */
    bool has_legs;
    bool from_motion; /* the rest pose is no human's, so the first frame stands in */
} Fitter;

static vec3s place_of(const Fitter *fitter, const Transform *pose, int joint)
{
    return pose[fitter->take->bones[joint]].position;
}

static vec3s span(const Fitter *fitter, const Transform *pose, int from, int to)
{
    return glms_vec3_sub(place_of(fitter, pose, to), place_of(fitter, pose, from));
}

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

static vec3s across(const Fitter *fitter, const Transform *pose, int left_joint)
{
    return direction_of(span(fitter, pose, joint_on(SIDE_RIGHT, left_joint), left_joint));
}

static vec3s nearest_axis(vec3s vector)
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

static vec3s flattened(vec3s vector, vec3s normal)
{
    return direction_of(glms_vec3_sub(vector, glms_vec3_scale(normal, glms_vec3_dot(vector, normal))));
}

/* The shortest turn from one unit vector to another. */
static versors turn_between(vec3s from, vec3s to)
{
    vec3s normal = glms_vec3_cross(from, to);
    float sine = glms_vec3_norm(normal), cosine = glms_vec3_dot(from, to);
    if (sine > 1e-6F)
        return glms_quatv(atan2f(sine, cosine), direction_of(normal));
    return cosine < 0 ? glms_quatv(GLM_PIf, flattened(fabsf(from.z) < 0.9F ? FORWARD : LEFT, from))
                      : glms_quat_identity();
}

static float angle_about(vec3s axis, vec3s from, vec3s to)
{
    from = flattened(from, axis);
    to = flattened(to, axis);
    return atan2f(glms_vec3_dot(glms_vec3_cross(from, to), axis), glms_vec3_dot(from, to));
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
    bool human = !fitter->has_legs || glms_vec3_dot(left, across(fitter, pose, JOINT_UPPER_LEG)) > 0.7F;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        vec3s arm = direction_of(span(fitter, pose, joint_on(side, JOINT_UPPER_ARM), joint_on(side, JOINT_LOWER_ARM)));
        human =
            human && glms_vec3_dot(arm, up) < 0.7F && glms_vec3_dot(arm, left) * (side == SIDE_LEFT ? 1 : -1) > -0.3F;
        if (fitter->has_legs) {
            vec3s leg = span(fitter, pose, joint_on(side, JOINT_UPPER_LEG), joint_on(side, JOINT_FOOT));
            human = human && glms_vec3_dot(direction_of(leg), up) < -0.7F;
        }
    }
    return human;
}

static double survey_time(const Take *take, int frame)
{
    return take->start + (take->end - take->start) * frame / (SURVEY_FRAMES - 1);
}

static float leg_length(const Fitter *fitter, const Transform *pose)
{
    float both = 0;
    for (Side side = 0; side < SIDE_COUNT; side++)
        for (int joint = joint_on(side, JOINT_UPPER_LEG); joint < joint_on(side, JOINT_FOOT); joint++)
            both += glms_vec3_norm(span(fitter, pose, joint, joint + 1));
    return both / 2;
}

/* A file may rest with Y up and move with Z up. Someone who only lies down has not the height along their body. */
static vec3s motion_up(const Fitter *fitter, vec3s rest_up)
{
    vec3s sum = GLMS_VEC3_ZERO_INIT;
    float lowest = INFINITY, most_upright = -1;
    for (int frame = 0; frame < SURVEY_FRAMES; frame++) {
        take_place(fitter->take, survey_time(fitter->take, frame), fitter->other);
        vec3s up = trunk_up(fitter, fitter->other);
        sum = glms_vec3_add(sum, up);
        most_upright = fmaxf(most_upright, glms_vec3_dot(up, rest_up));
        if (fitter->has_legs)
            lowest = fminf(lowest, glms_vec3_dot(place_of(fitter, fitter->other, JOINT_HIPS), nearest_axis(sum)) /
                                       leg_length(fitter, fitter->other));
    }
    return fitter->from_motion || (most_upright < 0.5F && lowest > 0.5F) ? nearest_axis(sum) : rest_up;
}

/* Turns a node about itself, with all that hangs from it. */
static void bend(Fitter *fitter, int joint, versors turn)
{
    int top = fitter->take->bones[joint];
    vec3s pivot = fitter->pose[top].position;
    for (int node = top; node < fitter->take->node_count; node++) {
        Transform *moved = &fitter->pose[node];
        if (!take_is_under(fitter->take, node, top))
            continue;
        moved->position = glms_vec3_add(pivot, rotation_apply(turn, glms_vec3_sub(moved->position, pivot)));
        moved->rotation = glms_quat_normalize(glms_quat_mul(turn, moved->rotation));
    }
}

static versors *rotation_of(Fitter *fitter, int joint)
{
    return &fitter->pose[fitter->take->bones[joint]].rotation;
}

static bool has(const Fitter *fitter, int joint)
{
    return fitter->take->bones[joint] != NO_NODE;
}

/* Points the bone from `joint` to its child `next` as ours points. */
static void straighten(Fitter *fitter, int joint, int next)
{
    if (has(fitter, joint) && has(fitter, next))
        bend(fitter, joint,
             turn_between(direction_of(span(fitter, fitter->pose, joint, next)),
                          direction_of(skeleton_offset(fitter->skeleton, next))));
}

/* How far the limb must roll about its length for its hinge to fold as ours does; 0 if it hardly bends. */
static float hinge_roll(Fitter *fitter, int upper, vec3s folds)
{
    vec3s along = direction_of(skeleton_offset(fitter->skeleton, upper + 1)), sum = GLMS_VEC3_ZERO_INIT;
    float most = 0;
    for (int frame = 0; frame < SURVEY_FRAMES; frame++) {
        take_place(fitter->take, survey_time(fitter->take, frame), fitter->other);
        versors back = glms_quat_mul(*rotation_of(fitter, upper),
                                     rotation_inverse(fitter->other[fitter->take->bones[upper]].rotation));
        vec3s lower = rotation_apply(back, direction_of(span(fitter, fitter->other, upper + 1, upper + 2)));
        float sine = glms_vec3_norm(glms_vec3_cross(lower, along));
        sum = glms_vec3_muladds(lower, sine, sum);
        most = fmaxf(most, sine);
    }
    float roll = angle_about(along, sum, folds);
    return most > 0.2F && (fitter->from_motion || fabsf(roll) > glm_rad(10)) ? roll : 0;
}

/* The hand or foot is left as it was. */
static void roll_limb(Fitter *fitter, int upper, vec3s folds)
{
    versors roll = glms_quatv(hinge_roll(fitter, upper, folds), skeleton_offset(fitter->skeleton, upper + 1));
    for (int joint = upper; joint < upper + 2; joint++)
        *rotation_of(fitter, joint) = glms_quat_mul(roll, *rotation_of(fitter, joint));
}

/* Puts all below the joint as it rests in the file. */
static void relax_below(Fitter *fitter, int joint)
{
    const Take *take = fitter->take;
    for (int node = take->bones[joint] + 1; node < take->node_count; node++)
        if (take_is_under(take, node, take->bones[joint]))
            fitter->pose[node] = transform_child(fitter->pose[take->nodes[node].parent], take->nodes[node].rest);
}

static void fit_hand(Fitter *fitter, Side side)
{
    int hand = joint_on(side, JOINT_HAND), index = joint_on(side, JOINT_INDEX), little = joint_on(side, JOINT_LITTLE);
    straighten(fitter, hand, joint_on(side, JOINT_MIDDLE));
    if (has(fitter, index) && has(fitter, little)) {
        float roll = angle_about(LEFT, span(fitter, fitter->pose, little, index), FORWARD);
        if (fabsf(roll) > glm_rad(20))
            bend(fitter, hand, glms_quatv(roll, LEFT));
    }
    for (int joint = joint_on(side, JOINT_THUMB); joint <= little; joint += 3) {
        straighten(fitter, joint, joint + 1);
        straighten(fitter, joint + 1, joint + 2);
    }
}

static void fit_arm(Fitter *fitter, Side side)
{
    int upper = joint_on(side, JOINT_UPPER_ARM);
    straighten(fitter, upper, upper + 1);
    if (fitter->from_motion)
        relax_below(fitter, upper);
    straighten(fitter, upper + 1, upper + 2);
    roll_limb(fitter, upper, FORWARD);
    if (fitter->from_motion)
        relax_below(fitter, upper + 1);
    fit_hand(fitter, side);
}

/* A foot is taken to be flat on the floor, unless it rests splayed with its whole leg. */
static void fit_leg(Fitter *fitter, Side side)
{
    int upper = joint_on(side, JOINT_UPPER_LEG), foot = upper + 2, toes = upper + 3;
    versors flat = *rotation_of(fitter, foot);
    bool splayed = fabsf(direction_of(span(fitter, fitter->pose, upper, foot)).x) > sinf(glm_rad(12));
    straighten(fitter, upper, upper + 1);
    straighten(fitter, upper + 1, foot);
    if (fitter->from_motion || !splayed)
        bend(fitter, foot, glms_quat_mul(flat, rotation_inverse(*rotation_of(fitter, foot))));
    if (fitter->from_motion && has(fitter, toes))
        bend(fitter, foot, glms_quatv(angle_about(UP, span(fitter, fitter->pose, foot, toes), FORWARD), UP));
    roll_limb(fitter, upper, glms_vec3_negate(FORWARD));
}

/* Bones that rest along an axis stand square to the axes in the T-pose, which takes out the first frame's posture. */
static void square_up(Fitter *fitter, int joint)
{
    if (!has(fitter, joint))
        return;
    versors rotation = *rotation_of(fitter, joint);
    vec3s x = rotation_apply(rotation, LEFT), y = rotation_apply(rotation, UP);
    versors square = rotation_inverse(turn_upright(nearest_axis(x), nearest_axis(y)));
    if (fabsf(glms_quat_dot(square, rotation)) > cosf(glm_rad(30) / 2))
        bend(fitter, joint, glms_quat_mul(square, rotation_inverse(rotation)));
}

static void bend_into_t(Fitter *fitter)
{
    if (fitter->from_motion) {
        for (int joint = JOINT_HIPS; joint <= JOINT_HEAD; joint++) {
            versors before = has(fitter, joint) ? *rotation_of(fitter, joint) : glms_quat_identity();
            square_up(fitter, joint);
            for (Side side = 0; side < SIDE_COUNT && joint == JOINT_HIPS && fitter->has_legs; side++)
                bend(fitter, joint_on(side, JOINT_UPPER_LEG),
                     glms_quat_mul(before, rotation_inverse(*rotation_of(fitter, joint))));
        }
    }
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (fitter->from_motion)
            square_up(fitter, joint_on(side, JOINT_SHOULDER));
        fit_arm(fitter, side);
        if (fitter->has_legs)
            fit_leg(fitter, side);
    }
}

/* Turns the whole pose to stand as ours does, and finds which way is up in the motion. */
static void stand_up(Fitter *fitter, Fit *fit)
{
    const Take *take = fitter->take;
    fitter->from_motion = !is_human(fitter, fitter->pose);
    if (fitter->from_motion)
        take_place(take, 0, fitter->pose);
    vec3s up = snapped(trunk_up(fitter, fitter->pose), 30), moving_up = motion_up(fitter, up);
    vec3s left = flattened(across(fitter, fitter->pose, fitter->has_legs ? JOINT_UPPER_LEG : JOINT_UPPER_ARM), up);
    versors upright = turn_upright(fitter->from_motion ? left : snapped(left, 15), up);
    fit->upright = turn_between(moving_up, UP);
    for (int node = 0; node < take->node_count; node++) {
        fitter->pose[node].position = rotation_apply(upright, fitter->pose[node].position);
        fitter->pose[node].rotation = glms_quat_mul(upright, fitter->pose[node].rotation);
    }
}

static void measure_legs(const Fitter *fitter, Fit *fit)
{
    const Skeleton *ours = fitter->skeleton;
    take_place(fitter->take, fitter->take->start, fitter->other);
    float length = leg_length(fitter, fitter->other), ankle = middle(fitter, fitter->pose, JOINT_FOOT).y;
    fit->scale = -(ours->offsets[JOINT_LOWER_LEG][1] + ours->offsets[JOINT_FOOT][1]) / length;
    bool stands = !fitter->from_motion && fitter->take->frame_time == 0 && ankle > 0 && ankle < 0.25F * length;
    fit->ankle_height = stands ? ankle : NAN;
}

void take_fit(const Take *take, const Skeleton *skeleton, Fit *fit)
{
    Fitter fitter = {take, skeleton, memory_zeroed((size_t)take->node_count, sizeof(Transform)),
                     memory_zeroed((size_t)take->node_count, sizeof(Transform)), .has_legs = take_has_legs(take)};
    *fit = (Fit){.upright = GLMS_QUAT_IDENTITY_INIT};
    take_place(take, NAN, fitter.pose);
    if (!take->is_vrm)
        stand_up(&fitter, fit);
    if (fitter.has_legs)
        measure_legs(&fitter, fit);
    if (!take->is_vrm)
        bend_into_t(&fitter);
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (has(&fitter, joint))
            fit->undo[joint] = rotation_inverse(*rotation_of(&fitter, joint));
    free(fitter.pose);
    free(fitter.other);
}
