#include "server/table/grid.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/uchar.h>
#include <unicode/ucnv.h>

static bool ends_line(const char *at)
{
    return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
}

static bool check_utf8(const Text *text, Problem *problem)
{
    int line = 1;
    for (size_t at = 0, step; at < text->length; at += step) {
        uint32_t code;
        step = utf8_decode(text->bytes + at, text->length - at, &code);
        if (code == 0)
            return problem_set(problem, line, "it is not UTF-8 text: save the table as \"CSV UTF-8\"");
        line += ends_line(text->bytes + at);
    }
    return true;
}

bool grid_decode(const char *bytes, size_t length, Text *text, Problem *problem)
{
    UErrorCode status = U_ZERO_ERROR;
    int32_t mark = 0;
    const char *encoding = ucnv_detectUnicodeSignature(bytes, (int32_t)length, &mark, &status);
    if (encoding == NULL || !string_starts_with(encoding, "UTF-16")) {
        size_t skipped = utf8_bom_length(bytes, length);
        text_append(text, bytes + skipped, length - skipped);
        return check_utf8(text, problem);
    }
    int32_t room = 2 * (int32_t)length;
    char *utf8 = memory_zeroed((size_t)room, 1);
    int32_t made = ucnv_convert("UTF-8", encoding, utf8, room, bytes + mark, (int32_t)length - mark, &status);
    text_append(text, utf8, U_SUCCESS(status) ? (size_t)made : 0);
    free(utf8);
    return U_SUCCESS(status) ? check_utf8(text, problem) : problem_set(problem, 0, "its UTF-16 is broken");
}

const char *grid_trimmed(Arena *arena, const char *text, size_t length)
{
    size_t start = 0, end = 0;
    for (size_t at = 0; at < length;) {
        uint32_t code;
        size_t step = utf8_decode(text + at, length - at, &code);
        bool is_blank = u_isUWhiteSpace((UChar32)code) || code == 0x200B || code == 0xFEFF;
        start = end == 0 ? at : start;
        at += step > 0 ? step : 1;
        end = is_blank ? end : at;
    }
    return end > 0 ? arena_substring(arena, text + start, end - start) : "";
}

typedef struct {
    Grid *grid;
    LIST(const char *) cells; /* of the row that is being read */
    size_t cell_count;        /* of all rows */
    int row_line;             /* 0 between rows */
    Problem *problem;
} Parsing;

static void take_cell(void *bytes, size_t length, void *self)
{
    Parsing *parsing = self;
    if (parsing->cells.count == GRID_MOST_COLUMNS)
        problem_set(parsing->problem, parsing->row_line, "it has more columns than the limit of %d", GRID_MOST_COLUMNS);
    else
        LIST_ADD(parsing->cells) = grid_trimmed(&parsing->grid->arena, bytes, length);
}

static void take_row(int terminator, void *self)
{
    (void)terminator;
    Parsing *parsing = self;
    Grid *grid = parsing->grid;
    size_t count = parsing->cells.count;
    while (count > 0 && parsing->cells.items[count - 1][0] == '\0')
        count--;
    parsing->cell_count += count;
    if (grid->rows.count == GRID_MOST_ROWS || parsing->cell_count > GRID_MOST_CELLS)
        problem_set(parsing->problem, parsing->row_line, "it is past the limit of %d rows or %d cells", GRID_MOST_ROWS,
                    GRID_MOST_CELLS);
    else if (count > 0)
        LIST_ADD(grid->rows) =
            (GridRow){parsing->row_line, arena_copy(&grid->arena, parsing->cells.items, count, sizeof(char *)), count};
    parsing->cells.count = 0;
    parsing->row_line = 0;
}

static int is_space(unsigned char byte)
{
    return byte == ' ';
}

/* A byte at a time, since libcsv counts no lines. It is strict only inside quotes, where a stray mark would swallow the
 * rows that follow; in a bare cell, a mark is text. */
bool grid_parse(Grid *grid, const Text *text, CsvDialect dialect, Problem *problem)
{
    Parsing parsing = {grid, .problem = problem};
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)dialect.separator);
    csv_set_quote(&parser, dialect.quotes ? '"' : '\0');
    csv_set_space_func(&parser, is_space);
    csv_set_blk_size(&parser, 1 << 16);
    bool whole = true;
    int line = 1;
    for (const char *at = text_string(text); *at != '\0' && whole && !problem->found; at++) {
        if (parsing.row_line == 0 && strchr(" \r\n", *at) == NULL)
            parsing.row_line = line;
        whole = csv_parse(&parser, at, 1, take_cell, take_row, &parsing) == 1;
        csv_set_opts(&parser, parser.quoted ? CSV_STRICT | CSV_STRICT_FINI : 0);
        line += ends_line(at);
    }
    if (!whole || csv_fini(&parser, take_cell, take_row, &parsing) != 0)
        problem_set(problem, parsing.row_line,
                    "a cell that starts with a quotation mark must end with one, and have each mark inside it doubled");
    csv_free(&parser);
    free(parsing.cells.items);
    return !problem->found;
}

void grid_free(Grid *grid)
{
    free(grid->rows.items);
    arena_free(&grid->arena);
    *grid = (Grid){0};
}

const char *grid_cell(const GridRow *row, int column)
{
    return column >= 0 && (size_t)column < row->count ? row->cells[column] : "";
}
