/* Files that clients have sent, held in memory up to a limit, and who uses each. Any thread. */
#ifndef GESTUS_SERVER_UPLOADS_UPLOADS_H
#define GESTUS_SERVER_UPLOADS_UPLOADS_H

#include "server/avatars/avatars.h"

typedef struct Uploads Uploads;

/* The pointers are only compared, and handed to an Eviction. */
typedef struct {
    void *scene;
    uint64_t character;  /* a hash of its name; 0 for the scene as a whole */
    const void *pending; /* the request that brought the file, until its scene has acted on it; else NULL */
} UploadUser;

/* Chooses the files that make room. Both functions run under the lock. */
typedef struct {
    /* What the user would lose with its file; INFINITY keeps the file. A file costs as much as its dearest user, and 0
     * without one. The cheapest goes first, and of equals the least recently used. */
    double (*cost)(const UploadUser *user, void *context);
    void (*evicted)(const UploadUser *user, void *context); /* may be NULL */
    void *context;
} Eviction;

/* An avatar or, if that is NULL, a sound file. The store retains the one and copies the other. */
typedef struct {
    const char *name;
    AvatarFile *avatar;
    const Text *sound;
    UploadUser user;
} Upload;

/* Each file counts for at least `least_bytes`, and there are at most `most_files`. */
Uploads *uploads_create(size_t least_bytes, size_t most_files);
void uploads_free(Uploads *uploads);

/* False, with nothing evicted, if there is no room. A file that is already held only gains the user. */
bool uploads_add(Uploads *uploads, const Upload *upload, size_t most_bytes, const Eviction *eviction);

/* Retained, or NULL. */
AvatarFile *uploads_find_avatar(Uploads *uploads, const char *name);

/* Appends the file. False if there is none. */
bool uploads_read_sound(Uploads *uploads, const char *name, Text *file);

/* Notes a user of the file, if it is held. */
void uploads_use(Uploads *uploads, const char *name, UploadUser user);

/* As uploads_use, and the user gives up every other file. `name` may be NULL. */
void uploads_use_only(Uploads *uploads, const char *name, UploadUser user);

void uploads_forget_scene(Uploads *uploads, const void *scene);

/* What the files that the scene uses count for together. */
size_t uploads_bytes_of_scene(Uploads *uploads, const void *scene);

#endif
