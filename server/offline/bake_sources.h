/* Private to `gestus bake`: the clips that a run is to make, and the files that they come from. */
#ifndef GESTUS_SERVER_OFFLINE_BAKE_SOURCES_H
#define GESTUS_SERVER_OFFLINE_BAKE_SOURCES_H

#include "server/offline/bake_clip.h"

enum { MOST_SOURCES = 100000 };

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(BakeSource) list;
    NameList tables;   /* the string tables among the operands, which bake_tables_read turns into sources */
    size_t unreadable; /* files, folders and rows, each of which has been named on stderr */
    bool warned;
} BakeSources;

/* Looks in the files and folders, but not in `out`. With `only_tables`, each file that is named is one. */
void bake_sources_find(BakeSources *sources, const NameList *paths, const char *out, bool only_tables);

/* Adds the sound files of a folder, at any depth. */
void bake_sources_find_sounds(BakeSources *sources, const char *folder, const char *out);

/* Adds idle and listening loops for each speaker, since each has habits of its own. */
void bake_sources_add_loops(BakeSources *sources);

/* Puts them in the order of their names, and marks duplicates. False, once it has said why, if there are too many. */
bool bake_sources_sort(BakeSources *sources);
void bake_sources_free(BakeSources *sources);

#endif
