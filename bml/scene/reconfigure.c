/* A running scene takes a new config. */
#include "bml/scene/state.h"

#include <string.h>

/* The members of `all` that are not the same in `base`, which may be NULL. */
static cJSON *difference(const cJSON *all, const cJSON *base)
{
    cJSON *rest = cJSON_CreateObject();
    for (const cJSON *item = all->child; item != NULL; item = item->next) {
        const cJSON *other = json_member(base, item->string);
        if (cJSON_Compare(item, other, true))
            continue;
        bool nests = cJSON_IsObject(item) && cJSON_IsObject(other) && strcmp(item->string, "avatar") != 0;
        cJSON_AddItemToObject(rest, item->string, nests ? difference(item, other) : cJSON_Duplicate(item, true));
    }
    return rest;
}

/* What `set` laid over the old config is laid over the new one. */
static void reconfigure_character(Character *character, const Config *old)
{
    const Config *config = character->scene->config;
    const Profile *profile = config_profile(config, character->name);
    Profile *own = NULL;
    if (character->own_profile != NULL) {
        Problem problem = {0};
        cJSON *set = difference(character->own_profile->overrides, config_profile(old, character->name)->overrides);
        JsonAt patch = json_root(set, &problem);
        own = profile_create(config, profile, &patch);
        if (own == NULL)
            outbox_warn(&character->scene->filling, character->name, 0, NULL, CODE_INVALID_COMMAND,
                        "what \"set\" changed does not fit the new config, and is undone: %s", problem.message);
        cJSON_Delete(set);
    }
    character_adopt(character, own != NULL ? own : profile, own);
}

void scene_reconfigure(Scene *scene, const Config *config)
{
    const Config *old = scene->config;
    scene->config = config;
    scene_take_config_props(scene, old);
    /* A target that a client moved stays, unless the config has moved it too. None is removed: bodies watch them. */
    scene_move_targets(scene, json_member(config->document, "targets"), json_member(old->document, "targets"));
    for (size_t i = 0; i < scene->characters.count; i++)
        reconfigure_character(scene->characters.items[i], old);
}
