/* What passes between the program and a voice worker. Both are the same executable, so structs go as they are. */
#ifndef GESTUS_VOICE_CHANNEL_H
#define GESTUS_VOICE_CHANNEL_H

#include "bml/speech/speech.h"

/* Once a transfer fails, `broken` stays set and later ones do nothing. */
typedef struct {
    int socket;
    int cancel;      /* gives up when this is readable; -1 for never */
    double deadline; /* on clock_now, or INFINITY */
    bool broken;
    Arena received;
} Channel;

/* A sound file to decode if there is one, else a line to say. */
typedef struct {
    VoiceRequest line;
    const char *file;
    size_t file_length;
    int raw_rate;
} WorkerTask;

void channel_send_task(Channel *channel, const WorkerTask *task);

/* The task lives in `received`. */
bool channel_receive_task(Channel *channel, WorkerTask *task);

/* Sends the utterance, or if that is NULL the problem. */
void channel_send_answer(Channel *channel, const Utterance *utterance, const Problem *problem);

/* NULL if the channel broke, or with the problem set. */
const Utterance *channel_receive_answer(Channel *channel, Problem *problem);

#endif
