/* A line as it will be heard: the audio, and the moment of each of its sync points. */
#ifndef GESTUS_SPEAKER_DELIVERY_H
#define GESTUS_SPEAKER_DELIVERY_H

#include "bml/timeline/timeline.h"

/* What text is taken to last until a voice has said it. */
#define SECONDS_A_BYTE 0.065

typedef struct Delivery {
    const Utterance *utterance; /* one reference; NULL if the voice failed */
    Script script;              /* the text that the words index, and the marks */
    Micros *times;              /* start, each mark, end; NULL if it is only a part of the line */
    bool more;                  /* it is a part, and not the last */
    size_t length;              /* of such a part, in bytes of the line's text */
    bool padded;                /* silence was added to meet the author's times */
    const char *failure;        /* why it has no utterance, or why a recording could not be used; or NULL */
    const char *warning;        /* what else fell short, or NULL */
    double waited;              /* seconds past its time, for a free voice */
} Delivery;

/* Times the marks that fall in an utterance of the text from byte `from` up to `to`, which is SIZE_MAX for its end.
 * Returns how many those are. */
size_t marks_time(const Mark *marks, size_t count, const Utterance *utterance, size_t from, size_t to, Micros *times);
bool words_fit(const Utterance *utterance, const char *text);

/* Takes the reference. With no utterance, or one that does not fit the text, the times are estimated from the text. */
Delivery delivery_from_voice(Arena *arena, const Script *script, const Utterance *utterance);

/* False, with the problem set, if the audio and the timing file do not make a line. */
bool delivery_from_recording(Arena *arena, const Script *script, const Utterance *audio, const char *timing,
                             size_t timing_length, Delivery *delivery, Problem *problem);

Script script_copy(Arena *arena, const Script *script);

#endif
