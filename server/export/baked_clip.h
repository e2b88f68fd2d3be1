/* All that a game engine needs to play a performance by itself: each character's motion, the sound and the cues. */
#ifndef GESTUS_BAKED_CLIP_H
#define GESTUS_BAKED_CLIP_H

#include "server/audio/audio.h"
#include "server/avatars/avatars.h"
#include "server/export/cues.h"

enum { BAKED_MOST_CHARACTERS = 16 };

/* Set the first four members, and zero the rest. */
typedef struct {
    const MotionFormat *format;
    int fps;
    FaceSet face;
    Avatars *avatars; /* a character that wears one of these moves its own nodes; or NULL */

    LIST(MotionTrack) motions;
    Cues cues;
    SoundMixer mixer;
    bool is_loop;
    const char *fingerprint; /* for its JSON file, or NULL */
    Problem problem;         /* a limit that it has passed */
} BakedClip;

void baked_clip_message(BakedClip *clip, const Message *message);

/* Call after each step. False once the problem is set. */
bool baked_clip_frames(BakedClip *clip, const Scene *scene);

/* Writes the files whose paths start with `stem`, in a folder that exists. If one fails, none is left. */
bool baked_clip_save(BakedClip *clip, const char *stem, double seconds, Problem *problem);
void baked_clip_free(BakedClip *clip);

#endif
