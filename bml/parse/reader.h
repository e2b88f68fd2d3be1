/* The state of a block that is being read, and the files that read its parts. */
#ifndef GESTUS_PARSE_READER_H
#define GESTUS_PARSE_READER_H

#include "bml/parse/xml.h"

typedef struct {
    Block *block;
    Arena *arena; /* the block's */
    const ParseLimits *limits;
    bool greta, smartbody; /* whom the block was written for */
    const char *language;  /* of the block, or NULL */
    LIST(Behavior) behaviors;
    LIST(Constraint) constraints;
    size_t mark_count, reference_count, notice_count;
    Notice **last_notice;
} BlockReader;

/* `behavior` may be NULL. */
void reader_notice(BlockReader *reader, const char *code, const Behavior *behavior, int line, const char *format, ...)
    PRINTF_LIKE(5, 6);

/* Refuses the block if `count` of `what` is over the limit. */
bool reader_is_within(BlockReader *reader, int line, size_t count, int limit, const char *what);

/* For a value that many behaviours or blocks will each get a copy of. NULL, with the block refused, if it is longer
 * than an id. `value` may be NULL. */
const char *reader_short_value(BlockReader *reader, int line, const char *value, const char *what);

/* Removes the element's id and returns it; NULL if it has none. */
const char *reader_take_id(BlockReader *reader, Element *element);

/* Fills in the block from a <bml> element of its own arena, or sets its refusal. */
void block_read(BlockReader *reader, Element *bml);

/* False, with the block's refusal set, if it is wrong. */
bool reference_read(BlockReader *reader, const char *text, int line, SyncRef *ref);

/* Adds each relation of a <constraint>. */
void constraint_read(BlockReader *reader, Element *element, bool required);
void constraints_sort(BlockReader *reader);

/* Notes in each script which of its points have a time in seconds, so that the line can be paced to them. */
void block_pin_speech(Block *block);

/* Reads the text, marks and SSML of a speech, from the description that has the highest priority. */
Script *script_read(BlockReader *reader, Behavior *behavior);

/* Each rewrites a behaviour's element in BML 1.0, if it is in that peer's own form. */
void asap_rewrite(BlockReader *reader, Behavior *behavior);
void smartbody_rewrite(BlockReader *reader, Behavior *behavior);
void greta_rewrite(BlockReader *reader, Behavior *behavior);

/* Takes BMLA's attributes from the <bml> element. */
void asap_read_block(BlockReader *reader, Element *bml);

typedef LIST(Element *) Elements;

/* Lists the behaviours that the <interruptspec>s of an older <interrupt> stand for. False if it is not one of those. */
bool asap_expand_interrupt(BlockReader *reader, Element *element, Elements *parts);

/* Whether anything in the element is that peer's own. */
bool smartbody_wrote(const Element *element);
bool greta_wrote(const Element *element);

#endif
