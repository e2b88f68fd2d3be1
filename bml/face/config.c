#include "bml/face/config.h"
#include "bml/face/face.h"

#include <stdlib.h>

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
    SETTING_READ(&at, "amount", lips->amount);
    lips->jaw = read_shapes(config, &at, "jaw", lent->jaw);
    lips->rounding = read_shapes(config, &at, "rounding", lent->rounding);
    for (int viseme = VISEME_PP; viseme < VISEME_COUNT; viseme++)
        lips->visemes[viseme] =
            read_shapes(config, &visemes, visemes.setting->keys[viseme - VISEME_PP], lent->visemes[viseme]);
}

static void read_eyelids(FaceConfig *config, const JsonAt *root)
{
    JsonAt at = json_child(root, "blink"), lids = json_child(root, "lids");
    BlinkSettings *blink = &config->blink;
    SETTING_READ(&at, "perMinute", blink->per_minute);
    SETTING_READ(&at, "gazeShiftChance", blink->gaze_shift_chance);
    SETTING_READ(&at, "close", blink->close);
    SETTING_READ(&at, "hold", blink->hold);
    SETTING_READ(&at, "open", blink->open);
    SETTING_READ(&lids, "follow", config->lid_follow);
}

static void read_rest(FaceConfig *config, const JsonAt *root)
{
    JsonAt at = json_child(root, "restingFace"), emphasis = json_child(&at, "emphasis");
    RestSettings *rest = &config->rest;
    const RestSettings *lent = config->lender != NULL ? &config->lender->rest : rest;
    SETTING_READ(&at, "amount", rest->amount);
    SETTING_READ(&at, "drift", rest->drift);
    rest->shapes = read_shapes(config, &at, "shapes", lent->shapes);
    SETTING_READ(&emphasis, "amount", rest->emphasis_amount);
    rest->emphasis = read_shapes(config, &emphasis, "shapes", lent->emphasis);
}

static void read_group(const FaceConfig *config, const JsonAt *at, ShapeMask *mask)
{
    JSON_EACH (item, at) {
        const char *name = item.value->valuestring;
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
    JsonAt groups = json_child(root, "shapeGroups"), at = json_child(root, "keepOff");
    JSON_EACH (group, &groups)
        read_group(config, &group, &(ShapeMask){0});
    for (int driver = 0; driver < FACE_DRIVER_COUNT; driver++) {
        JsonAt names = json_child(&at, at.setting->keys[driver]);
        JSON_EACH (item, &names)
            keep_off_group(config, &groups, &item, item.value->valuestring, &config->kept_off[driver]);
    }
    JsonAt emphasis = json_child(root, "emphasis"), brow_switch = json_child(&emphasis, "brows");
    if (setting_number(&brow_switch, NULL, 0) == 0)
        keep_off_group(config, &groups, &brow_switch, "brows", &config->kept_off[DRIVER_EMPHASIS]);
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
