#include "bml/face/shapes.h"

#include <string.h>

const char *const ARKIT_NAMES[ARKIT_SHAPE_COUNT] = {
    "eyeBlinkLeft",      "eyeBlinkRight",     "eyeLookDownLeft", "eyeLookDownRight",   "eyeLookInLeft",
    "eyeLookInRight",    "eyeLookOutLeft",    "eyeLookOutRight", "eyeLookUpLeft",      "eyeLookUpRight",
    "eyeSquintLeft",     "eyeSquintRight",    "eyeWideLeft",     "eyeWideRight",       "browDownLeft",
    "browDownRight",     "browInnerUp",       "browOuterUpLeft", "browOuterUpRight",   "cheekSquintLeft",
    "cheekSquintRight",  "noseSneerLeft",     "noseSneerRight",  "cheekPuff",          "jawOpen",
    "jawForward",        "jawLeft",           "jawRight",        "mouthClose",         "mouthFunnel",
    "mouthPucker",       "mouthLeft",         "mouthRight",      "mouthSmileLeft",     "mouthSmileRight",
    "mouthFrownLeft",    "mouthFrownRight",   "mouthDimpleLeft", "mouthDimpleRight",   "mouthStretchLeft",
    "mouthStretchRight", "mouthPressLeft",    "mouthPressRight", "mouthLowerDownLeft", "mouthLowerDownRight",
    "mouthUpperUpLeft",  "mouthUpperUpRight", "mouthRollLower",  "mouthRollUpper",     "mouthShrugLower",
    "mouthShrugUpper",   "tongueOut",
};

const uint8_t ARKIT_REGIONS[ARKIT_SHAPE_COUNT] = {
    [0 ... SHAPE_BROW_DOWN - 1] = REGION_EYES,
    [SHAPE_BROW_DOWN... SHAPE_CHEEK_SQUINT - 1] = REGION_BROWS,
    [SHAPE_CHEEK_SQUINT... SHAPE_JAW_OPEN - 1] = REGION_CHEEKS,
    [SHAPE_JAW_OPEN... ARKIT_SHAPE_COUNT - 1] = REGION_MOUTH,
};

int shape_find_arkit(const char *name)
{
    for (int shape = 0; shape < ARKIT_SHAPE_COUNT; shape++)
        if (strcmp(ARKIT_NAMES[shape], name) == 0)
            return shape;
    return -1;
}

int shape_find_own(const ShapeName *names, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcmp(names[i].text, name) == 0)
            return ARKIT_SHAPE_COUNT + i;
    return -1;
}
