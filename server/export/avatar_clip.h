/* A GLB clip on an avatar's own nodes and morphs. It has the avatar's nodes and skins under the same indices, and a
 * placeholder for each mesh, so that importers build the same tree from both. The animation's accessors come first,
 * and fill the first bufferView; asset.extras.avatar is the avatar's id. */
#ifndef GESTUS_SERVER_EXPORT_AVATAR_CLIP_H
#define GESTUS_SERVER_EXPORT_AVATAR_CLIP_H

#include "server/avatars/avatars.h"
#include "server/export/motion_track.h"

/* `motion` has a frame, and the face set arkit. Its character wears `avatar`, whose reference is taken. */
bool avatar_clip_write(const MotionTrack *motion, AvatarFile *avatar, FILE *file, Problem *problem);

#endif
