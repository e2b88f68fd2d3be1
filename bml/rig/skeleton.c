#include "bml/rig/rig.h"

#include <string.h>

typedef enum { PART_TRUNK, PART_HEAD, PART_SHOULDER, PART_ARM, PART_PELVIS, PART_LEG } Part;

typedef struct {
    const char *names[SIDE_COUNT];
    int parent;
    Part part;
    vec3 offset; /* on the left side of the reference build */
} Bone;

// clang-format off
#define PAIR(name) {"left" name, "right" name}
static const Bone BONES[JOINT_EYE + JOINTS_PER_SIDE] = {
    {{"hips"},                   -1,                PART_TRUNK,    {0, 0.93F, 0}},
    {{"spine"},                  JOINT_HIPS,        PART_TRUNK,    {0, 0.08F, 0}},
    {{"chest"},                  JOINT_SPINE,       PART_TRUNK,    {0, 0.11F, 0}},
    {{"upperChest"},             JOINT_CHEST,       PART_TRUNK,    {0, 0.12F, -0.005F}},
    {{"neck"},                   JOINT_UPPER_CHEST, PART_TRUNK,    {0, 0.155F, -0.01F}},
    {{"head"},                   JOINT_NECK,        PART_TRUNK,    {0, 0.075F, 0.01F}},
    {{"jaw"},                    JOINT_HEAD,        PART_HEAD,     {0, 0.04F, 0.01F}},
    {PAIR("Eye"),                JOINT_HEAD,        PART_HEAD,     {0.037F, 0.09F, 0.068F}},
    {PAIR("UpperLeg"),           JOINT_HIPS,        PART_PELVIS,   {0.085F, -0.05F, 0}},
    {PAIR("LowerLeg"),           JOINT_UPPER_LEG,   PART_LEG,      {0, -0.41F, 0}},
    {PAIR("Foot"),               JOINT_LOWER_LEG,   PART_LEG,      {0, -0.395F, 0}},
    {PAIR("Toes"),               JOINT_FOOT,        PART_TRUNK,    {0, -0.055F, 0.12F}},
    {PAIR("Shoulder"),           JOINT_UPPER_CHEST, PART_SHOULDER, {0.025F, 0.115F, 0}},
    {PAIR("UpperArm"),           JOINT_SHOULDER,    PART_SHOULDER, {0.145F, -0.01F, -0.005F}},
    {PAIR("LowerArm"),           JOINT_UPPER_ARM,   PART_ARM,      {0.27F, 0, 0}},
    {PAIR("Hand"),               JOINT_LOWER_ARM,   PART_ARM,      {0.24F, 0, 0}},
    {PAIR("ThumbMetacarpal"),    JOINT_HAND,        PART_ARM,      {0.022F, -0.01F, 0.022F}},
    {PAIR("ThumbProximal"),      JOINT_THUMB,       PART_ARM,      {0.028F, 0, 0.028F}},
    {PAIR("ThumbDistal"),        JOINT_THUMB + 1,   PART_ARM,      {0.022F, 0, 0.022F}},
    {PAIR("IndexProximal"),      JOINT_HAND,        PART_ARM,      {0.088F, 0, 0.028F}},
    {PAIR("IndexIntermediate"),  JOINT_INDEX,       PART_ARM,      {0.039F, 0, 0}},
    {PAIR("IndexDistal"),        JOINT_INDEX + 1,   PART_ARM,      {0.024F, 0, 0}},
    {PAIR("MiddleProximal"),     JOINT_HAND,        PART_ARM,      {0.091F, 0, 0.007F}},
    {PAIR("MiddleIntermediate"), JOINT_MIDDLE,      PART_ARM,      {0.043F, 0, 0}},
    {PAIR("MiddleDistal"),       JOINT_MIDDLE + 1,  PART_ARM,      {0.026F, 0, 0}},
    {PAIR("RingProximal"),       JOINT_HAND,        PART_ARM,      {0.087F, 0, -0.013F}},
    {PAIR("RingIntermediate"),   JOINT_RING,        PART_ARM,      {0.039F, 0, 0}},
    {PAIR("RingDistal"),         JOINT_RING + 1,    PART_ARM,      {0.024F, 0, 0}},
    {PAIR("LittleProximal"),     JOINT_HAND,        PART_ARM,      {0.079F, -0.002F, -0.032F}},
    {PAIR("LittleIntermediate"), JOINT_LITTLE,      PART_ARM,      {0.031F, 0, 0}},
    {PAIR("LittleDistal"),       JOINT_LITTLE + 1,  PART_ARM,      {0.019F, 0, 0}},
};
// clang-format on

/* The top of the skull, above the head joint of the reference build. */
static const float CROWN = 0.23F;

static const Bone *bone_of(int joint)
{
    return &BONES[left_twin_of(joint)];
}

const char *joint_name(int joint)
{
    return bone_of(joint)->names[joint_side(joint)];
}

int joint_parent(int joint)
{
    int parent = bone_of(joint)->parent;
    return parent >= JOINT_EYE ? joint_on(joint_side(joint), parent) : parent;
}

int joint_find(const char *name)
{
    for (int joint = 0; joint < JOINT_COUNT; joint++)
        if (strcmp(joint_name(joint), name) == 0)
            return joint;
    return -1;
}

void skeleton_build(Skeleton *skeleton, Build build)
{
    const float lengths[] = {[PART_TRUNK] = 1,        [PART_HEAD] = build.head, [PART_SHOULDER] = 1,
                             [PART_ARM] = build.arms, [PART_PELVIS] = 1,        [PART_LEG] = build.legs};
    float leg = -BONES[JOINT_LOWER_LEG].offset[1] - BONES[JOINT_FOOT].offset[1];
    float longer_legs = leg * (build.legs - 1);
    float scale = build.height / (REFERENCE_BUILD.height + longer_legs + CROWN * (build.head - 1));

    skeleton->build = build;
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        const Bone *bone = bone_of(joint);
        float *offset = skeleton->offsets[joint];
        for (int axis = 0; axis < 3; axis++)
            offset[axis] = bone->offset[axis] * lengths[bone->part] * scale;
        offset[0] *= bone->part == PART_SHOULDER ? build.shoulders : bone->part == PART_PELVIS ? build.girth : 1;
        offset[0] *= joint_side(joint) == SIDE_LEFT ? 1 : -1;
    }
    skeleton->offsets[JOINT_HIPS][1] += longer_legs * scale;
}

float skeleton_scale(const Skeleton *skeleton)
{
    return skeleton->offsets[JOINT_CHEST][1] / BONES[JOINT_CHEST].offset[1];
}
