/* Private: speech as a run of spectral features, in which two speakers who say the same thing look alike. */
#ifndef GESTUS_SPEECH_ALIGN_FEATURES_H
#define GESTUS_SPEECH_ALIGN_FEATURES_H

#include "bml/speech/speech.h"

enum { BANDS = 26, CEPSTRA = 12, FEATURE_SIZE = 2 * CEPSTRA };

/* Cepstra, then their slopes. */
typedef struct {
    float values[FEATURE_SIZE];
} Feature;

/* Frame k covers the time from k to k + 1 hops. */
typedef struct {
    float (*power)[BANDS]; /* 1 is the band's mean in speech */
    bool *loud;
    size_t count, loud_count;
    float noise[BANDS];
} Spectrum;

static inline size_t spectrum_length(const Utterance *audio, double hop)
{
    return (size_t)(utterance_seconds(audio) / hop) + 1;
}

/* `top` is the highest frequency to look at. Frames that are `unspoken` (which may be NULL) never count as loud. */
Spectrum spectrum_measure(const Utterance *audio, double hop, float top, const bool *unspoken);
void spectrum_free(Spectrum *spectrum);

/* One feature a frame, and then that of silence, with the sound moved up by `shift` bands and `noise` (or NULL) mixed
 * in. Free them. */
Feature *spectrum_features(const Spectrum *spectrum, float shift, const float *noise);

/* Maps `features` by the linear transform that best takes features[pairs[k]] to targets[k], which moves one speaker
 * towards another. A negative pair is left out. */
void features_adapt(Feature *features, size_t count, const Feature *targets, const int32_t *pairs, size_t pair_count);

/* A run of frames to be matched, in order, to a run of states. A pause of any length may follow a state that allows it.
 * State 0 stands for the time before the first sound, and is only ever paused in. */
typedef struct {
    const Feature *frames, *states;
    const float *pause_costs; /* of each frame */
    const bool *may_pause;    /* of each state */
    size_t frame_count, state_count;
    bool breaks_off; /* the frames may end in any state */
} Warp;

/* The state of each frame, negated and less one while it pauses after that state. Free it. */
int32_t *warp_solve(const Warp *warp);

static inline int32_t warp_state(int32_t step)
{
    return step < 0 ? -step - 1 : step;
}

float feature_distance(const Feature *a, const Feature *b);

#endif
