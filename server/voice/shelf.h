/* Private: utterances kept under names, up to a number of bytes. What was used longest ago makes way. Any thread. */
#ifndef GESTUS_VOICE_SHELF_H
#define GESTUS_VOICE_SHELF_H

#include "bml/speech/speech.h"

typedef struct Shelf Shelf;

Shelf *shelf_create(size_t most_bytes);
void shelf_free(Shelf *shelf);

/* Keeps a reference, unless the utterance alone is over the limit. */
void shelf_put(Shelf *shelf, const char *name, const Utterance *utterance);

/* Retained, or NULL. */
const Utterance *shelf_get(Shelf *shelf, const char *name);

#endif
