#include "bml/speech/speech.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <unicode/uscript.h>

bool language_is_valid(const char *tag)
{
    size_t length = 0;
    while (isalnum((unsigned char)tag[length]) || (length > 0 && tag[length] == '-'))
        length++;
    return tag[length] == '\0' && length <= LONGEST_LANGUAGE;
}

bool voice_is_piper(const char *name)
{
    static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    enum { LONGEST_NAME = 64 };
    size_t language = strspn(name, LETTERS);
    if (language < 2 || language > 3 || name[language] != '_' || strspn(name + language + 1, LETTERS) != 2 ||
        name[language + 3] != '-' || strlen(name) > LONGEST_NAME)
        return false;
    while ((unsigned char)*name > ' ' && *name != '/')
        name++;
    return *name == '\0';
}

bool language_is(const char *tag, const char *primary)
{
    size_t length = strlen(primary);
    return strncasecmp(tag, primary, length) == 0 && (tag[length] == '\0' || tag[length] == '-');
}

const char *language_of_script(const char *text)
{
    static const char *const LANGUAGES[] = {
        [USCRIPT_LATIN] = "",        [USCRIPT_HIRAGANA] = "ja", [USCRIPT_HAN] = "zh",    [USCRIPT_GREEK] = "el",
        [USCRIPT_CYRILLIC] = "ru",   [USCRIPT_ARMENIAN] = "hy", [USCRIPT_HEBREW] = "he", [USCRIPT_ARABIC] = "ar",
        [USCRIPT_DEVANAGARI] = "hi", [USCRIPT_BENGALI] = "bn",  [USCRIPT_TAMIL] = "ta",  [USCRIPT_THAI] = "th",
        [USCRIPT_GEORGIAN] = "ka",   [USCRIPT_HANGUL] = "ko"};
    size_t counts[COUNT_OF(LANGUAGES)] = {0}, most = USCRIPT_LATIN;
    while (*text != '\0') {
        size_t script = uscript_getScript((UChar32)letter_folded(letter_next(&text)), &(UErrorCode){U_ZERO_ERROR});
        if (script < COUNT_OF(LANGUAGES))
            counts[script == USCRIPT_KATAKANA ? USCRIPT_HIRAGANA : script]++;
    }
    if (counts[USCRIPT_HIRAGANA] > 0) {
        counts[USCRIPT_HIRAGANA] += counts[USCRIPT_HAN];
        counts[USCRIPT_HAN] = 0;
    }
    for (size_t i = 0; i < COUNT_OF(LANGUAGES); i++)
        most = LANGUAGES[i] != NULL && counts[i] > counts[most] ? i : most;
    return LANGUAGES[most];
}
