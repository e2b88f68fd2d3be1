/* Numbers without a unit: ordinals, days, years, decades, fractions, exponents, codes and Roman numerals. */
#include "bml/speech/text/reading/reader.h"

#include <stdlib.h>
#include <string.h>

/* Digits. A longer number that is written without separators is a code, unless it is round. */
enum { LONGEST_COUNT = 7 };

static int64_t value_of(const Numeral *numeral)
{
    return strlen(numeral->whole) <= 15 && numeral->fraction[0] == '\0' ? strtoll(numeral->whole, NULL, 10) : -1;
}

static const char *english_plural(Reader *reader, const char *words)
{
    int length = (int)strlen(words);
    return words[length - 1] == 'y'
               ? arena_printf(&reader->arena, "%.*sies", length - 1, words)
               : arena_printf(&reader->arena, "%s%s", words, words[length - 1] == 'x' ? "es" : "s");
}

/* ---- Fractions ---- */

static const char *spell_fraction(Reader *reader, const Numeral *above, const Numeral *below, bool *is_below_one)
{
    int64_t top = value_of(above), bottom = value_of(below);
    const char *first = spell_numeral(reader, above, ""), *second = spell_numeral(reader, below, "");
    const char *key = arena_printf(&reader->arena, "%s/%s", above->whole, below->whole);
    const char *known = top > 0 && bottom > 0 ? word_for(reader, key) : NULL;
    *is_below_one = top > 0 && top < bottom;
    if (known != NULL)
        return known;
    if (!reader->english)
        return word_for(reader, "{0}/{1}") != NULL ? fill_pattern(reader, word_for(reader, "{0}/{1}"), first, second)
                                                   : NULL;
    bool is_score = bottom == 10 || bottom == 100 || is_listed(word_after(below->end), "stars points") ||
                    is_listed(word_before(above->start), "rated rating scored score step page");
    if (*is_below_one && !is_score && (bottom <= 9 || bottom == 16 || bottom == 32 || bottom == 64)) {
        const char *part = bottom == 4 ? "quarter" : spell_integer(reader, bottom, ORDINAL);
        return arena_printf(&reader->arena, "%s %s%s", first, part, top > 1 ? "s" : "");
    }
    *is_below_one = false;
    is_score = (is_score || bottom == 5) && strtod(above->whole, NULL) <= (double)bottom;
    return arena_printf(&reader->arena, "%s %s %s", first, is_score ? "out of" : "over", second);
}

static const char *read_simple_fraction(Reader *reader, Numeral *above, bool *is_below_one)
{
    Numeral below;
    if ((*above->end != '/' && code_at(above->end) != FRACTION_SLASH) || above->start[-1] == '/' ||
        !numeral_read(reader, next_code(above->end), &below) || *below.end == '/' || below.whole[0] == '0' ||
        (above->whole[0] == '0' && above->is_plain) || (strlen(below.whole) == 4 && below.end[-1] != '0') ||
        (strlen(above->whole) == 4 && above->is_plain))
        return NULL;
    const char *words = spell_fraction(reader, above, &below, is_below_one);
    above->end = words != NULL ? below.end : above->end;
    return words;
}

const char *read_fraction(Reader *reader, Numeral *numeral, bool *is_below_one)
{
    Numeral part;
    bool is_proper = false;
    const char *words = read_simple_fraction(reader, numeral, is_below_one);
    if (words != NULL || !numeral->is_plain || *numeral->end != ' ' || word_for(reader, "&") == NULL ||
        !numeral_read(reader, numeral->end + 1, &part) || strlen(part.whole) > 1)
        return words;
    words = read_simple_fraction(reader, &part, &is_proper);
    if (words == NULL || !is_proper)
        return NULL;
    if (reader->english && skip_prefix(words, "one ") != NULL && words[4] != 'e')
        words = arena_printf(&reader->arena, "a %s", words + 4);
    words = arena_printf(&reader->arena, "%s %s %s", spell_numeral(reader, numeral, ""), word_for(reader, "&"), words);
    numeral->end = part.end;
    return words;
}

/* ---- Ordinals ---- */

/* Many languages write an ordinal with a dot, which a small letter or a month tells from the end of a sentence. */
static const char *read_dotted_ordinal(Reader *reader, const char *at, const char *dot, int64_t value)
{
    Slice next = *dot == '.' ? word_after(dot + 1) : (Slice){0};
    if (next.length == 0 || !speaks(reader, "de da nb nn no fi et is cs sk sl hr sr pl hu lv tr"))
        return NULL;
    bool is_sure = !is_capitalised(next) || month_named(reader, next) > 0;
    const char *rules = speaks(reader, "de") ? german_ordinal_rules(at, is_sure ? "ordinal-r" : NULL)
                        : is_sure            ? ORDINAL
                                             : NULL;
    if (rules == NULL)
        return NULL;
    if (can_spell(reader, "ordinal") || can_spell(reader, "ordinal-masculine"))
        return say(reader, at, dot + 1, spell_integer(reader, value, rules));
    return say_written(reader, at, dot + 1);
}

static const char *read_ordinal(Reader *reader, const char *at, const char *ending, int64_t value)
{
    const char *end, *rules = table_match(reader->vocabulary->ordinals, ending, &end);
    if (rules == NULL)
        return read_dotted_ordinal(reader, at, ending, value);
    return say(reader, at, end, spell_integer(reader, value, rules));
}

/* ---- Days and years ---- */

/* Past the dot of an abbreviation. */
static bool follows_month(Reader *reader, const char *at)
{
    Slice word = word_before(at[-1] == ' ' && at[-2] == '.' ? at - 2 : at);
    return month_named(reader, word) > 0 && (word.at[word.length] != '.' || word.length <= 4);
}

static const char *read_day(Reader *reader, const Numeral *numeral, int64_t day)
{
    const char *at = numeral->start, *first = at;
    if (day < 1 || day > 31 || !ends_word(numeral->end) || !starts_word(at))
        return NULL;
    if (at[-1] == '-' || code_before(at) == EN_DASH) /* the end of a range of days */
        for (first -= at[-1] == '-' ? 1 : strlen("–"); is_digit(first[-1]) && at - first < 6;)
            first--;
    if (reader->english && follows_month(reader, first))
        return say(reader, at, numeral->end, spell_integer(reader, day, ORDINAL));
    const char *rules = day_rules(reader, day);
    if (rules == NULL || month_named(reader, word_after(numeral->end)) == 0)
        return NULL;
    const char *words = spell_integer(reader, day, rules);
    return say(reader, at, numeral->end, reader->english ? english_day_of(reader, at, words) : words);
}

static const char *read_russian_year(Reader *reader, const Numeral *numeral, int64_t year)
{
    static const char *const CASES[] = {"год ordinal-masculine", "года ordinal-masculine-genitive",
                                        "году ordinal-masculine-locative ordinal-masculine-prepositional", NULL};
    const char *end = skip_prefix(skip_space(numeral->end), "г.");
    bool is_in = is_listed(word_before(numeral->start), "в В");
    Slice noun = end != NULL ? slice_of(is_in ? "году" : "года") : word_after(numeral->end);
    const char *rules = table_find(CASES, noun);
    if (rules == NULL)
        return NULL;
    if (is_listed(word_before(numeral->start), "к К"))
        rules = "ordinal-masculine-dative";
    say(reader, numeral->start, numeral->end, spell_integer(reader, year, rules));
    return end != NULL ? say(reader, numeral->end, end - (end[0] == '\0'), noun.at) : numeral->end;
}

/* A count is followed by what it counts: a plural in English, and a noun with its capital in German. */
static bool is_year(Reader *reader, const Numeral *numeral, int64_t value)
{
    Slice next = word_after(numeral->end);
    if (speaks(reader, "zh yue"))
        return code_at(skip_space(numeral->end)) == U'年';
    if (value < 1100 || value > 2099 || !starts_word(numeral->start))
        return false;
    if (is_listed(word_before(numeral->start), "in since until year jahr jahre seit sinds") ||
        follows_month(reader, numeral->start))
        return true;
    if (is_one_of(*skip_space(numeral->end), "+*=^") || is_one_of(numeral->start[-2], "+*=") ||
        !speaks(reader, "en de nl sv"))
        return false;
    bool is_plural = next.length > 3 && next.at[next.length - 1] == 's' && !is_capitalised(next);
    return reader->english        ? !is_plural && !is_listed(next, "people men women children feet")
           : speaks(reader, "de") ? !is_capitalised(next)
                                  : next.length == 0;
}

static const char *read_year(Reader *reader, const Numeral *numeral, int64_t value)
{
    const char *end = numeral->end + (*numeral->end == '\'');
    if (reader->english && *end == 's' && ends_word(end + 1) && value % 10 == 0 && value > 0)
        return say(reader, numeral->start, end + 1,
                   english_plural(reader, spell_integer(reader, value, "numbering-year")));
    if (strlen(numeral->whole) != 4)
        return NULL;
    if (speaks(reader, "ru"))
        return read_russian_year(reader, numeral, value);
    if (!is_year(reader, numeral, value))
        return NULL;
    return say(reader, numeral->start, numeral->end, spell_integer(reader, value, "numbering-year"));
}

/* ---- The rest ---- */

static bool is_code(const Reader *reader, const Numeral *numeral)
{
    Slice before = word_before(numeral->start[-2] == ':' ? numeral->start - 2 : numeral->start);
    if (is_listed(before, "is"))
        before = word_before(before.at);
    size_t digits = strlen(numeral->whole);
    if (digits > LONGEST_COUNT || (digits > 4 && !starts_word(numeral->start)))
        return strcmp(numeral->whole + digits - 3, "000") != 0;
    return reader->english && digits >= 3 &&
           (is_listed(before, "dial pin code zip extension ext otp passcode") ||
            (is_listed(before, "call text") && is_listed(slice_of(numeral->whole), "911 999 112 988 111 311 411 211")));
}

/* As in 1.5e-9. */
static const char *read_exponent(Reader *reader, const Numeral *numeral)
{
    const char *letter = numeral->end;
    if (!is_one_of(*letter, "eE") || !starts_word(numeral->start) || word_for(reader, "^") == NULL)
        return NULL;
    const char *digits = letter + 1 + is_one_of(letter[1], "+-"), *end = digits + count_digits(digits);
    if (end == digits || end - digits > 3 || !ends_word(end))
        return NULL;
    return say(reader, numeral->start, end,
               arena_printf(&reader->arena, "%s %s %s %s %s%s%s", spell_numeral(reader, numeral, ""),
                            word_for(reader, "×"), spell_integer(reader, 10, ""), word_for(reader, "^"),
                            letter[1] == '-' ? word_for(reader, "−") : "", letter[1] == '-' ? " " : "",
                            spell_integer(reader, strtol(digits, NULL, 10), "")));
}

/* Before a noun, some languages have another form than they count with. */
static const char *rules_before_noun(Reader *reader, const Numeral *numeral)
{
    static const char MEASURE_WORDS[] = "个個只位本天次种件条张周岁杯";
    const char *next = arena_substring(&reader->arena, numeral->end, (size_t)(next_code(numeral->end) - numeral->end));
    if (speaks(reader, "zh") && strcmp(numeral->whole, "2") == 0 && strlen(next) == 3 &&
        strstr(MEASURE_WORDS, next) != NULL && code_before(numeral->start) != U'第')
        return "cardinal-alternate2";
    if (speaks(reader, "ko") && strlen(numeral->whole) <= 2 && is_listed(slice_of(next), "개 명 살 시 마리 잔 권") &&
        skip_prefix(numeral->end, "개월") == NULL)
        return "cardinal-native-attributive";
    Slice noun = word_after(numeral->end);
    bool is_noun = speaks(reader, "de") ? is_capitalised(noun) : speaks(reader, "es it ca") && noun.length >= 4;
    if (!is_noun || is_listed(noun, "menos entre igual meno diviso"))
        return "";
    const char *last = noun.at + noun.length - 1 - (noun.at[noun.length - 1] == 's');
    bool is_feminine = *last == (speaks(reader, "de") ? 'e' : 'a') && !is_listed(noun, "día días");
    return is_feminine ? "cardinal-feminine" : "cardinal-masculine";
}

const char *read_bare_number(Reader *reader, const Numeral *numeral)
{
    int64_t value = value_of(numeral);
    const char *end = read_exponent(reader, numeral);
    if (end == NULL && value >= 0)
        end = read_ordinal(reader, numeral->start, numeral->end, value);
    if (end == NULL && numeral->is_plain && value >= 0 && strlen(numeral->whole) <= 2)
        end = read_day(reader, numeral, value);
    if (end == NULL && numeral->is_plain && is_code(reader, numeral))
        end = say(reader, numeral->start, numeral->end, spell_digits(reader, numeral->whole, strlen(numeral->whole)));
    if (end == NULL && numeral->is_plain && value >= 0 && numeral->whole[0] != '0')
        end = read_year(reader, numeral, value);
    return end != NULL ? end
                       : say(reader, numeral->start, numeral->end,
                             spell_numeral(reader, numeral, rules_before_noun(reader, numeral)));
}

/* ---- Roman numerals ---- */

/* 0 unless it is written in the usual way. */
static int roman_value(Slice word)
{
    static const char *const SYMBOLS[] = {"M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"};
    static const int VALUES[] = {1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1};
    const char *at = word.at;
    int value = 0;
    for (size_t i = 0; i < COUNT_OF(SYMBOLS); i++) {
        for (int left = i % 4 == 0 ? 3 : 1; left > 0 && skip_prefix(at, SYMBOLS[i]) != NULL; left--) {
            at += strlen(SYMBOLS[i]);
            value += VALUES[i];
        }
    }
    return at == word.at + word.length ? value : 0;
}

const char *read_roman_numeral(Reader *reader, const char *at)
{
    static const char NUMBERED[] =
        "chapter part volume vol book act scene section article title phase stage type class "
        "level grade war bowl episode appendix year siglo século secolo capítulo chapitre";
    static const char RULERS[] = "henry edward george william charles james richard elizabeth mary louis philip "
                                 "frederick napoleon peter catherine nicholas alexander ivan paul john benedict pius "
                                 "leo gregory clement francis ramesses ramses felipe carlos wilhelm constantine";
    Slice word = {at, strspn(at, "IVXLCDM")}, before = word_before(at);
    int value = starts_word(at) && word.length > 0 ? roman_value(word) : 0;
    const char *end = at + word.length;
    bool is_small = strspn(at, "IVX") == word.length;
    if (value > 0 && is_small && word.length > 1 && !reader->english && !is_digit(*end)) {
        const char *ordinal_end = read_ordinal(reader, at, end, value);
        if (ordinal_end != NULL)
            return ordinal_end;
    }
    if (value == 0 || !ends_word(end) || (*end == '\'' && (end[1] != 's' || value == 1)) || *end == '-')
        return NULL;
    /* "I" is far more often a pronoun, and one letter an initial. */
    bool is_clear = word.length > 1 ||
                    (is_small && is_capitalised(before) &&
                     !(value == 1 && is_listed(word_after(end), "am have had will would can think know met saw")));
    if (is_listed(before, NUMBERED) && is_clear && (is_small || !is_listed(word, "CD DC MD MC CV CM MM MIX")))
        return say(reader, at, end, spell_integer(reader, value, ""));
    bool is_initial = word.length == 1 && *end == '.' && value > 1 && is_capitalised(word_after(end + 1));
    if (reader->english && is_small && is_clear && !is_initial && is_listed(before, RULERS))
        return say(reader, at, end, arena_printf(&reader->arena, "the %s", spell_integer(reader, value, ORDINAL)));
    if (!is_small || word.length == 1 || is_listed(word, "XXX XX") ||
        (is_listed(word, "IV VI XI") && !is_capitalised(before)))
        return NULL;
    return say(reader, at, end, spell_integer(reader, value, speaks(reader, "it ru") ? ORDINAL : ""));
}
