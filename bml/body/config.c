#include "bml/body/config.h"
#include "bml/body/variant.h"

#include "bml/assets/avatar/physique.h"
#include "bml/base/overlay.h"

#include <stdlib.h>

const char *const BODY_CONFIG_KEYS[] = {"build",      "gaze",          "ambient",   "walking", "avatar",
                                        "handShapes", "gestures",      "headMoves", "stances", "poses",
                                        "gestureMap", "gestureStyles", "gesturing", NULL};

typedef struct {
    const char *key;
    float low, high, unit;
    float *out;
} Setting;

enum { MOST_SETTINGS = 8 };

/* An object of numbers, all required, and perhaps one `other` key. The list ends with a NULL key. */
static bool read_settings(const JsonAt *parent, const char *key, const Setting *settings, const char *other)
{
    const char *known[MOST_SETTINGS + 2] = {0};
    size_t count = 0;
    for (; settings[count].key != NULL; count++)
        known[count] = settings[count].key;
    known[count] = other;

    JsonAt at = json_child(parent, key);
    if (!json_require(parent, key) || !json_object(&at, known))
        return false;
    for (const Setting *setting = settings; setting->key != NULL; setting++) {
        json_require(&at, setting->key);
        json_float(&at, setting->key, setting->low, setting->high, setting->out);
        *setting->out *= setting->unit;
    }
    return !at.problem->found;
}

static bool read_build(const JsonAt *root, Build *build)
{
    const Setting settings[] = {{"height", 0.5F, 3, 1, &build->height},
                                {"shoulders", 0.8F, 1.4F, 1, &build->shoulders},
                                {"arms", 0.8F, 1.25F, 1, &build->arms},
                                {"legs", 0.7F, 1.3F, 1, &build->legs},
                                {"head", 0.8F, 1.6F, 1, &build->head},
                                {"girth", 0.7F, 1.5F, 1, &build->girth},
                                {0}};
    return read_settings(root, "build", settings, NULL);
}

static bool read_gaze(const JsonAt *root, GazeSettings *gaze)
{
    const Setting settings[] = {{"eyeRange", 10, 42, DEGREES, &gaze->eye_range},
                                {"headRange", 10, 75, DEGREES, &gaze->head_range},
                                {"saccadeSize", 0, 10, DEGREES, &gaze->saccade_size},
                                {0}};
    const Setting glances[] = {{"idle", 0, 30, 1, &gaze->glances[MANNER_IDLE]},
                               {"listening", 0, 30, 1, &gaze->glances[MANNER_LISTENING]},
                               {"awaiting", 0, 30, 1, &gaze->glances[MANNER_AWAITING]},
                               {"speaking", 0, 30, 1, &gaze->glances[MANNER_SPEAKING]},
                               {0}};
    JsonAt at = json_child(root, "gaze");
    return read_settings(root, "gaze", settings, "glancesPerMinute") &&
           read_settings(&at, "glancesPerMinute", glances, NULL);
}

static bool read_ambient(const JsonAt *root, AmbientSettings *ambient)
{
    const Setting settings[] = {{"breathsPerMinute", 4, 60, 1, &ambient->breaths},
                                {"breath", 0, 3, 1, &ambient->breath},
                                {"sway", 0, 3, 1, &ambient->sway},
                                {"head", 0, 3, 1, &ambient->head},
                                {"arms", 0, 3, 1, &ambient->arms},
                                {"listeningNodsPerMinute", 0, 30, 1, &ambient->listening_nods},
                                {0}};
    return read_settings(root, "ambient", settings, NULL);
}

static bool read_walking(const JsonAt *root, WalkSettings *walking)
{
    const Setting settings[] = {{"speed", 0.4F, 1.4F, 1, &walking->speed},
                                {"runSpeed", 2.3F, 2.8F, 1, &walking->run_speed},
                                {"personalSpace", 0, 10, 1, &walking->personal_space},
                                {0}};
    return read_settings(root, "walking", settings, NULL);
}

/* An entry that the body itself uses. */
static const void *needed(const JsonAt *root, const char *key, const Library *library, const char *name)
{
    const void *entry = library_find(library, name, NULL, NULL);
    JsonAt at = json_child(root, key);
    if (entry == NULL)
        json_fail(&at, "\"%s\" is missing", name);
    return entry;
}

BodyConfig *body_config_read_variant(const BodyConfig *lender, const JsonAt *root)
{
    BodyConfig *config = memory_zeroed(1, sizeof *config);
    JsonAt avatar = json_child(root, "avatar");
    config->physique = lender->physique != NULL && overlay_borrows(&avatar)
                           ? lender->physique
                           : physique_of_avatar(&avatar, &config->arena);
    if (read_build(root, &config->build) && read_gaze(root, &config->gaze) && read_ambient(root, &config->ambient) &&
        read_walking(root, &config->walking) && libraries_read(config, lender, root)) {
        config->standing = needed(root, "stances", &config->stances, "STANDING");
        needed(root, "gestures", &config->gestures, "POINT");
        config->nod = needed(root, "headMoves", &config->head_moves, "NOD");
    }
    if (!root->problem->found)
        return config;
    body_config_free(config);
    return NULL;
}

BodyConfig *body_config_read(const JsonAt *root)
{
    return body_config_read_variant(&(BodyConfig){0}, root);
}

void body_config_free(BodyConfig *config)
{
    if (config != NULL)
        arena_free(&config->arena);
    free(config);
}
