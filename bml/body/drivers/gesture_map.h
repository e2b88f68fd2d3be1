/* Looks a request up in the gesture map, and settles the manner in which it is played. */
#ifndef GESTUS_BODY_DRIVERS_GESTURE_MAP_H
#define GESTUS_BODY_DRIVERS_GESTURE_MAP_H

#include "bml/body/pipeline/forecast.h"

/* The line of the gesture map to play, or the clip that it names; NULL if there is none. */
const Mapping *gesturing_look_up(const Inputs *in, const GestureRequest *request);
const char *gesturing_clip(const Inputs *in, const GestureRequest *request);

/* Says why there is nothing to play for a request. */
void gesturing_explain_absence(const BodyConfig *config, const GestureRequest *request, Problem *problem);

/* Tells the request's `doubt` of a style or emotion that means nothing. `mapping` may be NULL. */
void gesturing_check_names(const BodyConfig *config, const GestureRequest *request, const Mapping *mapping);

/* Its style, emotion and speed together. */
GestureStyle gesturing_style(const BodyConfig *config, const GestureRequest *request);
GestureOptions gesturing_options(const BodyConfig *config, const GestureRequest *request, const GestureStyle *style);

#endif
