/* What planning.c may know of a body, and do to it. */
#ifndef GESTUS_BODY_PRESENT_H
#define GESTUS_BODY_PRESENT_H

#include "bml/body/pipeline/forecast.h"

const Inputs *body_inputs(const Body *body);

/* Fills in a forecast of the body as it is now, and returns it. */
Forecast *body_present(const Body *body, Forecast *forecast);

/* Allocates what acts of this kind need and most bodies never do, so that no step has to. */
void body_make_room(Body *body, ActKind kind);

#endif
