#include "server/voice/flite_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Accented letters without their accents, from U+00C0 and from U+1E00; `_` where there is none. */
static const char LATIN[] =
    "AAAAAA_CEEEEIIIIDNOOOOO_OUUUUY__aaaaaa_ceeeeiiiidnooooo_ouuuuy_yAaAaAaCcCcCcCcDdDdEeEeEeEeEeGgGgGgGg"
    "HhHhIiIiIiIiIiIiJjKkkLlLlLlLlLlNnNnNnnNnOoOoOo__RrRrRrSsSsSsSsTtTtTtUuUuUuUuUuUuWwYyYZzZzZzs________"
    "_______E__f_____________Oo_____________Uu___________________DDdLLlNNnAaIiOoUuUuUuUuUu_AaAa____GgKkOo"
    "Oo__jDDdGg__NnAa____AaAaEeEeIiIiOoOoRrRrUuUuSsTt__Hh";
static const char LATIN_ADDITIONAL[] =
    "AaBbBbBbCcDdDdDdDdDdEeEeEeEeEeFfGgHhHhHhHhHhIiIiKkKkKkLlLlLlLlMmMmMmNnNnNnNnOoOoOoOoPpPpRrRrRrRrSsSs"
    "SsSsSsTtTtTtTtUuUuUuUuUuVvVvWwWwWwWwWwXxXxYyZzZzZzhtwyas____AaAaAaAaAaAaAaAaAaAaAaAaEeEeEeEeEeEeEeEe"
    "IiIiOoOoOoOoOoOoOoOoOoOoOoOoUuUuUuUuUuUuUuYyYyYyYy";

/* A space here parts two tokens of one written word. */
static const struct {
    uint32_t code;
    const char *reading;
} READINGS[] = {
    {'&', " and "},       {'+', " plus "},
    {'=', " equals "},    {'@', " at "},
    {0xA2, " cents "},    {0xA9, " copyright "},
    {0xB0, " degrees "},  {0xB1, " plus or minus "},
    {0xB2, " squared "},  {0xB3, " cubed "},
    {0xB5, " micro "},    {0xBC, " one quarter "},
    {0xBD, " one half "}, {0xBE, " three quarters "},
    {0xC6, "Ae"},         {0xD7, " times "},
    {0xDE, "Th"},         {0xDF, "ss"},
    {0xE6, "ae"},         {0xF7, " divided by "},
    {0xFE, "th"},         {0x132, "Ij"},
    {0x133, "ij"},        {0x152, "Oe"},
    {0x153, "oe"},        {0x2BC, "'"},
    {0x2010, "-"},        {0x2011, "-"},
    {0x2018, "'"},        {0x2019, "'"},
    {0x2212, "-"},        {0x3001, ","},
    {0x3002, "."},        {0xFB00, "ff"},
    {0xFB01, "fi"},       {0xFB02, "fl"},
    {0xFB03, "ffi"},      {0xFB04, "ffl"},
};

/* Written before the number, and said after it. Flite reads dollars by itself. */
static const struct {
    uint32_t code;
    const char *one, *many;
} CURRENCIES[] = {
    {0xA3, "pound", "pounds"}, {0xA5, "yen", "yen"}, {0x20AC, "euro", "euros"}, {0x20B9, "rupee", "rupees"}};

static const char *const ABBREVIATIONS[] = {"mr", "mrs", "ms", "dr", "prof", "st",
                                            "mt", "jr",  "sr", "vs", "e.g",  "i.e"};

typedef enum {
    GLYPH_SPACE,
    GLYPH_PAUSE,  /* a dash or an ellipsis: parts words even without spaces */
    GLYPH_MARK,   /* punctuation: dropped at the ends of a word, kept inside it */
    GLYPH_LETTER, /* or a digit, or a symbol that is read aloud */
    GLYPH_ACCENT, /* part of its word, but not read */
    GLYPH_CURRENCY,
} GlyphKind;

typedef struct {
    GlyphKind kind;
    uint32_t code, offset, length;
    char ascii;          /* or 0 */
    const char *reading; /* where one character will not do */
} Glyph;

typedef LIST(Glyph) Glyphs;

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c) != NULL;
}

static int currency_of(uint32_t code)
{
    for (size_t i = 0; i < COUNT_OF(CURRENCIES); i++)
        if (CURRENCIES[i].code == code)
            return (int)i;
    return -1;
}

static void transliterate(Glyph *glyph)
{
    uint32_t code =
        glyph->code >= 0xFF01 && glyph->code <= 0xFF5E ? glyph->code - 0xFEE0 : glyph->code; /* full width */
    for (size_t i = 0; i < COUNT_OF(READINGS); i++) {
        if (READINGS[i].code != code)
            continue;
        if (READINGS[i].reading[1] == '\0')
            glyph->ascii = READINGS[i].reading[0];
        else
            glyph->reading = READINGS[i].reading;
        return;
    }
    if (code > ' ' && code < 0x7F)
        glyph->ascii = (char)code;
    else if (code >= 0xC0 && code - 0xC0 < sizeof LATIN - 1)
        glyph->ascii = LATIN[code - 0xC0];
    else if (code >= 0x1E00 && code - 0x1E00 < sizeof LATIN_ADDITIONAL - 1)
        glyph->ascii = LATIN_ADDITIONAL[code - 0x1E00];
}

static GlyphKind classify(const Glyph *glyph)
{
    uint32_t code = glyph->code;
    if (glyph->reading != NULL || isalnum((unsigned char)glyph->ascii) || is_one_of(glyph->ascii, "$%"))
        return GLYPH_LETTER;
    if (is_one_of(glyph->ascii, ",.?!:;'-/"))
        return GLYPH_MARK;
    if ((code >= 0x2012 && code <= 0x2015) || code == 0x2026)
        return GLYPH_PAUSE;
    if ((code >= 0x300 && code <= 0x36F) || code == 0xAD || code == 0x200C || code == 0x200D || code == 0x2060)
        return GLYPH_ACCENT;
    return currency_of(code) >= 0 ? GLYPH_CURRENCY : GLYPH_SPACE;
}

static bool is_digit_at(const Glyphs *glyphs, size_t at)
{
    return at < glyphs->count && isdigit((unsigned char)glyphs->items[at].ascii);
}

static bool is_lower_at(const Glyphs *glyphs, size_t at)
{
    return at < glyphs->count && islower((unsigned char)glyphs->items[at].ascii);
}

static bool is_inside_word(const Glyphs *glyphs, size_t at)
{
    return at > 0 && at + 1 < glyphs->count && isalnum((unsigned char)glyphs->items[at - 1].ascii) &&
           isalnum((unsigned char)glyphs->items[at + 1].ascii);
}

/* How a mark is read in 5-10, #1, snake_case or example.com; NULL elsewhere. */
static const char *reading_in_context(const Glyphs *glyphs, size_t at)
{
    switch (glyphs->items[at].code) {
    case 0x2013:
        return is_digit_at(glyphs, at - 1) && is_digit_at(glyphs, at + 1) ? " to " : NULL;
    case '#':
        return is_digit_at(glyphs, at + 1) ? " number " : NULL;
    case '_':
        return is_inside_word(glyphs, at) ? " " : NULL;
    case '.':
        return is_inside_word(glyphs, at) && is_lower_at(glyphs, at + 1) && is_lower_at(glyphs, at + 2) ? " dot "
                                                                                                        : NULL;
    default:
        return NULL;
    }
}

/* Marks whose meaning depends on their neighbours. An index before the first wraps round, and is no digit. */
static void read_context(Glyphs *glyphs, size_t at)
{
    Glyph *glyph = &glyphs->items[at];
    bool in_number = is_digit_at(glyphs, at - 1) && is_digit_at(glyphs, at + 1);
    bool starts_word = at == 0 || glyph[-1].kind == GLYPH_SPACE;
    bool doubled =
        (at > 0 && glyph[-1].ascii == glyph->ascii) || (at + 1 < glyphs->count && glyph[1].ascii == glyph->ascii);
    const char *reading = reading_in_context(glyphs, at);
    if (reading != NULL) {
        glyph->kind = GLYPH_LETTER;
        glyph->reading = reading;
    } else if (is_one_of(glyph->ascii, "-.") && !doubled && starts_word && is_digit_at(glyphs, at + 1)) {
        glyph->kind = GLYPH_LETTER;
    } else if ((is_one_of(glyph->ascii, "-.") && doubled) || is_one_of(glyph->ascii, "?!;") ||
               (glyph->ascii == ',' && !in_number)) {
        glyph->kind = GLYPH_PAUSE;
    }
}

static Glyphs read_glyphs(const char *text)
{
    Glyphs glyphs = {0};
    for (size_t at = 0, length = strlen(text); at < length;) {
        uint32_t code = 0;
        size_t size = utf8_decode(text + at, length - at, &code);
        Glyph glyph = {.code = size > 0 ? code : ' ', .offset = (uint32_t)at, .length = size > 0 ? (uint32_t)size : 1};
        transliterate(&glyph);
        glyph.kind = classify(&glyph);
        LIST_ADD(glyphs) = glyph;
        at += glyph.length;
    }
    for (size_t at = 0; at < glyphs.count; at++)
        read_context(&glyphs, at);
    return glyphs;
}

static void spell(Text *spelling, const Glyph *first, const Glyph *last)
{
    int currency = -1;
    for (const Glyph *glyph = first; glyph <= last; glyph++) {
        if (glyph->kind == GLYPH_CURRENCY)
            currency = currency_of(glyph->code);
        else if (glyph->reading != NULL)
            text_put(spelling, glyph->reading);
        else if (glyph->ascii != '\0')
            text_append(spelling, &glyph->ascii, 1);
    }
    if (currency >= 0) {
        bool one = strcmp(text_string(spelling), "1") == 0;
        text_printf(spelling, " %s", one ? CURRENCIES[currency].one : CURRENCIES[currency].many);
    }
}

static void add_word(SpokenTokens *tokens, const Glyph *first, const Glyph *last)
{
    Text spelling = {0};
    spell(&spelling, first, last);
    for (const char *rest = text_string(&spelling); *(rest += strspn(rest, " ")) != '\0';) {
        size_t length = strcspn(rest, " ");
        length = length < LONGEST_SPOKEN_TOKEN ? length : LONGEST_SPOKEN_TOKEN;
        SpokenToken token = {.offset = first->offset, .length = last->offset + last->length - first->offset};
        memcpy(token.name, rest, length);
        LIST_ADD(*tokens) = token;
        rest += length;
    }
    text_free(&spelling);
}

/* The strongest mark after a token is the one that counts. */
static void add_punctuation(SpokenTokens *tokens, const Glyph *glyph)
{
    static const char WEAKEST_FIRST[] = ",:;.!?";
    char mark = glyph->ascii;
    if (glyph->kind == GLYPH_PAUSE ? !is_one_of(mark, "?!;") : mark == '-')
        mark = ',';
    if (tokens->count == 0 || !is_one_of(mark, WEAKEST_FIRST))
        return;
    char *known = &tokens->items[tokens->count - 1].punctuation;
    if (*known == '\0' || strchr(WEAKEST_FIRST, mark) > strchr(WEAKEST_FIRST, *known))
        *known = mark;
}

static bool is_spoken(GlyphKind kind)
{
    return kind == GLYPH_LETTER || kind == GLYPH_CURRENCY;
}

static size_t last_of_word(const Glyphs *glyphs, size_t first)
{
    size_t last = first;
    for (size_t at = first + 1; at < glyphs->count; at++) {
        GlyphKind kind = glyphs->items[at].kind;
        if (kind == GLYPH_SPACE || kind == GLYPH_PAUSE)
            break;
        if (is_spoken(kind) || (kind == GLYPH_ACCENT && last == at - 1))
            last = at;
    }
    return last;
}

SpokenTokens spoken_tokens_read(const char *text)
{
    Glyphs glyphs = read_glyphs(text);
    SpokenTokens tokens = {0};
    for (size_t at = 0; at < glyphs.count; at++) {
        const Glyph *glyph = &glyphs.items[at];
        if (is_spoken(glyph->kind)) {
            at = last_of_word(&glyphs, at);
            add_word(&tokens, glyph, &glyphs.items[at]);
        } else {
            add_punctuation(&tokens, glyph);
        }
    }
    free(glyphs.items);
    return tokens;
}

bool spoken_token_ends_sentence(const SpokenTokens *tokens, size_t at)
{
    const SpokenToken *token = &tokens->items[at];
    if (at + 1 == tokens->count || is_one_of(token->punctuation, "?!"))
        return true;
    bool initial = isupper((unsigned char)token->name[0]) && token->name[0] != 'I' && token->name[1] == '\0';
    if (token->punctuation != '.' || initial)
        return false;
    for (size_t i = 0; i < COUNT_OF(ABBREVIATIONS); i++)
        if (strcasecmp(token->name, ABBREVIATIONS[i]) == 0)
            return false;
    bool dotted = isalpha((unsigned char)token->name[0]) && token->name[1] == '.'; /* U.S. or p.m. */
    return !(dotted || strcmp(token->name, "etc") == 0) || isupper((unsigned char)token[1].name[0]);
}
