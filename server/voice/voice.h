/* Private: what a kind of voice is. Each has a file, and a row in the table in speak.c. */
#ifndef GESTUS_VOICE_VOICE_H
#define GESTUS_VOICE_VOICE_H

#include "bml/speech/text/reading.h"
#include "server/voice/voices.h"
#include "server/voice/worker.h"

#include <stdatomic.h>

typedef struct {
    VoiceWorker *voice;
    double timeout;
    int cancel;                /* see voice_worker_speak */
    const char *speech_folder; /* NULL if no recorded line may be read */
    Voices *voices;
    const Utterance *decoded; /* the sound of the job's file, if the caller has it already; or NULL */
} JobTools;

/* Whoever waits for a line, and takes its parts. */
typedef struct {
    /* Gets a reference to a part that says the next `length` bytes. NULL if the line is wanted whole. */
    void (*take_part)(void *self, const Utterance *part, size_t length);
    void *self;
    double runs_out;      /* on clock_now: when it needs more sound */
    atomic_bool has_gone; /* any thread may set it */
    Text warning;         /* what has fallen short since the last part */
} VoiceConsumer;

/* Where a voice's sound goes while it says one piece of a line. */
typedef struct {
    VoiceConsumer *consumer;
    const char *text;           /* the piece */
    const Utterance *reference; /* a synthesis of it, for a voice that gives no times; or NULL */
    const Reading *reading;     /* which a built-in voice gets in its place; or NULL */
    bool takes_offers;
    size_t samples_sent, text_sent, reading_sent;
    double last_offer; /* on clock_now */
} VoiceSink;

typedef struct {
    /* Whether it takes the line. If so it may change the voice and the language, to strings in `arena`. */
    bool (*choose)(VoiceRequest *request, const JobTools *tools, Arena *arena, Text *warning);

    /* Says one piece. NULL, with the problem set, if it fails. */
    const Utterance *(*speak)(const VoiceRequest *request, const JobTools *tools, VoiceSink *sink, Problem *problem);

    bool built_in;  /* it gets the reading, and gives words and phonemes; the others give sound, which is aligned */
    bool is_costly; /* so it makes no reference for an alignment */
    const char *fallback_note; /* ends the warning if it fails; NULL for the usual one */
} VoiceKind;

extern const VoiceKind COMMAND_VOICE, SERVICE_VOICE, PIPER_VOICE, ESPEAK_NG_VOICE, FLITE_VOICE;

/* Loads what this voice needs for this language, ahead of its first line. Either may be NULL. */
void voice_prepare(const char *voice, const char *language, const JobTools *tools);

/* ---- sink.c ---- */

/* Offers the sound that a voice has made of its piece so far, as a plain struct whose times may run past its samples.
 * What is needed by now is passed on. False if the line is no longer wanted, and the voice may stop. */
bool voice_offer(VoiceSink *sink, const Utterance *so_far);

/* What its offers have not passed on of the whole piece. */
const Utterance *sink_rest(const VoiceSink *sink, const Utterance *whole, Problem *problem);

/* The two halves of an offer, for a voice that takes `effort` seconds to ready one. */
bool voice_is_needed(const VoiceSink *sink, double effort);
void sink_send(VoiceSink *sink, const Utterance *so_far, double effort);
void consumer_give_part(VoiceConsumer *consumer, const Utterance *part, size_t length);
void warning_add(Text *warning, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
