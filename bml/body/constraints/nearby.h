/* The props that are near a body's hands, as colliders. */
#ifndef GESTUS_BODY_CONSTRAINTS_NEARBY_H
#define GESTUS_BODY_CONSTRAINTS_NEARBY_H

#include "bml/body/anatomy/colliders.h"
#include "bml/body/pipeline/inputs.h"

enum { MOST_NEARBY = 24 };

/* Read only in a scene that has props. */
typedef struct {
    uint64_t version; /* of the props, */
    vec3s centre;     /* and the place of the chest, that the list was made for */
    int count;
    const Prop *props[MOST_NEARBY];
    Placement chest, chest_before;
    const Prop *spared[SIDE_COUNT]; /* what each hand holds or is bound for; only compared */
    const Prop *held[SIDE_COUNT];
    float slack[SIDE_COUNT]; /* metres by which props are smaller for it */
} Nearby;

/* Once in each step in which the arms are kept clear. */
void nearby_update(Nearby *nearby, const Inputs *in);

/* Returns whether there are any for an arm with these probes. */
bool nearby_colliders(const Nearby *nearby, const Inputs *in, Side side, const Probes *probes, Colliders *colliders);

/* The way up, as that arm sees it. */
static inline vec3s nearby_up(const Nearby *nearby, Side side)
{
    return point_on(side, rotation_apply(rotation_inverse(nearby->chest.rotation), xyz(0, 1, 0)));
}

/* Whether a hand that is `meant` to be over one of those colliders is held back below its top, as at a table's edge. */
bool nearby_catches(const Figure *figure, vec3s up, const Colliders *colliders, const Probes *meant,
                    const Probes *probes);

#endif
