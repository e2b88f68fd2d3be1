/* Where a body is on the floor, and where it is asked to go. Part of body.h. */
#ifndef GESTUS_BODY_WHEREABOUTS_H
#define GESTUS_BODY_WHEREABOUTS_H

#include "bml/props/prop.h"

/* A point in the scene. `moving`, if set, is read at every step and outlives the body. */
typedef struct {
    const float *moving;
    vec3 fixed;
    void *owner; /* the caller's, of `moving` */
} Aim;

enum { MOST_WAYPOINTS = 16 };

/* With none given, it ends facing a target that it stops short of, and otherwise the way that it came. */
typedef enum { FACING_ANY, FACING_YAW, FACING_POINT } Facing;

/* Sync points: start, end. Metres and seconds. */
typedef struct {
    Aim target;
    bool person; /* it keeps its personal space, unless there is a `short_by` */
    bool run;
    float speed;    /* 0 for the config's */
    float short_by; /* it stops this far from the target, or as near to that as there is room to stand */
    Facing facing;
    float yaw; /* degrees */
    Aim faced;
    int via_count;
    Aim via[MOST_WAYPOINTS];
    float unless_within; /* it stays as it is, seated or not, if the target is this near to its hips */
    PropRef seat;        /* if there is one, it goes to where it can sit down on that, and the target is not used */
} WalkRequest;

/* The floor that a body takes up: all within `radius` of the line from its feet to its back. */
typedef struct {
    vec3s feet, back;
    float radius, height;
    bool walks;
    const Prop *seat;    /* that it is on; or NULL */
    const float *target; /* the point by which others aim at it */
} Footprint;

/* The others in a scene. `read` returns false past the last, and gives the asker itself no radius. */
typedef struct {
    bool (*read)(const void *context, size_t index, Footprint *footprint);
    const void *context;
} Neighbours;

#endif
