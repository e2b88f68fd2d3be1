/* Where emoji are. The ranges are whole blocks, so that those of later Unicode versions are known too. */
#include "bml/speech/text/prose.h"

#include <string.h>

enum { JOINER = 0x200D, KEYCAP = 0x20E3, AS_TEXT = 0xFE0E, AS_EMOJI = 0xFE0F };

/* At the end, or at a byte that is not UTF-8, both the size and the code are 0. */
static size_t decode(const char *text, uint32_t *code)
{
    size_t size = utf8_decode(text, strnlen(text, 4), code);
    *code = size > 0 ? *code : 0;
    return size;
}

/* Sharps and flats lie among the symbols, and are read. */
static bool is_picture(uint32_t code)
{
    static const uint32_t RANGES[][2] = {{0x231A, 0x231B}, {0x2328, 0x2328}, {0x23CF, 0x23CF},  {0x23E9, 0x23FA},
                                         {0x25FB, 0x25FE}, {0x2600, 0x266C}, {0x2670, 0x27BF},  {0x2B00, 0x2BFF},
                                         {0x3297, 0x3297}, {0x3299, 0x3299}, {0x1F000, 0x1FAFF}};
    for (size_t i = 0; i < COUNT_OF(RANGES) && code >= RANGES[i][0]; i++)
        if (code <= RANGES[i][1])
            return true;
    return false;
}

static bool is_flag_letter(uint32_t code)
{
    return code >= 0x1F1E6 && code <= 0x1F1FF;
}

/* Selectors, skin tones, the keycap, and the tags that spell a region's flag. */
static bool is_modifier(uint32_t code)
{
    return code == AS_TEXT || code == AS_EMOJI || code == KEYCAP || (code >= 0x1F3FB && code <= 0x1F3FF) ||
           (code >= 0xE0020 && code <= 0xE007F);
}

/* A joiner counts only after an emoji, since Persian and the Indic scripts spell with it. */
size_t emoji_length(const char *text)
{
    uint32_t code, next;
    size_t length = decode(text, &code), size = decode(text + length, &next);
    bool is_made_one =
        (next == AS_EMOJI || next == KEYCAP) && (code >= 0x80 || strchr("#*0123456789", (int)code) != NULL);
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
