/* Where the words of a text are, in any script. */
#include "bml/speech/speech.h"

#include <string.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>

uint32_t letter_next(const char **at)
{
    uint32_t code;
    size_t size = utf8_decode(*at, strnlen(*at, 4), &code);
    *at += size > 0 ? size : 1;
    return code;
}

uint32_t letter_folded(uint32_t code)
{
    UChar32 c = (UChar32)code;
    uint32_t in_words = U_GC_L_MASK | U_GC_ND_MASK | U_GC_NL_MASK | U_GC_MN_MASK | U_GC_MC_MASK;
    if ((U_GET_GC_MASK(c) & in_words) == 0 || u_hasBinaryProperty(c, UCHAR_VARIATION_SELECTOR))
        return 0;
    /* Folding alone would leave the Turkish İ as it is. */
    return (uint32_t)u_foldCase(u_tolower(c), U_FOLD_CASE_DEFAULT);
}

bool letter_is_unspaced(uint32_t code)
{
    return uscript_breaksBetweenLetters(uscript_getScript((UChar32)code, &(UErrorCode){U_ZERO_ERROR}));
}

/* Accents, tone marks, and vowel signs that are written after the character that they belong to. */
static bool is_dependent(UChar32 c)
{
    return (U_GET_GC_MASK(c) & U_GC_M_MASK) != 0 || c == U'ー' ||
           (u_getIntPropertyValue(c, UCHAR_INDIC_SYLLABIC_CATEGORY) == U_INSC_VOWEL_DEPENDENT &&
            !u_hasBinaryProperty(c, UCHAR_LOGICAL_ORDER_EXCEPTION));
}

/* Of what is no letter. Hyphens and apostrophes lie within words; the punctuation of East Asia, from its space on,
 * does not. */
static bool parts_words(uint32_t code)
{
    UChar32 c = (UChar32)code;
    return code <= ' ' || u_isUWhiteSpace(c) || code == U'…' || code >= U'\u3000' ||
           (u_charType(c) == U_DASH_PUNCTUATION && !u_hasBinaryProperty(c, UCHAR_HYPHEN));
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
        if (!open || (!is_dependent((UChar32)code) && (alone || letter_is_unspaced(code)))) {
            LIST_ADD(words) = (Word){.offset = offset};
            alone = letter_is_unspaced(code);
        }
        open = true;
        words.items[words.count - 1].length = (uint32_t)(at - text) - words.items[words.count - 1].offset;
    }
    return words;
}

size_t word_opening(const char *text, size_t previous_end, size_t offset)
{
    size_t start = offset;
    while (start > previous_end && text[start - 1] != ' ')
        start--;
    return start > previous_end || previous_end == 0 ? start : offset;
}
