/* Where emoji are. Unicode keeps room among its pictographs, so those of later versions are known too. */
#include "bml/speech/text/prose.h"

#include <ctype.h>
#include <string.h>
#include <unicode/uchar.h>

enum { JOINER = 0x200D, KEYCAP = 0x20E3, AS_TEXT = 0xFE0E, AS_EMOJI = 0xFE0F };

/* At the end, or at a byte that is not UTF-8, both the size and the code are 0. */
static size_t decode(const char *text, uint32_t *code)
{
    return utf8_decode(text, strnlen(text, 4), code);
}

static bool is_flag_letter(uint32_t code)
{
    return u_hasBinaryProperty((UChar32)code, UCHAR_REGIONAL_INDICATOR);
}

/* The signs before the watch, such as © and ™, are read, and so are sharps and flats. */
static bool is_picture(uint32_t code)
{
    if (code < U'⌚' || (code >= U'♭' && code <= U'♯'))
        return false;
    UBlockCode block = ublock_getCode((UChar32)code);
    return u_hasBinaryProperty((UChar32)code, UCHAR_EXTENDED_PICTOGRAPHIC) || is_flag_letter(code) ||
           block == UBLOCK_MISCELLANEOUS_SYMBOLS || block == UBLOCK_DINGBATS;
}

/* Selectors, skin tones, the keycap, and the tags that spell a region's flag. */
static bool is_modifier(uint32_t code)
{
    return code == AS_TEXT ||
           (code > JOINER && u_hasBinaryProperty((UChar32)code, UCHAR_EMOJI_COMPONENT) && !is_picture(code));
}

/* A joiner counts only after an emoji, since Persian and the Indic scripts spell with it. The digit on a keycap is
 * read, so only the cap counts. */
size_t emoji_length(const char *text)
{
    uint32_t code, next;
    size_t length = decode(text, &code), size = decode(text + length, &next);
    bool is_made_one = (next == AS_EMOJI || next == KEYCAP) && (code >= 0x80 || code == '#' || code == '*');
    if (length == 0 || !(is_picture(code) || is_modifier(code) || is_made_one || (code == JOINER && is_picture(next))))
        return 0;
    if (is_flag_letter(code) && is_flag_letter(next))
        return length + size;
    for (; is_modifier(next) || next == JOINER || (code == JOINER && is_picture(next));
         size = decode(text + length, &next)) {
        length += size;
        code = next;
    }
    return length;
}

void emoji_plain(const char *emoji, size_t length, Text *out)
{
    uint32_t code;
    for (size_t at = 0, size; at < length && (size = decode(emoji + at, &code)) > 0; at += size)
        if (!is_modifier(code))
            text_append(out, emoji + at, size);
}

bool emoticon_is_comparison(const Text *before, const char *at)
{
    if (at[0] != '<' || !isdigit((unsigned char)at[1]))
        return false;
    for (const char *const *word = NAMES(" is ", " are ", " be ", " was ", " aged ", " age ", " of ", " if ");
         *word != NULL; word++)
        if (before->length >= strlen(*word) && strcmp(before->bytes + before->length - strlen(*word), *word) == 0)
            return true;
    const char *next = at + 2 + (at[2] == ' ');
    for (const char *const *word = NAMES("you", "your", "u", "it", "this", "that", "the", "my", "her", "him", "them");
         *word != NULL; word++)
        if (string_starts_with(next, *word) && !isalpha((unsigned char)next[strlen(*word)]))
            return false;
    return *next != '\0' && *next != '[' && !isupper((unsigned char)*next) && emoji_length(next) == 0;
}
