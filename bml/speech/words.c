/* Where the words of a text are, in any script. */
#include "bml/speech/speech.h"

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

uint32_t letter_next(const char **at)
{
    uint32_t code = 0;
    size_t size = utf8_decode(*at, strnlen(*at, 4), &code);
    *at += size > 0 ? size : 1;
    return size > 0 ? code : 0;
}

static uint32_t lower_case(uint32_t code)
{
    /* Where the shift is 1, capitals and small letters take turns. */
    static const struct {
        uint32_t first, last, shift;
    } CAPITALS[] = {{'A', 'Z', 0x20},     {0xC0, 0xDE, 0x20},   {0x100, 0x12E, 1},    {0x132, 0x136, 1},
                    {0x139, 0x147, 1},    {0x14A, 0x176, 1},    {0x179, 0x17D, 1},    {0x218, 0x21A, 1},
                    {0x386, 0x386, 0x26}, {0x388, 0x38A, 0x25}, {0x38C, 0x38C, 0x40}, {0x38E, 0x38F, 0x3F},
                    {0x391, 0x3A9, 0x20}, {0x400, 0x40F, 0x50}, {0x410, 0x42F, 0x20}, {0x490, 0x4BE, 1}};
    for (size_t i = 0; i < COUNT_OF(CAPITALS) && code >= CAPITALS[i].first; i++)
        if (code <= CAPITALS[i].last && (CAPITALS[i].shift > 1 || (code - CAPITALS[i].first) % 2 == 0))
            return code + CAPITALS[i].shift;
    return code;
}

uint32_t letter_folded(uint32_t code)
{
    static const Range NOT_LETTERS[] = {{0, '0' - 1},     {'9' + 1, 'A' - 1}, {'Z' + 1, 'a' - 1}, {'z' + 1, 0xBF},
                                        {0xD7, 0xD7},     {0xF7, 0xF7},       {0x60C, 0x60C},     {0x61B, 0x61F},
                                        {0x6D4, 0x6D4},   {0x964, 0x965},     {0x2000, 0x2BFF},   {0x3000, 0x3004},
                                        {0x3008, 0x303F}, {0x30FB, 0x30FB},   {0xFE00, 0xFE6F},   {0xFF00, 0xFF0F},
                                        {0xFF1A, 0xFF20}, {0xFF5B, 0xFF65},   {0x1F000, 0x1FAFF}};
    return is_in(code, NOT_LETTERS, COUNT_OF(NOT_LETTERS)) ? 0 : lower_case(code);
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
    for (const char *at = text; *at != '\0';) {
        uint32_t offset = (uint32_t)(at - text), code = letter_next(&at);
        if (letter_folded(code) == 0) {
            open = open && !parts_words(code);
            continue;
        }
        if (!open || (!is_dependent(code) && (alone || is_unspaced(code)))) {
            LIST_ADD(words) = (Word){.offset = offset};
            alone = is_unspaced(code);
        }
        open = true;
        words.items[words.count - 1].length = (uint32_t)(at - text) - words.items[words.count - 1].offset;
    }
    return words;
}
