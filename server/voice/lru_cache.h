/* Private: utterances kept under names, up to a number of bytes. What was used longest ago makes way. Any thread. */
#ifndef GESTUS_VOICE_LRU_CACHE_H
#define GESTUS_VOICE_LRU_CACHE_H

#include "bml/speech/speech.h"

typedef struct LruCache LruCache;

LruCache *lru_cache_create(size_t most_bytes);
void lru_cache_free(LruCache *cache);

/* Keeps a reference, unless the utterance alone is over the limit. */
void lru_cache_put(LruCache *cache, const char *name, const Utterance *utterance);

/* Retained, or NULL. */
const Utterance *lru_cache_get(LruCache *cache, const char *name);

#endif
