/* One hand on its way to a prop, on it, and carrying it. All of it lies over the arm that the gesture driver gives. */
#ifndef GESTUS_BODY_DRIVERS_REACH_HAND_H
#define GESTUS_BODY_DRIVERS_REACH_HAND_H

#include "bml/body/drivers/reach_place.h"

typedef struct {
    ReachAct *task; /* or NULL */
    const double *times;
    bool has_risen, has_extended; /* it has begun those parts of its task */
    PropRef held, spared;         /* spared: what it may come right up to */
    bool shares;                  /* the other hand holds the same prop */

    /* Shares, from 0 to 1: of the arm, of the way out to the goal, of the bend, of the grip, and of the carry. */
    Fade taken, out, bent, closed, carries;
    float turn;       /* that it asks of the feet */
    float slack;      /* metres by which it may brush into props, since it cannot get there otherwise */
    float retraction; /* seconds */

    Placement wanted; /* the palm's goal, in the scene */
    Placement joint;  /* the hand's, in the scene, after the last step */

    /* The goal, smoothed; and from there to where the hand comes from. Both are in the frame of the ground. */
    Springs goal, way;
    versors rotation;
    float ledge; /* the height of a table or shelf under the goal, whose edge it has to clear; or -INFINITY */
    float high;  /* 1 if that is so far up that the hand has to rise first */
    Springs bend;
    Spring carrying_swing, reaching_swing; /* of the elbow */
    Spring lift;                           /* of what it carries, over a table */

    Placement on_prop; /* the palm, in the frame of its prop */
    float open[SHAPE_SIZE];
    float standing[SHAPE_SIZE], free[SHAPE_SIZE]; /* the closed hand, on a surface and off it */
} ReachingHand;

/* Chooses how it lies on a prop, or with no prop, flat. */
void reach_hand_grip(ReachingHand *hand, const Figure *figure, Side side, const Prop *prop, Placement on_prop);

/* Where its prop is, upright about `centre`, when the fingers head along `yaw`. */
Placement reach_hand_prop_at(const ReachingHand *hand, Side side, vec3s centre, float yaw);

static inline Placement reach_hand_palm_on(const ReachingHand *hand, Placement prop)
{
    return placement_child(prop, hand->on_prop.position, hand->on_prop.rotation);
}

/* With a task, `wanted` is set and `bend` is what that needs. */
void reach_hand_step(ReachingHand *hand, const Inputs *in, Side side, Placement ground, Lanes bend);

/* Once the trunk is placed. */
void reach_hand_pose(ReachingHand *hand, const Inputs *in, Side side, Key *key);

#endif
