/* Reads hand shapes, gestures, head movements, stances and poses, and finds them by name. */
#include "bml/base/overlay.h"
#include "bml/body/library/config.h"

#include "bml/base/setting.h"

#include <string.h>

static const char PLAIN_SHAPE[] = "relaxed";

const void *library_find(const Library *library, const char *name, const char *what, Problem *problem)
{
    /* Backwards, so that what an overlay adds outranks a default that is spelt in another case. */
    for (size_t i = library->count; i-- > 0;)
        if (name_matches(library->entries[i]->name, name))
            return library->entries[i];
    for (size_t i = library->count; i-- > 0;)
        for (const char **alias = library->entries[i]->aliases; *alias != NULL; alias++)
            if (name_matches(*alias, name))
                return library->entries[i];
    if (problem == NULL)
        return NULL;
    Suggestion suggestion = {.wanted = name};
    for (size_t i = 0; i < library->count; i++) {
        suggestion_offer(&suggestion, library->entries[i]->name);
        for (const char **alias = library->entries[i]->aliases; *alias != NULL; alias++)
            suggestion_offer(&suggestion, *alias);
    }
    problem_unknown(problem, 0, what, &suggestion);
    return NULL;
}

const void *library_read_reference(const JsonAt *parent, const char *key, const Library *library, const char *what)
{
    const char *name = setting_text(parent, key, NULL);
    if (name == NULL)
        return NULL;
    Problem unknown = {0};
    const void *entry = library_find(library, name, what, &unknown);
    JsonAt at = json_child(parent, key);
    if (entry == NULL)
        json_fail(&at, "%s", unknown.message);
    return entry;
}

static Named read_names(BodyConfig *config, const JsonAt *at)
{
    JsonAt aliases = json_child(at, "aliases");
    Named named = {arena_string(&config->arena, at->key),
                   arena_alloc(&config->arena, (size_t)cJSON_GetArraySize(aliases.value) + 1, sizeof(char *))};
    size_t count = 0;
    JSON_EACH (item, &aliases)
        named.aliases[count++] = arena_string(&config->arena, item.value->valuestring);
    return named;
}

static Library library_with_room(BodyConfig *config, const JsonAt *at)
{
    return (Library){arena_alloc(&config->arena, (size_t)cJSON_GetArraySize(at->value), sizeof(Named *)), 0};
}

/* An overlay keeps what it borrows in order, so each search goes on from `place`, where the last one ended. */
static const Named *find_lent(const Library *lender, const char *name, size_t *place)
{
    while (strcmp(lender->entries[*place]->name, name) != 0)
        ++*place;
    return lender->entries[*place];
}

Library library_read(BodyConfig *config, const JsonAt *parent, const char *key, size_t size, EntryReader *read,
                     const Library *lender)
{
    JsonAt at = json_child(parent, key);
    bool lends = lender != NULL && lender->count > 0;
    if (lends && overlay_borrows(&at))
        return *lender;
    Library library = library_with_room(config, &at);
    size_t place = 0;
    JSON_EACH (item, &at) {
        if (lends && overlay_borrows(&item)) {
            library.entries[library.count++] = find_lent(lender, item.key, &place);
            continue;
        }
        Named *entry = arena_alloc(&config->arena, 1, size);
        *entry = read_names(config, &item);
        read(config, &item, entry);
        library.entries[library.count++] = entry;
    }
    return library;
}

static bool add_direction_word(const char *word, size_t length, const char *const *names, vec3s *sum)
{
    for (int i = 0; names[i] != NULL; i++)
        if (strlen(names[i]) == length && strncmp(names[i], word, length) == 0) {
            sum->raw[i / 2] += i % 2 == 0 ? 1 : -1;
            return true;
        }
    return false;
}

/* Three numbers, or words that are added up, such as "forward up". `sides` names the two ways along X. */
static void read_direction(const JsonAt *parent, const char *key, const char *const *sides, vec3s *out)
{
    JsonAt at = json_child(parent, key);
    if (at.value == NULL)
        return;
    vec3s sum = {0};
    if (cJSON_IsString(at.value)) {
        const char *const *names = NAMES(sides[0], sides[1], "up", "down", "forward", "back");
        for (const char *word = at.value->valuestring; *(word += strspn(word, " ")) != '\0';) {
            size_t length = strcspn(word, " ");
            if (!add_direction_word(word, length, names, &sum))
                json_fail(&at, "unknown direction \"%.*s\"; expected %s, %s, up, down, forward or back",
                          length < 64 ? (int)length : 64, word, sides[0], sides[1]);
            word += length;
        }
    } else {
        setting_floats(&at, NULL, sum.raw);
    }
    if (glms_vec3_norm(sum) < 1e-3F)
        json_fail(&at, "this direction points nowhere");
    *out = glms_vec3_normalize(sum);
}

static void read_shape(BodyConfig *config, const JsonAt *at, void *entry)
{
    (void)config;
    float *angles = ((HandShape *)entry)->angles;
    const char *const *keys = NAMES("index", "middle", "ring", "little");
    for (int finger = 0; finger < 4; finger++)
        setting_floats(at, keys[finger], &angles[SHAPE_FINGERS + 2 * finger]);
    setting_floats(at, "thumb", &angles[SHAPE_THUMB_ACROSS]);
    SETTING_READ(at, "spread", angles[SHAPE_SPREAD]);
}

static ArmPose plain_arm_pose(const BodyConfig *config)
{
    ArmPose pose = {
        .at = LANDMARK_CHEST, .offset = {{0.35F, -0.2F, 0.4F}}, .palm = {{-1, 0, 0}}, .elbow = 20 * DEGREES};
    const HandShape *relaxed = library_find(&config->shapes, PLAIN_SHAPE, NULL, NULL);
    if (relaxed != NULL)
        memcpy(pose.shape, relaxed->angles, sizeof pose.shape);
    return pose;
}

/* Changes only what is written. */
static void read_arm_pose(const BodyConfig *config, const JsonAt *at, ArmPose *pose)
{
    SETTING_READ(at, "at", pose->at);
    setting_floats(at, "offset", pose->offset.raw);
    SETTING_READ(at, "reach", pose->reach);
    read_direction(at, "palm", NAMES("out", "in"), &pose->palm);
    read_direction(at, "fingers", NAMES("out", "in"), &pose->fingers);
    const HandShape *shape = library_read_reference(at, "shape", &config->shapes, "hand shape");
    if (shape != NULL)
        memcpy(pose->shape, shape->angles, sizeof pose->shape);
    SETTING_READ(at, "elbow", pose->elbow);
    SETTING_READ(at, "shrug", pose->shrug);
    SETTING_READ(at, "touch", pose->touch);
}

static void read_key(const BodyConfig *config, const JsonAt *at, ArmPose *pose)
{
    read_arm_pose(config, at, pose);
    setting_floats(at, "torso", pose->torso.raw);
    setting_floats(at, "head", pose->head);
}

/* Each key of a new gesture starts as the one before it. Those of a type start as its gesture's. */
static void read_gesture_keys(const BodyConfig *config, const JsonAt *at, Gesture *gesture)
{
    bool fresh = gesture->key_count == 0;
    JsonAt ready = json_child(at, "ready"), stroke = json_child(at, "stroke"), then = json_child(at, "then");
    if (fresh)
        gesture->keys[STEP_READY] = plain_arm_pose(config);
    read_key(config, &ready, &gesture->keys[STEP_READY]);
    if (fresh)
        gesture->keys[STEP_STROKE] = gesture->keys[STEP_READY];
    read_key(config, &stroke, &gesture->keys[STEP_STROKE]);
    if (fresh || then.value != NULL)
        gesture->key_count = STEP_FIRST_SWING;
    JSON_EACH (item, &then) {
        ArmPose *key = &gesture->keys[gesture->key_count++];
        *key = key[-1];
        read_key(config, &item, key);
    }
}

/* The other hand starts as the first, or in a type as its gesture's other hand. */
static void read_other_hand(BodyConfig *config, const JsonAt *parent, Gesture *gesture)
{
    JsonAt at = json_child(parent, "other");
    if (at.value != NULL) {
        Gesture *other =
            arena_copy(&config->arena, gesture->other != NULL ? gesture->other : gesture, 1, sizeof *other);
        read_gesture_keys(config, &at, other);
        gesture->other = other;
    }
    if (gesture->other != NULL && gesture->other->key_count != gesture->key_count)
        json_fail(&at, "each hand needs the same number of poses in \"then\": %d here and %d in the gesture",
                  gesture->other->key_count - STEP_FIRST_SWING, gesture->key_count - STEP_FIRST_SWING);
}

static void read_gesture_fields(BodyConfig *config, const JsonAt *at, Gesture *gesture)
{
    SETTING_READ(at, "hands", gesture->hands);
    SETTING_READ(at, "aims", gesture->aims);
    read_direction(at, "toward", NAMES("left", "right"), &gesture->toward);
    setting_floats(at, "phases", gesture->phases);
    SETTING_READ(at, "repeat", gesture->repeat);
    setting_floats(at, "growth", gesture->growth.raw);
    gesture->has_growth |= json_child(at, "growth").value != NULL;
    read_gesture_keys(config, at, gesture);
    read_other_hand(config, at, gesture);
}

/* Each starts as a copy of its gesture. */
static Library read_gesture_types(BodyConfig *config, const JsonAt *parent, const Gesture *gesture)
{
    JsonAt at = json_child(parent, "types");
    Library types = library_with_room(config, &at);
    JSON_EACH (item, &at) {
        Gesture *type = arena_copy(&config->arena, gesture, 1, sizeof *type);
        type->named = read_names(config, &item);
        read_gesture_fields(config, &item, type);
        types.entries[types.count++] = &type->named;
    }
    return types;
}

static void read_gesture(BodyConfig *config, const JsonAt *at, void *entry)
{
    Gesture *gesture = entry;
    SETTING_READ(at, "reaches", gesture->reaches);
    read_gesture_fields(config, at, gesture);
    gesture->types = read_gesture_types(config, at, gesture);
}

static void read_head_move(BodyConfig *config, const JsonAt *at, void *entry)
{
    (void)config;
    HeadMove *move = entry;
    move->key_count = STEP_FIRST_SWING;
    setting_floats(at, "phases", move->phases);
    SETTING_READ(at, "repeat", move->repeat);
    setting_floats(at, "ready", move->keys[STEP_READY].raw);
    setting_floats(at, "stroke", move->keys[STEP_STROKE].raw);
    JsonAt then = json_child(at, "then");
    JSON_EACH (item, &then)
        setting_floats(&item, NULL, move->keys[move->key_count++].raw);
}

static void read_limbs(const BodyConfig *config, const JsonAt *at, Side side, Attitude *attitude)
{
    const char *const *arms = NAMES("arms", side == SIDE_LEFT ? "leftArm" : "rightArm");
    const char *const *feet = NAMES("feet", side == SIDE_LEFT ? "leftFoot" : "rightFoot");
    attitude->arms[side] = plain_arm_pose(config);
    for (int i = 0; i < 2; i++) {
        JsonAt arm = json_child(at, arms[i]), foot = json_child(at, feet[i]);
        attitude->slots |= (unsigned)(arm.value != NULL) << (SLOT_ARM + side);
        attitude->has_arm[side] |= cJSON_GetArraySize(arm.value) > 0;
        read_arm_pose(config, &arm, &attitude->arms[side]);
        SETTING_READ(&arm, "swing", attitude->arms[side].swing);

        attitude->slots |= (unsigned)(foot.value != NULL) << (SLOT_LEG + side);
        SETTING_READ(&foot, "out", attitude->feet[side].out);
        SETTING_READ(&foot, "forward", attitude->feet[side].forward);
        SETTING_READ(&foot, "turn", attitude->feet[side].turn);
    }
}

static void read_pose(BodyConfig *config, const JsonAt *at, void *entry)
{
    Attitude *attitude = entry;
    attitude->slots |= (unsigned)(json_child(at, "torso").value != NULL) << SLOT_TORSO;
    attitude->slots |= (unsigned)(json_child(at, "head").value != NULL) << SLOT_HEAD;
    setting_floats(at, "torso", attitude->torso.raw);
    setting_floats(at, "head", attitude->head.raw);
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        attitude->sources[slot] = name_code(&attitude->named);
    read_limbs(config, at, SIDE_LEFT, attitude);
    read_limbs(config, at, SIDE_RIGHT, attitude);
}

static void read_stance(BodyConfig *config, const JsonAt *at, void *entry)
{
    Attitude *stance = entry;
    SETTING_READ(at, "drop", stance->drop);
    SETTING_READ(at, "back", stance->back);
    SETTING_READ(at, "lying", stance->lying);
    read_pose(config, at, stance);
}

static bool means_the_same(const Library *a, const Library *b, const char *name)
{
    return library_find(a, name, NULL, NULL) == library_find(b, name, NULL, NULL);
}

/* Whether an arm pose that was read with the shapes of `lender` would read the same with `shapes`. */
static bool keeps_shapes(const Library *shapes, const Library *lender)
{
    bool same = means_the_same(shapes, lender, PLAIN_SHAPE);
    for (size_t i = 0; i < lender->count && same && shapes->entries != lender->entries; i++) {
        same = means_the_same(shapes, lender, lender->entries[i]->name);
        for (const char **alias = lender->entries[i]->aliases; *alias != NULL && same; alias++)
            same = means_the_same(shapes, lender, *alias);
    }
    return same;
}

bool libraries_read(BodyConfig *config, const BodyConfig *lender, const JsonAt *root)
{
    config->shapes = library_read(config, root, "handShapes", sizeof(HandShape), read_shape, &lender->shapes);
    bool arms = keeps_shapes(&config->shapes, &lender->shapes);
    config->gestures =
        library_read(config, root, "gestures", sizeof(Gesture), read_gesture, arms ? &lender->gestures : NULL);
    config->head_moves = library_read(config, root, "headMoves", sizeof(HeadMove), read_head_move, &lender->head_moves);
    config->stances =
        library_read(config, root, "stances", sizeof(Attitude), read_stance, arms ? &lender->stances : NULL);
    config->poses = library_read(config, root, "poses", sizeof(Attitude), read_pose, arms ? &lender->poses : NULL);
    return !root->problem->found;
}
