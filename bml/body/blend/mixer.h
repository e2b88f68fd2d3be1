/* Lays the body's overlay on its base. A body that has no base and plays no clip skips all this.
 *
 * From the bottom: the body at rest, a base clip, a streamed base, postures and walks, clips, then gestures and looks.
 * Ambient motion adds to whatever comes of them. */
#ifndef GESTUS_BODY_BLEND_MIXER_H
#define GESTUS_BODY_BLEND_MIXER_H

#include "bml/body/blend/overlay.h"

typedef struct {
    PoseLayer base, clips;
    Overlay overlay;
    Pose under;            /* as it would be with no gesture, look or ambient motion */
    Placement under_chest; /* in the scene */
    versors eyes_seen;     /* the animation's left or right eye, when it last moved */
    bool has_eyes;
} Mixer;

/* How far any animation has the joint. */
static inline float mixer_weight(const Mixer *mixer, int joint)
{
    return 1 - (1 - mixer->base.weights[joint]) * (1 - mixer->clips.weights[joint]);
}

/* The trunk and legs go first, so that eyes and arms aim from where those really are. */
void mixer_trunk(Mixer *mixer, const Posing *posing, const Inputs *in, Placed *placed, Pose *pose);
void mixer_limbs(Mixer *mixer, const Posing *posing, const Inputs *in, Pose *pose, BodyEyes *eyes);

/* These tell the drivers what the animation does with the eyes and, once the trunk is mixed, with the head. */
void mixer_watch_eyes(Mixer *mixer, const Inputs *in, AnimationLayer *layer);
void mixer_measure(Mixer *mixer, const Inputs *in, AnimationLayer *layer);

#endif
