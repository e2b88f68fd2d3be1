#include "server/voice/lru_cache.h"

#include "bml/base/hash_map.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct Item {
    char *name;
    const Utterance *utterance;
    size_t bytes;
    struct Item *newer, *older;
} Item;

struct LruCache {
    pthread_mutex_t lock;
    Item ring; /* the newest is `older` than it, and the oldest `newer` */
    HashMap by_name;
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
        hash_map_remove(&cache->by_name, item->name);
        utterance_release(item->utterance);
        free(item->name);
        free(item);
    }
}

void lru_cache_free(LruCache *cache)
{
    shrink_to(cache, 0);
    hash_map_free(&cache->by_name);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

void lru_cache_put(LruCache *cache, const char *name, const Utterance *utterance)
{
    size_t bytes = utterance_bytes(utterance) + strlen(name) + sizeof(Item);
    if (bytes > cache->most_bytes)
        return;
    pthread_mutex_lock(&cache->lock);
    if (hash_map_find(&cache->by_name, name) == NULL) {
        shrink_to(cache, cache->most_bytes - bytes);
        Item *item = memory_zeroed(1, sizeof *item);
        *item = (Item){memory_copy_string(name), .utterance = utterance_retain(utterance), .bytes = bytes};
        hash_map_add(&cache->by_name, item->name, item);
        link_as_newest(cache, item);
        cache->bytes += bytes;
    }
    pthread_mutex_unlock(&cache->lock);
}

const Utterance *lru_cache_get(LruCache *cache, const char *name)
{
    pthread_mutex_lock(&cache->lock);
    Item *item = hash_map_find(&cache->by_name, name);
    if (item != NULL) {
        unlink_item(item);
        link_as_newest(cache, item);
    }
    const Utterance *utterance = item != NULL ? utterance_retain(item->utterance) : NULL;
    pthread_mutex_unlock(&cache->lock);
    return utterance;
}
