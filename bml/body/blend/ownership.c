#include "bml/body/blend/ownership.h"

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

/* Returns whether it has arrived. */
static bool follow_setting(Fade *fade, float setting, float seconds)
{
    fade_step(fade, setting, seconds);
    return fade->left == 0;
}

void ownership_follow_settings(Ownership *ownership, const Inputs *in)
{
    ownership->presence = in->moment.presence > 0 ? glm_clamp_zo(in->presence.value) : 0;
    ownership->turned = in->moment.turned;
    ownership->turns = in->moment.turns;
    if (ownership->has_settings)
        return;
    const Coexistence *settings = &in->coexistence;
    float seconds = in->begun ? SWITCH_SECONDS : 0;
    bool arrived = follow_setting(&ownership->holds, settings->ownership, seconds);
    arrived &= follow_setting(&ownership->small_movements, settings->small_movements, 0);
    for (Driver driver = 0; driver < DRIVER_COUNT; driver++)
        arrived &= follow_setting(&ownership->drivers[driver], settings->drivers[driver],
                                  settings->drivers[driver] ? seconds : 0);
    for (Side side = 0; side < SIDE_COUNT; side++)
        arrived &= follow_setting(&ownership->hands[side], settings->hands[side], seconds);
    ownership->has_settings = arrived;
}

static void follow_posture(Ownership *ownership, const Inputs *in)
{
    const WalkLayer *legs = &in->layers.walk;
    unsigned wanted = in->layers.posture.posed;
    if (in->layers.posture.drop > 0.05F || legs->travelling || legs->pace > 0.1F)
        wanted |= STANCE_REGIONS;
    if (fabsf(legs->turn_speed) > 0.1F || fabsf(legs->heading - legs->facing) > 0.1F)
        wanted |= 1U << REGION_LEGS;
    if (in->layers.arms[SIDE_LEFT].bends || in->layers.arms[SIDE_RIGHT].bends)
        wanted |= 1U << REGION_LEGS | 1U << REGION_SPINE;
    if (wanted == 0 && !ownership->any_posed)
        return;
    ownership->any_posed = wanted != 0;
    for (Region region = 0; region < REGION_COUNT; region++)
        ownership->any_posed |=
            fade_step(&ownership->posed[region], (float)(wanted >> region & 1), POSTURE_SECONDS) > 0 ||
            ownership->posed[region].left > 0;
}

static void take(Ownership *ownership, const Inputs *in, Region region, Driver driver, bool wanted, float seconds)
{
    Fade *fade = &ownership->taken[region];
    if (in->coexistence.drivers[driver])
        fade_step(fade, wanted, seconds);
    else
        *fade = fade_at(0);
}

static void follow_arm(Ownership *ownership, const Inputs *in, Side side)
{
    const ArmLayer *arm = &in->layers.arms[side];
    bool talks = in->layers.talk_hands[side].raised > 0.5F || arm->reaches;
    float seconds = glm_max(in->coexistence.handback, glm_max(arm->retract_seconds, LEAST_BLEND));
    if (arm->act != NULL || talks)
        seconds = glm_clamp(arm->act != NULL ? (float)(arm->act->times[AT_STROKE] - in->clock) : 1, LEAST_BLEND, 0.6F);
    take(ownership, in, REGION_ARM + side, DRIVER_GESTURES, arm->act != NULL || talks, seconds);
}

void ownership_step(Ownership *ownership, const Inputs *in)
{
    const Coexistence *settings = &in->coexistence;
    const GazeLayer *gaze = &in->layers.gaze;
    follow_posture(ownership, in);
    bool looks = gaze->holding.set, leans = looks && gaze->turns_spine;
    take(ownership, in, REGION_HEAD, DRIVER_GAZE, looks, looks ? gaze->take_seconds : settings->handback);
    take(ownership, in, REGION_SPINE, DRIVER_GAZE, leans, leans ? 1.5F * gaze->take_seconds : settings->handback);
    bool aside = settings->eyes_step_aside && in->now - in->layers.animation.eyes_moved < settings->eyes_settle;
    take(ownership, in, REGION_EYES, DRIVER_GAZE, !aside,
         !in->begun ? 0
         : aside    ? EYES_ASIDE_SECONDS
                    : EYES_BACK_SECONDS);
    follow_arm(ownership, in, SIDE_LEFT);
    follow_arm(ownership, in, SIDE_RIGHT);
}
