/* Sitting on a prop, and at a table. */
#ifndef GESTUS_BODY_PIPELINE_SEAT_H
#define GESTUS_BODY_PIPELINE_SEAT_H

#include "bml/body/pipeline/inputs.h"

/* False, with the problem set, if the stance is not a seated one or the prop cannot be sat on. */
bool seat_suits(const Attitude *stance, const Prop *seat, Problem *problem);

/* Where a body that comes from `from` stands to sit down: before the seat, or beside it if a table is in the way. */
vec3s seat_standing_place(const Inputs *in, const Prop *seat, vec3s from);

/* Whether a body that stands there can be on it. */
bool seat_is_at(const Inputs *in, PropRef seat, vec3s position, float heading);

/* Fits a mix as it is written to a body that stands there: its hips to its seat, and its hands to a table. One whose
 * seat is not there stands. */
void seat_fit(const Inputs *in, PostureMix *mix, vec3s position, float heading);

#endif
