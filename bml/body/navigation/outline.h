/* A walk as straight lines: where it can end, and the corners on the way there. */
#ifndef GESTUS_BODY_NAVIGATION_OUTLINE_H
#define GESTUS_BODY_NAVIGATION_OUTLINE_H

#include "bml/body/navigation/obstacles.h"
#include "bml/body/whereabouts.h"

enum { MOST_CORNERS = 80 };

typedef struct {
    vec2s from, target;
    vec2s waypoints[MOST_WAYPOINTS];
    int waypoint_count;
    float short_by;  /* it stops this far from the target, or as near as it can stand */
    float clearance; /* that it keeps from obstacles wherever there is room */
    bool squeezes;   /* it ends on the target however little room there is, as before a chair at a table */
} Journey;

typedef struct {
    vec2s at;
    int waypoint; /* its number from 1, if it is one */
} Corner;

/* The first corner is the start, and the last the end. */
typedef struct {
    int count;
    Corner corners[MOST_CORNERS];
    bool displaced; /* something stands on the target, and so it ends beside that */
} Outline;

/* False if there is no way. Obstacles that the start is inside are taken out of the list, so that it can leave them. */
bool outline_find(Outline *outline, Obstacles *obstacles, const Journey *journey);

#endif
