/* Reads gestureStyles, gestureMap and gesturing. */
#include "bml/body/gesturing.h"

enum { MOST_MAPPINGS = 256, MOST_NOISE_JOINTS = 64 };

/* The entry that the string at `key` names; NULL if there is no such key. */
static const void *read_reference(const JsonAt *parent, const char *key, const Library *library, const char *what)
{
    const char *name = NULL;
    if (!json_string(parent, key, &name) || name == NULL)
        return NULL;
    Problem unknown = {0};
    const void *entry = library_find(library, name, what, &unknown);
    JsonAt at = json_child(parent, key);
    if (entry == NULL)
        json_fail(&at, "%s", unknown.message);
    return entry;
}

static const char *read_name(BodyConfig *config, const JsonAt *at, const char *key)
{
    const char *value = NULL;
    json_string(at, key, &value);
    return value != NULL ? arena_string(&config->arena, value) : NULL;
}

static const Named *read_posture(const BodyConfig *config, const JsonAt *at)
{
    const char *name = NULL;
    if (!json_string(at, "posture", &name) || name == NULL)
        return NULL;
    const Named *pose = library_find(&config->poses, name, NULL, NULL);
    return pose != NULL ? pose : read_reference(at, "posture", &config->stances, "stance or pose");
}

static Mapping read_mapping(BodyConfig *config, const JsonAt *at)
{
    int mode = -1;
    json_object(at, NAMES("type", "mode", "style", "posture", "emotion", "gesture", "variant", "clip"));
    if (json_child(at, "clip").value == NULL)
        json_require(at, "gesture");
    else if (json_child(at, "gesture").value != NULL || json_child(at, "variant").value != NULL)
        json_fail(at, "expected either a \"clip\", or a \"gesture\" and its \"variant\"");
    json_choice(at, "mode", NAMES("LEFT_HAND", "RIGHT_HAND", "BOTH_HANDS"), &mode);
    Mapping mapping = {.hands = (Hands)(mode + 1)};
    mapping.type = read_name(config, at, "type");
    mapping.style = read_name(config, at, "style");
    mapping.emotion = read_name(config, at, "emotion");
    mapping.clip = read_name(config, at, "clip");
    mapping.posture = read_posture(config, at);
    mapping.gesture = read_reference(at, "gesture", &config->gestures, "gesture");
    const Gesture *variant =
        mapping.gesture != NULL ? read_reference(at, "variant", &mapping.gesture->types, "gesture type") : NULL;
    if (variant != NULL)
        mapping.gesture = variant;
    return mapping;
}

static void read_mappings(BodyConfig *config, const JsonAt *at, void *entry)
{
    Mappings *mappings = entry;
    if (!json_array(at, 0, MOST_MAPPINGS))
        return;
    mappings->items = arena_alloc(&config->arena, (size_t)cJSON_GetArraySize(at->value), sizeof(Mapping));
    JSON_EACH (item, at)
        mappings->items[mappings->count++] = read_mapping(config, &item);
}

static void read_style(BodyConfig *config, const JsonAt *at, void *entry)
{
    (void)config;
    GestureStyle *style = entry;
    *style = (GestureStyle){style->named, .amount = 1, .speed = 1, .width = 1};
    json_object(at, NAMES("aliases", "amount", "speed", "width", "lift", "elbow"));
    json_float(at, "amount", 0, 2, &style->amount);
    json_float(at, "speed", 0.25F, 4, &style->speed);
    json_float(at, "width", 0.5F, 1.5F, &style->width);
    json_float(at, "lift", -0.3F, 0.3F, &style->lift);
    json_float(at, "elbow", -20, 20, &style->elbow);
    style->elbow *= DEGREES;
}

static void read_noise(const JsonAt *at, GestureSettings *settings)
{
    JsonAt joints = json_child(at, "joints");
    json_object(at, NAMES("joints", "frequency", "scale"));
    json_float(at, "frequency", 0, 1, &settings->noise_frequency);
    json_float(at, "scale", 0, 0.5F, &settings->noise_scale);
    json_array(&joints, 0, MOST_NOISE_JOINTS);
    JSON_EACH (item, &joints) {
        const char *joint = "";
        Problem unknown = {0};
        if (json_string(&item, NULL, &joint) && !hold_noise_select(joint, settings->noise_channels, &unknown))
            json_fail(&item, "%s", unknown.message);
    }
}

static void read_settings(BodyConfig *config, const JsonAt *at)
{
    GestureSettings *settings = &config->gesturing;
    JsonAt noise = json_child(at, "noise");
    int policy = 0;
    json_object(at,
                NAMES("policy", "style", "additive", "longestHold", "cutIn", "autoTransition", "transition", "noise"));
    json_require(at, "longestHold");
    json_require(at, "transition");
    json_choice(at, "policy", NAMES("random", "first"), &policy);
    settings->first = policy == 1;
    settings->style = read_reference(at, "style", &config->styles, "gesture style");
    json_bool(at, "additive", &settings->additive);
    json_float(at, "longestHold", 0, 86400, &settings->longest_hold);
    json_bool(at, "cutIn", &settings->cut_in);
    json_bool(at, "autoTransition", &settings->auto_transition);
    json_float(at, "transition", 0.4F, 2, &settings->transition);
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
    if (json_require(root, "gesturing"))
        read_settings(config, &settings);
    return !root->problem->found;
}
