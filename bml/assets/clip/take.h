/* A take: motion as a file has it, on the file's own skeleton. Readers make one, and retargeting makes it a clip. */
#ifndef GESTUS_ASSETS_CLIP_TAKE_H
#define GESTUS_ASSETS_CLIP_TAKE_H

#include "bml/assets/clip/clip.h"

enum { MOST_NODES = 4096, DEEPEST_NODE = 128, NO_NODE = -1 };

/* No number in a file may be larger. */
#define LARGEST_VALUE 1e9F

/* Radians that an elbow or knee may bend backwards or sideways, and still count as straight. */
#define MOST_HYPEREXTENSION (30 * GLM_PIf / 180)

/* The sine of how far one may lean sideways as it bends. */
#define HINGE_PLAY 0.26F

typedef enum { CURVE_LINEAR, CURVE_STEP, CURVE_SPLINE, CURVE_SMOOTH } CurveShape;

/* Keys at times that never fall. A spline's key is three values: tangent in, value, tangent out. */
typedef struct {
    size_t count; /* 0 if it is not animated */
    const float *times, *values;
    size_t stride; /* floats from one value to the next */
    CurveShape shape;
} Curve;

typedef struct {
    vec3s position, scale;
    versors rotation;
} Transform;

typedef struct {
    const char *name;
    int parent;  /* it comes earlier; or NO_NODE */
    bool is_tip; /* it only marks where its parent ends */
    Transform rest;
    Curve position, rotation, scale;
} TakeNode;

typedef struct {
    const char *name;
    Curve weight;
} TakeShape;

typedef struct {
    Arena arena;
    TakeNode *nodes;
    int node_count;
    double start, end; /* what plays unless the user says otherwise */
    double frame_time; /* 0 if its keys are not frames */
    TakeShape shapes[CLIP_MOST_SHAPES];
    size_t shape_count;
    Curve look;             /* a rotation */
    bool is_vrm;            /* it says which node is which joint */
    int bones[JOINT_COUNT]; /* each joint's node, or NO_NODE; a hand, foot or toes may be a tip */
} Take;

static inline bool take_has_legs(const Take *take)
{
    return take->bones[JOINT_HIPS] != NO_NODE && take->bones[JOINT_FOOT] != NO_NODE;
}

/* Whether the bone from this joint to the next is an upper arm, a forearm, a thigh or a shin. */
static inline bool joint_starts_limb_bone(int joint)
{
    int left = left_twin_of(joint);
    return left == JOINT_UPPER_ARM || left == JOINT_LOWER_ARM || left == JOINT_UPPER_LEG || left == JOINT_LOWER_LEG;
}

/* The way that the elbow or knee below an upper arm or thigh folds in the T-pose. */
static inline vec3s limb_folds(int upper)
{
    return (vec3s){{0, 0, left_twin_of(upper) == JOINT_UPPER_ARM ? 1 : -1}};
}

/* ---- bvh.c and gltf.c ---- */

bool bvh_read(Take *take, ClipBytes file, Problem *problem);
bool gltf_read(Take *take, ClipBytes file, const ClipImport *import, Problem *problem);
bool gltf_recognises(ClipBytes file);

/* ---- take.c ---- */

/* `width` is 4 for a rotation, or less. Leaves `value` alone if the curve is empty. */
void curve_sample(const Curve *curve, double time, int width, float *value);
Transform transform_child(Transform parent, Transform local);

/* Every node in the file's space: at a time, or at rest if that is NAN. */
void take_place(const Take *take, double time, Transform *world);

/* The first of the `wanted` name; or NO_NODE, once every name has been offered. */
int take_find_node(const Take *take, Suggestion *name);

/* Whether `node` is `ancestor`, or hangs from it. False if either is NO_NODE. */
bool take_is_under(const Take *take, int node, int ancestor);
int take_common_ancestor(const Take *take, int a, int b);

/* The length of `vector` is 1, or it is zero. */
vec3s direction_of(vec3s vector);

/* The direction of what is left of `vector` at right angles to the unit vector `normal`. */
vec3s flattened(vec3s vector, vec3s normal);

/* The shortest turn from one unit vector to another. */
versors turn_between(vec3s from, vec3s to);

/* Radians. The first is signed, and its axis is a unit vector. */
float angle_about(vec3s axis, vec3s from, vec3s to);
float angle_between(vec3s a, vec3s b);

/* ---- bone_names.c ---- */

typedef enum {
    WORD_NONE,
    WORD_HIPS,
    WORD_NECK,
    WORD_HEAD,
    WORD_JAW,
    WORD_EYE,
    WORD_UPPER_ARM,
    WORD_LOWER_ARM,
    WORD_HAND,
    WORD_UPPER_LEG,
    WORD_LOWER_LEG,
    WORD_FOOT,
    WORD_TOES,
    WORD_THUMB, /* then the other four fingers */
    WORD_HELPER = WORD_THUMB + 5,
} BoneWord;

typedef struct {
    BoneWord word;
    Side side; /* SIDE_COUNT if it names none */
    bool in_palm;
    bool is_leg;    /* it says "leg" alone: the shin in some rigs, and the thigh in others */
    bool is_collar; /* or the upper arm, in the few rigs that call that a shoulder */
} BoneName;

BoneName bone_name_read(const char *name);

/* ---- tips.c ---- */

/* Gives a tip to each forearm and shin whose end the file does not mark. */
void take_add_tips(Take *take);

/* ---- bone_map.c ---- */

/* Fills in `take->bones`. */
bool take_find_bones(Take *take, const ClipImport *import, Problem *problem);

/* ---- t_pose.c ---- */

typedef struct {
    versors undo[JOINT_COUNT]; /* a node's rotation in the file's space, times this, is its joint's */
    versors upright;           /* turns the file's space so that Y is up */
    float scale;               /* metres of the reference build to one unit of the file */
    float ankle_height;        /* in the file's units, when standing; NAN if the rest pose does not tell */
    bool is_standard;          /* a VRMA in the T-pose, whose axes and facing are taken as they are */
} RigFit;

/* The one of the six directions along an axis that is nearest. */
vec3s nearest_axis(vec3s vector);

/* `skeleton` is of the reference build. */
void take_fit(const Take *take, const Skeleton *skeleton, RigFit *fit);

/* ---- compare.c ---- */

/* Counts of frames. Zeroed is empty. */
typedef struct {
    size_t frames;
    size_t astray[JOINT_COUNT];    /* the joint's bone points elsewhere than the file's; the spine's is the trunk */
    size_t backwards[JOINT_COUNT]; /* an elbow or knee is bent far back, or a foot points behind the hips */
    float widest[JOINT_COUNT];     /* radians astray */
} Comparison;

/* Compares our joints in one frame with the file's nodes, which `upright` turns into our space. */
void comparison_add(Comparison *comparison, const Take *take, const Transform *world, versors upright,
                    const Placement *joints);

/* Why the `wanted` joints do not move as in the file, in the take's arena; or NULL if they do. */
const char *comparison_warning(const Comparison *comparison, Take *take, ClipJoints wanted);

/* ---- repair.c ---- */

/* Rolls each upper arm and thigh until the joint below bends as a hinge. Nothing moves in the scene. */
void repair_hinges(Pose *pose, const Skeleton *skeleton);

/* Rounds off what changes speed faster than a body can, and leaves the rest. Frames are a tick apart. */
void repair_jerks(float *rotations, size_t frames);
void repair_jolts(float *hips, size_t frames);

#endif
