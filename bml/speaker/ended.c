#include "bml/speaker/ended.h"

#include "bml/speech/text/prose.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

enum { MOST_ENDED_LINES = 4096 };

typedef struct EndedLine {
    char *character, *block;
    LineEnd end;
    bool has_discarded, has_doubted;
} EndedLine;

/* How a chunk's text begins. */
typedef enum { OPENS_NOTHING, OPENS_SMALL, OPENS_CASELESS, OPENS_CAPITAL } Opening;

static uint32_t last_letter(const char *text, size_t length)
{
    while (length > 1 && U8_IS_TRAIL(text[length - 1]))
        length--;
    const char *at = text + length - 1;
    return letter_next(&at);
}

TextEnding text_ending(TextEnding before, const Command *chunk)
{
    const char *text = chunk->text;
    size_t length = strlen(text), trimmed = length;
    while (trimmed > 0 && text[trimmed - 1] == ' ')
        trimmed--;
    if (trimmed == 0)
        return before == ENDS_LETTER && length > 0 ? ENDS_WORD : before;
    if (u_isalpha((UChar32)last_letter(text, trimmed)))
        return trimmed < length || chunk->type == COMMAND_AUDIO ? ENDS_WORD : ENDS_LETTER;
    bool stops = prose_stop_within(text, trimmed > 4 ? trimmed - 4 : 0, trimmed) == SENTENCE_STOP;
    return stops || text[trimmed - 1] == '\n' ? ENDS_SENTENCE : ENDS_MARK;
}

static Opening opening_of(const Command *chunk)
{
    const char *at = chunk->text;
    if (*at == '\0')
        return chunk->sound != NULL ? OPENS_CASELESS : OPENS_NOTHING;
    if (strchr(" \t\r\n.,;:!?)]", *at) != NULL)
        return OPENS_NOTHING;
    while (*at == '[' && strchr(at, ']') != NULL)
        at = strchr(at, ']') + 1;
    while (*at != '\0') {
        UChar32 letter = (UChar32)letter_next(&at);
        if (u_isalnum(letter))
            return u_isupper(letter)                        ? OPENS_CAPITAL
                   : u_islower(letter) || u_isdigit(letter) ? OPENS_SMALL
                                                            : OPENS_CASELESS;
    }
    return OPENS_CASELESS;
}

static EndedLine *find(const EndedLines *ended, const char *character, const char *block)
{
    for (size_t i = 0; i < ended->lines.count; i++)
        if (strcmp(ended->lines.items[i].block, block) == 0 && strcmp(ended->lines.items[i].character, character) == 0)
            return &ended->lines.items[i];
    return NULL;
}

static void forget(EndedLines *ended, EndedLine *line)
{
    free(line->character);
    free(line->block);
    *line = ended->lines.items[--ended->lines.count];
}

/* The one that was heard of longest ago makes room, if it has lapsed or the list is at its limit. */
void ended_lines_add(EndedLines *ended, const char *character, const char *block, const LineEnd *end)
{
    EndedLine *namesake = find(ended, character, block), *oldest = ended->lines.items;
    for (size_t i = 1; i < ended->lines.count; i++)
        oldest = ended->lines.items[i].end.time < oldest->end.time ? &ended->lines.items[i] : oldest;
    if (namesake != NULL)
        forget(ended, namesake);
    else if (ended->lines.count == MOST_ENDED_LINES ||
             (ended->lines.count > 0 && oldest->end.time + oldest->end.timeout < end->time))
        forget(ended, oldest);
    LIST_ADD(ended->lines) =
        (EndedLine){.character = memory_copy_string(character), .block = memory_copy_string(block), .end = *end};
}

void ended_lines_forget_character(EndedLines *ended, const char *character)
{
    for (size_t i = ended->lines.count; i-- > 0;)
        if (strcmp(ended->lines.items[i].character, character) == 0)
            forget(ended, &ended->lines.items[i]);
}

void ended_lines_free(EndedLines *ended)
{
    for (size_t i = ended->lines.count; i-- > 0;)
        forget(ended, &ended->lines.items[i]);
    free(ended->lines.items);
}

/* The seconds with no chunk after which one that opens so starts a new line: the fewer, the worse it fits the old. */
static double quiet_needed(const EndedLine *line, const Command *chunk, Opening opening)
{
    const LineEnd *end = &line->end;
    if (opening == OPENS_NOTHING)
        return INFINITY;
    bool breaks_in = end->ending == ENDS_LETTER || (end->ending == ENDS_WORD && strchr(chunk->text, ' ') != NULL);
    if (chunk->type != end->type || (opening == OPENS_CAPITAL && breaks_in && !line->has_discarded))
        return 0;
    double patiences = opening == OPENS_SMALL ? 5 : opening == OPENS_CAPITAL && end->ending != ENDS_SENTENCE ? 1 : 2;
    return fmax(patiences * end->patience, 2 * end->gap);
}

ChunkVerdict ended_lines_judge(EndedLines *ended, const char *character, const Command *chunk, double now)
{
    EndedLine *line = find(ended, character, chunk->block);
    if (line == NULL)
        return CHUNK_STARTS_LINE;
    LineEnd *end = &line->end;
    Opening opening = end->discards_all ? OPENS_NOTHING : opening_of(chunk);
    double quiet = now - end->time, needed = quiet_needed(line, chunk, opening);
    if (quiet > end->timeout || (end->may_restart && quiet >= needed)) {
        forget(ended, line);
        return CHUNK_STARTS_LINE;
    }
    bool doubts = !line->has_doubted && (quiet >= needed / 2 || (opening == OPENS_CAPITAL && !line->has_discarded));
    line->has_doubted = line->has_doubted || doubts;
    line->has_discarded = true;
    end->gap = fmax(end->gap, quiet);
    end->time = now;
    end->ending = text_ending(end->ending, chunk);
    if (!chunk->more)
        forget(ended, line);
    return doubts ? CHUNK_MAY_BE_LATE : CHUNK_IS_LATE;
}
