#include "server/voice/lru_cache.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Each item counts for at least this, which keeps the list short enough to search. */
enum { LEAST_ITEM_BYTES = 16 << 10 };

typedef struct Item {
    uint64_t hash;
    char *name;
    const Utterance *utterance;
    size_t bytes;
    struct Item *newer, *older;
} Item;

struct LruCache {
    pthread_mutex_t lock;
    Item ring; /* the newest is `older` than it, and the oldest `newer` */
    size_t bytes, most_bytes;
};

LruCache *lru_cache_create(size_t most_bytes)
{
    LruCache *cache = memory_zeroed(1, sizeof *cache);
    pthread_mutex_init(&cache->lock, NULL);
    cache->ring.newer = cache->ring.older = &cache->ring;
    cache->most_bytes = most_bytes;
    return cache;
}

static void unlink_item(Item *item)
{
    item->newer->older = item->older;
    item->older->newer = item->newer;
}

static void link_as_newest(LruCache *cache, Item *item)
{
    item->newer = &cache->ring;
    item->older = cache->ring.older;
    item->older->newer = cache->ring.older = item;
}

static void shrink_to(LruCache *cache, size_t bytes)
{
    for (Item *item = cache->ring.newer, *next; cache->bytes > bytes; item = next) {
        next = item->newer;
        next->older = &cache->ring;
        cache->ring.newer = next;
        cache->bytes -= item->bytes;
        utterance_release(item->utterance);
        free(item->name);
        free(item);
    }
}

void lru_cache_free(LruCache *cache)
{
    shrink_to(cache, 0);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static Item *find(LruCache *cache, const char *name)
{
    uint64_t hash = random_derive(0, name);
    for (Item *item = cache->ring.older; item != &cache->ring; item = item->older)
        if (item->hash == hash && strcmp(item->name, name) == 0)
            return item;
    return NULL;
}

void lru_cache_put(LruCache *cache, const char *name, const Utterance *utterance)
{
    size_t bytes = utterance_bytes(utterance) + strlen(name);
    bytes = bytes > LEAST_ITEM_BYTES ? bytes : LEAST_ITEM_BYTES;
    if (bytes > cache->most_bytes)
        return;
    pthread_mutex_lock(&cache->lock);
    if (find(cache, name) == NULL) {
        shrink_to(cache, cache->most_bytes - bytes);
        Item *item = memory_zeroed(1, sizeof *item);
        *item = (Item){random_derive(0, name), memory_copy_string(name), .utterance = utterance_retain(utterance),
                       .bytes = bytes};
        link_as_newest(cache, item);
        cache->bytes += bytes;
    }
    pthread_mutex_unlock(&cache->lock);
}

const Utterance *lru_cache_get(LruCache *cache, const char *name)
{
    pthread_mutex_lock(&cache->lock);
    Item *item = find(cache, name);
    if (item != NULL) {
        unlink_item(item);
        link_as_newest(cache, item);
    }
    const Utterance *utterance = item != NULL ? utterance_retain(item->utterance) : NULL;
    pthread_mutex_unlock(&cache->lock);
    return utterance;
}
