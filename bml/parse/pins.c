/* The points of a speech that its author has tied to a time in seconds. */
#include "bml/parse/reader.h"

#include <stdlib.h>
#include <string.h>

/* A block's marks, sorted so that each reference finds its own at once. */
typedef struct {
    size_t speech; /* its position in the block */
    const char *id;
    Mark *mark;
} IndexedMark;

typedef LIST(IndexedMark) MarkIndex;

static int compare_marks(const void *left, const void *right)
{
    const IndexedMark *a = left, *b = right;
    return a->speech != b->speech ? (a->speech > b->speech) - (a->speech < b->speech) : strcmp(a->id, b->id);
}

static MarkIndex index_marks(const Block *block)
{
    MarkIndex index = {0};
    for (size_t i = 0; i < block->behavior_count; i++) {
        const Behavior *speech = &block->behaviors[i];
        for (size_t k = 0; speech->script != NULL && k < speech->script->mark_count; k++)
            LIST_ADD(index) = (IndexedMark){speech->position, speech->script->marks[k].id, &speech->script->marks[k]};
    }
    if (index.count > 1)
        qsort(index.items, index.count, sizeof *index.items, compare_marks);
    return index;
}

static void pin(const MarkIndex *index, const Behavior *speech, const char *sync, double time)
{
    if (strcmp(sync, "start") == 0)
        speech->script->pinned_start = time;
    if (strcmp(sync, "end") == 0)
        speech->script->pinned_end = time;
    IndexedMark wanted = {.speech = speech->position, .id = sync};
    const IndexedMark *found =
        index->count > 0 ? bsearch(&wanted, index->items, index->count, sizeof wanted, compare_marks) : NULL;
    if (found != NULL)
        found->mark->pinned = time;
}

static void pin_members(const Block *block, const MarkIndex *index, const Constraint *constraint)
{
    const SyncRef *end = constraint->refs + constraint->ref_count, *time = constraint->refs;
    while (time < end && time->sync != NULL)
        time++;
    for (const SyncRef *ref = constraint->refs; ref < end && time < end; ref++) {
        const Behavior *behavior =
            ref->behavior != NULL && ref->block == NULL ? block_find(block, ref->behavior) : NULL;
        if (behavior != NULL && behavior->script != NULL && ref->sync != NULL)
            pin(index, behavior, ref->sync, time->offset - ref->offset);
    }
}

void block_pin_speech(Block *block)
{
    MarkIndex index = index_marks(block);
    for (size_t i = 0; i < block->behavior_count; i++) {
        const Behavior *behavior = &block->behaviors[i];
        for (size_t k = 0; k < behavior->timing_count && behavior->script != NULL; k++)
            if (behavior->timings[k].ref.sync == NULL)
                pin(&index, behavior, behavior->timings[k].sync, behavior->timings[k].ref.offset);
    }
    for (size_t i = 0; i < block->constraint_count; i++)
        if (block->constraints[i].relation == RELATION_SYNCHRONIZE)
            pin_members(block, &index, &block->constraints[i]);
    free(index.items);
}
