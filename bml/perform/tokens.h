/* Private: the words of a text, with their clauses and sentences. */
#ifndef GESTUS_PERFORM_TOKENS_H
#define GESTUS_PERFORM_TOKENS_H

#include "bml/perform/rules.h"

typedef enum { GOES_ON, ENDS_CLAUSE, ENDS_STATEMENT, ENDS_QUESTION, ENDS_EXCLAMATION } Ending;

/* A word; or, in speech that has no words, an accent. */
typedef struct {
    size_t offset, length; /* in the text */
    Spelling spelling;
    Ending ending;
    size_t sentence;                  /* counted through the line */
    size_t clause_first, clause_last; /* indices of tokens */
    const char *emotion;              /* that it is spoken in, or "" */
    bool minor;                       /* a word such as "the", which gets no beat however it is said */
    bool emphatic, in_phrase, negated, eye_contact;

    /* Once it has been heard. Times are seconds from the start of the line, and INFINITY before that. */
    double time, end;
    double peak;   /* of its accent; failing that, of its stressed vowel */
    double mark;   /* at which a mark before it is reached */
    float accent;  /* its strength; 0 if it has none */
    bool is_point; /* it carries the point of its clause */
} Token;

typedef LIST(Token) Tokens;

/* Counts on from `*sentences`. Free the items. */
Tokens tokens_read(Arena *arena, const char *text, size_t *sentences);

/* Call it again when an ending has changed. */
void tokens_find_clauses(Tokens *tokens);

/* The index of the first that starts at or after this byte; or their count. */
size_t tokens_from(const Tokens *tokens, size_t offset);

#endif
