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

/* Moves it, and leaves its speed alone. */
static inline void spring_shift(Spring *spring, float by)
{
    spring->lead += by;
    spring->value += by;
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
    if (lanes_where(landed) == ALL_LANES) {
        *springs = (Springs){goal, goal, {0}};
        return goal;
    }
    Lanes lead = springs->lead + lanes_within(ahead * lanes_min(2 * rate, lanes_of(40)), top_speed) * TICK;
    Lanes velocity = (springs->velocity + rate * rate * TICK * (lead - value)) * (1 / (1 + 2 * rate * TICK));
    *springs = (Springs){lanes_select(landed, goal, lead), lanes_select(landed, goal, value + velocity * TICK),
                         lanes_select(landed, lanes_of(0), velocity)};
    return springs->value;
}

/* ---- Limiter: passes a smooth signal unchanged and without lag, and rounds off any other. ---- */

typedef struct {
    float input, value, velocity;
} Limiter;

static inline float limiter_acceleration(const Limiter *limiter, float input, float top_acceleration)
{
    float behind = limiter->input - limiter->value;
    float catch_up = fabsf(behind) < 1e-5F ? behind * TICKS_PER_SECOND : within(behind * 14, top_acceleration / 20);
    float wanted = within((input - limiter->input) * TICKS_PER_SECOND + catch_up, top_acceleration / 9);
    return within((wanted - limiter->velocity) * TICKS_PER_SECOND, top_acceleration);
}

static inline float limiter_advance(Limiter *limiter, float input, float acceleration)
{
    limiter->velocity += acceleration * TICK;
    limiter->input = input;
    return limiter->value += limiter->velocity * TICK;
}

static inline float limiter_step(Limiter *limiter, float input, float top_acceleration)
{
    if (input == limiter->input && input == limiter->value && limiter->velocity == 0)
        return input;
    return limiter_advance(limiter, input, limiter_acceleration(limiter, input, top_acceleration));
}

typedef struct {
    Lanes input, value, velocity;
} Limiters;

LANE_INLINE Lanes limiters_acceleration(const Limiters *limiters, Lanes input, Lanes top_acceleration)
{
    const float hertz = TICKS_PER_SECOND;
    Lanes behind = limiters->input - limiters->value;
    Lanes catch_up =
        lanes_select(lanes_abs(behind) < 1e-5F, behind * hertz, lanes_within(behind * 14, top_acceleration / 20));
    Lanes wanted = lanes_within((input - limiters->input) * hertz + catch_up, top_acceleration / 9);
    return lanes_within((wanted - limiters->velocity) * hertz, top_acceleration);
}

LANE_INLINE Lanes limiters_advance(Limiters *limiters, Lanes input, Lanes acceleration)
{
    limiters->velocity += acceleration * TICK;
    limiters->input = input;
    return limiters->value += limiters->velocity * TICK;
}

LANE_INLINE Lanes limiters_step(Limiters *limiters, Lanes input, float top_acceleration)
{
    if (lanes_where((input == limiters->input) & (input == limiters->value) & (limiters->velocity == 0)) == ALL_LANES)
        return input;
    return limiters_advance(limiters, input, limiters_acceleration(limiters, input, lanes_of(top_acceleration)));
}

/* ---- Fade: a weight that arrives exactly on time, from whatever value and speed it has. ---- */

typedef struct {
    float value, velocity, goal, left;
} Fade;

static inline Fade fade_at(float value)
{
    return (Fade){value, 0, value, 0};
}

/* `seconds` counts from when the goal changes. */
static inline float fade_step(Fade *fade, float goal, float seconds)
{
    if (fade->left == 0 && fade->value == goal)
        return goal;
    if (goal != fade->goal) {
        fade->goal = goal;
        fade->left = seconds;
    }
    if (fade->left < 1.5F * TICK) {
        *fade = fade_at(goal);
        return goal;
    }
    float u = TICK / fade->left, gap = goal - fade->value, carried = fade->velocity * fade->left;
    fade->value = glm_clamp_zo(fade->value + gap * u * u * (3 - 2 * u) + carried * u * (1 - u) * (1 - u));
    fade->velocity = (6 * gap * u + carried * (1 - 3 * u)) * (1 - u) / fade->left;
    fade->left -= TICK;
    return fade->value;
}

#endif
