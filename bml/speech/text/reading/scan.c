/* Looking at the normalised text, which is valid UTF-8, and making strings. */
#include "bml/speech/text/reading/reader.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <unicode/uchar.h>
#include <unicode/ustring.h>

/* Bytes. No rule cares about a longer word, and the limit keeps a reading's time linear. */
enum { LONGEST_NEIGHBOUR = 48 };

UChar32 code_at(const char *at)
{
    return *at != '\0' ? (UChar32)letter_next(&at) : 0;
}

static const char *previous_code(const char *at)
{
    do
        at--;
    while (U8_IS_TRAIL(*at));
    return at;
}

UChar32 code_before(const char *at)
{
    return code_at(previous_code(at));
}

const char *next_code(const char *at)
{
    if (*at != '\0')
        letter_next(&at);
    return at;
}

bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

bool is_one_of(char byte, const char *bytes)
{
    return byte != '\0' && strchr(bytes, byte) != NULL;
}

bool is_letter(UChar32 code)
{
    return (U_GET_GC_MASK(code) & (U_GC_L_MASK | U_GC_M_MASK)) != 0;
}

bool is_unspaced(UChar32 code)
{
    return code >= 0x80 && is_letter(code) && (letter_is_unspaced((uint32_t)code) || code == U'ー');
}

static bool is_in_word(UChar32 code)
{
    return u_isdigit(code) || (is_letter(code) && !is_unspaced(code));
}

bool starts_word(const char *at)
{
    return !is_in_word(code_before(at));
}

/* Korean writes its particles with no space before them. */
bool ends_word(const char *at)
{
    return !is_in_word(code_at(at)) ||
           (uscript_hasScript(code_at(at), USCRIPT_HANGUL) && !uscript_hasScript(code_before(at), USCRIPT_HANGUL));
}

size_t count_digits(const char *at)
{
    return strspn(at, "0123456789");
}

const char *skip_letters(const char *at)
{
    const char *start = at;
    while (at - start < LONGEST_NEIGHBOUR && is_letter(code_at(at)) && !is_unspaced(code_at(at)))
        at = next_code(at);
    return at;
}

const char *skip_space(const char *at)
{
    return at + (*at == ' ');
}

const char *skip_prefix(const char *at, const char *prefix)
{
    return string_starts_with(at, prefix) ? at + strlen(prefix) : NULL;
}

/* The text starts with two spaces, so this never leaves it. */
Slice word_before(const char *at)
{
    const char *end = at - (at[-1] == ' '), *start = end;
    while (end - start < LONGEST_NEIGHBOUR && is_letter(code_before(start)) && !is_unspaced(code_before(start)))
        start = previous_code(start);
    return (Slice){start, (size_t)(end - start)};
}

Slice word_after(const char *at)
{
    at = skip_space(at);
    return (Slice){at, (size_t)(skip_letters(at) - at)};
}

bool is_listed(Slice word, const char *words)
{
    while (words != NULL && *words != '\0') {
        size_t length = strcspn(words, " ");
        if (length == word.length && strncasecmp(words, word.at, length) == 0)
            return true;
        words = skip_space(words + length);
    }
    return false;
}

bool is_capitalised(Slice word)
{
    return word.length > 0 && u_isupper(code_at(word.at));
}

bool is_in_capitals(Slice word)
{
    for (const char *at = word.at; at < word.at + word.length; at = next_code(at))
        if (!u_isupper(code_at(at)))
            return false;
    return word.length > 0;
}

const char *table_find(Table table, Slice key)
{
    for (; table != NULL && *table != NULL; table++)
        if (strcspn(*table, " ") == key.length && strncmp(*table, key.at, key.length) == 0)
            return *table + key.length + 1;
    return NULL;
}

const char *table_match(Table table, const char *at, const char **end)
{
    const char *value = NULL;
    size_t longest = 0;
    for (; table != NULL && *table != NULL; table++) {
        size_t length = **table == *at ? strcspn(*table, " ") : 0;
        if (length > longest && strncmp(*table, at, length) == 0 &&
            (ends_word(at + length) || starts_word(at + length))) {
            longest = length;
            value = *table + length + 1;
            *end = at + length;
        }
    }
    return value;
}

Slice slice_of(const char *text)
{
    return (Slice){text, strlen(text)};
}

const char *replace_all(Reader *reader, const char *text, Slice old, const char *replacement)
{
    Text result = {0};
    for (const char *found; (found = memmem(text, strlen(text), old.at, old.length)) != NULL; text = found + old.length)
        text_printf(&result, "%.*s%s", (int)(found - text), text, replacement);
    if (result.bytes != NULL)
        text = arena_printf(&reader->arena, "%s%s", result.bytes, text);
    text_free(&result);
    return text;
}

const char *in_small_letters(Reader *reader, Slice word)
{
    char *small = arena_substring(&reader->arena, word.at, word.length);
    for (size_t i = 0; i < word.length; i++)
        small[i] = (char)tolower((unsigned char)small[i]);
    return small;
}

const char *fill_pattern(Reader *reader, const char *pattern, const char *first, const char *second)
{
    return replace_all(reader, replace_all(reader, pattern, slice_of("{0}"), first), slice_of("{1}"), second);
}

const char *to_utf8(Reader *reader, const UChar *text, int32_t length)
{
    UErrorCode error = U_ZERO_ERROR;
    char *bytes = arena_alloc(&reader->arena, (size_t)length + 1, 3);
    u_strToUTF8(bytes, 3 * length + 1, NULL, text, length, &error);
    return U_SUCCESS(error) ? bytes : "";
}

UChar *to_utf16(Reader *reader, Slice text)
{
    UErrorCode error = U_ZERO_ERROR;
    UChar *units = arena_alloc(&reader->arena, text.length + 1, sizeof *units);
    u_strFromUTF8(units, (int32_t)text.length + 1, NULL, text.at, (int32_t)text.length, &error);
    return units;
}
