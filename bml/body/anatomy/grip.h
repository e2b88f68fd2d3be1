/* How a hand lies on a prop. A palm is a placement: the middle of the palm's skin, with the rotation of the hand. */
#ifndef GESTUS_BODY_ANATOMY_GRIP_H
#define GESTUS_BODY_ANATOMY_GRIP_H

#include "bml/body/anatomy/arm.h"
#include "bml/props/prop.h"

/* From the hand's joint. */
vec3s palm_offset(const Figure *figure, Side side);

/* The palm that faces `normal`, with its fingers as near to `fingers` as that allows. */
Placement palm_at(Side side, vec3s place, vec3s normal, vec3s fingers);

static inline vec3s palm_normal(Placement palm)
{
    return rotation_apply(palm.rotation, xyz(0, -1, 0));
}

static inline vec3s palm_fingers(Side side, Placement palm)
{
    return rotation_apply(palm.rotation, xyz(outwards(side), 0, 0));
}

/* The hands that it takes to lift it: 1 or 2, or 0 if it is too large. `at_a_pinch` is when one would have to do. */
int grip_hands_needed(const Figure *figure, const Prop *prop, bool at_a_pinch);

/* The palm that takes hold of it, in its own frame, for an arm that comes from `shoulder` in the scene. With
 * `both_hands` that is the middle between the shoulders. `shared` leaves room for a hand from the other side. */
Placement grip_choose(const Figure *figure, const Prop *prop, Side side, vec3s shoulder, bool both_hands, bool shared);

/* The shape of a hand that lies on something. */
extern const float GRIP_FLAT[SHAPE_SIZE];

/* Closes each finger until it meets the prop, or if it is `standing`, what it stands on. `palm` is in its frame. */
void grip_close(const Figure *figure, const Prop *prop, Side side, Placement palm, bool standing, float *shape);

/* The shape in which a hand comes to close so. */
void grip_open(const float *closed, float *shape);

#endif
