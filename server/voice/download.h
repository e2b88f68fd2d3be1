/* Private: a sound file that is arriving from a command or a service, and is played as it does. */
#ifndef GESTUS_VOICE_DOWNLOAD_H
#define GESTUS_VOICE_DOWNLOAD_H

#include "server/voice/voice.h"

/* Set the first three, and zero the rest. */
typedef struct {
    const NamedVoice *voice;
    const JobTools *tools;
    VoiceSink *sink;

    double first_byte, last_decoded; /* on clock_now */
    double effort;                   /* seconds that aligning last took */
    size_t decoded_bytes;
    const Utterance *sound;               /* of those */
    size_t settled_text, settled_samples; /* the start of a word that was played long ago, from which it is aligned */
} Download;

enum { MILLISECONDS_BETWEEN_OFFERS = 10 };

double download_timeout(const Download *download);

/* Call it that often, with the bytes so far. False if the line is no longer wanted. */
bool download_offer(Download *download, const Text *file);

/* Frees it, and gives the rate and samples of the whole file. NULL, with the problem set, if it cannot be played; or if
 * the problem was set already. */
const Utterance *download_finish(Download *download, const Text *file, Problem *problem);

#endif
