/* Finds a sync point by its name. */
#include "bml/timeline/plan.h"

#include <stdlib.h>
#include <string.h>

enum { FEW_SYNCS = 8, RANK_READY = 1, RANK_STROKE = 3, RANK_ATTACK_PEAK = 7 };

static int standard_rank(const char *name)
{
    int rank = standard_sync_index(name);
    return rank == RANK_ATTACK_PEAK ? RANK_READY : rank;
}

/* Older drafts give every behaviour all seven points. Those up to the stroke fall back, and the rest forward. */
static int nearest_standard(const char *const *syncs, size_t count, const char *name, bool lasting)
{
    int wanted = standard_rank(name), found = wanted <= RANK_STROKE && (!lasting || wanted == 0) ? 0 : (int)count - 1;
    if (wanted < 0)
        return -1;
    for (size_t i = 1; i + 1 < count && count <= FEW_SYNCS; i++) {
        int rank = standard_rank(syncs[i]);
        if (rank >= 0 && (wanted <= RANK_STROKE ? rank <= wanted : rank >= wanted && (int)i < found))
            found = (int)i;
    }
    return found;
}

int syncs_find(const char *const *syncs, size_t count, const char *name, bool lasting)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(syncs[i], name) == 0)
            return (int)i;
    return nearest_standard(syncs, count, name, lasting);
}

static int compare_syncs(const void *a, const void *b)
{
    return strcmp(**(const char *const *const *)a, **(const char *const *const *)b);
}

int act_find_sync(Act *act, const char *name)
{
    if (act->sync_count <= FEW_SYNCS)
        return syncs_find(act->syncs, act->sync_count, name, act->kind->lasting);
    if (act->sorted_syncs == NULL) {
        act->sorted_syncs = arena_alloc(act->arena, act->sync_count, sizeof *act->sorted_syncs);
        for (size_t i = 0; i < act->sync_count; i++)
            act->sorted_syncs[i] = &act->syncs[i];
        qsort(act->sorted_syncs, act->sync_count, sizeof *act->sorted_syncs, compare_syncs);
    }
    const char *const *key = &name;
    const char *const **found =
        bsearch(&key, act->sorted_syncs, act->sync_count, sizeof *act->sorted_syncs, compare_syncs);
    return found != NULL ? (int)(*found - act->syncs) : nearest_standard(act->syncs, act->sync_count, name, false);
}
