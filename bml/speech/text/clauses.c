#include "bml/speech/speech.h"
#include "bml/speech/text/prose.h"

#include <ctype.h>
#include <string.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

/* Bytes; about a quarter of a minute of speech. */
enum { LONGEST_CUT = 240, LONGEST_TAG = 200 };

/* Format 1 knew only so many of the short words, from the first on, and shorter tags. */
enum { FORMAT_1_SHORT_WORDS = 11, FORMAT_1_LONGEST_TAG = 80 };

static const struct {
    const char *mark;
    Stop stop;
    bool needs_space;
} MARKS[] = {
    {".", SENTENCE_STOP, true},   {"!", SENTENCE_STOP, true},   {"?", SENTENCE_STOP, true},
    {"…", SENTENCE_STOP, true},   {"।", SENTENCE_STOP, true},   {"؟", SENTENCE_STOP, true},
    {"。", SENTENCE_STOP, false}, {"！", SENTENCE_STOP, false}, {"？", SENTENCE_STOP, false},
    {",", CLAUSE_STOP, true},     {";", CLAUSE_STOP, true},     {":", CLAUSE_STOP, true},
    {"،", CLAUSE_STOP, true},     {"，", CLAUSE_STOP, false},   {"、", CLAUSE_STOP, false},
    {"；", CLAUSE_STOP, false},   {"—", CLAUSE_STOP, false},
};

static size_t closers_at(const char *at)
{
    static const char *const CLOSERS[] = {"\"", "'", ")", "”", "’", "»", "」", "）"};
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(CLOSERS);) {
        bool found = string_starts_with(at + length, CLOSERS[i]);
        length += found ? strlen(CLOSERS[i]) : 0;
        i = found ? 0 : i + 1;
    }
    return length;
}

/* They belong to what they follow. */
static size_t emoji_at(const char *at)
{
    size_t length = 0;
    for (size_t size; (size = emoji_length(at + length + (at[length] == ' '))) > 0;)
        length += size + (at[length] == ' ');
    return length;
}

/* Whether the dot at `dot` belongs to a title, an initial, e.g., or the number of a list's item. */
static bool is_abbreviation(const char *text, size_t dot, bool of_format_1)
{
    static const char *const SHORT[] = {"Mr",  "Mrs",    "Ms",   "Dr",   "Prof", "St",  "Mt",  "Jr",  "Sr",
                                        "vs",  "approx", "Capt", "Lt",   "Sgt",  "Gen", "Gov", "Sen", "Rev",
                                        "Fig", "Vol",    "Nr",   "Sra",  "ca",   "cf",  "pp",  "bzw", "Mio",
                                        "Jan", "Feb",    "Aug",  "Sept", "Oct",  "Nov", "Dec"};
    size_t start = dot, letters = 0;
    UChar32 first = 0, code;
    for (int at = (int)dot; at > 0; start = (size_t)at, first = code, letters += u_isalnum(code)) {
        U8_PREV_OR_FFFD((const uint8_t *)text, 0, at, code);
        if (letter_folded((uint32_t)code) == 0)
            break;
    }
    size_t length = dot - start;
    if (of_format_1 && (letters != length || (start > 0 && !isascii(text[start - 1]))))
        return false;
    if (start == (text[0] == PROSE_STRESS) && length > 0 && length <= 2 && strspn(text + start, "0123456789") == length)
        return true;
    if (length == 2 && strncmp(text + start, "No", 2) == 0)
        return !of_format_1 && text[dot + 1] == ' ' && isdigit((unsigned char)text[dot + 2]);
    if (letters == 1 && u_hasBinaryProperty(first, UCHAR_CASED))
        return u_isupper(first) || (start > 0 && text[start - 1] == '.');
    for (size_t i = 0; i < (of_format_1 ? FORMAT_1_SHORT_WORDS : COUNT_OF(SHORT)); i++)
        if (strlen(SHORT[i]) == length && strncmp(text + start, SHORT[i], length) == 0)
            return true;
    return false;
}

static Stop stop_at(const char *text, size_t at, bool stalled, bool of_format_1, size_t *end)
{
    for (size_t i = 0; i < COUNT_OF(MARKS); i++) {
        if (text[at] != MARKS[i].mark[0] || !string_starts_with(text + at, MARKS[i].mark))
            continue;
        *end = at + strlen(MARKS[i].mark);
        *end += closers_at(text + *end);
        size_t emoji = emoji_at(text + *end);
        bool is_apart = text[*end] == ' ' || emoji > 0 || !MARKS[i].needs_space;
        bool may_be_number = at > 0 && isdigit((unsigned char)text[at - 1]) && strchr(".,:", text[at]) != NULL;
        bool stops = text[*end] == '\0' ? stalled && !may_be_number : is_apart;
        *end += emoji;
        return stops && !(text[at] == '.' && is_abbreviation(text, at, of_format_1)) ? MARKS[i].stop : NO_STOP;
    }
    return NO_STOP;
}

size_t prose_tag_length(const char *text)
{
    if (*text != '[' && *text != PROSE_ASIDE)
        return 0;
    char close = *text == '[' ? ']' : PROSE_ASIDE_END;
    for (size_t at = 1, depth = 1; at < LONGEST_TAG && text[at] != '\0' && !(*text == '[' && text[at] == '['); at++) {
        depth += text[at] == *text;
        if (text[at] == close && --depth == 0)
            return at + 1;
    }
    return 0;
}

static size_t format_1_tag_length(const char *text)
{
    const char *close = *text == '[' ? memchr(text, ']', strnlen(text, FORMAT_1_LONGEST_TAG)) : NULL;
    return close != NULL ? (size_t)(close + 1 - text) : 0;
}

static size_t find_cut(const Text *plain, Cut cut, bool of_format_1)
{
    const char *text = plain->bytes;
    bool stalled = cut == CUT_STALLED || cut == CUT_WORD;
    Stop least = cut == CUT_CLAUSE || stalled ? CLAUSE_STOP : SENTENCE_STOP;
    size_t clause = 0, word = 0, letter = 0;
    for (size_t at = 0; at < plain->length && at < LONGEST_CUT; at++) {
        size_t end = 0;
        Stop stop = stop_at(text, at, stalled, of_format_1, &end);
        if (stop >= least)
            return end;
        clause = stop != NO_STOP ? end : clause;
        word = text[at] == ' ' ? at : word;
        letter = !U8_IS_TRAIL(text[at]) ? at : letter;
        size_t tag = of_format_1 ? format_1_tag_length(text + at) : prose_tag_length(text + at);
        at += tag > 0 ? tag - 1 : 0;
    }
    if (plain->length > LONGEST_CUT)
        return clause > 0 ? clause : word > 0 ? word : letter;
    return cut == CUT_LAST ? plain->length : cut == CUT_WORD ? word : 0;
}

bool prose_take(Prose *prose, Cut cut, Text *out)
{
    Text *plain = &prose->plain;
    size_t length = find_cut(plain, cut, prose->of_format_1);
    if (length == 0)
        return false;
    text_append(out, plain->bytes, length - (plain->bytes[length - 1] == ' '));
    length += plain->bytes[length] == ' ';
    plain->length -= length;
    memmove(plain->bytes, plain->bytes + length, plain->length + 1);
    return true;
}

size_t prose_sentence_length(const char *text)
{
    Text plain = {.bytes = (char *)text, .length = strlen(text)};
    size_t length = find_cut(&plain, CUT_LAST, false);
    return length > 0 ? length + (text[length] == ' ') : plain.length;
}

bool prose_ends_sentence(const Text *taken)
{
    for (size_t at = 0, end = 0; at < taken->length; at++)
        if (stop_at(taken->bytes, at, true, false, &end) == CLAUSE_STOP && end == taken->length)
            return false;
    return true;
}

Stop prose_stop_within(const char *text, size_t from, size_t to)
{
    Stop strongest = NO_STOP;
    for (size_t at = from, end; at < to; at++) {
        Stop stop = stop_at(text, at, true, false, &end);
        strongest = stop > strongest ? stop : strongest;
    }
    return strongest;
}
