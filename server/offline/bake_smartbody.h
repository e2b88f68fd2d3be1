/* SmartBody keeps a recorded line's timings in a .bml file beside it, which is no block. */
#ifndef GESTUS_SERVER_OFFLINE_BAKE_SMARTBODY_H
#define GESTUS_SERVER_OFFLINE_BAKE_SMARTBODY_H

#include "bml/base/base.h"

bool smartbody_has_timings(const char *path);
bool smartbody_timings_are_whole(const char *path, Problem *problem);

#endif
