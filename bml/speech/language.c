#include "bml/speech/speech.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

bool language_is_valid(const char *tag)
{
    size_t length = 0;
    while (isalnum((unsigned char)tag[length]) || (length > 0 && tag[length] == '-'))
        length++;
    return tag[length] == '\0' && length <= LONGEST_LANGUAGE;
}

bool language_is(const char *tag, const char *primary)
{
    size_t length = strlen(primary);
    return strncasecmp(tag, primary, length) == 0 && (tag[length] == '\0' || tag[length] == '-');
}

const char *language_of_script(const char *text)
{
    enum { KANA = 1, HAN };
    static const struct {
        uint32_t first, last;
        const char *language;
    } SCRIPTS[] = {{'a', 0x24F, ""},
                   [KANA] = {0x3040, 0x30FF, "ja"},
                   [HAN] = {0x3400, 0x9FFF, "zh"},
                   {0x370, 0x3FF, "el"},
                   {0x400, 0x4FF, "ru"},
                   {0x530, 0x58F, "hy"},
                   {0x590, 0x5FF, "he"},
                   {0x600, 0x6FF, "ar"},
                   {0x900, 0x97F, "hi"},
                   {0x980, 0x9FF, "bn"},
                   {0xB80, 0xBFF, "ta"},
                   {0xE00, 0xE7F, "th"},
                   {0x10A0, 0x10FF, "ka"},
                   {0xAC00, 0xD7AF, "ko"}};
    size_t counts[COUNT_OF(SCRIPTS)] = {0}, most = 0;
    while (*text != '\0') {
        uint32_t code = letter_folded(letter_next(&text));
        for (size_t i = 0; i < COUNT_OF(SCRIPTS); i++)
            counts[i] += code >= SCRIPTS[i].first && code <= SCRIPTS[i].last;
    }
    counts[KANA] += counts[KANA] > 0 ? counts[HAN] : 0;
    for (size_t i = 0; i < COUNT_OF(SCRIPTS); i++)
        most = counts[i] > counts[most] ? i : most;
    return SCRIPTS[most].language;
}
