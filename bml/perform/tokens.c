#include "bml/perform/tokens.h"

#include "bml/speech/text/prose.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/uchar.h>

static bool holds_any(const char *gap, const char *const *marks)
{
    while (*marks != NULL && strstr(gap, *marks) == NULL)
        marks++;
    return *marks != NULL;
}

static Ending read_ending(Arena *arena, const char *text, size_t from, size_t to)
{
    const char *gap = arena_substring(arena, text + from, to - from);
    Stop stop = prose_stop_within(text, from, to);
    if (holds_any(gap, NAMES("?", "？", "؟")))
        return ENDS_QUESTION;
    if (holds_any(gap, NAMES("!", "！")))
        return ENDS_EXCLAMATION;
    if (stop == SENTENCE_STOP)
        return ENDS_STATEMENT;
    return stop == CLAUSE_STOP || holds_any(gap, NAMES(" - ", "–")) ? ENDS_CLAUSE : GOES_ON;
}

/* Of the characters whose general category is in the mask. */
static size_t count_letters(const char *text, size_t length, uint32_t categories)
{
    size_t count = 0;
    for (const char *at = text; at < text + length;)
        count += (U_GET_GC_MASK((UChar32)letter_next(&at)) & categories) != 0;
    return count;
}

/* Three or more capitals, or two and an apostrophe, and nothing else but accents. */
static bool is_shouted(const char *word, size_t length)
{
    size_t apostrophes = (memchr(word, '\'', length) != NULL) + (memmem(word, length, "’", strlen("’")) != NULL);
    size_t capitals = count_letters(word, length, U_GC_LU_MASK) + apostrophes;
    return capitals >= 3 && capitals == count_letters(word, length, ~U_GC_M_MASK);
}

void tokens_find_clauses(Tokens *tokens)
{
    Token *items = tokens->items;
    for (size_t i = 0, first = 0; i < tokens->count; i++) {
        if (items[i].ending == GOES_ON && i + 1 < tokens->count)
            continue;
        for (size_t k = first; k <= i; k++) {
            items[k].clause_first = first;
            items[k].clause_last = i;
        }
        first = i + 1;
    }
}

Tokens tokens_read(Arena *arena, const char *text, size_t *sentences)
{
    size_t length = strlen(text);
    bool has_small_letters = count_letters(text, length, U_GC_LL_MASK) > 0;
    Words words = words_split(text);
    Tokens tokens = {0};
    for (size_t i = 0; i < words.count; i++) {
        Word word = words.items[i];
        Ending ending = read_ending(arena, text, word.offset + word.length,
                                    i + 1 < words.count ? words.items[i + 1].offset : length);
        LIST_ADD(tokens) = (Token){.offset = word.offset,
                                   .length = word.length,
                                   .spelling = spelling_of(arena, text + word.offset, word.length),
                                   .ending = ending,
                                   .sentence = *sentences,
                                   .emphatic = has_small_letters && is_shouted(text + word.offset, word.length),
                                   .time = INFINITY,
                                   .end = INFINITY,
                                   .peak = INFINITY};
        *sentences += ending >= ENDS_STATEMENT;
    }
    free(words.items);
    tokens_find_clauses(&tokens);
    return tokens;
}

size_t tokens_from(const Tokens *tokens, size_t offset)
{
    size_t low = 0, high = tokens->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (tokens->items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
