/* A glTF file's document, and the numbers that its accessors hold. */
#ifndef GESTUS_ASSETS_CLIP_GLTF_H
#define GESTUS_ASSETS_CLIP_GLTF_H

#include "bml/assets/clip/take.h"

enum { GLTF_BYTE = 5120, GLTF_UNSIGNED_BYTE, GLTF_SHORT, GLTF_UNSIGNED_SHORT, GLTF_UNSIGNED_INT = 5125, GLTF_FLOAT };

/* Bytes, of all that is read of one file's compressed parts. */
enum { GLTF_MOST_DECODED = 256 << 20 };

/* A top-level array, whose items others refer to by index. */
typedef struct {
    JsonAt at;
    const cJSON **items;
    int count;
} GltfTable;

typedef struct {
    const float *values;
    size_t count; /* of floats */
    int width;
} GltfNumbers;

/* It points into itself, so it must not move. */
typedef struct {
    Arena *arena;
    const ClipImport *import;
    cJSON *document;
    JsonAt root;
    ClipBytes binary; /* a GLB's own buffer */
    GltfTable nodes, meshes, accessors, views, buffers;
    ClipBytes *loaded_buffers, *loaded_views;
    GltfNumbers *loaded_accessors;
    size_t numbers_loaded, bytes_decoded;
    bool reads_meshes; /* whose integers are whole numbers unless their accessor says otherwise */
} Gltf;

/* Finds the JSON and the binary chunk of a GLB. */
bool gltf_split(ClipBytes file, ClipBytes *json, ClipBytes *binary, Problem *problem);

/* `import` finds its other files, or is NULL. Delete `document` afterwards, even if it fails. */
bool gltf_open(Gltf *gltf, ClipBytes file, const ClipImport *import, Arena *arena, Problem *problem);
void gltf_table_read(Gltf *gltf, GltfTable *table, const JsonAt *owner, const char *key);
JsonAt gltf_item(const GltfTable *table, int index);

/* The index into `table` that `at` must have under `key`; -1, with the problem set, if it has none. */
int gltf_index(const JsonAt *at, const char *key, const GltfTable *table);

/* The item that `object` refers to under `key`; NULL, with no problem set, if there is none. */
const cJSON *gltf_find(const cJSON *object, const char *key, const GltfTable *table);

/* Of the accessor that `key` refers to, whose items must be `width` numbers each. */
bool gltf_numbers(Gltf *gltf, const JsonAt *at, const char *key, int width, GltfNumbers *numbers);

/* The bytes of the bufferView that `at` refers to; decoded, if meshopt compressed them. */
bool gltf_view(Gltf *gltf, const JsonAt *at, ClipBytes *bytes);

/* Counts bytes towards GLTF_MOST_DECODED. */
static inline bool gltf_count_decoded(Gltf *gltf, const JsonAt *at, size_t length)
{
    if (length > GLTF_MOST_DECODED - gltf->bytes_decoded)
        return json_fail(at, "the file is past the limit of %d MiB when decoded", GLTF_MOST_DECODED >> 20);
    gltf->bytes_decoded += length;
    return true;
}

/* ---- gltf_meshopt.c ---- */

/* The meshopt extension of a buffer or a view, which may have no value. It refers to `extensions`, which is filled in.
 */
JsonAt gltf_meshopt_of(const JsonAt *owner, JsonAt *extensions);

/* Whether a buffer is only for readers without meshopt. */
bool gltf_is_fallback(const JsonAt *buffer);

/* `at` is a view's extension, and `stream` the bytes that it refers to. */
bool gltf_meshopt_decode(Gltf *gltf, const JsonAt *at, ClipBytes stream, ClipBytes *bytes);

/* ---- gltf_draco.c ---- */

/* Appends a mesh as floats: the counts of its points and triangles, three indices for each triangle, and then for each
 * attribute its id, its width and its values, which are not normalised. */
typedef bool DracoDecoder(ClipBytes stream, size_t most_bytes, Text *decoded, Problem *problem);

/* True if the primitive is compressed, and gltf_numbers now gives its indices, POSITION, JOINTS_0 and WEIGHTS_0. */
bool gltf_draco_unpack(Gltf *gltf, const JsonAt *primitive, DracoDecoder *decode);

/* ---- gltf_nodes.c ---- */

/* Fills `names` for a mesh's first `count` morph targets, with NULL for one that has none. False if the mesh lists no
 * names, so that they are those of the targets' accessors. */
bool gltf_morph_names(const Gltf *gltf, const cJSON *mesh, const char **names, int count);

/* Fills in the take's nodes, and gives each of the file's nodes its index there. NULL if the problem is set. */
int *gltf_read_nodes(const Gltf *gltf, Take *take);

#endif
