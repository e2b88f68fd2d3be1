#include "server/voice/pieces.h"

#include "bml/speech/text/prose.h"
#include "server/voice/phrasing.h"

#include <string.h>

/* A shorter sentence is over before the next could be ready, so the two go together. */
enum { LEAST_BYTES = 32 };

/* Seconds, by the stop that a piece ends on, less the silence that pieces have at their edges. */
static const double PAUSES[] = {
    [NO_STOP] = 0, [CLAUSE_STOP] = CLAUSE_PAUSE - 0.1, [SENTENCE_STOP] = SENTENCE_PAUSE - 0.1};

/* The way of speaking that holds at its start comes first. */
static void cut_cues(Arena *arena, const VoiceRequest *line, size_t from, LinePiece *piece)
{
    VoiceCue *cues = arena_alloc(arena, line->cue_count + 1, sizeof *cues);
    size_t count = 0, end = strlen(piece->request.text), to = from + piece->length;
    for (size_t i = 0; i < line->cue_count; i++) {
        VoiceCue cue = line->cues[i];
        if (cue.pause > 0 && cue.offset >= from + end && cue.offset <= to)
            piece->pause = 0;
        if (cue.offset >= to && line->text[to] != '\0')
            break;
        if (cue.offset < from) {
            count = 0;
            cue.pause = 0;
        }
        cue.offset = cue.offset < from ? 0 : cue.offset - from < end ? cue.offset - from : end;
        cues[count++] = cue;
    }
    piece->request.cues = cues;
    piece->request.cue_count = count;
}

LinePiece line_piece_at(Arena *arena, const VoiceRequest *line, size_t from, size_t whole_bytes)
{
    const char *text = line->text + from;
    LinePiece piece = {.request = *line, .length = from + strlen(text) <= whole_bytes ? strlen(text) : 0};
    while (text[piece.length] != '\0' && piece.length < LEAST_BYTES)
        piece.length += prose_sentence_length(text + piece.length);
    size_t end = piece.length - (text[piece.length] != '\0' && text[piece.length - 1] == ' ');
    piece.request.text = arena_substring(arena, text, end);
    if (text[piece.length] != '\0')
        piece.pause = PAUSES[prose_stop_within(text, end - 6, end)] / line->rate;
    cut_cues(arena, line, from, &piece);
    return piece;
}
