/* The times of finished blocks, for later ones that refer to them. */
#include "bml/timeline/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A point that there is no room for reads as its block's end: the last ones of a large block, and all of an old one.
 * They matter only to a reference with an offset that reaches past now, so the recent ones get the most room. */
enum { MOST_RECORDS = 1000, MOST_BLOCK_BYTES = 4096, MOST_RECENT_BYTES = 65536, MOST_OLD_BYTES = 2048 };
static const double RECENT_SECONDS = 60;

/* Stands for an id. */
typedef struct {
    uint16_t parts[3];
} IdKey;

struct __attribute__((packed, aligned(2))) Record {
    IdKey key;
    float gap;    /* from the end of the one before to its own */
    float length; /* NAN if it never began */
};

/* It comes after a block's details. These are, for each act, its id, its points as a name and a float of seconds
 * before the block's end, and an empty name. */
typedef struct {
    uint16_t size;
    bool abridged;
} Tail;

LookupResult lookup_fail(const SyncRef *ref, Problem *problem, const char *why)
{
    problem_set(problem, 0, "\"%.200s\" will never come: %s", ref->written != NULL ? ref->written : ref->block, why);
    return LOOKUP_NEVER;
}

LookupResult lookup_give(const SyncRef *ref, double found, double *time, Problem *problem)
{
    if (isnan(found))
        return lookup_fail(ref, problem, "it was dropped or interrupted first");
    *time = found;
    return LOOKUP_FOUND;
}

static IdKey key_of(const char *id)
{
    uint64_t hash = random_derive(0, id);
    return (IdKey){{(uint16_t)hash, (uint16_t)(hash >> 16), (uint16_t)(hash >> 32)}};
}

/* A walk from the newest record to the oldest. */
typedef struct {
    const Record *record; /* NULL past the oldest */
    size_t newer;         /* how many have finished since */
    double end;
} Visit;

static Visit visit_at(const History *history, size_t newer, double end)
{
    size_t count = history->records.count, at = history->oldest + count - 1 - newer;
    return (Visit){newer < count ? &history->records.items[at < count ? at : at - count] : NULL, newer, end};
}

static Visit visit_newest(const History *history)
{
    return visit_at(history, 0, history->newest_end);
}

static Visit visit_older(const History *history, Visit visit)
{
    return visit_at(history, visit.newer + 1, visit.end - visit.record->gap);
}

static void pack_name(Text *packed, const char *name)
{
    text_append(packed, name, strlen(name) + 1);
}

/* A standard point is stored as the byte of its place in STANDARD_SYNCS, from 1. No id holds such a byte. */
static void pack_sync(Text *packed, const char *name)
{
    char code = (char)(name_index(STANDARD_SYNCS, name) + 1);
    if (code != 0)
        text_append(packed, &code, 1);
    else
        pack_name(packed, name);
}

/* Returns where its time is. */
static const char *unpack_sync(const char *at, const char **name)
{
    bool common = *at > 0 && *at <= STANDARD_SYNC_COUNT;
    *name = common ? STANDARD_SYNCS[*at - 1] : at;
    return at + (common ? 1 : strlen(at) + 1);
}

static void pack_point(Text *packed, const char *name, float before_end)
{
    pack_sync(packed, name);
    text_append(packed, &before_end, sizeof before_end);
}

static void pack_act(Text *packed, const Act *act, double end)
{
    pack_name(packed, act->behavior->id);
    for (size_t i = 0; i < act->sync_count; i++) {
        float before_end = (float)(end - act_scene_time(act, i));
        for (const LateMark *mark = act->late_marks; i + 1 == act->sync_count && mark != NULL; mark = mark->next)
            pack_point(packed, mark->name, (float)(end - late_mark_scene_time(act, mark)));
        if (act->kind->lasting && i + 1 == act->sync_count) /* The details do not say which acts are lasting. */
            pack_point(packed, "ready", before_end);
        pack_point(packed, act->syncs[i], before_end);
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

/* Leaves some to spare, so that the details are seldom moved. */
static void make_room(History *history, size_t wanted, double now)
{
    size_t length = history->details.count, kept = 0;
    if (length + wanted <= history->details.capacity && history->detailed < MOST_RECORDS)
        return;
    Visit visit = visit_newest(history);
    for (; visit.record != NULL && visit.newer < history->detailed && visit.newer < MOST_RECORDS * 7 / 8;
         visit = visit_older(history, visit)) {
        size_t more = kept + sizeof(Tail) + tail_before(history->details.items + length - kept).size;
        if (more > (now - visit.end < RECENT_SECONDS ? MOST_RECENT_BYTES : MOST_OLD_BYTES))
            break;
        kept = more;
    }
    if (kept > 0)
        memmove(history->details.items, history->details.items + length - kept, kept);
    history->detailed = visit.newer;
    history->details.count = kept;
    history->details.capacity = kept + kept / 8 + wanted;
    history->details.items = memory_resize(history->details.items, history->details.capacity, 1);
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
    make_room(history, tail.size + sizeof tail, end);
    char *at = history->details.items + history->details.count;
    memcpy(at, text_string(&packed), tail.size);
    memcpy(at + tail.size, &tail, sizeof tail);
    history->details.count += tail.size + sizeof tail;
    history->detailed++;
    text_free(&packed);
}

void history_add(History *history, const Plan *plan, double end)
{
    end += plan->timeline->delay;
    add_details(history, plan, end);
    Record record = {key_of(plan->id), (float)(end - history->newest_end),
                     plan->started ? (float)(end - plan->start - plan->start_delay) : NAN};
    history->newest_end = end;
    if (history->records.count < MOST_RECORDS) {
        LIST_ADD(history->records) = record;
        return;
    }
    history->records.items[history->oldest] = record;
    history->oldest = (history->oldest + 1) % MOST_RECORDS;
}

static Visit find_newest(const History *history, const char *id)
{
    IdKey key = key_of(id);
    Visit visit = visit_newest(history);
    while (visit.record != NULL && memcmp(&visit.record->key, &key, sizeof key) != 0)
        visit = visit_older(history, visit);
    return visit;
}

bool history_has(const History *history, const char *id)
{
    return find_newest(history, id).record != NULL;
}

double history_end_of(const History *history, const char *id)
{
    Visit found = find_newest(history, id);
    return found.record != NULL ? found.end : NAN;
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
    int whole = syncs.count > 0 ? syncs_find(syncs.items, syncs.count, ref->whole_sync, false) : -1;
    int sync = whole < 0 && syncs.count > 0 ? syncs_find(syncs.items, syncs.count, ref->sync, false) : whole;
    double before_end = sync >= 0 ? times.items[sync] + (whole >= 0 ? ref->offset : 0) : 0;
    free(syncs.items);
    free(times.items);
    if (sync < 0 && (found || !tail.abridged))
        return lookup_fail(ref, problem, found ? "there is no such sync point" : "there is no such behavior");
    return lookup_give(ref, block_end - before_end, time, problem);
}

LookupResult history_lookup(const History *history, const SyncRef *ref, double *time, Problem *problem)
{
    Visit found = find_newest(history, ref->block);
    if (found.record == NULL)
        return LOOKUP_NO_BLOCK;
    if (ref->behavior == NULL)
        return lookup_give(ref, found.end - (name_matches(ref->sync, "end") ? 0 : found.record->length), time, problem);
    if (found.newer >= history->detailed)
        return lookup_give(ref, found.end, time, problem);
    const char *end = history->details.items + history->details.count;
    for (size_t i = 0; i < found.newer; i++)
        end -= sizeof(Tail) + tail_before(end).size;
    return look_in_details(end, found.end, ref, time, problem);
}

void history_free(History *history)
{
    free(history->records.items);
    free(history->details.items);
}
