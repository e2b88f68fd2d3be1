/* An avatar, which then performs. The input is a GLB; or its JSON, a NUL and its buffer, in which case the JSON's
 * member "map" is the avatar's map. */
#include "tests/fuzz/trial.h"

#include "bml/assets/avatar/avatar.h"

static void put_word(Text *out, size_t value)
{
    text_append(out, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

static void put_chunk(Text *out, const char *type, ClipBytes bytes, const char *padding)
{
    put_word(out, bytes.length + (-bytes.length & 3));
    text_append(out, type, 4);
    text_append(out, bytes.bytes, bytes.length);
    text_append(out, padding, -bytes.length & 3);
}

static void pack(Text *glb, ClipBytes json, ClipBytes buffer)
{
    Text chunks = {0};
    put_chunk(&chunks, "JSON", json, "   ");
    put_chunk(&chunks, "BIN", buffer, "\0\0");
    text_put(glb, "glTF");
    put_word(glb, 2);
    put_word(glb, 12 + chunks.length);
    text_append(glb, chunks.bytes, chunks.length);
    text_free(&chunks);
}

static void wear(const cJSON *description)
{
    char *json = cJSON_PrintUnformatted(description);
    Text command = {0};
    text_printf(&command, "{\"type\":\"set\",\"config\":{\"avatar\":%s}}", json);
    trial_perform(trial_defaults(), command.bytes);
    text_free(&command);
    cJSON_free(json);
}

/* Draco runs in a process of its own. What we must survive is anything that it might write. */
static bool pass_through(ClipBytes stream, size_t most_bytes, Text *decoded, Problem *problem)
{
    text_append(decoded, stream.bytes, stream.length);
    return stream.length <= most_bytes || problem_set(problem, 0, "it is too long");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ClipBytes file = {(const char *)data, size}, buffer = trial_split_buffer(&file);
    Text glb = {0};
    cJSON *document = NULL;
    if (buffer.bytes != NULL) {
        document = json_parse(file.bytes, file.length, &(Problem){0});
        pack(&glb, file, buffer);
        file = (ClipBytes){glb.bytes, glb.length};
    }
    char id[AVATAR_ID_LENGTH + 1] = {0};
    Problem problem = {0};
    JsonAt map = json_root(cJSON_GetObjectItemCaseSensitive(document, "map"), &problem);
    cJSON *description =
        avatar_describe(&(AvatarSource){file, memset(id, 'a', AVATAR_ID_LENGTH), "doll", &map, pass_through});
    if (description != NULL)
        wear(description);
    else
        trial_check_refusal(&problem);
    cJSON_Delete(description);
    cJSON_Delete(document);
    text_free(&glb);
    return 0;
}
