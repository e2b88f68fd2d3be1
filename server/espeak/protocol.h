/* What passes between gestus and gestus-espeak, a program of its own that alone links eSpeak NG.
 *
 * Its argument is a language tag. Each line of its input is a piece to say: words a minute, a pitch from 0 to 100, and
 * the text, with one space between them. Its output is a run of records in the machine's byte order. */
#ifndef GESTUS_ESPEAK_PROTOCOL_H
#define GESTUS_ESPEAK_PROTOCOL_H

#include <stdint.h>

#define ESPEAK_PROGRAM "gestus-espeak"

enum { ESPEAK_UNKNOWN_LANGUAGE = 3 }; /* an exit status */

typedef enum {
    RECORD_RATE,    /* `value` samples a second; it comes first */
    RECORD_SAMPLES, /* `value` 16-bit samples follow */
    RECORD_WORD,    /* one starts at the character `value` of the piece, from 0 */
    RECORD_PHONEME, /* `name`, in IPA, starts `value` milliseconds into the piece; "" is a pause */
    RECORD_END,     /* of a piece */
} RecordKind;

typedef struct {
    int32_t kind, value;
    char name[8]; /* may lack its NUL */
} EspeakRecord;

#endif
