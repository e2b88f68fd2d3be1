/* The config's "say" as it is read; docs/dialogue.md says what each key does. */
#ifndef GESTUS_PERFORM_RULES_H
#define GESTUS_PERFORM_RULES_H

#include "bml/perform/performance.h"

#include <stdatomic.h>

enum { MOST_SIGNS = 2048, MOST_PHRASES = 4096 /* in a language */ };

typedef enum { ON_PHRASE, ON_STRESS, ON_FOCUS, ON_EMPHASIS, ON_CLAUSE, ON_LIST, ON_QUESTION, ON_EXCLAMATION } Trigger;

typedef enum { USES_OWN_HANDS, USES_ONE_HAND, USES_ANY_HANDS } HandUse;

/* What a rule does on one channel. A gaze's lexemes are directions, and its amount is degrees. */
typedef struct {
    Names lexemes; /* none if it does nothing there */
    float amount, chance, lasts;
    HandUse hands;
    bool over_emotion, depicts;
} Move;

typedef struct {
    const char *name;
    uint64_t key;
    Trigger on;
    float priority, rest, lull;
    bool negates, unless_negated, eye_contact;
    Move moves[CHANNEL_COUNT];
} Rule;

/* A word in lower case, with a plain apostrophe. */
typedef struct {
    const char *text;
    uint64_t hash;
} Spelling;

typedef struct {
    const Rule *rule;
    Spelling *words;
    size_t word_count, anchor;
    bool starts_clause, ends_clause;
    bool any_start, any_end; /* of its first word, and of its last */
} Wording;

typedef struct {
    uint64_t *hashes; /* rising */
    size_t count;
} WordSet;

typedef struct {
    const char *tag;
    WordSet unstressed, joiners;
    Wording *phrases;
    size_t phrase_count;
} Language;

/* An emoji or emoticon, and one thing that it means. */
typedef struct {
    const char *text;
    const char *emotion;
    const Rule *rule;
} Sign;

typedef struct {
    const char *emotion, *style;
} Styling;

/* A phrase of a stage direction, and its tag without the brackets. One that ends in a colon takes the rest for its
 * name. */
typedef struct {
    const char *phrase, *tag;
} Staging;

struct SayRules {
    atomic_int references;
    Arena arena;
    SayRules *lender; /* whose lists these are, or NULL */
    bool enabled, tags, stage_directions;
    float liveliness, earliest, lateness, depiction_rest;
    struct {
        float spacing, per_minute;
    } channels[CHANNEL_COUNT];
    LIST(Rule) rules;
    LIST(Language) languages;
    LIST(Sign) signs;
    LIST(Styling) styles;
    LIST(Staging) stagings;
};

/* ---- languages.c ---- */

Spelling spelling_of(Arena *arena, const char *word, size_t length);
bool word_set_has(const WordSet *set, Spelling word);
void languages_read(SayRules *rules, const JsonAt *languages);

/* For this tag, or else for its first part; NULL if there are no rules for either. */
const Language *languages_find(const SayRules *rules, const char *tag);

#endif
