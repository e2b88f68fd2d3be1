/* Private to `gestus bake`: no clip may take the place of an input. */
#ifndef GESTUS_SERVER_OFFLINE_BAKE_OUTPUTS_H
#define GESTUS_SERVER_OFFLINE_BAKE_OUTPUTS_H

#include "server/offline/bake_sources.h"

/* The sources are sorted, and `avatars` are the names of the files that the characters wear. False once it has said
 * why. */
bool bake_outputs_are_allowed(const BakeOptions *bake, const BakeSources *sources, const NameList *avatars,
                              const Offline *offline, const Arguments *arguments);

#endif
