#include "server/record/record.h"

#include <stdlib.h>

ScriptEntry *script_add(InputScript *script, const char *file, int line, int64_t tick)
{
    ScriptEntry entry = {.tick = tick, .order = script->entries.count, .file = file, .line = line};
    LIST_ADD(script->entries) = entry;
    return &script->entries.items[entry.order];
}

static int compare_entries(const void *first, const void *second)
{
    const ScriptEntry *a = first, *b = second;
    if (a->tick != b->tick)
        return a->tick < b->tick ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

void script_sort(InputScript *script)
{
    if (script->entries.count > 1)
        qsort(script->entries.items, script->entries.count, sizeof(ScriptEntry), compare_entries);
}

int script_entry_line(const ScriptEntry *entry, int line)
{
    return entry->line > 0 ? entry->line : line;
}

void script_free(InputScript *script)
{
    for (size_t i = 0; i < script->entries.count; i++)
        job_result_free(&script->entries.items[i].job);
    free(script->entries.items);
    cJSON_Delete(script->recording.config);
    cJSON_Delete(script->recording.reloaded);
    arena_free(&script->arena);
    *script = (InputScript){0};
}
