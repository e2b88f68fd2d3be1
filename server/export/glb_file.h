/* The GLB container. */
#ifndef GESTUS_SERVER_EXPORT_GLB_FILE_H
#define GESTUS_SERVER_EXPORT_GLB_FILE_H

#include "bml/base/base.h"

#include <stdio.h>

enum { GLB_HEADER_BYTES = 12, GLB_CHUNK_HEADER_BYTES = 8, GLB_VERTEX_BUFFER = 34962 };

/* Chunks and views start on a multiple of four bytes. */
static inline size_t glb_padded(size_t length)
{
    return (length + 3) & ~(size_t)3;
}

void glb_put_floats(Text *binary, const float *values, size_t count);

/* The lengths are those of the padded chunks. */
void glb_write_header(FILE *file, size_t json_length, size_t binary_length);
void glb_write_binary_header(FILE *file, size_t binary_length);

/* The whole file. `binary` is padded already. */
void glb_write(FILE *file, const char *json, const Text *binary);

/* For a text that holds the items of a JSON array: puts the comma before the next. */
Text *json_next_item(Text *list);

#endif
