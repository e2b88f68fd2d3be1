/* Filters that follow a goal with no pop, one tick at a time. */
#ifndef GESTUS_MATH_SPRING_H
#define GESTUS_MATH_SPRING_H

#include "bml/math/geometry.h"
#include "bml/math/tick.h"

/* ---- Spring: chases a goal that may jump, setting off gently and never overshooting. ---- */

typedef struct {
    float lead, value, velocity;
} Spring;

static inline Spring spring_at(float value)
{
    return (Spring){value, value, 0};
}

/* A spring this near its goal lands on it, which keeps denormal numbers, which are slow, out of a body at rest. */
#define SPRING_LANDING 1e-5F

/* It covers nine tenths of a jump in about 4.5 / `rate` seconds, or at `top_speed` if that is slower. */
LANE_INLINE float spring_step(Spring *spring, float goal, float rate, float top_speed)
{
    if (fabsf(goal - spring->lead) + fabsf(goal - spring->value) + fabsf(spring->velocity) < SPRING_LANDING) {
        *spring = spring_at(goal);
        return goal;
    }
    spring->lead += within((goal - spring->lead) * glm_min(2 * rate, 40), top_speed) * TICK;
    float pull = rate * rate * TICK * (spring->lead - spring->value);
    spring->velocity = (spring->velocity + pull) * (1 / (1 + 2 * rate * TICK));
    return spring->value += spring->velocity * TICK;
}

static inline bool spring_has_landed(const Spring *spring)
{
    return spring->velocity == 0 && spring->lead == spring->value;
}

typedef struct {
    Lanes lead, value, velocity;
} Springs;

LANE_INLINE Lanes springs_step(Springs *springs, Lanes goal, Lanes rate, Lanes top_speed)
{
    Lanes ahead = goal - springs->lead, value = springs->value;
    IntLanes landed = lanes_abs(ahead) + lanes_abs(goal - value) + lanes_abs(springs->velocity) < SPRING_LANDING;
    Lanes lead = springs->lead + lanes_within(ahead * lanes_min(2 * rate, lanes_of(40)), top_speed) * TICK;
    Lanes velocity = (springs->velocity + rate * rate * TICK * (lead - value)) * (1 / (1 + 2 * rate * TICK));
    *springs = (Springs){lanes_select(landed, goal, lead), lanes_select(landed, goal, value + velocity * TICK),
                         lanes_select(landed, lanes_of(0), velocity)};
    return springs->value;
}

/* ---- Governor: passes a smooth signal unchanged and without lag, and rounds off any other. ---- */

typedef struct {
    float input, value, velocity;
} Governor;

static inline float governor_acceleration(const Governor *governor, float input, float top_acceleration)
{
    float behind = governor->input - governor->value;
    float catch_up = fabsf(behind) < 1e-5F ? behind * TICKS_PER_SECOND : within(behind * 14, top_acceleration / 20);
    float wanted = within((input - governor->input) * TICKS_PER_SECOND + catch_up, top_acceleration / 9);
    return within((wanted - governor->velocity) * TICKS_PER_SECOND, top_acceleration);
}

static inline float governor_advance(Governor *governor, float input, float acceleration)
{
    governor->velocity += acceleration * TICK;
    governor->input = input;
    return governor->value += governor->velocity * TICK;
}

static inline float governor_step(Governor *governor, float input, float top_acceleration)
{
    return governor_advance(governor, input, governor_acceleration(governor, input, top_acceleration));
}

typedef struct {
    Lanes input, value, velocity;
} Governors;

LANE_INLINE Lanes governors_acceleration(const Governors *governors, Lanes input, Lanes top_acceleration)
{
    const float hertz = TICKS_PER_SECOND;
    Lanes behind = governors->input - governors->value;
    Lanes catch_up =
        lanes_select(lanes_abs(behind) < 1e-5F, behind * hertz, lanes_within(behind * 14, top_acceleration / 20));
    Lanes wanted = lanes_within((input - governors->input) * hertz + catch_up, top_acceleration / 9);
    return lanes_within((wanted - governors->velocity) * hertz, top_acceleration);
}

LANE_INLINE Lanes governors_advance(Governors *governors, Lanes input, Lanes acceleration)
{
    governors->velocity += acceleration * TICK;
    governors->input = input;
    return governors->value += governors->velocity * TICK;
}

LANE_INLINE Lanes governors_step(Governors *governors, Lanes input, float top_acceleration)
{
    return governors_advance(governors, input, governors_acceleration(governors, input, lanes_of(top_acceleration)));
}

#endif
