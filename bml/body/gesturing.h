/* Which gesture a request gets, and in what manner. */
#ifndef GESTUS_BODY_GESTURING_H
#define GESTUS_BODY_GESTURING_H

#include "bml/body/state.h"

/* ---- gesturing_read.c ---- */

/* Reads the styles, the gesture map and the settings, which name entries of the other libraries. */
bool gesturing_read(BodyConfig *config, const BodyConfig *lender, const JsonAt *root);

/* ---- gesturing.c ---- */

/* The line of the gesture map to play; NULL if none suits. */
const Mapping *gesturing_look_up(const Body *body, const GestureRequest *request);

/* Says why there is nothing to play for a request. */
void gesturing_explain_absence(const BodyConfig *config, const GestureRequest *request, Problem *problem);

/* Tells the request's `doubt` of a style or emotion that means nothing. `mapping` may be NULL. */
void gesturing_check_names(const BodyConfig *config, const GestureRequest *request, const Mapping *mapping);

/* Its style, emotion and speed together. */
GestureStyle gesturing_style(const BodyConfig *config, const GestureRequest *request);
Rendition gesturing_rendition(const BodyConfig *config, const GestureRequest *request, const GestureStyle *style);

/* ---- hold_noise.c ---- */

/* Sets the bits of each arm's channels that move a joint, by our name for it or SmartBody's. `problem` may be NULL. */
bool hold_noise_select(const char *joint, unsigned *channels, Problem *problem);
void hold_noise_step(Body *body, Side side);
void hold_noise_add(const Arm *arm, Key *key);

#endif
