#include "bml/face/config.h"
#include "bml/face/variant.h"

#include <stdlib.h>

const char *const FACE_CONFIG_KEYS[] = {"emoters", "faceLexemes", "actionUnits", "lips",     "blink",
                                        "lids",    "restingFace", "emphasis",    "emotions", "emotionTags",
                                        "mood",    "demeanors",   "shapeGroups", "keepOff",  NULL};

enum { MOST_SHAPE_GROUPS = 64 };

/* By Viseme, after silence. */
static const char *const VISEME_KEYS[] = {"PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn",
                                          "RR", "aa", "E",  "I",  "O",  "U",  NULL};

/* `lent` is what the lender has there, if there is one. */
static Components read_shapes(FaceConfig *config, const JsonAt *parent, const char *key, Components lent)
{
    JsonAt at = json_child(parent, key);
    return face_borrows(config, &at) ? lent : face_read_shapes(config, &at);
}

static void read_lips(FaceConfig *config, const JsonAt *root)
{
    JsonAt at = json_child(root, "lips"), visemes = json_child(&at, "visemes");
    LipSettings *lips = &config->lips;
    const LipSettings *lent = config->lender != NULL ? &config->lender->lips : lips;
    lips->amount = 1;
    json_object(&at, NAMES("amount", "jaw", "rounding", "visemes"));
    json_float(&at, "amount", 0, 2, &lips->amount);
    lips->jaw = read_shapes(config, &at, "jaw", lent->jaw);
    lips->rounding = read_shapes(config, &at, "rounding", lent->rounding);
    json_object(&visemes, VISEME_KEYS);
    for (int viseme = VISEME_PP; viseme < VISEME_COUNT; viseme++)
        lips->visemes[viseme] = read_shapes(config, &visemes, VISEME_KEYS[viseme - VISEME_PP], lent->visemes[viseme]);
}

static void read_eyelids(FaceConfig *config, const JsonAt *root)
{
    JsonAt at = json_child(root, "blink"), lids = json_child(root, "lids");
    BlinkSettings *blink = &config->blink;
    *blink = (BlinkSettings){.close = 0.085F, .open = 0.19F};
    json_object(&at, NAMES("perMinute", "gazeShiftChance", "close", "hold", "open"));
    json_float(&at, "perMinute", 0, 90, &blink->per_minute);
    json_float(&at, "gazeShiftChance", 0, 1, &blink->gaze_shift_chance);
    json_float(&at, "close", 0.04F, 2, &blink->close);
    json_float(&at, "hold", 0, 2, &blink->hold);
    json_float(&at, "open", 0.04F, 2, &blink->open);
    json_object(&lids, NAMES("follow"));
    json_float(&lids, "follow", 0, 2, &config->lid_follow);
}

static void read_rest(FaceConfig *config, const JsonAt *root)
{
    JsonAt at = json_child(root, "restingFace"), emphasis = json_child(&at, "emphasis");
    RestSettings *rest = &config->rest;
    const RestSettings *lent = config->lender != NULL ? &config->lender->rest : rest;
    rest->amount = rest->emphasis_amount = 1;
    json_object(&at, NAMES("amount", "drift", "shapes", "emphasis"));
    json_float(&at, "amount", 0, 4, &rest->amount);
    json_float(&at, "drift", 0, 1, &rest->drift);
    rest->shapes = read_shapes(config, &at, "shapes", lent->shapes);
    json_object(&emphasis, NAMES("amount", "shapes"));
    json_float(&emphasis, "amount", 0, 4, &rest->emphasis_amount);
    rest->emphasis = read_shapes(config, &emphasis, "shapes", lent->emphasis);
}

static void read_group(const FaceConfig *config, const JsonAt *at, ShapeMask *mask)
{
    json_array(at, 0, SHAPE_SLOTS);
    JSON_EACH (item, at) {
        const char *name = "";
        json_string(&item, NULL, &name);
        int shape = shape_find_arkit(name);
        if (shape < 0)
            shape = shape_find_own(config->own_shapes.items, (int)config->own_shapes.count, name);
        if (shape >= 0) {
            mask->any = mask->shapes[shape] = true;
            continue;
        }
        Suggestion suggestion = {.wanted = name};
        for (int i = 0; i < ARKIT_SHAPE_COUNT; i++)
            suggestion_offer(&suggestion, ARKIT_NAMES[i]);
        json_fail_unknown(&item, "shape", &suggestion);
    }
}

static void keep_off_group(const FaceConfig *config, const JsonAt *groups, const JsonAt *named_at, const char *name,
                           ShapeMask *mask)
{
    JsonAt group = json_child(groups, name);
    read_group(config, &group, mask);
    if (group.value != NULL)
        return;
    Suggestion suggestion = {.wanted = name};
    JSON_EACH (known, groups)
        suggestion_offer(&suggestion, known.key);
    json_fail_unknown(named_at, "shape group", &suggestion);
}

static void read_masks(FaceConfig *config, const JsonAt *root)
{
    static const char *const DRIVERS[] = {"speech",    "emphasis",    "random", "emotes", "emotions",
                                          "demeanors", "restingFace", "lids",   NULL};
    JsonAt groups = json_child(root, "shapeGroups"), at = json_child(root, "keepOff");
    json_object(&groups, NULL);
    if (cJSON_GetArraySize(groups.value) > MOST_SHAPE_GROUPS)
        json_fail(&groups, "at most %d groups are allowed", MOST_SHAPE_GROUPS);
    JSON_EACH (group, &groups)
        read_group(config, &group, &(ShapeMask){0});
    json_object(&at, DRIVERS);
    for (int driver = 0; driver < DRIVER_COUNT; driver++) {
        JsonAt names = json_child(&at, DRIVERS[driver]);
        json_array(&names, 0, MOST_SHAPE_GROUPS);
        JSON_EACH (item, &names) {
            const char *name = "";
            json_string(&item, NULL, &name);
            keep_off_group(config, &groups, &item, name, &config->kept_off[driver]);
        }
    }
    JsonAt emphasis = json_child(root, "emphasis"), brow_switch = json_child(&emphasis, "brows");
    bool brows = true;
    if (json_bool(&brow_switch, NULL, &brows) && !brows)
        keep_off_group(config, &groups, &brow_switch, "brows", &config->kept_off[DRIVER_EMPHASIS]);
}

void face_read_range(const JsonAt *at, const char *key, float least, float *range)
{
    JsonAt place = json_child(at, key);
    if (json_floats(&place, NULL, 2, least, LONGEST_PHASE, range) && range[0] > range[1])
        json_fail(&place, "the shorter time comes first");
}

FaceConfig *face_config_read_variant(const FaceConfig *lender, const JsonAt *root)
{
    FaceConfig *config = memory_zeroed(1, sizeof *config);
    config->lender = lender;
    /* What is borrowed knows these by their places. */
    for (size_t i = 0; lender != NULL && i < lender->own_shapes.count; i++)
        LIST_ADD(config->own_shapes) = lender->own_shapes.items[i];
    face_read_library(config, root);
    read_lips(config, root);
    read_eyelids(config, root);
    read_rest(config, root);
    face_read_emphasis(config, root);
    face_read_feelings(config, root);
    read_masks(config, root);
    if (!root->problem->found)
        return config;
    face_config_free(config);
    return NULL;
}

FaceConfig *face_config_read(const JsonAt *root)
{
    return face_config_read_variant(NULL, root);
}

static void free_unless_lent(void *items, size_t capacity)
{
    if (capacity > 0)
        free(items);
}

void face_config_free(FaceConfig *config)
{
    if (config == NULL)
        return;
    free_unless_lent(config->emoters.items, config->emoters.capacity);
    free_unless_lent(config->emotes.items, config->emotes.capacity);
    free_unless_lent(config->emotions.items, config->emotions.capacity);
    free_unless_lent(config->lexemes.items, config->lexemes.capacity);
    free_unless_lent(config->action_units.items, config->action_units.capacity);
    free(config->own_shapes.items);
    arena_free(&config->arena);
    free(config);
}
