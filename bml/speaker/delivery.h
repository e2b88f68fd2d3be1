/* A line as it will be heard: the audio, and the moment of each of its sync points. */
#ifndef GESTUS_SPEAKER_DELIVERY_H
#define GESTUS_SPEAKER_DELIVERY_H

#include "bml/timeline/timeline.h"

typedef struct Delivery {
    const Utterance *utterance; /* one reference; NULL if the voice failed */
    Script script;              /* the text that the words index, and the marks */
    Micros *times;              /* start, each mark, end */
    bool padded;                /* silence was added to meet the author's times */
    const char *warning;        /* what fell short, or NULL */
} Delivery;

/* Takes the reference. With no utterance, or one that does not fit the text, the times are estimated from the text. */
Delivery delivery_from_voice(Arena *arena, const Script *script, const Utterance *utterance);

/* False, with the problem set, if the audio and the timing file do not make a line. */
bool delivery_from_recording(Arena *arena, const Script *script, const Utterance *audio, const char *timing,
                             size_t timing_length, Delivery *delivery, Problem *problem);

Script script_copy(Arena *arena, const Script *script);

#endif
