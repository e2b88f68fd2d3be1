/* Punctuation and signs, many of which mean one thing between numbers and another between words. */
#include "bml/speech/text/prose.h"
#include "bml/speech/text/reading/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/uchar.h>

/* Bytes on each side of a sign that are searched for the rest of its equation. */
enum { EQUATION_REACH = 40 };

static bool is_operator(UChar32 code)
{
    return (code < 0x80 && is_one_of((char)code, "=+*^")) || code == U'×' || code == U'÷' || code == U'≈' ||
           code == U'≠';
}

/* Whether an operator comes before the first word or stop, in the direction of `step`. */
static bool finds_operator(const Reader *reader, const char *at, int step)
{
    int letters = 0;
    for (int i = 0; i < EQUATION_REACH && at > reader->normalised.bytes && *at != '\0'; i++) {
        at += step;
        letters = isalpha((unsigned char)*at) ? letters + 1 : 0;
        if (is_operator(code_at(at)))
            return true;
        if (letters > 1 || is_one_of(*at, ";!?") || (is_one_of(*at, ".,:") && !is_digit(at[1])))
            return false;
    }
    return false;
}

bool is_in_equation(const Reader *reader, const char *at)
{
    return finds_operator(reader, at, 1) || finds_operator(reader, at, -1);
}

static bool starts_number(const char *at)
{
    for (int i = 0; i < 2 && (u_charType(code_at(at)) == U_CURRENCY_SYMBOL || *at == '.'); i++)
        at = next_code(at);
    return is_digit(*at);
}

static bool follows_number(const Reader *reader, const char *at)
{
    return reader->number_end == at - (at[-1] == ' ');
}

/* A number, a single letter or a bracket. */
static bool follows_operand(const Reader *reader, const char *at)
{
    const char *end = at - (at[-1] == ' ');
    return follows_number(reader, at) || word_before(at).length == 1 || end[-1] == ')' || code_before(end) == U'²' ||
           code_before(end) == U'³';
}

static bool precedes_operand(const char *end)
{
    end = skip_space(end);
    return starts_number(end + (*end == '-')) || word_after(end).length == 1 || *end == '(';
}

static const char *pause_at(Reader *reader, const char *end)
{
    say_stop(reader, ",");
    return end;
}

static const char *join_at(Reader *reader, const char *at, const char *mark)
{
    if (!reader->parted && !reader->joined && reader->reading.text.length > 0) {
        text_put(&reader->reading.text, mark);
        reader->joined = true;
    }
    return next_code(at);
}

/* As in -v, or either hyphen of --help. */
static bool is_in_option(const char *dash)
{
    const char *first = dash - (dash[-1] == '-');
    return *dash == '-' && first[-1] == ' ' && isalpha((unsigned char)first[1 + (first[1] == '-')]);
}

/* As in "a B-, then", or a blood group. */
static bool ends_grade(const char *dash)
{
    return *dash == '-' && word_before(dash).length == 1 && is_one_of(dash[-1], "ABCDO") && is_one_of(dash[1], ".,");
}

/* As in Mon-Fri or May–June. */
static bool joins_days_or_months(const char *dash, const char *end)
{
    Slice before = word_before(dash);
    return before.length >= 3 && is_capitalised(before) && is_capitalised(word_after(end)) &&
           (*dash != '-' || is_listed((Slice){end, 3}, "fri sat sun thu wed")) &&
           is_listed((Slice){before.at, 3}, "mon tue wed thu fri sat sun jan feb mar apr may jun jul aug sep oct nov");
}

static const char *read_dash(Reader *reader, const char *at)
{
    const char *end = next_code(at);
    bool is_minus = code_at(at) == MINUS_SIGN, is_spaced = at[-1] == ' ' && *end == ' ',
         is_tight = at[-1] != ' ' && *end != ' ';
    if (follows_operand(reader, at) && precedes_operand(end) && (is_spaced || is_tight) &&
        (is_minus || is_in_equation(reader, at)))
        return say_sign(reader, at, end, "−");
    if (follows_number(reader, at) && starts_number(skip_space(end)) && (is_spaced || is_tight)) {
        /* With spaces, a hyphen is a range only if the numbers rise. */
        const char *first = reader->number_end;
        while (is_digit(first[-1]))
            first--;
        bool falls = (first[-1] == ' ' || first[-1] == '(') && first < reader->number_end &&
                     strtod(first, NULL) >= strtod(end, NULL) && is_digit(*skip_space(end));
        return say_sign(reader, at, end, *at == '-' && is_spaced && falls ? "−" : "–");
    }
    if (is_minus || (starts_word(at) && at[-1] != ')' &&
                     (starts_number(end) ||
                      (word_after(end).at == end && word_after(end).length == 1 && is_in_equation(reader, at)))))
        return say_negative(reader, at, end);
    if (reader->english && is_in_option(at))
        return say_sign(reader, at, end, "-");
    if (reader->english && ends_grade(at))
        return say_sign(reader, at, end, "−");
    if (reader->english && is_tight && joins_days_or_months(at, end))
        return say_sign(reader, at, end, "–");
    if (is_tight && *end != '-' && at[-1] != '-')
        return starts_word(at) || ends_word(end) ? end : join_at(reader, at, "-");
    return is_spaced || *end == '-' || at[-1] == '-' ? pause_at(reader, end) : end;
}

static const char *read_angle_bracket(Reader *reader, const char *at)
{
    const char *close = at + 1;
    while (isalpha((unsigned char)*close))
        close++;
    if (*at == '<' && close > at + 1 && *close == '>') { /* as in List<String> */
        say_space(reader);
        say_written(reader, at + 1, close);
        return close + 1;
    }
    return say_sign(reader, at, at + 1, (char[]){*at, '\0'});
}

static const char *read_dot(Reader *reader, const char *at)
{
    size_t run = strspn(at, ".");
    if (run == 1 && is_one_of(at[1], ",;:"))
        return at + 1;
    if (run == 1 &&
        (u_islower(code_at(at + 1)) || is_digit(at[1]) ||
         (at[-1] == ' ' && is_in_capitals(word_after(at + 1)) && at[1] != ' ')) &&
        word_for(reader, ".") != NULL && !is_unspaced(code_before(at)))
        return say_sign(reader, at, at + 1, ".");
    say_stop(reader, run > 1 && !is_capitalised(word_after(at + run)) && at[run] != '\0' ? "," : ".");
    return at + run;
}

/* The vocabulary's key for a sign here, or NULL if the sign is its own key. */
static const char *key_in_context(const Reader *reader, const char *at, const char *end)
{
    bool is_between_operands = follows_operand(reader, at) && precedes_operand(end);
    bool is_between_numbers = follows_number(reader, at) && starts_number(skip_space(end));
    switch (code_at(at)) {
    case '*':
        return is_between_numbers ||
                       (is_between_operands && (at[-1] == ' ' || memchr(at, '=', strnlen(at, 12)) != NULL))
                   ? "×"
                   : NULL;
    case '/':
        if (is_between_operands && (is_in_equation(reader, at) || (is_between_numbers && at[-1] == ' ')))
            return "÷";
        return is_listed(word_after(end), "second minute hour day week month year night person") &&
                       !is_listed(word_before(at), "second minute hour day week month year")
                   ? "per"
                   : NULL;
    case '#':
        return is_digit(*end) ? "№" : is_one_of(at[-1], "ACDFG") && word_before(at).length == 1 ? "♯" : NULL;
    case '~':
    case U'〜':
        return is_between_numbers ? "–" : starts_number(skip_space(end)) ? "≈" : NULL;
    case U'·':
    case DOT_OPERATOR:
        return "×";
    case FRACTION_SLASH:
    case DIVISION_SLASH:
        return "/";
    case U'→':
    case U'⇒':
    case U'⟶':
        return "→";
    default:
        return NULL;
    }
}

/* Unicode's own name will do for a mathematical or currency sign in English. */
static const char *read_named_sign(Reader *reader, const char *at, const char *end)
{
    UErrorCode error = U_ZERO_ERROR;
    UChar32 code = code_at(at);
    char name[96] = "";
    if (reader->english && (u_charType(code) == U_MATH_SYMBOL || u_charType(code) == U_CURRENCY_SYMBOL))
        u_charName(code, U_UNICODE_CHAR_NAME, name, sizeof name - 1, &error);
    if (name[0] == '\0') {
        say_space(reader);
        return mention(reader, &reader->omitted, at, end);
    }
    return say(reader, at, end, replace_all(reader, in_small_letters(reader, slice_of(name)), slice_of("n-ary "), ""));
}

/* NULL unless it is punctuation, which a voice follows and does not say. */
static const char *read_punctuation(Reader *reader, const char *at)
{
    UChar32 code = code_at(at);
    const char *end = next_code(at);
    uint32_t kind = U_GET_GC_MASK(code);
    if (code == '\'' && !starts_word(at) && !ends_word(end))
        return join_at(reader, at, "'");
    if (code == ':' && reader->number_end == at && is_digit(*end) && word_for(reader, "ratio") != NULL)
        return say_sign(reader, at, end, "ratio");
    if (code == '!' && reader->number_end == at && *skip_space(end) == '=')
        return say_sign(reader, at, end, "!");
    if (code == U'…')
        return pause_at(reader, end);
    if (u_hasBinaryProperty(code, UCHAR_TERMINAL_PUNCTUATION)) {
        say_stop(reader, arena_substring(&reader->arena, at, (size_t)(end - at)));
        return end;
    }
    if (code == '"' || code == U'“' || code == U'”')
        reader->in_quotes = code == U'“' || (code == '"' && !reader->in_quotes);
    if (u_hasBinaryProperty(code, UCHAR_QUOTATION_MARK) || code == '`' || code == U'¡' || code == U'¿' ||
        code == U'・') {
        reader->parted = true;
        return end;
    }
    if ((kind & (U_GC_PS_MASK | U_GC_PE_MASK)) != 0) {
        if (skip_prefix(at, "(s)") != NULL && !starts_word(at)) {
            reader->joined = true;
            return say(reader, at, at + 3, "s");
        }
        bool is_call = (!starts_word(at) && code == '(') || code == '{' || code == '}';
        reader->parted = true;
        return is_call || (code == ')' && *end != ' ') ? end : pause_at(reader, end);
    }
    bool is_bullet =
        code == U'•' || code == U'◦' || code == U'‣' || (code >= 0x2500 && code <= 0x25FF) ||
        (code == U'·' && !(reader->number_end != NULL && precedes_operand(end) && follows_operand(reader, at)));
    if (code == U'·' && at[-1] != ' ' && is_letter(code_before(at)))
        return end;
    return is_bullet || (code != U'〜' && (kind & U_GC_PD_MASK) != 0) ? pause_at(reader, end) : NULL;
}

const char *read_sign(Reader *reader, const char *at)
{
    static const char *const COMPOUNDS[] = {"<= ≤",  ">= ≥", "!= ≠",  "!== ≠", "<> ≠", "== =", "=== =", "-> →",
                                            "--> →", "=> →", "+/- ±", "+- ±",  "&& &", "~= ≈", NULL};
    UChar32 code = code_at(at);
    const char *end = next_code(at), *key;
    if (code == ' ') {
        say_space(reader);
        return end;
    }
    size_t run = is_one_of(*at, "*~=-_#") ? strspn(at, (char[]){*at, '\0'}) : 0;
    if (run >= (*at == '=' ? 4 : 3) && at[-1] == ' ' && (at[run] == ' ' || at[run] == '\0')) { /* a rule */
        say_stop(reader, ".");
        return at + run;
    }
    if ((key = table_match(COMPOUNDS, at, &end)) != NULL)
        return say_sign(reader, at, end, key);
    if (run == 2 && *at == '*' && follows_operand(reader, at) && precedes_operand(at + 2))
        return say_sign(reader, at, at + 2, "^");
    if (code == '-' || code == EN_DASH || code == MINUS_SIGN)
        return read_dash(reader, at);
    if (code == '.')
        return read_dot(reader, at);
    if (code == '<' || code == '>')
        return read_angle_bracket(reader, at);
    const char *after_punctuation = read_punctuation(reader, at);
    if (after_punctuation != NULL)
        return after_punctuation;
    key = key_in_context(reader, at, end);
    key = key != NULL && word_for(reader, key) != NULL ? key : arena_substring(&reader->arena, at, (size_t)(end - at));
    if (word_for(reader, key) != NULL || table_find(vocabulary_for("en")->words, slice_of(key)) != NULL)
        return say_sign(reader, at, end, key);
    return read_named_sign(reader, at, emoji_length(at) > 0 ? at + emoji_length(at) : end);
}
