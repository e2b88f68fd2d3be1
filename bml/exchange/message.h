/* What a scene tells its caller. */
#ifndef GESTUS_EXCHANGE_MESSAGE_H
#define GESTUS_EXCHANGE_MESSAGE_H

#include "bml/speech/speech.h"
#include "bml/timeline/feedback.h"

#include <cglm/types.h>

typedef enum {
    MESSAGE_FEEDBACK,      /* a prediction, progress or a warning */
    MESSAGE_SPEECH,        /* play `utterance` so that its first sample falls at `time`, skipping `from` seconds */
    MESSAGE_SPEECH_STOP,   /* cut the sound of `id` at `time` */
    MESSAGE_SPEECH_VOLUME, /* ramp the sound of `id` to `volume`, from `time` over `seconds` */
    MESSAGE_SPEECH_WORDS,  /* `text` has `words`, which count from `time`, and are in no MESSAGE_SPEECH */
    MESSAGE_EVENT,         /* a block's own message to whoever listens, in `text` */
    MESSAGE_CHARACTER,     /* it is new, or its rig or shapes changed: describe it before its next frame */
    MESSAGE_REMOVED,       /* it has left the scene */
    MESSAGE_TARGET,        /* `id` is now at `position`; no character */
    MESSAGE_PROP,          /* `prop` is as it is at `time`, and `text` names its holder; no character */
    MESSAGE_PONG,          /* for the sender alone; no character */
    MESSAGE_PERFORMANCE,   /* for the sender alone: `text` is the BML that `say` made, and `id` its block or NULL */
    MESSAGE_ANSWERED,      /* not sent: each of the request's blocks is now predicted or refused */
    MESSAGE_FINISHED,      /* not sent: the last message of the request */
} MessageType;

typedef struct {
    MessageType type;
    uint64_t request;      /* 0 if it has none */
    const char *character; /* or NULL */
    const char *id;
    double time;
    Feedback feedback;
    const char *text;      /* the line; on a stop, the part of it that was spoken */
    const char *last_word; /* on a stop; "" if none was reached */
    const Word *words;
    size_t word_count;
    const Utterance *utterance; /* retain it to keep it */
    uint64_t audio;             /* names the utterance within its scene */
    bool on_stroke;             /* an event that is timed by `stroke` and not `start`, which SmartBody tells apart */
    bool is_part;               /* of a line that comes in several, and if so which, from 0 */
    int part;
    double from, volume;
    double seconds; /* of a ramp; on a stop, of the sound that was heard */
    double echo;    /* a ping's `t` */
    vec3 position;
    const struct Prop *prop;
    bool removed; /* a target is gone */
    bool refused; /* on ANSWERED and FINISHED: the command or one of the blocks was refused */
} Message;

#endif
