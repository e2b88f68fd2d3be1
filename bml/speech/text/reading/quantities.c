/* A number with what belongs to it: a currency, a scale such as "M", a unit, and the other end of a range. */
#include "bml/speech/text/reading/reader.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *start, *end; /* NULL if there is none */
    const char *word;
    int zeros; /* 0 if the word was written out */
} Scale;

typedef struct {
    const char *start; /* of all that is still to be said before the number */
    Numeral numeral;
    const char *fraction; /* the words for the number, if it is one such as 3/4 */
    bool is_below_one;
    Scale scale;
    Unit unit;
} Quantity;

static Scale scale_word_after(Reader *reader, const char *at)
{
    static const char *const STEMS[] = {"thousand", "million", "billion",  "trillion", "lakh",   "crore",
                                        "millon",   "millón",  "milliard", "milh",     "milj",   "milion",
                                        "miliard",  "миллион", "миллиард", "тысяч",    "мільйон"};
    Slice word = word_after(at);
    for (size_t i = 0; i < COUNT_OF(STEMS); i++)
        if (strncasecmp(word.at, STEMS[i], strlen(STEMS[i])) == 0 && word.length <= strlen(STEMS[i]) + 4)
            return (Scale){word.at, word.at + word.length, arena_substring(&reader->arena, word.at, word.length), 0};
    return (Scale){0};
}

/* A letter that is also a unit or a label, as in 5m, 4K or seat 12B, is a scale only after money. */
static Scale scale_after(Reader *reader, const Numeral *numeral, bool is_money)
{
    static const char *const SCALES[] = {"k 3",   "K 3?",  "m 6?",  "M 6",    "MM 6?",  "mn 6?",
                                         "B 9?",  "b 9?",  "bn 9",  "T 12?",  "tn 12?", "Mio 6",
                                         "Mrd 9", "тыс 3", "млн 6", "млрд 9", NULL};
    static const char *const WORDS[] = {"thousand", "million", "billion", "trillion"};
    const char *start = skip_space(numeral->end), *end, *zeros = table_match(SCALES, start, &end);
    if (zeros == NULL && is_money && (code_at(start) == U'万' || code_at(start) == U'亿' || code_at(start) == U'億'))
        return (Scale){start, next_code(start), NULL, code_at(start) == U'万' ? 4 : 8};
    if (zeros == NULL)
        return scale_word_after(reader, numeral->end);
    bool is_count =
        is_one_of(*start, "KmBT") && is_listed(word_after(end), "people users views followers subscribers "
                                                                "parameters parameter tokens years dollars");
    is_count = is_count || (*start == 'B' && numeral->fraction[0] != '\0');
    if ((strchr(zeros, '?') != NULL && !is_money && !is_count) ||
        (start > numeral->end && end == start + 1 && !is_money))
        return (Scale){0};
    int count = (int)strtol(zeros, NULL, 10);
    end += *end == '.' && end - start >= 3 && end[1] == ' ' && !reader->english;
    return (Scale){start, end, reader->english ? WORDS[count / 3 - 1] : NULL, count};
}

/* Languages count large numbers in their own ways, which ICU knows, so it gets the whole number. */
static void multiply_out(Reader *reader, Quantity *quantity)
{
    Numeral *numeral = &quantity->numeral;
    int zeros = quantity->scale.zeros, moved = (int)strnlen(numeral->fraction, (size_t)zeros);
    const char *whole = arena_printf(&reader->arena, "%s%.*s%.*s", numeral->whole, moved, numeral->fraction,
                                     zeros - moved, "000000000000");
    numeral->whole = whole + strspn(whole, "0");
    numeral->fraction += moved;
    numeral->end = quantity->scale.end;
    numeral->is_plain = false;
    quantity->scale = (Scale){0};
}

static const char *amount_of(Reader *reader, const Quantity *quantity)
{
    const Numeral *numeral = &quantity->numeral;
    if (quantity->scale.start != NULL || quantity->fraction != NULL)
        return quantity->is_below_one ? "1" : "1000";
    return arena_printf(&reader->arena, "%s%s%s", numeral->whole[0] != '\0' ? numeral->whole : "0",
                        numeral->fraction[0] != '\0' ? "." : "", numeral->fraction);
}

/* Takes the hundredths off a price, and returns their words; NULL if they are better read as a decimal. */
static const char *take_cents(Reader *reader, Quantity *quantity)
{
    Numeral *numeral = &quantity->numeral;
    if (!quantity->unit.is_money || quantity->scale.start != NULL || strlen(numeral->fraction) != 2)
        return NULL;
    int cents = (int)strtol(numeral->fraction, NULL, 10);
    bool has_whole = numeral->whole[strspn(numeral->whole, "0")] != '\0';
    const char *names = quantity->unit.names != NULL ? quantity->unit.names : "";
    const char *words = spell_integer(reader, cents, "");
    bool is_pounds = skip_prefix(names, "pound") != NULL;
    bool has_name = is_pounds || skip_prefix(names, "dollar") != NULL || skip_prefix(names, "euro") != NULL;
    if (cents == 0)
        words = "";
    else if (has_name && !(is_pounds && has_whole && cents >= 10))
        words = arena_printf(&reader->arena, "%s%s %s", has_whole ? "and " : "", words,
                             is_pounds ? (cents == 1 ? "penny" : "pence") : (cents == 1 ? "cent" : "cents"));
    else if (!has_whole || cents < 10 || !(is_pounds || speaks(reader, "de fr es it nl pt ru uk pl sv")))
        return NULL;
    numeral->fraction = "";
    return words;
}

/* As in "a 5 km walk", where the unit is singular. */
static bool is_attribute(const Reader *reader, const Quantity *quantity, const char *end)
{
    Slice next = word_after(end);
    return reader->english && (*quantity->numeral.end == '-' || is_listed(word_before(quantity->start), "a an")) &&
           next.length > 0 && !is_listed(next, "or and to of in for per a an at on");
}

static const char *say_quantity(Reader *reader, Quantity *quantity)
{
    Arena *arena = &reader->arena;
    const Numeral *numeral = &quantity->numeral;
    const Scale *scale = &quantity->scale;
    const Unit *unit = &quantity->unit;
    const char *number_end = scale->start != NULL ? scale->end : numeral->end;
    const char *end = unit->start != NULL && unit->end > number_end ? unit->end : number_end;
    const char *cents = take_cents(reader, quantity);
    if (cents != NULL && cents[0] != '\0' && numeral->whole[strspn(numeral->whole, "0")] == '\0')
        return say(reader, quantity->start, end, cents);
    const char *pattern =
        unit->start == NULL
            ? "{0}"
            : unit_pattern(reader, unit, is_attribute(reader, quantity, end) ? "1" : amount_of(reader, quantity));
    const char *place = strstr(pattern, "{0}");
    if (place == NULL)
        return say(reader, quantity->start, end, pattern);
    const char *number =
        quantity->fraction != NULL ? quantity->fraction : spell_numeral(reader, numeral, unit_rules(reader, unit));
    const char *of = quantity->is_below_one && reader->english ? " of a" : "";
    const char *first = arena_printf(arena, "%.*s%s%s", (int)(place - pattern), pattern, number, of);
    const char *rest = arena_printf(arena, "%s%s %s", scale->start != NULL ? scale->word : "", place + strlen("{0}"),
                                    cents != NULL ? cents : "");
    if (end == numeral->end)
        return say(reader, quantity->start, end, arena_printf(arena, "%s%s", first, rest));
    say(reader, quantity->start, numeral->end, first);
    return say(reader, numeral->end, end, rest);
}

/* As in 5'11". */
static const char *read_height(Reader *reader, const Numeral *feet)
{
    static const char *const INCHES[] = {"\" ", "″ ", "'' ", "” ", NULL};
    const char *end = feet->end;
    Unit inch = {feet->start, end, .skeleton = "unit/inch"}, foot = {feet->start, end, .skeleton = "unit/foot"};
    bool is_quoted = reader->in_quotes || feet->start[-1] == '\'' || code_before(feet->start) == U'“';
    if ((!is_quoted || code_at(end) == U'″') && table_match(INCHES, end, &inch.end) != NULL)
        return say_quantity(reader, &(Quantity){feet->start, *feet, .unit = inch});
    if (*end != '\'' && code_at(end) != U'′')
        return NULL;
    Numeral inches;
    foot.end = next_code(end);
    if (!numeral_read(reader, skip_space(foot.end), &inches) || strtol(inches.whole, NULL, 10) > 11)
        return code_at(end) == U'′' ? say_quantity(reader, &(Quantity){feet->start, *feet, .unit = foot}) : NULL;
    inch.end = inches.end;
    table_match(INCHES, inches.end, &inch.end);
    if (!reader->english) {
        say_quantity(reader, &(Quantity){feet->start, *feet, .unit = foot});
        return say_quantity(reader, &(Quantity){foot.end, inches, .unit = inch});
    }
    say(reader, feet->start, foot.end, arena_printf(&reader->arena, "%s foot", spell_numeral(reader, feet, "")));
    return say(reader, foot.end, inch.end, spell_numeral(reader, &inches, ""));
}

/* As in 48°51'24". */
static const char *read_arc(Reader *reader, const char *at)
{
    static const char *const PARTS[] = {"' unit/arc-minute", "′ unit/arc-minute", "\" unit/arc-second",
                                        "″ unit/arc-second", NULL};
    static const char *const POINTS[] = {"N north", "S south", "E east", "W west", NULL};
    Quantity part = {.start = at};
    while (numeral_read(reader, skip_space(at), &part.numeral) &&
           (part.unit.skeleton = table_match(PARTS, part.numeral.end, &part.unit.end)) != NULL) {
        part.unit.start = part.numeral.end;
        part.start = at = say_quantity(reader, &part);
    }
    const char *end, *point = reader->english ? table_match(POINTS, skip_space(at), &end) : NULL;
    return point != NULL ? say(reader, at, end, point) : at;
}

/* As in $20/month. */
static const char *read_rate(Reader *reader, const char *at)
{
    const char *slash = skip_space(at);
    if (*slash != '/' || !is_letter(code_at(skip_space(slash + 1))))
        return at;
    Unit unit = unit_after(reader, slash + 1);
    say_sign(reader, at, slash + 1, "per");
    if (unit.start == NULL)
        return slash + 1;
    return say(reader, slash + 1, unit.end, fill_pattern(reader, unit_pattern(reader, &unit, "1"), "", ""));
}

/* In $5-10, the currency is said once, at the end. */
static void read_start_of_range(Reader *reader, Quantity *quantity)
{
    const char *dash = quantity->numeral.end, *after = next_code(dash);
    Numeral last;
    if (*dash != '-' && code_at(dash) != EN_DASH)
        return;
    size_t sign = (size_t)(quantity->unit.end - quantity->unit.start);
    if (!numeral_read(reader, after + (strncmp(after, quantity->unit.start, sign) == 0 ? sign : 0), &last))
        return;
    say(reader, quantity->start, dash, spell_numeral(reader, &quantity->numeral, ""));
    quantity->start = say_sign(reader, dash, after, "–");
    quantity->numeral = last;
}

/* A currency or Turkish's percent sign may come first. */
static bool read_number(Reader *reader, const char *at, Quantity *quantity)
{
    *quantity = (Quantity){.start = at};
    if (numeral_read(reader, at, &quantity->numeral))
        return true;
    const char *ahead = at;
    for (int i = 0; i < 5 && !is_digit(*ahead); i++)
        ahead = next_code(ahead);
    if (!is_digit(*ahead) || (!starts_word(at) && is_letter(code_at(at))))
        return false;
    quantity->unit = *at == '%' && speaks(reader, "tr") ? unit_after(reader, at) : currency_at(reader, at);
    if (quantity->unit.start == NULL)
        return false;
    const char *sign = skip_space(quantity->unit.end);
    bool is_negative = *sign == '-' || code_at(sign) == MINUS_SIGN;
    if (!numeral_read(reader, is_negative ? next_code(sign) : sign, &quantity->numeral))
        return false;
    if (is_negative)
        quantity->start = say_negative(reader, at, next_code(sign));
    read_start_of_range(reader, quantity);
    return true;
}

/* As in 1990s or 80s, or a Russian year with its "г.", which are no seconds or grams. */
static bool is_period(const Reader *reader, const Numeral *numeral)
{
    size_t digits = strlen(numeral->whole);
    if (reader->english && numeral->is_plain && *numeral->end == 's' && numeral->end[-1] == '0')
        return digits == 4 ||
               (digits == 2 && (numeral->start[-1] == '\'' || numeral->start[-1] == '-' ||
                                is_listed(word_before(numeral->start), "the my your his her their our "
                                                                       "early mid late and or low high")));
    return numeral->is_plain && digits == 4 && skip_prefix(skip_space(numeral->end), "г.") != NULL;
}

const char *read_quantity(Reader *reader, const char *at)
{
    Quantity quantity;
    if (!read_number(reader, at, &quantity))
        return NULL;
    Numeral *numeral = &quantity.numeral;
    bool is_prefixed = quantity.unit.start != NULL;
    if (!is_prefixed && ((!starts_word(at) && at[-1] != 'x' && reader->number_end != at) || is_period(reader, numeral)))
        return reader->number_end = read_bare_number(reader, numeral);
    const char *end = is_prefixed ? NULL : read_height(reader, numeral);
    if (end != NULL)
        return reader->number_end = end;
    quantity.fraction = is_prefixed ? NULL : read_fraction(reader, numeral, &quantity.is_below_one);
    quantity.scale = quantity.fraction == NULL ? scale_after(reader, numeral, is_prefixed) : (Scale){0};
    if (quantity.scale.start != NULL && quantity.scale.word == NULL)
        multiply_out(reader, &quantity);
    Unit unit = unit_after(reader, quantity.scale.start != NULL ? quantity.scale.end : numeral->end);
    if (!is_prefixed || (unit.is_money && *quantity.unit.start == '$' && is_letter(code_at(unit.start))))
        quantity.unit = unit;
    if (quantity.unit.start == NULL && quantity.fraction != NULL)
        return reader->number_end = say(reader, at, numeral->end, quantity.fraction);
    if (quantity.unit.start == NULL && quantity.scale.start == NULL)
        return reader->number_end = read_bare_number(reader, numeral);
    end = say_quantity(reader, &quantity);
    if (code_before(end) == U'°')
        end = read_arc(reader, end);
    /* The dot of an abbreviation ends no sentence that goes on. */
    if (*end == '.' && is_letter(code_before(end)) && word_after(end + 1).at > end + 1 &&
        word_after(end + 1).length > 0 && !is_capitalised(word_after(end + 1)))
        end++;
    return reader->number_end = read_rate(reader, end);
}
