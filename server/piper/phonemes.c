/* eSpeak NG's phonemes for a phrase. It joins some words and parts others, and does not say which is which. So each
 * word is also read alone, and the two readings are matched. */
#include "worker.h"

#include <espeak-ng/speak_lib.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/unorm2.h>
#include <unicode/utf16.h>
#include <unicode/utf8.h>

enum { SEPARATOR = '|' }; /* between phonemes */

/* Stands for the punctuation after a clause, until the word before it is known. */
enum { CLAUSE_END = '\n' };

static PiperSymbol *next_symbol(Symbols *symbols)
{
    if (symbols->count == MOST_SYMBOLS)
        fail("a phrase has more than %d sounds", MOST_SYMBOLS);
    return &symbols->items[symbols->count++];
}

/* The first symbol starts a phoneme, whatever it is. */
static void add_symbol(Symbols *symbols, UChar32 code, bool starts_phoneme, size_t word)
{
    starts_phoneme |= symbols->count == 0;
    PiperSymbol *symbol = next_symbol(symbols);
    *symbol = (PiperSymbol){.starts_phoneme = starts_phoneme, .word = (uint32_t)word};
    size_t length = 0;
    U8_APPEND_UNSAFE(symbol->name, length, code);
}

/* The models read an accent apart from its letter. */
static void add_decomposed(Symbols *symbols, UChar32 code, bool starts_phoneme, size_t word)
{
    UErrorCode error = U_ZERO_ERROR;
    UChar parts[8];
    int32_t count = unorm2_getDecomposition(unorm2_getNFDInstance(&error), code, parts, 8, &error);
    if (count <= 0 || U_FAILURE(error)) {
        add_symbol(symbols, code, starts_phoneme, word);
        return;
    }
    for (int32_t at = 0; at < count; starts_phoneme = false) {
        U16_NEXT(parts, at, count, code);
        add_symbol(symbols, code, starts_phoneme, word);
    }
}

/* A change of language, as in "(en)", is left out. */
static void add_clause(Symbols *symbols, const char *ipa, size_t word)
{
    bool starts_phoneme = true, in_brackets = false;
    bool is_german = strcmp(espeak_GetCurrentVoice()->languages + 1, "de") == 0;
    for (int32_t at = 0, length = (int32_t)strlen(ipa); at < length;) {
        UChar32 code = 0;
        U8_NEXT(ipa, at, length, code);
        in_brackets |= code == '(';
        /* eSpeak NG 1.51 writes "??" for a phoneme that it has no IPA for. German has one, as in "durch". */
        if (code == '?')
            code = !is_german ? 0 : ipa[at] == '?' ? U'ʊ' : U'ɐ';
        if (code > 0 && code != SEPARATOR && !in_brackets)
            add_decomposed(symbols, code, starts_phoneme || code == ' ', word);
        in_brackets &= code != ')';
        starts_phoneme = code == SEPARATOR || code == ' ' || code == ')';
    }
}

static void add_text(Symbols *symbols, const char *text, size_t word, char after_clause)
{
    for (const void *rest = text; rest != NULL;) {
        const char *ipa = espeak_TextToPhonemes(&rest, espeakCHARS_UTF8, espeakPHONEMES_IPA | SEPARATOR << 8);
        size_t before = symbols->count;
        add_clause(symbols, ipa != NULL ? ipa + strspn(ipa, " ") : "", word);
        while (symbols->count > before && symbols->items[symbols->count - 1].name[0] == ' ')
            symbols->count--;
        if (symbols->count > before)
            add_symbol(symbols, after_clause, true, word);
    }
}

static bool is_gap(const PiperSymbol *symbol)
{
    return symbol->name[0] == ' ' || symbol->name[0] == CLAUSE_END;
}

static bool is_stress(const PiperSymbol *symbol)
{
    return strcmp(symbol->name, "ˈ") == 0 || strcmp(symbol->name, "ˌ") == 0;
}

static bool is_vowel(const PiperSymbol *symbol)
{
    return strstr("aeiouyæøœɐɑɒɔɘəɚɛɜɞɤɨɪɯɵɶʉʊʌʏᵻ", symbol->name) != NULL;
}

/* A word alone is stressed and drawn out, so only the first letter of each phoneme is compared. */
static void keep_first_letters(const Symbols *all, Symbols *letters)
{
    letters->count = 0;
    for (const PiperSymbol *symbol = all->items; symbol < all->items + all->count; symbol++)
        if (symbol->starts_phoneme)
            letters->items[letters->count++] = symbol[is_stress(symbol) && symbol + 1 < all->items + all->count];
}

/* Of a sound that one reading lacks. */
enum { SKIP_COST = 2 };

static int cost_of_pair(const PiperSymbol *a, const PiperSymbol *b)
{
    if (is_gap(a) || is_gap(b))
        return is_gap(a) && is_gap(b) ? -1 : 3 * SKIP_COST;
    return strcmp(a->name, b->name) == 0 ? 0 : is_vowel(a) == is_vowel(b) ? 1 : 3;
}

/* By least edit distance. A sound with no partner, as the r that links "for a", joins the word before it. */
static void take_words(Symbols *phrase, const Symbols *alone)
{
    size_t width = alone->count + 1;
    int *costs = allocate((phrase->count + 1) * width, sizeof *costs);
    for (size_t i = 0; i <= phrase->count; i++) {
        for (size_t j = 0; j <= alone->count; j++) {
            int *cost = &costs[i * width + j];
            *cost = SKIP_COST * (int)(i + j);
            if (i == 0 || j == 0)
                continue;
            int skipped = SKIP_COST + (cost[-1] < *(cost - width) ? cost[-1] : *(cost - width));
            int paired = *(cost - width - 1) + cost_of_pair(&phrase->items[i - 1], &alone->items[j - 1]);
            *cost = paired < skipped ? paired : skipped;
        }
    }
    for (size_t i = phrase->count, j = alone->count; i > 0 && alone->count > 0;) {
        const int *cost = &costs[i * width + j];
        PiperSymbol *symbol = &phrase->items[i - 1];
        if (j > 0 && *cost == *(cost - width - 1) + cost_of_pair(symbol, &alone->items[j - 1])) {
            symbol->word = alone->items[--j].word;
            i--;
        } else if (j > 0 && *cost == cost[-1] + SKIP_COST) {
            j--;
        } else {
            symbol->word = alone->items[j < alone->count ? j : j - 1].word;
            i--;
        }
    }
    free(costs);
}

/* The strongest mark after a word, as one that the models know; 0 if there is none. */
static char punctuation_after(const char *text, const PiperWord *words, size_t word_count, size_t word)
{
    static const struct {
        const char *written;
        char read;
    } MARKS[] = {{"?", '?'},  {"!", '!'},  {",", ','}, {";", ';'}, {":", ':'},  {".", '.'},  {"？", '?'}, {"؟", '?'},
                 {"！", '!'}, {"。", '.'}, {"।", '.'}, {"…", '.'}, {"，", ','}, {"、", ','}, {"،", ','}};
    size_t start = words[word].offset + words[word].length;
    size_t end = word + 1 < word_count ? words[word + 1].offset : strlen(text);
    for (size_t i = 0; i < sizeof MARKS / sizeof MARKS[0] && start < end; i++)
        if (memmem(text + start, end - start, MARKS[i].written, strlen(MARKS[i].written)) != NULL)
            return MARKS[i].read;
    return 0;
}

void phonemise(const char *espeak_voice, const char *text, const PiperWord *words, size_t word_count, Symbols *symbols)
{
    static bool started;
    static Symbols phrase, alone, phrase_letters, alone_letters;
    if (!started && espeak_Initialize(AUDIO_OUTPUT_SYNCHRONOUS, 0, NULL, espeakINITIALIZE_DONT_EXIT) <= 0)
        fail("eSpeak NG cannot start");
    started = true;
    /* Choosing the voice again also forgets what the last phrase led it to expect. */
    if (espeak_SetVoiceByName(espeak_voice) != EE_OK)
        fail("eSpeak NG %s lacks its language, \"%s\"", espeak_Info(NULL), espeak_voice);

    phrase.count = alone.count = symbols->count = 0;
    add_text(&phrase, text, 0, CLAUSE_END);
    for (size_t i = 0; i < word_count; i++) {
        char *word = memcpy(allocate(words[i].length + 1, 1), text + words[i].offset, words[i].length);
        add_text(&alone, word, i, ' ');
        free(word);
    }
    keep_first_letters(&phrase, &phrase_letters);
    keep_first_letters(&alone, &alone_letters);
    take_words(&phrase_letters, &alone_letters);

    for (size_t i = 0, letter = 0; i < phrase.count; i++) {
        PiperSymbol *symbol = &phrase.items[i];
        letter += i > 0 && symbol->starts_phoneme;
        symbol->word = phrase_letters.items[letter].word;
        if (symbol->name[0] != CLAUSE_END) {
            *next_symbol(symbols) = *symbol;
            continue;
        }
        size_t word = symbol[-1].word;
        char mark = punctuation_after(text, words, word_count, word);
        add_symbol(symbols, mark != 0 ? mark : ',', true, word);
        if (i + 1 < phrase.count)
            add_symbol(symbols, ' ', true, word);
    }
}
