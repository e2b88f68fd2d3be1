/* Ways to get from one value to another without a pop, whatever is asked. */
#ifndef GESTUS_BODY_MOTION_H
#define GESTUS_BODY_MOTION_H

#include "bml/base/base.h"
#include "bml/rig/lanes.h"

#define TICK (1.0F / TICKS_PER_SECOND)
#define DEGREES (GLM_PIf / 180)

static inline vec3s xyz(float x, float y, float z)
{
    return (vec3s){{x, y, z}};
}

static inline vec3s moved(vec3s point, vec3s direction, float distance)
{
    return glms_vec3_add(point, glms_vec3_scale(direction, distance));
}

/* +1 on the left, where X is outwards. */
static inline float outwards(Side side)
{
    return side == SIDE_LEFT ? 1 : -1;
}

static inline vec3s point_on(Side side, vec3s left)
{
    return xyz(left.x * outwards(side), left.y, left.z);
}

static inline float within(float value, float bound)
{
    return glm_clamp(value, -bound, bound);
}

/* The same angle, within half a turn of `near`. */
static inline float angle_near(float angle, float near)
{
    if (fabsf(angle - near) < 3)
        return angle;
    return angle - 2 * GLM_PIf * floorf((angle - near) / (2 * GLM_PIf) + 0.5F);
}

static inline versors rotation_yaw(float angle)
{
    return rotation_by(0, angle_near(angle, 0), 0);
}

/* The lesser of two values, with the corner rounded where they are within `width` of each other. */
static inline float soft_min(float a, float b, float width)
{
    float overlap = glm_max(width - fabsf(a - b), 0);
    return glm_min(a, b) - overlap * overlap / (4 * width);
}

static inline float soft_clamp(float value, float low, float high, float width)
{
    return -soft_min(-soft_min(value, high, width), -low, width);
}

LANE_INLINE Lanes lanes_soft_min(Lanes a, Lanes b, Lanes width)
{
    Lanes overlap = lanes_max(width - lanes_abs(a - b), lanes_of(0));
    return lanes_min(a, b) - overlap * overlap * (0.25F / width);
}

LANE_INLINE Lanes lanes_soft_clamp(Lanes value, Lanes low, Lanes high, Lanes width)
{
    return -lanes_soft_min(-lanes_soft_min(value, high, width), -low, width);
}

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

/* ---- Track: a set of channels that moves from key to key, each move starting from its real value and speed. ---- */

enum { MOST_CHANNELS = 28 };

typedef struct {
    float at[MOST_CHANNELS];
} Key;

typedef enum { EASE_SMOOTH, EASE_STRIKE, EASE_SWING, EASE_LAZY } Ease;

typedef struct {
    int channels; /* the rest, up to a whole number of lanes, stay 0 */
    bool flows;
    bool still; /* the last step left it on its goal, with no speed */
    float elapsed, duration, braking;
    float share; /* of the way to the goal that there is time for */
    Ease ease;
    const float *agility; /* for each channel, the acceleration of a hurried move */
    Key value, velocity;
    Key from, momentum; /* at the start of this move */
    Key flow;           /* the speed with which it passes the goal */
} Track;

void track_start(Track *track, int channels, const float *agility, const Key *value);

/* The seconds that a hurried move takes, between two keys or from where the track is. */
float track_time_between(const Track *track, const Key *from, const Key *to);
float track_time_to(const Track *track, const Key *goal);

/* Begins a move that ends in `seconds`, and that gets smaller if they are too few. */
void track_move(Track *track, const Key *goal, float seconds, Ease ease);

/* Lets the move that was just begun run through its goal, in each channel that goes on the same way to `next`. */
void track_flow_on(Track *track, const Key *goal, const Key *next, float next_seconds);

/* The goal may drift from one step to the next, during the move and after it. */
void track_step(Track *track, const Key *goal, float seconds);

static inline bool track_arrived(const Track *track)
{
    return track->elapsed >= track->duration - 1e-4F;
}

/* ---- Player: takes a track through the phases of a gesture or head movement. ---- */

enum { AT_START, AT_READY, AT_STROKE_START, AT_STROKE, AT_STROKE_END, AT_RELAX, AT_END, SYNC_POINTS };
enum { PHASE_PREPARE, PHASE_POISE, PHASE_STROKE, PHASE_FOLLOW, PHASE_HOLD, PHASE_RETRACT, PHASE_COUNT };

/* The keys in the order played: the swings follow the stroke. */
enum { STEP_READY, STEP_STROKE, STEP_FIRST_SWING };

typedef struct {
    const double *times;
    const float *phases; /* natural seconds */
    int swings;          /* in the natural time */
    int cycle;           /* swings that are added together to fill a longer time; 0 if none are */
    bool recoils;        /* the only swing is a recoil, which a stroke that fell short does without */
    void (*read)(const void *source, int step, Key *key);
    const void *source;
    bool cuts_in; /* it blends straight into the stroke, over all the time that there is */
    bool aims;    /* the stroke is held if its time is put off at the last moment */
    bool revised; /* its times will follow a late stroke; otherwise one that is out of time gets smaller */
} Score;

typedef struct {
    int step;
    bool under_way;     /* the move to `step` has begun */
    bool finished;      /* the last key is reached, and held */
    int shown;          /* the step that the track is bound for; -1 before the first */
    int swings;         /* of this playing */
    double stroke_time; /* the sync point as last seen */
    double delay;       /* of a stroke that could not be on time */
    double swings_end;
    float wind_up; /* the share of the way from the stroke back to `ready` that there is time for */
} Player;

/* Takes over the track from whatever it was doing. */
void player_begin(Player *player);

/* Advances by `seconds` to `now`. */
void player_step(Player *player, Track *track, const Score *score, double now, float seconds);

/* The seconds to ask for, for a stroke whose hurried move takes so long; 0 if those that are given will do. */
double player_least_seconds(float hurried, double given);

/* When the stroke will really fall; -INFINITY if it has. */
double player_stroke_time(const Player *player, const Track *track, const double *times, double now);

/* A playing that is behind its times may go on until this. */
double player_deadline(const double *times);

#endif
