/* The config's settings, as the build makes them from the tables in config/settings/. A JsonAt that descends from
 * setting_root knows its row, so a document is checked once, and its readers then only take values. */
#ifndef GESTUS_BASE_SETTING_H
#define GESTUS_BASE_SETTING_H

#include "bml/base/base.h"

typedef enum {
    SETTING_ANYTHING,
    SETTING_BOOLEAN,
    SETTING_NUMBER,
    SETTING_INTEGER,
    SETTING_STRING,
    SETTING_CHOICE,
    SETTING_LIST,
    SETTING_MAP,
    SETTING_GROUP,
    SETTING_EITHER
} SettingType;

/* config/settings/rows.js says what these mean. */
typedef struct Setting {
    SettingType type;
    double low, high; /* of a number, or of a count of bytes, items or forms */
    float unit;       /* or 0 */
    bool required, printable, one_line;
    const char *pattern, *message, *table;
    const char *const *keys;     /* a group's keys, or the choices */
    const struct Setting *below; /* a row for each key or form, or the one of all items */
    const struct Setting *key_rule;
    const double *numbers; /* this or `text` is its value when it is absent */
    const char *text;
} Setting;

extern const Setting CONFIG_SETTINGS, CHARACTER_SETTINGS;

JsonAt setting_root(const cJSON *config, Problem *problem);

/* Checks all at and below this place that an overlay does not borrow. */
bool setting_check(const JsonAt *at);

/* These read a checked document; with a NULL `key`, at `at` itself. An absent key gives its row's default, or if that
 * has none, `otherwise`. A boolean reads as 0 or 1, and a choice as its index. */
double setting_number(const JsonAt *at, const char *key, double otherwise);
const char *setting_text(const JsonAt *at, const char *key, const char *otherwise);

/* The same into a field of any arithmetic type, whose value stands as `otherwise`. */
#define SETTING_READ(at, key, field) ((field) = (__typeof__(field))setting_number(at, key, field))

/* A list of numbers, or a group of them in the order of its rows. */
void setting_floats(const JsonAt *at, const char *key, float *out);

#endif
