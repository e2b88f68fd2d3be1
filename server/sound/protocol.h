/* What passes between gestus and gestus-sound, a program of its own that alone links FFmpeg's libraries.
 * Its stdin is a socket. It reads a uint64_t length and a sound file of that many bytes, answers with a SoundAnswer and
 * the samples, and waits for the next file. */
#ifndef GESTUS_SOUND_PROTOCOL_H
#define GESTUS_SOUND_PROTOCOL_H

#include <stdint.h>

#define SOUND_PROGRAM "gestus-sound"

enum {
    MOST_SOUND_BYTES = 128 << 20,
    MOST_SOUND_SAMPLES = 86400000,
    MOST_SOUND_CHANNELS = 8,
    MOST_SOUND_PIECES = 4096,
    LOWEST_SOUND_RATE = 4000,
    HIGHEST_SOUND_RATE = 192000
};

typedef struct {
    uint32_t rate, sample_count; /* 16-bit mono; no samples if the file is refused */
    char message[160];           /* why it is refused; or, with samples, what of it is lost; or empty */
} SoundAnswer;

#endif
