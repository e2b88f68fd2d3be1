/* What passes between the program and its workers. They are built together, so structs go as they are. */
#ifndef GESTUS_VOICE_CHANNEL_H
#define GESTUS_VOICE_CHANNEL_H

#include "bml/speech/speech.h"
#include "server/piper/protocol.h"
#include "server/sound/protocol.h"

/* Once a transfer fails, `broken` stays set and later ones do nothing. */
typedef struct {
    int socket;
    int cancel;      /* gives up when this is readable; -1 for never */
    double deadline; /* on clock_now, or INFINITY */
    bool broken;
    Arena received;
} Channel;

void channel_send_request(Channel *channel, const VoiceRequest *request);

/* The request lives in `received`. */
bool channel_receive_request(Channel *channel, VoiceRequest *request);

/* Sends the utterance, or if that is NULL the problem. */
void channel_send_answer(Channel *channel, const Utterance *utterance, const Problem *problem);

/* NULL if the channel broke, or with the problem set. */
const Utterance *channel_receive_answer(Channel *channel, Problem *problem);

/* One exchange with gestus-sound. The samples live in `received`. */
const int16_t *channel_decode(Channel *channel, const Text *file, SoundAnswer *answer);

/* One exchange with gestus-piper. The items that follow its answer live in `received`. */
const void *channel_ask_piper(Channel *channel, const Text *request, PiperAnswer *answer, size_t item_size);

#endif
