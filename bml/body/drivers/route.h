/* What a walk is asked to do, made into a path; and how long that takes. Lengths are in legs, unless they are points.
 */
#ifndef GESTUS_BODY_DRIVERS_ROUTE_H
#define GESTUS_BODY_DRIVERS_ROUTE_H

#include "bml/body/navigation/path.h"
#include "bml/body/pipeline/forecast.h"

/* Radians a second; speeding up, slowing down, and sideways in a bend; and the distance that counts as there. */
static const float TURN_SPEED = 2.1F, ACCELERATION = 1.9F, BRAKING = 1.3F, SWERVING = 1.4F, THERE = 0.03F;

/* A walk is at most this much quicker than its natural speed. */
static const float HURRIED = 1.08F;

/* The rates of the springs that smooth the speed and the heading. */
static const float SPEED_RATE = 9, TURN_RATE = 9;

/* Seconds that a plan keeps in hand. */
static const float IN_HAND = 0.1F;

/* Radians off its way: it walks at full speed within the first, and not at all beyond the second. */
static const float ON_COURSE = 0.35F, OFF_COURSE = 1.3F;

/* This far from its end, it turns to the way that it is to face; and it faces that way when this near, in radians. */
static const float TURNING_IN = 0.3F, ALIGNED = 0.04F;

/* It starts to turn and walk when it is most of the way up. */
static const float RISEN = 0.7F;

/* What the last planning of a route found. */
typedef struct {
    enum { SURVEY_NONE, SURVEY_OPEN, SURVEY_NEEDLESS, SURVEY_NO_WAY, SURVEY_NO_SEAT } outcome;
    vec2s from, target, end;
    uint64_t props_version;
    double age;
    size_t obstacle_count; /* the props and people that it had to look at */
    bool displaced;        /* something stands on its target */
    bool sidesteps;        /* it is too short to turn for */
    float length;          /* with its bends counted as longer, for they are slower */
    float first, last;     /* the bearings at its ends */
} Survey;

struct Route {
    WalkRequest request;
    Survey survey;

    /* If it leads up to another act: see approach.h. */
    bool leads, arrived;
    float after; /* that act's own first phase */
    float phases[PHASE_COUNT];
};

/* Plans its path from a place, and fills in its survey. */
void route_survey(const Inputs *in, Route *route, vec3s from, Path *path);

/* Says so in its survey, if a body with its hips there and on that seat need not walk at all. */
bool route_is_needless(Route *route, vec3s hips, PropRef seat);

/* Whether its target or its seat may have moved since its survey. */
bool route_is_outdated(const Inputs *in, const Route *route);

/* Changes when anything near the path comes, goes or moves. */
uint64_t route_signature(const Inputs *in, const Route *route, const Path *path);

/* The heading that it must end with, within half a turn of `near`. False if none was asked for. */
bool route_facing(const Route *route, float near, float *heading);

float route_speed(const Inputs *in, const Route *route);
float route_slowest_speed(const Inputs *in, const Route *route);

/* From one speed to another, along at that, and braking to a stop. */
float route_travel_seconds(float distance, float from, float cruise);

/* Until it has turned far enough to set off; and what a last turn adds to the seconds that its travel takes. */
float route_turning_seconds(float askew);
float route_closing_seconds(const Survey *survey, float turn, float travel);

/* Its acts: see planning.c and playing.c. */
BodyAct *walk_prepare(const Forecast *present, const WalkRequest *request);
Needs walk_plan(const Forecast *forecast, BodyAct *act);
void walk_add_to_forecast(Forecast *forecast, const BodyAct *act, const double *times);

#endif
