/* Says a line a piece at a time, with the first voice that takes it and does not fail. */
#ifndef GESTUS_VOICE_SPEAK_H
#define GESTUS_VOICE_SPEAK_H

#include "server/voice/voice.h"

/* Set the first five, and zero the rest. */
typedef struct {
    const VoiceRequest *request;
    VoiceConsumer *consumer;
    bool cuts_sentences; /* a part may end anywhere */
    size_t from;         /* the byte of the text to start at */
    Text *unread;        /* if set, it is a reference for an alignment, and this gets the warnings of its reading */

    Arena arena;
    size_t kind;        /* in the table */
    VoiceRequest asked; /* of that kind; zeroed until one is chosen */
    size_t said;        /* bytes of the text from there */
    double seconds;
    LIST(Splice) held; /* the pieces that the consumer has not been given */
} Synthesis;

/* Says the next piece, and returns whether it was the last. Then `rest` gets all that the consumer has not been given;
 * or NULL, with the problem set, if even the last voice fails. */
bool synthesis_step(Synthesis *synthesis, const JobTools *tools, const Utterance **rest, Problem *problem);
void synthesis_free(Synthesis *synthesis);

/* Finds the request's text in a sound. `timings` may be NULL. */
const Utterance *speak_with_sound(const VoiceRequest *request, const Utterance *sound, const Timings *timings,
                                  const JobTools *tools, Text *warning);

#endif
