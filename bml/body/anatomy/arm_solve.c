#include "bml/body/anatomy/arm_solve.h"

#include "bml/body/anatomy/avoidance.h"

#include <string.h>

/* Metres on the reference build, from the wrist to the palm. */
static const float PALM = 0.06F;

static Placement collar_of(const Figure *figure, const Key *key)
{
    return (Placement){rotation_by(0, -key->at[ARM_SHOULDER_FORWARD], key->at[ARM_SHOULDER_UP]),
                       skeleton_offset(&figure->skeleton, JOINT_SHOULDER)};
}

/* Elbow down when the hand is in front, back when it hangs and forward when it is overhead; then swung outwards. */
static vec3s elbow_pole(vec3s reach, float swung)
{
    vec3s toward = glms_vec3_normalize(reach);
    vec3s pole = rotation_apply(glms_quat_from_vecs(xyz(0, 0, 1), toward), xyz(0, -1, 0));
    vec3s turn = glms_vec3_scale(toward, angle_near(swung, 0));
    return rotation_apply(rotation_by(turn.x, turn.y, turn.z), pole);
}

/* Swings the elbow further out than written if it would be in the ribs. */
static LimbPose solve_elbow(const Figure *figure, vec3s shoulder, vec3s reach, float swung)
{
    for (int degrees = 0;; degrees += 3) {
        LimbPose limb = limb_solve(&figure->arm, reach, elbow_pole(reach, swung + (float)degrees * DEGREES));
        vec3s elbow = glms_vec3_add(shoulder, rotation_apply(limb.upper, xyz(figure->arm.upper, 0, 0)));
        if (degrees >= 45 || limb.bend < 40 * DEGREES || torso_clearance(figure, elbow) > 0.04F * figure->hand_scale)
            return limb;
    }
}

/* Returns the direction of the hand, within the wrist's limits. */
static vec3s solve_wrist(const ArmPose *pose, versors forearm, Key *key)
{
    versors to_forearm = rotation_inverse(forearm);
    bool straight = glms_vec3_norm2(pose->fingers) == 0;
    versors swing =
        glms_quat_from_vecs(xyz(1, 0, 0), straight ? xyz(1, 0, 0) : rotation_apply(to_forearm, pose->fingers));
    vec3s palm = rotation_apply(glms_quat_mul(rotation_inverse(swing), to_forearm), pose->palm);
    float twist = glm_clamp(arc_tangent(-palm.z, -palm.y), -MOST_SUPINATION, MOST_PRONATION);
    vec3s bend = rotation_apply(rotation_by(-twist, 0, 0), rotation_vector(swing));
    key->at[ARM_TWIST] = twist;
    key->at[ARM_WRIST_ASIDE] = within(bend.y, MOST_WRIST_ASIDE);
    key->at[ARM_WRIST_BACK] = within(bend.z, MOST_WRIST_BACK);
    versors wrist = rotation_by(0, key->at[ARM_WRIST_ASIDE], key->at[ARM_WRIST_BACK]);
    return rotation_apply(glms_quat_mul(forearm, glms_quat_mul(rotation_by(twist, 0, 0), wrist)), xyz(1, 0, 0));
}

/* The shoulder rises with a raised hand, and comes forward with one that reaches ahead or across. */
static void follow_with_shoulder(const Figure *figure, const ArmPose *pose, vec3s palm, Key *key)
{
    vec3s reach = glms_vec3_scale(glms_vec3_sub(palm, figure->landmarks[LANDMARK_SHOULDER]), 1 / figure->arm_length);
    float raised = glm_smoothstep(-0.7F, 1.1F, reach.y), ahead = glm_smoothstep(0.3F, 1.3F, reach.z - 0.8F * reach.x);
    key->at[ARM_SHOULDER_UP] = pose->shrug + (22 * raised - 3) * DEGREES;
    key->at[ARM_SHOULDER_FORWARD] = 14 * ahead * DEGREES;
}

/* A palm that is near its landmark reaches it with the fingers, however long the arm is. */
vec3s arm_pose_place(const Figure *figure, const ArmPose *pose)
{
    float apart = glm_smoothstep(0.25F, 0.5F, glms_vec3_norm(pose->offset));
    return moved(figure->landmarks[pose->at], pose->offset, glm_lerp(figure->touch_length, figure->arm_length, apart));
}

Key arm_solve(const Figure *figure, const ArmPose *pose)
{
    Key key = {.at[ARM_SWING] = pose->swing, .at[ARM_TOUCH] = pose->touch != TOUCH_NONE};
    memcpy(&key.at[ARM_TORSO], pose->torso.raw, sizeof pose->torso.raw);
    memcpy(&key.at[ARM_HEAD], pose->head, sizeof pose->head);
    memcpy(&key.at[ARM_SHAPE], pose->shape, sizeof pose->shape);

    vec3s palm = arm_pose_place(figure, pose);
    follow_with_shoulder(figure, pose, palm, &key);
    vec3s shoulder = placement_point(collar_of(figure, &key), skeleton_offset(&figure->skeleton, JOINT_UPPER_ARM));
    /* Where the wrist goes depends on the way the hand lies, which depends on where the wrist is. */
    vec3s hand = pose->fingers;
    for (int round = 0; round < 3; round++) {
        vec3s reach = glms_vec3_sub(moved(palm, hand, -PALM * figure->hand_scale), shoulder);
        if (glms_vec3_norm(reach) < 1e-3F)
            reach = xyz(0, 0, 1e-3F);
        if (pose->reach > 0)
            reach = glms_vec3_scale_as(reach, pose->reach * figure->arm_length);
        LimbPose limb = solve_elbow(figure, shoulder, reach, pose->elbow);
        arm_set_upper(&key, limb.upper);
        key.at[ARM_ELBOW] = limb.bend;
        hand = solve_wrist(pose, glms_quat_mul(limb.upper, rotation_by(0, -limb.bend, 0)), &key);
    }
    arm_move_clear(figure, &key);
    if (touches_body(pose->touch))
        arm_land(figure, pose->at, pose->touch, &key);
    return key;
}

/* The twist and the two bends of a wrist that would turn the hand so, whatever its limits. */
static vec3s wrist_angles(versors forearm, versors hand)
{
    versors turn = glms_quat_mul(rotation_inverse(forearm), hand);
    float twist = angle_near(2 * arc_tangent(turn.x, turn.w), 0);
    vec3s bend = rotation_vector(glms_quat_mul(rotation_by(-twist, 0, 0), turn));
    return xyz(twist, bend.y, bend.z);
}

static versors forearm_of(LimbPose limb)
{
    return glms_quat_mul(limb.upper, rotation_by(0, -limb.bend, 0));
}

/* How far the elbow swings out: a mean of several, in which those that spare the wrist and ribs count for most. */
static float easiest_swing(const Figure *figure, vec3s shoulder, vec3s reach, versors hand)
{
    float sum = 0, weights = 0;
    for (int degrees = 5; degrees <= 80; degrees += 15) {
        float swung = (float)degrees * DEGREES;
        LimbPose limb = limb_solve(&figure->arm, reach, elbow_pole(reach, swung));
        vec3s wrist = wrist_angles(forearm_of(limb), hand);
        vec3s elbow = glms_vec3_add(shoulder, rotation_apply(limb.upper, xyz(figure->arm.upper, 0, 0)));
        float cramped = glm_max(0.05F - torso_clearance(figure, elbow) / figure->hand_scale, 0);
        Lanes strain = {0.9F * wrist.x / MOST_PRONATION, wrist.y / MOST_WRIST_ASIDE, wrist.z / MOST_WRIST_BACK,
                        (swung - 15 * DEGREES) / (45 * DEGREES)};
        float cost = 1 + lanes_sum(strain * strain) + 60 * cramped, weight = 1 / (cost * cost * cost * cost);
        sum += weight * weight * swung;
        weights += weight * weight;
    }
    return sum / weights;
}

void arm_reach(const Figure *figure, Placement goal, vec3s in_hand, Spring *swing, Key *key)
{
    follow_with_shoulder(figure, &(ArmPose){0}, goal.position, key);
    vec3s shoulder = placement_point(collar_of(figure, key), skeleton_offset(&figure->skeleton, JOINT_UPPER_ARM));
    versors hand = goal.rotation;
    float length = figure->arm_length;
    for (int round = 0; round < 4; round++) {
        vec3s reach = glms_vec3_sub(glms_vec3_sub(goal.position, rotation_apply(hand, in_hand)), shoulder);
        /* An elbow would snap straight, or shut. */
        float distance = glms_vec3_norm(reach);
        reach = distance > 1e-3F ? glms_vec3_divs(reach, distance) : xyz(0, 0, 1);
        reach = glms_vec3_scale(reach, soft_clamp(distance, 0.36F * length, 0.992F * length, 0.04F * length));
        if (round == 0) {
            float easiest = easiest_swing(figure, shoulder, reach, hand);
            *swing = swing->value != 0 ? *swing : spring_at(easiest);
            spring_step(swing, easiest, 10, 2);
        }
        LimbPose limb = limb_solve(&figure->arm, reach, elbow_pole(reach, swing->value));
        vec3s wrist = wrist_angles(forearm_of(limb), goal.rotation);
        arm_set_upper(key, limb.upper);
        key->at[ARM_ELBOW] = limb.bend;
        /* A hand that is asked to face the wrong way altogether would flip from one limit to the other. */
        wrist = glms_vec3_scale(wrist, 1 - glm_smoothstep(125 * DEGREES, GLM_PIf, fabsf(wrist.x)));
        key->at[ARM_TWIST] = glm_clamp(wrist.x, -MOST_SUPINATION, MOST_PRONATION);
        key->at[ARM_WRIST_ASIDE] = within(wrist.y, MOST_WRIST_ASIDE + 3 * DEGREES);
        key->at[ARM_WRIST_BACK] = within(wrist.z, MOST_WRIST_BACK);
        hand = glms_quat_mul(glms_quat_mul(forearm_of(limb), rotation_by(key->at[ARM_TWIST], 0, 0)),
                             rotation_by(0, key->at[ARM_WRIST_ASIDE], key->at[ARM_WRIST_BACK]));
    }
}
