/* Private: the ways in which the face keeps a value continuous from tick to tick. */
#ifndef GESTUS_FACE_SMOOTHING_H
#define GESTUS_FACE_SMOOTHING_H

#include "bml/math/easing.h"
#include "bml/math/lanes.h"
#include "bml/math/tick.h"

#include <math.h>

/* Too small to see, or to send as one 255th. */
static const float NEGLIGIBLE = 0.0015F;

/* The most that a weight changes in a tick: eyes, lips and jaw are quicker than the rest of the face. */
static const float QUICK_CHANGE = 0.7F, SLOW_CHANGE = 0.32F;

typedef struct {
    float value, speed; /* the speed is the last tick's change */
} SmoothWeight;

/* Critically damped. Each tick leaves about `keep` of the distance, and it arrives exactly. */
static inline void smooth_toward(SmoothWeight *spring, float target, float keep)
{
    spring->speed = keep * keep * spring->speed + (1 - keep) * (1 - keep) * (target - spring->value);
    spring->value += spring->speed;
    if (fabsf(target - spring->value) < NEGLIGIBLE && fabsf(spring->speed) < NEGLIGIBLE)
        *spring = (SmoothWeight){target, 0};
}

/* Moves toward a weight by at most `change`. */
static inline float approach(float value, float wanted, float change)
{
    return clamp(clamp(wanted, 0, 1), value - change, value + change);
}

LANE_INLINE Lanes lanes_weight(Lanes value)
{
    return lanes_clamp(value, lanes_of(0), lanes_of(1));
}

LANE_INLINE Lanes lanes_approach(Lanes value, Lanes wanted, Lanes change)
{
    return lanes_clamp(lanes_weight(wanted), value - change, value + change);
}

#endif
