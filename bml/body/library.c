/* Reads hand shapes, gestures, head movements, stances and poses, and finds them by name. */
#include "bml/base/overlay.h"
#include "bml/body/gesturing.h"

#include <string.h>

enum { MOST_ENTRIES = 1000, MOST_TYPES = 32, MOST_ALIASES = 32 };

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

static Named read_names(BodyConfig *config, const JsonAt *at)
{
    JsonAt aliases = json_child(at, "aliases");
    json_array(&aliases, 0, MOST_ALIASES);
    Named named = {arena_string(&config->arena, at->key),
                   arena_alloc(&config->arena, (size_t)cJSON_GetArraySize(aliases.value) + 1, sizeof(char *))};
    size_t count = 0;
    JSON_EACH (item, &aliases) {
        const char *alias = "";
        json_string(&item, NULL, &alias);
        named.aliases[count++] = arena_string(&config->arena, alias);
    }
    return named;
}

static Library library_with_room(BodyConfig *config, const JsonAt *at, int most)
{
    int count = cJSON_GetArraySize(at->value);
    if (json_object(at, NULL) && count > most)
        json_fail(at, "expected at most %d entries", most);
    return (Library){arena_alloc(&config->arena, (size_t)count, sizeof(Named *)), 0};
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
    Library library = library_with_room(config, &at, MOST_ENTRIES);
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

static void read_angles(const JsonAt *at, const char *key, int count, float low, float high, float *out)
{
    JsonAt child = json_child(at, key);
    if (child.value == NULL)
        return;
    bool read = count == 1 ? json_float(at, key, low, high, out) : json_floats(at, key, count, low, high, out);
    for (int i = 0; read && i < count; i++)
        out[i] *= DEGREES;
}

/* An object of up to three angles. */
static void read_turns(const JsonAt *parent, const char *key, const char *const *names, float most, float *out)
{
    JsonAt at = json_child(parent, key);
    json_object(&at, names);
    for (int i = 0; names[i] != NULL; i++)
        read_angles(&at, names[i], 1, -most, most, &out[i]);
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
        json_floats(&at, NULL, 3, -100, 100, sum.raw);
    }
    if (glms_vec3_norm(sum) < 1e-3F)
        json_fail(&at, "this direction points nowhere");
    *out = glms_vec3_normalize(sum);
}

static void read_shape(BodyConfig *config, const JsonAt *at, void *entry)
{
    (void)config;
    float *angles = ((HandShape *)entry)->angles;
    const char *const *keys = NAMES("index", "middle", "ring", "little", "thumb", "spread", "aliases");
    json_object(at, keys);
    for (int finger = 0; finger < 4; finger++)
        read_angles(at, keys[finger], 2, -20, 105, &angles[SHAPE_FINGERS + 2 * finger]);
    read_turns(at, "thumb", NAMES("across", "in", "curl"), 90, &angles[SHAPE_THUMB_ACROSS]);
    read_angles(at, "spread", 1, -5, 25, &angles[SHAPE_SPREAD]);
}

static void read_shape_name(const BodyConfig *config, const JsonAt *parent, float *angles)
{
    const char *name = NULL;
    if (!json_string(parent, "shape", &name) || name == NULL)
        return;
    Problem unknown = {0};
    const HandShape *shape = library_find(&config->shapes, name, "hand shape", &unknown);
    JsonAt at = json_child(parent, "shape");
    if (shape != NULL)
        memcpy(angles, shape->angles, sizeof shape->angles);
    else
        json_fail(&at, "%s", unknown.message);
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

#define ARM_KEYS "at", "offset", "reach", "palm", "fingers", "shape", "elbow", "shrug"

/* Changes only what is written. */
static void read_arm_pose(const BodyConfig *config, const JsonAt *at, const char *const *known, ArmPose *pose)
{
    int landmark = (int)pose->at;
    json_object(at, known);
    json_choice(at, "at",
                NAMES("forehead", "mouth", "chin", "ear", "shoulder", "chest", "belly", "waist", "hip", "lap"),
                &landmark);
    pose->at = (Landmark)landmark;
    json_floats(at, "offset", 3, -2, 2, pose->offset.raw);
    json_float(at, "reach", 0, 1, &pose->reach);
    read_direction(at, "palm", NAMES("out", "in"), &pose->palm);
    read_direction(at, "fingers", NAMES("out", "in"), &pose->fingers);
    read_shape_name(config, at, pose->shape);
    read_angles(at, "elbow", 1, -30, 110, &pose->elbow);
    read_angles(at, "shrug", 1, -10, 30, &pose->shrug);
    json_float(at, "swing", 0, 1, &pose->swing);
    read_turns(at, "torso", NAMES("lean", "turn", "tilt"), 30, pose->torso.raw);
    read_turns(at, "head", NAMES("down", "tilt"), 30, pose->head);
}

static void read_phases(const JsonAt *parent, float *phases)
{
    const char *const *names = NAMES("prepare", "poise", "stroke", "follow", "hold", "retract");
    JsonAt at = json_child(parent, "phases");
    json_object(&at, names);
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        json_float(&at, names[phase], phase == PHASE_POISE || phase == PHASE_HOLD ? 0 : 0.05F, 10, &phases[phase]);
}

#define GESTURE_KEYS "aliases", "hands", "aims", "toward", "phases", "repeat", "ready", "stroke", "then", "other"

/* Each key of a new gesture starts as the one before it. Those of a type start as its gesture's. */
static void read_gesture_keys(const BodyConfig *config, const JsonAt *at, Gesture *gesture)
{
    const char *const *known = NAMES(ARM_KEYS, "torso", "head");
    bool fresh = gesture->key_count == 0;
    JsonAt ready = json_child(at, "ready"), stroke = json_child(at, "stroke"), then = json_child(at, "then");
    if (fresh)
        gesture->keys[STEP_READY] = plain_arm_pose(config);
    read_arm_pose(config, &ready, known, &gesture->keys[STEP_READY]);
    if (fresh)
        gesture->keys[STEP_STROKE] = gesture->keys[STEP_READY];
    read_arm_pose(config, &stroke, known, &gesture->keys[STEP_STROKE]);
    if (fresh || then.value != NULL)
        gesture->key_count = STEP_FIRST_SWING;
    json_array(&then, 0, MOST_KEYS - STEP_FIRST_SWING);
    JSON_EACH (item, &then) {
        ArmPose *key = &gesture->keys[gesture->key_count++];
        *key = key[-1];
        read_arm_pose(config, &item, known, key);
    }
}

/* The other hand starts as the first, or in a type as its gesture's other hand. */
static void read_other_hand(BodyConfig *config, const JsonAt *parent, Gesture *gesture)
{
    JsonAt at = json_child(parent, "other");
    if (at.value != NULL && json_object(&at, NAMES("ready", "stroke", "then"))) {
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
    int hands = (int)gesture->hands, aims = (int)gesture->aims;
    json_choice(at, "hands", NAMES("either", "left", "right", "both"), &hands);
    json_choice(at, "aims", NAMES("nothing", "arm", "finger"), &aims);
    gesture->hands = (Hands)hands;
    gesture->aims = (Aims)aims;
    read_direction(at, "toward", NAMES("left", "right"), &gesture->toward);
    read_phases(at, gesture->phases);
    json_int(at, "repeat", 1, 20, &gesture->repeat);
    read_gesture_keys(config, at, gesture);
    read_other_hand(config, at, gesture);
}

/* Each starts as a copy of its gesture. */
static Library read_gesture_types(BodyConfig *config, const JsonAt *parent, const Gesture *gesture)
{
    JsonAt at = json_child(parent, "types");
    Library types = library_with_room(config, &at, MOST_TYPES);
    JSON_EACH (item, &at) {
        Gesture *type = arena_copy(&config->arena, gesture, 1, sizeof *type);
        type->named = read_names(config, &item);
        if (json_object(&item, NAMES(GESTURE_KEYS)))
            read_gesture_fields(config, &item, type);
        types.entries[types.count++] = &type->named;
    }
    return types;
}

static void read_gesture(BodyConfig *config, const JsonAt *at, void *entry)
{
    Gesture *gesture = entry;
    *gesture = (Gesture){gesture->named, .aims = AIMS_ARM, .phases = {0.5F, 0, 0.25F, 0.2F, 0.3F, 0.8F}, .repeat = 1};
    if (!json_object(at, NAMES(GESTURE_KEYS, "types", "description")) || !json_require(at, "ready") ||
        !json_require(at, "stroke"))
        return;
    json_string(at, "description", &(const char *){NULL});
    read_gesture_fields(config, at, gesture);
    gesture->types = read_gesture_types(config, at, gesture);
}

static void read_head_move(BodyConfig *config, const JsonAt *at, void *entry)
{
    (void)config;
    HeadMove *move = entry;
    *move = (HeadMove){move->named, {0.15F, 0, 0.2F, 0.22F, 0, 0.25F}, .repeat = 1, .key_count = STEP_FIRST_SWING};
    const char *const *names = NAMES("down", "left", "tilt");
    json_object(at, NAMES("aliases", "phases", "repeat", "ready", "stroke", "then"));
    json_require(at, "stroke");
    read_phases(at, move->phases);
    json_int(at, "repeat", 1, 20, &move->repeat);
    read_turns(at, "ready", names, 35, move->keys[STEP_READY].raw);
    read_turns(at, "stroke", names, 35, move->keys[STEP_STROKE].raw);
    JsonAt then = json_child(at, "then");
    json_array(&then, 0, MOST_KEYS - STEP_FIRST_SWING);
    JSON_EACH (item, &then)
        read_turns(&item, NULL, names, 35, move->keys[move->key_count++].raw);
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
        read_arm_pose(config, &arm, NAMES(ARM_KEYS, "swing"), &attitude->arms[side]);

        attitude->slots |= (unsigned)(foot.value != NULL) << (SLOT_LEG + side);
        json_object(&foot, NAMES("out", "forward", "turn"));
        json_float(&foot, "out", -0.3F, 0.3F, &attitude->feet[side].out);
        json_float(&foot, "forward", -0.3F, 0.3F, &attitude->feet[side].forward);
        read_angles(&foot, "turn", 1, -30, 30, &attitude->feet[side].turn);
    }
}

#define POSE_KEYS "aliases", "torso", "head", "arms", "leftArm", "rightArm", "feet", "leftFoot", "rightFoot"

static void read_attitude(const BodyConfig *config, const JsonAt *at, Attitude *attitude)
{
    attitude->slots |= (unsigned)(json_child(at, "torso").value != NULL) << SLOT_TORSO;
    attitude->slots |= (unsigned)(json_child(at, "head").value != NULL) << SLOT_HEAD;
    read_turns(at, "torso", NAMES("lean", "turn", "tilt"), 45, attitude->torso.raw);
    read_turns(at, "head", NAMES("down", "left", "tilt"), 35, attitude->head.raw);
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        attitude->sources[slot] = name_code(&attitude->named);
    read_limbs(config, at, SIDE_LEFT, attitude);
    read_limbs(config, at, SIDE_RIGHT, attitude);
}

static void read_pose(BodyConfig *config, const JsonAt *at, void *entry)
{
    if (json_object(at, NAMES(POSE_KEYS)))
        read_attitude(config, at, entry);
}

static void read_stance(BodyConfig *config, const JsonAt *at, void *entry)
{
    Attitude *stance = entry;
    json_object(at, NAMES(POSE_KEYS, "drop", "back", "lying"));
    json_require(at, "arms");
    json_float(at, "drop", 0, 1, &stance->drop);
    json_float(at, "back", -0.3F, 1, &stance->back);
    json_bool(at, "lying", &stance->lying);
    read_attitude(config, at, stance);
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
    return gesturing_read(config, lender, root);
}
