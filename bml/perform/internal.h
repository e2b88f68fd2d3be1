/* Private: performance.c times the words, occasions.c finds where rules apply, choose.c picks the moves that there is
 * room for, directed.c adds those that tags ask for, and compose.c makes behaviors and BML of them. */
#ifndef GESTUS_PERFORM_INTERNAL_H
#define GESTUS_PERFORM_INTERNAL_H

#include "bml/perform/tokens.h"

/* A place where a rule applies. In a speech with no tokens, `token` is NULL. */
typedef struct {
    const Rule *rule;
    Token *token;
    float priority;
    size_t order;
    bool by_emoji;
} Occasion;

/* A move that the rules have chosen, at a word. */
typedef struct {
    MoveSlot slot;
    const Rule *rule;
    const Token *token;
    const Token *last; /* if set, it is held until this word ends */
    double length;     /* of a held face or a glance */
    const char *lexeme, *mode;
    float amount;
    const Behavior *behavior;
} Cue;

typedef struct {
    ChosenMove move;
    const Token *token; /* or NULL */
} DirectedMove;

struct Performance {
    SayRules *rules;
    SayMemory *memory;
    const Language *language; /* or NULL */
    Arena arena;
    const char *text, *target;
    const Hint *hints;
    size_t hint_count, most_cues;
    uint64_t seed; /* the character's */
    bool left_handed, only_directed;

    Tokens tokens;
    size_t heard, matched; /* how many of them have their times; and have been matched with phrases */
    bool in_list;
    double start;             /* of its sound */
    double now, end;          /* as of the latest part */
    LIST(Occasion) occasions; /* that are still to be tried */
    size_t occasions_found;
    LIST(Cue) cues;
    LIST(DirectedMove) directed;
    size_t next_hint;           /* that may be a direction */
    int numbers[CHANNEL_COUNT]; /* of the last behavior on each */
};

void occasions_add_emoji(Performance *performance);

/* Adds those of the tokens from `first` up to `end`, which have just been heard, and sorts all by falling priority. */
void occasions_find(Performance *performance, size_t first, size_t end);

/* Tries the occasions of the tokens before `end`, and appends to the cues. */
void cues_choose(Performance *performance, size_t end);

/* Keeps the rules off a channel between two times. */
void slots_reserve(Performance *performance, SayChannel channel, double from, double until);

/* Appends the moves of the tags whose words have been heard; with `is_last`, of all that are left. */
void directed_add_heard(Performance *performance, bool is_last, Arena *arena);
const Behavior *cue_behavior(Performance *performance, const Cue *cue, Arena *arena);

/* Uniform in [0, 1), and the same whenever this character makes this choice at such a word. */
float performance_random(const Performance *performance, const Token *token, uint64_t choice);

#endif
