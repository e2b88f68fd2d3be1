/* What a client can ask of a scene without changing it. */
#include "server/live/live.h"

#include <string.h>

static void put_flag(Text *out, const char *name, bool value)
{
    text_printf(out, ",\"%s\":%s", name, value ? "true" : "false");
}

static void list_characters(const Scene *scene, const char *wanted, Text *list)
{
    text_put(list, "[");
    for (size_t i = 0; i < scene_character_count(scene); i++) {
        const CharacterView *character = scene_character(scene, i);
        if (wanted[0] != '\0' && strcmp(wanted, character->name) != 0)
            continue;
        text_put(list, list->length > 1 ? ",\n{\"name\":" : "{\"name\":");
        text_json_string(list, character->name);
        text_printf(list, ",\"state\":\"%s\",\"blocks\":%zu", character->state, character->block_count);
        put_flag(list, "speaking", character->speaking);
        put_flag(list, "paused", character->paused);
        put_flag(list, "frozen", character->frozen);
        text_put(list, "}");
    }
    text_put(list, "]\n");
}

void query_answer(Query query, const Scene *scene, const char *character, Text *answer)
{
    if (query == QUERY_CHARACTERS)
        list_characters(scene, character, answer);
    else if (query == QUERY_SETTINGS)
        scene_print_settings(scene, character, answer);
    else if (query == QUERY_PROMPT)
        scene_print_prompt(scene, character, answer);
    else
        scene_print_document(scene, answer);
}
