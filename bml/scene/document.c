/* A scene as a document, which restore.c reads. It is one line, so that a file of commands can begin with it. */
#include "bml/scene/state.h"

enum { DECIMALS = 4 };

/* Begins the member of an object that comes after `count` others. */
static void put_key(Text *out, size_t count, const char *key)
{
    text_put(out, count > 0 ? "," : "");
    text_json_string(out, key);
    text_put(out, ":");
}

static void put_start(Text *out, const Character *character)
{
    Bearing bearing = body_bearing(character->body);
    text_put(out, ",\"start\":{\"position\":");
    text_json_numbers(out, bearing.position, 3, DECIMALS);
    text_put(out, ",\"yaw\":");
    text_number(out, bearing.yaw, 2);
    text_json_member(out, "stance", bearing.stance);
    text_json_member(out, "seat", bearing.seat != NULL ? bearing.seat->name : NULL);
    for (size_t i = 0; i < bearing.part_count; i++) {
        text_put(out, i == 0 ? ",\"poses\":{" : "");
        put_key(out, i, bearing.parts[i].part);
        text_json_string(out, bearing.parts[i].lexeme);
    }
    text_put(out, bearing.part_count > 0 ? "}}" : "}");
}

static void put_character(Text *out, const Character *character)
{
    text_put(out, "{\"name\":");
    text_json_string(out, character->name);
    text_printf(out, ",\"variant\":%zu", character->view.variant);
    put_start(out, character);
    text_printf(out, ",\"state\":\"%s\",\"config\":", CONVERSATION_STATES[character->state]);
    cJSON *settings = cJSON_Duplicate(character->profile->overrides, true);
    cJSON_DeleteItemFromObjectCaseSensitive(settings, "start");
    text_json_value(out, settings);
    cJSON_Delete(settings);
    text_put(out, "}");
}

static void put_prop(Text *out, const Scene *scene, const Prop *prop)
{
    Text members = {0};
    prop_print(prop, &members);
    text_printf(out, "{%s", members.bytes + 1);
    text_free(&members);
    if (prop->holder != NULL) {
        text_put(out, ",\"holder\":{\"character\":");
        text_json_string(out, scene_holder_name(scene, prop));
        text_printf(out, ",\"joint\":\"%sHand\",\"position\":", prop->hand == SIDE_LEFT ? "left" : "right");
        text_json_numbers(out, prop->grip.position.raw, 3, DECIMALS);
        text_put(out, ",\"rotation\":");
        text_json_numbers(out, prop->grip.rotation.raw, 4, DECIMALS);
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
        if (!target_is_point(target))
            continue;
        put_key(out, count++, target->name);
        text_json_numbers(out, target->position, 3, DECIMALS);
    }
    text_put(out, "},\"props\":{");
    for (size_t i = 0; i < scene->props.count; i++) {
        put_key(out, i, scene->props.items[i]->name);
        put_prop(out, scene, scene->props.items[i]);
    }
    text_put(out, "}}\n");
}
