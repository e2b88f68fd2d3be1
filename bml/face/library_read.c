/* Reads emotes, emotions, lexemes and action units. Each comes down to a list of components. */
#include "bml/face/config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_REPEATERS = 64 };

/* For lexemes and action units, and for whatever an emote's component leaves out. */
static const Component USUAL = {.max = {1}, .on = 0.3F, .hold = 1, .off = 0.45F};

/* Gives the config the lender's list of this name. */
#define BORROW_LIST(config, list) ((config)->list = (config)->lender->list, (config)->list.capacity = 0)

static int resolve_shape(FaceConfig *config, const JsonAt *at, const char *name)
{
    int shape = shape_find_arkit(name);
    if (shape < 0)
        shape = shape_find_own(config->own_shapes.items, (int)config->own_shapes.count, name);
    if (shape >= 0)
        return shape;
    if (config->own_shapes.count == MOST_OWN_SHAPES) {
        json_fail(at, "a config may name at most %d shapes beside those of ARKit", MOST_OWN_SHAPES);
        return -1;
    }
    ShapeName own = {{0}};
    memcpy(own.text, name, strlen(name) + 1);
    LIST_ADD(config->own_shapes) = own;
    return ARKIT_SHAPE_COUNT + (int)config->own_shapes.count - 1;
}

static void read_bone(Component *component, const JsonAt *named_at, const char *name, const JsonAt *turn)
{
    component->bone = true;
    component->target = joint_find(name);
    if (component->target < 0) {
        Suggestion suggestion = {.wanted = name};
        for (int joint = 0; joint < JOINT_COUNT; joint++)
            suggestion_offer(&suggestion, joint_name(joint));
        json_fail_unknown(named_at, "bone", &suggestion);
    }
    setting_floats(turn, NULL, component->max);
    glm_vec3_scale(component->max, GLM_PIf / 180, component->max);
}

/* Either place may be absent. */
static Components read_targets(FaceConfig *config, const JsonAt *shapes, const JsonAt *bones)
{
    size_t room = (size_t)cJSON_GetArraySize(shapes->value) + (size_t)cJSON_GetArraySize(bones->value), count = 0;
    Component *items = arena_alloc(&config->arena, room, sizeof *items);
    JSON_EACH (item, shapes) {
        items[count] = USUAL;
        items[count].target = resolve_shape(config, &item, item.key);
        items[count++].max[0] = (float)setting_number(&item, NULL, 0);
    }
    JSON_EACH (item, bones) {
        items[count] = USUAL;
        read_bone(&items[count++], &item, item.key, &item);
    }
    return (Components){items, count};
}

Components face_read_shapes(FaceConfig *config, const JsonAt *at)
{
    JsonAt no_bones = json_root(NULL, at->problem);
    return read_targets(config, at, &no_bones);
}

static Components read_pose(FaceConfig *config, const JsonAt *at)
{
    JsonAt shapes = json_child(at, "shapes"), bones = json_child(at, "bones");
    return read_targets(config, &shapes, &bones);
}

static bool ends_with(const char *name, const char *end)
{
    return strlen(name) >= strlen(end) && strcmp(name + strlen(name) - strlen(end), end) == 0;
}

static bool lies_opposite(const FaceConfig *config, const Component *component, FaceSide side)
{
    int target = component->target;
    if (component->bone)
        return target >= JOINT_EYE && (target >= JOINT_EYE + JOINTS_PER_SIDE) == (side == FACE_LEFT_SIDE);
    const char *name =
        target < ARKIT_SHAPE_COUNT ? ARKIT_NAMES[target] : config->own_shapes.items[target - ARKIT_SHAPE_COUNT].text;
    return ends_with(name, side == FACE_LEFT_SIDE ? "Right" : "Left");
}

/* One side is written out, or else it is the whole without the other side's shapes. */
static Components read_side(FaceConfig *config, const JsonAt *at, Components both, FaceSide side)
{
    JsonAt written = json_child(at, side == FACE_LEFT_SIDE ? "left" : "right");
    if (written.value != NULL)
        return read_pose(config, &written);
    Component *items = arena_alloc(&config->arena, both.count, sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < both.count; i++)
        if (!lies_opposite(config, &both.items[i], side))
            items[count++] = both.items[i];
    return (Components){items, count};
}

static Expression read_expression(FaceConfig *config, const JsonAt *at)
{
    Expression expression = {.name = arena_string(&config->arena, at->key)};
    Components both = expression.sides[FACE_BOTH_SIDES] = read_pose(config, at);
    expression.sides[FACE_LEFT_SIDE] = read_side(config, at, both, FACE_LEFT_SIDE);
    expression.sides[FACE_RIGHT_SIDE] = read_side(config, at, both, FACE_RIGHT_SIDE);
    return expression;
}

static Expression lent_expression(const Expression *lent, const char *name)
{
    while (strcmp(lent->name, name) != 0)
        lent++;
    return *lent;
}

static Component read_component(FaceConfig *config, const JsonAt *at)
{
    Component component = USUAL;
    JsonAt max = json_child(at, "max"), bone = json_child(at, "bone");
    if (bone.value != NULL) {
        read_bone(&component, &bone, bone.value->valuestring, &max);
    } else {
        component.target = resolve_shape(config, at, setting_text(at, "shape", ""));
        SETTING_READ(&max, NULL, component.max[0]);
    }
    SETTING_READ(at, "delay", component.delay);
    SETTING_READ(at, "on", component.on);
    SETTING_READ(at, "hold", component.hold);
    SETTING_READ(at, "off", component.off);
    return component;
}

static uint64_t fingerprint_of(const Emote *emote, const JsonAt *at)
{
    const EmoteVariation *variation = &emote->variation;
    char *printed = cJSON_PrintUnformatted(at->value);
    Text text = {0};
    text_printf(&text, "%s %d %a %a %a", printed, variation->varies_hold, variation->holds[0], variation->holds[1],
                variation->least_extent);
    uint64_t fingerprint = random_derive(emote->key, text.bytes);
    cJSON_free(printed);
    text_free(&text);
    return fingerprint;
}

static void read_repeater(Emote *emote, const JsonAt *at)
{
    double delay = setting_number(at, "delay", 0), cycle = 0;
    if (at->value == NULL || setting_number(at, "enabled", 0) == 0)
        return;
    for (size_t i = 0; i < emote->components.count; i++) {
        const Component *component = &emote->components.items[i];
        cycle = fmax(cycle, (double)component->delay + component->on + component->hold + component->off);
    }
    emote->period = cycle + delay;
    emote->repeater_delay = delay;
    emote->first_cycle = (const double[]){0, delay, cycle, cycle + delay}[(int)setting_number(at, "start", 0)];
    emote->fingerprint = fingerprint_of(emote, at->parent);
    if (emote->period < SHORTEST_CYCLE)
        json_fail(at, "a cycle must last at least %g s", SHORTEST_CYCLE);
}

static Aliases read_aliases(FaceConfig *config, const JsonAt *owner)
{
    JsonAt at = json_child(owner, "aliases");
    Aliases aliases = {arena_alloc(&config->arena, (size_t)cJSON_GetArraySize(at.value), sizeof *aliases.items), 0};
    JSON_EACH (item, &at)
        aliases.items[aliases.count++] = arena_string(&config->arena, item.value->valuestring);
    return aliases;
}

static Components read_components(FaceConfig *config, const JsonAt *emote)
{
    JsonAt at = json_child(emote, "components");
    float dynamics = (float)setting_number(emote, "dynamics", 0);
    bool persistent = setting_number(emote, "persistent", 0) != 0;
    Component *items = arena_alloc(&config->arena, (size_t)cJSON_GetArraySize(at.value), sizeof *items);
    size_t count = 0;
    JSON_EACH (item, &at) {
        Component *component = &items[count++];
        *component = read_component(config, &item);
        glm_vec3_scale(component->max, dynamics, component->max);
        component->persistent = persistent && !component->bone && !at.problem->found;
    }
    return (Components){items, count};
}

static void read_memberships(Emote *emote, const JsonAt *at)
{
    PoolKind emphasis = setting_number(at, "alwaysFire", 0) != 0 ? POOL_ALWAYS_FIRED : POOL_EMPHASIS;
    SETTING_READ(at, "random", emote->pooled[POOL_RANDOM]);
    SETTING_READ(at, "emphasizer", emote->pooled[emphasis]);
    emote->variation.varies_hold &= setting_number(at, "holdVariationExempt", 0) == 0;
}

/* NULL unless the lender has the emote as it is written here. Its emoter's settings may differ. */
static const Emote *lent_emote(const FaceConfig *config, const JsonAt *at, uint64_t key)
{
    if (!face_borrows(config, at))
        return NULL;
    const Emote *lent = config->lender->emotes.items;
    while (lent->key != key)
        lent++;
    return lent;
}

static Emote read_emote(FaceConfig *config, const Emoter *emoter, const JsonAt *at)
{
    Emote emote = {.emoter = emoter->name, .key = random_derive(emoter->key, at->key), .variation = emoter->variation};
    const Emote *lent = lent_emote(config, at, emote.key);
    JsonAt repeater = json_child(at, "repeater");
    emote.name = lent != NULL ? lent->name : arena_string(&config->arena, at->key);
    emote.components = lent != NULL ? lent->components : read_components(config, at);
    SETTING_READ(at, "minAmount", emote.least_amount);
    emote.aliases = lent != NULL ? lent->aliases : read_aliases(config, at);
    read_memberships(&emote, at);
    read_repeater(&emote, &repeater);
    return emote;
}

static void note_persistent(ShapeMask *persistent, Components components)
{
    for (size_t i = 0; i < components.count; i++)
        if (components.items[i].persistent)
            persistent->any = persistent->shapes[components.items[i].target] = true;
}

static void read_emoters(FaceConfig *config, const JsonAt *at)
{
    if (face_borrows(config, at)) {
        BORROW_LIST(config, emoters);
        BORROW_LIST(config, emotes);
        config->persistent = config->lender->persistent;
        return;
    }
    size_t repeaters = 0;
    JSON_EACH (place, at) {
        JsonAt emotes = json_child(&place, "emotes");
        Emoter emoter = face_read_emoter(config, &place);
        size_t first_emote = config->emotes.count;
        JSON_EACH (item, &emotes) {
            Emote emote = read_emote(config, &emoter, &item);
            LIST_ADD(config->emotes) = emote;
            note_persistent(&config->persistent, emote.components);
            repeaters += emote.period > 0;
            if (config->emotes.count > MOST_FACE_ENTRIES || repeaters > MOST_REPEATERS)
                json_fail(at, "at most %d emotes are allowed, of which %d may repeat", MOST_FACE_ENTRIES,
                          MOST_REPEATERS);
        }
        face_fill_pools(config, &emoter, first_emote, &place);
        LIST_ADD(config->emoters) = emoter;
    }
}

static Emotion read_emotion(FaceConfig *config, const JsonAt *at)
{
    uint64_t key = random_derive(1, at->key) | 1;
    if (face_borrows(config, at))
        return *library_emotion_by_key(config->lender, key);
    Emotion emotion = {.name = arena_string(&config->arena, at->key), .key = key};
    if (name_matches(at->key, "neutral"))
        json_fail(at, "neutral puts nothing on the face, and cannot be defined");
    emotion.components = read_pose(config, at);
    emotion.aliases = read_aliases(config, at);
    return emotion;
}

static void read_emotions(FaceConfig *config, const JsonAt *at)
{
    if (face_borrows(config, at)) {
        BORROW_LIST(config, emotions);
        return;
    }
    JSON_EACH (item, at) {
        Emotion emotion = read_emotion(config, &item);
        LIST_ADD(config->emotions) = emotion;
    }
}

static void read_lexemes(FaceConfig *config, const JsonAt *at)
{
    if (face_borrows(config, at)) {
        BORROW_LIST(config, lexemes);
        return;
    }
    JSON_EACH (item, at) {
        Expression lexeme = face_borrows(config, &item) ? lent_expression(config->lender->lexemes.items, item.key)
                                                        : read_expression(config, &item);
        LIST_ADD(config->lexemes) = lexeme;
    }
}

static void read_action_units(FaceConfig *config, const JsonAt *at)
{
    if (face_borrows(config, at)) {
        BORROW_LIST(config, action_units);
        return;
    }
    JSON_EACH (item, at) {
        Expression unit = face_borrows(config, &item) ? lent_expression(config->lender->action_units.items, item.key)
                                                      : read_expression(config, &item);
        unit.action_unit = (int)strtol(item.key, NULL, 10);
        LIST_ADD(config->action_units) = unit;
    }
}

void face_read_library(FaceConfig *config, const JsonAt *root)
{
    JsonAt emoters = json_child(root, "emoters"), lexemes = json_child(root, "faceLexemes");
    JsonAt units = json_child(root, "actionUnits"), emotions = json_child(root, "emotions");
    read_emoters(config, &emoters);
    read_emotions(config, &emotions);
    read_lexemes(config, &lexemes);
    read_action_units(config, &units);
}
