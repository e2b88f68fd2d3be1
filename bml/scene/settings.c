/* A character's settings, as a client may read them. */
#include "bml/scene/state.h"

#include "bml/base/setting.h"

void scene_print_settings(const Scene *scene, const char *character, Text *out)
{
    cJSON *document = profile_document(scene_profile_of(scene, character), scene->config);
    cJSON *settings = cJSON_CreateObject();
    for (const char *const *key = CHARACTER_SETTINGS.keys; *key != NULL; key++) {
        cJSON *value = cJSON_DetachItemFromObjectCaseSensitive(document, *key);
        if (value != NULL)
            cJSON_AddItemToObjectCS(settings, *key, value);
    }
    text_json_value(out, settings);
    text_put(out, "\n");
    cJSON_Delete(settings);
    cJSON_Delete(document);
}
