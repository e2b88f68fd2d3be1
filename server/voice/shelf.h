/* Private: things kept under names, up to a number of bytes. What was used longest ago makes way. Any thread. */
#ifndef GESTUS_VOICE_SHELF_H
#define GESTUS_VOICE_SHELF_H

#include "bml/speech/speech.h"

typedef struct Shelf Shelf;

Shelf *shelf_create(size_t most_bytes);
void shelf_free(Shelf *shelf);

/* Keeps a copy of `file`, or a reference to `utterance`; the other is NULL. False if it alone is over the limit. */
bool shelf_put(Shelf *shelf, const char *name, const Text *file, const Utterance *utterance);

/* Appends to `file`, or gives a reference in `utterance`; the other is NULL. */
bool shelf_get(Shelf *shelf, const char *name, Text *file, const Utterance **utterance);

#endif
