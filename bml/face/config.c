#include "bml/face/config.h"

#include <stdlib.h>

const char *const FACE_CONFIG_KEYS[] = {"emoters", "faceLexemes", "actionUnits", "lips",
                                        "blink",   "lids",        "restingFace", NULL};

/* By Viseme, after silence. */
static const char *const VISEME_KEYS[] = {"PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn",
                                          "RR", "aa", "E",  "I",  "O",  "U",  NULL};

static void read_lips(FaceConfig *config, const JsonAt *root)
{
    JsonAt at = json_child(root, "lips"), visemes = json_child(&at, "visemes");
    LipSettings *lips = &config->lips;
    lips->amount = 1;
    json_object(&at, (const char *const[]){"amount", "jaw", "rounding", "visemes", NULL});
    json_float(&at, "amount", 0, 2, &lips->amount);
    lips->jaw = face_read_shapes(config, &at, "jaw");
    lips->rounding = face_read_shapes(config, &at, "rounding");
    json_object(&visemes, VISEME_KEYS);
    for (int viseme = VISEME_PP; viseme < VISEME_COUNT; viseme++)
        lips->visemes[viseme] = face_read_shapes(config, &visemes, VISEME_KEYS[viseme - VISEME_PP]);
}

static void read_eyelids(FaceConfig *config, const JsonAt *root)
{
    JsonAt at = json_child(root, "blink"), lids = json_child(root, "lids");
    BlinkSettings *blink = &config->blink;
    *blink = (BlinkSettings){.close = 0.085F, .open = 0.19F};
    json_object(&at, (const char *const[]){"perMinute", "gazeShiftChance", "close", "hold", "open", NULL});
    json_float(&at, "perMinute", 0, 90, &blink->per_minute);
    json_float(&at, "gazeShiftChance", 0, 1, &blink->gaze_shift_chance);
    json_float(&at, "close", 0.04F, 2, &blink->close);
    json_float(&at, "hold", 0, 2, &blink->hold);
    json_float(&at, "open", 0.04F, 2, &blink->open);
    json_object(&lids, (const char *const[]){"follow", NULL});
    json_float(&lids, "follow", 0, 2, &config->lid_follow);
}

static void read_rest(FaceConfig *config, const JsonAt *root)
{
    JsonAt at = json_child(root, "restingFace"), emphasis = json_child(&at, "emphasis");
    RestSettings *rest = &config->rest;
    rest->amount = rest->emphasis_amount = 1;
    json_object(&at, (const char *const[]){"amount", "drift", "shapes", "emphasis", NULL});
    json_float(&at, "amount", 0, 4, &rest->amount);
    json_float(&at, "drift", 0, 1, &rest->drift);
    rest->shapes = face_read_shapes(config, &at, "shapes");
    json_object(&emphasis, (const char *const[]){"amount", "shapes", NULL});
    json_float(&emphasis, "amount", 0, 4, &rest->emphasis_amount);
    rest->emphasis = face_read_shapes(config, &emphasis, "shapes");
}

FaceConfig *face_config_read(const JsonAt *root)
{
    FaceConfig *config = memory_zeroed(1, sizeof *config);
    face_read_library(config, root);
    read_lips(config, root);
    read_eyelids(config, root);
    read_rest(config, root);
    if (!root->problem->found)
        return config;
    face_config_free(config);
    return NULL;
}

void face_config_free(FaceConfig *config)
{
    if (config == NULL)
        return;
    free(config->emotes.items);
    free(config->lexemes.items);
    free(config->action_units.items);
    free(config->own_shapes.items);
    arena_free(&config->arena);
    free(config);
}
