/* An avatar's whole file, with clips added to its animations. One clip at a time is in memory. */
#ifndef GESTUS_SERVER_EXPORT_AVATAR_PACK_H
#define GESTUS_SERVER_EXPORT_AVATAR_PACK_H

#include "server/avatars/avatars.h"

#include <stdio.h>

typedef struct {
    const char *path; /* of a file that avatar_clip_write made for this avatar */
    const char *name; /* of its animation, which replaces any of that name in the avatar */
} PackedClip;

/* `file` must be able to seek. `count` is not 0. */
bool avatar_pack_write(const AvatarFile *avatar, const PackedClip *clips, size_t count, FILE *file, Problem *problem);

#endif
