/* An index from the id of a block to its timeline, shared by the timelines that can refer to each other.
 *
 * Every block that has yet to end is in a hash map. A map of all the finished ones would outgrow what a character
 * may take, so they have a cache, and only an id that is not in it costs a search of every history. */
#include "bml/base/hash_map.h"
#include "bml/timeline/plan.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WAYS = 8, FEWEST_SLOTS = 16, NO_SLOT = UINT16_MAX };

/* Whose block of an id finished last. The slot may have been reused since, or its history moved on. */
typedef struct {
    uint64_t key : 48, slot : 16;
} CacheEntry;

typedef struct {
    CacheEntry ways[WAYS]; /* newest first */
} CacheSet;

struct BlockIndex {
    LIST(Timeline *) slots; /* NULL where one has left */
    size_t members;
    HashMap playing; /* for each id, the oldest plan, which is in a ring with the others */
    CacheSet *sets;
    size_t set_count; /* a power of two */
};

/* Never 0, which marks a way that is not in use. */
static uint64_t key_of(const char *id)
{
    return random_derive(0, id) >> 16 | 1ULL << 47;
}

/* ---- Finished blocks ---- */

static CacheEntry *ways_of(const BlockIndex *index, uint64_t key)
{
    return index->sets[key & (index->set_count - 1)].ways;
}

/* The way that has the key; or else the oldest. */
static size_t find_way(const CacheEntry *ways, uint64_t key)
{
    size_t way = 0;
    while (way + 1 < WAYS && ways[way].key != key)
        way++;
    return way;
}

static void remember(BlockIndex *index, CacheEntry cached)
{
    CacheEntry *ways = ways_of(index, cached.key);
    memmove(ways + 1, ways, find_way(ways, cached.key) * sizeof *ways);
    ways[0] = cached;
}

static void grow_sets(BlockIndex *index)
{
    CacheSet *old = index->sets;
    size_t old_count = index->set_count;
    index->set_count = old_count > 0 ? 2 * old_count : FEWEST_SLOTS;
    index->sets = memory_zeroed(index->set_count, sizeof *index->sets);
    for (size_t i = 0; i < old_count; i++)
        for (size_t way = WAYS; way-- > 0;)
            if (old[i].ways[way].key != 0)
                remember(index, old[i].ways[way]);
    free(old);
}

static uint16_t search_histories(const BlockIndex *index, const char *id)
{
    uint16_t found = NO_SLOT;
    double latest = -INFINITY;
    for (size_t slot = 0; slot < index->slots.count; slot++) {
        const Timeline *member = index->slots.items[slot];
        double end = member != NULL ? history_end_of(&member->history, id) : NAN;
        if (end >= latest) {
            latest = end;
            found = (uint16_t)slot;
        }
    }
    return found;
}

static bool still_holds(const BlockIndex *index, CacheEntry cached, const char *id)
{
    const Timeline *member = cached.slot != NO_SLOT ? index->slots.items[cached.slot] : NULL;
    return cached.slot == NO_SLOT || (member != NULL && history_has(&member->history, id));
}

static const Timeline *find_finished(BlockIndex *index, uint64_t key, const char *id)
{
    const CacheEntry *ways = ways_of(index, key);
    CacheEntry cached = ways[find_way(ways, key)];
    if (cached.key != key || !still_holds(index, cached, id))
        cached = (CacheEntry){key, search_histories(index, id)};
    remember(index, cached);
    return cached.slot != NO_SLOT ? index->slots.items[cached.slot] : NULL;
}

/* ---- The index ---- */

void block_index_join(Timeline *timeline, BlockIndex *index)
{
    if (index == NULL)
        index = memory_zeroed(1, sizeof *index);
    size_t slot = index->members++ < index->slots.count ? 0 : index->slots.count;
    while (slot < index->slots.count && index->slots.items[slot] != NULL)
        slot++;
    assert(slot < NO_SLOT); /* limits.characters allows no more. */
    if (slot == index->slots.count)
        LIST_ADD(index->slots) = NULL;
    index->slots.items[slot] = timeline;
    timeline->index = index;
    timeline->slot = (uint16_t)slot;
    if (index->members > index->set_count)
        grow_sets(index);
}

void block_index_leave(Timeline *timeline)
{
    BlockIndex *index = timeline->index;
    index->slots.items[timeline->slot] = NULL;
    if (--index->members > 0)
        return;
    free(index->slots.items);
    hash_map_free(&index->playing);
    free(index->sets);
    free(index);
}

void block_index_add(Plan *plan)
{
    HashMap *playing = &plan->timeline->index->playing;
    Plan *oldest = hash_map_find(playing, plan->id);
    if (oldest == NULL) {
        oldest = plan->same_id.previous = plan;
        hash_map_add(playing, plan->id, plan);
    }
    plan->same_id.next = oldest;
    plan->same_id.previous = oldest->same_id.previous;
    plan->same_id.previous->same_id.next = plan;
    oldest->same_id.previous = plan;
}

void block_index_finish(Plan *plan)
{
    BlockIndex *index = plan->timeline->index;
    Plan *next = plan->same_id.next;
    plan->same_id.previous->same_id.next = next;
    next->same_id.previous = plan->same_id.previous;
    if (hash_map_find(&index->playing, plan->id) == plan) {
        hash_map_remove(&index->playing, plan->id);
        if (next != plan)
            hash_map_add(&index->playing, next->id, next);
    }
    remember(index, (CacheEntry){key_of(plan->id), plan->timeline->slot});
}

const Plan *block_index_playing(const BlockIndex *index, const char *block)
{
    return hash_map_find(&index->playing, block);
}

const Timeline *block_index_find(BlockIndex *index, const char *block)
{
    const Plan *plan = hash_map_find(&index->playing, block);
    return plan != NULL ? plan->timeline : find_finished(index, key_of(block), block);
}
