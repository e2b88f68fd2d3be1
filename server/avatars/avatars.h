/* Avatars' files. The engine reads none, so each is analysed here, and its description takes its place in the config or
 * in a `set`. The bytes are kept for renderers, who ask for them by their hash and never by a path. */
#ifndef GESTUS_SERVER_AVATARS_AVATARS_H
#define GESTUS_SERVER_AVATARS_AVATARS_H

#include "bml/assets/avatar/avatar.h"

#include <stdatomic.h>

/* Immutable and counted. */
typedef struct AvatarFile {
    atomic_int references;
    const char *bytes;
    size_t length;
    char id[AVATAR_ID_LENGTH + 1];
    cJSON *description; /* NULL for a prop's model */
    Text storage;
} AvatarFile;

/* `path` is an avatar, or a map that names one. NULL, with the problem set, if it cannot be used. */
AvatarFile *avatar_file_read(const char *path, Problem *problem);

/* A map that names its avatar, relative to the file at `beside`. The problem is the map's. */
AvatarFile *avatar_file_of_map(const JsonAt *map, const char *beside);

/* A prop's GLB, which is kept and served as an avatar's file is. */
AvatarFile *avatar_file_of_model(const char *path, Problem *problem);

/* Takes the body of an upload, which is an avatar's file, perhaps after a map. */
AvatarFile *avatar_file_of_upload(Text *body, Problem *problem);

/* Both accept NULL. */
AvatarFile *avatar_file_retain(AvatarFile *file);
void avatar_file_release(AvatarFile *file);

/* Whether `gestus check` should take the file for an avatar or a map. */
bool path_is_avatar(const char *path);

/* Appends the command that has a character wear it. */
void avatar_put_command(const AvatarFile *file, Text *command);

/* ---- The files of a server's settings. Any thread. ---- */

typedef struct Avatars Avatars;

/* Replaces each `avatar` of `user` that names a file by its description. `given` is that of --avatar, or NULL; it
 * replaces the top-level one. Each prop's `model` that names a file gets the path at which it is served. Free the
 * result even if the problem is set. */
Avatars *avatars_embed(cJSON *user, const char *config_path, AvatarFile *given, Problem *problem);

/* It and the next accept NULL, which holds no file. */
void avatars_free(Avatars *avatars);

/* Retained, or NULL. */
AvatarFile *avatars_find(Avatars *avatars, const char *id);

/* The same, by the `model` of a prop. */
AvatarFile *avatars_find_model(Avatars *avatars, const char *model);

#endif
