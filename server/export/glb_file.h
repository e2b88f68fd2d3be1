/* Writes GLB files: the container, and a document with one animation. */
#ifndef GESTUS_SERVER_EXPORT_GLB_FILE_H
#define GESTUS_SERVER_EXPORT_GLB_FILE_H

#include "server/export/motion_track.h"

enum { GLB_HEADER_BYTES = 12, GLB_CHUNK_HEADER_BYTES = 8 };

/* Chunks and views start on a multiple of four bytes. */
static inline size_t glb_padded(size_t length)
{
    return (length + 3) & ~(size_t)3;
}

/* The lengths are those of the padded chunks. */
void glb_write_header(FILE *file, size_t json_length, size_t binary_length);
void glb_write_binary_header(FILE *file, size_t binary_length);

/* For a text that holds the items of a JSON array: puts the comma before the next. */
Text *json_next_item(Text *list);

/* Set `motion`, and zero the rest. All texts but `binary` are the items of JSON arrays. */
typedef struct {
    const MotionTrack *motion;
    Text binary, views, accessors, samplers, channels;
    size_t view_start, accessor_start;
    int view_count, accessor_count, channel_count;
} GlbWriter;

void glb_put_floats(GlbWriter *writer, const float *values, size_t count);

/* Makes an accessor of the floats that were put since the last one, and returns its index. `width` is 1, 3, 4 or 16. */
int glb_end_accessor(GlbWriter *writer, size_t width);

/* Makes a bufferView of the accessors since the last one, if there are any. */
void glb_end_view(GlbWriter *writer);

/* The accessor of `count` times, `step` frames apart. */
int glb_add_times(GlbWriter *writer, size_t count, size_t step);

/* Its keys are the floats that were put since the last accessor. */
void glb_end_channel(GlbWriter *writer, int times, int node, const char *path, size_t width);

/* Accessors for a triangle of 1 mm that stands in for a mesh, since glTF animates weights only on one. */
typedef struct {
    int corners, morph;
    int joints, weights; /* if it is skinned: all on the first joint */
} GlbPlaceholder;

GlbPlaceholder glb_add_placeholder(GlbWriter *writer, bool skinned);

/* Writes the whole file. `members` are the document's others, without braces. `avatar_id` may be NULL. */
void glb_write(GlbWriter *writer, const char *members, const char *avatar_id, FILE *file);
void glb_writer_free(GlbWriter *writer);

#endif
