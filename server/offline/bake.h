/* Private to `gestus bake`: which files become clips. */
#ifndef GESTUS_SERVER_OFFLINE_BAKE_H
#define GESTUS_SERVER_OFFLINE_BAKE_H

#include "server/offline/bake_clip.h"

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(BakeSource) list; /* by name */
    size_t unreadable;     /* files and folders, each of which has been named on stderr */
} BakeSources;

/* Looks in the files and folders, but not in `out`. False, once it has said why, if there are too many. */
bool bake_sources_find(BakeSources *sources, const NameList *paths, const char *out);
void bake_sources_free(BakeSources *sources);

#endif
