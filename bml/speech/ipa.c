/* The sounds of the International Phonetic Alphabet, each as the English one that looks most like it. */
#include "bml/speech/articulation.h"

#include <string.h>

/* A name is known by its start, so marks of length, tone and nasality do not matter. Pairs come first. */
static const struct {
    const char *starts, *lookalike;
} SOUNDS[] = {
    {"aɪ ai aj ɑɪ ɑi ʌɪ ɐɪ ", "AY"},
    {"aʊ au aw ɑʊ ɑu ɐʊ ɐ̃ʊ æʊ ", "AW"},
    {"eɪ ei ɛɪ ɛi ", "EY"},
    {"ɔɪ ɔi oɪ oi ɔʏ ɔø œy ", "OY"},
    {"oʊ ou əʊ ", "OW"},
    {"tʃ t͡ʃ tɕ t͡ɕ tʂ ʈʂ ʧ ʨ ", "CH"},
    {"dʒ d͡ʒ dʑ d͡ʑ dʐ ɖʐ ʤ ʥ ", "JH"},
    {"ts t͡s ʦ ", "S"},
    {"dz d͡z ʣ ", "Z"},
    {"a ɑ ä ɶ ã ", "AA"},
    {"æ ", "AE"},
    {"ʌ ɐ ɤ ", "AH"},
    {"ə ɘ ", "AX"},
    {"ɔ ɒ o õ œ ɞ ", "AO"},
    {"ɛ e ẽ ", "EH"},
    {"ɜ ɝ ", "ER"},
    {"ɚ ", "AXR"},
    {"ɪ ", "IH"},
    {"ɨ ᵻ ɯ ", "IX"},
    {"i ĩ ", "IY"},
    {"ʊ ʏ ø ɵ ", "UH"},
    {"u ũ y ", "UW"},
    {"ʉ ", "UX"},
    {"p ʘ ", "P"},
    {"b ɓ β ʙ ", "B"},
    {"m ", "M"},
    {"f ɸ ", "F"},
    {"v ʋ ɱ ⱱ ", "V"},
    {"θ ", "TH"},
    {"ð ", "DH"},
    {"t ʈ ǀ ǃ ǂ ǁ ", "T"},
    {"d ɖ ɗ ", "D"},
    {"ɾ ɽ r ɺ ", "DX"},
    {"k c q x χ ", "K"},
    {"ɡ g ɟ ɢ ɣ ɠ ʄ ʛ ʁ ʀ ɰ ", "G"},
    {"ŋ ɴ ", "NG"},
    {"ʃ ʂ ɕ ɧ ", "SH"},
    {"ʒ ʐ ʑ ", "ZH"},
    {"s ", "S"},
    {"z ", "Z"},
    {"n ɲ ɳ ", "N"},
    {"l ɫ ɭ ʎ ʟ ɬ ɮ ", "L"},
    {"ɹ ɻ ", "R"},
    {"w ʍ ɥ ", "W"},
    {"j ç ʝ ", "Y"},
    {"h ɦ ħ ʕ ʔ ʜ ʢ ʡ ", "HH"},
};

const char *ipa_lookalike(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(SOUNDS); i++) {
        for (const char *start = SOUNDS[i].starts; *start != '\0';) {
            size_t length = strcspn(start, " ");
            if (start[0] == name[0] && strncmp(start, name, length) == 0)
                return SOUNDS[i].lookalike;
            start += length + 1;
        }
    }
    return NULL;
}
