/* Each language's words, and the phrases that set off rules. */
#include "bml/perform/rules.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unicode/utf8.h>

Spelling spelling_of(Arena *arena, const char *word, size_t length)
{
    Text folded = {0};
    for (const char *at = word; at < word + length;) {
        uint32_t code = letter_next(&at), size = 0;
        uint32_t lower = code == U'‘' || code == U'’' || code == U'ʼ' ? '\'' : letter_folded(code);
        uint8_t bytes[U8_MAX_LENGTH];
        U8_APPEND_UNSAFE(bytes, size, lower != 0 ? lower : code);
        text_append(&folded, bytes, size);
    }
    Spelling spelling = {arena_string(arena, text_string(&folded)), random_derive(0, text_string(&folded))};
    text_free(&folded);
    return spelling;
}

static int compare_hashes(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

bool word_set_has(const WordSet *set, Spelling word)
{
    return set->count > 0 && bsearch(&word.hash, set->hashes, set->count, sizeof word.hash, compare_hashes) != NULL;
}

static WordSet read_word_set(Arena *arena, const JsonAt *language, const char *key)
{
    JsonAt list = json_child(language, key);
    WordSet set = {0};
    if (list.value == NULL)
        return set;
    set.hashes = arena_alloc(arena, (size_t)cJSON_GetArraySize(list.value), sizeof *set.hashes);
    JSON_EACH (item, &list)
        set.hashes[set.count++] = spelling_of(arena, item.value->valuestring, strlen(item.value->valuestring)).hash;
    qsort(set.hashes, set.count, sizeof *set.hashes, compare_hashes);
    return set;
}

static Wording read_phrase(Arena *arena, const JsonAt *at, const Rule *rule)
{
    const char *written = at->value->valuestring;
    size_t length = strlen(written);
    Words words = words_split(written);
    Wording phrase = {
        .rule = rule, .words = arena_alloc(arena, words.count, sizeof(Spelling)), .word_count = words.count};
    if (words.count == 0)
        json_fail(at, "a phrase needs a word");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = written + words.items[i].offset;
        size_t size = words.items[i].length;
        size += word[size] == '\'' && word[size + 1] == '*'; /* as in n'* */
        phrase.words[i] = spelling_of(arena, word, size);
        phrase.anchor = word > written && word[-1] == '+' ? i : phrase.anchor;
        phrase.any_start |= i == 0 && word > written && word[-1] == '*';
        phrase.any_end = word[size] == '*';
    }
    phrase.starts_clause = written[0] == '^';
    phrase.ends_clause = length > 0 && written[length - 1] == '$';
    free(words.items);
    return phrase;
}

static const Rule *find_rule(const SayRules *rules, const JsonAt *member)
{
    Suggestion suggestion = {.wanted = member->key};
    for (size_t i = 0; i < rules->rules.count; i++) {
        if (strcmp(rules->rules.items[i].name, member->key) == 0)
            return &rules->rules.items[i];
        suggestion_offer(&suggestion, rules->rules.items[i].name);
    }
    json_fail_unknown(member, "rule", &suggestion);
    return NULL;
}

static void read_phrases(SayRules *rules, const JsonAt *at, Language *language)
{
    LIST(Wording) phrases = {0};
    JSON_EACH (member, at) {
        const Rule *rule = find_rule(rules, &member);
        JSON_EACH (item, &member) {
            if (phrases.count == MOST_PHRASES)
                json_fail(&item, "past the limit of %d phrases in a language", MOST_PHRASES);
            LIST_ADD(phrases) = read_phrase(&rules->arena, &item, rule);
        }
    }
    language->phrases = arena_copy(&rules->arena, phrases.items, phrases.count, sizeof(Wording));
    language->phrase_count = phrases.count;
    free(phrases.items);
}

void languages_read(SayRules *rules, const JsonAt *languages)
{
    JSON_EACH (member, languages) {
        Language language = {.tag = arena_string(&rules->arena, member.key)};
        JsonAt phrases = json_child(&member, "phrases");
        language.unstressed = read_word_set(&rules->arena, &member, "unstressed");
        language.joiners = read_word_set(&rules->arena, &member, "joiners");
        read_phrases(rules, &phrases, &language);
        LIST_ADD(rules->languages) = language;
    }
}

const Language *languages_find(const SayRules *rules, const char *tag)
{
    const Language *best = NULL;
    for (size_t i = 0; i < rules->languages.count; i++) {
        const Language *language = &rules->languages.items[i];
        if (language_is(tag, language->tag) && (best == NULL || strlen(language->tag) > strlen(best->tag)))
            best = language;
    }
    return best;
}
