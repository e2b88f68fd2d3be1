/* The shapes that an arm stays out of, in the frame of the upper chest as that arm sees it. */
#ifndef GESTUS_BODY_ANATOMY_COLLIDERS_H
#define GESTUS_BODY_ANATOMY_COLLIDERS_H

#include "bml/body/anatomy/arm.h"

typedef enum { COLLIDER_BOX, COLLIDER_CAPSULE, COLLIDER_PLANE } ColliderShape;

/* Something that an arm must stay out of. */
typedef struct {
    ColliderShape shape;
    bool stops_elbow; /* the others stop the arm only from the forearm on */
    bool gives_way;   /* it is the other arm, which takes its share of a correction */
    bool turned;      /* a box's `rotation` counts */
    float radius;     /* of a capsule, or of a box's edges */
    union {
        struct {
            versors rotation;
            vec3s centre, core;
        } box;
        struct {
            vec3s from, to;
            vec3s flat; /* if it gives way: the way in which it is flattened, times the root of how far */
        } capsule;
        struct {
            vec3s point, normal;
        } plane;
    };
} Collider;

enum { COLLIDER_GROUPS = 3, MOST_COLLIDERS = COLLIDER_GROUPS * LANES };

typedef struct {
    int count;
    bool of_props;     /* they are not the body's own, which are listed below */
    float touch, meet; /* 0 keeps a margin, and 1 lets an arm come right up to the body, or to the other arm */
    float steps;       /* since the last check */
    Lanes boldness[COLLIDER_GROUPS]; /* the share of its braking that an arm counts on near each */
    Points moved[COLLIDER_GROUPS];   /* in that time */
    Collider items[MOST_COLLIDERS];
} Colliders;

/* Each list starts with these. The lap fills the gap between the thighs, where a hand would be pinched. */
enum { RIBS, PELVIS, SKULL, THIGH, OTHER_THIGH, LAP, FLOOR, BODY_COLLIDERS };

/* The ribs, pelvis, skull and one thigh, for hips and a skull's centre that are given. */
void colliders_of_trunk(const Figure *figure, Placement hips, vec3s skull, vec3s hip, vec3s knee, Colliders *colliders);

/* The same for a body that stands straight. */
void colliders_upright(const Figure *figure, float touch, Colliders *colliders);

static inline void collider_set_capsule(Collider *collider, vec3s from, vec3s to, float radius)
{
    collider->shape = COLLIDER_CAPSULE;
    collider->stops_elbow = collider->gives_way = collider->turned = false;
    collider->radius = radius;
    collider->capsule.from = from;
    collider->capsule.to = to;
}

/* The other arm's forearm, palm and fingers, after the body's own. `before` is its probes at the last check. */
enum { ARM_COLLIDERS = 3 };
_Static_assert(BODY_COLLIDERS + ARM_COLLIDERS <= MOST_COLLIDERS, "one list holds both");
void colliders_add_arm(Colliders *colliders, const Figure *figure, const Probes *probes, const Probes *before);

/* Turns the body's own from what one arm sees to what the other does. */
void colliders_mirror(Colliders *colliders);

#endif
