/* Streamed lines that ended while they were open. Their senders may not know yet, so a chunk that comes under such an
 * id is either the rest of that line, which is discarded, or the start of a new one. */
#ifndef GESTUS_SPEAKER_ENDED_H
#define GESTUS_SPEAKER_ENDED_H

#include "bml/parse/parse.h"

/* Where the chunks so far have left off. */
typedef enum { ENDS_SENTENCE, ENDS_MARK, ENDS_WORD, ENDS_LETTER } TextEnding;

TextEnding text_ending(TextEnding before, const Command *chunk);

typedef struct {
    double time; /* of the scene: when it ended, or a chunk last came */
    CommandType type;
    TextEnding ending;
    double gap;               /* seconds between its last two chunks */
    double patience, timeout; /* its character's */
    bool may_restart;         /* false if it was closed for its sender's fault */
    bool discards_all;        /* no chunk is judged by its text, or doubted */
} LineEnd;

/* A scene's, since they outlast a character that is removed. Zeroed is none. */
typedef struct {
    LIST(struct EndedLine) lines;
} EndedLines;

void ended_lines_add(EndedLines *ended, const char *character, const char *block, const LineEnd *end);
void ended_lines_forget_character(EndedLines *ended, const char *character);
void ended_lines_free(EndedLines *ended);

typedef enum { CHUNK_STARTS_LINE, CHUNK_IS_LATE, CHUNK_MAY_BE_LATE } ChunkVerdict;

/* For a chunk with a block that no open line has. It is in doubt once a line at most. */
ChunkVerdict ended_lines_judge(EndedLines *ended, const char *character, const Command *chunk, double now);

#endif
