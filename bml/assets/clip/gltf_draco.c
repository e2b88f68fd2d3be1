/* Primitives that Draco compressed. The host decodes them; this gives the result to their accessors. */
#include "bml/assets/clip/gltf.h"

/* What is left to read of a decoded mesh. */
typedef struct {
    const float *next;
    size_t left;
} Cursor;

/* NULL if there are not so many. */
static const float *take_numbers(Cursor *cursor, double count)
{
    if (!(count >= 0 && count <= (double)cursor->left))
        return NULL;
    const float *numbers = cursor->next;
    cursor->next += (size_t)count;
    cursor->left -= (size_t)count;
    return numbers;
}

/* What an accessor's whole numbers are divided by. */
static float unit_of(const cJSON *accessor)
{
    static const float LARGEST[] = {INT8_MAX, UINT8_MAX, INT16_MAX, UINT16_MAX};
    const cJSON *type = json_member(accessor, "componentType");
    bool is_small = cJSON_IsNumber(type) && type->valueint >= GLTF_BYTE && type->valueint <= GLTF_UNSIGNED_SHORT;
    return is_small && cJSON_IsTrue(json_member(accessor, "normalized")) ? LARGEST[type->valueint - GLTF_BYTE] : 1;
}

static bool fill_accessor(Gltf *gltf, const JsonAt *owner, const char *key, GltfNumbers numbers)
{
    int index = gltf_index(owner, key, &gltf->accessors);
    if (index < 0)
        return false;
    float unit = unit_of(gltf->accessors.items[index]);
    float *values = arena_alloc(gltf->arena, numbers.count, sizeof *values);
    for (size_t i = 0; i < numbers.count; i++) {
        values[i] = numbers.values[i] / unit;
        if (!(fabsf(values[i]) <= LARGEST_VALUE))
            return json_fail(owner, "an item of its %s is not a number, or is too large", key);
    }
    gltf->loaded_accessors[index] = (GltfNumbers){values, numbers.count, numbers.width};
    return true;
}

/* `cursor` is at the mesh's first attribute. One that the extension does not list is stored as usual. */
static bool fill_attribute(Gltf *gltf, const JsonAt *primitive, const JsonAt *ids, const char *name, int width,
                           Cursor cursor, size_t points)
{
    JsonAt attributes = json_child(primitive, "attributes");
    int id = -1;
    if (!json_int(ids, name, 0, INT32_MAX, &id) || id < 0)
        return !ids->problem->found;
    for (const float *head; (head = take_numbers(&cursor, 2)) != NULL;) {
        const float *values = take_numbers(&cursor, (double)points * head[1]);
        if (values != NULL && head[0] == (float)id && head[1] == (float)width)
            return fill_accessor(gltf, &attributes, name, (GltfNumbers){values, points * (size_t)width, width});
    }
    return json_fail(ids, "its mesh has no attribute %d with the %d numbers of %s", id, width, name);
}

static bool fill_accessors(Gltf *gltf, const JsonAt *primitive, const JsonAt *at, Cursor cursor)
{
    JsonAt ids = json_child(at, "attributes");
    const float *counts = take_numbers(&cursor, 2);
    const float *corners = counts != NULL && counts[1] >= 1 ? take_numbers(&cursor, 3.0 * counts[1]) : NULL;
    if (corners == NULL || !(counts[0] >= 1 && counts[0] <= (float)cursor.left))
        return json_fail(at, "its mesh is empty");
    size_t points = (size_t)counts[0];
    return (json_child(primitive, "indices").value == NULL ||
            fill_accessor(gltf, primitive, "indices", (GltfNumbers){corners, 3 * (size_t)counts[1], 1})) &&
           fill_attribute(gltf, primitive, &ids, "POSITION", 3, cursor, points) &&
           fill_attribute(gltf, primitive, &ids, "JOINTS_0", 4, cursor, points) &&
           fill_attribute(gltf, primitive, &ids, "WEIGHTS_0", 4, cursor, points);
}

bool gltf_draco_unpack(Gltf *gltf, const JsonAt *primitive, DracoDecoder *decode)
{
    JsonAt extensions = json_child(primitive, "extensions"), at = json_child(&extensions, "KHR_draco_mesh_compression");
    ClipBytes stream = {0};
    if (at.value == NULL || !gltf_view(gltf, &at, &stream) || !gltf_count_decoded(gltf, &at, stream.length))
        return false;
    Text decoded = {0};
    Problem problem = {0};
    if (decode == NULL || !decode(stream, GLTF_MOST_DECODED - gltf->bytes_decoded, &decoded, &problem))
        json_fail(&at, "it cannot be decoded: %s", decode != NULL ? problem.message : "there is no decoder");
    else if (gltf_count_decoded(gltf, &at, decoded.length))
        fill_accessors(gltf, primitive, &at, (Cursor){(void *)decoded.bytes, decoded.length / sizeof(float)});
    text_free(&decoded);
    return !at.problem->found;
}
