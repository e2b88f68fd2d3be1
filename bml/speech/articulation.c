/* A sound that is made with the tongue insists on little, so the vowels show through it. */
#include "bml/speech/articulation.h"

#include <string.h>
#include <unicode/utf8.h>

#define VOWEL(viseme) VISEME_##viseme, true, NULL
#define DIPHTHONG(viseme, glide) VISEME_##viseme, true, glide
#define CONSONANT(viseme) VISEME_##viseme, false, NULL

/* clang-format off */
static const Articulation SOUNDS[] = {
    /*      shape           jaw             rounding */
    {"AA",  {1.00F, 1.0F}, {1.00F, 1.0F}, {0.00F, 0.7F}, VOWEL(AA)},
    {"AE",  {0.95F, 1.0F}, {0.90F, 1.0F}, {0.00F, 1.0F}, VOWEL(AA)},
    {"AH",  {0.70F, 0.9F}, {0.66F, 0.9F}, {0.00F, 0.4F}, VOWEL(AA)},
    {"AX",  {0.50F, 0.6F}, {0.48F, 0.6F}, {0.00F, 0.2F}, VOWEL(AA)},
    {"AO",  {1.00F, 1.0F}, {0.82F, 1.0F}, {0.50F, 1.0F}, VOWEL(O)},
    {"EH",  {1.00F, 1.0F}, {0.70F, 1.0F}, {0.00F, 0.9F}, VOWEL(E)},
    {"ER",  {0.90F, 1.0F}, {0.36F, 0.9F}, {0.35F, 0.7F}, VOWEL(RR)},
    {"AXR", {0.70F, 0.7F}, {0.34F, 0.7F}, {0.30F, 0.5F}, VOWEL(RR)},
    {"IH",  {0.75F, 0.9F}, {0.42F, 0.9F}, {0.00F, 0.7F}, VOWEL(I)},
    {"IX",  {0.55F, 0.6F}, {0.36F, 0.6F}, {0.00F, 0.3F}, VOWEL(I)},
    {"IY",  {1.00F, 1.1F}, {0.28F, 1.0F}, {0.00F, 1.2F}, VOWEL(I)},
    {"UH",  {0.75F, 1.0F}, {0.38F, 0.9F}, {0.65F, 1.2F}, VOWEL(U)},
    {"UW",  {1.00F, 1.2F}, {0.24F, 1.0F}, {1.00F, 2.0F}, VOWEL(U)},
    {"UX",  {0.85F, 1.0F}, {0.28F, 0.9F}, {0.78F, 1.3F}, VOWEL(U)},
    {"AW",  {1.00F, 1.0F}, {0.98F, 1.1F}, {0.00F, 1.0F}, DIPHTHONG(AA, "UX")},
    {"AY",  {1.00F, 1.0F}, {0.98F, 1.1F}, {0.00F, 0.9F}, DIPHTHONG(AA, "IH")},
    {"EY",  {1.00F, 1.0F}, {0.62F, 1.0F}, {0.00F, 1.0F}, DIPHTHONG(E, "IY")},
    {"OW",  {1.00F, 1.1F}, {0.66F, 1.0F}, {0.65F, 1.4F}, DIPHTHONG(O, "UX")},
    {"OY",  {1.00F, 1.1F}, {0.68F, 1.0F}, {0.70F, 1.4F}, DIPHTHONG(O, "IY")},
    {"P",   {1.00F, 0.0F}, {0.16F, 0.7F}, {0.00F, 0.05F}, CONSONANT(PP)},
    {"B",   {1.00F, 0.0F}, {0.16F, 0.7F}, {0.00F, 0.05F}, CONSONANT(PP)},
    {"M",   {1.00F, 0.0F}, {0.18F, 0.6F}, {0.00F, 0.05F}, CONSONANT(PP)},
    {"F",   {1.00F, 0.0F}, {0.14F, 1.0F}, {0.00F, 0.2F}, CONSONANT(FF)},
    {"V",   {1.00F, 0.0F}, {0.14F, 0.9F}, {0.00F, 0.2F}, CONSONANT(FF)},
    {"TH",  {1.00F, 2.0F}, {0.30F, 1.0F}, {0.00F, 0.1F}, CONSONANT(TH)},
    {"DH",  {0.85F, 1.4F}, {0.30F, 0.8F}, {0.00F, 0.1F}, CONSONANT(TH)},
    {"T",   {0.85F, 0.7F}, {0.17F, 0.7F}, {0.00F, 0.05F}, CONSONANT(DD)},
    {"D",   {0.80F, 0.6F}, {0.20F, 0.6F}, {0.00F, 0.05F}, CONSONANT(DD)},
    {"DX",  {0.60F, 0.3F}, {0.28F, 0.3F}, {0.00F, 0.05F}, CONSONANT(DD)},
    {"K",   {0.75F, 0.4F}, {0.34F, 0.3F}, {0.00F, 0.05F}, CONSONANT(KK)},
    {"G",   {0.75F, 0.4F}, {0.34F, 0.3F}, {0.00F, 0.05F}, CONSONANT(KK)},
    {"NG",  {0.65F, 0.3F}, {0.32F, 0.3F}, {0.00F, 0.05F}, CONSONANT(KK)},
    {"CH",  {1.00F, 1.8F}, {0.10F, 1.8F}, {0.35F, 0.9F}, CONSONANT(CH)},
    {"JH",  {1.00F, 1.6F}, {0.10F, 1.6F}, {0.35F, 0.9F}, CONSONANT(CH)},
    {"SH",  {1.00F, 1.8F}, {0.10F, 1.8F}, {0.40F, 1.0F}, CONSONANT(CH)},
    {"ZH",  {1.00F, 1.6F}, {0.10F, 1.6F}, {0.40F, 1.0F}, CONSONANT(CH)},
    {"S",   {1.00F, 1.3F}, {0.07F, 1.8F}, {0.00F, 0.1F}, CONSONANT(SS)},
    {"Z",   {0.90F, 1.1F}, {0.08F, 1.5F}, {0.00F, 0.1F}, CONSONANT(SS)},
    {"N",   {0.75F, 0.5F}, {0.24F, 0.45F}, {0.00F, 0.05F}, CONSONANT(NN)},
    {"L",   {0.85F, 0.7F}, {0.30F, 0.45F}, {0.00F, 0.05F}, CONSONANT(NN)},
    {"R",   {0.95F, 1.0F}, {0.26F, 0.6F}, {0.45F, 0.8F}, CONSONANT(RR)},
    {"W",   {1.00F, 2.0F}, {0.14F, 1.2F}, {1.00F, 3.0F}, CONSONANT(U)},
    {"Y",   {0.80F, 0.6F}, {0.24F, 0.6F}, {0.00F, 0.15F}, CONSONANT(I)},
    {"HH",  {0.50F, 0.03F}, {0.45F, 0.1F}, {0.00F, 0.02F}, CONSONANT(AA)},
};
/* clang-format on */

static const Articulation *find_arpabet(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(SOUNDS); i++)
        if (SOUNDS[i].name[0] == name[0] && strcmp(SOUNDS[i].name, name) == 0)
            return &SOUNDS[i];
    return NULL;
}

const Articulation *articulation_of(const char *name)
{
    const Articulation *sound = find_arpabet(name);
    const char *lookalike = sound == NULL ? ipa_lookalike(name) : NULL;
    return lookalike != NULL ? find_arpabet(lookalike) : sound;
}

bool phoneme_is_vowel(const Phoneme *phoneme)
{
    const Articulation *sound = articulation_of(phoneme->name);
    return sound != NULL && sound->vowel;
}

/* A name that is too long loses its last diacritics. */
bool phoneme_set_name(Phoneme *phoneme, const char *written)
{
    static const char PRIMARY[] = "ˈ", SECONDARY[] = "ˌ";
    bool marked = strncmp(written, PRIMARY, 2) == 0 || strncmp(written, SECONDARY, 2) == 0;
    written += marked ? 2 : 0;
    size_t whole = strcspn(written, "0123456789"),
           length = whole < sizeof phoneme->name ? whole : sizeof phoneme->name - 1;
    while (length > 0 && U8_IS_TRAIL(written[length]))
        length--;
    memset(phoneme->name, 0, sizeof phoneme->name);
    memcpy(phoneme->name, written, length);
    phoneme->stressed = phoneme_is_vowel(phoneme) && (marked || written[whole] == '1' || written[whole] == '2');
    return articulation_of(phoneme->name) != NULL;
}
