/* How much of each joint the body takes from an animation, and what it adds. None of it depends on there being one. */
#include "bml/body/state.h"

/* Seconds in which a driver comes back on, and in which a setting takes effect. */
static const float SWITCH_SECONDS = 0.5F;

static const float POSTURE_SECONDS = 0.7F, EYES_ASIDE_SECONDS = 0.05F, EYES_BACK_SECONDS = 0.15F;

Region region_of(int joint)
{
    if (joint < JOINT_EYE)
        return joint == JOINT_HIPS ? REGION_LEGS : joint < JOINT_NECK ? REGION_SPINE : REGION_HEAD;
    Side side = joint_side(joint);
    int left = left_twin_of(joint);
    return left == JOINT_EYE ? REGION_EYES : left < JOINT_SHOULDER ? REGION_LEGS : REGION_ARM + side;
}

void drivers_step(Body *body, const BodyMoment *moment)
{
    Ownership *ownership = &body->ownership;
    const Coexistence *settings = &body->coexistence;
    float seconds = body->begun ? SWITCH_SECONDS : 0;
    for (Driver driver = 0; driver < DRIVER_COUNT; driver++)
        fade_step(&ownership->drivers[driver], settings->drivers[driver], settings->drivers[driver] ? seconds : 0);
    fade_step(&ownership->holds, settings->ownership, seconds);
    fade_step(&ownership->small_movements, settings->small_movements, 0);
    for (Side side = 0; side < SIDE_COUNT; side++)
        fade_step(&ownership->hands[side], settings->hands[side], seconds);
    ownership->presence = moment->presence > 0 ? glm_clamp_zo(body->presence.value) : 0;
    ownership->turns = moment->turns;
}

static void follow_posture(Body *body)
{
    const Legs *legs = &body->legs;
    unsigned wanted = body->posture.posed;
    if (body->posture.drop > 0.05F || legs->travelling || legs->pace > 0.1F)
        wanted |= STANCE_REGIONS;
    if (fabsf(legs->turn_speed) > 0.1F || fabsf(legs->heading - legs->facing) > 0.1F)
        wanted |= 1U << REGION_LEGS;
    Ownership *ownership = &body->ownership;
    if (wanted == 0 && !ownership->any_posed)
        return;
    ownership->any_posed = wanted != 0;
    for (Region region = 0; region < REGION_COUNT; region++)
        ownership->any_posed |=
            fade_step(&ownership->posed[region], (float)(wanted >> region & 1), POSTURE_SECONDS) > 0 ||
            ownership->posed[region].left > 0;
}

static void take(Body *body, Region region, Driver driver, bool wanted, float seconds)
{
    Fade *fade = &body->ownership.taken[region];
    if (body->coexistence.drivers[driver])
        fade_step(fade, wanted, seconds);
    else
        *fade = fade_at(0);
}

static void follow_arm(Body *body, Side side)
{
    const Arm *arm = &body->arms[side];
    float seconds = arm->act != NULL ? glm_clamp((float)(arm->act->times[AT_STROKE] - body->clock), LEAST_BLEND, 0.6F)
                                     : glm_max(body->coexistence.handback, glm_max(arm->retract_seconds, LEAST_BLEND));
    take(body, REGION_ARM + side, DRIVER_GESTURES, arm->act != NULL, seconds);
}

void ownership_step(Body *body)
{
    const Coexistence *settings = &body->coexistence;
    const Gaze *gaze = &body->gaze;
    follow_posture(body);
    bool looks = gaze->holding.set, leans = looks && gaze->turns_spine;
    take(body, REGION_HEAD, DRIVER_GAZE, looks, looks ? gaze->take_seconds : settings->handback);
    take(body, REGION_SPINE, DRIVER_GAZE, leans, leans ? 1.5F * gaze->take_seconds : settings->handback);
    const Layers *layers = body->layers;
    bool aside =
        settings->eyes_step_aside && layers != NULL && layers->now - layers->eyes_moved < settings->eyes_settle;
    take(body, REGION_EYES, DRIVER_GAZE, !aside, !body->begun ? 0 : aside ? EYES_ASIDE_SECONDS : EYES_BACK_SECONDS);
    follow_arm(body, SIDE_LEFT);
    follow_arm(body, SIDE_RIGHT);
}

/* ---- The overlay ---- */

static versors added_to_arm(const Body *body, Side side, int left_joint)
{
    Key key = {{0}};
    ambient_move_arm(body, side, 1, &key);
    return rotation_on(side, left_joint == JOINT_SHOULDER ? rotation_by(0, 0, key.at[ARM_SHOULDER_UP])
                                                          : rotation_by(key.at[ARM_TWIST], 0, key.at[ARM_WRIST_BACK]));
}

static versors added_to_eye(const Body *body)
{
    const Ownership *ownership = &body->ownership;
    float size = body->config->gaze.saccade_size * ownership->small_movements.value *
                 ownership->drivers[DRIVER_GAZE].value * (1 - ownership->taken[REGION_EYES].value);
    return rotation_toward(size * body->gaze.dart[0], size * body->gaze.dart[1]);
}

static versors added_to(const Body *body, int joint, Region region)
{
    const Ownership *ownership = &body->ownership;
    versors added = GLMS_QUAT_IDENTITY_INIT;
    int left_joint = region > REGION_ARM ? joint - JOINTS_PER_SIDE : joint;
    if (joint >= JOINT_SPINE && joint <= JOINT_HEAD)
        added = trunk_added(body, joint, ownership->taken[region].value * (1 - ownership->holds.value));
    else if (region == REGION_EYES)
        added = added_to_eye(body);
    else if (left_joint == JOINT_SHOULDER || left_joint == JOINT_HAND)
        added = added_to_arm(body, (Side)(region - REGION_ARM), left_joint);
    const float *turn = ownership->turns != NULL ? ownership->turns[joint] : NULL;
    if (turn != NULL && (turn[0] != 0 || turn[1] != 0 || turn[2] != 0))
        added = glms_quat_mul(added, rotation_by(within(turn[0], 2), within(turn[1], 2), within(turn[2], 2)));
    return rotation_mix(GLMS_QUAT_IDENTITY, added, ownership->presence);
}

static float taken_of(const Ownership *ownership, Region region)
{
    bool by_look = region == REGION_HEAD || region == REGION_SPINE;
    return ownership->taken[region].value * (by_look ? ownership->holds.value : 1) * ownership->presence;
}

void overlay_fill(const Body *body, const Pose *own, int first, int end, Overlay *overlay)
{
    const Ownership *ownership = &body->ownership;
    const Sheet *clips = body->layers != NULL && body->layers->active ? &body->layers->clips : NULL;
    for (int joint = first; joint < end; joint++) {
        Region region = region_of(joint);
        float taken = joint == JOINT_JAW ? 0 : taken_of(ownership, region);
        float posed = joint == JOINT_JAW ? 0 : ownership->posed[region].value * ownership->presence;
        float clip = clips != NULL ? clips->weights[joint] : 0;
        float weight = overlay->weights[joint] = 1 - (1 - posed) * (1 - clip) * (1 - taken);
        float clip_share = weight > 0 ? clip * (1 - taken) / weight : 0;

        overlay->added[joint] = added_to(body, joint, region);
        versors rotation = glms_quat_mul(pose_rotation(own, joint), rotation_inverse(overlay->added[joint]));
        if (clips != NULL)
            rotation = rotation_mix(rotation, pose_rotation(&clips->pose, joint), clip_share);
        pose_set_rotation(&overlay->pose, joint, rotation);
        if (joint == JOINT_HIPS) {
            vec3s root = clips != NULL && clip_share > 0
                             ? glms_vec3_lerp(pose_root(own), pose_root(&clips->pose), clip_share)
                             : pose_root(own);
            glm_vec3_copy(root.raw, overlay->pose.root);
            overlay->chest = body->trunk[JOINT_UPPER_CHEST].rotation;
        }
    }
    overlay->head_hold = taken_of(ownership, REGION_HEAD);
    overlay->idle = body->gaze.idle && (clips == NULL || body->layers->head_weight == 0);
    overlay->eyes_hold = taken_of(ownership, REGION_EYES);
    overlay->focus = moved(body->eyes.position, body->gaze.direction, 1 / glm_max(body->gaze.nearness.value, 0.01F));
}

void body_overlay(const Body *body, const Pose *pose, Overlay *overlay)
{
    if (body->layers != NULL && body->layers->active)
        *overlay = body->layers->overlay;
    else
        overlay_fill(body, pose, 0, JOINT_COUNT, overlay);
}
