/* What passes between gestus and gestus-piper, a program of its own that links eSpeak NG and ONNX Runtime.
 *
 * It answers each request on its stdin, a socket, in the machine's byte order. A phrase is planned first, which gives
 * all its times, and its sound is then asked for in pieces. So the first piece can play early, and the rest can be
 * dropped. */
#ifndef GESTUS_PIPER_PROTOCOL_H
#define GESTUS_PIPER_PROTOCOL_H

#include <stdint.h>

#define PIPER_PROGRAM "gestus-piper"

typedef enum {
    PIPER_PLAN,  /* the model's path, the text and its PiperWords follow; PiperSymbols follow the answer */
    PIPER_SOUND, /* of the phrase that was planned last; floats from -1 to 1 follow the answer */
} PiperAsk;

typedef struct {
    uint32_t ask;
    uint32_t path_bytes, text_bytes, word_count; /* of a plan */
    uint32_t first_sample, sample_count;         /* of sound */
} PiperRequest;

typedef struct {
    uint32_t offset, length; /* bytes of the text */
    float stretch;           /* times its usual length */
} PiperWord;

typedef struct {
    char failure[256]; /* unless this is "", nothing follows, and the program ends */
    uint32_t rate, count;
} PiperAnswer;

/* One character of what the model reads: a letter or mark of the IPA, a space or punctuation. */
typedef struct {
    char name[5];
    uint8_t starts_phoneme; /* 0 for the second half of a diphthong, say */
    uint32_t word;
    uint32_t end; /* samples; it starts where the one before it ends */
} PiperSymbol;

#endif
