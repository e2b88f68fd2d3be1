/* The curve that a walk follows, and how fast each part of it can be taken. */
#ifndef GESTUS_BODY_NAVIGATION_PATH_H
#define GESTUS_BODY_NAVIGATION_PATH_H

#include "bml/body/navigation/outline.h"

/* A waypoint has two bends, and any other corner one. A straight between two has up to two more points. */
enum { BEND_POINTS = 6, MOST_PATH_POINTS = (MOST_CORNERS + MOST_WAYPOINTS) * (BEND_POINTS + 2) };

typedef struct {
    vec2s at;
    float pace; /* the share of the full speed that its bend, or one near it, allows */
    float left; /* the metres that would be walked at full speed in the time from here to the end */
} PathPoint;

typedef struct {
    int count;
    bool displaced;                /* as in Outline */
    int waypoints[MOST_WAYPOINTS]; /* the point at which each is passed */
    PathPoint points[MOST_PATH_POINTS];
} Path;

/* Metres and seconds. */
typedef struct {
    float speed;
    float turn_speed;   /* radians a second, in a bend */
    float acceleration; /* sideways in a bend, and along the way into and out of one */
} Agility;

/* Allocates nothing. If there is no way it returns false, and the path stays at the start. */
bool path_plan(Path *path, Obstacles *obstacles, const Journey *journey, const Agility *agility);

/* Where a walker who is at `point` should head, `ahead` metres on. `segment` is how far it has come, and only grows. */
PathPoint path_follow(const Path *path, int *segment, vec2s point, float ahead);

#endif
