/* Numbers as each language writes them, and ICU's words for them. */
#include "bml/speech/text/reading/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Digits. ICU spells fractions through a double, and has no words for larger integers. */
enum { LONGEST_INTEGER = 18, LONGEST_DECIMAL = 15, LONGEST_SPELLING = 1024 };

static void learn_marks(Reader *reader)
{
    UErrorCode error = U_ZERO_ERROR;
    UChar decimal[4] = {0}, group[4] = {0};
    UNumberFormat *format = unum_open(UNUM_DECIMAL, NULL, 0, reader->locale, NULL, &error);
    unum_getSymbol(format, UNUM_DECIMAL_SEPARATOR_SYMBOL, decimal, COUNT_OF(decimal), &error);
    unum_getSymbol(format, UNUM_GROUPING_SEPARATOR_SYMBOL, group, COUNT_OF(group), &error);
    unum_close(format);
    reader->decimal_mark = decimal[0] == ',' && !reader->english ? ',' : '.';
    reader->groups_by_space =
        reader->decimal_mark == ',' || group[0] == NO_BREAK_SPACE || group[0] == NARROW_NO_BREAK_SPACE;
}

/* The end of the groups of thousands that follow the first digits. India's have two digits, but for the last. */
static const char *skip_groups(const char *start, char mark)
{
    const char *first_end = start + count_digits(start), *at = first_end, *end = first_end;
    if (first_end - start > 3 || first_end == start || *start == '0')
        return end;
    while (mark == ',' && first_end - start <= 2 && at - start < LONGEST_INTEGER && *at == mark &&
           count_digits(at + 1) == 2)
        at += 3;
    while (*at == mark && count_digits(at + 1) == 3)
        end = at += 4;
    return *end == mark && mark != ' ' && is_digit(end[1]) ? first_end : end;
}

bool numeral_read(Reader *reader, const char *at, Numeral *numeral)
{
    if (!is_digit(*at) && !(*at == '.' && is_digit(at[1]) && is_one_of(at[-1], " ($-+<>=~")))
        return false;
    if (reader->decimal_mark == 0)
        learn_marks(reader);
    char decimal = reader->decimal_mark, group = decimal == '.' ? ',' : '.';
    const char *plain_end = at + count_digits(at), *end = skip_groups(at, group);
    const char *other_end = skip_groups(at, decimal);
    if (other_end > plain_end && ((*other_end == group && is_digit(other_end[1])) || other_end > plain_end + 4)) {
        end = other_end; /* in another country's way, as 1.234,5 is in English */
        decimal = group;
    }
    if (end == plain_end && reader->groups_by_space)
        end = skip_groups(at, ' ');
    if (end == plain_end)
        end = skip_groups(at, '\'');
    char *whole = arena_alloc(&reader->arena, (size_t)(end - at) + 1, 1);
    for (size_t i = 0, count = 0; at + i < end; i++)
        if (is_digit(at[i]))
            whole[count++] = at[i];
    size_t decimals = *end == decimal || *end == '.' ? count_digits(end + 1) : 0;
    if (*end == ',' && end[1 + decimals] == ',' && is_digit(end[2 + decimals]))
        decimals = 0; /* a list */
    *numeral = (Numeral){at, end + decimals + (decimals > 0), whole,
                         decimals > 0 ? arena_substring(&reader->arena, end + 1, decimals) : "",
                         end == plain_end && decimals == 0};
    return true;
}

/* ICU answers in the machine's own language for one that it lacks. */
static void open_spellout(Reader *reader)
{
    UErrorCode error = U_ZERO_ERROR;
    UChar names[4096];
    char language[ULOC_LANG_CAPACITY] = "";
    reader->spellout = unum_open(UNUM_SPELLOUT, NULL, 0, reader->locale, NULL, &error);
    int32_t length = unum_getTextAttribute(reader->spellout, UNUM_PUBLIC_RULESETS, names, COUNT_OF(names), &error);
    const char *actual = unum_getLocaleByType(reader->spellout, ULOC_ACTUAL_LOCALE, &error);
    uloc_getLanguage(actual, language, sizeof language - 1, &error);
    bool is_own = strcmp(language, reader->language) == 0 || (strcmp(language, "no") == 0 && speaks(reader, "nb"));
    reader->rule_sets = U_SUCCESS(error) && is_own && language[0] != '\0' ? to_utf8(reader, names, length) : "";
}

bool can_spell(Reader *reader, const char *rule_set)
{
    if (reader->rule_sets == NULL)
        open_spellout(reader);
    return strstr(reader->rule_sets, arena_printf(&reader->arena, "%%spellout-%s;", rule_set)) != NULL;
}

static bool choose_rules(Reader *reader, const char *rules)
{
    for (rules = arena_printf(&reader->arena, "%s numbering", rules); *rules != '\0';) {
        const char *name = arena_substring(&reader->arena, rules, strcspn(rules, " "));
        rules = skip_space(rules + strlen(name));
        if (!can_spell(reader, name))
            continue;
        UErrorCode error = U_ZERO_ERROR;
        const UChar *full_name = to_utf16(reader, slice_of(arena_printf(&reader->arena, "%%spellout-%s", name)));
        unum_setTextAttribute(reader->spellout, UNUM_DEFAULT_RULESET, full_name, -1, &error);
        return U_SUCCESS(error);
    }
    return false;
}

const char *respell(Reader *reader, const char *words)
{
    static const char *const INVISIBLE[] = {"\u00AD", "\u200B", "\u200E", "\u200F"};
    for (size_t i = 0; i < COUNT_OF(INVISIBLE); i++)
        words = replace_all(reader, words, slice_of(INVISIBLE[i]), "");
    words = replace_all(reader, replace_all(reader, words, slice_of("\u00A0"), " "), slice_of("\u202F"), " ");
    for (Table entry = reader->vocabulary->respellings; entry != NULL && *entry != NULL; entry++)
        words = replace_all(reader, words, (Slice){*entry, strcspn(*entry, " ")}, strchr(*entry, ' ') + 1);
    return words;
}

/* NULL if ICU has no words for it. */
static const char *spell_decimal(Reader *reader, const char *decimal, const char *rules)
{
    UErrorCode error = U_ZERO_ERROR;
    UChar words[LONGEST_SPELLING];
    if (!choose_rules(reader, rules))
        return NULL;
    int32_t length = unum_formatDecimal(reader->spellout, decimal, -1, words, COUNT_OF(words), NULL, &error);
    return U_SUCCESS(error) ? respell(reader, to_utf8(reader, words, length)) : NULL;
}

const char *spell_integer(Reader *reader, int64_t value, const char *rules)
{
    const char *digits = arena_printf(&reader->arena, "%" PRId64, value), *words = spell_decimal(reader, digits, rules);
    return words != NULL ? words : digits;
}

const char *spell_digits(Reader *reader, const char *digits, size_t count)
{
    const char *names[10] = {0};
    Text words = {0};
    for (size_t i = 0; i < count; i++) {
        int digit = digits[i] - '0';
        names[digit] = names[digit] != NULL ? names[digit] : spell_integer(reader, digit, "");
        text_printf(&words, "%s%s", i > 0 && !is_unspaced(code_at(names[digit])) ? " " : "", names[digit]);
    }
    const char *result = arena_string(&reader->arena, text_string(&words));
    text_free(&words);
    return result;
}

/* ICU drops the zeros at the end of a fraction, and rounds a long one, so its digits are spelt here. */
static const char *spell_with_fraction(Reader *reader, const char *whole, const char *fraction)
{
    Arena *arena = &reader->arena;
    const char *sample = spell_decimal(reader, "0.7", "");
    if (sample == NULL)
        return arena_printf(arena, "%s%c%s", whole, reader->decimal_mark, fraction);
    const char *zero = spell_integer(reader, 0, ""), *seven = spell_integer(reader, 7, "");
    const char *point = skip_prefix(sample, zero);
    size_t length = point != NULL && strlen(point) > strlen(seven) ? strlen(point) - strlen(seven) : 0;
    bool goes_by_digits = length > 0 && strcmp(point + length, seven) == 0;
    if (!goes_by_digits && strlen(whole) + strlen(fraction) <= LONGEST_DECIMAL / 2 &&
        fraction[strlen(fraction) - 1] != '0')
        return spell_decimal(reader, arena_printf(arena, "%s.%s", whole, fraction), "");
    point = goes_by_digits ? arena_substring(arena, point, length)
                           : arena_printf(arena, " %s ", word_for_or(reader, "point", ","));
    return arena_printf(arena, "%s%s%s",
                        strlen(whole) <= LONGEST_INTEGER ? spell_integer(reader, strtoll(whole, NULL, 10), "")
                                                         : spell_digits(reader, whole, strlen(whole)),
                        point, spell_digits(reader, fraction, strlen(fraction)));
}

const char *spell_numeral(Reader *reader, const Numeral *numeral, const char *rules)
{
    const char *whole = numeral->whole[0] != '\0' ? numeral->whole : "0";
    if (numeral->fraction[0] != '\0') {
        const char *words = spell_with_fraction(reader, whole, numeral->fraction);
        if (words != NULL)
            return words;
    }
    if (strlen(whole) > LONGEST_INTEGER || (whole[0] == '0' && whole[1] != '\0'))
        return spell_digits(reader, whole, strlen(whole));
    return spell_integer(reader, strtoll(whole, NULL, 10), rules);
}

const char *say_negative(Reader *reader, const char *from, const char *to)
{
    const char *word = word_for_or(reader, "negative", word_for(reader, "−"));
    if (word == NULL && can_spell(reader, "numbering")) {
        word = replace_all(reader, spell_integer(reader, -7, ""), slice_of(spell_integer(reader, 7, "")), "");
        word = is_letter(code_at(skip_space(word))) ? word : NULL;
    }
    return word != NULL ? say(reader, from, to, word) : say_sign(reader, from, to, "−");
}

const char *german_ordinal_rules(const char *at, const char *otherwise)
{
    Slice before = word_before(at);
    return is_listed(before, "am im vom zum zur beim dem den des seit ab bis") ? "ordinal-n"
           : is_listed(before, "der die das")                                  ? "ordinal"
                                                                               : otherwise;
}
