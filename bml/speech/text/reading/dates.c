/* Dates and times of day that are written in digits. */
#include "bml/speech/text/reading/reader.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unicode/udat.h>

typedef struct {
    int year, month, day;
} Date;

/* ICU's month names in the form that dates use, and its patterns for a long and a short date. */
static void learn_calendar(Reader *reader)
{
    Calendar *calendar = &reader->calendar;
    if (calendar->long_pattern != NULL)
        return;
    const char *locale = arena_printf(&reader->arena, "%s@calendar=gregorian", reader->locale);
    for (int is_long = 0; is_long <= 1; is_long++) {
        UErrorCode error = U_ZERO_ERROR;
        UChar text[128];
        UDateFormat *format =
            udat_open(UDAT_NONE, is_long ? UDAT_LONG : UDAT_SHORT, locale, u"UTC", -1, NULL, 0, &error);
        int32_t length = udat_toPattern(format, false, text, COUNT_OF(text), &error);
        *(is_long ? &calendar->long_pattern : &calendar->short_pattern) =
            U_SUCCESS(error) ? to_utf8(reader, text, length) : "d MMMM y";
        for (int month = 0; month < 12 && is_long; month++) {
            length = udat_getSymbols(format, UDAT_MONTHS, month, text, COUNT_OF(text), &error);
            calendar->months[month] = U_SUCCESS(error) ? to_utf8(reader, text, length) : "";
        }
        udat_close(format);
    }
}

int month_named(Reader *reader, Slice word)
{
    if (word.length < 3 || (reader->english && !is_capitalised(word)))
        return 0;
    learn_calendar(reader);
    for (int month = 0; month < 12; month++) {
        const char *name = reader->calendar.months[month];
        bool is_short = (reader->english || speaks(reader, "de")) && (word.length == 3 || is_listed(word, "sept"));
        if ((is_short || strlen(name) == word.length) && strncasecmp(name, word.at, word.length) == 0)
            return month + 1;
    }
    return 0;
}

const char *day_rules(const Reader *reader, int64_t day)
{
    return word_for_or(reader, day == 1 ? "day1" : "day", word_for(reader, "day"));
}

const char *english_day_of(Reader *reader, const char *at, const char *day)
{
    return arena_printf(&reader->arena, "%s%s of", is_listed(word_before(at), "the") ? "" : "the ", day);
}

static const char *spell_field(Reader *reader, const char *at, Slice field, Date date)
{
    if (*field.at == 'y')
        return spell_integer(reader, date.year, word_for_or(reader, "year", "numbering-year"));
    if (*field.at != 'd')
        return field.length > 2 ? reader->calendar.months[date.month - 1] : spell_integer(reader, date.month, "");
    const char *rules = day_rules(reader, date.day);
    if (speaks(reader, "de"))
        rules = german_ordinal_rules(at, rules);
    if (rules == NULL)
        rules = field.at[field.length] == '.' ? ORDINAL : "";
    const char *day = spell_integer(reader, date.day, rules);
    return reader->english && field.at == reader->calendar.long_pattern ? english_day_of(reader, at, day) : day;
}

/* The pattern's letters are its fields, apart from those in quotes. */
static const char *say_date(Reader *reader, const char *at, const char *end, Date date)
{
    Text words = {0};
    bool is_quoted = false;
    for (const char *rest = reader->calendar.long_pattern; *rest != '\0';) {
        size_t length = !is_quoted && is_one_of(*rest, "yMLd") ? strspn(rest, (char[]){*rest, '\0'}) : 0;
        is_quoted = is_quoted != (*rest == '\'');
        if (length > 0)
            text_put(&words, spell_field(reader, at, (Slice){rest, length}, date));
        else if (!is_one_of(*rest, "'.()"))
            text_append(&words, rest, 1);
        rest += length > 0 ? length : 1;
    }
    const char *spoken = respell(reader, text_string(&words)), *noun = word_for(reader, "of-year");
    if (noun != NULL) { /* in place of the letter that stands for it */
        const char *letter = strrchr(spoken, ' ');
        spoken = arena_printf(&reader->arena, "%.*s %s", letter != NULL ? (int)(letter - spoken) : 0, spoken, noun);
    }
    say(reader, at, end, spoken);
    text_free(&words);
    return end;
}

static bool is_real(Date date)
{
    static const int DAYS[] = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return date.month >= 1 && date.month <= 12 && date.day >= 1 && date.day <= DAYS[date.month - 1];
}

/* As in "on 3/9", which is otherwise a fraction. */
static const char *read_day_and_month(Reader *reader, const char *at)
{
    const char *second = at + count_digits(at) + 1, *end = second + count_digits(second);
    if (!is_listed(word_before(at), "on due until since") || end == second || end - at > 5 || *end == '/' ||
        is_listed(word_after(end), "of"))
        return NULL;
    learn_calendar(reader);
    Date date = {0, (int)strtol(second, NULL, 10), (int)strtol(at, NULL, 10)}, swapped = {0, date.day, date.month};
    if (is_real(swapped) && (!is_real(date) || reader->calendar.short_pattern[0] == 'M'))
        date = swapped;
    return is_real(date) ? say(reader, at, end,
                               arena_printf(&reader->arena, "%s %s", reader->calendar.months[date.month - 1],
                                            spell_integer(reader, date.day, ORDINAL)))
                         : NULL;
}

/* Where both orders are possible, as in 3/9/2027, the language's own is taken. */
const char *read_date(Reader *reader, const char *at)
{
    int fields[3];
    size_t digits[3];
    const char *end;
    if (!is_digit(*at) || !starts_word(at) || is_one_of(at[-1], "./"))
        return NULL;
    char mark = at[count_digits(at)];
    if (reader->english && mark == '/' && (end = read_day_and_month(reader, at)) != NULL)
        return reader->number_end = end;
    end = at;
    for (int i = 0; i < 3; i++) {
        digits[i] = count_digits(end);
        if (digits[i] == 0 || digits[i] > 4 || (i < 2 && (end[digits[i]] != mark || !is_one_of(mark, "-/."))))
            return NULL;
        fields[i] = (int)strtol(end, NULL, 10);
        end += digits[i] + (i < 2);
    }
    bool year_is_first = digits[0] == 4 && digits[2] <= 2;
    bool year_is_short =
        digits[2] == 2 && (mark == '/' || (mark == '.' && digits[0] == 2 && digits[1] == 2 && !reader->english));
    if ((*end == mark && is_digit(end[1])) || digits[1] > 2 ||
        !(year_is_first || (digits[0] <= 2 && (digits[2] == 4 || year_is_short))))
        return NULL;
    learn_calendar(reader);
    Date date = year_is_first ? (Date){fields[0], fields[1], fields[2]} : (Date){fields[2], fields[1], fields[0]};
    Date swapped = {date.year, date.day, date.month};
    if (!year_is_first && is_real(swapped) &&
        (!is_real(date) || (reader->calendar.short_pattern[0] == 'M' && mark != '.')))
        date = swapped;
    if (!is_real(date))
        return NULL;
    say_date(reader, at, end, date);
    if (*end == 'T' && is_digit(end[1]) && is_digit(end[2]) && end[3] == ':') {
        say_stop(reader, ",");
        end++;
    }
    return reader->number_end = end;
}

/* ---- Times ---- */

/* The letters of "a.m." or "PM", or NULL. A last dot that ends the sentence is left. */
static const char *read_half_of_day(const char *at, const char **end)
{
    static const char *const HALVES[] = {"am A.M", "AM A.M",  "a.m A.M", "A.M A.M", "pm P.M",
                                         "PM P.M", "p.m P.M", "P.M P.M", NULL};
    const char *half = table_match(HALVES, skip_space(at), end);
    if (half != NULL && (*end)[-2] == '.' && **end == '.' && (*end)[1] != '\0' &&
        (!is_capitalised(word_after(*end + 1)) || is_in_capitals(word_after(*end + 1))))
        ++*end;
    return half;
}

static const char *spell_time(Reader *reader, int hour, int minute, bool has_half)
{
    const char *hours = spell_integer(reader, hour, word_for_or(reader, "hour", ""));
    const char *minutes = spell_integer(reader, minute, "");
    if (reader->english && minute == 0)
        return arena_printf(&reader->arena, "%s%s", hours,
                            has_half                 ? ""
                            : hour > 12 || hour == 0 ? " hundred hours"
                                                     : " o'clock");
    const char *pattern = word_for(reader, minute == 0 ? "{0}:00" : "{0}:{1}");
    if (pattern != NULL)
        return fill_pattern(reader, pattern, hours, minutes);
    const char *zero = reader->english ? "oh" : spell_integer(reader, 0, "");
    return arena_printf(&reader->arena, "%s %s%s%s", hours, minute < 10 ? zero : "", minute < 10 ? " " : "", minutes);
}

/* Two digits below 60 after the mark, or -1. */
static int sixtieths_at(const char *at, const char *marks)
{
    return is_one_of(*at, marks) && count_digits(at + 1) == 2 && at[1] < '6' ? (int)strtol(at + 1, NULL, 10) : -1;
}

const char *read_time(Reader *reader, const char *at)
{
    size_t digits = is_digit(*at) && (starts_word(at) || reader->number_end == at) ? count_digits(at) : 0;
    int hour = digits == 1 || digits == 2 ? (int)strtol(at, NULL, 10) : -1;
    if (hour < 0 || hour > 24)
        return NULL;
    const char *end = at + digits, *half_end = NULL;
    int minute = sixtieths_at(end, speaks(reader, "fr pt") ? ":h." : ":.");
    end += minute >= 0 ? 3 : 0;
    int second = minute >= 0 ? sixtieths_at(end, ":") : -1;
    end += second >= 0 ? 3 : 0;
    const char *half = reader->english && hour <= 12 ? read_half_of_day(end, &half_end) : NULL;
    bool has_noun = is_listed(word_after(end), "Uhr uur o'clock h") && !reader->english;
    if (half == NULL && (minute < 0 || (at[digits] == '.' && !is_listed(word_after(end), "Uhr uur"))))
        return NULL;
    const char *words =
        spell_time(reader, hour, minute > 0 ? minute : 0, half != NULL || skip_prefix(end, " o'clock") != NULL);
    if (second > 0) {
        Unit unit = {at, end, .skeleton = "unit/second"};
        const char *pattern = unit_pattern(reader, &unit, arena_printf(&reader->arena, "%d", second));
        words =
            arena_printf(&reader->arena, "%s%s %s", words, reader->english ? " and" : ",",
                         fill_pattern(reader, pattern, spell_integer(reader, second, unit_rules(reader, &unit)), ""));
    }
    if (has_noun && word_for(reader, "{0}:00") != NULL)
        end = skip_letters(skip_space(end));
    say(reader, at, end, words);
    if (reader->english && *end == 'Z' && ends_word(end + 1))
        end = say(reader, end, end + 1, "U.T.C");
    return reader->number_end = half != NULL ? say(reader, end, half_end, half) : end;
}
