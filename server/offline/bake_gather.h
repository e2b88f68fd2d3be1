/* Private to `gestus bake`: gathers the clips into the avatars that they were made for. */
#ifndef GESTUS_SERVER_OFFLINE_BAKE_GATHER_H
#define GESTUS_SERVER_OFFLINE_BAKE_GATHER_H

#include "server/offline/bake_clip.h"

/* Writes each avatar that the sources' clips move, with those clips in it, and prints its path if it changed. The clips
 * are read from their files. False once it has said why. */
bool bake_gather(const BakeOptions *options, const Settings *settings, const BakeSource *sources, size_t count);

#endif
