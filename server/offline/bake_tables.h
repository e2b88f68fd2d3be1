/* Private to `gestus bake`: the rows of string tables as sources, each with its speaker and its recording. */
#ifndef GESTUS_SERVER_OFFLINE_BAKE_TABLES_H
#define GESTUS_SERVER_OFFLINE_BAKE_TABLES_H

#include "server/offline/bake_sources.h"
#include "server/table/string_table.h"

typedef struct {
    TableHeadings headings;
    const char *audio; /* the folder of the recordings, or NULL */
    const char *out;
} TableOptions;

/* Adds a source for each line of `sources->tables`, and names on stderr what it cannot use. */
void bake_tables_read(BakeSources *sources, const TableOptions *options, const Config *config);

#endif
