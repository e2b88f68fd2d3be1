/* The built-in English voices. */
#ifndef GESTUS_FLITE_VOICE_H
#define GESTUS_FLITE_VOICE_H

#include "bml/speech/speech.h"

/* Equal requests give equal samples. Text with nothing to say gives a short silence. NULL, with the problem set, if the
 * voice is unknown or the speech too long. Flite has global state and calls rand(), so call this from one thread of a
 * worker process. */
const Utterance *flite_voice_speak(const VoiceRequest *request, Problem *problem);

#endif
