/* Replaces all that is in a scene: by what a document says, or by what its config starts with. A document is read and
 * checked whole before anything changes. */
#include "bml/scene/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    Start start;
    int state, variant; /* -1 for the next that is free */
    Profile *profile;   /* NULL for that of the config */
    unsigned hands;     /* a bit for each that holds a prop */
} Member;

typedef struct {
    const char *name;
    PropChange change;
    Member *holder, *sitter;
    Side hand;
    Placement grip;
} Item;

typedef struct {
    const Config *config;
    Member *members;
    Item *items;
    size_t member_count, item_count;
    HashMap members_by_name, items_by_name, targets_by_name;
} Document;

static bool is_in_every_scene(const char *name)
{
    return strcmp(name, "user") == 0 || strcmp(name, "camera") == 0;
}

static bool add_name(Document *document, HashMap *map, const JsonAt *at, const char *name, void *value)
{
    Problem invalid = {0};
    if (!parse_name_is_valid(name, "name", &invalid))
        return json_fail(at, "%s", invalid.message);
    if (hash_map_find(&document->members_by_name, name) != NULL ||
        hash_map_find(&document->items_by_name, name) != NULL ||
        hash_map_find(&document->targets_by_name, name) != NULL ||
        (map == &document->items_by_name && is_in_every_scene(name)))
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
    document->items = memory_zeroed(count_within(props, document->config->most_props, "props"), sizeof(Item));
    JSON_EACH (prop, props) {
        Item *item = &document->items[document->item_count++];
        item->name = prop.key;
        add_name(document, &document->items_by_name, &prop, prop.key, item);
        json_object(&prop, NAMES("shape", "size", "position", "yaw", "model", "color", "holder"));
        json_require(&prop, "position");
        prop_change_read(&prop, FARTHEST_POSITION, &item->change);
    }
}

static void read_settings(const Document *document, const JsonAt *settings, Member *member)
{
    const Profile *configured = config_profile(document->config, member->name);
    if (json_count_values(settings->value) > MOST_SET_VALUES + json_count_values(configured->overrides))
        json_fail(settings, "past the limit of %d values in a character's own settings", MOST_SET_VALUES);
    if (json_object(settings, NULL) && settings->value != NULL && settings->value->child != NULL)
        member->profile = profile_create(document->config, configured, settings);
}

/* Only a body knows which stances and poses there are, so the start is tried on one that is thrown away. */
static void check_start(Document *document, const JsonAt *at, Member *member)
{
    const Start *start = &member->start;
    Item *item = start->seat != NULL ? hash_map_find(&document->items_by_name, start->seat) : NULL;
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
        item->sitter = member;
    }
    const Profile *profile = member->profile != NULL ? member->profile : config_profile(document->config, member->name);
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
    document->members = memory_zeroed(count, sizeof(Member));
    JSON_EACH (character, characters) {
        Member *member = &document->members[document->member_count++];
        JsonAt start = json_child(&character, "start"), settings = json_child(&character, "config");
        if (!json_object(&character, NAMES("name", "variant", "start", "state", "config")) ||
            !json_require(&character, "name") || !json_string(&character, "name", &member->name) ||
            !add_name(document, &document->members_by_name, &character, member->name, member))
            return;
        member->variant = -1;
        json_int(&character, "variant", 0, UINT16_MAX, &member->variant);
        json_choice(&character, "state", CONVERSATION_STATES, &member->state);
        read_settings(document, &settings, member);
        if (parse_start(&start, &member->start))
            check_start(document, &start, member);
    }
}

static void read_holder(Document *document, const JsonAt *holder, Item *item)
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
    item->holder = hash_map_find(&document->members_by_name, name);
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
    Item *item = document->items;
    JSON_EACH (prop, &props) {
        JsonAt holder = json_child(&prop, "holder");
        if (holder.value != NULL && !cJSON_IsNull(holder.value))
            read_holder(document, &holder, item);
        item++;
    }
    return !root->problem->found;
}

/* With no body left to watch them, targets can go too. */
static void clear(Scene *scene, const JsonAt *targets)
{
    while (scene->characters.count > 0)
        scene_remove_character(scene, scene->characters.items[scene->characters.count - 1]);
    while (scene->props.count > 0)
        scene_change_prop(scene, scene->props.items[scene->props.count - 1]->name, &(PropChange){.remove = true},
                          &(Problem){0});
    for (size_t i = 0; i < scene->targets.count; i++) {
        Target *target = scene->targets.items[i];
        if (target->vacated || is_in_every_scene(target->name))
            continue;
        target->vacated = target->is_character = true;
        hash_map_remove(&scene->targets_by_name, target->name);
        target_announce(target, &scene->filling);
    }
    JSON_EACH (target, targets) {
        vec3 position;
        json_floats(&target, NULL, 3, -FARTHEST_POSITION, FARTHEST_POSITION, position);
        scene_move_target(scene, target.key, position, &(Problem){0});
    }
}

/* The checks have left nothing that can fail. */
static void fill(Scene *scene, Document *document)
{
    Problem none = {0};
    for (const Item *item = document->items; item < document->items + document->item_count; item++)
        scene_change_prop(scene, item->name, &item->change, &none);
    for (Member *member = document->members; member < document->members + document->member_count; member++) {
        Character *character = scene_add_character(scene, member->name, member->variant);
        if (member->profile != NULL)
            character_adopt(character, member->profile, member->profile);
        member->profile = NULL;
        character->state = (Manner)member->state;
        character_start(character, &member->start, &none);
    }
    for (const Item *item = document->items; item < document->items + document->item_count; item++)
        if (item->holder != NULL)
            scene_hand_prop(scene, scene_find_prop(scene, item->name), scene_find_character(scene, item->holder->name),
                            item->hand, item->grip);
}

bool scene_restore(Scene *scene, const JsonAt *root)
{
    Document document = {.config = scene->config};
    if (read_document(&document, root)) {
        JsonAt targets = json_child(root, "targets");
        clear(scene, &targets);
        fill(scene, &document);
    }
    for (size_t i = 0; i < document.member_count; i++)
        profile_free(document.members[i].profile);
    free(document.members);
    free(document.items);
    hash_map_free(&document.members_by_name);
    hash_map_free(&document.items_by_name);
    hash_map_free(&document.targets_by_name);
    return !root->problem->found;
}

void scene_close(Scene *scene)
{
    Problem checked = {0};
    JsonAt root = json_root(scene->config->document, &checked), targets = json_child(&root, "targets");
    clear(scene, &targets);
    scene_take_config_props(scene, NULL);
}
