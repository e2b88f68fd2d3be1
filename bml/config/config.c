#include "bml/config/profile.h"

#include "bml/config/defaults.h"

#include <stdlib.h>
#include <string.h>

enum { CONFIG_VERSION = 1 };

static void check_top_level(const cJSON *user, Problem *problem)
{
    JsonAt root = json_root(user, problem), version = json_child(&root, "version");
    if (version.value != NULL && !(cJSON_IsNumber(version.value) && version.value->valuedouble == CONFIG_VERSION))
        json_fail(&version, "this release reads config version %d alone", CONFIG_VERSION);
    const char **keys = profile_keys(
        NAMES("version", "$schema", "targets", "characters", "limits", "server", "clips", "clipFiles", "voices"));
    json_object(&root, keys);
    free(keys);
}

static void read_limits(Config *config, const JsonAt *root)
{
    const struct {
        const char *key;
        int most;
        int *out;
    } LIMITS[] = {{"behaviors", 20000, &config->parse_limits.behaviors},
                  {"textBytes", 1000000, &config->parse_limits.text_bytes},
                  {"blocks", 4096, &config->parse_limits.blocks},
                  {"depth", 200, &config->parse_limits.depth},
                  {"attributes", 1024, &config->parse_limits.attributes},
                  {"seconds", LONGEST_SECONDS, &config->parse_limits.seconds},
                  {"audioSeconds", LONGEST_UTTERANCE_SECONDS, &config->parse_limits.audio_seconds},
                  {"solverSteps", INT32_MAX, &config->most_solver_steps},
                  {"characters", 65535, &config->most_characters},
                  {"targets", 65535, &config->most_targets}};
    const char *keys[COUNT_OF(LIMITS) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(LIMITS); i++)
        keys[i] = LIMITS[i].key;
    JsonAt limits = json_child(root, "limits");
    json_object(&limits, keys);
    for (size_t i = 0; i < COUNT_OF(LIMITS); i++)
        if (json_require(&limits, keys[i]))
            json_int(&limits, keys[i], 1, LIMITS[i].most, LIMITS[i].out);
}

static void check_name(const JsonAt *member)
{
    Problem problem = {0};
    if (!parse_name_is_valid(member->key, "name", &problem))
        json_fail(member, "%s", problem.message);
}

static void check_targets(const JsonAt *root)
{
    JsonAt targets = json_child(root, "targets");
    json_object(&targets, NULL);
    json_require(&targets, "user");
    JSON_EACH (target, &targets) {
        vec3 position;
        check_name(&target);
        json_floats(&target, NULL, 3, -FARTHEST_POSITION, FARTHEST_POSITION, position);
    }
}

static void read_profiles(Config *config, const JsonAt *root)
{
    JsonAt nothing = json_root(NULL, root->problem), characters = json_child(root, "characters");
    config->common = profile_create(config, NULL, &nothing);
    json_object(&characters, NULL);
    JSON_EACH (character, &characters) {
        check_name(&character);
        LIST_ADD(config->characters) = (NamedProfile){character.key, profile_create(config, NULL, &character)};
    }
}

Config *config_create(const cJSON *user, Problem *problem)
{
    check_top_level(user, problem);
    if (problem->found)
        return NULL;
    Config *config = memory_zeroed(1, sizeof *config);
    config->document = defaults_document();
    if (user != NULL)
        json_merge(config->document, user);
    JsonAt root = json_root(config->document, problem);
    read_limits(config, &root);
    check_targets(&root);
    config_check_voices(config, &root);
    config->clips = clip_library_read(&root);
    cJSON_DeleteItemFromObjectCaseSensitive(config->document, "clipFiles");
    read_profiles(config, &root);
    if (!problem->found)
        return config;
    config_free(config);
    return NULL;
}

void config_free(Config *config)
{
    if (config == NULL)
        return;
    for (size_t i = 0; i < config->characters.count; i++)
        profile_free(config->characters.items[i].profile);
    free(config->characters.items);
    profile_free(config->common);
    clip_library_free(config->clips);
    cJSON_Delete(config->document);
    free(config);
}

const char *config_warning(const Config *config, size_t index)
{
    return clip_library_warning(config->clips, index);
}

const cJSON *config_document(const Config *config)
{
    return config->document;
}

const Profile *config_profile(const Config *config, const char *character)
{
    for (size_t i = 0; i < config->characters.count; i++)
        if (strcmp(config->characters.items[i].name, character) == 0)
            return config->characters.items[i].profile;
    return config->common;
}
