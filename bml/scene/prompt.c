/* What a language model is told that it may write for a character. */
#include "bml/scene/state.h"

#include <stdlib.h>
#include <string.h>

/* In a list. A model gains nothing from more. */
enum { MOST_NAMES = 200 };

typedef LIST(const char *) NameList;

/* One that no tag can hold is of no use. */
static void add_name(NameList *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return;
    if (names->count < MOST_NAMES && strpbrk(name, "[]\r\n") == NULL)
        LIST_ADD(*names) = name;
}

static void add_keys(NameList *names, const cJSON *object)
{
    for (const cJSON *member = cJSON_IsObject(object) ? object->child : NULL; member != NULL; member = member->next)
        add_name(names, member->string);
}

/* Writes nothing if there are none. It empties the list. */
static void put_line(Text *out, const char *opening, NameList *names)
{
    for (size_t i = 0; i < names->count; i++)
        text_printf(out, "%s%s%s", i == 0 ? opening : ", ", names->items[i], i + 1 == names->count ? ".\n" : "");
    names->count = 0;
}

static void put_tags(Text *out, const cJSON *document, NameList *names)
{
    add_keys(names, json_member(document, "emotions"));
    add_name(names, "neutral");
    put_line(out, "An emotion's name in brackets, such as [neutral], shows from there on. Emotions: ", names);
    add_keys(names, json_member(document, "clips"));
    add_keys(names, json_member(document, "gestures"));
    put_line(out, "[gesture:NAME] makes a gesture. Gestures: ", names);
    add_keys(names, json_member(document, "headMoves"));
    put_line(out, "[head:NAME] moves your head. Movements: ", names);
    const cJSON *emoters = json_member(document, "emoters");
    for (const cJSON *emoter = emoters != NULL ? emoters->child : NULL; emoter != NULL; emoter = emoter->next)
        if (!cJSON_IsTrue(json_member(emoter, "ambient")))
            add_keys(names, json_member(emoter, "emotes"));
    put_line(out, "[emote:NAME] makes a brief face. Faces: ", names);
}

static void put_targets(Text *out, const Scene *scene, const char *character, NameList *names)
{
    for (size_t i = 0; i < scene->targets.count; i++)
        if (!scene->targets.items[i]->vacated && strcmp(scene->targets.items[i]->name, character) != 0)
            add_name(names, scene->targets.items[i]->name);
    put_line(out, "[point:TARGET] points, [look:TARGET] looks and [walk:TARGET] walks there. Targets: ", names);
}

void scene_print_prompt(const Scene *scene, const char *character, Text *out)
{
    cJSON *document = profile_document(scene_profile_of(scene, character), scene->config);
    NameList names = {0};
    text_put(out,
             "Your reply is spoken aloud by an animated character, so write plain sentences. It gestures by itself.");
    if (cJSON_IsTrue(json_member(json_member(document, "say"), "tags"))) {
        text_put(
            out,
            " Where it helps, direct it with a tag in square brackets, just before the word that the tag goes with, "
            "as in: Yes, [head:NOD] of course. Tags are not spoken. Use only these:\n");
        put_tags(out, document, &names);
        put_targets(out, scene, character, &names);
        text_put(out, "[pause:0.5] is silent for that many seconds.\n"
                      "[event:NAME] and [mark:NAME] signal the application; write them only if you are told to.\n");
    }
    free(names.items);
    cJSON_Delete(document);
}
