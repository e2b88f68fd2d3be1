/* Private to gestus-sound, which shares no code with the rest, since FFmpeg may be built under the GPL. */
#ifndef GESTUS_SOUND_H
#define GESTUS_SOUND_H

#include "server/sound/protocol.h"

#include <stdbool.h>
#include <stddef.h>

/* ---- Decoded sound (samples.c) ---- */

/* Zeroed is empty. */
typedef struct {
    int16_t *samples; /* mono */
    size_t count, capacity;
    struct {
        size_t count;
        int rate;
    } runs[MOST_SOUND_PIECES]; /* of samples at one rate */
    size_t run_count;
    double seconds;
    bool refused, damaged;
    SoundAnswer answer;
} DecodedSound;

/* The first refusal stays, as does the first damage until there is a refusal. */
void sound_refuse(DecodedSound *sound, const char *format, ...) __attribute__((format(printf, 2, 3)));
void sound_note_damage(DecodedSound *sound, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Mixes interleaved frames to mono, and appends them. */
void sound_append(DecodedSound *sound, const float *frames, int count, int channels, int rate);

/* Brings all runs to the highest rate among them, and fills in the answer. */
void sound_finish(DecodedSound *sound);

/* ---- Files that were joined end to end, of which a demuxer would read only the first (pieces.c) ---- */

typedef struct {
    uint8_t *bytes;
    size_t length, length_in_file;
    bool has_signature; /* it starts as a known container does */
    bool cut_short;     /* by what its container says */
} Piece;

/* The piece that `bytes` start with. It corrects the lengths in a WAV's header, and cuts tags out of an MP3. */
Piece piece_first(uint8_t *bytes, size_t length);

/* The length of the ID3v2 or ID3v1 tag that `bytes` start with, which may be more than `length`; or 0. */
size_t tag_length(const uint8_t *bytes, size_t length);

/* ---- Decoding (decode.c) ---- */

void decode_prepare(void);

/* Appends the sound of a file, whose bytes it may change. */
void decode_file(DecodedSound *sound, uint8_t *bytes, size_t length);

#endif
