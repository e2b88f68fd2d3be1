#include "server/table/string_table.h"

#include "server/table/grid.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/uloc.h>

enum { NO_COLUMN = -1, MOST_TITLE_ROWS = 20, LONGEST_LOCALE = 20 };

/* In the order of preference: Unity's Key is the name, and its Id a number. */
#define ID_HEADINGS                                                                                                    \
    NAMES("key", "keys", "id", "line id", "string id", "string key", "text id", "loc id", "dialogue id", "identifier", \
          "file name")
#define TEXT_HEADINGS                                                                                                  \
    NAMES("text", "source string", "line text", "dialogue text", "source text", "dialogue", "dialog", "subtitle",      \
          "transcript", "line")
#define SPEAKER_HEADINGS NAMES("speaker", "speaker name", "character", "character name", "actor", "who")

/* Google Sheets writes tabs with no quoting. */
static const CsvDialect DIALECTS[] = {{',', true}, {';', true}, {'\t', true}, {'\t', false}, {'|', true}};

typedef struct {
    const GridRow *row;
    int id, text, speaker, language;
    bool chose_language;
} Header;

static const char *const LANGUAGE_NAMES[][2] = {
    {"Arabic", "ar"},   {"Chinese", "zh"}, {"Czech", "cs"},     {"Danish", "da"},  {"Dutch", "nl"},
    {"English", "en"},  {"Finnish", "fi"}, {"French", "fr"},    {"German", "de"},  {"Italian", "it"},
    {"Japanese", "ja"}, {"Korean", "ko"},  {"Norwegian", "nb"}, {"Polish", "pl"},  {"Portuguese", "pt"},
    {"Russian", "ru"},  {"Spanish", "es"}, {"Swedish", "sv"},   {"Turkish", "tr"}, {"Ukrainian", "uk"}};

/* The locale of Godot's "pt_BR", Unity's "Portuguese(pt-BR)" or a plain "Portuguese", as BCP 47; or NULL. */
static const char *locale_of(Arena *arena, const char *heading)
{
    for (size_t i = 0; i < COUNT_OF(LANGUAGE_NAMES); i++)
        if (name_matches(heading, LANGUAGE_NAMES[i][0]))
            return LANGUAGE_NAMES[i][1];
    size_t length = strlen(heading);
    const char *open = strrchr(heading, '(');
    if (open != NULL && heading[length - 1] == ')') {
        length -= (size_t)(open - heading) + 2;
        heading = open + 1;
    }
    if (length > LONGEST_LOCALE)
        return NULL;
    char *locale = arena_substring(arena, heading, length);
    for (char *at = locale; *at != '\0'; at++) {
        if (*at == '_')
            *at = '-';
        else if (*at != '-' && !isalnum((unsigned char)*at))
            return NULL;
    }
    size_t code = strcspn(locale, "-");
    /* A word such as "No" or "To" is no code. */
    for (size_t i = 0; code >= 2 && isupper((unsigned char)heading[1]) && i < code; i++)
        locale[i] = (char)tolower((unsigned char)locale[i]);
    for (const char *const *known = uloc_getISOLanguages(); *known != NULL; known++)
        if (strlen(*known) == code && strncmp(*known, locale, code) == 0)
            return locale;
    return NULL;
}

static int find_column(const GridRow *row, const char *const *headings)
{
    for (; *headings != NULL; headings++)
        for (size_t i = 0; i < row->count; i++)
            if (row->cells[i][0] != '\0' && name_matches(row->cells[i], *headings))
                return (int)i;
    return NO_COLUMN;
}

/* The first column of the locale, or of any for NULL. "id" is Indonesian only if it is asked for. */
static int find_language(Arena *arena, const Header *header, const char *wanted, int from)
{
    for (int i = from; i < (int)header->row->count; i++) {
        const char *locale = i != header->id ? locale_of(arena, header->row->cells[i]) : NULL;
        if (locale != NULL && (wanted != NULL ? name_matches(locale, wanted) : strcmp(locale, "id") != 0))
            return i;
    }
    return NO_COLUMN;
}

/* Godot ignores its first heading, and columns that start with _ or ? are no text. */
static bool has_only_languages(Arena *arena, const GridRow *row)
{
    for (size_t i = 1; i < row->count; i++)
        if (strchr("_?", row->cells[i][0]) == NULL && locale_of(arena, row->cells[i]) == NULL)
            return false;
    return true;
}

static bool read_header(Arena *arena, const GridRow *row, const TableHeadings *named, Header *header)
{
    *header = (Header){.row = row};
    header->id = find_column(row, named->id != NULL ? NAMES(named->id) : ID_HEADINGS);
    bool may_be_indonesian = header->id > 0 && strcmp(row->cells[header->id], "id") == 0;
    if (named->id == NULL && (header->id == NO_COLUMN || may_be_indonesian) && has_only_languages(arena, row))
        header->id = 0;
    header->text = find_column(row, named->text != NULL ? NAMES(named->text) : TEXT_HEADINGS);
    if (header->text == NO_COLUMN) {
        header->text = find_language(arena, header, named->text, 0);
        header->chose_language = named->text == NULL && find_language(arena, header, NULL, header->text + 1) >= 0;
    }
    header->speaker = find_column(row, named->speaker != NULL ? NAMES(named->speaker) : SPEAKER_HEADINGS);
    header->language = find_column(row, NAMES("language", "locale"));
    return header->id != NO_COLUMN && header->text != NO_COLUMN && header->id != header->text &&
           (named->speaker == NULL || header->speaker != NO_COLUMN);
}

static bool find_header(Grid *grid, const TableHeadings *named, Header *header)
{
    for (size_t i = 0; i < grid->rows.count && i <= MOST_TITLE_ROWS; i++)
        if (read_header(&grid->arena, &grid->rows.items[i], named, header))
            return true;
    return false;
}

static void add_row(StringTable *table, TableRow row)
{
    Arena *arena = &table->arena;
    if (row.fault == NULL && row.id[0] == '\0')
        row.fault = "this line has no id";
    if (row.fault == NULL && strlen(row.text) > MOST_TABLE_TEXT_BYTES)
        row.fault = arena_printf(arena, "its text is longer than the limit of %d bytes", MOST_TABLE_TEXT_BYTES);
    row.id = arena_string(arena, row.id);
    row.text = arena_string(arena, row.fault == NULL ? row.text : "");
    row.speaker = arena_string(arena, row.speaker);
    table->is_yarn |= string_starts_with(row.id, YARN_PREFIX);
    LIST_ADD(table->rows) = row;
}

static void read_rows(StringTable *table, const Grid *grid, const Header *header)
{
    const char *id_heading = grid_cell(header->row, header->id), *heading = grid_cell(header->row, header->text);
    const char *column_language = locale_of(&table->arena, heading);
    table->chosen_language = header->chose_language ? arena_string(&table->arena, heading) : NULL;
    table->has_speaker_column = header->speaker != NO_COLUMN;
    for (const GridRow *cells = header->row + 1; cells < grid->rows.items + grid->rows.count; cells++) {
        TableRow row = {cells->line, grid_cell(cells, header->id), grid_cell(cells, header->text),
                        grid_cell(cells, header->speaker), .language = column_language};
        bool repeats_header = strcmp(row.id, id_heading) == 0 && strcmp(row.text, heading) == 0;
        if (repeats_header || (row.id[0] == '\0' && row.text[0] == '\0'))
            continue;
        if (row.language == NULL)
            row.language = locale_of(&table->arena, grid_cell(cells, header->language));
        if (row.language == NULL)
            row.language = "";
        if (cells->count > header->row->count)
            row.fault = "this row has more cells than the header: put a text that holds the separator in quotes";
        add_row(table, row);
    }
}

static bool fail_for_header(const TableHeadings *named, Problem *problem)
{
    if (named->id == NULL && named->text == NULL && named->speaker == NULL)
        return problem_set(problem, 0,
                           "no row has the headings of an id and a text, such as \"id,text\": add one, or name yours "
                           "with --id-column and --text-column");
    return problem_set(problem, 0, "no row has the headings \"%s\"%s%s%s and \"%s\"",
                       named->id != NULL ? named->id : "id", named->speaker != NULL ? ", \"" : "",
                       named->speaker != NULL ? named->speaker : "", named->speaker != NULL ? "\"" : "",
                       named->text != NULL ? named->text : "text");
}

/* The separator is the one that gives a header. */
static bool read_csv(StringTable *table, const Text *text, const TableHeadings *named, Problem *problem)
{
    Problem first_fault = {0};
    for (size_t i = 0; i < COUNT_OF(DIALECTS); i++) {
        Grid grid = {0};
        Problem fault = {0};
        Header header;
        bool whole = grid_parse(&grid, text, DIALECTS[i], &fault), has_header = find_header(&grid, named, &header);
        if (whole && has_header)
            read_rows(table, &grid, &header);
        else if (has_header && !first_fault.found)
            first_fault = fault;
        grid_free(&grid);
        if (whole && has_header)
            return true;
    }
    return first_fault.found ? problem_set(problem, first_fault.line, "%s", first_fault.message)
                             : fail_for_header(named, problem);
}

/* cJSON keeps no places, so this moves past the next string of the text, and counts the lines on the way. */
static void pass_string(const char **at, int *line)
{
    for (; **at != '\0' && **at != '"'; ++*at)
        *line += **at == '\n';
    for (*at += **at != '\0'; **at != '\0' && **at != '"';)
        *at += **at == '\\' && (*at)[1] != '\0' ? 2 : 1;
    *at += **at != '\0';
}

/* Ink-Localiser's {"id": "text"}. */
static bool read_json(StringTable *table, const Text *text, Problem *problem)
{
    cJSON *document = json_parse(text->bytes, text->length, problem);
    const char *at = text->bytes;
    int line = 1;
    for (const cJSON *item = document != NULL ? document->child : NULL; item != NULL; item = item->next) {
        pass_string(&at, &line);
        if (!cJSON_IsString(item)) {
            problem_set(problem, line, "\"%s\" is no text: a table in JSON is {\"id\": \"text\"}", item->string);
            break;
        }
        add_row(table, (TableRow){line, item->string, item->valuestring, "", "", NULL});
        pass_string(&at, &line);
    }
    cJSON_Delete(document);
    return !problem->found;
}

bool string_table_read(StringTable *table, const char *bytes, size_t length, const TableHeadings *headings,
                       Problem *problem)
{
    if (length >= 4 && (memcmp(bytes, "PK\3\4", 4) == 0 || memcmp(bytes, "\xD0\xCF\x11\xE0", 4) == 0))
        return problem_set(problem, 0, "this is a workbook: save its sheet as \"CSV UTF-8\"");
    Text text = {0};
    if (!grid_decode(bytes, length, &text, problem))
        problem_name_file_kind(problem, bytes, length);
    else if (text_string(&text)[strspn(text_string(&text), " \t\r\n")] == '{')
        read_json(table, &text, problem);
    else
        read_csv(table, &text, headings, problem);
    text_free(&text);
    return !problem->found;
}

void string_table_free(StringTable *table)
{
    free(table->rows.items);
    arena_free(&table->arena);
}
