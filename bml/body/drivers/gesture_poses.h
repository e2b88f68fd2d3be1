/* The poses of one playing of a gesture: in a place of their own, with the shoulder, trunk and head joining in. */
#ifndef GESTUS_BODY_DRIVERS_GESTURE_POSES_H
#define GESTUS_BODY_DRIVERS_GESTURE_POSES_H

#include "bml/body/pipeline/act.h"

/* What the hands of one playing share. */
typedef struct {
    vec3s shift;     /* of the whole gesture; at most 1 long */
    Side lead;       /* of two hands, the higher, which the trunk and head go with */
    float uneven;    /* how much higher, up to 1 */
    float vigour;    /* a factor on what the body adds */
    float sway;      /* radians that the trunk tilts towards the hand */
    float head_tilt; /* and the head */
} Variation;

Variation variation_draw(Random *random);

/* How a written gesture is adapted to one hand's task. */
typedef struct {
    Side side;
    bool paired;   /* the other hand plays too */
    bool mirrored; /* and does the same */
    float room;    /* the share of its reach that it keeps, so that a finger stops short of a near target */
    float across;  /* up to 1, when it aims across the body and must keep the elbow off the ribs */
    const GestureStyle *style;
    const Variation *variation;
} Fit;

/* Fills a pose for each key of the gesture, and then one for each of STROKE_SIZES. */
void gesture_poses(const Figure *figure, const Gesture *gesture, const Fit *fit, Random *random, ArmPose *poses);

#endif
