/* Buffer views that meshoptimizer compressed. */
#include "bml/assets/clip/gltf.h"

#include <meshoptimizer.h>

enum { MODE_ATTRIBUTES, MODE_TRIANGLES, MODE_INDICES };
enum { FILTER_NONE, FILTER_OCTAHEDRAL, FILTER_QUATERNION, FILTER_EXPONENTIAL };

/* The first byte of attributes in the codec's version 1, which only the KHR extension allows. */
enum { VERSION_1_HEADER = 0xA1 };

typedef struct {
    int mode, filter, count, stride;
} Layout;

JsonAt gltf_meshopt_of(const JsonAt *owner, JsonAt *extensions)
{
    *extensions = json_child(owner, "extensions");
    JsonAt ratified = json_child(extensions, "KHR_meshopt_compression");
    return ratified.value != NULL ? ratified : json_child(extensions, "EXT_meshopt_compression");
}

bool gltf_is_fallback(const JsonAt *buffer)
{
    JsonAt extensions;
    return cJSON_IsTrue(json_member(gltf_meshopt_of(buffer, &extensions).value, "fallback"));
}

/* The library asserts these. */
static bool is_decodable(Layout layout)
{
    if (layout.mode != MODE_ATTRIBUTES)
        return (layout.stride == 2 || layout.stride == 4) && layout.filter == FILTER_NONE &&
               (layout.mode == MODE_INDICES || layout.count % 3 == 0);
    if (layout.filter == FILTER_OCTAHEDRAL)
        return layout.stride == 4 || layout.stride == 8;
    return layout.filter == FILTER_QUATERNION ? layout.stride == 8 : layout.stride % 4 == 0;
}

static bool read_layout(const JsonAt *at, Layout *layout)
{
    for (const char *const *key = NAMES("mode", "count", "byteStride"); *key != NULL; key++)
        json_require(at, *key);
    json_choice(at, "mode", NAMES("ATTRIBUTES", "TRIANGLES", "INDICES"), &layout->mode);
    json_choice(at, "filter", NAMES("NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL"), &layout->filter);
    json_int(at, "count", 1, INT32_MAX, &layout->count);
    return json_int(at, "byteStride", 2, 256, &layout->stride) &&
           (is_decodable(*layout) || json_fail(at, "its byteStride, count, mode and filter do not go together"));
}

static bool decode(Layout layout, ClipBytes stream, void *out)
{
    static int (*const DECODERS[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    static void (*const FILTERS[])(void *, size_t, size_t) = {NULL, meshopt_decodeFilterOct, meshopt_decodeFilterQuat,
                                                              meshopt_decodeFilterExp};
    size_t count = (size_t)layout.count, stride = (size_t)layout.stride;
    if (DECODERS[layout.mode](out, count, stride, (const unsigned char *)stream.bytes, stream.length) != 0)
        return false;
    if (layout.filter != FILTER_NONE)
        FILTERS[layout.filter](out, count, stride);
    return true;
}

bool gltf_meshopt_decode(Gltf *gltf, const JsonAt *at, ClipBytes stream, ClipBytes *bytes)
{
    Layout layout = {0};
    if (!read_layout(at, &layout))
        return false;
    size_t length = (size_t)layout.count * (size_t)layout.stride;
    if (!gltf_count_decoded(gltf, at, length))
        return false;
    char *decoded = arena_alloc(gltf->arena, length, 1);
    if (decode(layout, stream, decoded)) {
        *bytes = (ClipBytes){decoded, length};
        return true;
    }
    if (MESHOPTIMIZER_VERSION < 230 && (unsigned char)stream.bytes[0] == VERSION_1_HEADER)
        return json_fail(at, "its codec needs meshoptimizer 0.23, and this build has an older one; compress the file "
                             "with EXT_meshopt_compression, as gltfpack -cc does");
    return json_fail(at, "its compressed bytes are damaged");
}
