/* One known motion, written as a BVH on many kinds of skeleton. */
#ifndef GESTUS_TESTS_CAPTURE_FILE_H
#define GESTUS_TESTS_CAPTURE_FILE_H

#include "bml/assets/clip/clip.h"

/* The last of the ways to name bones. */
enum { NAMELESS = 6 };

/* What position channels hold on joints below the root: the offset again, zero, or the bone where OFFSET is zero. */
typedef enum { POSITIONS_NONE, POSITIONS_WHOLE, POSITIONS_ADDED, POSITIONS_ALONE } Positions;

/* Zeroed is our own rig. */
typedef struct {
    int seed; /* for messages */
    size_t naming;
    float unit;                   /* metres; 0 for 1 */
    vec3s rest_turn, motion_turn; /* of the whole, as rotation vectors */
    float arm_drop, leg_splay;    /* radians, at rest */
    bool along_x;                 /* every bone rests along X */
    const versors *rest;          /* how each joint rests turned from the T-pose, in place of the three above */
    const vec3s *elbows, *knees;  /* the left one's rotation vector at the start and at the end; or NULL */
    Positions positions;
    bool right_first, extra_spine, no_upper_chest, no_hands, no_toes, no_tips, opens_with_t;
} Rig;

Text write_bvh(const Rig *rig);
const Clip *import_rig(const Rig *rig, const ClipImport *import, Problem *problem);
Pose sampled(const Clip *clip, double time, bool loop);

/* Every joint is placed and turned as in the motion, and there is no warning. */
void assert_comes_back(Rig rig);

#endif
