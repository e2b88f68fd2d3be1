/* A text on its way to a performance: asides.c and tokens.c read it, occasions.c finds where rules apply, choose.c
 * picks the moves that there is room for, and compose.c writes them as BML. */
#ifndef GESTUS_PERFORM_PASSAGE_H
#define GESTUS_PERFORM_PASSAGE_H

#include "bml/perform/rules.h"

typedef enum { GOES_ON, ENDS_CLAUSE, ENDS_STATEMENT, ENDS_QUESTION, ENDS_EXCLAMATION } Ending;

/* A word. Times are estimated seconds from the start of the line. */
typedef struct {
    size_t offset, length; /* in the passage's text */
    Spelling spelling;
    double time, end;
    Ending ending;
    size_t sentence;                  /* counted through the line */
    size_t clause_first, clause_last; /* indices of tokens */
    const char *emotion;              /* that it is spoken in, or "" */
    float weight;                     /* 0 if it is unstressed; else up to 1 */
    bool emphatic, in_phrase, negated, eye_contact, marked;
} Token;

/* A tag, an emoji or a mark of stress that was taken out of the text. */
typedef struct {
    size_t offset;
    const char *tag;      /* to write there, with its brackets; or NULL */
    const char *emotion;  /* by its own name; or NULL */
    const Rule *rule;     /* or NULL */
    size_t word, colours; /* the token that follows it, and the first that its emotion is for */
    bool stresses;
} Aside;

/* A place where a rule applies. With no words in the passage, `token` is NULL. */
typedef struct {
    const Rule *rule;
    Token *token;
    float priority;
    size_t order;
} Occasion;

/* A move at a word. */
typedef struct {
    SayDeed deed;
    const Rule *rule;
    Token *token;
    Token *last;   /* if set, it is held until this word ends */
    double length; /* of a held face or a glance */
    const char *lexeme, *mode;
    float amount;
} Cue;

typedef struct {
    const SaySpeaker *speaker;
    SayMemory *memory;
    const Language *language; /* or NULL */
    Arena arena;
    Text text; /* what is spoken */
    double start, end;
    LIST(Token) tokens;
    LIST(Aside) asides;
    LIST(Occasion) occasions;
    LIST(Cue) cues; /* by time */
} Passage;

/* Each of these fills in the passage from what the one before left. */
void passage_take_asides(Passage *passage, const char *text);
void passage_read_words(Passage *passage);
void passage_place_asides(Passage *passage);
void passage_find_occasions(Passage *passage);
void passage_choose_cues(Passage *passage);

/* Uniform in [0, 1), and the same whenever this speaker makes this choice at such a word. */
float passage_dice(const Passage *passage, const Token *token, uint64_t choice);

#endif
