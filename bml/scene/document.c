/* A scene as a document, which restore.c reads. It is one line, so that a file of commands can begin with it. */
#include "bml/scene/state.h"

static void put_numbers(Text *out, const float *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        text_put(out, i == 0 ? "[" : ",");
        text_number(out, numbers[i], 4);
    }
    text_put(out, "]");
}

/* Begins the member of an object that comes after `count` others. */
static void put_key(Text *out, size_t count, const char *key)
{
    text_put(out, count > 0 ? "," : "");
    text_json_string(out, key);
    text_put(out, ":");
}

static void put_string(Text *out, size_t count, const char *key, const char *value)
{
    if (value == NULL)
        return;
    put_key(out, count, key);
    text_json_string(out, value);
}

static void put_start(Text *out, const Character *character)
{
    Bearing bearing = body_bearing(character->body);
    text_put(out, ",\"start\":{\"position\":");
    put_numbers(out, bearing.position, 3);
    text_put(out, ",\"yaw\":");
    text_number(out, bearing.yaw, 2);
    put_string(out, 1, "stance", bearing.stance);
    put_string(out, 1, "seat", bearing.seat != NULL ? bearing.seat->name : NULL);
    for (size_t i = 0; i < bearing.part_count; i++) {
        text_put(out, i == 0 ? ",\"poses\":{" : "");
        put_string(out, i, bearing.parts[i].part, bearing.parts[i].lexeme);
    }
    text_put(out, bearing.part_count > 0 ? "}}" : "}");
}

static void put_character(Text *out, const Character *character)
{
    text_put(out, "{");
    put_string(out, 0, "name", character->name);
    text_printf(out, ",\"variant\":%zu", character->slot);
    put_start(out, character);
    put_string(out, 1, "state", CONVERSATION_STATES[character->state]);
    cJSON *settings = cJSON_Duplicate(character->profile->overrides, true);
    cJSON_DeleteItemFromObjectCaseSensitive(settings, "start");
    char *printed = cJSON_PrintUnformatted(settings);
    text_printf(out, ",\"config\":%s}", printed != NULL ? printed : "{}");
    cJSON_free(printed);
    cJSON_Delete(settings);
}

static void put_prop(Text *out, const Scene *scene, const Prop *prop)
{
    Text members = {0};
    prop_print(prop, &members);
    text_printf(out, "{%s", members.bytes + 1);
    text_free(&members);
    for (size_t i = 0; prop->holder != NULL && i < scene->characters.count; i++) {
        const Character *character = scene->characters.items[i];
        if (character->body != prop->holder)
            continue;
        text_put(out, ",\"holder\":{");
        put_string(out, 0, "character", character->name);
        put_string(out, 1, "joint", prop->hand == SIDE_LEFT ? "leftHand" : "rightHand");
        text_put(out, ",\"position\":");
        put_numbers(out, prop->grip.position.raw, 3);
        text_put(out, ",\"rotation\":");
        put_numbers(out, prop->grip.rotation.raw, 4);
        text_put(out, "}");
    }
    text_put(out, "}");
}

void scene_print_document(const Scene *scene, Text *out)
{
    text_printf(out, "{\"type\":\"scene\",\"version\":%d,\"characters\":[", SCENE_DOCUMENT_VERSION);
    for (size_t i = 0; i < scene->characters.count; i++) {
        text_put(out, i > 0 ? "," : "");
        put_character(out, scene->characters.items[i]);
    }
    text_put(out, "],\"targets\":{");
    for (size_t i = 0, count = 0; i < scene->targets.count; i++) {
        const Target *target = scene->targets.items[i];
        if (target->is_character || target->prop != NULL)
            continue;
        put_key(out, count++, target->name);
        put_numbers(out, target->position, 3);
    }
    text_put(out, "},\"props\":{");
    for (size_t i = 0; i < scene->props.count; i++) {
        text_put(out, i > 0 ? "," : "");
        put_key(out, 0, scene->props.items[i]->name);
        put_prop(out, scene, scene->props.items[i]);
    }
    text_put(out, "}}\n");
}
