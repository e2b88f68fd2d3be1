#include "server/voice/shelf.h"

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

struct Shelf {
    pthread_mutex_t lock;
    Item ring; /* the newest is `older` than it, and the oldest `newer` */
    size_t bytes, most_bytes;
};

Shelf *shelf_create(size_t most_bytes)
{
    Shelf *shelf = memory_zeroed(1, sizeof *shelf);
    pthread_mutex_init(&shelf->lock, NULL);
    shelf->ring.newer = shelf->ring.older = &shelf->ring;
    shelf->most_bytes = most_bytes;
    return shelf;
}

static void unlink_item(Item *item)
{
    item->newer->older = item->older;
    item->older->newer = item->newer;
}

static void link_as_newest(Shelf *shelf, Item *item)
{
    item->newer = &shelf->ring;
    item->older = shelf->ring.older;
    item->older->newer = shelf->ring.older = item;
}

static void shrink_to(Shelf *shelf, size_t bytes)
{
    for (Item *item = shelf->ring.newer, *next; shelf->bytes > bytes; item = next) {
        next = item->newer;
        next->older = &shelf->ring;
        shelf->ring.newer = next;
        shelf->bytes -= item->bytes;
        utterance_release(item->utterance);
        free(item->name);
        free(item);
    }
}

void shelf_free(Shelf *shelf)
{
    shrink_to(shelf, 0);
    pthread_mutex_destroy(&shelf->lock);
    free(shelf);
}

static Item *find(Shelf *shelf, const char *name)
{
    uint64_t hash = random_derive(0, name);
    for (Item *item = shelf->ring.older; item != &shelf->ring; item = item->older)
        if (item->hash == hash && strcmp(item->name, name) == 0)
            return item;
    return NULL;
}

void shelf_put(Shelf *shelf, const char *name, const Utterance *utterance)
{
    size_t bytes = utterance_bytes(utterance) + strlen(name);
    bytes = bytes > LEAST_ITEM_BYTES ? bytes : LEAST_ITEM_BYTES;
    if (bytes > shelf->most_bytes)
        return;
    pthread_mutex_lock(&shelf->lock);
    if (find(shelf, name) == NULL) {
        shrink_to(shelf, shelf->most_bytes - bytes);
        Item *item = memory_zeroed(1, sizeof *item);
        *item = (Item){random_derive(0, name), memory_copy_string(name), .utterance = utterance_retain(utterance),
                       .bytes = bytes};
        link_as_newest(shelf, item);
        shelf->bytes += bytes;
    }
    pthread_mutex_unlock(&shelf->lock);
}

const Utterance *shelf_get(Shelf *shelf, const char *name)
{
    pthread_mutex_lock(&shelf->lock);
    Item *item = find(shelf, name);
    if (item != NULL) {
        unlink_item(item);
        link_as_newest(shelf, item);
    }
    const Utterance *utterance = item != NULL ? utterance_retain(item->utterance) : NULL;
    pthread_mutex_unlock(&shelf->lock);
    return utterance;
}
