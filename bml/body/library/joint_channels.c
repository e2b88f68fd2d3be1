/* Which of an arm's channels move a joint that is named. */
#include "bml/body/library/config.h"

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
