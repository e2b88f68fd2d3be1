#include "server/offline/bake_tables.h"

#include "bml/base/hash_map.h"
#include "bml/config/profile.h"
#include "server/system/read_files.h"
#include "server/system/system.h"
#include "server/table/line_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/ucasemap.h>

enum { LONGEST_CLIP_NAME = 160, INK_SUFFIX = 4 };

typedef struct {
    BakeSource source;
    const char *id, *variable;
    bool is_generated; /* its id was made up by a tool, so no file has it in its name by chance */
    const BakeSource *recording, *second_recording;
    bool fits_exactly;
} Line;

typedef struct {
    BakeSources *sources;
    const Config *config;
    Arena *arena;
    UCaseMap *cases;
    HashMap cast; /* each folded name's character */
    LIST(Line) lines;
} Reader;

typedef enum { WARNING, ERROR } Severity;

PRINTF_LIKE(5, 6)
static void report(Reader *reader, Severity severity, const char *file, int line, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_line(stderr, "%s:%d: %s", file, line > 0 ? line : 1, arena_vprintf(reader->arena, format, values));
    va_end(values);
    reader->sources->unreadable += severity == ERROR;
    reader->sources->warned |= severity == WARNING;
}

static char *folded(const Reader *reader, const char *name)
{
    UErrorCode status = U_ZERO_ERROR;
    int32_t room = ucasemap_utf8FoldCase(reader->cases, NULL, 0, name, -1, &status) + 1;
    char *out = arena_alloc(reader->arena, (size_t)room, 1);
    ucasemap_utf8FoldCase(reader->cases, out, room, name, -1, &(UErrorCode){U_ZERO_ERROR});
    return out;
}

/* The id, as every system and engine takes it for the name of a file. Yarn's own recordings leave its prefix out. */
static const char *clip_name(Arena *arena, const char *id)
{
    bool has_prefix = string_starts_with(id, YARN_PREFIX) && strlen(id) > strlen(YARN_PREFIX);
    char *name = arena_string(arena, id + (has_prefix ? strlen(YARN_PREFIX) : 0));
    for (char *at = name; *at != '\0'; at++)
        if ((unsigned char)*at < ' ' || strchr("/\\:*?\"<>|", *at) != NULL || (at == name && *at == '.'))
            *at = '_';
    return name;
}

/* Yarn's line:0a1b2c3, or Ink-Localiser's main_intro_X7Q2. */
static bool is_generated(const char *id)
{
    const char *suffix = strrchr(id, '_');
    return string_starts_with(id, YARN_PREFIX) ||
           (suffix != NULL && strlen(suffix + 1) == INK_SUFFIX &&
            strspn(suffix + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") == INK_SUFFIX);
}

/* ---- Speakers ---- */

static const char *configured_character(const Reader *reader, const char *speaker)
{
    const char *key = folded(reader, speaker), *found = NULL;
    for (size_t i = 0; i < reader->config->characters.count; i++) {
        const char *name = reader->config->characters.items[i].name;
        if (strcmp(name, speaker) == 0 || (found == NULL && name_matches(folded(reader, name), key)))
            found = name;
    }
    return found;
}

/* However it is spelt later, a speaker keeps the config's spelling, or else its first. */
static const char *character_of(Reader *reader, const char *speaker, const char *file, int line)
{
    const char *key = folded(reader, speaker), *character = hash_map_find(&reader->cast, key);
    if (character != NULL)
        return character;
    character = configured_character(reader, speaker);
    if (character == NULL && reader->config->characters.count > 0)
        report(reader, WARNING, file, line, "the config has no character \"%s\", who gets the common settings",
               speaker);
    char *kept = arena_string(reader->arena, character != NULL ? character : speaker);
    hash_map_add(&reader->cast, key, kept);
    return kept;
}

/* "Warning: hot" has no speaker. Outside Yarn, a name is one if it is a character's, if it recurs, or if most lines
 * start with some name. Beside a speaker's column, it must agree with that. */
static SpeakerPrefix *find_speakers(const Reader *reader, const StringTable *table, Arena *arena)
{
    SpeakerPrefix *prefixes = arena_alloc(arena, table->rows.count, sizeof *prefixes);
    size_t **counts = arena_alloc(arena, table->rows.count, sizeof *counts), named = 0;
    HashMap seen = {0};
    for (size_t i = 0; i < table->rows.count; i++) {
        prefixes[i] = line_speaker(arena, table->rows.items[i].text, table->is_yarn);
        if (prefixes[i].name == NULL)
            continue;
        if ((counts[i] = hash_map_find(&seen, prefixes[i].name)) == NULL)
            hash_map_add(&seen, prefixes[i].name, counts[i] = arena_alloc(arena, 1, sizeof(size_t)));
        ++*counts[i];
        named++;
    }
    for (size_t i = 0; i < table->rows.count; i++) {
        const TableRow *row = &table->rows.items[i];
        const char *name = prefixes[i].name;
        if (name != NULL && !table->is_yarn &&
            !(table->has_speaker_column
                  ? name_matches(name, row->speaker)
                  : *counts[i] > 1 || 2 * named > table->rows.count || configured_character(reader, name) != NULL))
            prefixes[i] = (SpeakerPrefix){NULL, row->text};
        if (row->speaker[0] != '\0')
            prefixes[i].name = row->speaker;
    }
    hash_map_free(&seen);
    return prefixes;
}

/* ---- Rows ---- */

static void add_line(Reader *reader, const char *file, const TableRow *row, SpeakerPrefix prefix)
{
    Arena *arena = reader->arena;
    Problem problem = {0};
    const char *speaker = line_without_markup(arena, prefix.name != NULL ? prefix.name : "", NULL).text;
    if (row->fault != NULL)
        problem_set(&problem, 0, "%s", row->fault);
    else if (strlen(row->id) > LONGEST_CLIP_NAME)
        problem_set(&problem, 0, "its id is longer than the limit of %d bytes", LONGEST_CLIP_NAME);
    else if (speaker[0] != '\0')
        parse_name_is_valid(speaker, "speaker", &problem);
    if (problem.found) {
        report(reader, ERROR, file, row->line, "%s", problem.message);
        return;
    }
    const char *character = speaker[0] != '\0' ? character_of(reader, speaker, file, row->line) : NULL;
    const Profile *profile = config_profile(reader->config, character != NULL ? character : DEFAULT_NAME);
    PlainLine plain = line_without_markup(arena, prefix.rest, profile->face);
    /* A character's en-GB says more than a column's en. */
    bool tells_language = !string_starts_with(profile->language, row->language);
    BakeSource source = {.kind = SOURCE_TEXT,
                         .name = clip_name(arena, row->id),
                         .text = plain.text,
                         .character = character,
                         .language = tells_language ? arena_string(arena, row->language) : NULL,
                         .file = file,
                         .line = row->line};
    LIST_ADD(reader->lines) =
        (Line){source, arena_string(arena, row->id), plain.variable, .is_generated = is_generated(row->id)};
}

static void read_table(Reader *reader, const char *file, const TableHeadings *headings)
{
    Text bytes = {0};
    Problem problem = {0};
    StringTable table = {0};
    if (file_read(file, MOST_TABLE_BYTES, &bytes, &problem) &&
        string_table_read(&table, bytes.bytes, bytes.length, headings, &problem) && table.rows.count == 0)
        problem_set(&problem, 0, "it has no line under its header");
    text_free(&bytes);
    if (problem.found) {
        report(reader, ERROR, file, problem.line, "%s", problem.message);
    } else {
        if (table.chosen_language != NULL)
            print_line(stderr, "%s: the text is that of \"%s\"; --text-column picks another language", file,
                       table.chosen_language);
        const SpeakerPrefix *prefixes = find_speakers(reader, &table, &table.arena);
        for (size_t i = 0; i < table.rows.count; i++)
            add_line(reader, file, &table.rows.items[i], prefixes[i]);
    }
    string_table_free(&table);
}

/* ---- Recordings ---- */

static bool is_word_edge(const char *name, size_t at)
{
    return at == 0 || !isalnum((unsigned char)name[at - 1]) || !isalnum((unsigned char)name[at]);
}

/* The line with the longest generated id that stands among the words of the name, as in ada_0a1b2c3_take2. */
static Line *line_named_within(const HashMap *by_name, char *name)
{
    Line *best = NULL;
    size_t length = strlen(name), best_length = 0;
    for (size_t start = 0; start < length; start++) {
        for (size_t end = length; is_word_edge(name, start) && end > start + best_length; end--) {
            if (!is_word_edge(name, end))
                continue;
            char after = name[end];
            name[end] = '\0';
            Line *line = hash_map_find(by_name, name + start);
            name[end] = after;
            if (line != NULL && line->is_generated) {
                best = line;
                best_length = end - start;
            }
        }
    }
    return best;
}

static void offer_recording(Reader *reader, Line *line, const BakeSource *recording, bool is_exact)
{
    if (line == NULL || (line->fits_exactly && !is_exact)) {
        report(reader, WARNING, recording->path, 1, "no line has the id of this recording");
        return;
    }
    *(line->recording == NULL ? &line->recording : &line->second_recording) = recording;
    line->fits_exactly = is_exact;
}

static void match_recordings(Reader *reader, const BakeSources *recordings)
{
    HashMap by_name = {0};
    for (size_t i = 0; i < reader->lines.count; i++) {
        Line *line = &reader->lines.items[i];
        const char *name = folded(reader, line->source.name);
        const Line *first = hash_map_find(&by_name, name);
        if (first == NULL)
            hash_map_add(&by_name, name, line);
        else /* On Windows and macOS, names that differ in case alone are one file. */
            line->source.duplicate = arena_printf(reader->arena, "%s:%d", first->source.file, first->source.line);
    }
    /* The exact names go first, so that it is known which other files are left over. */
    for (int exact = 1; exact >= 0; exact--) {
        for (size_t i = 0; i < recordings->list.count; i++) {
            const BakeSource *recording = &recordings->list.items[i];
            char *name = folded(reader, clip_name(reader->arena, path_file_name(recording->stem)));
            Line *line = hash_map_find(&by_name, name);
            if ((line != NULL) == exact)
                offer_recording(reader, exact ? line : line_named_within(&by_name, name), recording, exact);
        }
    }
    hash_map_free(&by_name);
}

static void add_source(Reader *reader, const Line *line, bool expects_recording)
{
    BakeSource source = line->source;
    if (line->second_recording != NULL) {
        report(reader, ERROR, source.file, source.line, "\"%s\" has two recordings: %s and %s", line->id,
               line->recording->path, line->second_recording->path);
        return;
    }
    if (line->variable != NULL)
        report(reader, WARNING, source.file, source.line, "only the game knows what %s stands for", line->variable);
    if (line->recording != NULL) {
        source.kind = SOURCE_SOUND;
        source.path = arena_string(reader->arena, line->recording->path);
        source.stem = arena_string(reader->arena, line->recording->stem);
    } else if (source.text[0] == '\0') {
        report(reader, WARNING, source.file, source.line, "\"%s\" has no text and no recording, and gets no clip",
               line->id);
        return;
    } else if (expects_recording && source.duplicate == NULL) {
        print_line(stderr, "%s:%d: \"%s\" has no recording, so a voice says it", source.file, source.line, line->id);
    }
    LIST_ADD(reader->sources->list) = source;
}

void bake_tables_read(BakeSources *sources, const TableOptions *options, const Config *config)
{
    Reader reader = {sources, config, &sources->arena, .cases = ucasemap_open("", 0, &(UErrorCode){U_ZERO_ERROR})};
    for (size_t i = 0; i < sources->tables.count; i++)
        read_table(&reader, sources->tables.items[i], &options->headings);
    BakeSources recordings = {0};
    if (options->audio != NULL && reader.lines.count > 0)
        bake_sources_find_sounds(&recordings, options->audio, options->out);
    /* A voice must not stand in for recordings that merely could not be listed. */
    bool listed = bake_sources_sort(&recordings) && recordings.unreadable == 0;
    if (listed)
        match_recordings(&reader, &recordings);
    else
        sources->unreadable += reader.lines.count;
    for (size_t i = 0; i < recordings.list.count; i++)
        read_files_add(NULL, recordings.list.items[i].path);
    for (size_t i = 0; listed && i < reader.lines.count; i++)
        add_source(&reader, &reader.lines.items[i], options->audio != NULL);
    bake_sources_free(&recordings);
    hash_map_free(&reader.cast);
    free(reader.lines.items);
    ucasemap_close(reader.cases);
}
