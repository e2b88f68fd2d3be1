/* Where in a speech each rule applies. */
#include "bml/perform/internal.h"

#include <stdlib.h>
#include <string.h>

/* An item of a list has at most this many words. */
enum { LONGEST_ITEM = 2 };

/* A clause of fewer seconds is not worth looking away for. */
static const double SHORTEST_PLANNED_CLAUSE = 1.3;

/* So that the gesture for **huge** comes before a mere emphasis. */
static const float EMPHATIC_BONUS = 3;

/* An accent this strong is a main stress wherever it falls; the livelier the speaker, the less it takes. */
static const float OUTSTANDING = 0.9F;

float performance_random(const Performance *performance, const Token *token, uint64_t choice)
{
    Random random = {performance->seed + choice};
    random.state = random_next(&random);
    if (token != NULL)
        random.state +=
            token->spelling.hash + 3 * performance->tokens.items[token->clause_last].spelling.hash + token->sentence;
    return random_range(&random, 0, 1);
}

static void add(Performance *performance, const Rule *rule, Token *token, float bonus)
{
    if (token != NULL && token->negated && rule->unless_negated)
        return;
    if (token != NULL && rule->eye_contact)
        token->eye_contact = true;
    Occasion occasion = {rule, token, rule->priority + bonus, performance->occasions_found++, false};
    LIST_ADD(performance->occasions) = occasion;
}

static void trigger(Performance *performance, Trigger on, Token *token, float bonus)
{
    const SayRules *rules = performance->rules;
    for (size_t i = 0; i < rules->rules.count; i++)
        if (rules->rules.items[i].on == on)
            add(performance, &rules->rules.items[i], token, bonus);
}

/* An emoji goes with the word before it. Its rule may have gone since the text was read. */
void occasions_add_emoji(Performance *performance)
{
    const SayRules *rules = performance->rules;
    for (const Hint *hint = performance->hints; hint < performance->hints + performance->hint_count; hint++) {
        size_t next = tokens_from(&performance->tokens, hint->offset);
        Token *token = performance->tokens.count > 0 ? &performance->tokens.items[next - (next > 0)] : NULL;
        for (size_t i = 0; hint->type == HINT_RULE && i < rules->rules.count; i++) {
            if (strcmp(rules->rules.items[i].name, hint->text) != 0)
                continue;
            add(performance, &rules->rules.items[i], token, 0);
            performance->occasions.items[performance->occasions.count - 1].by_emoji = true;
        }
    }
}

/* ---- Phrases ---- */

static bool word_fits(const Wording *phrase, size_t index, Spelling word)
{
    Spelling wanted = phrase->words[index];
    if (word.hash == wanted.hash)
        return true;
    if (phrase->any_end && index + 1 == phrase->word_count)
        return strncmp(word.text, wanted.text, strlen(wanted.text)) == 0;
    if (!phrase->any_start || index > 0)
        return false;
    size_t length = strlen(word.text), ending = strlen(wanted.text);
    return length > ending && strcmp(word.text + length - ending, wanted.text) == 0;
}

static bool phrase_fits(const Wording *phrase, const Token *first, size_t index)
{
    size_t last = index + phrase->word_count - 1;
    if (last > first->clause_last || (phrase->starts_clause && index != first->clause_first) ||
        (phrase->ends_clause && last != first->clause_last))
        return false;
    for (size_t i = 0; i < phrase->word_count; i++)
        if (!word_fits(phrase, i, first[i].spelling))
            return false;
    return true;
}

/* The longer is the more telling, and of equals the one that is tied to its clause. */
static size_t closeness(const Wording *phrase)
{
    return 3 * phrase->word_count + phrase->starts_clause + phrase->ends_clause;
}

/* Only the closest phrases at a word apply. Returns the words that they take. */
static size_t apply_phrases(Performance *performance, size_t index)
{
    const Wording *phrases = performance->language->phrases, *end = phrases + performance->language->phrase_count,
                  *best = NULL;
    Token *token = &performance->tokens.items[index];
    for (const Wording *phrase = phrases; phrase < end; phrase++)
        if (phrase_fits(phrase, token, index) && (best == NULL || closeness(phrase) > closeness(best)))
            best = phrase;
    if (best == NULL)
        return 1;
    bool negates = false;
    for (const Wording *phrase = best; phrase < end; phrase++) {
        if (closeness(phrase) == closeness(best) && phrase_fits(phrase, token, index)) {
            add(performance, phrase->rule, token + phrase->anchor, token[phrase->anchor].emphatic ? EMPHATIC_BONUS : 0);
            negates = negates || phrase->rule->negates;
        }
    }
    for (size_t i = 0; i < best->word_count; i++)
        token[i].in_phrase = true;
    for (size_t i = index; negates && i <= token->clause_last; i++)
        performance->tokens.items[i].negated = true;
    return best->word_count;
}

/* ---- Clauses ---- */

static bool is_item(const Token *token)
{
    return !token->minor && !token->in_phrase;
}

/* Whether short items follow this word's comma, up to a joiner: "apples, pears and plums". */
static bool opens_list(const Performance *performance, size_t index)
{
    const Token *tokens = performance->tokens.items;
    if (performance->language == NULL || tokens[index].ending != ENDS_CLAUSE || !is_item(&tokens[index]) ||
        performance->text[tokens[index].offset + tokens[index].length] == ':')
        return false;
    for (size_t i = index + 1; i < performance->tokens.count && i <= tokens[i].clause_first + LONGEST_ITEM; i++) {
        if (word_set_has(&performance->language->joiners, tokens[i].spelling))
            return i > index + 1 && is_item(&tokens[i - 1]);
        if (tokens[i].ending > ENDS_CLAUSE || (tokens[i].ending == ENDS_CLAUSE && !is_item(&tokens[i])))
            return false;
    }
    return false;
}

static bool is_stressed(const Token *token)
{
    return token->accent > 0 && !token->minor;
}

/* The main stress of a clause falls on its last stressed word. NULL if it has none. */
static Token *find_focus(Token *first, Token *last)
{
    while (last > first && !is_stressed(last))
        last--;
    return is_stressed(last) ? last : NULL;
}

/* The words from `from` to `to` are all of a clause, or as much of it as one part of the sound holds. */
static void read_clause(Performance *performance, Token *from, Token *to)
{
    Token *first = &performance->tokens.items[from->clause_first], *last = &performance->tokens.items[to->clause_last];
    Token *focus = to == last ? find_focus(from, to) : NULL;
    bool is_interjection = first == last && first->in_phrase;
    for (Token *token = from; token <= to; token++) {
        bool stands_out = is_stressed(token) && token->accent * performance->rules->liveliness >= OUTSTANDING;
        float bonus = 0.5F * token->accent + 0.4F * performance_random(performance, token, 0);
        /* The voice may trail off on a clause's last word. A minor one needs an accent, as in "It was for me". */
        token->is_point = stands_out || (token == focus && token < last && token[1].minor) ||
                          (token == last && (!token->minor || token->accent > 0));
        if (token->emphatic)
            trigger(performance, ON_EMPHASIS, token, 0);
        else if (is_stressed(token) && !is_interjection)
            trigger(performance, (token == focus || stands_out) && last->ending != ENDS_QUESTION ? ON_FOCUS : ON_STRESS,
                    token, bonus);
    }
    if (from == first && last->ending != ENDS_QUESTION && last->end - first->time >= SHORTEST_PLANNED_CLAUSE)
        trigger(performance, ON_CLAUSE, first, 0);
    if (to == last && last->ending >= ENDS_QUESTION)
        trigger(performance, last->ending == ENDS_QUESTION ? ON_QUESTION : ON_EXCLAMATION, focus != NULL ? focus : last,
                0);
}

static void watch_for_list(Performance *performance, size_t last)
{
    Token *token = &performance->tokens.items[last];
    if (!performance->in_list && opens_list(performance, last)) {
        trigger(performance, ON_LIST, token, 0);
        performance->in_list = true;
    }
    performance->in_list = performance->in_list && token->ending == ENDS_CLAUSE;
}

static int compare_occasions(const void *left, const void *right)
{
    const Occasion *a = left, *b = right;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Phrases are matched to the end of the last clause, heard or not: they decide what is an idiom, a list or negated. */
void occasions_find(Performance *performance, size_t first, size_t end)
{
    Token *tokens = performance->tokens.items;
    while (end > 0 && performance->language != NULL && performance->matched <= tokens[end - 1].clause_last)
        performance->matched += apply_phrases(performance, performance->matched);
    for (size_t i = first; i < end; i = tokens[i].clause_last + 1) {
        size_t last = tokens[i].clause_last;
        read_clause(performance, &tokens[i], &tokens[last < end ? last : end - 1]);
        if (last < end)
            watch_for_list(performance, last);
    }
    if (performance->occasions.count > 1)
        qsort(performance->occasions.items, performance->occasions.count, sizeof(Occasion), compare_occasions);
}
