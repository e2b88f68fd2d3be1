#include "server/export/glb_file.h"

#include <string.h>

static void store_word(uint8_t *bytes, size_t word)
{
    for (int i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(word >> 8 * i);
}

void glb_put_floats(Text *binary, const float *values, size_t count)
{
    size_t start = binary->length;
    text_append(binary, values, count * sizeof *values);
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        store_word((uint8_t *)binary->bytes + start + i * sizeof bits, bits);
    }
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

void glb_write(FILE *file, const char *json, const Text *binary)
{
    size_t length = strlen(json);
    glb_write_header(file, glb_padded(length), binary->length);
    fprintf(file, "%s%*s", json, (int)(glb_padded(length) - length), "");
    glb_write_binary_header(file, binary->length);
    fwrite(binary->bytes, 1, binary->length, file);
}

Text *json_next_item(Text *list)
{
    text_put(list, list->length > 0 ? "," : "");
    return list;
}
