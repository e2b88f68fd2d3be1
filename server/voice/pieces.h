/* Private: a long line, cut into the pieces that a voice is asked for one at a time. */
#ifndef GESTUS_VOICE_PIECES_H
#define GESTUS_VOICE_PIECES_H

#include "bml/speech/speech.h"

typedef struct {
    VoiceRequest request;
    size_t length; /* of the line's text, with the space after it */
    double pause;  /* seconds that the voice would have left before the next */
} LinePiece;

/* The piece that starts at byte `from`: the rest of a line of up to `whole_bytes`, or else a sentence. */
LinePiece line_piece_at(Arena *arena, const VoiceRequest *line, size_t from, size_t whole_bytes);

#endif
