/* Where in a passage each rule applies. */
#include "bml/perform/passage.h"

#include <stdlib.h>
#include <string.h>

/* An item of a list has at most this many words. */
enum { LONGEST_ITEM = 2 };

/* A clause of fewer seconds is not worth looking away for. */
static const double SHORTEST_PLANNED_CLAUSE = 1.3;

/* So that the gesture for **huge** comes before a mere emphasis. */
static const float EMPHATIC_BONUS = 3;

static void add(Passage *passage, const Rule *rule, Token *token, float bonus)
{
    if (token != NULL && token->negated && rule->unless_negated)
        return;
    if (token != NULL && rule->eye_contact)
        token->eye_contact = true;
    Occasion occasion = {rule, token, rule->priority + bonus, passage->occasions.count};
    LIST_ADD(passage->occasions) = occasion;
}

static void trigger(Passage *passage, Trigger on, Token *token, float bonus)
{
    const SayRules *rules = passage->speaker->rules;
    for (size_t i = 0; i < rules->rules.count; i++)
        if (rules->rules.items[i].on == on)
            add(passage, &rules->rules.items[i], token, bonus);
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
static size_t apply_phrases(Passage *passage, size_t index)
{
    const Wording *phrases = passage->language->phrases, *end = phrases + passage->language->phrase_count, *best = NULL;
    Token *token = &passage->tokens.items[index];
    for (const Wording *phrase = phrases; phrase < end; phrase++)
        if (phrase_fits(phrase, token, index) && (best == NULL || closeness(phrase) > closeness(best)))
            best = phrase;
    if (best == NULL)
        return 1;
    bool negates = false;
    for (const Wording *phrase = best; phrase < end; phrase++) {
        if (closeness(phrase) == closeness(best) && phrase_fits(phrase, token, index)) {
            add(passage, phrase->rule, token + phrase->anchor, token[phrase->anchor].emphatic ? EMPHATIC_BONUS : 0);
            negates = negates || phrase->rule->negates;
        }
    }
    for (size_t i = 0; i < best->word_count; i++)
        token[i].in_phrase = true;
    for (size_t i = index; negates && i <= token->clause_last; i++)
        passage->tokens.items[i].negated = true;
    return best->word_count;
}

/* ---- Clauses ---- */

static bool is_item(const Token *token)
{
    return token->weight > 0 && !token->in_phrase;
}

/* Whether short items follow this word's comma, up to a joiner: "apples, pears and plums". */
static bool opens_list(const Passage *passage, size_t index)
{
    const Token *tokens = passage->tokens.items;
    if (passage->language == NULL || tokens[index].ending != ENDS_CLAUSE || !is_item(&tokens[index]) ||
        passage->text.bytes[tokens[index].offset + tokens[index].length] == ':')
        return false;
    for (size_t i = index + 1; i < passage->tokens.count && i <= tokens[i].clause_first + LONGEST_ITEM; i++) {
        if (word_set_has(&passage->language->joiners, tokens[i].spelling))
            return i > index + 1 && is_item(&tokens[i - 1]);
        if (tokens[i].ending > ENDS_CLAUSE || (tokens[i].ending == ENDS_CLAUSE && !is_item(&tokens[i])))
            return false;
    }
    return false;
}

/* The main stress of a clause falls on its last stressed word. NULL if it has none. */
static Token *find_focus(Token *first, Token *last)
{
    while (last > first && last->weight == 0)
        last--;
    return last->weight > 0 ? last : NULL;
}

static void read_clause(Passage *passage, Token *first, Token *last)
{
    Token *focus = find_focus(first, last);
    bool is_interjection = first == last && first->in_phrase;
    for (Token *token = first; token <= last; token++) {
        if (is_interjection && !token->emphatic)
            continue;
        if (token->emphatic)
            trigger(passage, ON_EMPHASIS, token, 0);
        else if (token == focus && last->ending != ENDS_QUESTION)
            trigger(passage, ON_FOCUS, token, 0);
        else if (token->weight > 0)
            trigger(passage, ON_STRESS, token, 0.6F * token->weight + 0.3F * passage_dice(passage, token, 0));
    }
    if (last->ending == ENDS_QUESTION)
        trigger(passage, ON_QUESTION, focus != NULL ? focus : last, 0);
    else if (last->end - first->time >= SHORTEST_PLANNED_CLAUSE)
        trigger(passage, ON_CLAUSE, first, 0);
    if (last->ending == ENDS_EXCLAMATION)
        trigger(passage, ON_EXCLAMATION, focus != NULL ? focus : last, 0);
}

static int compare_occasions(const void *left, const void *right)
{
    const Occasion *a = left, *b = right;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

void passage_find_occasions(Passage *passage)
{
    Token *tokens = passage->tokens.items;
    size_t count = passage->tokens.count;
    for (const Aside *aside = passage->asides.items; aside < passage->asides.items + passage->asides.count; aside++)
        if (aside->rule != NULL)
            add(passage, aside->rule, count > 0 ? &tokens[aside->word - (aside->word > 0)] : NULL, 0);
    for (size_t i = 0; i < count && passage->language != NULL;)
        i += apply_phrases(passage, i);
    bool in_list = false;
    for (size_t i = 0; i < count; i = tokens[i].clause_last + 1) {
        size_t last = tokens[i].clause_last;
        read_clause(passage, &tokens[i], &tokens[last]);
        in_list = in_list && tokens[i - 1].ending == ENDS_CLAUSE;
        if (!in_list && opens_list(passage, last)) {
            trigger(passage, ON_LIST, &tokens[last], 0);
            in_list = true;
        }
    }
    if (passage->occasions.count > 1)
        qsort(passage->occasions.items, passage->occasions.count, sizeof(Occasion), compare_occasions);
}
