#include "bml/base/setting.h"

#include <math.h>
#include <stdio.h>

JsonAt json_root(const cJSON *value, Problem *problem)
{
    return (JsonAt){.value = value, .problem = problem};
}

const cJSON *json_member(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

static bool has_form(const Setting *form, const cJSON *value)
{
    if (form->type == SETTING_GROUP)
        return json_member(value, form->keys[0]) != NULL;
    return form->type == SETTING_LIST ? cJSON_IsArray(value) : cJSON_IsString(value);
}

/* The row of a member or item. Of several forms it is the one that fits, or else the last. */
static const Setting *row_below(const Setting *parent, const char *key, const cJSON *value)
{
    const Setting *row = parent != NULL ? parent->below : NULL, *fitting = NULL;
    if (row != NULL && parent->type == SETTING_GROUP) {
        int index = key != NULL ? name_index(parent->keys, key) : -1;
        row = index >= 0 ? row + index : NULL;
    }
    if (row == NULL || row->type != SETTING_EITHER)
        return row;
    for (int i = 0; i < row->high; i++)
        if (has_form(&row->below[i], value))
            fitting = fitting == NULL ? &row->below[i] : row;
    if (fitting != NULL)
        return fitting;
    return row->message != NULL ? row : &row->below[(int)row->high - 1];
}

static JsonAt place_below(const JsonAt *at, const char *key, const cJSON *value)
{
    return (JsonAt){value, at, key, at->problem, row_below(at->setting, key, value)};
}

JsonAt json_child(const JsonAt *at, const char *key)
{
    return key != NULL ? place_below(at, key, json_member(at->value, key)) : *at;
}

JsonAt json_first(const JsonAt *at)
{
    const cJSON *first = at->value != NULL ? at->value->child : NULL;
    return place_below(at, first != NULL ? first->string : NULL, first);
}

void json_advance(JsonAt *item)
{
    const cJSON *next = item->value->next;
    *item = place_below(item->parent, next != NULL ? next->string : NULL, next);
}

static void put_path(Text *path, const JsonAt *at)
{
    if (at->parent == NULL)
        return;
    put_path(path, at->parent);
    if (at->key != NULL) {
        text_printf(path, "%s%.64s", path->length > 0 ? "." : "", at->key);
        return;
    }
    int index = 0;
    for (const cJSON *item = at->parent->value->child; item != at->value; item = item->next)
        index++;
    text_printf(path, "[%d]", index);
}

bool json_fail(const JsonAt *at, const char *format, ...)
{
    if (at->problem->found)
        return false;
    char message[PROBLEM_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    Text path = {0};
    put_path(&path, at);
    problem_set(at->problem, 0, "%s%s%s", text_string(&path), path.length > 0 ? ": " : "", message);
    text_free(&path);
    return false;
}

bool json_fail_unknown(const JsonAt *at, const char *what, const Suggestion *suggestion)
{
    Problem unknown = {0};
    problem_unknown(&unknown, 0, what, suggestion);
    return json_fail(at, "%s", unknown.message);
}

/* The index of `wanted` in `known`, or -1 with the problem set. */
static int find_known(const JsonAt *at, const char *what, const char *wanted, const char *const *known)
{
    int index = name_index(known, wanted);
    if (index < 0) {
        Problem unknown = {0};
        problem_unknown_choice(&unknown, 0, what, wanted, known);
        json_fail(at, "%s", unknown.message);
    }
    return index;
}

static bool readable(const JsonAt *at)
{
    return at->value != NULL && !at->problem->found;
}

bool json_object(const JsonAt *at, const char *const *known)
{
    if (readable(at) && !cJSON_IsObject(at->value))
        return json_fail(at, "expected an object");
    /* JSON_EACH would look each key up a second time, for its row. */
    const cJSON *item = known != NULL && at->value != NULL ? at->value->child : NULL;
    for (; item != NULL && !at->problem->found; item = item->next)
        find_known(at, "key", item->string, known);
    return !at->problem->found;
}

bool json_array(const JsonAt *at, int fewest, int most)
{
    if (!readable(at))
        return !at->problem->found;
    int count = cJSON_IsArray(at->value) ? cJSON_GetArraySize(at->value) : -1;
    if (count >= fewest && count <= most)
        return true;
    if (fewest == most)
        return json_fail(at, "expected an array of %d items", most);
    return json_fail(at, "expected an array of %d to %d items", fewest, most);
}

bool json_require(const JsonAt *at, const char *key)
{
    if (json_child(at, key).value == NULL)
        return json_fail(at, "\"%s\" is missing", key);
    return !at->problem->found;
}

bool json_double(const JsonAt *at, const char *key, double low, double high, double *out)
{
    JsonAt child = json_child(at, key);
    if (!readable(&child))
        return !at->problem->found;
    double value = child.value->valuedouble;
    if (!cJSON_IsNumber(child.value) || !(value >= low && value <= high))
        return json_fail(&child, "expected a number from %.7g to %.7g", low, high);
    *out = value;
    return true;
}

bool json_float(const JsonAt *at, const char *key, float low, float high, float *out)
{
    /* Widened, so that a bound such as 0.1f still admits 0.1. */
    double value = NAN;
    json_double(at, key, low - fabs((double)low) * 6e-8, high + fabs((double)high) * 6e-8, &value);
    if (!isnan(value))
        *out = fminf(fmaxf((float)value, low), high);
    return !at->problem->found;
}

bool json_int(const JsonAt *at, const char *key, int low, int high, int *out)
{
    JsonAt child = json_child(at, key);
    if (!readable(&child))
        return !at->problem->found;
    double value = child.value->valuedouble;
    if (!cJSON_IsNumber(child.value) || !(value >= low && value <= high) || value != floor(value))
        return json_fail(&child, "expected a whole number from %d to %d", low, high);
    *out = (int)value;
    return true;
}

bool json_bool(const JsonAt *at, const char *key, bool *out)
{
    JsonAt child = json_child(at, key);
    if (!readable(&child))
        return !at->problem->found;
    if (!cJSON_IsBool(child.value))
        return json_fail(&child, "expected true or false");
    *out = cJSON_IsTrue(child.value);
    return true;
}

bool json_floats(const JsonAt *at, const char *key, int count, float low, float high, float *out)
{
    JsonAt child = json_child(at, key);
    json_array(&child, count, count);
    JSON_EACH (item, &child)
        json_float(&item, NULL, low, high, out++);
    return !at->problem->found;
}

bool json_string(const JsonAt *at, const char *key, const char **out)
{
    JsonAt child = json_child(at, key);
    if (!readable(&child))
        return !at->problem->found;
    if (!cJSON_IsString(child.value))
        return json_fail(&child, "expected a string");
    *out = child.value->valuestring;
    return true;
}

bool json_choice(const JsonAt *at, const char *key, const char *const *choices, int *out)
{
    const char *wanted = NULL;
    if (!json_string(at, key, &wanted) || wanted == NULL)
        return !at->problem->found;
    JsonAt child = json_child(at, key);
    int index = find_known(&child, "value", wanted, choices);
    if (index >= 0)
        *out = index;
    return index >= 0;
}

size_t json_count_values(const cJSON *value)
{
    size_t count = value != NULL;
    for (const cJSON *item = value != NULL ? value->child : NULL; item != NULL; item = item->next)
        count += json_count_values(item);
    return count;
}
