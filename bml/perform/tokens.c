/* The words of a passage: their clauses, their stress, and about when each will be spoken. */
#include "bml/perform/passage.h"
#include "bml/speech/text/prose.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/uchar.h>

/* Seconds, at the pace of the built-in voices. */
static const double WORD = 0.06, LETTER = 0.056, DIGIT = 0.3, SYLLABLE_SIGN = 0.17, CLAUSE_PAUSE = 0.25,
                    SENTENCE_PAUSE = 0.45;

static double seconds_to_say(const char *word)
{
    double seconds = WORD;
    while (*word != '\0') {
        UChar32 code = (UChar32)letter_next(&word);
        bool is_syllable = u_getIntPropertyValue(code, UCHAR_EAST_ASIAN_WIDTH) == U_EA_WIDE;
        seconds += u_isdigit(code) ? DIGIT : is_syllable ? SYLLABLE_SIGN : LETTER;
    }
    return seconds;
}

static bool holds_any(const char *gap, const char *const *marks)
{
    while (*marks != NULL && strstr(gap, *marks) == NULL)
        marks++;
    return *marks != NULL;
}

static Ending read_ending(Passage *passage, size_t from, size_t to)
{
    const char *text = passage->text.bytes, *gap = arena_substring(&passage->arena, text + from, to - from);
    Stop stop = prose_stop_within(text, from, to);
    if (holds_any(gap, NAMES("?", "？", "؟")))
        return ENDS_QUESTION;
    if (holds_any(gap, NAMES("!", "！")))
        return ENDS_EXCLAMATION;
    if (stop == SENTENCE_STOP)
        return ENDS_STATEMENT;
    return stop == CLAUSE_STOP || holds_any(gap, NAMES(" - ", "–")) ? ENDS_CLAUSE : GOES_ON;
}

/* In a language without a list of unstressed words, the short ones are taken for them. */
static float weigh(const Passage *passage, const Token *token)
{
    double seconds = seconds_to_say(token->spelling.text);
    bool is_listed = passage->language != NULL && passage->language->unstressed.count > 0;
    if (is_listed ? word_set_has(&passage->language->unstressed, token->spelling) : seconds < WORD + 3.2 * LETTER)
        return 0;
    return (float)fmin(2 * seconds, 1);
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

static const Language *choose_language(const Passage *passage)
{
    const char *tag = passage->speaker->language;
    tag = tag[0] != '\0' ? tag : language_of_script(text_string(&passage->text));
    return languages_find(passage->speaker->rules, tag[0] != '\0' ? tag : "en");
}

static void find_clauses(Passage *passage)
{
    Token *tokens = passage->tokens.items;
    for (size_t i = 0, first = 0; i < passage->tokens.count; i++) {
        if (tokens[i].ending == GOES_ON && i + 1 < passage->tokens.count)
            continue;
        for (size_t k = first; k <= i; k++) {
            tokens[k].clause_first = first;
            tokens[k].clause_last = i;
        }
        first = i + 1;
    }
}

void passage_read_words(Passage *passage)
{
    SayMemory *memory = passage->memory;
    const char *text = text_string(&passage->text);
    bool has_small_letters = count_letters(text, passage->text.length, U_GC_LL_MASK) > 0;
    Words words = words_split(text);
    passage->language = choose_language(passage);
    passage->start = passage->end = memory->time;
    for (size_t i = 0; i < words.count; i++) {
        Word word = words.items[i];
        Token token = {.offset = word.offset,
                       .length = word.length,
                       .spelling = spelling_of(&passage->arena, text + word.offset, word.length),
                       .time = memory->time,
                       .sentence = memory->sentences};
        token.end = passage->end = token.time + seconds_to_say(token.spelling.text) / passage->speaker->rate;
        token.ending = read_ending(passage, word.offset + word.length,
                                   i + 1 < words.count ? words.items[i + 1].offset : passage->text.length);
        token.weight = weigh(passage, &token);
        token.emphatic = has_small_letters && is_shouted(text + word.offset, word.length);
        LIST_ADD(passage->tokens) = token;
        double pause = token.ending == GOES_ON ? 0 : token.ending == ENDS_CLAUSE ? CLAUSE_PAUSE : SENTENCE_PAUSE;
        memory->time = token.end + pause / passage->speaker->rate;
        memory->sentences += token.ending >= ENDS_STATEMENT;
    }
    free(words.items);
    find_clauses(passage);
}

float passage_dice(const Passage *passage, const Token *token, uint64_t choice)
{
    Random random = {random_derive(choice, passage->speaker->name)};
    if (token != NULL)
        random.state +=
            token->spelling.hash + 3 * passage->tokens.items[token->clause_last].spelling.hash + token->sentence;
    return random_range(&random, 0, 1);
}
