#include "bml/perform/directions.h"

#include "bml/speech/text/prose.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* By DirectionKind. */
static const char *const KINDS[] = {"gesture", "head", "emote", "point", "look", "walk", "event", "mark", "pause"};

size_t direction_length(const char *at, bool after_word)
{
    enum { MOST_WORDS = 3 };
    size_t length = prose_tag_length(at), name = 1, words = 1;
    if (length == 0 || !isalpha((unsigned char)at[1]))
        return 0;
    for (; isalnum((unsigned char)at[name]) || strchr("_- ", at[name]) != NULL; name++)
        words += at[name] == ' ';
    if (name <= 2 || words > MOST_WORDS)
        return 0;
    return at[name] == ':' || (at[name] == ']' && !after_word) ? length : 0;
}

static const char *trimmed(Arena *arena, const char *from, const char *to)
{
    while (from < to && strchr(" \"'", *from) != NULL)
        from++;
    while (to > from && strchr(" \"'", to[-1]) != NULL)
        to--;
    return arena_substring(arena, from, (size_t)(to - from));
}

static bool read_pause(Direction *direction, Problem *problem)
{
    char *unit;
    double seconds = direction->value[0] != '\0' ? strtod(direction->value, &unit) : USUAL_PAUSE;
    const char *rest = direction->value[0] != '\0' ? unit + strspn(unit, " ") : "";
    seconds /= strcmp(rest, "ms") == 0 ? 1000 : 1;
    direction->seconds = (float)seconds;
    bool is_number = rest != direction->value && (*rest == '\0' || strcmp(rest, "s") == 0 || strcmp(rest, "ms") == 0);
    return (is_number && seconds >= 0 && seconds <= LONGEST_PAUSE) ||
           problem_set(problem, 0, "a pause is 0 to %g seconds, as in [pause:0.5]", LONGEST_PAUSE);
}

bool direction_read(Arena *arena, const char *tag, Direction *direction, Problem *problem)
{
    const char *close = tag + strlen(tag) - 1, *colon = tag + strcspn(tag, ":]");
    Suggestion name = {.wanted = trimmed(arena, tag + 1, colon)};
    size_t kind = 0;
    while (kind < COUNT_OF(KINDS) && !name_matches(KINDS[kind], name.wanted))
        suggestion_offer(&name, KINDS[kind++]);
    if (kind == COUNT_OF(KINDS))
        return problem_unknown(problem, 0, "tag", &name);
    *direction = (Direction){(DirectionKind)kind, colon < close ? trimmed(arena, colon + 1, close) : "", 0};
    if (kind == DIRECTION_PAUSE)
        return read_pause(direction, problem);
    if (direction->value[0] == '\0')
        return problem_set(problem, 0, "it needs a name, as in [%s:NAME]", KINDS[kind]);
    if (kind == DIRECTION_MARK && (strlen(direction->value) > LONGEST_ID || strpbrk(direction->value, ": ") != NULL ||
                                   standard_sync_index(direction->value) >= 0))
        return problem_set(problem, 0,
                           "a mark needs a name of up to %d bytes, with no colon or space, that is no sync point's",
                           LONGEST_ID);
    return true;
}

/* ---- Stage directions ---- */

/* Returns what follows the phrase, if `words` start with it. */
static const char *skip_phrase(const char *words, const char *phrase)
{
    while (*phrase != '\0') {
        uint32_t wanted = letter_next(&phrase), found = *words != '\0' ? letter_next(&words) : 0;
        if (found != wanted && (letter_folded(found) == 0 || letter_folded(found) != letter_folded(wanted)))
            return NULL;
    }
    const char *after = words;
    return *after == '\0' || letter_folded(letter_next(&after)) == 0 ? words + strspn(words, " ") : NULL;
}

/* The verb is the first word, or follows one such as "she" or "gently". The longest phrase wins. */
const char *stage_direction_tag(Arena *arena, const SayRules *rules, const char *words)
{
    const char *second = strchr(words, ' '), *starts[] = {words, second != NULL ? second + 1 : ""}, *rest = NULL;
    const Staging *best = NULL;
    for (size_t i = 0; i < COUNT_OF(starts) && best == NULL; i++) {
        for (const Staging *known = rules->stagings.items; known < rules->stagings.items + rules->stagings.count;
             known++) {
            const char *after = skip_phrase(starts[i], known->phrase);
            if (after != NULL && (best == NULL || strlen(known->phrase) > strlen(best->phrase))) {
                best = known;
                rest = after;
            }
        }
    }
    if (best == NULL || best->tag[strlen(best->tag) - 1] != ':')
        return best != NULL ? arena_printf(arena, "[%s]", best->tag) : NULL;
    rest = skip_phrase(rest, "the") != NULL ? skip_phrase(rest, "the") : rest;
    return arena_printf(arena, "[%s%.*s]", best->tag, (int)strcspn(rest, ".,;!?]"), rest);
}
