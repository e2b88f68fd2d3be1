#include "bml/body/drivers/gesture_poses.h"

/* Arm lengths out, up and forward by which a playing may be shifted: in the air, and along the trunk or the head. */
static const vec3s IN_AIR = {{0.15F, 0.15F, 0.09F}}, ON_TRUNK = {{0.05F, 0.05F, 0}}, ON_HEAD = {{0.01F, 0.01F, 0}};

/* A pointing finger is turned back to its target, so it differs mostly in how far it reaches. */
static const vec3s AIMED = {{0.03F, 0.03F, 0.05F}};

/* The share by which two hands may be further apart, or nearer. */
static const float SPREAD = 0.12F;

/* The share of its own way by which a stroke goes further at twice the amount, if the gesture does not say. */
static const float GROWTH = 0.35F;

/* What the body adds at `ready`, as a share of the stroke's: it winds up the other way, and begins to tilt. */
static const float WIND_UP = -0.4F, EARLY_TILT = 0.4F;

static float either_way(Random *random, float least, float most, float chance_of_positive)
{
    float size = random_range(random, least, most);
    return random_range(random, 0, 1) < chance_of_positive ? size : -size;
}

/* Nothing is drawn near its mean, where two playings would look the same. */
Variation variation_draw(Random *random)
{
    Variation variation;
    float angle = random_range(random, 0, 2 * GLM_PIf), depth = random_range(random, -0.7F, 0.7F);
    variation.shift = glms_vec3_scale_as(xyz(cosf(angle), sinf(angle), depth), random_range(random, 0.55F, 1));
    variation.lead = random_range(random, 0, 1) < 0.6F ? SIDE_RIGHT : SIDE_LEFT;
    variation.uneven = random_range(random, 0.55F, 1);
    variation.vigour = random_range(random, 0.75F, 1.3F);
    variation.sway = either_way(random, 1.2F, 2.6F, 0.4F) * DEGREES;
    variation.head_tilt = either_way(random, 2, 4.5F, 0.65F) * DEGREES;
    return variation;
}

static vec3s place_of(const Figure *figure, const ArmPose *pose)
{
    vec3s from_chest = glms_vec3_sub(arm_pose_place(figure, pose), figure->landmarks[LANDMARK_CHEST]);
    return glms_vec3_scale(from_chest, 1 / figure->arm_length);
}

/* From 0 for a hand that belongs at its landmark, to 1 for one that is free in the air. */
static float afloat(const ArmPose *pose)
{
    return touches_body(pose->touch) ? 0 : glm_smoothstep(0.15F, 0.5F, glms_vec3_norm(pose->offset));
}

/* Two hands shift together, and are the less level the further apart they are. */
static vec3s shift_for(const Figure *figure, const Gesture *gesture, const ArmPose *pose, const Fit *fit)
{
    const ArmPose *stroke = &gesture->keys[STEP_STROKE];
    const Variation *variation = fit->variation;
    if (gesture->aims == AIMS_FINGER)
        return glms_vec3_mul(variation->shift, AIMED);
    vec3s near = is_on_head(stroke->at) ? ON_HEAD : ON_TRUNK;
    vec3s shift = glms_vec3_mul(variation->shift, glms_vec3_lerp(near, IN_AIR, afloat(stroke)));
    /* A low hand would be back at rest, and one that is held high would lose its meaning. */
    float height = place_of(figure, stroke).y;
    if (shift.y < 0)
        shift.y *= glm_smoothstep(-0.8F, -0.2F, height) - 0.6F * glm_smoothstep(0.1F, 0.4F, height);
    if (!fit->paired)
        return shift;
    float out = glm_max(place_of(figure, pose).x, 0), lead = fit->side == variation->lead ? 1 : -1;
    float ahead = fit->mirrored ? lead * variation->uneven * (0.014F + 0.08F * glm_min(out, 0.6F)) : 0;
    return xyz(SPREAD * variation->shift.x * out, shift.y + ahead, shift.z + 0.5F * ahead);
}

static void apply_fit(const Fit *fit, ArmPose *pose)
{
    float freedom = afloat(pose);
    pose->offset.x *= glm_lerp(1, fit->style->width, freedom);
    pose->offset.y += freedom * fit->style->lift;
    pose->offset.z *= fit->room;
    pose->offset.z += fit->across * glm_max(0.85F * fit->room - pose->offset.z, 0);
    pose->elbow += fit->style->elbow + fit->across * 30 * DEGREES;
}

/* Tilts the same way as the gesture is written to, so that the two never cancel. */
static float agreeing(float tilt, float written)
{
    return written != 0 ? copysignf(0.5F * tilt, written) : tilt;
}

/* The trunk leans and the head dips with a hand that goes down or forward. The trunk brings that hand's shoulder
 * forward, most of all to aim across the body, turns after a hand that goes out, and tilts away from one that is
 * raised. The shoulder lifts before a downward stroke, and with an upturned palm. `way` is from `ready`, in arm
 * lengths. */
static void recruit(const Gesture *gesture, const Fit *fit, vec3s place, vec3s way, bool ready, ArmPose *pose)
{
    const Variation *variation = fit->variation;
    const ArmPose *written = &gesture->keys[STEP_STROKE];
    /* A trunk that is still turning at the stroke would take a finger off its target. */
    bool early = ready && gesture->aims != AIMS_FINGER;
    float vigour = variation->vigour * fit->room * DEGREES,
          accent = vigour * (early ? WIND_UP : 1) * (fit->paired ? 0.55F : 1);
    pose->torso.x += accent * within(1.5F + 6 * (way.z - way.y), 3.5F);
    pose->head[0] += accent * within(2 - 7 * way.y, 3.5F);
    pose->shrug += vigour * (ready ? 1 + glm_min(8 * glm_max(-way.y, 0), 3) : 1.5F + 3 * glm_max(pose->palm.y, 0));
    if (fit->paired && fit->side != variation->lead) {
        pose->head[1] *= !fit->mirrored; /* Mirrored tilts would cancel. */
        return;
    }
    float after = early || gesture->aims == AIMS_FINGER ? 0
                  : fit->paired                         ? -1.5F
                                                        : within(12 * way.x - 8 * way.z, 4.5F);
    float share = early ? EARLY_TILT : 1, raised = fit->paired ? 0 : glm_clamp_zo(place.y + 0.3F);
    pose->torso.y += vigour * (after - 3.5F) - fit->across * 4 * DEGREES;
    pose->torso.z += share * agreeing(variation->sway, written->torso.z) - 3 * vigour * raised;
    pose->head[1] += share * agreeing(variation->head_tilt, written->head[1]);
}

/* `growth` is 1 at twice the amount, and -1 at half. */
static ArmPose resized(ArmPose pose, vec3s by, float growth)
{
    float factor = 1 + 0.4F * growth;
    pose.offset = moved(pose.offset, by, growth);
    pose.torso = glms_vec3_scale(pose.torso, factor);
    pose.head[0] *= factor;
    pose.head[1] *= factor;
    pose.shrug = glm_min(pose.shrug * factor, 30 * DEGREES);
    return pose;
}

void gesture_poses(const Figure *figure, const Gesture *gesture, const Fit *fit, Random *random, ArmPose *poses)
{
    const ArmPose *written = gesture->keys;
    bool exact = written[STEP_STROKE].touch != TOUCH_NONE || gesture->aims == AIMS_FINGER;
    float elbow = random_range(random, -4, exact ? 5 : 9) * DEGREES, curl = random_range(random, 0.88F, 1.12F);
    float roll = random_range(random, -9, 9) * DEGREES, yaw = random_range(random, -7, 7) * DEGREES;
    versors wrist = exact ? GLMS_QUAT_IDENTITY : rotation_by(0, yaw, roll);
    vec3s start = place_of(figure, &written[STEP_READY]);
    vec3s stroke_way = glms_vec3_sub(place_of(figure, &written[STEP_STROKE]), start);
    for (int i = 0; i < gesture->key_count; i++) {
        ArmPose *pose = &poses[i];
        *pose = written[i];
        vec3s place = place_of(figure, pose);
        recruit(gesture, fit, place, i == STEP_READY ? stroke_way : glms_vec3_sub(place, start), i == STEP_READY, pose);
        pose->offset = glms_vec3_add(pose->offset, shift_for(figure, gesture, pose, fit));
        for (int axis = 0; axis < 3 && pose->touch == TOUCH_NONE; axis++)
            pose->offset.raw[axis] += random_range(random, -0.012F, 0.012F);
        apply_fit(fit, pose);
        pose->elbow += elbow;
        pose->palm = rotation_apply(wrist, pose->palm);
        pose->fingers = rotation_apply(wrist, pose->fingers);
        for (int angle = SHAPE_FINGERS; angle < SHAPE_SIZE; angle++)
            pose->shape[angle] = glm_min(pose->shape[angle] * curl, 105 * DEGREES);
    }
    vec3s growth = gesture->has_growth ? gesture->growth : glms_vec3_scale(stroke_way, GROWTH);
    poses[gesture->key_count + SMALL_STROKE] = resized(poses[STEP_STROKE], growth, -1);
    poses[gesture->key_count + LARGE_STROKE] = resized(poses[STEP_STROKE], growth, 1);
}
