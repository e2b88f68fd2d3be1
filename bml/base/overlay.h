/* A JSON document that borrows all that a patch leaves alone, so that its reader can borrow what it made of that. */
#ifndef GESTUS_OVERLAY_H
#define GESTUS_OVERLAY_H

#include "bml/base/base.h"

/* An object equal to `base`, which must outlive it. Merging `patch` into it, or deleting its own members, leaves `base`
 * as it is. Free it with cJSON_Delete. */
cJSON *overlay_create(const cJSON *base, const cJSON *patch);

/* Whether this place, or one that holds it, is still the base's. */
bool overlay_borrows(const JsonAt *at);

#endif
