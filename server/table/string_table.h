/* A game's string table: that of Yarn Spinner, Ink's localisers, Unity, Unreal or Godot, or any spreadsheet's. */
#ifndef GESTUS_SERVER_TABLE_STRING_TABLE_H
#define GESTUS_SERVER_TABLE_STRING_TABLE_H

#include "bml/base/base.h"

enum { MOST_TABLE_BYTES = 32 << 20, MOST_TABLE_TEXT_BYTES = 16 << 10 };

#define YARN_PREFIX "line:" /* of its ids */

/* The headings that the user has named. Each may be NULL. */
typedef struct {
    const char *id, *text, *speaker;
} TableHeadings;

/* Its strings are "" where the table has nothing. */
typedef struct {
    int line;
    const char *id, *text, *speaker, *language;
    const char *fault; /* why this row cannot be used, or NULL */
} TableRow;

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(TableRow) rows;
    bool is_yarn, has_speaker_column;
    const char *chosen_language; /* the text's heading, if it was merely the first of several languages; or NULL */
} StringTable;

bool string_table_read(StringTable *table, const char *bytes, size_t length, const TableHeadings *headings,
                       Problem *problem);
void string_table_free(StringTable *table);

#endif
