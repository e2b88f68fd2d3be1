/* The geometry of an arm: its channels, how a written pose becomes them, and what it must stay out of.
 *
 * An arm moves in joint angles, which gives arcs and keeps limits for free. All here is for a left arm in the frame of
 * the upper chest; a right arm is its mirror image. */
#ifndef GESTUS_BODY_ARM_H
#define GESTUS_BODY_ARM_H

#include "bml/body/config.h"

enum {
    ARM_UPPER, /* a rotation vector, from the middle of the shoulder's range */
    ARM_ELBOW = ARM_UPPER + 3,
    ARM_TWIST, /* positive turns the palm down */
    ARM_WRIST_ASIDE,
    ARM_WRIST_BACK,
    ARM_SHOULDER_UP,
    ARM_SHOULDER_FORWARD,
    ARM_TORSO, /* lean, turn and tilt */
    ARM_HEAD = ARM_TORSO + 3,
    ARM_SWING = ARM_HEAD + 2,
    ARM_SHAPE,
    ARM_CHANNELS = ARM_SHAPE + SHAPE_SIZE
};

/* Perlin noise on some channels of either arm, while a gesture holds. */
typedef struct {
    unsigned channels[SIDE_COUNT]; /* a bit for each */
    float rate, scale;             /* features a second, and radians */
    uint64_t seed;
} HoldNoise;

/* How one playing of a gesture departs from what is written. */
typedef struct {
    float amount; /* its style's factor on the act's own */
    bool additive, may_cut_in;
    float longest_hold;
    float transition; /* seconds in which it comes straight from the gesture before; 0 if it prepares anew */
    HoldNoise noise;
    Key standing[SIDE_COUNT]; /* if additive: the rest that the keys are measured from */
} Rendition;

#define LEAST_ELBOW_BEND (12 * DEGREES)
#define MOST_ELBOW_BEND (142 * DEGREES)

extern const float ARM_AGILITY[MOST_CHANNELS];

/* An upright box with rounded edges. */
typedef struct {
    vec3s centre, core; /* half of its size, less the rounding */
    float rounding;
} Slab;

/* The measures of one build. */
typedef struct {
    Skeleton skeleton;
    float scale, hand_scale;
    float arm_length, leg_length;
    float touch_length; /* of the arm that would suit its hand */
    Limb arm, leg;
    vec3s landmarks[LANDMARK_COUNT];
    Slab ribs, pelvis; /* in the frames of the upper chest and of the hips */
    vec3s skull;       /* from the head joint */
    float skull_radius, thigh_radius;
    vec3s upright_hips, upright_head;
    bool has_fixed_eyes; /* so its head must make the whole of a look */
} Figure;

void figure_measure(Figure *figure, const BodyConfig *config);

/* Local rotations from the shoulder to the last finger joint. */
enum { ARM_JOINTS = JOINT_LITTLE + 3 - JOINT_SHOULDER };

/* A turn of the whole arm about the shoulder, as a rotation vector, and more bend at the elbow. */
typedef struct {
    vec3s turn;
    float bend;
} Dodge;

/* The points of an arm that are kept clear, in groups of LANES. A place that is left over repeats the one before. */
enum {
    PROBE_ELBOW,
    PROBE_FOREARM,
    PROBE_WRIST,
    PROBE_INDEX_KNUCKLE = LANES,
    PROBE_LITTLE_KNUCKLE,
    PROBE_MIDDLE_JOINT,
    PROBE_THUMB_TIP = 2 * LANES,
    PROBE_INDEX_TIP,
    PROBE_MIDDLE_TIP,
    PROBE_LITTLE_TIP,
    PROBE_COUNT,
    PROBE_GROUPS = PROBE_COUNT / LANES
};

typedef struct {
    Points groups[PROBE_GROUPS];
} Probes;

static inline vec3s probe_at(const Probes *probes, int probe)
{
    return points_at(&probes->groups[probe / LANES], probe % LANES);
}

typedef struct {
    versors rotations[ARM_JOINTS]; /* before any dodge */
    vec3s shoulder, hinge;         /* where the upper arm starts, and the elbow's axis */
    Placement hand;
    Probes probes;
} ArmShape;

/* The local rotations that the channels stand for. */
void arm_rotations(const Key *key, versors *rotations);

/* Turns the upper and lower arm of `rotations`, which start at the shoulder. */
void arm_dodge(Dodge dodge, versors *rotations);

/* From the shape's rotations, the places of its joints up to the wrist; and those with all its probes. */
void arm_place_joints(const Figure *figure, Dodge dodge, ArmShape *shape);
void arm_place(const Figure *figure, Dodge dodge, ArmShape *shape);

/* Both steps, with no dodge. */
void arm_shape(const Figure *figure, const Key *key, ArmShape *shape);

/* Holds the elbow and wrist to what a written pose may ask of them. */
void arm_keep_in_range(Key *key);

/* Turns the arm about the shoulder. */
void arm_turn(Key *key, versors turn);

/* The channels of a written pose, moved out of the body if it would be inside. */
Key arm_solve(const Figure *figure, const ArmPose *pose);

typedef enum { COLLIDER_BOX, COLLIDER_CAPSULE, COLLIDER_PLANE } ColliderShape;

/* Something that an arm must stay out of. */
typedef struct {
    ColliderShape shape;
    bool stops_elbow; /* the others stop the arm only from the forearm on */
    bool gives_way;   /* it is the other arm, which takes its share of a correction */
    bool turned;      /* a box's `rotation` counts */
    float radius;     /* of a capsule, or of a box's edges */
    union {
        struct {
            versors rotation;
            vec3s centre, core;
        } box;
        struct {
            vec3s from, to;
            vec3s flat; /* the way in which it is flattened, times the root of how far; or zero */
        } capsule;
        struct {
            vec3s point, normal;
        } plane;
    };
} Collider;

enum { COLLIDER_GROUPS = 3, MOST_COLLIDERS = COLLIDER_GROUPS * LANES };

typedef struct {
    int count;
    Lanes boldness[COLLIDER_GROUPS]; /* the share of its braking that an arm counts on near each */
    Points moved[COLLIDER_GROUPS];   /* since the last step */
    Collider items[MOST_COLLIDERS];
} Colliders;

/* For each collider, a distance that an arm is known to be beyond, which spares most checks. It starts at 0. */
typedef struct {
    Lanes beyond[COLLIDER_GROUPS];
} Room;

/* Each list starts with these. The lap fills the gap between the thighs, where a hand would be pinched. */
enum { RIBS, PELVIS, SKULL, THIGH, OTHER_THIGH, LAP, FLOOR, BODY_COLLIDERS };

/* The ribs, pelvis, skull and one thigh, for hips and a skull's centre that are given. */
void colliders_of_trunk(const Figure *figure, Placement hips, vec3s skull, vec3s hip, vec3s knee, Colliders *colliders);

static inline Collider collider_capsule(vec3s from, vec3s to, float radius)
{
    return (Collider){.shape = COLLIDER_CAPSULE, .radius = radius, .capsule = {.from = from, .to = to}};
}

/* The other arm's forearm, palm and fingers. `before` is its probes at the last step. */
void colliders_add_arm(Colliders *colliders, const Figure *figure, const Probes *probes, const Probes *before);

/* From what one arm sees to what the other does. */
void colliders_mirror(Colliders *colliders);

/* The further dodge that brakes the arm in time to stay clear, given where its probes were at the last step. */
Dodge arm_avoid(const Figure *figure, const ArmShape *shape, const Probes *before, const Colliders *colliders,
                Room *room);

/* How far a point is outside the upright torso. */
float torso_clearance(const Figure *figure, vec3s point);

#endif
