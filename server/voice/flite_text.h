/* A reading (bml/speech/text/reading.h) as the ASCII tokens that Flite takes, each of which knows its place. */
#ifndef GESTUS_FLITE_TEXT_H
#define GESTUS_FLITE_TEXT_H

#include "bml/base/base.h"

enum { LONGEST_SPOKEN_TOKEN = 40 };

/* A word may become several tokens, as "résumé" does; they share its offset and length. */
typedef struct {
    char name[LONGEST_SPOKEN_TOKEN + 1];
    char punctuation; /* after it: one of , . ? ! : ; or 0 */
    uint32_t offset, length;
} SpokenToken;

typedef LIST(SpokenToken) SpokenTokens;

/* Free the items. */
SpokenTokens spoken_tokens_read(const char *text);

bool spoken_token_ends_sentence(const SpokenTokens *tokens, size_t at);

#endif
