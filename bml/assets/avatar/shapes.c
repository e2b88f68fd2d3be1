/* Chooses what shows the mouth, the blinks, the gaze and the emotions, so that nothing is shown twice. */
#include "bml/face/shapes.h"
#include "bml/assets/avatar/study.h"

#include <stdlib.h>
#include <string.h>

#define VOWELS NAMES("aa", "ih", "ou", "ee", "oh")
#define VOWEL_VISEMES NAMES("viseme_aa", "viseme_I", "viseme_U", "viseme_E", "viseme_O")
#define BLINKS NAMES("blink", "blinkLeft", "blinkRight")
#define LOOKS NAMES("lookUp", "lookDown", "lookLeft", "lookRight")
#define EMOTIONS NAMES("happy", "angry", "sad", "relaxed", "surprised")

static bool is_among(const char *name, const char *const *names)
{
    while (*names != NULL && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void add_bind(Study *study, const char *shape, size_t morph, float weight, int rank)
{
    if (study->binds.count == MOST_BINDS)
        problem_set(study->problem, 0, "the face is past the limit of %d morphs in use", MOST_BINDS);
    else
        LIST_ADD(study->binds) = (Bind){shape, morph, weight, rank};
}

static int rank_of(const Study *study, const char *shape)
{
    int best = RANK_NONE;
    for (size_t i = 0; i < study->binds.count; i++)
        if (study->binds.items[i].rank < best && strcmp(study->binds.items[i].shape, shape) == 0)
            best = study->binds.items[i].rank;
    return best;
}

static bool has(const Study *study, const char *shape)
{
    return rank_of(study, shape) < RANK_NONE;
}

/* Guesses alone: what the map gave stays. */
static void drop_if(Study *study, bool (*unwanted)(Study *study, const Bind *bind))
{
    bool *dropped = memory_zeroed(study->binds.count + 1, sizeof *dropped);
    for (size_t i = 0; i < study->binds.count; i++)
        dropped[i] = study->binds.items[i].rank != RANK_GIVEN && unwanted(study, &study->binds.items[i]);
    size_t kept = 0;
    for (size_t i = 0; i < study->binds.count; i++)
        if (!dropped[i])
            study->binds.items[kept++] = study->binds.items[i];
    study->binds.count = kept;
    free(dropped);
}

/* An expression of that name, or else every morph of it. */
static void bind_named(Study *study, const JsonAt *at, const char *shape, const char *name, float weight)
{
    Suggestion suggestion = {.wanted = name};
    size_t before = study->binds.count;
    for (size_t i = 0; i < study->morphs.count; i++) {
        const Morph *morph = &study->morphs.items[i];
        if (strcmp(morph->name, name) != 0)
            continue;
        add_bind(study, shape, i, weight, RANK_GIVEN);
        if (morph->mesh < 0)
            return;
    }
    for (size_t i = 0; i < study->morphs.count && study->binds.count == before; i++)
        suggestion_offer(&suggestion, study->morphs.items[i].name);
    if (study->binds.count == before)
        json_fail_unknown(at, "morph", &suggestion);
}

static void bind_from_map(Study *study)
{
    JsonAt shapes = json_child(study->map, "shapes");
    JSON_EACH (shape, &shapes) {
        if (cJSON_IsString(shape.value))
            bind_named(study, &shape, shape.key, shape.value->valuestring, 1);
        JSON_EACH (part, &shape)
            bind_named(study, &part, shape.key, part.key, (float)part.value->valuedouble);
    }
}

static bool is_bound(const Study *study, size_t morph)
{
    for (size_t i = 0; i < study->binds.count; i++)
        if (study->binds.items[i].morph == morph)
            return true;
    return false;
}

static void bind_by_name(Study *study)
{
    JsonAt given = json_child(study->map, "shapes");
    for (size_t i = 0; i < study->morphs.count && !study->problem->found; i++) {
        const Morph *morph = &study->morphs.items[i];
        bool is_preset = morph->mesh < 0 && (is_among(morph->name, VOWELS) || is_among(morph->name, BLINKS));
        ShapeGuess guess = is_preset ? (ShapeGuess){{morph->name}, RANK_EXACT} : shape_guess(morph->name);
        int rank = morph->mesh < 0 && guess.rank == RANK_EXACT ? RANK_EXPRESSION : guess.rank;
        if (guess.shapes[0] == NULL || is_bound(study, i))
            continue;
        for (int side = 0; side < SIDE_COUNT && guess.shapes[side] != NULL; side++)
            if (json_child(&given, guess.shapes[side]).value == NULL)
                add_bind(study, guess.shapes[side], i, guess.shapes[1] != NULL ? 0.5F : 1, rank);
    }
}

static bool is_outranked(Study *study, const Bind *bind)
{
    return bind->rank > rank_of(study, bind->shape);
}

/* ---- The mouth ---- */

static bool is_viseme(const char *shape)
{
    return starts_with(shape, "viseme_");
}

static bool can_turn(const Study *study, int joint)
{
    return study_has(study, joint) && study->nodes[study->take.bones[joint]].carries;
}

static MouthKind choose_mouth(const Study *study)
{
    if (rank_of(study, "jawOpen") == RANK_GIVEN)
        return MOUTH_ARKIT;
    if (rank_of(study, "viseme_aa") == RANK_GIVEN)
        return MOUTH_VISEMES;
    if (rank_of(study, "aa") == RANK_GIVEN)
        return MOUTH_VOWELS;
    if (rank_of(study, "jawOpen") <= RANK_EXACT && (has(study, "mouthPucker") || has(study, "mouthFunnel")))
        return MOUTH_ARKIT;
    if (has(study, "viseme_aa") && has(study, "viseme_PP") && has(study, "viseme_DD"))
        return MOUTH_VISEMES;
    if (has(study, "aa") || has(study, "viseme_aa"))
        return MOUTH_VOWELS;
    return has(study, "jawOpen") ? MOUTH_ARKIT : can_turn(study, JOINT_JAW) ? MOUTH_JAW_BONE : MOUTH_NONE;
}

/* A few visemes do better as VRM's vowels, which share the consonants out among them. */
static void use_visemes_as_vowels(Study *study)
{
    for (int vowel = 0; VOWELS[vowel] != NULL; vowel++) {
        bool lacking = !has(study, VOWELS[vowel]);
        for (size_t i = 0; i < study->binds.count && lacking; i++)
            if (study->binds.items[i].rank != RANK_GIVEN &&
                strcmp(study->binds.items[i].shape, VOWEL_VISEMES[vowel]) == 0)
                study->binds.items[i].shape = VOWELS[vowel];
    }
}

/* ARKit's shapes have the speech baked in, so beside visemes or vowels only those that it hardly uses may stay. */
static bool repeats_speech(Study *study, const Bind *bind)
{
    if (is_viseme(bind->shape))
        return study->mouth != MOUTH_VISEMES || strcmp(bind->shape, "viseme_sil") == 0;
    if (is_among(bind->shape, VOWELS))
        return study->mouth != MOUTH_VOWELS;
    int shape = shape_find_arkit(bind->shape);
    return (study->mouth == MOUTH_VISEMES || study->mouth == MOUTH_VOWELS) && shape >= 0 &&
           shape_region(shape) == REGION_MOUTH && (shape < SHAPE_MOUTH_LEFT || shape >= SHAPE_MOUTH_DIMPLE);
}

/* ---- The eyes and the emotions ---- */

static bool repeats_blink(Study *study, const Bind *bind)
{
    bool has_pair = has(study, "eyeBlinkLeft") && has(study, "eyeBlinkRight");
    int left = rank_of(study, "eyeBlinkLeft"), both = rank_of(study, "blink");
    bool uses_pair = has_pair && both != RANK_GIVEN && (left <= RANK_EXACT || both > RANK_EXPRESSION);
    return uses_pair ? is_among(bind->shape, BLINKS) : both < RANK_NONE && starts_with(bind->shape, "eyeBlink");
}

/* A VRM with a wink for each eye and no blink. */
static void use_winks_as_pair(Study *study)
{
    bool lacking = !has(study, "blink");
    for (size_t i = 0; i < study->binds.count && lacking; i++) {
        Bind *bind = &study->binds.items[i];
        if (bind->rank != RANK_GIVEN && is_among(bind->shape, NAMES("blinkLeft", "blinkRight")))
            bind->shape = ARKIT_NAMES[SHAPE_EYE_BLINK + (strcmp(bind->shape, "blinkRight") == 0)];
    }
}

static EyesKind choose_eyes(const Study *study)
{
    JsonAt given = json_child(study->map, "bones");
    bool has_bones = can_turn(study, JOINT_EYE) || can_turn(study, joint_on(SIDE_RIGHT, JOINT_EYE));
    bool by_bones = study->look_at.type == LOOK_BY_BONE;
    if (study->look_at.exists && json_child(&given, "leftEye").value == NULL &&
        (by_bones ? has_bones : rank_of(study, "lookLeft") == RANK_EXPRESSION))
        return EYES_LOOK_AT;
    return has_bones ? EYES_BONES : has(study, "eyeLookInLeft") || has(study, "lookLeft") ? EYES_SHAPES : EYES_NONE;
}

/* Beside eye bones, ARKit's looks are kept for the lids, unless they turn the eyeballs again. */
static bool repeats_gaze(Study *study, const Bind *bind)
{
    if (is_among(bind->shape, LOOKS))
        return study->eyes != EYES_SHAPES || has(study, "eyeLookInLeft");
    if (!starts_with(bind->shape, "eyeLook") || study->eyes == EYES_SHAPES || study->eyes == EYES_NONE)
        return false;
    Footprint footprint = {0};
    study_add_footprint(study, &study->morphs.items[bind->morph], &footprint);
    return study->eyes == EYES_LOOK_AT || footprint.on_eyeballs > 0.1F * footprint.weight;
}

/* VRM's emotions are estimated from ARKit's shapes, so it is one or the other. */
static bool repeats_emotion(Study *study, const Bind *bind)
{
    bool is_arkit = rank_of(study, "mouthSmileLeft") <= RANK_EXACT;
    if (is_among(bind->shape, EMOTIONS))
        return is_arkit;
    return !is_arkit && has(study, "happy") && bind->rank == RANK_ALIAS &&
           (starts_with(bind->shape, "brow") || starts_with(bind->shape, "mouthSmile") ||
            starts_with(bind->shape, "mouthFrown"));
}

bool study_locate_shape(Study *study, const char *const *shapes, vec3s *place)
{
    for (; *shapes != NULL; shapes++) {
        Footprint footprint = {0};
        for (size_t i = 0; i < study->binds.count; i++)
            if (strcmp(study->binds.items[i].shape, *shapes) == 0)
                study_add_footprint(study, &study->morphs.items[study->binds.items[i].morph], &footprint);
        vec3s middle = glms_vec3_divs(footprint.place, footprint.weight > 0 ? footprint.weight : 1);
        if (footprint.weight > 0 && glms_vec3_norm(middle) < 2 * TALLEST_AVATAR) {
            *place = middle;
            return true;
        }
    }
    return false;
}

/* Faces made for tracking are often named as seen in a mirror. */
static void unmirror(Study *study)
{
    vec3s left, right;
    if (!study_locate_shape(study, NAMES("eyeBlinkLeft"), &left) ||
        !study_locate_shape(study, NAMES("eyeBlinkRight"), &right) || left.x > right.x - 0.005F)
        return;
    for (size_t i = 0; i < study->binds.count; i++) {
        Bind *bind = &study->binds.items[i];
        int shape = bind->rank != RANK_GIVEN ? shape_find_arkit(bind->shape) : -1;
        if (shape >= 0 && (strstr(bind->shape, "Left") != NULL || strstr(bind->shape, "Right") != NULL))
            bind->shape = ARKIT_NAMES[strstr(bind->shape, "Left") != NULL ? shape + 1 : shape - 1];
    }
    study_note(study, "Its shapes are named as in a mirror, so left and right were swapped.");
}

/* ---- What is left ---- */

static void note_missing(Study *study)
{
    bool blinks = has(study, "blink") || has(study, "eyeBlinkLeft");
    if (study->mouth == MOUTH_NONE)
        study_note(study, "It has no mouth shapes and no jaw bone, so speech does not show.");
    if (!blinks)
        study_note(study, "It has no shape for blinking.");
    if (study->eyes == EYES_NONE)
        study_note(study, "It has no eye bones and no shapes for gaze, so only its head turns.");
    if (!has(study, "happy") && !has(study, "mouthSmileLeft"))
        study_note(study, "It has no shapes for emotions.");
    const char *missing[ARKIT_SHAPE_COUNT];
    size_t count = 0;
    if (rank_of(study, "mouthSmileLeft") <= RANK_EXACT) {
        for (int shape = 0; shape < ARKIT_SHAPE_COUNT; shape++)
            if (!has(study, ARKIT_NAMES[shape]) &&
                (study->eyes == EYES_NONE || !starts_with(ARKIT_NAMES[shape], "eyeLook")))
                missing[count++] = ARKIT_NAMES[shape];
    } else {
        for (int i = 0; i < 5; i++)
            if (study->mouth == MOUTH_VOWELS && !has(study, VOWELS[i]))
                missing[count++] = VOWELS[i];
        for (int i = 0; i < 5; i++)
            if (has(study, "happy") && !has(study, EMOTIONS[i]))
                missing[count++] = EMOTIONS[i];
    }
    study_note_names(study, "No shape was found for", missing, count);
}

/* A morph that stands for none of our shapes goes by its own name, which an emote may use. */
static void bind_spares(Study *study)
{
    LIST(const char *) unknown = {0};
    size_t used = study->binds.count;
    for (size_t i = 0; i < study->morphs.count && study->binds.count < MOST_BINDS; i++) {
        const Morph *morph = &study->morphs.items[i];
        bool taken = morph->name[0] == '\0' || shape_find_arkit(morph->name) >= 0, listed = false;
        for (size_t k = 0; k < study->binds.count && !taken; k++) {
            const Bind *bind = &study->binds.items[k];
            bool same_name = strcmp(bind->shape, morph->name) == 0;
            taken = k < used ? bind->morph == i || same_name : same_name && study->morphs.items[bind->morph].mesh < 0;
            listed |= same_name;
        }
        if (taken)
            continue;
        /* A VRM's morphs are mostly the parts of its expressions. */
        if (!listed && shape_guess(morph->name).shapes[0] == NULL && (study->format == FORMAT_GLB || morph->mesh < 0))
            LIST_ADD(unknown) = morph->name;
        add_bind(study, morph->name, i, 1, RANK_NONE);
    }
    study_note_names(study, "These shapes move only if an emote or a map file names them", unknown.items,
                     unknown.count);
    free(unknown.items);
}

bool study_shapes(Study *study)
{
    bind_from_map(study);
    bind_by_name(study);
    if (study->problem->found)
        return false;
    use_winks_as_pair(study);
    drop_if(study, is_outranked);
    study->mouth = choose_mouth(study);
    if (study->mouth == MOUTH_VOWELS)
        use_visemes_as_vowels(study);
    study->look_at = look_at_of_vrm(study->vrm);
    study->eyes = choose_eyes(study);
    drop_if(study, repeats_speech);
    drop_if(study, repeats_blink);
    drop_if(study, repeats_gaze);
    drop_if(study, repeats_emotion);
    unmirror(study);
    note_missing(study);
    bind_spares(study);
    return !study->problem->found;
}
