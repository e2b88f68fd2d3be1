/* What the voices that time their own words share: how each word is to be said, and the pauses between phrases. */
#ifndef GESTUS_VOICE_DELIVERY_H
#define GESTUS_VOICE_DELIVERY_H

#include "bml/speech/speech.h"

/* Seconds. */
#define SENTENCE_PAUSE 0.34
#define CLAUSE_PAUSE 0.16
#define EDGE_FADE 0.01
#define EMPTY_SPEECH 0.1

typedef struct {
    double pause; /* before it */
    float rate, pitch, volume;
} Delivery;

/* For the word at `offset`, or SIZE_MAX for the end. Offsets rise from call to call, and `cues_taken` starts at 0. */
Delivery delivery_at(const VoiceRequest *request, size_t offset, size_t *cues_taken);

/* Rounds off the peaks that a raised volume would clip. */
int16_t sample_limited(double sample);

#endif
