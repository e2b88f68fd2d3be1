/* Mends what capture and keyframes get wrong: sideways elbows and knees, glitches and hard corners. */
#include "bml/assets/clip/take.h"

enum { MOST_PASSES = 200 };

/* Degrees, and metres, a second squared. */
static const float HEAVY_TURN = 6500, LIGHT_TURN = 14000, FINGER_TURN = 30000, HIPS_PUSH = 25;

static const float TICK_SQUARED = 1.F / (TICKS_PER_SECOND * TICKS_PER_SECOND);

static void repair_hinge(Pose *pose, const Skeleton *skeleton, int upper)
{
    vec3s folds = limb_folds(upper), along = direction_of(skeleton_offset(skeleton, upper + 1));
    vec3s lower = rotation_apply(pose_rotation(pose, upper + 1), along);
    float ahead = glms_vec3_dot(lower, folds), aside = glms_vec3_dot(lower, glms_vec3_cross(along, folds));
    float bent = hypotf(ahead, aside), lean = atan2f(fabsf(aside), ahead);
    if (bent <= HINGE_PLAY)
        return;
    /* It fades out for a limb that is nearly straight or hyperextended, where the roll could leap. */
    float trust = glm_smoothstep(HINGE_PLAY, 2 * HINGE_PLAY, hypotf(fmaxf(ahead, 0), aside)) *
                  (1 - glm_smoothstep(GLM_PI_2f, GLM_PIf, lean));
    versors roll = glms_quatv(copysignf(fmaxf(lean - asinf(HINGE_PLAY / bent), 0) * trust, aside), along);
    pose_set_rotation(pose, upper, glms_quat_mul(pose_rotation(pose, upper), roll));
    pose_set_rotation(pose, upper + 1, glms_quat_mul(rotation_inverse(roll), pose_rotation(pose, upper + 1)));
}

void repair_hinges(Pose *pose, const Skeleton *skeleton)
{
    for (Side side = 0; side < SIDE_COUNT; side++) {
        repair_hinge(pose, skeleton, joint_on(side, JOINT_UPPER_ARM));
        repair_hinge(pose, skeleton, joint_on(side, JOINT_UPPER_LEG));
    }
}

/* Draws a value towards the middle of its neighbours, if it is too far from there. */
static bool ease_corner(float *value, ptrdiff_t stride, int width, float most)
{
    vec4 corner = GLM_VEC4_ZERO_INIT;
    for (int i = 0; i < width; i++)
        corner[i] = value[i - stride] + value[i + stride] - 2 * value[i];
    float size = glm_vec4_norm(corner);
    for (int i = 0; i < width && size > most; i++)
        value[i] += corner[i] * (1 - 0.8F * most / size) / 2;
    return size > most;
}

/* Even and odd frames take turns, so that nothing drifts in time. */
static void ease_corners(float *values, size_t frames, size_t stride, int width, float most)
{
    bool eased = true;
    for (int pass = 0; pass < MOST_PASSES && eased; pass++) {
        eased = false;
        for (size_t first = 1; first <= 2; first++)
            for (size_t frame = first; frame + 1 < frames; frame += 2)
                eased |= ease_corner(&values[frame * stride], (ptrdiff_t)stride, width, most);
    }
}

static float fastest_turn(int joint)
{
    int left = left_twin_of(joint);
    if (left == JOINT_EYE)
        return INFINITY;
    if (left >= JOINT_THUMB || left == JOINT_JAW)
        return FINGER_TURN;
    return left < JOINT_JAW || left == JOINT_SHOULDER || left == JOINT_UPPER_ARM ? HEAVY_TURN : LIGHT_TURN;
}

void repair_jerks(float *rotations, size_t frames)
{
    size_t stride = (size_t)JOINT_COUNT * 4;
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        float *column = &rotations[joint * 4];
        for (size_t frame = 1; frame < frames; frame++)
            if (glm_vec4_dot(&column[frame * stride], &column[(frame - 1) * stride]) < 0)
                glm_vec4_negate(&column[frame * stride]);
        /* A quaternion moves half as far as its angle. */
        ease_corners(column, frames, stride, 4, glm_rad(fastest_turn(joint)) * TICK_SQUARED / 2);
    }
}

void repair_jolts(float *hips, size_t frames)
{
    ease_corners(hips, frames, 3, 3, HIPS_PUSH * TICK_SQUARED);
}
