/* The skeleton and its poses. Metres and radians; Y is up, the character faces +Z and its left is +X. */
#ifndef GESTUS_RIG_H
#define GESTUS_RIG_H

#include "bml/math/rotation.h"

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

/* The joints of the middle count as left. */
static inline Side joint_side(int joint)
{
    return joint < JOINT_EYE + JOINTS_PER_SIDE ? SIDE_LEFT : SIDE_RIGHT;
}

/* Any joint that is not on the right is its own. */
static inline int left_twin_of(int joint)
{
    return joint - (int)joint_side(joint) * JOINTS_PER_SIDE;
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
    bool is_man; /* the built-in figure's skin then lies elsewhere on the same bones */
} Build;

#define REFERENCE_BUILD ((Build){1.70F, 1, 1, 1, 1, 1, false})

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

/* Motion to lay over an animation: each joint is mixed towards `pose` by its weight, and then turned by `added`. The
 * root has the weight of the hips. */
typedef struct {
    Pose pose;
    float weights[JOINT_COUNT];
    versors added[JOINT_COUNT];
    float head_hold, eyes_hold; /* how firmly they keep their aim in the scene, whatever is under them */
    versors chest;              /* the upper chest in the scene, as the neck and head of `pose` assume it */
    vec3s focus;                /* the point that the eyes are on */
    bool idle; /* nothing asked for that point, and the animation's head may be turned too far for it */
} Overlay;

/* How much larger than the reference build the trunk is. */
float skeleton_scale(const Skeleton *skeleton);

static inline vec3s skeleton_offset(const Skeleton *skeleton, int joint)
{
    const float *offset = skeleton->offsets[joint];
    return (vec3s){{offset[0], offset[1], offset[2]}};
}

static inline versors pose_rotation(const Pose *pose, int joint)
{
    const float *rotation = pose->rotations[joint];
    return (versors){{rotation[0], rotation[1], rotation[2], rotation[3]}};
}

static inline vec3s pose_root(const Pose *pose)
{
    return (vec3s){{pose->root[0], pose->root[1], pose->root[2]}};
}

static inline void pose_set_rotation(Pose *pose, int joint, versors rotation)
{
    glm_quat_copy(rotation.raw, pose->rotations[joint]);
}

/* Turns a rotation of the left side into one of `side`, and back. */
static inline versors rotation_on(Side side, versors q)
{
    return side == SIDE_LEFT ? q : (versors){{q.x, -q.y, -q.z, q.w}};
}

/* ---- Forward kinematics ---- */

/* Places the first `count` joints in the scene. */
void pose_place(const Skeleton *skeleton, const Pose *pose, int count, Placement *joints);

/* ---- Inverse kinematics and limits ---- */

/* Two bones and a hinge. Straight, they lie `along`; the lower one folds towards `folds`. */
typedef struct {
    float upper, lower; /* lengths */
    vec3s along, folds;
    float least_bend, most_bend;
} Limb;

typedef struct {
    versors upper;
    float bend;
} LimbPose;

/* Puts the limb's end at `target`, or as near as it can, with the hinge towards `pole`. Both are from its root. */
LimbPose limb_solve(const Limb *limb, vec3s target, vec3s pole);

/* The nearest local rotation that a human joint allows. */
versors joint_limit(int joint, versors rotation);

#endif
