#include "bml/base/base.h"

#include <string.h>

enum { LONGEST_COMPARED = 64, CASE_BIT = 'a' - 'A' };

static bool is_letter(char c)
{
    return (c | CASE_BIT) >= 'a' && (c | CASE_BIT) <= 'z';
}

static char lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static const char *skip_separators(const char *name)
{
    while (*name == '_' || *name == '-' || *name == ' ')
        name++;
    return name;
}

bool name_is_among(const char *name, const char *const *names)
{
    return name_index(names, name) >= 0;
}

bool name_matches(const char *a, const char *b)
{
    /* Names are looked for among many, and most differ in their first letters. */
    if (is_letter(*a) && is_letter(*b) && ((*a ^ *b) & ~CASE_BIT) != 0)
        return false;
    for (;; a++, b++) {
        a = skip_separators(a);
        b = skip_separators(b);
        if (lower(*a) != lower(*b))
            return false;
        if (*a == '\0')
            return true;
    }
}

int name_index(const char *const *names, const char *name)
{
    for (int i = 0; names[i] != NULL; i++)
        if (names[i][0] == name[0] && strcmp(names[i], name) == 0)
            return i;
    return -1;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, substitutions and swaps of neighbours, ignoring case. It stops once they are over `most`. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length, size_t most)
{
    size_t rows[3][LONGEST_COMPARED + 1] = {{0}};
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        size_t best = row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = least(least(above[j], row[j - 1]) + 1, above[j - 1] + (lower(a[i - 1]) != lower(b[j - 1])));
            if (i > 1 && j > 1 && lower(a[i - 1]) == lower(b[j - 2]) && lower(a[i - 2]) == lower(b[j - 1]))
                row[j] = least(row[j], two_above[j - 2] + 1);
            best = least(best, row[j]);
        }
        if (best > most)
            return best;
    }
    return rows[a_length % 3][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *known)
{
    size_t wanted_length = strlen(suggestion->wanted), known_length = strlen(known);
    if (wanted_length > LONGEST_COMPARED || known_length > LONGEST_COMPARED)
        return;
    size_t longer = wanted_length > known_length ? wanted_length : known_length;
    size_t allowed = longer < 2 ? 0 : longer < 7 ? 1 : least((longer + 1) / 4, 4);
    if (longer - least(wanted_length, known_length) > allowed)
        return;
    size_t distance = edit_distance(suggestion->wanted, wanted_length, known, known_length, allowed);
    if (distance <= allowed && (suggestion->best == NULL || distance < suggestion->distance)) {
        suggestion->best = known;
        suggestion->distance = distance;
    }
}

void suggestion_offer_all(Suggestion *suggestion, const char *const *known)
{
    for (; *known != NULL; known++)
        suggestion_offer(suggestion, *known);
}
