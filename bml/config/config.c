#include "bml/config/profile.h"

#include "bml/base/setting.h"
#include "bml/config/defaults.h"

#include <stdlib.h>
#include <string.h>

static void read_limits(Config *config, const JsonAt *root)
{
    JsonAt limits = json_child(root, "limits");
    SETTING_READ(&limits, "behaviors", config->parse_limits.behaviors);
    SETTING_READ(&limits, "textBytes", config->parse_limits.text_bytes);
    SETTING_READ(&limits, "blocks", config->parse_limits.blocks);
    SETTING_READ(&limits, "depth", config->parse_limits.depth);
    SETTING_READ(&limits, "attributes", config->parse_limits.attributes);
    SETTING_READ(&limits, "seconds", config->parse_limits.seconds);
    SETTING_READ(&limits, "audioSeconds", config->parse_limits.audio_seconds);
    SETTING_READ(&limits, "solverSteps", config->most_solver_steps);
    SETTING_READ(&limits, "characters", config->most_characters);
    SETTING_READ(&limits, "targets", config->most_targets);
    SETTING_READ(&limits, "props", config->most_props);
}

static void check_props(const Config *config, const JsonAt *root)
{
    JsonAt props = json_child(root, "props");
    if (cJSON_GetArraySize(props.value) > config->most_props)
        json_fail(&props, "past the limit of %d props in a scene (limits.props)", config->most_props);
    JSON_EACH (prop, &props)
        if (json_member(json_member(root->value, "targets"), prop.key) != NULL ||
            json_member(json_member(root->value, "characters"), prop.key) != NULL)
            json_fail(&prop, "a target or a character has this name too");
}

static void read_profiles(Config *config, const JsonAt *root)
{
    JsonAt nothing = json_root(NULL, root->problem), characters = json_child(root, "characters");
    config->common = profile_create(config, NULL, &nothing);
    JSON_EACH (character, &characters)
        LIST_ADD(config->characters) = (NamedProfile){character.key, profile_create(config, NULL, &character)};
}

Config *config_create(const cJSON *user, Problem *problem)
{
    JsonAt written = setting_root(user, problem), version = json_child(&written, "version");
    if (!setting_check(&version) || !json_object(&written, CONFIG_SETTINGS.keys))
        return NULL;
    Config *config = memory_zeroed(1, sizeof *config);
    config->document = defaults_document();
    config->usual_ladder = cJSON_Duplicate(json_member(config->document, "ladder"), true);
    if (user != NULL)
        json_merge(config->document, user);
    JsonAt root = setting_root(config->document, problem);
    if (setting_check(&root)) {
        read_limits(config, &root);
        JsonAt targets = json_child(&root, "targets");
        json_require(&targets, "user");
        check_props(config, &root);
        config_check_voices(config, &root);
        config->clips = clip_library_read(&root);
        cJSON_DeleteItemFromObjectCaseSensitive(config->document, "clipFiles");
        read_profiles(config, &root);
    }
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
    cJSON_Delete(config->usual_ladder);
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
