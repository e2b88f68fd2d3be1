#include "server/record/record.h"

#include "server/system/system.h"

#include <string.h>

static const size_t MOST_FILE_BYTES = (size_t)2 << 30;

static void add_input(InputScript *script, const char *file, int line, int64_t tick, const char *bytes, size_t length)
{
    char *copy = memcpy(arena_alloc(&script->arena, length + 1, 1), bytes, length);
    script_add(script, file, line, tick)->input = (RawInput){.bytes = copy, .length = length};
}

static bool is_json(const char *bytes, size_t length, const char *type)
{
    Problem ignored = {0};
    cJSON *value = json_parse(bytes, length, &ignored);
    const char *found = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(value, "type"));
    bool matches = value != NULL && (type == NULL || (found != NULL && strcmp(found, type) == 0));
    cJSON_Delete(value);
    return matches;
}

static void add_commands(InputScript *script, const char *file, int64_t tick, const char *at, const char *end)
{
    for (int line = 1; at < end; line++) {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        line_end = line_end != NULL ? line_end : end;
        if (at + strspn(at, " \t\r") < line_end)
            add_input(script, file, line, tick, at, (size_t)(line_end - at));
        at = line_end + 1;
    }
}

static bool add_contents(InputScript *script, const char *file, const Text *text, int64_t tick, const char *scene,
                         Problem *problem)
{
    const char *start = text->bytes + utf8_bom_length(text->bytes, text->length), *end = text->bytes + text->length;
    size_t first_line = strcspn(start, "\n");
    /* In UTF-16 a NUL follows the brace, and such a file is refused once, not line by line. */
    const char *first = start + strspn(start, " \t\r\n");
    bool has_commands = first[0] == '{' && first[1] != '\0';
    bool is_recording = has_commands && is_json(start, first_line, "recording");
    if (!is_recording && start + first_line == end && string_starts_with(start, RECORDING_START))
        return problem_set(problem, 1, "the recording is cut off in its first line, so it holds nothing");
    if (script->recording.epoch != NULL || (is_recording && (script->entries.count > 0 || tick > 0)))
        return problem_set(problem, 0, "a recording plays by itself, from its start, with no other input");
    if (is_recording)
        return recording_read(script, file, text, scene, problem);

    if (!has_commands)
        add_input(script, file, 0, tick, text->bytes, text->length);
    else if (is_json(start, (size_t)(end - start), NULL)) /* One command may be spread over several lines. */
        add_input(script, file, 1, tick, start, (size_t)(end - start));
    else
        add_commands(script, file, tick, start, end);
    return true;
}

bool script_add_file(InputScript *script, const char *path, int64_t tick, const char *scene, Problem *problem)
{
    const char *file = arena_string(&script->arena, strcmp(path, "-") == 0 ? "<stdin>" : path);
    Text text = {0};
    bool added =
        file_read(path, MOST_FILE_BYTES, &text, problem) && add_contents(script, file, &text, tick, scene, problem);
    text_free(&text);
    return added;
}
