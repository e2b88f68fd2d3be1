/* What a language model writes, made fit to be spoken: Markdown goes, and the rest is cut into clauses.
 * The words that come out are the same wherever the text was split on its way in. */
#ifndef GESTUS_SPEECH_TEXT_PROSE_H
#define GESTUS_SPEECH_TEXT_PROSE_H

#include "bml/base/base.h"

/* A byte of `plain` that stands where bold or italic text began. No input can put it there. */
#define PROSE_STRESS '\x01'

/* The same, round what may be a stage direction: words between single stars, or brackets and the words in them. */
#define PROSE_ASIDE '\x02'
#define PROSE_ASIDE_END '\x03'

/* Zeroed is empty. */
typedef struct {
    Text plain;         /* ready to be spoken, with single spaces; take from it with prose_take */
    Text held;          /* what may yet turn out to be markup */
    char previous;      /* the byte before it */
    char last_mark;     /* the last byte of `plain` that is no space, quote or closing bracket */
    const char *closer; /* of the content that is being left out, as in <think> */
    bool marks_stress;  /* set it first, to get PROSE_STRESS */
    bool marks_asides;  /* and PROSE_ASIDE */
    bool keeps_tags;    /* and to have all of HTML but <br> as text */
    bool of_format_1;   /* and to have it read and cut as it was when recordings of format 1 were made */
    bool in_brackets;
    bool in_line, in_fence, skips_line, in_row, line_is_sentence, in_code, in_italics;
} Prose;

/* With `last`, nothing is held back. */
void prose_add(Prose *prose, const char *text, bool last);
void prose_free(Prose *prose);

typedef enum {
    CUT_SENTENCE, /* after the first sentence */
    CUT_CLAUSE,   /* after the first clause or sentence */
    CUT_STALLED,  /* as CUT_CLAUSE, and a stop at the very end counts, unless digits could follow it */
    CUT_WORD,     /* as CUT_STALLED, or after the last whole word */
    CUT_LAST,     /* as CUT_SENTENCE, or all that is left */
} Cut;

/* Moves the start of `plain` to `out`. Text that runs on and on is cut between words. False if there is no cut yet. */
bool prose_take(Prose *prose, Cut cut, Text *out);

/* The bytes that CUT_LAST would take of a text, with the space after them. */
size_t prose_sentence_length(const char *text);
bool prose_ends_sentence(const Text *taken);

/* The bytes of the square brackets or the aside that `text` starts with, which are never cut; or 0. */
size_t prose_tag_length(const char *text);

typedef enum { NO_STOP, CLAUSE_STOP, SENTENCE_STOP } Stop;

/* The strongest stop among bytes `from` to `to` of a whole text. The dot of an abbreviation is none. */
Stop prose_stop_within(const char *text, size_t from, size_t to);

/* The bytes of the emoji that `text` starts with, with all that modifies it or is joined to it; or 0. */
size_t emoji_length(const char *text);

/* Whether what looks like the emoticon <3 means "less than three", going by the text before it and after it. */
bool emoticon_is_comparison(const Text *before, const char *at);

/* Appends it without skin tones and selectors. */
void emoji_plain(const char *emoji, size_t length, Text *out);

#endif
