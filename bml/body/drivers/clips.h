/* Recorded motion: played as an act, with its time warped onto the sync points, or looped as the base. */
#ifndef GESTUS_BODY_DRIVERS_CLIPS_H
#define GESTUS_BODY_DRIVERS_CLIPS_H

#include "bml/body/pipeline/inputs.h"

enum { CLIP_PLAYBACKS = 4, BASE_PLAYBACKS = 3 };

/* Where a clip has its hips over the floor, and which way they face. */
typedef struct {
    vec3s at;
    float yaw;
} Footing;

typedef struct {
    const Clip *clip;
    BodyAct *act; /* NULL once it is only fading out */
    ClipJoints joints;
    Fade weight, stance; /* of the upper body, and of the hips and legs, which need time to step */
    float amount;
    Limiter time;
    bool travels;
    Footing first, last;
} ClipPlayback;

typedef struct {
    const Clip *clip;
    Fade weight;
} BasePlayback;

/* Zeroed is none. */
typedef struct {
    BasePlayback base_playbacks[BASE_PLAYBACKS]; /* oldest first */
    const Clip *base_clip;
    ClipPlayback playbacks[CLIP_PLAYBACKS]; /* oldest first */
    int playback_count;
} Clips;

/* Returns whether any plays. Their poses are laid once the other drivers have settled where the body stands. */
bool clips_step(Clips *clips, const Inputs *in, RootMotion *motion);
void clips_lay(const Clips *clips, const Inputs *in, PoseLayer *base, PoseLayer *over);
void clips_set_base(Clips *clips, const Clip *clip);
void clips_free(Clips *clips);

/* Its acts: see planning.c and playing.c. */
BodyAct *clips_prepare(const ClipRequest *request);
Needs clips_plan(const BodyAct *act);
void clips_let_go(Clips *clips, const BodyAct *act);

#endif
