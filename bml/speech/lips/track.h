/* Private: the lips of a whole utterance, worked out once and sampled evenly. */
#ifndef GESTUS_SPEECH_LIPS_TRACK_H
#define GESTUS_SPEECH_LIPS_TRACK_H

#include "bml/speech/prosody.h"

enum { TRACK_RATE = 200 };

/* The channels after the visemes. */
enum { CHANNEL_LOUDNESS = VISEME_COUNT, CHANNEL_JAW, CHANNEL_ROUNDING, CHANNEL_EMPHASIS, CHANNEL_COUNT };

/* Row 0 lies LIPS_MARGIN before the first sample. Values are in 65535ths. */
typedef struct {
    uint16_t (*rows)[CHANNEL_COUNT];
    size_t row_count;
} LipTrack;

static inline double track_time(size_t row)
{
    return (double)row / TRACK_RATE - LIPS_MARGIN;
}

/* The first row at or after `time`, from 0 to `row_count`. */
static inline size_t track_row(double time, size_t row_count)
{
    double row = (time + LIPS_MARGIN) * TRACK_RATE + 0.999;
    return row <= 0 ? 0 : row >= (double)row_count ? row_count : (size_t)row;
}

/* The utterance has been validated. Free the rows. */
LipTrack track_create(const Utterance *utterance, const Prosody *prosody);

/* Fill a value for each row, 0 to 1. */
void track_measure_loudness(const Utterance *utterance, float *loudness, size_t row_count);
void track_measure_emphasis(const Prosody *prosody, float *emphasis, size_t row_count);

/* The mean of a channel between two times. */
float track_mean(const float *values, size_t row_count, double start, double end);

/* A bell-shaped blur that reaches `seconds` to each side. */
void track_smooth(float *values, size_t row_count, float seconds);

#endif
