/* The baking of one source into a clip, and the gathering of clips into the avatars that they were made for. */
#ifndef GESTUS_SERVER_OFFLINE_BAKE_CLIP_H
#define GESTUS_SERVER_OFFLINE_BAKE_CLIP_H

#include "server/export/motion_track.h"
#include "server/offline/bake_load.h"

typedef struct {
    const char *out;
    const MotionFormat *format;
    int fps;
    FaceSet face;
    bool strict;
    bool humanoid; /* a GLB has VRM's bones even if the character wears an avatar */
} BakeOptions;

/* Plays the source, and writes its files; the JSON file comes last. False once `messages` has the cause. It shares
 * nothing but the settings with a call on another Offline. */
bool bake_clip(const BakeOptions *options, const BakeSource *source, Offline *offline, FILE *messages);

/* Writes each avatar that the sources' clips move, with those clips in it, and prints its path if it changed. The clips
 * are read from their files. False once it has said why. */
bool bake_gather(const BakeOptions *options, const Settings *settings, const BakeSource *sources, size_t count);

/* The avatars whose own nodes the clips move; NULL if these options want none. */
Avatars *bake_avatars(const BakeOptions *options, const Settings *settings);

/* The name of a loop's clip. `character` is NULL unless there are several. */
const char *bake_loop_name(Arena *arena, SourceKind kind, const char *character);

#endif
