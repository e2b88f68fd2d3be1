/* The checks that cJSON leaves to its caller. */
#include "bml/base/base.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_NESTING = 32 };

static bool fail_at(Problem *problem, const char *bytes, size_t offset, const char *cause)
{
    return problem_set_at(problem, bytes, offset, "invalid JSON ", cause);
}

static bool check_bytes(const char *bytes, size_t length, Problem *problem)
{
    bool in_string = false, escaped = false;
    int depth = 0;
    for (size_t i = 0, step; i < length; i += step) {
        uint32_t code;
        step = utf8_decode(bytes + i, length - i, &code);
        if (step == 0)
            return fail_at(problem, bytes, i, "the text is not UTF-8");
        if (code == 0 || (escaped && length - i >= 5 && memcmp(bytes + i, "u0000", 5) == 0))
            return fail_at(problem, bytes, i, "a NUL character is not allowed");
        if (escaped)
            escaped = false;
        else if (code == '"')
            in_string = !in_string;
        else if (in_string)
            escaped = code == '\\';
        else
            depth += (code == '{' || code == '[') - (code == '}' || code == ']');
        if (depth > DEEPEST_NESTING)
            return fail_at(problem, bytes, i, "nesting is past the limit of 32 levels");
    }
    return true;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool check_keys(const JsonAt *at)
{
    LIST(const char *) keys = {0};
    JSON_EACH (item, at) {
        if (item.key != NULL)
            LIST_ADD(keys) = item.key;
        check_keys(&item);
    }
    if (keys.count > 1)
        qsort(keys.items, keys.count, sizeof *keys.items, compare_strings);
    for (size_t i = 1; i < keys.count; i++)
        if (strcmp(keys.items[i - 1], keys.items[i]) == 0)
            json_fail(at, "the key \"%.64s\" appears twice", keys.items[i]);
    free(keys.items);
    return !at->problem->found;
}

cJSON *json_parse(const char *bytes, size_t length, Problem *problem)
{
    if (!check_bytes(bytes, length, problem)) {
        problem_name_file_kind(problem, bytes, length);
        return NULL;
    }
    const char *end = bytes;
    cJSON *value = cJSON_ParseWithLengthOpts(bytes, length, &end, false);
    size_t offset = (size_t)(end - bytes);
    if (value == NULL) {
        fail_at(problem, bytes, offset, "look for a missing or extra comma, quote or bracket here");
        problem_name_file_kind(problem, bytes, length);
        return NULL;
    }
    while (offset < length && strchr(" \t\r\n", bytes[offset]) != NULL)
        offset++;
    JsonAt root = json_root(value, problem);
    if (offset < length ? fail_at(problem, bytes, offset, "more text follows the value") : check_keys(&root))
        return value;
    cJSON_Delete(value);
    return NULL;
}
