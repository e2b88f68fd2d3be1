/* All that a stage of the body may read. It writes only its own state and its own output.
 *
 * The layers of the drivers that come before it are from this step, and the rest from the last. */
#ifndef GESTUS_BODY_PIPELINE_INPUTS_H
#define GESTUS_BODY_PIPELINE_INPUTS_H

#include "bml/body/pipeline/habits.h"
#include "bml/body/pipeline/layers.h"

/* How much of each part the procedural drivers have taken from an animation. */
typedef struct {
    Fade drivers[DRIVER_COUNT];
    Fade posed[REGION_COUNT]; /* by a posture or a walk */
    Fade taken[REGION_COUNT]; /* by a look or a gesture */
    Fade holds;               /* the bone ownership switch */
    Fade small_movements, hands[SIDE_COUNT];
    bool any_posed;
    bool has_settings; /* the fades of the settings have all arrived */
    float presence;
    uint64_t turned; /* with `turns`, as the last step was given them */
    const vec3 *turns;
} Ownership;

/* In its arm's own frame. */
typedef struct {
    vec3s wrist, step;        /* where it is, and how far the last step took it */
    vec3s knuckle, fingertip; /* of the index, while it points */
} PlacedHand;

/* Where the last pose has put the body, in the scene. */
typedef struct {
    Placement trunk[JOINT_HEAD + 1], eyes;
    vec3s knees[SIDE_COUNT];
    vec3s sight;    /* the direction of the eyes */
    float eyes_off; /* radians from their goal */
    bool eyes_moving;
    PlacedHand hands[SIDE_COUNT];
} Placed;

typedef struct {
    const BodyConfig *config;
    const Figure *figure; /* the config's */
    const Props *props;
    Neighbours neighbours;
    BodyAct *acts; /* those that have times; a driver may mark its own */
    BodyMoment moment;
    bool still, begun;
    bool resumed; /* this step is the first, or the first after a freeze */
    bool running; /* the act clock has moved since the last step */
    double now;
    double age;      /* seconds stepped, which never leap */
    double act_time; /* as last given */
    double clock;    /* the act clock, which slows into a pause where that stops dead */
    float rate;
    Limiter presence;
    Habits habits;
    Affect affect;
    Coexistence coexistence;
    Ownership ownership;
    Placed placed;
    Layers layers;
} Inputs;

static inline bool has_turn(const Inputs *in)
{
    return in->moment.speech != NULL && in->moment.speech->has_turn;
}

/* How much a driver shows: 0 if it is switched off, or the body is frozen. */
static inline float drive_of(const Inputs *in, Driver driver)
{
    return in->presence.value * in->ownership.drivers[driver].value;
}

/* True if the body's clock has reached `time`. A scene releases an act just before the step at its end. */
static inline bool clock_reached(const Inputs *in, double time)
{
    return time <= in->act_time + 1.5 * TICK;
}

/* Whether the point has been reported; and whether it will have been before the next step. */
static inline bool clock_passed(const Inputs *in, double time)
{
    return time <= in->act_time + 1e-5;
}

static inline bool clock_about_to_pass(const Inputs *in, double time)
{
    return time <= in->act_time + TICK + 1e-5;
}

/* The way that the posture faces. */
static inline versors facing_of(const Inputs *in)
{
    if (in->layers.walk.still && in->layers.posture.recline == 0)
        return in->layers.walk.ankles.heading;
    return rotation_toward(in->layers.walk.heading, in->layers.posture.recline);
}

#endif
