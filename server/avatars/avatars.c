#include "server/avatars/avatars.h"

#include "bml/props/prop.h"
#include "server/system/system.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CONFIGURED_BYTES = 1 << 30 };

static const char SERVED_AT[] = "/avatars/";

struct Avatars {
    LIST(AvatarFile *) files;
    size_t bytes;
};

static AvatarFile *find(const Avatars *avatars, const char *id)
{
    for (size_t i = 0; avatars != NULL && i < avatars->files.count; i++)
        if (strcmp(avatars->files.items[i]->id, id) == 0)
            return avatars->files.items[i];
    return NULL;
}

/* Both take the reference. `at` is what named the file. */
static void keep(Avatars *avatars, const JsonAt *at, AvatarFile *file)
{
    if (find(avatars, file->id) != NULL) {
        avatar_file_release(file);
        return;
    }
    LIST_ADD(avatars->files) = file;
    avatars->bytes += file->length;
    if (avatars->bytes > MOST_CONFIGURED_BYTES)
        json_fail(at, "the avatars and models together are past the limit of %d MiB", MOST_CONFIGURED_BYTES >> 20);
}

static void put_on(Avatars *avatars, const JsonAt *at, AvatarFile *file)
{
    cJSON_DeleteItemFromObjectCaseSensitive((cJSON *)at->value, "avatar");
    cJSON_AddItemToObject((cJSON *)at->value, "avatar", cJSON_Duplicate(file->description, true));
    keep(avatars, at, file);
}

/* A URL is left for renderers, and a name of the wrong length for the engine to refuse. */
static void embed_model(Avatars *avatars, const JsonAt *prop, const char *config_path)
{
    JsonAt at = json_child(prop, "model");
    const char *model = cJSON_GetStringValue(at.value);
    if (model == NULL || model[0] == '\0' || strlen(model) > LONGEST_MODEL || string_starts_with(model, SERVED_AT) ||
        strstr(model, "://") != NULL || at.problem->found)
        return;
    Problem problem = {0};
    char *path = path_beside(config_path, model);
    AvatarFile *file = avatar_file_of_model(path, &problem);
    free(path);
    if (file == NULL) {
        json_fail(&at, "%.128s: %s", model, problem.message);
        return;
    }
    Text address = {0};
    text_printf(&address, "%s%s", SERVED_AT, file->id);
    cJSON_ReplaceItemInObjectCaseSensitive((cJSON *)prop->value, "model", cJSON_CreateString(address.bytes));
    text_free(&address);
    keep(avatars, prop, file);
}

/* A description, or what is neither that nor a file, is left for the engine. */
static void embed(Avatars *avatars, const JsonAt *settings, const char *config_path)
{
    JsonAt at = json_child(settings, "avatar");
    AvatarFile *file = NULL;
    if (cJSON_IsObject(at.value) && json_child(&at, "id").value == NULL) {
        file = avatar_file_of_map(&at, config_path);
    } else if (cJSON_IsString(at.value) && at.value->valuestring[0] != '\0') {
        Problem problem = {0};
        char *path = path_beside(config_path, at.value->valuestring);
        file = avatar_file_read(path, &problem);
        if (file == NULL)
            json_fail(&at, "%.128s: %s", at.value->valuestring, problem.message);
        free(path);
    }
    if (file != NULL)
        put_on(avatars, settings, file);
}

Avatars *avatars_embed(cJSON *user, const char *config_path, AvatarFile *given, Problem *problem)
{
    Avatars *avatars = memory_zeroed(1, sizeof *avatars);
    JsonAt root = json_root(user, problem), characters = json_child(&root, "characters");
    if (given != NULL && cJSON_IsObject(user))
        put_on(avatars, &root, avatar_file_retain(given));
    else
        embed(avatars, &root, config_path);
    JSON_EACH (character, &characters)
        embed(avatars, &character, config_path);
    JsonAt props = json_child(&root, "props");
    JSON_EACH (prop, &props)
        embed_model(avatars, &prop, config_path);
    return avatars;
}

void avatars_free(Avatars *avatars)
{
    if (avatars == NULL)
        return;
    for (size_t i = 0; i < avatars->files.count; i++)
        avatar_file_release(avatars->files.items[i]);
    free(avatars->files.items);
    free(avatars);
}

AvatarFile *avatars_find(Avatars *avatars, const char *id)
{
    return avatar_file_retain(find(avatars, id));
}

AvatarFile *avatars_find_model(Avatars *avatars, const char *model)
{
    return string_starts_with(model, SERVED_AT) ? avatars_find(avatars, model + strlen(SERVED_AT)) : NULL;
}

void avatar_put_command(const AvatarFile *file, Text *command)
{
    text_put(command, "{\"type\":\"set\",\"config\":{\"avatar\":");
    text_json_value(command, file->description);
    text_put(command, "}}");
}
