/* Synthesis and decoding, in processes of their own, so that a crash or a hang loses one utterance and no more. */
#ifndef GESTUS_VOICE_WORKER_H
#define GESTUS_VOICE_WORKER_H

#include "bml/speech/speech.h"
#include "server/piper/protocol.h"

#include <sys/types.h>

/* The program runs itself with this as its one argument to become a worker. */
#define VOICE_WORKER_ARGUMENT "voice-worker"

/* Answers requests on stdin, a socket, until it closes. Returns the exit status. */
int voice_worker_main(void);

typedef struct {
    pid_t process;
    int socket;
} WorkerProcess;

/* Our end of one worker. Zeroed has no process yet. Only the thread that starts it may use it. */
typedef struct {
    WorkerProcess synthesiser;
    WorkerProcess decoder; /* gestus-sound, from the first sound file on */
    WorkerProcess piper;   /* gestus-piper, from its first line on */
} VoiceWorker;

/* Makes sure that the synthesiser is running. */
bool voice_worker_start(VoiceWorker *worker, Problem *problem);

/* Waits up to `timeout` seconds, or until the descriptor `cancel` (-1 for none) is readable. On NULL the problem says
 * why, and the next call gets a new process if this one is lost. */
const Utterance *voice_worker_speak(VoiceWorker *worker, const VoiceRequest *request, double timeout, int cancel,
                                    Problem *problem);

/* The same for the samples of a sound file, mixed to mono. If only a part of it can be read, `damage` says so. */
const Utterance *voice_worker_decode(VoiceWorker *worker, const Text *file, double timeout, int cancel, Problem *damage,
                                     Problem *problem);

/* The same for the items that follow an answer of gestus-piper, which are put in `arena`. */
const void *voice_worker_ask_piper(VoiceWorker *worker, const Text *request, PiperAnswer *answer, size_t item_size,
                                   Arena *arena, double timeout, int cancel, Problem *problem);
void voice_worker_stop(VoiceWorker *worker);

#endif
