/* What a speaker is about to say, as far as a body needs to know. Times are seconds from now. */
#ifndef GESTUS_SPEECH_OUTLOOK_H
#define GESTUS_SPEECH_OUTLOOK_H

#include "bml/speech/prosody.h"

typedef struct {
    bool has_turn;  /* a line is under way, or is about to start */
    bool performed; /* with the hands too */
    Accent accent;  /* the next, at INFINITY if none is in sight */
    Phrase phrase;  /* the one that is being spoken, or else the next; the same */
} SpeechOutlook;

SpeechOutlook outlook_of_silence(void);

/* Takes in a sound that is `time` seconds in, wherever it has something sooner than those before. */
void outlook_add(SpeechOutlook *outlook, const Prosody *prosody, float time);

#endif
