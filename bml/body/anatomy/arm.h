/* An arm moves in channels of joint angles, which gives arcs and keeps limits for free. All here is for a left arm in
 * the frame of the upper chest; a right arm is its mirror image. */
#ifndef GESTUS_BODY_ANATOMY_ARM_H
#define GESTUS_BODY_ANATOMY_ARM_H

#include "bml/body/anatomy/figure.h"
#include "bml/body/motion/track.h"

/* A hand shape. Each of the four fingers has two angles: its knuckle, and the joints beyond. */
enum {
    SHAPE_THUMB_ACROSS,
    SHAPE_THUMB_IN,
    SHAPE_THUMB_CURL,
    SHAPE_SPREAD,
    SHAPE_FINGERS,
    SHAPE_SIZE = SHAPE_FINGERS + 8
};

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
    ARM_TOUCH = ARM_SHAPE + SHAPE_SIZE, /* from 0, which keeps a margin round the body, to 1, which allows contact */
    ARM_CHANNELS
};

#define MOST_SUPINATION (115 * DEGREES)
#define MOST_PRONATION (100 * DEGREES)
#define MOST_WRIST_ASIDE (28 * DEGREES)
#define MOST_WRIST_BACK (65 * DEGREES)

extern const float ARM_AGILITY[MOST_CHANNELS];

/* The seconds of a hurried move. An arm goes to rest in at least LAZY_ARM times that. */
static inline float arm_time_between(const Key *from, const Key *to)
{
    return keys_time_between(ARM_AGILITY, ARM_CHANNELS, from, to);
}

#define LAZY_ARM 1.6F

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
    PROBE_THUMB_BASE,
    PROBE_THUMB_TIP,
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
    Dodge dodge;                   /* that it was placed with */
    Placement hand;
    Probes probes;
} ArmShape;

/* The local rotations that the channels stand for. */
void arm_rotations(const Key *key, versors *rotations);

/* Turns the upper and lower arm of `rotations`, which start at the shoulder. */
void arm_dodge(Dodge dodge, versors *rotations);

/* From the shape's rotations: the places of its joints up to the wrist, then the probes of its hand; and both. */
void arm_place_joints(const Figure *figure, Dodge dodge, ArmShape *shape);
void arm_place_hand(const Figure *figure, ArmShape *shape);
void arm_place(const Figure *figure, Dodge dodge, ArmShape *shape);

/* From the channels to the places, with no dodge. */
void arm_shape(const Figure *figure, const Key *key, ArmShape *shape);

/* Holds the elbow and wrist to what a written pose may ask of them. */
void arm_keep_in_range(Key *key);

/* Sets the upper arm's rotation; and turns it about the shoulder. */
void arm_set_upper(Key *key, versors upper);
void arm_turn(Key *key, versors turn);

/* Between the joints of a pose and those of a left arm, either way. */
LANE_INLINE void mirror_joints(Side side, const float *from, float *to, int count)
{
    Lanes mirror = {1, outwards(side), outwards(side), 1};
#pragma GCC unroll 19
    for (int i = 0; i < count * LANES; i += LANES)
        lanes_store(to + i, lanes_load(from + i) * mirror);
}

#endif
