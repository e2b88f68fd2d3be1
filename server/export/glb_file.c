#include "server/export/glb_file.h"

#include "bml/assets/clip/gltf.h"
#include "server/system/system.h"

#include <string.h>

enum { VERTEX_BUFFER = 34962 };

static const float PLACEHOLDER_SIDE = 0.001F;

static void store_word(uint8_t *bytes, size_t word)
{
    for (int i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(word >> 8 * i);
}

static void write_word(FILE *file, size_t word)
{
    uint8_t bytes[4];
    store_word(bytes, word);
    fwrite(bytes, 1, sizeof bytes, file);
}

void glb_write_header(FILE *file, size_t json_length, size_t binary_length)
{
    fputs("glTF", file);
    write_word(file, 2);
    write_word(file, GLB_HEADER_BYTES + 2 * GLB_CHUNK_HEADER_BYTES + json_length + binary_length);
    write_word(file, json_length);
    fputs("JSON", file);
}

void glb_write_binary_header(FILE *file, size_t binary_length)
{
    write_word(file, binary_length);
    fwrite("BIN", 1, 4, file);
}

Text *json_next_item(Text *list)
{
    text_put(list, list->length > 0 ? "," : "");
    return list;
}

void glb_put_floats(GlbWriter *writer, const float *values, size_t count)
{
    size_t start = writer->binary.length;
    text_append(&writer->binary, values, count * sizeof *values);
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        store_word((uint8_t *)writer->binary.bytes + start + i * sizeof bits, bits);
    }
}

/* Times and positions need their bounds: the least is 0, and the most is `most`. Others have none. */
static int end_accessor(GlbWriter *writer, int component, size_t width, const float *most)
{
    static const char *const TYPES[] = {[1] = "SCALAR", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    size_t item_bytes = width * (component == GLTF_FLOAT ? sizeof(float) : 1);
    Text *out = json_next_item(&writer->accessors);
    text_printf(out, "{\"bufferView\":%d,\"byteOffset\":%zu,\"componentType\":%d,\"count\":%zu,\"type\":\"%s\"",
                writer->view_count, writer->accessor_start - writer->view_start, component,
                (writer->binary.length - writer->accessor_start) / item_bytes, TYPES[width]);
    if (most != NULL && width == 1)
        text_printf(out, ",\"min\":[0],\"max\":[%.17g]", most[0]);
    if (most != NULL && width == 3)
        text_printf(out, ",\"min\":[0,0,0],\"max\":[%.17g,%.17g,%.17g]", most[0], most[1], most[2]);
    text_put(out, "}");
    writer->accessor_start = writer->binary.length;
    return writer->accessor_count++;
}

int glb_end_accessor(GlbWriter *writer, size_t width)
{
    return end_accessor(writer, GLTF_FLOAT, width, NULL);
}

/* `vertex_bytes` is 0 unless it holds a vertex attribute. */
static void end_view(GlbWriter *writer, size_t vertex_bytes)
{
    text_printf(json_next_item(&writer->views), "{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu",
                writer->view_start, writer->binary.length - writer->view_start);
    if (vertex_bytes > 0)
        text_printf(&writer->views, ",\"byteStride\":%zu,\"target\":%d", vertex_bytes, VERTEX_BUFFER);
    text_put(&writer->views, "}");
    writer->view_start = writer->binary.length;
    writer->view_count++;
}

void glb_end_view(GlbWriter *writer)
{
    if (writer->binary.length > writer->view_start)
        end_view(writer, 0);
}

int glb_add_times(GlbWriter *writer, size_t count, size_t step)
{
    float time = 0;
    for (size_t i = 0; i < count; i++) {
        time = (float)((double)(i * step) / writer->motion->fps);
        glb_put_floats(writer, &time, 1);
    }
    return end_accessor(writer, GLTF_FLOAT, 1, &time);
}

void glb_end_channel(GlbWriter *writer, int times, int node, const char *path, size_t width)
{
    text_printf(json_next_item(&writer->samplers), "{\"input\":%d,\"output\":%d}", times,
                glb_end_accessor(writer, width));
    text_printf(json_next_item(&writer->channels), "{\"sampler\":%d,\"target\":{\"node\":%d,\"path\":\"%s\"}}",
                writer->channel_count++, node, path);
}

/* Of the three corners that were put last. */
static int end_attribute(GlbWriter *writer, int component, size_t width, const float *most)
{
    int accessor = end_accessor(writer, component, width, most);
    end_view(writer, (writer->binary.length - writer->view_start) / 3);
    return accessor;
}

GlbPlaceholder glb_add_placeholder(GlbWriter *writer, bool skinned)
{
    const float side = PLACEHOLDER_SIDE, most[] = {side, side, 0};
    GlbPlaceholder placeholder = {0};
    glb_end_view(writer);
    glb_put_floats(writer, (const float[]){0, 0, 0, side, 0, 0, 0, side, 0}, 9);
    placeholder.corners = end_attribute(writer, GLTF_FLOAT, 3, most);
    glb_put_floats(writer, (const float[]){side, side, 0, 0, 0, 0, 0, 0, 0}, 9);
    placeholder.morph = end_attribute(writer, GLTF_FLOAT, 3, most);
    if (skinned) {
        text_append(&writer->binary, (const uint8_t[12]){0}, 12);
        placeholder.joints = end_attribute(writer, GLTF_UNSIGNED_BYTE, 4, NULL);
        glb_put_floats(writer, (const float[]){1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}, 12);
        placeholder.weights = end_attribute(writer, GLTF_FLOAT, 4, NULL);
    }
    return placeholder;
}

void glb_write(GlbWriter *writer, const char *members, const char *avatar_id, FILE *file)
{
    const MotionTrack *motion = writer->motion;
    Text json = {0};
    glb_end_view(writer);
    text_put(&json, "{\"asset\":{\"version\":\"2.0\",\"generator\":\"Gestus " GESTUS_VERSION "\"");
    if (avatar_id != NULL)
        text_printf(&json, ",\"extras\":{\"avatar\":\"%s\"}", avatar_id);
    text_put(&json, "},\"animations\":[{\"name\":");
    text_json_string(&json, motion->title != NULL ? motion->title : motion->character);
    text_printf(&json, ",\"samplers\":[%s],\"channels\":[%s]}],", text_string(&writer->samplers),
                text_string(&writer->channels));
    text_printf(&json, "\"accessors\":[%s],\"bufferViews\":[%s],", writer->accessors.bytes, writer->views.bytes);
    text_printf(&json, "\"buffers\":[{\"byteLength\":%zu}],%s}", writer->binary.length, members);
    glb_write_header(file, glb_padded(json.length), writer->binary.length);
    fprintf(file, "%s%*s", json.bytes, (int)(glb_padded(json.length) - json.length), "");
    glb_write_binary_header(file, writer->binary.length);
    fwrite(writer->binary.bytes, 1, writer->binary.length, file);
    text_free(&json);
}

void glb_writer_free(GlbWriter *writer)
{
    Text *texts[] = {&writer->binary, &writer->views, &writer->accessors, &writer->samplers, &writer->channels};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_free(texts[i]);
}
