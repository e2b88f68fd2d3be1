/* What is read piece by piece: web and mail addresses, file names, telephone numbers and versions. */
#include "bml/speech/text/reading/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_ADDRESS = 2000, MOST_GROUPS = 8 };

static const char ENDINGS[] =
    "com org net edu gov io ai co dev app info uk de fr eu txt pdf doc docx csv json xml html "
    "md js ts py c h cpp png jpg gif svg mp wav zip exe yaml yml toml sh log env";

static bool is_in_address(char byte)
{
    return isalnum((unsigned char)byte) || is_one_of(byte, "-._~:/?#@&+=%\\");
}

/* It has a scheme, a user or a well-known ending, or is a path. */
static bool is_address(Slice text)
{
    const char *end = text.at + text.length, *user = memchr(text.at, '@', text.length);
    if (memmem(text.at, text.length, "://", 3) != NULL || skip_prefix(text.at, "www.") != NULL ||
        (user != NULL && user > text.at && memchr(user, '.', (size_t)(end - user)) != NULL))
        return true;
    if (text.length > 2 && ((*text.at == '/' && isalpha((unsigned char)text.at[1]) && text.at[-1] == ' ') ||
                            skip_prefix(text.at, "~/") != NULL || skip_prefix(text.at, "./") != NULL ||
                            skip_prefix(text.at + 1, ":\\") != NULL))
        return true;
    for (const char *dot = text.at; dot < end; dot++) {
        Slice ending = {dot + 1, *dot == '.' ? (size_t)(skip_letters(dot + 1) - dot - 1) : 0};
        bool is_abbreviation = ending.length == 1 && (dot - text.at < 2 || dot[2] == '.');
        if (ending.length > 0 && !is_capitalised(ending) && !is_abbreviation && is_listed(ending, ENDINGS))
            return true;
    }
    return false;
}

static const char *read_address_part(Reader *reader, const char *at)
{
    size_t digits = count_digits(at);
    if (digits > 0)
        return say(reader, at, at + digits,
                   digits <= 2 && *at != '0' ? spell_integer(reader, strtol(at, NULL, 10), "")
                                             : spell_digits(reader, at, digits));
    if (!isalpha((unsigned char)*at))
        return say_sign(reader, at, at + 1, (char[]){*at, '\0'});
    Slice word = {at, 0};
    while (isalpha((unsigned char)at[word.length]))
        word.length++;
    if (reader->english && is_listed(word, "http https www ftp io ai uk us de eu edu api url usr etc py"))
        return say(reader, at, at + word.length, spell_letters(reader, word));
    return read_word(reader, at);
}

const char *read_address(Reader *reader, const char *at)
{
    if (!is_in_address(*at) || is_in_address(at[-1]) || !starts_word(at))
        return NULL;
    Slice text = {at, 0};
    while (text.length < LONGEST_ADDRESS && is_in_address(at[text.length]))
        text.length++;
    while (text.length > 0 && is_one_of(at[text.length - 1], ".:?-"))
        text.length--;
    if (!is_address(text))
        return NULL;
    while (at < text.at + text.length)
        at = read_address_part(reader, at);
    return at;
}

/* ---- Groups of digits ---- */

typedef struct {
    Slice groups[MOST_GROUPS];
    size_t count, digits;
    const char *end;
    bool has_spaces, has_dots, has_hyphens, has_brackets;
} Groups;

static Groups scan_groups(const char *at, bool allows_spaces)
{
    Groups found = {.end = at};
    while (found.count < MOST_GROUPS) {
        bool is_bracketed = *at == '(' && at[1 + count_digits(at + 1)] == ')';
        Slice group = {at + is_bracketed, count_digits(at + is_bracketed)};
        if (group.length == 0)
            break;
        if (found.count > 0) {
            found.has_spaces = found.has_spaces || at[-1] == ' ';
            found.has_dots = found.has_dots || at[-1] == '.';
            found.has_hyphens = found.has_hyphens || at[-1] == '-';
        }
        found.has_brackets = found.has_brackets || is_bracketed;
        found.groups[found.count++] = group;
        found.digits += group.length;
        found.end = at = group.at + group.length + is_bracketed;
        if (is_one_of(*at, "-.") || (*at == ' ' && (allows_spaces || is_bracketed)))
            at++;
        else if (!is_bracketed)
            break;
    }
    return found;
}

static bool has_lengths(const Groups *found, const char *lengths)
{
    for (size_t i = 0; i < found->count; i++)
        if (lengths[i] == '\0' || found->groups[i].length != (size_t)(lengths[i] - '0'))
            return false;
    return lengths[found->count] == '\0';
}

static bool is_telephone_number(const Groups *found, bool is_international)
{
    const Slice *groups = found->groups;
    if (found->digits < 7 || (found->has_dots && found->count == 2))
        return false;
    if (is_international)
        return !found->has_dots || found->digits >= 10;
    if (has_lengths(found, "334") || has_lengths(found, "1334") || has_lengths(found, "4444"))
        return !found->has_spaces || found->has_brackets || found->count == 4 || groups[2].at[3] != '0' ||
               groups[1].at[2] != '0';
    if (has_lengths(found, "34")) /* unless it is a range of round numbers */
        return found->has_hyphens && (groups[1].at[0] == '0' || groups[0].at[2] != '0' || groups[1].at[3] != '0');
    return found->count > 1 &&
           ((groups[0].at[0] == '0' && groups[0].length > 1) || (found->has_brackets && found->digits >= 9) ||
            (found->count > 2 && found->has_hyphens && !found->has_dots && !found->has_spaces));
}

static const char *say_telephone_number(Reader *reader, const Groups *found)
{
    for (size_t i = 0; i < found->count; i++) {
        Slice group = found->groups[i];
        const char *digits = spell_digits(reader, group.at, group.length);
        bool is_bracketed = group.at[-1] == '(';
        reader->parted = reader->parted || group.at[-1 - is_bracketed] == ' ';
        say(reader, group.at - is_bracketed, group.at + group.length + is_bracketed,
            arena_printf(&reader->arena, "%s%s", digits, i + 1 < found->count ? "," : ""));
    }
    return found->end;
}

/* As in 1.12.3 or 192.168.0.1. */
static const char *say_version(Reader *reader, const Groups *found)
{
    for (size_t i = 0; i < found->count; i++) {
        Slice group = found->groups[i];
        if (i > 0 && group.at[-1] != '.')
            return group.at - 1;
        if (i > 0)
            say_sign(reader, group.at - 1, group.at, reader->english && found->count < 4 ? "point" : ".");
        Numeral numeral = {.whole = arena_substring(&reader->arena, group.at, group.length), .fraction = ""};
        say(reader, group.at, group.at + group.length,
            found->count == 4 && group.length == 3 ? spell_digits(reader, group.at, 3)
                                                   : spell_numeral(reader, &numeral, ""));
    }
    return found->end;
}

const char *read_digit_groups(Reader *reader, const char *at)
{
    bool is_international = *at == '+' && starts_word(at) && reader->number_end != at;
    if (!is_digit(at[is_international || *at == '(']))
        return NULL;
    Groups found = scan_groups(at + is_international, true);
    if (!is_telephone_number(&found, is_international))
        found = scan_groups(at + is_international, false);
    if (is_telephone_number(&found, is_international) && *skip_space(found.end) != '=') {
        if (is_international)
            say_sign(reader, at, at + 1, "+");
        return say_telephone_number(reader, &found);
    }
    Numeral numeral;
    bool is_version = is_digit(*at) && found.count > 2 && !found.has_brackets && found.groups[1].at[-1] == '.' &&
                      found.groups[2].at[-1] == '.' && numeral_read(reader, at, &numeral) &&
                      (numeral.end < found.groups[2].at || (reader->english && found.count == 4));
    return is_version ? say_version(reader, &found) : NULL;
}
