#include "server/offline/bake_sources.h"

#include "bml/base/hash_map.h"
#include "server/system/system.h"

#include <ctype.h>
#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *const BLOCKS[] = {".xml", ".bml", ".jsonl", NULL};
static const char *const SOUNDS[] = {".wav", ".flac", ".ogg", ".opus", ".mp3", ".m4a", ".aac", ".webm", NULL};

/* A workbook is among them so that the reader can say how to save it. */
static const char *const TABLES[] = {".csv", ".tsv", ".json", ".xlsx", ".xls", ".ods", NULL};

typedef enum { WANT_ANY, WANT_TABLES, WANT_SOUNDS } Wanted;

static bool has_any_extension(const char *path, const char *const *extensions)
{
    while (*extensions != NULL && !path_has_extension(path, *extensions))
        extensions++;
    return *extensions != NULL;
}

/* line.wav is no clip of its own if line.xml plays it. */
static bool belongs_to_a_block(Arena *arena, const BakeSource *sound, const char *file_name)
{
    const char *block = bake_sibling(arena, sound->stem, BLOCKS);
    return block != NULL && !bake_is_smartbody_timings(block) &&
           (bake_file_holds(block, file_name) || bake_file_holds(block, " ref="));
}

/* Returns whether it makes a clip. What lies beside another file only to describe it does not. */
static bool classify(Arena *arena, BakeSource *source, const char *file_name)
{
    if (has_any_extension(file_name, SOUNDS)) {
        source->kind = SOURCE_SOUND;
        return !belongs_to_a_block(arena, source, file_name);
    }
    bool has_sound = bake_sibling(arena, source->stem, SOUNDS) != NULL;
    if (has_any_extension(file_name, BLOCKS))
        return !(has_sound && bake_is_smartbody_timings(source->path));
    source->kind = SOURCE_TEXT;
    return path_has_extension(file_name, ".txt") && !has_sound && bake_sibling(arena, source->stem, BLOCKS) == NULL;
}

static void report_unreadable(BakeSources *sources, const char *path, const char *why)
{
    print_line(stderr, "%s:1: %s", path, why);
    sources->unreadable++;
}

static void add_file(BakeSources *sources, const FTSENT *entry, size_t root_length, Wanted wanted)
{
    Arena *arena = &sources->arena;
    const char *path = arena_string(arena, entry->fts_path);
    const char *file_name = path_file_name(path), *stem = path_stem(arena, path);
    bool was_named = entry->fts_level == FTS_ROOTLEVEL;
    BakeSource source = {
        .path = path, .stem = stem, .name = stem + (was_named ? (size_t)(file_name - path) : root_length)};
    source.name += strspn(source.name, "/");
    if (wanted == WANT_SOUNDS) {
        source.kind = SOURCE_SOUND;
        if (has_any_extension(file_name, SOUNDS))
            LIST_ADD(sources->list) = source;
        return;
    }
    if ((wanted == WANT_ANY || !was_named) && classify(arena, &source, file_name)) {
        LIST_ADD(sources->list) = source;
        return;
    }
    if (!was_named)
        return;
    /* With a wildcard, a shell names the transcripts and timings too. */
    bool describes = bake_sibling(arena, stem, SOUNDS) != NULL || bake_sibling(arena, stem, BLOCKS) != NULL;
    if (wanted == WANT_TABLES || (has_any_extension(path, TABLES) && !(describes && path_has_extension(path, ".json"))))
        LIST_ADD(sources->tables) = path;
    else if (!describes)
        report_unreadable(sources, path,
                          "it is no .csv, .tsv, .json, .xml, .bml, .jsonl, .txt, .wav, .flac, .ogg, .opus, .mp3, .m4a, "
                          ".aac or .webm file");
}

static void walk(BakeSources *sources, const char *root, const char *out_path, Wanted wanted)
{
    struct stat out = {0};
    stat(out_path, &out); /* It need not exist yet. */
    FTS *tree = fts_open((char *const[]){(char *)root, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    if (tree == NULL) {
        report_unreadable(sources, root, strerror(errno));
        return;
    }
    for (FTSENT *entry; sources->list.count <= MOST_SOURCES && (entry = fts_read(tree)) != NULL;) {
        bool is_root = entry->fts_level == FTS_ROOTLEVEL;
        bool is_out = entry->fts_info == FTS_D && entry->fts_statp->st_dev == out.st_dev &&
                      entry->fts_statp->st_ino == out.st_ino;
        if (!is_root && (entry->fts_name[0] == '.' || is_out))
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE)
            add_file(sources, entry, strlen(root), wanted);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS || entry->fts_info == FTS_ERR)
            report_unreadable(sources, entry->fts_path,
                              arena_printf(&sources->arena, "cannot open it: %s", strerror(entry->fts_errno)));
    }
    fts_close(tree);
}

void bake_sources_find(BakeSources *sources, const NameList *paths, const char *out, bool only_tables)
{
    for (size_t i = 0; i < paths->count; i++)
        walk(sources, paths->items[i], out, only_tables ? WANT_TABLES : WANT_ANY);
}

void bake_sources_find_sounds(BakeSources *sources, const char *folder, const char *out)
{
    walk(sources, folder, out, WANT_SOUNDS);
}

static char *in_lower_case(Arena *arena, const char *name)
{
    char *copy = arena_string(arena, name);
    for (char *at = copy; *at != '\0'; at++)
        *at = (char)tolower((unsigned char)*at);
    return copy;
}

/* Returns whether it is new to the set. */
static bool add_name(HashMap *names, char *name)
{
    bool is_new = hash_map_find(names, name) == NULL;
    if (is_new)
        hash_map_add(names, name, name);
    return is_new;
}

/* A clip of the user's own that has a loop's name takes its place. */
static void add_loops_of(BakeSources *sources, HashMap *clips, const char *speaker, bool names_speaker)
{
    Text suffix = {0};
    if (names_speaker) {
        text_put(&suffix, "@");
        url_put_escaped(&suffix, speaker);
    }
    for (SourceKind kind = SOURCE_IDLE; kind <= SOURCE_LISTENING; kind++) {
        const char *name =
            arena_printf(&sources->arena, "%s%s", kind == SOURCE_IDLE ? "idle" : "listening", text_string(&suffix));
        if (add_name(clips, in_lower_case(&sources->arena, name)))
            LIST_ADD(sources->list) = (BakeSource){.kind = kind, .name = name, .character = speaker};
    }
    text_free(&suffix);
}

void bake_sources_add_loops(BakeSources *sources)
{
    HashMap clips = {0}, seen = {0};
    NameList speakers = {0};
    for (size_t i = 0; i < sources->list.count; i++) {
        const BakeSource *source = &sources->list.items[i];
        const char *speaker = source->character != NULL ? source->character : DEFAULT_NAME;
        add_name(&clips, in_lower_case(&sources->arena, source->name));
        if (add_name(&seen, (char *)speaker))
            LIST_ADD(speakers) = speaker;
    }
    for (size_t i = 0; i < speakers.count; i++)
        add_loops_of(sources, &clips, speakers.items[i],
                     speakers.count > 1 && strcmp(speakers.items[i], DEFAULT_NAME) != 0);
    hash_map_free(&clips);
    hash_map_free(&seen);
    free(speakers.items);
}

static int compare_sources(const void *first, const void *second)
{
    const BakeSource *a = first, *b = second;
    int orders[] = {strcmp(a->name, b->name), (a->duplicate != NULL) - (b->duplicate != NULL),
                    (int)a->kind - (int)b->kind, strcmp(bake_source_file(a), bake_source_file(b)), a->line - b->line};
    size_t deciding = 0;
    while (deciding + 1 < COUNT_OF(orders) && orders[deciding] == 0)
        deciding++;
    return orders[deciding];
}

bool bake_sources_sort(BakeSources *sources)
{
    if (sources->list.count > MOST_SOURCES)
        return complain("there are more files and lines than the limit of %d", MOST_SOURCES);
    if (sources->list.count > 1)
        qsort(sources->list.items, sources->list.count, sizeof(BakeSource), compare_sources);
    for (size_t i = 1; i < sources->list.count; i++) {
        BakeSource *source = &sources->list.items[i];
        if (source->duplicate == NULL && strcmp(source->name, source[-1].name) == 0)
            source->duplicate = source[-1].duplicate != NULL ? source[-1].duplicate : bake_source_file(&source[-1]);
    }
    return true;
}

void bake_sources_free(BakeSources *sources)
{
    free(sources->list.items);
    free(sources->tables.items);
    arena_free(&sources->arena);
}
