/* Replaces all that is in a scene: by what a document says, or by what its config starts with. A document is read and
 * checked whole before anything changes. */
#include "bml/scene/state.h"

#include <stdlib.h>

typedef struct {
    const char *name;
    Start start;
    int state, variant; /* -1 for the next that is free */
    Profile *profile;   /* NULL for that of the config */
    unsigned hands;     /* a bit for each that holds a prop */
} CharacterEntry;

typedef struct {
    const char *name;
    PropChange change;
    CharacterEntry *holder, *sitter;
    Side hand;
    Placement grip;
} PropEntry;

typedef struct {
    const Config *config;
    CharacterEntry *characters;
    PropEntry *props;
    size_t character_count, prop_count;
    HashMap characters_by_name, props_by_name, targets_by_name;
} Document;

static bool add_name(Document *document, HashMap *map, const JsonAt *at, const char *name, void *value)
{
    Problem invalid = {0};
    if (!parse_name_is_valid(name, "name", &invalid))
        return json_fail(at, "%s", invalid.message);
    if (hash_map_find(&document->characters_by_name, name) != NULL ||
        hash_map_find(&document->props_by_name, name) != NULL ||
        hash_map_find(&document->targets_by_name, name) != NULL ||
        (map == &document->props_by_name && is_in_every_scene(name)))
        return json_fail(at, "another character, target or prop is called \"%s\"", name);
    hash_map_add(map, name, value);
    return true;
}

static size_t count_within(const JsonAt *at, int limit, const char *what)
{
    int count = at->problem->found ? 0 : cJSON_GetArraySize(at->value);
    if (count > limit)
        json_fail(at, "past the limit of %d %s in a scene (limits.%s)", limit, what, what);
    return count > limit ? 0 : (size_t)count;
}

static void read_targets(Document *document, const JsonAt *targets)
{
    json_object(targets, NULL);
    int kept = (json_member(targets->value, "user") == NULL) + (json_member(targets->value, "camera") == NULL);
    count_within(targets, document->config->most_targets - kept, "targets");
    JSON_EACH (target, targets) {
        vec3 position;
        add_name(document, &document->targets_by_name, &target, target.key, document);
        json_floats(&target, NULL, 3, -FARTHEST_POSITION, FARTHEST_POSITION, position);
    }
}

static void read_props(Document *document, const JsonAt *props)
{
    json_object(props, NULL);
    document->props = memory_zeroed(count_within(props, document->config->most_props, "props"), sizeof(PropEntry));
    JSON_EACH (prop, props) {
        PropEntry *item = &document->props[document->prop_count++];
        item->name = prop.key;
        add_name(document, &document->props_by_name, &prop, prop.key, item);
        json_object(&prop, NAMES("shape", "size", "position", "yaw", "model", "color", "holder"));
        json_require(&prop, "position");
        prop_change_read(&prop, FARTHEST_POSITION, &item->change);
    }
}

static void read_settings(const Document *document, const JsonAt *settings, CharacterEntry *entry)
{
    const Profile *configured = config_profile(document->config, entry->name);
    if (json_count_values(settings->value) > MOST_SET_VALUES + json_count_values(configured->overrides))
        json_fail(settings, "past the limit of %d values in a character's own settings", MOST_SET_VALUES);
    if (json_object(settings, NULL) && settings->value != NULL && settings->value->child != NULL)
        entry->profile = profile_create(document->config, configured, settings);
}

/* Only a body knows which stances and poses there are, so the start is tried on one that is thrown away. */
static void check_start(Document *document, const JsonAt *at, CharacterEntry *entry)
{
    const Start *start = &entry->start;
    PropEntry *item = start->seat != NULL ? hash_map_find(&document->props_by_name, start->seat) : NULL;
    if (start->seat != NULL && (item == NULL || item->sitter != NULL)) {
        json_fail(at, item == NULL ? "there is no prop \"%.64s\" to sit on" : "two characters sit on \"%.64s\"",
                  start->seat);
        return;
    }
    Prop seat = {.name = (char *)start->seat, .serial = 1};
    if (item != NULL) {
        PropChange bare = item->change;
        bare.model = bare.color = NULL;
        prop_change_apply(&bare, &seat);
        item->sitter = entry;
    }
    const Profile *profile = entry->profile != NULL ? entry->profile : config_profile(document->config, entry->name);
    Body *body = body_create(profile->body, 0, true);
    Bearing bearing = start_bearing(start, item != NULL ? &seat : NULL);
    Problem unknown = {0};
    if (!body_take_bearing(body, &bearing, &unknown))
        json_fail(at, "%s", unknown.message);
    body_destroy(body);
}

static void read_characters(Document *document, const JsonAt *characters)
{
    json_array(characters, 0, INT32_MAX);
    size_t count = count_within(characters, document->config->most_characters, "characters");
    document->characters = memory_zeroed(count, sizeof(CharacterEntry));
    JSON_EACH (character, characters) {
        CharacterEntry *entry = &document->characters[document->character_count++];
        JsonAt start = json_child(&character, "start"), settings = json_child(&character, "config");
        if (!json_object(&character, NAMES("name", "variant", "start", "state", "config")) ||
            !json_require(&character, "name") || !json_string(&character, "name", &entry->name) ||
            !add_name(document, &document->characters_by_name, &character, entry->name, entry))
            return;
        entry->variant = -1;
        json_int(&character, "variant", 0, UINT16_MAX, &entry->variant);
        json_choice(&character, "state", CONVERSATION_STATES, &entry->state);
        read_settings(document, &settings, entry);
        if (parse_start(&start, &entry->start))
            check_start(document, &start, entry);
    }
}

static void read_holder(Document *document, const JsonAt *holder, PropEntry *item)
{
    const char *name = NULL;
    int hand = 0;
    item->grip.rotation = GLMS_QUAT_IDENTITY;
    if (!json_object(holder, NAMES("character", "joint", "position", "rotation")) ||
        !json_require(holder, "character") || !json_require(holder, "joint") ||
        !json_string(holder, "character", &name) ||
        !json_choice(holder, "joint", NAMES("leftHand", "rightHand"), &hand) ||
        !json_floats(holder, "position", 3, -LARGEST_PROP, LARGEST_PROP, item->grip.position.raw) ||
        !json_floats(holder, "rotation", 4, -1, 1, item->grip.rotation.raw))
        return;
    item->grip.rotation = glms_quat_normalize(item->grip.rotation);
    item->hand = hand == 0 ? SIDE_LEFT : SIDE_RIGHT;
    item->holder = hash_map_find(&document->characters_by_name, name);
    if (item->holder == NULL)
        json_fail(holder, "there is no character \"%.64s\"", name);
    else if (item->sitter != NULL)
        json_fail(holder, "somebody is sitting on it");
    else if (item->holder->hands >> hand & 1)
        json_fail(holder, "that hand holds another prop");
    else
        item->holder->hands |= 1U << hand;
}

static bool read_document(Document *document, const JsonAt *root)
{
    JsonAt targets = json_child(root, "targets"), props = json_child(root, "props");
    JsonAt characters = json_child(root, "characters");
    read_targets(document, &targets);
    read_props(document, &props);
    read_characters(document, &characters);
    PropEntry *item = document->props;
    JSON_EACH (prop, &props) {
        JsonAt holder = json_child(&prop, "holder");
        if (holder.value != NULL && !cJSON_IsNull(holder.value))
            read_holder(document, &holder, item);
        item++;
    }
    return !root->problem->found;
}

/* With no body left to watch them, targets can go too. Those that `source` has are then added. */
static void clear(Scene *scene, const cJSON *source)
{
    while (scene->characters.count > 0)
        scene_remove_character(scene, scene->characters.items[scene->characters.count - 1]);
    while (scene->props.count > 0)
        scene_remove_prop(scene, scene->props.items[scene->props.count - 1]);
    for (size_t i = 0; i < scene->targets.count; i++) {
        Target *target = scene->targets.items[i];
        if (target->vacated || is_in_every_scene(target->name))
            continue;
        scene_vacate_target(scene, target);
        target_announce(target, &scene->filling);
    }
    scene_move_targets(scene, json_member(source, "targets"), NULL);
}

/* The checks have left nothing that can fail. */
static void fill(Scene *scene, Document *document)
{
    Problem none = {0};
    for (const PropEntry *item = document->props; item < document->props + document->prop_count; item++)
        scene_change_prop(scene, item->name, &item->change, &none);
    for (CharacterEntry *entry = document->characters; entry < document->characters + document->character_count;
         entry++) {
        Character *character = scene_add_character(scene, entry->name, entry->variant);
        if (entry->profile != NULL)
            character_adopt(character, entry->profile, entry->profile);
        entry->profile = NULL;
        character->state = (Manner)entry->state;
        character_start(character, &entry->start, &none);
    }
    for (const PropEntry *item = document->props; item < document->props + document->prop_count; item++)
        if (item->holder != NULL)
            scene_hand_prop(scene, scene_find_prop(scene, item->name), scene_find_character(scene, item->holder->name),
                            item->hand, item->grip);
}

bool scene_restore(Scene *scene, const JsonAt *root)
{
    Document document = {.config = scene->config};
    if (read_document(&document, root)) {
        clear(scene, root->value);
        fill(scene, &document);
    }
    for (size_t i = 0; i < document.character_count; i++)
        profile_free(document.characters[i].profile);
    free(document.characters);
    free(document.props);
    hash_map_free(&document.characters_by_name);
    hash_map_free(&document.props_by_name);
    hash_map_free(&document.targets_by_name);
    return !root->problem->found;
}

void scene_close(Scene *scene)
{
    clear(scene, scene->config->document);
    scene_take_config_props(scene, NULL);
}
