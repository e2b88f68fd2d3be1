/* The times of finished blocks, for later ones that refer to them. */
#include "bml/timeline/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A point that there is no room for reads as its block's end: the last ones of a large block, and all of an old one. */
enum { MOST_RECORDS = 1000, MOST_BLOCK_BYTES = 4096, MOST_DETAIL_BYTES = 8192 };

struct __attribute__((packed, aligned(4))) Record {
    uint64_t key; /* stands for its id */
    double end;   /* on the scene's clock */
    float length; /* NAN if it never began */
};

/* It comes after a block's details. These are, for each act, its id, its points as a name and a float of seconds
 * before the block's end, and an empty name. */
typedef struct {
    uint16_t size;
    bool abridged;
} Tail;

/* A point with one of these names is stored as the byte of its place here, from 1. No id holds such a byte. */
static const char *const COMMON_SYNCS[] = {"start",     "ready", "strokeStart", "stroke",
                                           "strokeEnd", "relax", "end",         "attackPeak"};

static uint64_t key_of(const char *id)
{
    return random_derive(0, id);
}

static void pack_name(Text *packed, const char *name)
{
    text_append(packed, name, strlen(name) + 1);
}

static void pack_sync(Text *packed, const char *name)
{
    char code = 0;
    for (size_t i = 0; i < COUNT_OF(COMMON_SYNCS) && code == 0; i++)
        if (name[0] == COMMON_SYNCS[i][0] && strcmp(name, COMMON_SYNCS[i]) == 0)
            code = (char)(i + 1);
    if (code != 0)
        text_append(packed, &code, 1);
    else
        pack_name(packed, name);
}

/* Returns where its time is. */
static const char *unpack_sync(const char *at, const char **name)
{
    bool common = *at > 0 && (size_t)*at <= COUNT_OF(COMMON_SYNCS);
    *name = common ? COMMON_SYNCS[*at - 1] : at;
    return at + (common ? 1 : strlen(at) + 1);
}

static void pack_act(Text *packed, const Act *act, double end)
{
    pack_name(packed, act->behavior->id);
    for (size_t i = 0; i < act->sync_count; i++) {
        float before_end = (float)(end - act_scene_time(act, i));
        pack_sync(packed, act->syncs[i]);
        text_append(packed, &before_end, sizeof before_end);
    }
    pack_name(packed, "");
}

/* Of the details that end at `end`. */
static Tail tail_before(const char *end)
{
    Tail tail;
    memcpy(&tail, end - sizeof tail, sizeof tail);
    return tail;
}

/* Forgets a good part at once, so that the rest is seldom moved. */
static void make_room(History *history, size_t wanted)
{
    Text *details = &history->details;
    if (details->length + wanted <= MOST_DETAIL_BYTES && history->detailed < MOST_RECORDS)
        return;
    const char *end = details->bytes + details->length;
    size_t kept = 0, count = 0;
    for (; count < history->detailed && count < MOST_RECORDS * 7 / 8; count++) {
        size_t more = kept + sizeof(Tail) + tail_before(end - kept).size;
        if (more + wanted > MOST_DETAIL_BYTES * 7 / 8)
            break;
        kept = more;
    }
    memmove(details->bytes, end - kept, kept);
    details->length = kept;
    history->detailed = count;
}

static void add_details(History *history, const Plan *plan, double end)
{
    Text packed = {0};
    Tail tail = {0};
    for (size_t i = 0; i < plan->act_count && !tail.abridged; i++) {
        pack_act(&packed, &plan->acts[i], end);
        tail.abridged = packed.length > MOST_BLOCK_BYTES;
        tail.size = tail.abridged ? tail.size : (uint16_t)packed.length;
    }
    /* One byte more, for the end of the text. */
    make_room(history, tail.size + sizeof tail + 1);
    text_append(&history->details, text_string(&packed), tail.size);
    text_append(&history->details, &tail, sizeof tail);
    history->detailed++;
    text_free(&packed);
}

void history_add(History *history, const Plan *plan, double end)
{
    end += plan->timeline->delay;
    add_details(history, plan, end);
    Record record = {key_of(plan->id), end, plan->started ? (float)(end - plan->start - plan->start_delay) : NAN};
    if (history->records.count < MOST_RECORDS) {
        LIST_ADD(history->records) = record;
        return;
    }
    history->records.items[history->oldest] = record;
    history->oldest = (history->oldest + 1) % MOST_RECORDS;
}

/* `newer` gets how many have finished since. */
static const Record *find_newest(const History *history, const char *id, size_t *newer)
{
    uint64_t key = key_of(id);
    size_t at = history->oldest;
    for (*newer = 0; *newer < history->records.count; ++*newer) {
        at = (at > 0 ? at : history->records.count) - 1;
        if (history->records.items[at].key == key)
            return &history->records.items[at];
    }
    return NULL;
}

bool history_has(const History *history, const char *id)
{
    size_t newer;
    return find_newest(history, id, &newer) != NULL;
}

static LookupResult look_in_details(const char *end, double block_end, const SyncRef *ref, double *time,
                                    Problem *problem)
{
    Tail tail = tail_before(end);
    end -= sizeof tail;
    LIST(const char *) syncs = {0};
    LIST(float) times = {0};
    bool found = false;
    for (const char *at = end - tail.size; at < end && !found; at++) {
        found = strcmp(at, ref->behavior) == 0;
        for (at += strlen(at) + 1; *at != '\0'; at += sizeof(float)) {
            const char *name;
            at = unpack_sync(at, &name);
            if (found) {
                LIST_ADD(syncs) = name;
                memcpy(&LIST_ADD(times), at, sizeof(float));
            }
        }
    }
    int sync = syncs.count > 0 ? syncs_find(syncs.items, syncs.count, ref->sync, false) : -1;
    float before_end = sync >= 0 ? times.items[sync] : 0;
    free(syncs.items);
    free(times.items);
    if (sync < 0 && (found || !tail.abridged))
        return lookup_fail(ref, problem, found ? "there is no such sync point" : "there is no such behavior");
    return lookup_give(ref, block_end - before_end, time, problem);
}

LookupResult history_lookup(const History *history, const SyncRef *ref, double *time, Problem *problem)
{
    size_t newer;
    const Record *record = find_newest(history, ref->block, &newer);
    if (record == NULL)
        return LOOKUP_NO_BLOCK;
    if (ref->behavior == NULL)
        return lookup_give(ref, record->end - (name_matches(ref->sync, "end") ? 0 : record->length), time, problem);
    if (newer >= history->detailed)
        return lookup_give(ref, record->end, time, problem);
    const char *end = history->details.bytes + history->details.length;
    for (; newer > 0; newer--)
        end -= sizeof(Tail) + tail_before(end).size;
    return look_in_details(end, record->end, ref, time, problem);
}

void history_free(History *history)
{
    free(history->records.items);
    text_free(&history->details);
}
