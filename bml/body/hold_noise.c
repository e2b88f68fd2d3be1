/* Perlin noise on named joints, which keeps a long hold from looking stiff. */
#include "bml/body/gesturing.h"

enum {
    COLLAR = 3U << ARM_SHOULDER_UP,
    UPPER_ARM = 7U << ARM_UPPER,
    ELBOW = 1U << ARM_ELBOW,
    FOREARM = 1U << ARM_TWIST,
    WRIST = 3U << ARM_WRIST_ASIDE,
    SPINE = 7U << ARM_TORSO,
    NECK = 3U << ARM_HEAD,
};

static const struct {
    const char *names[SIDE_COUNT];
    unsigned channels;
} JOINTS[] = {
    {{"leftShoulder", "rightShoulder"}, COLLAR},
    {{"leftUpperArm", "rightUpperArm"}, UPPER_ARM},
    {{"leftLowerArm", "rightLowerArm"}, ELBOW | FOREARM},
    {{"leftHand", "rightHand"}, WRIST},
    {{"l_sternoclavicular", "r_sternoclavicular"}, COLLAR},
    {{"l_acromioclavicular", "r_acromioclavicular"}, COLLAR},
    {{"l_shoulder", "r_shoulder"}, UPPER_ARM},
    {{"l_elbow", "r_elbow"}, ELBOW},
    {{"l_forearm", "r_forearm"}, FOREARM},
    {{"l_wrist", "r_wrist"}, WRIST},
    /* Either arm can move the trunk, so the left one does. */
    {{"spine"}, SPINE},
    {{"chest"}, SPINE},
    {{"upperChest"}, SPINE},
    {{"neck"}, NECK},
    {{"head"}, NECK},
    {{"spine1"}, SPINE},
    {{"spine2"}, SPINE},
    {{"spine3"}, SPINE},
    {{"spine4"}, NECK},
    {{"spine5"}, NECK},
    {{"skullbase"}, NECK},
};

bool hold_noise_select(const char *joint, unsigned *channels, Problem *problem)
{
    Suggestion suggestion = {.wanted = joint};
    for (size_t i = 0; i < COUNT_OF(JOINTS); i++)
        for (Side side = 0; side < SIDE_COUNT && JOINTS[i].names[side] != NULL; side++) {
            if (name_matches(JOINTS[i].names[side], joint)) {
                channels[side] |= JOINTS[i].channels;
                return true;
            }
            suggestion_offer(&suggestion, JOINTS[i].names[side]);
        }
    return problem != NULL && problem_unknown(problem, 0, "joint of the arms, spine or neck", &suggestion);
}

/* A gesture that either arm holds may name the joints of both. */
static const HoldNoise *noise_for(const Body *body, Side side)
{
    for (Side other = 0; other < SIDE_COUNT; other++) {
        const Arm *arm = &body->arms[side ^ other];
        if (arm->act != NULL && arm->player.finished && arm->act->gesture.rendition.noise.channels[side] != 0)
            return &arm->act->gesture.rendition.noise;
    }
    return NULL;
}

void hold_noise_step(Body *body, Side side)
{
    Arm *arm = &body->arms[side];
    const HoldNoise *noise = noise_for(body, side);
    if (noise == NULL && !arm->drifting)
        return;
    arm->drifting = false;
    for (unsigned i = 0; i < ARM_SWING; i++) {
        float goal = 0;
        /* Perlin noise is 0 at whole numbers, which must not fall together in all channels. */
        if (noise != NULL && (noise->channels[side] >> i & 1) != 0)
            goal = noise->scale *
                   random_noise(noise->seed + i + (uint64_t)side * ARM_SWING, body->clock * noise->rate + 0.382 * i);
        arm->drifting |= fabsf(spring_step(&arm->drift[i], goal, 30, 1.5F)) > 2e-5F;
    }
}

void hold_noise_add(const Arm *arm, Key *key)
{
    for (int i = 0; arm->drifting && i < ARM_SWING; i++)
        key->at[i] += arm->drift[i].value;
}
