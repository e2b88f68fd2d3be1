/* The first pass: markup goes, pronunciations are put in, and characters take their plain forms. */
#include "bml/speech/text/markup.h"
#include "bml/speech/text/reading/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/uchar.h>
#include <unicode/unorm2.h>

/* Bytes within which emphasis, a link or a citation must close. */
enum { LONGEST_PAIR = 400, LONGEST_CITATION = 40 };

typedef struct {
    Reader *reader;
    const char *text;
    bool *is_closer; /* for each byte: it ends markup that has been opened */
    const char *last_closing_tag;
    const char *fraction_bar; /* the }{ of the last \frac */
    bool in_superscript;
} Normaliser;

static const char *put(Normaliser *normaliser, const char *from, const char *to, const char *string)
{
    Reader *reader = normaliser->reader;
    for (Text *out = &reader->normalised; *string != '\0'; string++) {
        if (*string == ' ' && out->bytes[out->length - 1] == ' ')
            continue;
        text_append(out, string, 1);
        LIST_ADD(reader->origins) = (Origin){(uint32_t)(from - normaliser->text), (uint32_t)(to - normaliser->text)};
    }
    return to;
}

static const char *written_so_far(const Normaliser *normaliser)
{
    return normaliser->reader->normalised.bytes + normaliser->reader->normalised.length;
}

/* ---- Characters ---- */

static bool is_superscript(UChar32 code)
{
    return code != U'ª' && code != U'º' && code != U'™' && code != U'℠' &&
           u_getIntPropertyValue(code, UCHAR_DECOMPOSITION_TYPE) == U_DT_SUPER && !u_isalpha(code);
}

/* Persian and the Indic scripts spell with the joiners. */
static bool is_invisible(const Normaliser *normaliser, UChar32 code)
{
    UChar32 before = code_before(written_so_far(normaliser));
    if (code == NON_JOINER || code == JOINER)
        return before < 0x600 || !is_letter(before);
    return u_hasBinaryProperty(code, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) || code == KEYCAP;
}

static const char *plain_form(Normaliser *normaliser, const char *from, const char *to)
{
    static const char *const FORMS[] = {"’ '",   "‘ '", "ʼ '", "´ '", "‐ -",   "‑ -",   "‒ –",   "″ ″",
                                        "… …",   "º º", "ª ª", "™ ™", "№ №",   "， ，", "！ ！", "？ ？",
                                        "； ；", "٫ .", "٬ ,", "٪ %", "～ 〜", "🔟 10",  "➕ +",   "➖ −",
                                        "➗ ÷",   "✖ ×", "⩽ ≤", "⩾ ≥", "≦ ≤",   "≧ ≥",   NULL};
    Reader *reader = normaliser->reader;
    Slice written = {from, (size_t)(to - from)};
    const char *form = table_find(FORMS, written);
    if (form != NULL)
        return form;
    UErrorCode error = U_ZERO_ERROR;
    UChar plain[128];
    const UNormalizer2 *forms = u_isalpha(code_at(from)) && is_unspaced(code_at(from)) && code_at(from) < 0x2000
                                    ? unorm2_getNFCInstance(&error) /* NFKC would part Thai's vowel am. */
                                    : unorm2_getNFKCInstance(&error);
    int32_t length = unorm2_normalize(forms, to_utf16(reader, written), -1, plain, COUNT_OF(plain), &error);
    return U_SUCCESS(error) ? to_utf8(reader, plain, length) : arena_substring(&reader->arena, from, written.length);
}

/* `character` is what the bytes from `from` to `to` stand for. */
static const char *put_character(Normaliser *normaliser, const char *from, const char *to, Slice character)
{
    UChar32 code = code_at(character.at);
    bool was_in_superscript = normaliser->in_superscript;
    normaliser->in_superscript = is_superscript(code);
    if ((code == NO_BREAK_SPACE || code == THIN_SPACE || code == NARROW_NO_BREAK_SPACE) &&
        is_digit(written_so_far(normaliser)[-1]) && count_digits(to) == 3)
        return to;
    if (u_isUWhiteSpace(code) || u_iscntrl(code) != (u_charType(code) == U_FORMAT_CHAR))
        return put(normaliser, from, to, " ");
    if (code < 0x80 && character.length == 1)
        return put(normaliser, from, to, (char[]){(char)code, '\0'});
    if (is_invisible(normaliser, code))
        return to;
    if (u_isdigit(code))
        return put(normaliser, from, to, (char[]){(char)('0' + u_charDigitValue(code)), '\0'});
    if (normaliser->in_superscript && !was_in_superscript) {
        if ((code == U'²' || code == U'³') && !is_superscript(code_at(to)))
            return put(normaliser, from, to, code == U'²' ? "²" : "³");
        put(normaliser, from, to, "^");
    }
    if (u_getIntPropertyValue(code, UCHAR_DECOMPOSITION_TYPE) == U_DT_FRACTION &&
        is_digit(written_so_far(normaliser)[-1]))
        put(normaliser, from, to, " ");
    return put(normaliser, from, to, plain_form(normaliser, character.at, character.at + character.length));
}

/* A letter is taken with its accents, so that they can be composed. */
static const char *take_character(Normaliser *normaliser, const char *at)
{
    const char *end = next_code(at);
    for (int marks = 0; marks < 8 && u_isalpha(code_at(at)) && u_getCombiningClass(code_at(end)) != 0; marks++)
        end = next_code(end);
    return put_character(normaliser, at, end, (Slice){at, (size_t)(end - at)});
}

/* ---- Markup ---- */

static const char *take_tag(Normaliser *normaliser, const char *at)
{
    Reader *reader = normaliser->reader;
    Markup markup = markup_at(at);
    const char *end = at + markup.length;
    /* A tag that is never closed is being spoken of, as in "the <div> element". */
    const char *closer = markup.kind == MARKUP_HIDDEN ? strcasestr(end, markup.closer) : NULL;
    if ((markup.kind == MARKUP_INLINE || markup.kind == MARKUP_BLOCK) &&
        strpbrk(arena_substring(&reader->arena, at, markup.length), "/=") == NULL && at >= normaliser->last_closing_tag)
        return NULL;
    if (markup.kind == MARKUP_HIDDEN && closer == NULL && at > normaliser->text)
        return NULL;
    switch (markup.kind) {
    case MARKUP_INLINE:
        return end;
    case MARKUP_LINE_BREAK:
        return put(normaliser, at, end, ", ");
    case MARKUP_BLOCK:
        return put(normaliser, at, end, ". ");
    case MARKUP_PAUSE:
        LIST_ADD(reader->pauses) = (Pause){(uint32_t)(at - normaliser->text), markup.seconds};
        return put(normaliser, at, end, " ");
    case MARKUP_ENTITY:
        return put_character(normaliser, at, end, slice_of(markup.character));
    case MARKUP_HIDDEN:
        if (closer == NULL)
            LIST_ADD(reader->omitted) = arena_printf(&reader->arena, "%.*s…", (int)markup.length, at);
        return put(normaliser, at, closer != NULL ? closer + strlen(markup.closer) : at + strlen(at), " ");
    default:
        return NULL;
    }
}

/* Such as [1] or [2, 3], but not an index or a list that the sentence is about. */
static const char *take_citation(const Normaliser *normaliser, const char *at)
{
    if (skip_prefix(at, "【") != NULL) {
        const char *end = memmem(at, strnlen(at, LONGEST_PAIR), "】", strlen("】"));
        return end != NULL && memmem(at, (size_t)(end - at), "†", strlen("†")) != NULL ? next_code(end) : NULL;
    }
    if (*at != '[')
        return NULL;
    const char *first = at + 1 + (at[1] == '^'), *end = first, *before = written_so_far(normaliser);
    while (end - at < LONGEST_CITATION && is_one_of(*end, "0123456789, -"))
        end++;
    Slice word = word_before(before);
    bool is_index = before[-1] != ' ' && word.length > 0 && (word.length <= 3 || is_listed(word, "list array items"));
    bool is_subject =
        is_listed(word, "is are was be of to and or as get gives returns list array vector range interval") ||
        is_one_of(before[-1 - (before[-1] == ' ')], "=:") || normaliser->reader->normalised.length == 2;
    bool is_number = is_digit(*first) && *first != '0' && count_digits(first) <= 3 && *end == ']';
    return is_number && (first > at + 1 || (!is_index && !is_subject)) ? end + 1 : NULL;
}

static void mark_closer(Normaliser *normaliser, const char *from, const char *to)
{
    memset(normaliser->is_closer + (from - normaliser->text), true, (size_t)(to - from));
}

/* Markdown that reached a `speech`: emphasis, code and links. */
static const char *take_pair(Normaliser *normaliser, const char *at)
{
    const char *limit = is_one_of(*at, "[*_~`") ? at + strnlen(at, LONGEST_PAIR) : at;
    if (*at == '[') {
        const char *middle = memchr(at, ']', (size_t)(limit - at));
        bool is_link = middle != NULL && skip_prefix(middle, "](http") != NULL;
        const char *end = is_link ? memchr(middle, ')', (size_t)(limit - middle)) : NULL;
        if (end != NULL)
            mark_closer(normaliser, middle, end + 1);
        return end != NULL ? at + 1 : NULL;
    }
    size_t run = 0;
    while (at + run < limit && run < 3 && at[run] == *at)
        run++;
    if (run == 0 || (*at == '~' && run == 1) || at[run] == ' ' || at[run] == *at ||
        written_so_far(normaliser)[-1] == *at || !starts_word(written_so_far(normaliser)))
        return NULL;
    for (const char *end = at + run + 1; end + run <= limit; end++) {
        if (strncmp(end, at, run) == 0 && end[-1] != ' ' && !isalnum((unsigned char)end[run])) {
            mark_closer(normaliser, end, end + run);
            return at + run;
        }
    }
    return NULL;
}

/* The common part of TeX's mathematics. A command that is not known is read out. */
static const char *take_formula(Normaliser *normaliser, const char *at)
{
    static const char *const COMMANDS[] = {
        "( ",    ") ",      "[ ",   "] ",    ", ",   "left ",   "right ", "text ",   "mathrm ",  "times ×", "cdot ×",
        "div ÷", "pm ±",    "le ≤", "leq ≤", "ge ≥", "geq ≥",   "ne ≠",   "neq ≠",   "approx ≈", "sqrt √",  "sum ∑",
        "int ∫", "infty ∞", "to →", "% %",   "pi π", "alpha α", "beta β", "theta θ", "Delta Δ",  "frac ",   NULL};
    const char *limit = is_one_of(*at, "$\\") ? at + strnlen(at, LONGEST_PAIR) : at, *end = NULL;
    if (at == normaliser->fraction_bar)
        return put(normaliser, at, at + 2, "/");
    if (*at == '$') {
        size_t run = 1 + (at[1] == '$');
        end = memmem(at + run, (size_t)(limit - at) - run, at, run);
        bool is_price =
            run == 1 && (end == NULL || at[1] == ' ' || is_one_of(end[-1], " (-/") || isalnum((unsigned char)end[1]) ||
                         (is_digit(at[1]) && strcspn(at, "=^\\+") > (size_t)(end - at)) ||
                         !starts_word(written_so_far(normaliser)));
        if (end == NULL || is_price || end == at + run || *end == end[run])
            return NULL;
        mark_closer(normaliser, end, end + run);
        return at + run;
    }
    const char *command =
        *at == '\\' && written_so_far(normaliser)[-1] != ':' ? table_match(COMMANDS, at + 1, &end) : NULL;
    if (command == NULL || (command[0] == '\0' && isalpha((unsigned char)at[1]) && !is_one_of(*end, "{([])|")))
        return NULL;
    if (skip_prefix(at, "\\frac{") != NULL)
        normaliser->fraction_bar = memmem(at, (size_t)(limit - at), "}{", 2);
    return put(normaliser, at, end, command);
}

/* ---- Pronunciations ---- */

/* Steps over a letter and the accents that compose with it, since editors save either form. */
static UChar32 next_composed(const char **at)
{
    const UNormalizer2 *forms = unorm2_getNFCInstance(&(UErrorCode){U_ZERO_ERROR});
    UChar32 code = code_at(*at), composed;
    for (*at = next_code(*at); (composed = unorm2_composePair(forms, code, code_at(*at))) > 0; *at = next_code(*at))
        code = composed;
    return code == U'’' ? '\'' : code;
}

/* A small letter of the entry matches a capital too. */
static const char *match_entry(const char *at, const char *written)
{
    if (isascii(*at) && isascii(*written) && tolower(*at) != tolower(*written))
        return NULL;
    while (*written != '\0') {
        UChar32 code = next_composed(&at), wanted = next_composed(&written);
        if (code == 0 || (code != wanted && u_tolower(code) != wanted))
            return NULL;
    }
    return at;
}

/* Capitals that mark a stressed syllable, as in "shi-VAWN", would be read as an acronym. */
static const char *put_pronunciation(Normaliser *normaliser, const char *from, const char *to, const char *spoken)
{
    bool has_small_letters = strpbrk(spoken, "abcdefghijklmnopqrstuvwxyz") != NULL;
    for (const char *at = spoken; *at != '\0'; at = next_code(at)) {
        bool in_run = isupper((unsigned char)*at) &&
                      (isupper((unsigned char)at[1]) || (at > spoken && isupper((unsigned char)at[-1])));
        if (has_small_letters && in_run)
            put(normaliser, from, to, (char[]){(char)tolower((unsigned char)*at), '\0'});
        else
            put_character(normaliser, from, to, (Slice){at, (size_t)(next_code(at) - at)});
    }
    return to;
}

static const char *take_pronunciation(Normaliser *normaliser, const char *at)
{
    const Pronunciations *table = normaliser->reader->pronunciations;
    if (table == NULL ||
        (!starts_word(written_so_far(normaliser)) && u_isalnum(code_at(at)) && !is_unspaced(code_at(at))))
        return NULL;
    const char *longest = at, *spoken = NULL;
    for (size_t i = 0; i < table->count; i++) {
        const char *end = match_entry(at, table->items[i].written);
        if (end != NULL && end > longest && (ends_word(end) || starts_word(end))) {
            longest = end;
            spoken = table->items[i].spoken;
        }
    }
    return spoken != NULL ? put_pronunciation(normaliser, at, longest, spoken) : NULL;
}

void reader_normalise(Reader *reader)
{
    const char *text = reader->request->text;
    Normaliser normaliser = {reader, text, memory_zeroed(strlen(text) + 1, sizeof(bool)), text, NULL, false};
    for (const char *tag = text; (tag = strstr(tag, "</")) != NULL; tag++)
        normaliser.last_closing_tag = tag;
    text_put(&reader->normalised, "  ");
    LIST_ADD(reader->origins) = (Origin){0};
    LIST_ADD(reader->origins) = (Origin){0};
    for (const char *at = text, *end; *at != '\0'; at = end) {
        end = normaliser.is_closer[at - text] ? at + 1 : take_pronunciation(&normaliser, at);
        end = end != NULL ? end : take_tag(&normaliser, at);
        end = end != NULL ? end : take_citation(&normaliser, at);
        end = end != NULL ? end : take_pair(&normaliser, at);
        end = end != NULL ? end : take_formula(&normaliser, at);
        end = end != NULL ? end : take_character(&normaliser, at);
    }
    free(normaliser.is_closer);
}
