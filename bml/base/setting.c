#include "bml/base/setting.h"

#include <assert.h>
#include <math.h>
#include <regex.h>
#include <string.h>

/* A bound that has been through a 32-bit float, as in a game engine, still counts as that bound. */
static const double ROUNDING = 1.2e-7;

JsonAt setting_root(const cJSON *config, Problem *problem)
{
    return (JsonAt){.value = config, .problem = problem, .setting = &CONFIG_SETTINGS};
}

static bool matches(const char *pattern, const char *text)
{
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

static bool check_string(const JsonAt *at, const Setting *row)
{
    const char *text = "";
    json_string(at, NULL, &text);
    double length = (double)strlen(text);
    bool fits = length >= row->low && length <= row->high && (!row->printable || utf8_is_printable(text));
    for (const char *c = text; row->one_line && *c != '\0'; c++)
        fits = fits && (unsigned char)*c >= ' ';
    if (!fits)
        return json_fail(at,
                         row->printable || row->one_line ? "a name has %g to %g bytes, and no control character"
                                                         : "it must be %g to %g bytes long",
                         row->low, row->high);
    return row->pattern == NULL || matches(row->pattern, text) || json_fail(at, "it must match %s", row->pattern);
}

static bool check_value(const JsonAt *at, const Setting *row)
{
    double number = cJSON_GetNumberValue(at->value);
    switch (row->type) {
    case SETTING_BOOLEAN:
        return json_bool(at, NULL, &(bool){0});
    case SETTING_NUMBER:
        return (number >= row->low - fabs(row->low) * ROUNDING && number <= row->high + fabs(row->high) * ROUNDING) ||
               json_double(at, NULL, row->low, row->high, &number);
    case SETTING_INTEGER:
        return json_int(at, NULL, (int)row->low, (int)row->high, &(int){0});
    case SETTING_STRING:
        return check_string(at, row);
    case SETTING_CHOICE:
        return json_choice(at, NULL, row->keys, &(int){0});
    case SETTING_LIST:
        return json_array(at, (int)row->low, (int)row->high);
    case SETTING_MAP:
        return json_object(at, NULL) &&
               (cJSON_GetArraySize(at->value) <= row->high || json_fail(at, "expected at most %g entries", row->high));
    case SETTING_GROUP:
        return json_object(at, row->keys);
    default: /* Had one form of an `either` fitted, this would be its row. */
        return row->type == SETTING_ANYTHING || json_fail(at, "it has none of the forms that it may have");
    }
}

bool setting_check(const JsonAt *at)
{
    const Setting *row = at->setting;
    if (at->value == NULL || (at->value->type & cJSON_IsReference) != 0 || row->type == SETTING_ANYTHING)
        return !at->problem->found;
    JsonAt tried = *at;
    Problem replaced = {0};
    tried.problem = row->message != NULL ? &replaced : at->problem;
    check_value(&tried, row);
    if (replaced.found)
        json_fail(at, "%s", row->message);
    JSON_EACH (item, at) {
        const cJSON key = {.type = cJSON_String, .valuestring = item.value->string};
        if (row->key_rule != NULL && (item.value->type & cJSON_IsReference) == 0)
            setting_check(&(JsonAt){&key, at, item.key, at->problem, row->key_rule});
        setting_check(&item);
    }
    for (size_t i = 0; row->type == SETTING_GROUP && row->keys[i] != NULL; i++)
        if (row->below[i].required)
            json_require(at, row->keys[i]);
    return !at->problem->found;
}

double setting_number(const JsonAt *at, const char *key, double otherwise)
{
    JsonAt place = json_child(at, key);
    const Setting *row = place.setting;
    assert(row != NULL && "no table in config/settings has this key");
    if (place.value == NULL && row->numbers == NULL)
        return otherwise;
    double number = place.value != NULL ? cJSON_IsTrue(place.value) : row->numbers[0];
    if (cJSON_IsNumber(place.value))
        number = fmin(fmax(cJSON_GetNumberValue(place.value), row->low), row->high);
    else if (cJSON_IsString(place.value))
        number = name_index(row->keys, cJSON_GetStringValue(place.value));
    return row->unit != 0 ? (float)number * row->unit : number;
}

const char *setting_text(const JsonAt *at, const char *key, const char *otherwise)
{
    JsonAt place = json_child(at, key);
    assert(place.setting != NULL && "no table in config/settings has this key");
    if (place.value != NULL)
        return place.value->valuestring;
    return place.setting->text != NULL ? place.setting->text : otherwise;
}

void setting_floats(const JsonAt *at, const char *key, float *out)
{
    JsonAt place = json_child(at, key);
    const Setting *row = place.setting;
    for (size_t i = 0; row->type == SETTING_GROUP && row->keys[i] != NULL; i++)
        SETTING_READ(&place, row->keys[i], out[i]);
    for (int i = 0; row->numbers != NULL && i < row->low; i++)
        out[i] = (float)row->numbers[i];
    if (row->type == SETTING_LIST)
        JSON_EACH (item, &place)
            *out++ = (float)setting_number(&item, NULL, 0);
}
