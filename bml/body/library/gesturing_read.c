/* Reads gestureStyles, gestureMap and gesturing. */
#include "bml/body/library/config.h"

#include "bml/base/setting.h"

static const char *read_name(BodyConfig *config, const JsonAt *at, const char *key)
{
    const char *value = setting_text(at, key, NULL);
    return value != NULL ? arena_string(&config->arena, value) : NULL;
}

static const Named *read_posture(const BodyConfig *config, const JsonAt *at)
{
    const char *name = setting_text(at, "posture", NULL);
    if (name == NULL)
        return NULL;
    const Named *pose = library_find(&config->poses, name, NULL, NULL);
    return pose != NULL ? pose : library_read_reference(at, "posture", &config->stances, "stance or pose");
}

static Mapping read_mapping(BodyConfig *config, const JsonAt *at)
{
    if (json_child(at, "clip").value == NULL)
        json_require(at, "gesture");
    else if (json_child(at, "gesture").value != NULL || json_child(at, "variant").value != NULL)
        json_fail(at, "expected either a \"clip\", or a \"gesture\" and its \"variant\"");
    Mapping mapping = {.hands = (Hands)(setting_number(at, "mode", -1) + 1)};
    mapping.type = read_name(config, at, "type");
    mapping.style = read_name(config, at, "style");
    mapping.emotion = read_name(config, at, "emotion");
    mapping.clip = read_name(config, at, "clip");
    mapping.posture = read_posture(config, at);
    mapping.gesture = library_read_reference(at, "gesture", &config->gestures, "gesture");
    const Gesture *variant =
        mapping.gesture != NULL ? library_read_reference(at, "variant", &mapping.gesture->types, "gesture type") : NULL;
    if (variant != NULL)
        mapping.gesture = variant;
    return mapping;
}

static void read_mappings(BodyConfig *config, const JsonAt *at, void *entry)
{
    Mappings *mappings = entry;
    mappings->items = arena_alloc(&config->arena, (size_t)cJSON_GetArraySize(at->value), sizeof(Mapping));
    JSON_EACH (item, at)
        mappings->items[mappings->count++] = read_mapping(config, &item);
}

static void read_style(BodyConfig *config, const JsonAt *at, void *entry)
{
    (void)config;
    GestureStyle *style = entry;
    SETTING_READ(at, "amount", style->amount);
    SETTING_READ(at, "speed", style->speed);
    SETTING_READ(at, "width", style->width);
    SETTING_READ(at, "lift", style->lift);
    SETTING_READ(at, "elbow", style->elbow);
}

static void read_noise(const JsonAt *at, GestureSettings *settings)
{
    JsonAt joints = json_child(at, "joints");
    SETTING_READ(at, "frequency", settings->noise_frequency);
    SETTING_READ(at, "scale", settings->noise_scale);
    JSON_EACH (item, &joints) {
        Problem unknown = {0};
        if (!hold_noise_select(item.value->valuestring, settings->noise_channels, &unknown))
            json_fail(&item, "%s", unknown.message);
    }
}

static void read_settings(BodyConfig *config, const JsonAt *at)
{
    GestureSettings *settings = &config->gesturing;
    JsonAt noise = json_child(at, "noise");
    SETTING_READ(at, "policy", settings->first);
    settings->style = library_read_reference(at, "style", &config->styles, "gesture style");
    SETTING_READ(at, "additive", settings->additive);
    SETTING_READ(at, "longestHold", settings->longest_hold);
    SETTING_READ(at, "cutIn", settings->cut_in);
    SETTING_READ(at, "autoTransition", settings->auto_transition);
    SETTING_READ(at, "transition", settings->transition);
    read_noise(&noise, settings);
}

bool gesturing_read(BodyConfig *config, const BodyConfig *lender, const JsonAt *root)
{
    JsonAt settings = json_child(root, "gesturing");
    config->styles = library_read(config, root, "gestureStyles", sizeof(GestureStyle), read_style, &lender->styles);
    /* The map points into these. */
    bool lent = config->gestures.entries == lender->gestures.entries &&
                config->stances.entries == lender->stances.entries && config->poses.entries == lender->poses.entries;
    config->gesture_map =
        library_read(config, root, "gestureMap", sizeof(Mappings), read_mappings, lent ? &lender->gesture_map : NULL);
    read_settings(config, &settings);
    return !root->problem->found;
}
