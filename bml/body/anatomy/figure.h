/* The measures of one body: its skeleton, its skin, and the places on it that gestures name. */
#ifndef GESTUS_BODY_ANATOMY_FIGURE_H
#define GESTUS_BODY_ANATOMY_FIGURE_H

#include "bml/assets/avatar/physique.h"
#include "bml/math/geometry.h"
#include "bml/rig/rig.h"

/* +1 on the left, where X is outwards. */
static inline float outwards(Side side)
{
    return side == SIDE_LEFT ? 1 : -1;
}

static inline vec3s point_on(Side side, vec3s left)
{
    return xyz(left.x * outwards(side), left.y, left.z);
}

typedef enum {
    LANDMARK_FOREHEAD,
    LANDMARK_MOUTH,
    LANDMARK_CHIN,
    LANDMARK_EAR,
    LANDMARK_SHOULDER,
    LANDMARK_CHEST,
    LANDMARK_BELLY,
    LANDMARK_WAIST,
    LANDMARK_HIP,
    LANDMARK_LAP,
    LANDMARK_COUNT
} Landmark;

static inline bool is_on_head(Landmark landmark)
{
    return landmark <= LANDMARK_EAR;
}

#define LEAST_ELBOW_BEND (12 * DEGREES)
#define MOST_ELBOW_BEND (142 * DEGREES)

/* An upright box with rounded edges. */
typedef struct {
    vec3s centre, core; /* half of its size, less the rounding */
    float rounding;
} RoundedBox;

/* Points of the skin's left half, and how far inside the colliders each one is. */
typedef struct {
    int count;
    vec3s points[MOST_SKIN_POINTS];
    float depths[MOST_SKIN_POINTS];
} Skin;

/* The skeleton's offsets, in the lanes that a step takes them in. */
typedef struct {
    Points spine;     /* of the joints from the spine to the neck */
    Points thighs;    /* left and right, twice */
    Points arm;       /* from the upper arm to the hand; and the elbow's axis */
    Points digits[3]; /* by joint, of the thumb, index, middle and little finger */
} Bones;

/* The measures of one build. */
typedef struct {
    Skeleton skeleton;
    Bones bones;
    float scale, hand_scale;
    float arm_length, leg_length;
    float touch_length; /* of the arm that would suit its hand */
    Limb arm, leg;
    vec3s landmarks[LANDMARK_COUNT];
    RoundedBox ribs, pelvis; /* in the frames of the upper chest and of the hips */
    vec3s skull;             /* from the head joint */
    float skull_radius, thigh_radius;
    vec3s upright_hips, upright_head;
    bool has_fixed_eyes;        /* so its head must make the whole of a look */
    Skin head_skin, trunk_skin; /* from the skull's centre, and from the upper chest; read only for a touch */
} Figure;

/* An avatar's physique, if there is one, replaces the build. */
void figure_measure(Figure *figure, Build build, const Physique *physique);

#endif
