/* The times of finished blocks, for later ones that refer to them. */
#include "bml/timeline/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of a block with more points than fit, the rest read as the block's end. */
enum { MOST_RECORDS = 1000, MOST_RECORD_BYTES = 4096 };

struct Record {
    double start, end; /* on the scene's clock; `start` is NAN if it never began */
    size_t size;
    bool abridged;
    /* The id; then for each act its id, its points as a name and a float of seconds before `end`, and an empty name. */
    char packed[];
};

static void pack_name(Text *packed, const char *name)
{
    text_append(packed, name, strlen(name) + 1);
}

static void pack_act(Text *packed, const Act *act, double end)
{
    pack_name(packed, act->behavior->id);
    for (size_t i = 0; i < act->sync_count; i++) {
        float before_end = (float)(end - act_scene_time(act, i));
        pack_name(packed, act->syncs[i]);
        text_append(packed, &before_end, sizeof before_end);
    }
    pack_name(packed, "");
}

void history_add(History *history, const Plan *plan, double end)
{
    Record head = {.start = plan->started ? plan->start + plan->start_delay : NAN, .end = end + plan->timeline->delay};
    Text packed = {0};
    pack_name(&packed, plan->id);
    for (size_t i = 0; i < plan->act_count && !head.abridged; i++) {
        head.size = packed.length;
        pack_act(&packed, &plan->acts[i], head.end);
        head.abridged = packed.length > MOST_RECORD_BYTES;
    }
    head.size = head.abridged ? head.size : packed.length;
    Record *record = memory_resize(NULL, sizeof *record + head.size, 1);
    *record = head;
    memcpy(record->packed, packed.bytes, head.size);
    text_free(&packed);

    if (history->records.count < MOST_RECORDS) {
        LIST_ADD(history->records) = record;
        return;
    }
    free(history->records.items[history->oldest]);
    history->records.items[history->oldest] = record;
    history->oldest = (history->oldest + 1) % MOST_RECORDS;
}

static const Record *find_newest(const History *history, const char *id)
{
    for (size_t i = history->records.count; i-- > 0;) {
        const Record *record = history->records.items[(history->oldest + i) % history->records.count];
        if (strcmp(record->packed, id) == 0)
            return record;
    }
    return NULL;
}

bool history_has(const History *history, const char *id)
{
    return find_newest(history, id) != NULL;
}

static LookupResult look_in_record(const Record *record, const SyncRef *ref, double *time, Problem *problem)
{
    LIST(const char *) syncs = {0};
    bool found = false;
    for (const char *at = record->packed + strlen(record->packed) + 1; at < record->packed + record->size && !found;
         at++) {
        found = strcmp(at, ref->behavior) == 0;
        for (at += strlen(at) + 1; *at != '\0'; at += strlen(at) + 1 + sizeof(float))
            if (found)
                LIST_ADD(syncs) = at;
    }
    int sync = syncs.count > 0 ? syncs_find(syncs.items, syncs.count, ref->sync, false) : -1;
    float before_end = 0;
    if (sync >= 0)
        memcpy(&before_end, syncs.items[sync] + strlen(syncs.items[sync]) + 1, sizeof before_end);
    free(syncs.items);
    if (sync < 0 && (found || !record->abridged))
        return lookup_fail(ref, problem, found ? "there is no such sync point" : "there is no such behavior");
    return lookup_give(ref, record->end - before_end, time, problem);
}

LookupResult history_lookup(const History *history, const SyncRef *ref, double *time, Problem *problem)
{
    const Record *record = find_newest(history, ref->block);
    if (record == NULL)
        return LOOKUP_NO_BLOCK;
    if (ref->behavior != NULL)
        return look_in_record(record, ref, time, problem);
    return lookup_give(ref, name_matches(ref->sync, "end") ? record->end : record->start, time, problem);
}

void history_free(History *history)
{
    for (size_t i = 0; i < history->records.count; i++)
        free(history->records.items[i]);
    free(history->records.items);
}
