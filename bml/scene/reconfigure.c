/* A running scene takes a new config. */
#include "bml/scene/state.h"

#include <string.h>

/* The members of `all` that are not the same in `base`, which may be NULL. */
static cJSON *difference(const cJSON *all, const cJSON *base)
{
    cJSON *rest = cJSON_CreateObject();
    for (const cJSON *item = all->child; item != NULL; item = item->next) {
        const cJSON *other = cJSON_GetObjectItemCaseSensitive(base, item->string);
        if (cJSON_Compare(item, other, true))
            continue;
        bool nests = cJSON_IsObject(item) && cJSON_IsObject(other) && strcmp(item->string, "avatar") != 0;
        cJSON_AddItemToObject(rest, item->string, nests ? difference(item, other) : cJSON_Duplicate(item, true));
    }
    return rest;
}

static void warn(Character *character, const char *what, const Problem *problem)
{
    Outbox *outbox = &character->scene->filling;
    outbox_add(outbox, MESSAGE_FEEDBACK, character->name, 0)->feedback =
        (Feedback){.type = FEEDBACK_WARNING,
                   .code = CODE_INVALID_COMMAND,
                   .message = arena_printf(&outbox->arena, "%s: %s", what, problem->message)};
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
            warn(character, "what \"set\" changed does not fit the new config, and is undone", &problem);
        cJSON_Delete(set);
    }
    character_adopt(character, own != NULL ? own : profile, own);
}

/* A target that a client moved stays, unless the config has moved it too. None is removed, since bodies watch them. */
static void move_targets(Scene *scene, const Config *old)
{
    Problem checked = {0};
    const cJSON *before = cJSON_GetObjectItemCaseSensitive(old->document, "targets");
    JsonAt root = json_root(scene->config->document, &checked), targets = json_child(&root, "targets");
    JSON_EACH (target, &targets) {
        vec3 position;
        json_floats(&target, NULL, 3, -FARTHEST_POSITION, FARTHEST_POSITION, position);
        if (!cJSON_Compare(target.value, cJSON_GetObjectItemCaseSensitive(before, target.key), true))
            scene_move_target(scene, target.key, position, &(Problem){0});
    }
}

void scene_reconfigure(Scene *scene, const Config *config)
{
    const Config *old = scene->config;
    scene->config = config;
    scene_take_config_props(scene, old);
    move_targets(scene, old);
    for (size_t i = 0; i < scene->characters.count; i++)
        reconfigure_character(scene->characters.items[i], old);
}
