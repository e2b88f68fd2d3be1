#include "bml/parse/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const STANDARD_SYNCS[] = {"start", "ready", "strokeStart", "stroke", "strokeEnd",
                                      "relax", "end",   "attackPeak",  NULL};

int standard_sync_index(const char *name)
{
    for (int i = 0; STANDARD_SYNCS[i] != NULL; i++)
        if (name_matches(STANDARD_SYNCS[i], name))
            return i;
    return -1;
}

/* Spaces round a colon or a sign mean nothing; others may be part of an id. */
static char *without_loose_spaces(Arena *arena, const char *text)
{
    char *tight = arena_string(arena, text), *end = tight;
    for (const char *at = text; *at != '\0'; at++) {
        size_t spaces = strspn(at, " \t\r\n");
        if (spaces > 0 && (end == tight || strchr(":+-", end[-1]) != NULL || strchr(":+-", at[spaces]) != NULL))
            at += spaces - 1;
        else
            *end++ = *at;
    }
    *end = '\0';
    return tight;
}

/* Cuts a trailing +n, -n or +-n off the name. In w-1-0.2 the name is w-1. */
static double take_offset(char *name)
{
    for (char *at = name + 1; name[0] != '\0' && *at != '\0'; at++) {
        double offset;
        if ((*at == '+' || *at == '-') && parse_number(at + 1, &offset)) {
            offset = *at == '-' ? -offset : offset;
            *at = '\0';
            return offset;
        }
    }
    return 0;
}

static bool malformed(const SyncRef *ref, Problem *problem, const char *hint)
{
    return problem_set(problem, ref->line, "\"%.128s\" is not a time or a sync point: %s", ref->written, hint);
}

static bool read_point(Arena *arena, char *text, SyncRef *ref, Problem *problem)
{
    static const char FORM[] = "write seconds such as 1.5, or [block:]behavior:sync with an optional +n or -n";
    char *parts[4] = {text};
    size_t count = 1;
    for (char *colon = strchr(text, ':'); colon != NULL; colon = strchr(colon + 1, ':')) {
        if (count == COUNT_OF(parts))
            return malformed(ref, problem, FORM);
        *colon = '\0';
        parts[count++] = colon + 1;
    }
    ref->whole_sync = arena_string(arena, parts[count - 1]);
    ref->offset = take_offset(parts[count - 1]);

    const char *last = parts[count - 1];
    if (count > 2 && last[0] != '\0' && last[strspn(last, "0123456789")] == '\0' &&
        standard_sync_index(parts[count - 2]) >= 0) {
        if (!name_matches(parts[count - 2], "stroke"))
            return malformed(ref, problem, "only \"stroke\" takes a count");
        count--;
    }
    for (size_t i = 0; i < count; i++)
        if (count > 3 || parts[i][0] == '\0' || strchr(parts[i], '+') != NULL)
            return malformed(ref, problem, FORM);
    if (count == 1 && standard_sync_index(parts[0]) < 0)
        return malformed(ref, problem, strchr(text, ',') != NULL ? "write numbers with a decimal point" : FORM);
    ref->sync = parts[count - 1];
    ref->behavior = count >= 2 ? parts[count - 2] : NULL;
    ref->block = count == 3 ? parts[0] : NULL;
    return true;
}

bool reference_read(BlockReader *reader, const char *text, int line, SyncRef *ref)
{
    Arena *arena = reader->arena;
    Problem *problem = &reader->block->refusal;
    *ref = (SyncRef){.written = text, .line = line};
    if (strlen(text) > 4 * (size_t)LONGEST_ID)
        return malformed(ref, problem, "it is past the limit of 512 bytes");
    char *tight = without_loose_spaces(arena, text);
    if (!parse_number(tight, &ref->offset) && !read_point(arena, tight, ref, problem))
        return false;
    if (fabs(ref->offset) > reader->limits->seconds)
        return problem_set(problem, line, "\"%.128s\" is past the limit of %d seconds (limits.seconds)", text,
                           reader->limits->seconds);
    return true;
}

static int compare_id(const void *id, const void *behavior)
{
    return strcmp(id, ((const Behavior *)behavior)->id);
}

const Behavior *block_find(const Block *block, const char *id)
{
    return bsearch(id, block->behaviors, block->behavior_count, sizeof *block->behaviors, compare_id);
}
