/* Private to `gestus bake`: which files become clips, and what each plays. */
#ifndef GESTUS_SERVER_OFFLINE_BAKE_H
#define GESTUS_SERVER_OFFLINE_BAKE_H

#include "server/offline/offline.h"

typedef enum { SOURCE_BLOCKS, SOURCE_SOUND, SOURCE_TEXT } SourceKind;

typedef struct {
    SourceKind kind;
    const char *path;
    const char *stem;      /* the path without its extension */
    const char *name;      /* of its clip: the stem, from the folder that was given */
    const char *duplicate; /* another file that has this name already, or NULL */
} BakeSource;

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(BakeSource) list; /* by name */
    size_t unreadable;     /* files and folders, each of which has been named on stderr */
} BakeSources;

/* Looks in the files and folders, but not in `out`. False, once it has said why, if there are too many. */
bool bake_sources_find(BakeSources *sources, const NameList *paths, const char *out);
void bake_sources_free(BakeSources *sources);

/* The file of this stem with one of the NULL-terminated extensions, in lower or upper case; or NULL. */
const char *bake_sibling(Arena *arena, const char *stem, const char *const *extensions);

/* Adds all that the source will read to the read files. */
void bake_source_add_read_files(const BakeSource *source, const Offline *offline);

/* Fills the empty script. False once it has named the file that is broken. */
bool bake_source_load(const BakeSource *source, Offline *offline);

#endif
