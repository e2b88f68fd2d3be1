/* Feet stay planted until they are out of place, and then step. */
#ifndef GESTUS_BODY_DRIVERS_FEET_H
#define GESTUS_BODY_DRIVERS_FEET_H

#include "bml/body/pipeline/inputs.h"

typedef struct {
    vec3s at, from, to; /* on the floor, under the ankle */
    float yaw, from_yaw, to_yaw;
    float progress, seconds; /* of a step; 1 when planted */
    float height, lift;
    Spring goal_x, goal_z, goal_yaw; /* its place in the stance */
} Foot;

typedef struct Course Course;

typedef struct {
    Course *course; /* NULL until it has a walk */
    Spring speed_x, speed_z, yaw;
    Foot feet[SIDE_COUNT];
    Side last_step;
    bool was_unasked;
} Walk;

void feet_plant(Walk *walk, const Inputs *in, WalkLayer *layer);
void feet_step(Walk *walk, const Inputs *in, WalkLayer *layer);
void feet_place_ankles(Walk *walk, const Inputs *in, WalkLayer *layer);

#endif
