/* The pose that a renderer streams: steps at any rate go in, and a glide comes out. */
#ifndef GESTUS_BODY_DRIVERS_BASE_H
#define GESTUS_BODY_DRIVERS_BASE_H

#include "bml/body/pipeline/inputs.h"

/* A streamed rotation, or the root, on its way from steps to a glide. */
typedef struct {
    vec4s given, lead, middle, value;
    double heard;
    float ticks_left; /* in which the lead reaches what was given */
    bool live;
    Fade weight;
} BaseChannel;

enum { BASE_ROOT = JOINT_COUNT, BASE_CHANNELS };

/* Zeroed is none. */
typedef struct {
    BaseChannel channels[BASE_CHANNELS];
    bool streaming;
} StreamedBase;

void base_hear(StreamedBase *stream, const Inputs *in, const BasePose *base, double now);

/* Smooths it. `motion` brings the body to where it stands. */
void base_step(StreamedBase *stream, const Inputs *in, RootMotion *motion);
void base_lay(const StreamedBase *stream, const Inputs *in, PoseLayer *layer);
bool base_has_root(const StreamedBase *stream);

#endif
