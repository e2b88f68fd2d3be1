/* A glTF file's document, and the numbers that its accessors hold. */
#ifndef GESTUS_CLIP_GLTF_H
#define GESTUS_CLIP_GLTF_H

#include "bml/clip/take.h"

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
    ClipBytes *loaded_buffers;
    GltfNumbers *loaded_accessors;
    size_t numbers_loaded;
    bool reads_meshes; /* whose integers are whole numbers unless their accessor says otherwise */
} Gltf;

/* Finds the JSON and the binary chunk of a GLB. */
bool gltf_split(ClipBytes file, ClipBytes *json, ClipBytes *binary, Problem *problem);

/* Delete `document` afterwards, even if it fails. */
bool gltf_open(Gltf *gltf, ClipBytes file, const ClipImport *import, Arena *arena, Problem *problem);
void gltf_table_read(Gltf *gltf, GltfTable *table, const JsonAt *owner, const char *key);
JsonAt gltf_item(const GltfTable *table, int index);

/* The index into `table` that `at` must have under `key`; -1, with the problem set, if it has none. */
int gltf_index(const JsonAt *at, const char *key, const GltfTable *table);

/* Of the accessor that `key` refers to, whose items must be `width` numbers each. */
bool gltf_numbers(Gltf *gltf, const JsonAt *at, const char *key, int width, GltfNumbers *numbers);

/* Fills in the take's nodes, and gives each of the file's nodes its index there. NULL if the problem is set. */
int *gltf_read_nodes(const Gltf *gltf, Take *take);

#endif
