/* Where the words of a text are, in any script. */
#include "bml/speech/track.h"

#include <string.h>

typedef struct {
    uint32_t first, last;
} Range;

static bool is_in(uint32_t code, const Range *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return true;
    return false;
}

uint32_t letter_folded(uint32_t code)
{
    static const Range NOT_LETTERS[] = {{0, '0' - 1},     {'9' + 1, 'A' - 1}, {'Z' + 1, 'a' - 1}, {'z' + 1, 0xBF},
                                        {0xD7, 0xD7},     {0xF7, 0xF7},       {0x60C, 0x60C},     {0x61B, 0x61F},
                                        {0x6D4, 0x6D4},   {0x964, 0x965},     {0x2000, 0x2BFF},   {0x3000, 0x3004},
                                        {0x3008, 0x303F}, {0x30FB, 0x30FB},   {0xFE00, 0xFE6F},   {0xFF00, 0xFF0F},
                                        {0xFF1A, 0xFF20}, {0xFF5B, 0xFF65},   {0x1F000, 0x1FAFF}};
    static const Range CAPITALS[] = {{'A', 'Z'}, {0xC0, 0xDE}, {0x391, 0x3A9}, {0x410, 0x42F}};
    if (is_in(code, NOT_LETTERS, COUNT_OF(NOT_LETTERS)))
        return 0;
    return is_in(code, CAPITALS, COUNT_OF(CAPITALS)) ? code + 0x20 : code;
}

/* Thai, Lao, Burmese, Khmer, kana and Chinese characters. */
static bool is_unspaced(uint32_t code)
{
    static const Range SCRIPTS[] = {{0xE00, 0xEFF},   {0x1000, 0x109F}, {0x1780, 0x17FF},
                                    {0x3000, 0x9FFF}, {0xF900, 0xFAFF}, {0x20000, 0x3FFFF}};
    return is_in(code, SCRIPTS, COUNT_OF(SCRIPTS));
}

/* Vowel signs and tone marks, which belong to the character before them. */
static bool is_dependent(uint32_t code)
{
    static const Range SIGNS[] = {{0x300, 0x36F},   {0xE30, 0xE3A},   {0xE47, 0xE4E},   {0xEB0, 0xEBC},  {0xEC8, 0xECD},
                                  {0x102B, 0x103E}, {0x17B6, 0x17D3}, {0x3099, 0x309A}, {0x30FC, 0x30FC}};
    return is_in(code, SIGNS, COUNT_OF(SIGNS));
}

static bool parts_words(uint32_t code)
{
    return code <= ' ' || code == 0xA0 || (code >= 0x2012 && code <= 0x2015) || code == 0x2026 || code >= 0x3000;
}

Words words_split(const char *text)
{
    Words words = {0};
    bool open = false, alone = false;
    for (size_t at = 0, length = strlen(text); at < length;) {
        uint32_t code = 0;
        size_t size = utf8_decode(text + at, length - at, &code);
        if (size == 0 || letter_folded(code) == 0) {
            open = open && !parts_words(code);
            at += size > 0 ? size : 1;
            continue;
        }
        if (!open || (!is_dependent(code) && (alone || is_unspaced(code)))) {
            LIST_ADD(words) = (Word){.offset = (uint32_t)at};
            alone = is_unspaced(code);
        }
        open = true;
        at += size;
        words.items[words.count - 1].length = (uint32_t)at - words.items[words.count - 1].offset;
    }
    return words;
}
