/* What a clip is made from, and the input that plays it. */
#ifndef GESTUS_SERVER_OFFLINE_BAKE_LOAD_H
#define GESTUS_SERVER_OFFLINE_BAKE_LOAD_H

#include "server/offline/offline.h"

typedef enum { SOURCE_BLOCKS, SOURCE_SOUND, SOURCE_TEXT, SOURCE_IDLE, SOURCE_LISTENING } SourceKind;

typedef struct {
    SourceKind kind;
    const char *path;      /* NULL for a loop, and for a line that is only text in a table */
    const char *stem;      /* the path without its extension */
    const char *name;      /* of its clip, with any subfolders */
    const char *duplicate; /* another file that has this name already, or NULL */
    const char *text;      /* from a table, in place of any file's; or NULL */
    const char *character; /* who speaks it, or NULL for the default */
    const char *language;  /* of its text, as in pt-BR; or NULL */
    const char *file;      /* with `line`, where messages point; NULL for `path` */
    int line;
} BakeSource;

/* The file of this stem with one of the NULL-terminated extensions, in lower or upper case; or NULL. */
const char *bake_sibling(Arena *arena, const char *stem, const char *const *extensions);

/* False if it cannot be read. */
bool bake_file_holds(const char *path, const char *wanted);

/* SmartBody keeps a recorded line's timings in a .bml file beside it, which is no block. */
bool bake_is_smartbody_timings(const char *path);

/* The file to name in a message. */
const char *bake_source_file(const BakeSource *source);

/* Fills the empty script. False once it has said which file is broken. */
bool bake_source_load(const BakeSource *source, Offline *offline, FILE *messages);

#endif
