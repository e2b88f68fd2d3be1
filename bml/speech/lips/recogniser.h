/* Lips from sound alone: recognises visemes in sound as it arrives. How that is cut into chunks changes nothing. */
#ifndef GESTUS_SPEECH_LIPS_RECOGNISER_H
#define GESTUS_SPEECH_LIPS_RECOGNISER_H

#include "bml/speech/speech.h"

/* Seconds. The lips at any time depend on no later sound than this. */
#define RECOGNISER_LOOK_AHEAD 0.09

typedef struct Recogniser Recogniser;

Recogniser *recogniser_create(void);
void recogniser_free(Recogniser *recogniser);

/* The next samples, or silence for NULL. It allocates only when the rate changes. */
void recogniser_hear(Recogniser *recogniser, const int16_t *samples, size_t count, int rate);

/* At `time` from its first sample. It keeps the last tenth of a second that it knows, and holds still beyond that. */
void recogniser_lips(const Recogniser *recogniser, double time, Lips *lips);

/* Moves `lips` a share of the way to `other`. */
void lips_mix(Lips *lips, const Lips *other, float share);

/* For each hundredth of a second of a whole sound, the probability that it is speech and no silence, breath or cough.
 */
void recogniser_find_speech(const Utterance *sound, float *speech, size_t count);

#endif
