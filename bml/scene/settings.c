/* A character's settings, as a client may read them. */
#include "bml/scene/state.h"

#include "bml/base/setting.h"

void config_print_settings(const Config *config, const Scene *scene, const char *character, Text *out)
{
    const Character *found = scene != NULL ? scene_find_character(scene, character) : NULL;
    const Profile *profile = found != NULL ? found->profile : config_profile(config, character);
    cJSON *document = profile_document(profile, config), *settings = cJSON_CreateObject();
    for (const char *const *key = CHARACTER_SETTINGS.keys; *key != NULL; key++) {
        cJSON *value = cJSON_DetachItemFromObjectCaseSensitive(document, *key);
        if (value != NULL)
            cJSON_AddItemToObjectCS(settings, *key, value);
    }
    char *printed = cJSON_PrintUnformatted(settings);
    text_printf(out, "%s\n", printed != NULL ? printed : "{}");
    cJSON_free(printed);
    cJSON_Delete(settings);
    cJSON_Delete(document);
}
