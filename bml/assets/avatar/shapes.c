/* Chooses what shows the mouth, the blinks, the gaze and the emotions, so that nothing is shown twice. */
#include "bml/face/shapes.h"
#include "bml/assets/avatar/analysis.h"

#include <stdlib.h>
#include <string.h>

#define VOWELS NAMES("aa", "ih", "ou", "ee", "oh")
#define VOWEL_VISEMES NAMES("viseme_aa", "viseme_I", "viseme_U", "viseme_E", "viseme_O")
#define BLINKS NAMES("blink", "blinkLeft", "blinkRight")
#define LOOKS NAMES("lookUp", "lookDown", "lookLeft", "lookRight")
#define EMOTIONS NAMES("happy", "angry", "sad", "relaxed", "surprised")

static void add_bind(Analysis *analysis, const char *shape, size_t morph, float weight, int rank)
{
    if (analysis->binds.count == MOST_BINDS)
        problem_set(analysis->problem, 0, "the face is past the limit of %d morphs in use", MOST_BINDS);
    else
        LIST_ADD(analysis->binds) = (Bind){shape, morph, weight, rank};
}

static int rank_of(const Analysis *analysis, const char *shape)
{
    int best = RANK_NONE;
    for (size_t i = 0; i < analysis->binds.count; i++)
        if (analysis->binds.items[i].rank < best && strcmp(analysis->binds.items[i].shape, shape) == 0)
            best = analysis->binds.items[i].rank;
    return best;
}

static bool has(const Analysis *analysis, const char *shape)
{
    return rank_of(analysis, shape) < RANK_NONE;
}

/* Guesses alone: what the map gave stays. */
static void drop_if(Analysis *analysis, bool (*unwanted)(Analysis *analysis, const Bind *bind))
{
    bool *dropped = memory_zeroed(analysis->binds.count + 1, sizeof *dropped);
    for (size_t i = 0; i < analysis->binds.count; i++)
        dropped[i] = analysis->binds.items[i].rank != RANK_GIVEN && unwanted(analysis, &analysis->binds.items[i]);
    size_t kept = 0;
    for (size_t i = 0; i < analysis->binds.count; i++)
        if (!dropped[i])
            analysis->binds.items[kept++] = analysis->binds.items[i];
    analysis->binds.count = kept;
    free(dropped);
}

/* An expression of that name, or else every morph of it. */
static void bind_named(Analysis *analysis, const JsonAt *at, const char *shape, const char *name, float weight)
{
    Suggestion suggestion = {.wanted = name};
    size_t before = analysis->binds.count;
    for (size_t i = 0; i < analysis->morphs.count; i++) {
        const Morph *morph = &analysis->morphs.items[i];
        if (strcmp(morph->name, name) != 0)
            continue;
        add_bind(analysis, shape, i, weight, RANK_GIVEN);
        if (morph->mesh < 0)
            return;
    }
    for (size_t i = 0; i < analysis->morphs.count && analysis->binds.count == before; i++)
        suggestion_offer(&suggestion, analysis->morphs.items[i].name);
    if (analysis->binds.count == before)
        json_fail_unknown(at, "morph", &suggestion);
}

static void bind_from_map(Analysis *analysis)
{
    JsonAt shapes = json_child(analysis->map, "shapes");
    JSON_EACH (shape, &shapes) {
        if (cJSON_IsString(shape.value))
            bind_named(analysis, &shape, shape.key, shape.value->valuestring, 1);
        JSON_EACH (part, &shape)
            bind_named(analysis, &part, shape.key, part.key, (float)part.value->valuedouble);
    }
}

static bool is_bound(const Analysis *analysis, size_t morph)
{
    for (size_t i = 0; i < analysis->binds.count; i++)
        if (analysis->binds.items[i].morph == morph)
            return true;
    return false;
}

static void bind_by_name(Analysis *analysis)
{
    JsonAt given = json_child(analysis->map, "shapes");
    for (size_t i = 0; i < analysis->morphs.count && !analysis->problem->found; i++) {
        const Morph *morph = &analysis->morphs.items[i];
        bool is_preset = morph->mesh < 0 && (name_is_among(morph->name, VOWELS) || name_is_among(morph->name, BLINKS));
        ShapeGuess guess = is_preset ? (ShapeGuess){{morph->name}, RANK_EXACT} : shape_guess(morph->name);
        int rank = morph->mesh < 0 && guess.rank == RANK_EXACT ? RANK_EXPRESSION : guess.rank;
        if (guess.shapes[0] == NULL || is_bound(analysis, i))
            continue;
        for (int side = 0; side < SIDE_COUNT && guess.shapes[side] != NULL; side++)
            if (json_child(&given, guess.shapes[side]).value == NULL)
                add_bind(analysis, guess.shapes[side], i, guess.shapes[1] != NULL ? 0.5F : 1, rank);
    }
}

static bool is_outranked(Analysis *analysis, const Bind *bind)
{
    return bind->rank > rank_of(analysis, bind->shape);
}

/* ---- The mouth ---- */

static bool is_viseme(const char *shape)
{
    return string_starts_with(shape, "viseme_");
}

static bool can_turn(const Analysis *analysis, int joint)
{
    return analysis_has(analysis, joint) && analysis->nodes[analysis->take.bones[joint]].carries;
}

static MouthKind choose_mouth(const Analysis *analysis)
{
    if (rank_of(analysis, "jawOpen") == RANK_GIVEN)
        return MOUTH_ARKIT;
    if (rank_of(analysis, "viseme_aa") == RANK_GIVEN)
        return MOUTH_VISEMES;
    if (rank_of(analysis, "aa") == RANK_GIVEN)
        return MOUTH_VOWELS;
    if (rank_of(analysis, "jawOpen") <= RANK_EXACT && (has(analysis, "mouthPucker") || has(analysis, "mouthFunnel")))
        return MOUTH_ARKIT;
    if (has(analysis, "viseme_aa") && has(analysis, "viseme_PP") && has(analysis, "viseme_DD"))
        return MOUTH_VISEMES;
    if (has(analysis, "aa") || has(analysis, "viseme_aa"))
        return MOUTH_VOWELS;
    return has(analysis, "jawOpen") ? MOUTH_ARKIT : can_turn(analysis, JOINT_JAW) ? MOUTH_JAW_BONE : MOUTH_NONE;
}

/* A few visemes do better as VRM's vowels, which share the consonants out among them. */
static void use_visemes_as_vowels(Analysis *analysis)
{
    for (int vowel = 0; VOWELS[vowel] != NULL; vowel++) {
        bool lacking = !has(analysis, VOWELS[vowel]);
        for (size_t i = 0; i < analysis->binds.count && lacking; i++)
            if (analysis->binds.items[i].rank != RANK_GIVEN &&
                strcmp(analysis->binds.items[i].shape, VOWEL_VISEMES[vowel]) == 0)
                analysis->binds.items[i].shape = VOWELS[vowel];
    }
}

/* ARKit's shapes have the speech baked in, so beside visemes or vowels only those that it hardly uses may stay. */
static bool repeats_speech(Analysis *analysis, const Bind *bind)
{
    if (is_viseme(bind->shape))
        return analysis->mouth != MOUTH_VISEMES || strcmp(bind->shape, "viseme_sil") == 0;
    if (name_is_among(bind->shape, VOWELS))
        return analysis->mouth != MOUTH_VOWELS;
    int shape = shape_find_arkit(bind->shape);
    return (analysis->mouth == MOUTH_VISEMES || analysis->mouth == MOUTH_VOWELS) && shape >= 0 &&
           shape_region(shape) == REGION_MOUTH && (shape < SHAPE_MOUTH_LEFT || shape >= SHAPE_MOUTH_DIMPLE);
}

/* ---- The eyes and the emotions ---- */

static bool repeats_blink(Analysis *analysis, const Bind *bind)
{
    bool has_pair = has(analysis, "eyeBlinkLeft") && has(analysis, "eyeBlinkRight");
    int left = rank_of(analysis, "eyeBlinkLeft"), both = rank_of(analysis, "blink");
    bool uses_pair = has_pair && both != RANK_GIVEN && (left <= RANK_EXACT || both > RANK_EXPRESSION);
    return uses_pair ? name_is_among(bind->shape, BLINKS)
                     : both < RANK_NONE && string_starts_with(bind->shape, "eyeBlink");
}

/* A VRM with a wink for each eye and no blink. */
static void use_winks_as_pair(Analysis *analysis)
{
    bool lacking = !has(analysis, "blink");
    for (size_t i = 0; i < analysis->binds.count && lacking; i++) {
        Bind *bind = &analysis->binds.items[i];
        if (bind->rank != RANK_GIVEN && name_is_among(bind->shape, NAMES("blinkLeft", "blinkRight")))
            bind->shape = ARKIT_NAMES[SHAPE_EYE_BLINK + (strcmp(bind->shape, "blinkRight") == 0)];
    }
}

static EyesKind choose_eyes(const Analysis *analysis)
{
    JsonAt given = json_child(analysis->map, "bones");
    bool has_bones = can_turn(analysis, JOINT_EYE) || can_turn(analysis, joint_on(SIDE_RIGHT, JOINT_EYE));
    bool by_bones = analysis->look_at.type == LOOK_BY_BONE;
    if (analysis->look_at.exists && json_child(&given, "leftEye").value == NULL &&
        (by_bones ? has_bones : rank_of(analysis, "lookLeft") == RANK_EXPRESSION))
        return EYES_LOOK_AT;
    return has_bones                                                     ? EYES_BONES
           : has(analysis, "eyeLookInLeft") || has(analysis, "lookLeft") ? EYES_SHAPES
                                                                         : EYES_NONE;
}

/* Beside eye bones, ARKit's looks are kept for the lids, unless they turn the eyeballs again. */
static bool repeats_gaze(Analysis *analysis, const Bind *bind)
{
    if (name_is_among(bind->shape, LOOKS))
        return analysis->eyes != EYES_SHAPES || has(analysis, "eyeLookInLeft");
    if (!string_starts_with(bind->shape, "eyeLook") || analysis->eyes == EYES_SHAPES || analysis->eyes == EYES_NONE)
        return false;
    MorphExtent footprint = {0};
    analysis_add_footprint(analysis, &analysis->morphs.items[bind->morph], &footprint);
    return analysis->eyes == EYES_LOOK_AT || footprint.on_eyeballs > 0.1F * footprint.weight;
}

/* VRM's emotions are estimated from ARKit's shapes, so it is one or the other. */
static bool repeats_emotion(Analysis *analysis, const Bind *bind)
{
    bool is_arkit = rank_of(analysis, "mouthSmileLeft") <= RANK_EXACT;
    if (name_is_among(bind->shape, EMOTIONS))
        return is_arkit;
    return !is_arkit && has(analysis, "happy") && bind->rank == RANK_ALIAS &&
           (string_starts_with(bind->shape, "brow") || string_starts_with(bind->shape, "mouthSmile") ||
            string_starts_with(bind->shape, "mouthFrown"));
}

bool analysis_locate_shape(Analysis *analysis, const char *const *shapes, vec3s *place)
{
    for (; *shapes != NULL; shapes++) {
        MorphExtent footprint = {0};
        for (size_t i = 0; i < analysis->binds.count; i++)
            if (strcmp(analysis->binds.items[i].shape, *shapes) == 0)
                analysis_add_footprint(analysis, &analysis->morphs.items[analysis->binds.items[i].morph], &footprint);
        vec3s middle = glms_vec3_divs(footprint.place, footprint.weight > 0 ? footprint.weight : 1);
        if (footprint.weight > 0 && glms_vec3_norm(middle) < 2 * TALLEST_AVATAR) {
            *place = middle;
            return true;
        }
    }
    return false;
}

/* Faces made for tracking are often named as seen in a mirror. */
static void unmirror(Analysis *analysis)
{
    vec3s left, right;
    if (!analysis_locate_shape(analysis, NAMES("eyeBlinkLeft"), &left) ||
        !analysis_locate_shape(analysis, NAMES("eyeBlinkRight"), &right) || left.x > right.x - 0.005F)
        return;
    for (size_t i = 0; i < analysis->binds.count; i++) {
        Bind *bind = &analysis->binds.items[i];
        int shape = bind->rank != RANK_GIVEN ? shape_find_arkit(bind->shape) : -1;
        if (shape >= 0 && (strstr(bind->shape, "Left") != NULL || strstr(bind->shape, "Right") != NULL))
            bind->shape = ARKIT_NAMES[strstr(bind->shape, "Left") != NULL ? shape + 1 : shape - 1];
    }
    analysis_note(analysis, "Its shapes are named as in a mirror, so left and right were swapped.");
}

/* ---- What is left ---- */

static void note_missing(Analysis *analysis)
{
    bool blinks = has(analysis, "blink") || has(analysis, "eyeBlinkLeft");
    if (analysis->mouth == MOUTH_NONE)
        analysis_note(analysis, "It has no mouth shapes and no jaw bone, so speech does not show.");
    if (!blinks)
        analysis_note(analysis, "It has no shape for blinking.");
    if (analysis->eyes == EYES_NONE)
        analysis_note(analysis, "It has no eye bones and no shapes for gaze, so only its head turns.");
    if (!has(analysis, "happy") && !has(analysis, "mouthSmileLeft"))
        analysis_note(analysis, "It has no shapes for emotions.");
    const char *missing[ARKIT_SHAPE_COUNT];
    size_t count = 0;
    if (rank_of(analysis, "mouthSmileLeft") <= RANK_EXACT) {
        for (int shape = 0; shape < ARKIT_SHAPE_COUNT; shape++)
            if (!has(analysis, ARKIT_NAMES[shape]) &&
                (analysis->eyes == EYES_NONE || !string_starts_with(ARKIT_NAMES[shape], "eyeLook")))
                missing[count++] = ARKIT_NAMES[shape];
    } else {
        for (int i = 0; i < 5; i++)
            if (analysis->mouth == MOUTH_VOWELS && !has(analysis, VOWELS[i]))
                missing[count++] = VOWELS[i];
        for (int i = 0; i < 5; i++)
            if (has(analysis, "happy") && !has(analysis, EMOTIONS[i]))
                missing[count++] = EMOTIONS[i];
    }
    analysis_note_names(analysis, "No shape was found for", missing, count);
}

/* A morph that stands for none of our shapes goes by its own name, which an emote may use. */
static void bind_spares(Analysis *analysis)
{
    LIST(const char *) unknown = {0};
    size_t used = analysis->binds.count;
    for (size_t i = 0; i < analysis->morphs.count && analysis->binds.count < MOST_BINDS; i++) {
        const Morph *morph = &analysis->morphs.items[i];
        bool taken = morph->name[0] == '\0' || shape_find_arkit(morph->name) >= 0, listed = false;
        for (size_t k = 0; k < analysis->binds.count && !taken; k++) {
            const Bind *bind = &analysis->binds.items[k];
            bool same_name = strcmp(bind->shape, morph->name) == 0;
            taken =
                k < used ? bind->morph == i || same_name : same_name && analysis->morphs.items[bind->morph].mesh < 0;
            listed |= same_name;
        }
        if (taken)
            continue;
        /* A VRM's morphs are mostly the parts of its expressions. */
        if (!listed && shape_guess(morph->name).shapes[0] == NULL &&
            (analysis->format == FORMAT_GLB || morph->mesh < 0))
            LIST_ADD(unknown) = morph->name;
        add_bind(analysis, morph->name, i, 1, RANK_NONE);
    }
    analysis_note_names(analysis, "These shapes move only if an emote or a map file names them", unknown.items,
                        unknown.count);
    free(unknown.items);
}

bool analysis_shapes(Analysis *analysis)
{
    bind_from_map(analysis);
    bind_by_name(analysis);
    if (analysis->problem->found)
        return false;
    use_winks_as_pair(analysis);
    drop_if(analysis, is_outranked);
    analysis->mouth = choose_mouth(analysis);
    if (analysis->mouth == MOUTH_VOWELS)
        use_visemes_as_vowels(analysis);
    analysis->look_at = look_at_of_vrm(analysis->vrm);
    analysis->eyes = choose_eyes(analysis);
    drop_if(analysis, repeats_speech);
    drop_if(analysis, repeats_blink);
    drop_if(analysis, repeats_gaze);
    drop_if(analysis, repeats_emotion);
    unmirror(analysis);
    note_missing(analysis);
    bind_spares(analysis);
    return !analysis->problem->found;
}
