/* Written text as the ASCII tokens that Flite can read, each of which knows where it was written. */
#ifndef GESTUS_FLITE_TEXT_H
#define GESTUS_FLITE_TEXT_H

#include "bml/base/base.h"

enum { LONGEST_SPOKEN_TOKEN = 40 };

/* A written word may become several tokens, such as "5" and "euros"; they share its offset and length. */
typedef struct {
    char name[LONGEST_SPOKEN_TOKEN + 1];
    char punctuation; /* after it: one of , . ? ! : ; or 0 */
    uint32_t offset, length;
} SpokenToken;

typedef LIST(SpokenToken) SpokenTokens;

/* What has no English reading, such as an emoji, is left out. Free the items. */
SpokenTokens spoken_tokens_read(const char *text);

/* Whether a sentence ends after this token; a full stop may belong to an abbreviation. */
bool spoken_token_ends_sentence(const SpokenTokens *tokens, size_t at);

#endif
