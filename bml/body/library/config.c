#include "bml/body/library/config.h"
#include "bml/body/body.h"

#include "bml/assets/avatar/physique.h"
#include "bml/base/overlay.h"
#include "bml/base/setting.h"

#include <stdlib.h>
#include <string.h>

static const Build MAN = {
    .height = 1.8F, .shoulders = 1.1F, .arms = 1, .legs = 1, .head = 0.98F, .girth = 1.02F, .is_man = true};

static Build read_build(const JsonAt *root)
{
    JsonAt figure = json_child(root, "figure"), at = json_child(root, "build");
    const char *body =
        cJSON_GetStringValue(cJSON_IsObject(figure.value) ? json_member(figure.value, "body") : figure.value);
    Build build = body != NULL && strcmp(body, "man") == 0 ? MAN : REFERENCE_BUILD;
    SETTING_READ(&at, "height", build.height);
    build.shoulders *= (float)setting_number(&at, "shoulders", 1);
    build.arms *= (float)setting_number(&at, "arms", 1);
    build.legs *= (float)setting_number(&at, "legs", 1);
    build.head *= (float)setting_number(&at, "head", 1);
    build.girth *= (float)setting_number(&at, "girth", 1);
    return build;
}

static void read_settings(BodyConfig *config, const JsonAt *root)
{
    JsonAt gaze = json_child(root, "gaze"), ambient = json_child(root, "ambient"),
           walking = json_child(root, "walking");
    config->build = read_build(root);
    SETTING_READ(&gaze, "eyeRange", config->gaze.eye_range);
    SETTING_READ(&gaze, "headRange", config->gaze.head_range);
    SETTING_READ(&gaze, "saccadeSize", config->gaze.saccade_size);
    setting_floats(&gaze, "glancesPerMinute", config->gaze.glances);
    SETTING_READ(&ambient, "breathsPerMinute", config->ambient.breaths);
    SETTING_READ(&ambient, "breath", config->ambient.breath);
    SETTING_READ(&ambient, "sway", config->ambient.sway);
    SETTING_READ(&ambient, "head", config->ambient.head);
    SETTING_READ(&ambient, "arms", config->ambient.arms);
    SETTING_READ(&ambient, "listeningNodsPerMinute", config->ambient.listening_nods);
    SETTING_READ(&walking, "speed", config->walking.speed);
    SETTING_READ(&walking, "runSpeed", config->walking.run_speed);
    SETTING_READ(&walking, "personalSpace", config->walking.personal_space);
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

/* A config may have removed any of them. */
static void find_talk_shapes(BodyConfig *config)
{
    static const char *const SHAPES[TALK_SHAPES] = {"loose", "relaxed", "open", "spread", "cupped", "loosePoint"};
    static const HandShape FLAT = {0};
    for (TalkShape shape = 0; shape < TALK_SHAPES; shape++) {
        const HandShape *found = library_find(&config->shapes, SHAPES[shape], NULL, NULL);
        config->talk_shapes[shape] = found != NULL ? found : &FLAT;
    }
}

static bool are_alike(Build a, Build b)
{
    return a.height == b.height && a.shoulders == b.shoulders && a.arms == b.arms && a.legs == b.legs &&
           a.head == b.head && a.girth == b.girth && a.is_man == b.is_man;
}

static const Figure *figure_of(BodyConfig *config, const BodyConfig *lender)
{
    if (lender->figure != NULL && config->physique == lender->physique && are_alike(config->build, lender->build))
        return lender->figure;
    Figure *figure = arena_alloc(&config->arena, 1, sizeof *figure);
    figure_measure(figure, config->build, config->physique);
    return figure;
}

BodyConfig *body_config_read_variant(const BodyConfig *lender, const JsonAt *root)
{
    BodyConfig *config = memory_zeroed(1, sizeof *config);
    JsonAt avatar = json_child(root, "avatar");
    config->physique = lender->physique != NULL && overlay_borrows(&avatar)
                           ? lender->physique
                           : physique_of_avatar(&avatar, &config->arena);
    read_settings(config, root);
    config->figure = figure_of(config, lender);
    if (libraries_read(config, lender, root) && gesturing_read(config, lender, root)) {
        config->standing = needed(root, "stances", &config->stances, "STANDING");
        needed(root, "gestures", &config->gestures, "POINT");
        config->nod = needed(root, "headMoves", &config->head_moves, "NOD");
        find_talk_shapes(config);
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
