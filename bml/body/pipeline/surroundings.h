/* The props and people round a body, as obstacles. */
#ifndef GESTUS_BODY_PIPELINE_SURROUNDINGS_H
#define GESTUS_BODY_PIPELINE_SURROUNDINGS_H

#include "bml/body/navigation/obstacles.h"
#include "bml/body/pipeline/inputs.h"

/* Metres that a walking body keeps between its middle and anything else. */
float surroundings_clearance(const Inputs *in);

/* Starts the list with the props that a body which stands at `near` would bump into, but for one, which may be NULL. */
void surroundings_list_props(const Inputs *in, vec3s near, const Prop *ignored, Obstacles *obstacles);

/* Adds the people who are not walking, but for the one whose target is `ignored` and the one who is on `seat`; either
 * may be NULL. Returns how many it looked at. */
size_t surroundings_add_people(const Inputs *in, vec3s near, const float *ignored, const Prop *seat,
                               Obstacles *obstacles);

bool surroundings_seat_is_taken(const Inputs *in, const Prop *seat);
Footprint surroundings_own_footprint(const Inputs *in);

#endif
