/* The rules of automatic performance, and what they make of plain text before it is spoken. */
#ifndef GESTUS_PERFORM_SAY_H
#define GESTUS_PERFORM_SAY_H

#include "bml/face/face.h"
#include "bml/parse/parse.h"
#include "bml/speech/text/prose.h"

/* Immutable and counted, so that characters and threads may share them. */
typedef struct SayRules SayRules;

/* Reads the config's "say", and keeps nothing of the document. NULL, with the problem set, if it is wrong. If it is an
 * overlay, `lender` is what was read from its base, and is retained if its rules and words serve; else it is NULL. */
SayRules *say_rules_read(const JsonAt *say, SayRules *lender);
SayRules *say_rules_retain(SayRules *rules);
void say_rules_release(SayRules *rules);

/* 1 is the default. It is 0 if text is only to be spoken. */
float say_rules_liveliness(const SayRules *rules);

/* An empty one, that reads text as the rules say. */
Prose say_rules_prose(const SayRules *rules);

/* One name in eight is, about as among people. */
bool say_is_left_handed(const char *name);

/* The gesture style that goes with an emotion, or NULL. */
const char *say_rules_style(const SayRules *rules, const char *emotion);

typedef struct {
    SayRules *rules;
    const FaceConfig *face; /* knows which tags are emotions */
    const ParseLimits *limits;
    const char *name;     /* with the seed, it gives each character habits of its own */
    const char *language; /* or "" */
    const char *target;   /* whom it addresses, or NULL */
    uint64_t seed;        /* the scene's */
    bool only_directed;   /* it makes no moves but those that its tags ask for */
} SaySpeaker;

/* A block with this id (or NULL), whose one behavior says `text`: the `plain` of a Prose that marks stress. Emoji
 * become tags and hints, and directions become hints, marks and cues. The block may have notices, or a refusal. */
Block *say_block(const SaySpeaker *speaker, const char *id, const char *text);

/* The same for a whole text as it was written. */
Block *say_block_of_prose(const SaySpeaker *speaker, const char *id, const char *text);

#endif
