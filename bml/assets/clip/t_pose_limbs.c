/* Bends a take's limbs into the T-pose. Joints' places give each bone's direction; its roll is told from the motion. */
#include "bml/assets/clip/t_pose.h"

/* So many frames of the survey may be glitches. */
enum { ODD_FRAMES = 2 };

/* Degrees that a joint can stay twisted about its bone for a whole take. More than that lies in the rig's axes. */
static const float LEG_TWIST = 70, ARM_TWIST = 135, WRIST_TWIST = 65;

/* Degrees from which an elbow's bend shows where its inside is, whatever the rest pose says. */
static const float PLAIN_BEND = 45;

void fitter_bend(Fitter *fitter, int joint, versors turn)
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

/* The direction of the joint's bone in the T-pose. A hand continues the forearm. */
static vec3s axis_of(const Fitter *fitter, int joint)
{
    return direction_of(skeleton_offset(fitter->skeleton, joint_starts_limb_bone(joint) ? joint + 1 : joint));
}

/* Points the bone from `joint` to its child `next` as ours points. */
static void straighten(Fitter *fitter, int joint, int next)
{
    if (has(fitter, joint) && has(fitter, next))
        fitter_bend(fitter, joint,
                    turn_between(direction_of(span(fitter, fitter->pose, joint, next)),
                                 direction_of(skeleton_offset(fitter->skeleton, next))));
}

/* How the joint would be turned in the file's space in a frame of the survey, if the fit ended now. */
static versors turn_in(const Fitter *fitter, int frame, int joint)
{
    return glms_quat_mul(fitter->survey[frame][fitter->take->bones[joint]].rotation,
                         rotation_inverse(*rotation_of(fitter, joint)));
}

static float mean_twist(const Fitter *fitter, int joint)
{
    int above = joint_parent(joint);
    while (!has(fitter, above))
        above = joint_parent(above);
    vec3s along = axis_of(fitter, joint), sum = GLMS_VEC3_ZERO_INIT;
    for (int frame = 0; frame < SURVEY_FRAMES; frame++) {
        versors local = glms_quat_mul(rotation_inverse(turn_in(fitter, frame, above)), turn_in(fitter, frame, joint));
        versors twist = glms_quat_mul(turn_between(rotation_apply(local, along), along), local);
        sum = glms_vec3_add(sum, rotation_apply(twist, FORWARD));
    }
    return angle_about(along, FORWARD, sum);
}

/* Axes differ by quarter turns. */
static void untwist(Fitter *fitter, int joint, float most_degrees)
{
    float twist = mean_twist(fitter, joint);
    if (fabsf(twist) > glm_rad(most_degrees))
        fitter_bend(fitter, joint, glms_quatv(roundf(twist / GLM_PI_2f) * GLM_PI_2f, axis_of(fitter, joint)));
}

/* The deepest bend of the hinge below `upper`, and the way that its deeper bends fold it. */
static float survey_hinge(const Fitter *fitter, int upper, vec3s *folds)
{
    vec3s along = axis_of(fitter, upper), lowers[SURVEY_FRAMES];
    float bends[SURVEY_FRAMES], deepest = 0;
    for (int frame = 0; frame < SURVEY_FRAMES; frame++) {
        lowers[frame] = rotation_apply(rotation_inverse(turn_in(fitter, frame, upper)),
                                       direction_of(span(fitter, fitter->survey[frame], upper + 1, upper + 2)));
        bends[frame] = angle_between(lowers[frame], along);
    }
    for (int frame = 0; frame < SURVEY_FRAMES; frame++) {
        int as_deep = 0;
        for (int other = 0; other < SURVEY_FRAMES; other++)
            as_deep += bends[other] >= bends[frame];
        deepest = as_deep > ODD_FRAMES ? fmaxf(deepest, bends[frame]) : deepest;
    }
    *folds = glms_vec3_zero();
    for (int frame = 0; frame < SURVEY_FRAMES; frame++)
        if (bends[frame] >= 0.7F * deepest)
            *folds = glms_vec3_add(*folds, flattened(lowers[frame], along));
    return deepest;
}

/* How far the limb must roll about its length for its hinge to fold as ours does. A bend that would turn it back to
 * front is hyperextension, and one that is slight says too little to overrule a rest pose. */
static float hinge_roll(const Fitter *fitter, int upper)
{
    vec3s folds;
    float bend = survey_hinge(fitter, upper, &folds);
    float roll = angle_about(axis_of(fitter, upper), folds, limb_folds(upper));
    bool is_arm = left_twin_of(upper) == JOINT_UPPER_ARM;
    if (is_arm ? fabsf(roll) > glm_rad(ARM_TWIST) && bend < glm_rad(PLAIN_BEND) : fabsf(roll) > GLM_PI_2f)
        roll -= copysignf(GLM_PIf, roll);
    if (bend < glm_rad(10))
        return 0;
    /* Some rigs leave to the shin a twist that only a thigh can make. */
    if (!is_arm && fabsf(roll) > glm_rad(20) && fabsf(roll + mean_twist(fitter, upper + 1)) < glm_rad(15))
        return roll;
    if (fitter->from_motion)
        return bend > MOST_HYPEREXTENSION || fabsf(roll) < glm_rad(is_arm ? 60 : 30) ? roll : 0;
    float lean = sinf(fminf(bend, GLM_PI_2f)) * sinf(fminf(fabsf(roll), GLM_PI_2f));
    return bend > MOST_HYPEREXTENSION && lean > HINGE_PLAY ? roll : 0;
}

/* Puts all below the joint as it rests in the file. */
static void relax_below(Fitter *fitter, int joint)
{
    const Take *take = fitter->take;
    for (int node = take->bones[joint] + 1; node < take->node_count; node++)
        if (take_is_under(take, node, take->bones[joint]))
            fitter->pose[node] = transform_child(fitter->pose[take->nodes[node].parent], take->nodes[node].rest);
}

/* Rolls both bones of a straight limb, with what hangs from them. Returns the part that the hinge asked for. */
static float roll_limb(Fitter *fitter, int upper, float most_twist)
{
    untwist(fitter, upper, most_twist);
    float roll = hinge_roll(fitter, upper);
    fitter_bend(fitter, upper, glms_quatv(roll, axis_of(fitter, upper)));
    untwist(fitter, upper + 1, most_twist);
    return roll;
}

/* Takes a limb's roll back out of a joint below, if that leaves it less twisted, or within `play` degrees. */
static void roll_back(Fitter *fitter, int joint, float roll, float play)
{
    float twist = mean_twist(fitter, joint);
    if (fabsf(remainderf(twist + roll, 2 * GLM_PIf)) < fmaxf(fabsf(twist), glm_rad(play)))
        fitter_bend(fitter, joint, glms_quatv(-roll, axis_of(fitter, joint)));
}

static void fit_hand(Fitter *fitter, Side side)
{
    int hand = joint_on(side, JOINT_HAND), index = joint_on(side, JOINT_INDEX), little = joint_on(side, JOINT_LITTLE);
    straighten(fitter, hand, joint_on(side, JOINT_MIDDLE));
    if (has(fitter, index) && has(fitter, little)) {
        float roll = angle_about(LEFT, span(fitter, fitter->pose, little, index), FORWARD);
        if (fabsf(roll) > glm_rad(20))
            fitter_bend(fitter, hand, glms_quatv(roll, LEFT));
    }
    for (int joint = joint_on(side, JOINT_THUMB); joint <= little; joint += 3) {
        straighten(fitter, joint, joint + 1);
        straighten(fitter, joint + 1, joint + 2);
    }
}

void fit_arm(Fitter *fitter, Side side)
{
    int upper = joint_on(side, JOINT_UPPER_ARM);
    straighten(fitter, upper, upper + 1);
    if (fitter->from_motion)
        relax_below(fitter, upper);
    straighten(fitter, upper + 1, upper + 2);
    float roll = roll_limb(fitter, upper, ARM_TWIST);
    /* A palm may rest facing down however the elbow faces. */
    if (!fitter->from_motion && !fitter->take->nodes[fitter->take->bones[upper + 2]].is_tip)
        roll_back(fitter, upper + 2, roll, WRIST_TWIST);
    untwist(fitter, upper + 2, ARM_TWIST);
    fit_hand(fitter, side);
}

/* Radians by which a foot's slope differs from that of ours on the floor; half a turn if it does not point ahead. */
static float slope_error(const Fitter *fitter, vec3s to_toes)
{
    if (to_toes.z <= 0.5F * hypotf(to_toes.x, to_toes.z))
        return GLM_PIf;
    return fabsf(angle_between(to_toes, UP) - angle_between(skeleton_offset(fitter->skeleton, JOINT_TOES), UP));
}

/* The frame of the survey in which the foot is lowest under an upright shin, or NULL. */
static const Transform *planted_frame(const Fitter *fitter, int foot, vec3s up)
{
    const Transform *planted = NULL;
    float lowest = INFINITY;
    for (int frame = 0; frame < SURVEY_FRAMES; frame++) {
        const Transform *pose = fitter->survey[frame];
        vec3s shin = span(fitter, pose, foot, foot - 1);
        vec3s sole =
            glms_vec3_center(place_of(fitter, pose, foot), place_of(fitter, pose, foot + has(fitter, foot + 1)));
        float height = glms_vec3_dot(sole, up);
        if (angle_between(shin, up) < glm_rad(40) && height < lowest - 0.01F * glms_vec3_norm(shin)) {
            lowest = height;
            planted = pose;
        }
    }
    return planted;
}

/* A foot is flat as it rests, unless the motion plants it more as ours stands: it may rest along an axis. */
static void plant_foot(Fitter *fitter, int foot, versors upright)
{
    const Transform *planted = planted_frame(fitter, foot, rotation_apply(rotation_inverse(upright), UP));
    if (planted == NULL)
        return;
    vec3s left = rotation_apply(upright, across(fitter, planted, JOINT_UPPER_LEG));
    versors ahead = glms_quat_mul(glms_quatv(angle_about(UP, left, LEFT), UP), upright);
    bool is_flatter = has(fitter, foot + 1) &&
                      slope_error(fitter, rotation_apply(ahead, span(fitter, planted, foot, foot + 1))) + glm_rad(10) <
                          slope_error(fitter, span(fitter, fitter->pose, foot, foot + 1));
    for (int joint = foot; joint <= foot + 1 && has(fitter, joint) && (fitter->from_motion || is_flatter); joint++) {
        versors flat = glms_quat_mul(ahead, planted[fitter->take->bones[joint]].rotation);
        fitter_bend(fitter, joint, glms_quat_mul(flat, rotation_inverse(*rotation_of(fitter, joint))));
    }
}

/* A foot that rests splayed with its whole leg turns with it. */
void fit_leg(Fitter *fitter, Side side, versors upright)
{
    int upper = joint_on(side, JOINT_UPPER_LEG), foot = upper + 2, toes = upper + 3;
    versors flat = *rotation_of(fitter, foot);
    bool splayed = fabsf(direction_of(span(fitter, fitter->pose, upper, foot)).x) > sinf(glm_rad(12));
    straighten(fitter, upper, upper + 1);
    straighten(fitter, upper + 1, foot);
    if (splayed && !fitter->from_motion)
        flat = *rotation_of(fitter, foot);
    roll_back(fitter, upper + 1, roll_limb(fitter, upper, LEG_TWIST), 0);
    fitter_bend(fitter, foot, glms_quat_mul(flat, rotation_inverse(*rotation_of(fitter, foot))));
    plant_foot(fitter, foot, upright);
    if (has(fitter, toes) && slope_error(fitter, span(fitter, fitter->pose, foot, toes)) < glm_rad(45))
        fitter_bend(fitter, foot, glms_quatv(angle_about(UP, span(fitter, fitter->pose, foot, toes), FORWARD), UP));
}
