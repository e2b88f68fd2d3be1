/* Private: shapes by number. The 52 of ARKit come first, then those that only a config names. */
#ifndef GESTUS_FACE_SHAPES_H
#define GESTUS_FACE_SHAPES_H

#include "bml/face/face.h"

/* For a pair, this is the left shape; add a Side. */
enum {
    SHAPE_EYE_BLINK = 0,
    SHAPE_EYE_LOOK_DOWN = 2,
    SHAPE_EYE_LOOK_IN = 4,
    SHAPE_EYE_LOOK_OUT = 6,
    SHAPE_EYE_LOOK_UP = 8,
    SHAPE_EYE_SQUINT = 10,
    SHAPE_EYE_WIDE = 12,
    SHAPE_BROW_DOWN = 14,
    SHAPE_BROW_INNER_UP = 16,
    SHAPE_BROW_OUTER_UP = 17,
    SHAPE_CHEEK_SQUINT = 19,
    SHAPE_NOSE_SNEER = 21,
    SHAPE_CHEEK_PUFF = 23,
    SHAPE_JAW_OPEN = 24,
    SHAPE_JAW_FORWARD = 25,
    SHAPE_JAW_LEFT = 26,
    SHAPE_JAW_RIGHT = 27,
    SHAPE_MOUTH_CLOSE = 28,
    SHAPE_MOUTH_FUNNEL = 29,
    SHAPE_MOUTH_PUCKER = 30,
    SHAPE_MOUTH_LEFT = 31,
    SHAPE_MOUTH_RIGHT = 32,
    SHAPE_MOUTH_SMILE = 33,
    SHAPE_MOUTH_FROWN = 35,
    SHAPE_MOUTH_DIMPLE = 37,
    SHAPE_MOUTH_STRETCH = 39,
    SHAPE_MOUTH_PRESS = 41,
    SHAPE_MOUTH_LOWER_DOWN = 43,
    SHAPE_MOUTH_UPPER_UP = 45,
    SHAPE_MOUTH_ROLL_LOWER = 47,
    SHAPE_MOUTH_ROLL_UPPER = 48,
    SHAPE_MOUTH_SHRUG_LOWER = 49,
    SHAPE_MOUTH_SHRUG_UPPER = 50,
    SHAPE_TONGUE_OUT = 51,
    SHAPE_SLOTS = ARKIT_SHAPE_COUNT + MOST_OWN_SHAPES,
};

extern const char *const ARKIT_NAMES[ARKIT_SHAPE_COUNT];

/* Parts of the face that an expression takes from the resting face as a whole. */
typedef enum { REGION_EYES, REGION_BROWS, REGION_CHEEKS, REGION_MOUTH, REGION_OTHER, FACE_REGIONS } FaceRegion;

/* The FaceRegion of each shape, from a table since a branch on it is hard to predict. */
extern const uint8_t ARKIT_REGIONS[ARKIT_SHAPE_COUNT];

static inline FaceRegion shape_region(int shape)
{
    return shape < ARKIT_SHAPE_COUNT ? (FaceRegion)ARKIT_REGIONS[shape] : REGION_OTHER;
}

/* -1 if the name is not among them. Case counts, as it does in a renderer. */
int shape_find_arkit(const char *name);
int shape_find_own(const ShapeName *names, int count, const char *name);

#endif
