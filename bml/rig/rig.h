/* The skeleton and its poses. Metres and radians; Y is up, the character faces +Z and its left is +X. */
#ifndef GESTUS_RIG_H
#define GESTUS_RIG_H

#include <cglm/cglm.h>
#include <stdbool.h>

typedef enum { SIDE_LEFT, SIDE_RIGHT, SIDE_COUNT } Side;

/* The 55 VRM 1.0 humanoid bones, parents first. Each right joint lies JOINTS_PER_SIDE after its left twin. */
typedef enum {
    JOINT_HIPS,
    JOINT_SPINE,
    JOINT_CHEST,
    JOINT_UPPER_CHEST,
    JOINT_NECK,
    JOINT_HEAD,
    JOINT_JAW,
    JOINT_EYE,
    JOINT_UPPER_LEG,
    JOINT_LOWER_LEG,
    JOINT_FOOT,
    JOINT_TOES,
    JOINT_SHOULDER,
    JOINT_UPPER_ARM,
    JOINT_LOWER_ARM,
    JOINT_HAND,
    JOINT_THUMB, /* Each finger is three joints, from the palm outwards. */
    JOINT_INDEX = JOINT_THUMB + 3,
    JOINT_MIDDLE = JOINT_INDEX + 3,
    JOINT_RING = JOINT_MIDDLE + 3,
    JOINT_LITTLE = JOINT_RING + 3,
    JOINTS_PER_SIDE = JOINT_LITTLE + 3 - JOINT_EYE,
    JOINT_COUNT = JOINT_EYE + 2 * JOINTS_PER_SIDE,
} Joint;

/* `left_joint` is JOINT_EYE or later. */
static inline int joint_on(Side side, int left_joint)
{
    return left_joint + (int)side * JOINTS_PER_SIDE;
}

const char *joint_name(int joint);

/* -1 for the hips. */
int joint_parent(int joint);

/* -1 if there is no such joint. */
int joint_find(const char *name);

/* A body's size. All but the height are factors on the reference proportions. */
typedef struct {
    float height;
    float shoulders, arms, legs, head, girth;
} Build;

#define REFERENCE_BUILD ((Build){1.70F, 1, 1, 1, 1, 1})

typedef struct {
    Build build;
    vec3 offsets[JOINT_COUNT]; /* from the parent, in the T-pose; the hips' from the floor */
} Skeleton;

void skeleton_build(Skeleton *skeleton, Build build);

/* Identity rotations are the T-pose. */
typedef struct {
    versor rotations[JOINT_COUNT]; /* local to the parent; the hips' includes the heading */
    vec3 root;                     /* the hips, in the scene */
} Pose;

#endif
