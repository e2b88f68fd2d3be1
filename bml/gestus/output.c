/* Messages and frames. */
#include "bml/gestus/embedded.h"

#include <assert.h>
#include <string.h>

static_assert((int)GESTUS_JOINT_COUNT == JOINT_COUNT, "gestus.h repeats it");

/* False for a message that no client is sent. */
static bool write_message(GestusScene *scene, const Message *message)
{
    text_clear(&scene->json);
    if (message->type != MESSAGE_CHARACTER)
        return wire_message_json(&scene->json, message, NULL);
    const CharacterView *character = scene_character_named(scene->engine, message->character);
    if (character != NULL)
        wire_character(&scene->json, character, scene->face);
    return character != NULL;
}

static const char *member(const cJSON *object, const char *key, const char *otherwise)
{
    const char *value = cJSON_GetStringValue(json_member(object, key));
    return value != NULL ? value : otherwise;
}

/* Read back from the JSON, so that the two cannot disagree. */
static const GestusMessage *describe(GestusScene *scene, const Message *message)
{
    cJSON_Delete(scene->parsed);
    const cJSON *parsed = scene->parsed = cJSON_Parse(scene->json.bytes);
    scene->message = (GestusMessage){.type = member(parsed, "type", ""),
                                     .character = member(parsed, "character", ""),
                                     .id = member(parsed, "id", member(parsed, "block", "")),
                                     .time = cJSON_GetNumberValue(json_member(parsed, "time")),
                                     .json = scene->json.bytes,
                                     .request = message->request};
    const Utterance *line = message->utterance;
    if (message->type == MESSAGE_SPEECH)
        scene->message.sound = (GestusSound){line->rate, line->samples, line->sample_count};
    return &scene->message;
}

const GestusMessage *gestus_next_message(GestusScene *scene)
{
    locale_t hosts = embedded_enter();
    MessageList messages = scene_messages(scene->engine);
    const GestusMessage *next = NULL;
    while (next == NULL && scene->next_message < messages.count) {
        const Message *message = &messages.items[scene->next_message++];
        if (write_message(scene, message))
            next = describe(scene, message);
    }
    embedded_leave(hosts);
    return next;
}

const GestusFrame *gestus_frame(GestusScene *scene, size_t index)
{
    if (index >= scene_character_count(scene->engine))
        return NULL;
    const CharacterView *character = scene_character(scene->engine, index);
    const WireFrame *captured = &scene->captured;
    wire_frame_capture(&scene->captured, character, scene->face);
    for (int shape = 0; shape < captured->shape_count; shape++)
        scene->shapes[shape] = face_shape_name(character->face, scene->face, shape);
    scene->frame = (GestusFrame){.character = character->name,
                                 .time = (double)(scene_next_tick(scene->engine) - 1) / TICKS_PER_SECOND,
                                 .frozen = character->frozen,
                                 .rotations = captured->pose.rotations,
                                 .offsets = character->skeleton->offsets,
                                 .shape_count = (size_t)captured->shape_count,
                                 .shapes = scene->shapes,
                                 .weights = captured->weights};
    memcpy(scene->frame.root, captured->pose.root, sizeof scene->frame.root);
    return &scene->frame;
}

const char *gestus_joint_name(int joint)
{
    return joint >= 0 && joint < JOINT_COUNT ? joint_name(joint) : NULL;
}

int gestus_joint_parent(int joint)
{
    return joint >= 0 && joint < JOINT_COUNT ? joint_parent(joint) : -1;
}

int gestus_joint_find(const char *name)
{
    return joint_find(name);
}
