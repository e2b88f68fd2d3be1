#ifndef GESTUS_SPEECH_FORESIGHT_H
#define GESTUS_SPEECH_FORESIGHT_H

#include "bml/speech/speech.h"

/* Asks for the memory that utterance_lips will read a tick after `time`. */
void utterance_prefetch_lips(const Utterance *utterance, double time);

#endif
