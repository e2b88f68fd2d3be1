/* Private: a spreadsheet's text file as rows of cells. */
#ifndef GESTUS_SERVER_TABLE_GRID_H
#define GESTUS_SERVER_TABLE_GRID_H

#include "bml/base/base.h"

enum { GRID_MOST_ROWS = 200000, GRID_MOST_COLUMNS = 1024, GRID_MOST_CELLS = 4000000 };

typedef struct {
    int line; /* on which it starts */
    const char *const *cells;
    size_t count; /* up to the last cell that holds anything; never 0 */
} GridRow;

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(GridRow) rows;
} Grid;

typedef struct {
    char separator;
    bool quotes; /* a cell may be in quotation marks */
} CsvDialect;

/* Appends UTF-8, or UTF-16 with a byte order mark, as UTF-8 with none. */
bool grid_decode(const char *bytes, size_t length, Text *text, Problem *problem);

/* If it fails, the grid has the rows before the fault. */
bool grid_parse(Grid *grid, const Text *text, CsvDialect dialect, Problem *problem);
void grid_free(Grid *grid);

/* A copy without the spaces round it, no-break spaces included. */
const char *grid_trimmed(Arena *arena, const char *text, size_t length);

/* "" for a column that the row lacks, or a negative one. */
const char *grid_cell(const GridRow *row, int column);

#endif
