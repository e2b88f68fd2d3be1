/* Private: sound of any rate and level as frames of mel bands, as it arrives. The training script uses it too. */
#ifndef GESTUS_SPEECH_LIPS_FILTERBANK_H
#define GESTUS_SPEECH_LIPS_FILTERBANK_H

#include "bml/base/base.h"

#include <kissfft/kiss_fftr.h>

/* ---- One window of sound as the powers of its mel bands. The aligner uses this too. ---- */

typedef struct {
    int size;
    float *input;  /* `size` points, of which those past the caller's window stay 0 */
    float *places; /* for the caller to fill: of each bin among the bands' centres, which count from 1 */
    kiss_fftr_cfg fft;
    kiss_fft_cpx *bins;
} MelTransform;

/* Of at least so many points. It has `size` / 2 + 1 bins. */
MelTransform mel_transform_create(Arena *arena, int points);

/* For up to MEL_BANDS bands. */
void mel_transform_run(const MelTransform *transform, float *powers, int band_count);

/* ---- The filterbank ---- */

/* Frame k is of the sound from k - 1 to k + 1 hops, and a hop is 1 / FRAME_RATE seconds. */
enum { FRAME_RATE = 100, MEL_BANDS = 32 };

typedef struct {
    float bands[MEL_BANDS]; /* in decibels, scaled so that 1 is the loudest frame of late and 0 is silence */
    float loudness;         /* its amplitude, as a share of that frame's */
} MelFrame;

/* Zeroed has heard nothing. */
typedef struct {
    int rate, width;
    int stride;   /* samples to a point of the transform */
    int filled;   /* samples of the coming hop */
    int phase;    /* frames so far, modulo FRAME_RATE: at some rates hops differ in length */
    float peak;   /* power */
    float *sound; /* the `width` samples before the coming hop, and then it */
    float *window;
    MelTransform transform;
    Arena arena;
} Filterbank;

/* Takes samples, or silence for NULL, until a frame is complete. Returns false if they ran out first. It advances
 * `*samples` and lowers `*count`, and allocates only when the rate changes. */
bool filterbank_next(Filterbank *bank, const int16_t **samples, size_t *count, int rate, MelFrame *frame);
void filterbank_free(Filterbank *bank);

/* The frames of a whole sound, of which there are `count` * FRAME_RATE / `rate` at least and one more at most. */
size_t filterbank_measure(const int16_t *samples, size_t count, int rate, MelFrame *frames);

#endif
