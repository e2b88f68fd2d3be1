/* The GLB container, buffers and accessors. */
#include "bml/assets/clip/gltf.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { GLB_HEADER = 12, CHUNK_HEADER = 8, MOST_ITEMS = 1000000, MOST_MEMBERS = 128, MOST_NUMBERS = 32 << 20 };

static uint32_t little_endian(const char *bytes, size_t size)
{
    uint32_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint32_t)(unsigned char)bytes[i] << 8 * i;
    return value;
}

static bool is_glb(ClipBytes file)
{
    return file.length >= 4 && memcmp(file.bytes, "glTF", 4) == 0;
}

bool gltf_recognises(ClipBytes file)
{
    size_t at = 0;
    while (at < file.length && isspace((unsigned char)file.bytes[at]))
        at++;
    return is_glb(file) || (at < file.length && file.bytes[at] == '{');
}

bool gltf_split(ClipBytes file, ClipBytes *json, ClipBytes *binary, Problem *problem)
{
    if (file.length < GLB_HEADER)
        return problem_set(problem, 0, "the file ends in its GLB header");
    size_t version = little_endian(file.bytes + 4, 4), total = little_endian(file.bytes + 8, 4);
    if (version != 2)
        return problem_set(problem, 0, "this is GLB version %zu, and only version 2 is read", version);
    if (total > file.length)
        return problem_set(problem, 0, "the file is cut short: it has %zu of its %zu bytes", file.length, total);
    for (size_t at = GLB_HEADER; at + CHUNK_HEADER <= total;) {
        ClipBytes chunk = {file.bytes + at + CHUNK_HEADER, little_endian(file.bytes + at, 4)};
        if (chunk.length > total - at - CHUNK_HEADER)
            return problem_set(problem, 0, "the chunk at byte %zu runs past the end of the file", at);
        if (memcmp(file.bytes + at + 4, "JSON", 4) == 0)
            *json = chunk;
        else if (memcmp(file.bytes + at + 4, "BIN", 4) == 0)
            *binary = chunk;
        at += CHUNK_HEADER + chunk.length;
    }
    while (json->length > 0 && json->bytes[json->length - 1] == '\0')
        json->length--; /* Some writers pad with zeros. */
    return json->length > 0 || problem_set(problem, 0, "the GLB has no JSON chunk");
}

void gltf_table_read(Gltf *gltf, GltfTable *table, const JsonAt *owner, const char *key)
{
    *table = (GltfTable){.at = json_child(owner, key)};
    if (!json_array(&table->at, 0, MOST_ITEMS))
        return;
    table->items = arena_alloc(gltf->arena, (size_t)cJSON_GetArraySize(table->at.value), sizeof *table->items);
    JSON_EACH (item, &table->at)
        if (json_object(&item, NULL))
            table->items[table->count++] = item.value;
}

/* Finding a member takes a search, and one object may be used many times over. What exporters add has no limit. */
static void check_members(const JsonAt *at)
{
    if (cJSON_IsObject(at->value) && cJSON_GetArraySize(at->value) > MOST_MEMBERS)
        json_fail(at, "an object is past the limit of %d members", MOST_MEMBERS);
    if (at->key != NULL && strcmp(at->key, "extensions") == 0)
        return;
    JSON_EACH (member, at)
        if (member.key == NULL || strcmp(member.key, "extras") != 0)
            check_members(&member);
}

bool gltf_open(Gltf *gltf, ClipBytes file, const ClipImport *import, Arena *arena, Problem *problem)
{
    *gltf = (Gltf){.arena = arena, .import = import};
    ClipBytes json = is_glb(file) ? (ClipBytes){0} : file;
    if (is_glb(file) && !gltf_split(file, &json, &gltf->binary, problem))
        return false;
    gltf->document = json_parse(json.bytes, json.length, problem);
    gltf->root = json_root(gltf->document, problem);
    JsonAt asset = json_child(&gltf->root, "asset");
    const char *version = "";
    if (json_string(&asset, "version", &version) && strncmp(version, "2.", 2) != 0)
        problem_set(problem, 0, "this is not glTF 2: asset.version is \"%.16s\"", version);
    check_members(&gltf->root);
    gltf_table_read(gltf, &gltf->nodes, &gltf->root, "nodes");
    gltf_table_read(gltf, &gltf->meshes, &gltf->root, "meshes");
    gltf_table_read(gltf, &gltf->accessors, &gltf->root, "accessors");
    gltf_table_read(gltf, &gltf->views, &gltf->root, "bufferViews");
    gltf_table_read(gltf, &gltf->buffers, &gltf->root, "buffers");
    gltf->loaded_buffers = arena_alloc(arena, (size_t)gltf->buffers.count, sizeof *gltf->loaded_buffers);
    gltf->loaded_views = arena_alloc(arena, (size_t)gltf->views.count, sizeof *gltf->loaded_views);
    gltf->loaded_accessors = arena_alloc(arena, (size_t)gltf->accessors.count, sizeof *gltf->loaded_accessors);
    return !problem->found;
}

JsonAt gltf_item(const GltfTable *table, int index)
{
    return (JsonAt){index >= 0 ? table->items[index] : NULL, &table->at, NULL, table->at.problem, NULL};
}

int gltf_index(const JsonAt *at, const char *key, const GltfTable *table)
{
    int index = -1;
    JsonAt place = json_child(at, key);
    if (!json_require(at, key) || !json_int(at, key, 0, INT32_MAX, &index))
        return -1;
    if (index < table->count)
        return index;
    json_fail(&place, "there is no %s[%d]", table->at.key, index);
    return -1;
}

const cJSON *gltf_find(const cJSON *object, const char *key, const GltfTable *table)
{
    const cJSON *index = json_member(object, key);
    bool exists = cJSON_IsNumber(index) && index->valueint >= 0 && index->valueint < table->count;
    return exists ? table->items[index->valueint] : NULL;
}

static const char *path_of_uri(Arena *arena, const char *uri)
{
    char *path = arena_string(arena, uri), *out = path;
    for (; *uri != '\0'; uri++) {
        bool escaped = *uri == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]);
        *out++ = escaped ? (char)strtol((const char[]){uri[1], uri[2], '\0'}, NULL, 16) : *uri;
        uri += escaped ? 2 : 0;
    }
    *out = '\0';
    return path;
}

const char *const *clip_buffer_paths(ClipBytes file, Arena *arena)
{
    Problem ignored = {0}; /* The import will tell. */
    Gltf gltf = {0};
    int count = gltf_recognises(file) && gltf_open(&gltf, file, NULL, arena, &ignored) ? gltf.buffers.count : 0;
    const char **paths = arena_alloc(arena, (size_t)count + 1, sizeof *paths), **next = paths;
    for (int i = 0; i < count; i++) {
        JsonAt buffer = gltf_item(&gltf.buffers, i);
        const char *uri = NULL;
        if (json_string(&buffer, "uri", &uri) && uri != NULL && !string_starts_with(uri, "data:") &&
            !gltf_is_fallback(&buffer))
            *next++ = path_of_uri(arena, uri);
    }
    cJSON_Delete(gltf.document);
    return paths;
}

static bool load_buffer(Gltf *gltf, int index)
{
    ClipBytes *bytes = &gltf->loaded_buffers[index];
    JsonAt buffer = gltf_item(&gltf->buffers, index);
    const char *uri = NULL;
    if (bytes->bytes != NULL || !json_string(&buffer, "uri", &uri))
        return bytes->bytes != NULL;
    if (uri == NULL) {
        *bytes = gltf->binary;
        return bytes->bytes != NULL || json_fail(&buffer, "it has no uri, and the file has no binary chunk");
    }
    if (string_starts_with(uri, "data:")) {
        const char *marker = strstr(uri, ";base64,");
        return (marker != NULL && clip_base64_decode(gltf->arena, marker + strlen(";base64,"), bytes)) ||
               json_fail(&buffer, "its data URI is not base64");
    }
    const ClipImport *import = gltf->import;
    if (import == NULL || import->find_buffer == NULL)
        return json_fail(&buffer, "it is in another file, \"%.128s\"", uri);
    return import->find_buffer(import->context, path_of_uri(gltf->arena, uri), bytes, buffer.problem);
}

/* `at` has the buffer, the byteOffset and the byteLength. */
static bool slice_buffer(Gltf *gltf, const JsonAt *at, ClipBytes *bytes)
{
    int buffer = gltf_index(at, "buffer", &gltf->buffers), offset = 0, length = 0;
    json_int(at, "byteOffset", 0, INT32_MAX, &offset);
    json_require(at, "byteLength");
    if (!json_int(at, "byteLength", 1, INT32_MAX, &length) || !load_buffer(gltf, buffer))
        return false;
    ClipBytes whole = gltf->loaded_buffers[buffer];
    if ((size_t)offset + (size_t)length > whole.length)
        return json_fail(at, "it runs past the end of its buffer, which has %zu bytes", whole.length);
    *bytes = (ClipBytes){whole.bytes + offset, (size_t)length};
    return true;
}

bool gltf_view(Gltf *gltf, const JsonAt *at, ClipBytes *bytes)
{
    int index = gltf_index(at, "bufferView", &gltf->views);
    if (index < 0)
        return false;
    JsonAt view = gltf_item(&gltf->views, index), extensions, meshopt = gltf_meshopt_of(&view, &extensions);
    ClipBytes *loaded = &gltf->loaded_views[index], stream = {0};
    if (loaded->bytes == NULL && meshopt.value == NULL)
        slice_buffer(gltf, &view, loaded);
    else if (loaded->bytes == NULL && slice_buffer(gltf, &meshopt, &stream))
        gltf_meshopt_decode(gltf, &meshopt, stream, loaded);
    *bytes = *loaded;
    return loaded->bytes != NULL;
}

/* Items in a buffer. */
typedef struct {
    const char *bytes;
    size_t stride, component_size;
    int type;
    bool is_whole;
} Span;

static bool read_type(const JsonAt *at, Span *span)
{
    if (!json_require(at, "componentType") || !json_int(at, "componentType", GLTF_BYTE, GLTF_FLOAT, &span->type))
        return false;
    span->component_size = span->type >= GLTF_UNSIGNED_INT ? 4 : span->type >= GLTF_SHORT ? 2 : 1;
    return true;
}

/* `at` has the bufferView and the byteOffset. */
static bool locate(Gltf *gltf, const JsonAt *at, size_t count, int width, Span *span)
{
    JsonAt view = gltf_item(&gltf->views, gltf_index(at, "bufferView", &gltf->views));
    size_t item_size = span->component_size * (size_t)width;
    int offset = 0, stride = (int)item_size;
    ClipBytes bytes = {0};
    json_int(at, "byteOffset", 0, INT32_MAX, &offset);
    if (cJSON_GetNumberValue(json_child(&view, "byteStride").value) != 0) /* In glTF 1, that meant packed. */
        json_int(&view, "byteStride", (int)item_size, 252, &stride);
    if (!gltf_view(gltf, at, &bytes))
        return false;
    if ((size_t)offset + (count - 1) * (size_t)stride + item_size > bytes.length)
        return json_fail(at, "it runs past the end of its bufferView");
    span->bytes = bytes.bytes + offset;
    span->stride = (size_t)stride;
    return true;
}

static uint32_t bits_at(const Span *span, size_t item, int component)
{
    return little_endian(span->bytes + item * span->stride + (size_t)component * span->component_size,
                         span->component_size);
}

/* Integers in an animation are always normalised. */
static float number_of(int type, uint32_t bits)
{
    float value;
    switch (type) {
    case GLTF_BYTE:
        return fmaxf((float)(int8_t)bits / INT8_MAX, -1);
    case GLTF_UNSIGNED_BYTE:
        return (float)bits / UINT8_MAX;
    case GLTF_SHORT:
        return fmaxf((float)(int16_t)bits / INT16_MAX, -1);
    case GLTF_UNSIGNED_SHORT:
        return (float)bits / UINT16_MAX;
    case GLTF_FLOAT:
        memcpy(&value, &bits, sizeof value);
        return value;
    default:
        return NAN;
    }
}

static float whole_number_of(int type, uint32_t bits)
{
    return type == GLTF_BYTE ? (float)(int8_t)bits : type == GLTF_SHORT ? (float)(int16_t)bits : (float)bits;
}

static bool copy_item(const JsonAt *at, const Span *span, size_t item, int width, float *out)
{
    for (int i = 0; i < width; i++) {
        uint32_t bits = bits_at(span, item, i);
        out[i] = span->is_whole ? whole_number_of(span->type, bits) : number_of(span->type, bits);
        if (!(fabsf(out[i]) <= LARGEST_VALUE))
            return json_fail(at, "item %zu is not a number, or is too large", item);
    }
    return true;
}

static bool apply_sparse(Gltf *gltf, const JsonAt *accessor, Span span, int count, int width, float *out)
{
    JsonAt sparse = json_child(accessor, "sparse");
    JsonAt indices = json_child(&sparse, "indices"), values = json_child(&sparse, "values");
    Span places = {0};
    int changed = 1;
    if (sparse.value == NULL)
        return true;
    if (!json_require(&sparse, "count") || !json_int(&sparse, "count", 1, count, &changed) ||
        !read_type(&indices, &places) || !locate(gltf, &indices, (size_t)changed, 1, &places) ||
        !locate(gltf, &values, (size_t)changed, width, &span))
        return false;
    for (size_t i = 0; i < (size_t)changed; i++) {
        size_t item = bits_at(&places, i, 0);
        if (item >= (size_t)count)
            return json_fail(&indices, "index %zu is past the accessor's end", item);
        if (!copy_item(&values, &span, i, width, &out[item * (size_t)width]))
            return false;
    }
    return true;
}

static bool load_accessor(Gltf *gltf, const JsonAt *accessor, int width, GltfNumbers *numbers)
{
    static const char *const TYPES[] = {NULL, "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    const char *type = "";
    Span span = {0};
    int count = 1;
    if (!json_require(accessor, "count") || !json_int(accessor, "count", 1, MOST_NUMBERS, &count) ||
        !json_string(accessor, "type", &type) || !read_type(accessor, &span))
        return false;
    if (strcmp(type, TYPES[width]) != 0)
        return json_fail(accessor, "expected the type %s", TYPES[width]);
    span.is_whole =
        gltf->reads_meshes && span.type != GLTF_FLOAT && !cJSON_IsTrue(json_child(accessor, "normalized").value);
    gltf->numbers_loaded += (size_t)count * (size_t)width;
    if (gltf->numbers_loaded > MOST_NUMBERS)
        return json_fail(accessor, "the %s past the limit of %d numbers",
                         gltf->reads_meshes ? "meshes are" : "animation is", MOST_NUMBERS);
    bool stored = json_child(accessor, "bufferView").value != NULL;
    if (stored && !locate(gltf, accessor, (size_t)count, width, &span))
        return false;
    float *values = arena_alloc(gltf->arena, (size_t)count * (size_t)width, sizeof *values);
    for (size_t item = 0; stored && item < (size_t)count; item++)
        if (!copy_item(accessor, &span, item, width, &values[item * (size_t)width]))
            return false;
    *numbers = (GltfNumbers){values, (size_t)count * (size_t)width, width};
    return apply_sparse(gltf, accessor, span, count, width, values);
}

bool gltf_numbers(Gltf *gltf, const JsonAt *at, const char *key, int width, GltfNumbers *numbers)
{
    int index = gltf_index(at, key, &gltf->accessors);
    if (index < 0)
        return false;
    JsonAt accessor = gltf_item(&gltf->accessors, index);
    if (gltf->loaded_accessors[index].width != width &&
        !load_accessor(gltf, &accessor, width, &gltf->loaded_accessors[index]))
        return false;
    *numbers = gltf->loaded_accessors[index];
    return true;
}
