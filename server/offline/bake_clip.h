/* Private to `gestus bake`: the baking of one source into a clip. */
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
bool bake_clip(const BakeOptions *options, const BakeSource *source, const char *fingerprint, Offline *offline,
               FILE *messages);

/* The avatars whose own nodes the clips move; NULL if these options want none. */
Avatars *bake_avatars(const BakeOptions *options, const Settings *settings);

#endif
