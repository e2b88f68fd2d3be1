/* The three face sets: which shapes each has, and its weights. */
#include "bml/face/face.h"
#include "bml/face/state.h"

#include <stdlib.h>
#include <string.h>

const char *const FACE_SET_NAMES[] = {"arkit", "arkit+visemes", "vrm", NULL};

static const char *const VISEME_SHAPES[VISEME_COUNT] = {
    "viseme_sil", "viseme_PP", "viseme_FF", "viseme_TH", "viseme_DD", "viseme_kk", "viseme_CH", "viseme_SS",
    "viseme_nn",  "viseme_RR", "viseme_aa", "viseme_E",  "viseme_I",  "viseme_O",  "viseme_U"};

static const char *const VRM_SHAPES[VRM_COUNT] = {
    "aa",    "ih",  "ou",      "ee",        "oh",     "blink",    "blinkLeft", "blinkRight", "happy",
    "angry", "sad", "relaxed", "surprised", "lookUp", "lookDown", "lookLeft",  "lookRight"};

static const int STANDARD_COUNTS[FACE_SET_COUNT] = {ARKIT_SHAPE_COUNT, ARKIT_SHAPE_COUNT + VISEME_COUNT, VRM_COUNT};

static const char *standard_name(FaceSet set, int shape)
{
    if (set == FACE_SET_VRM)
        return VRM_SHAPES[shape];
    return shape < ARKIT_SHAPE_COUNT ? ARKIT_NAMES[shape] : VISEME_SHAPES[shape - ARKIT_SHAPE_COUNT];
}

static void place_own_shapes(Face *face, FaceSet set)
{
    face->set_counts[set] = STANDARD_COUNTS[set];
    for (int own = 0; own < face->own_count; own++) {
        int place = 0;
        while (place < STANDARD_COUNTS[set] && strcmp(standard_name(set, place), face->own_names[own].text) != 0)
            place++;
        face->own_shapes[own].places[set] = (uint8_t)(place < STANDARD_COUNTS[set] ? place : face->set_counts[set]++);
    }
}

_Static_assert(VISEME_COUNT + VRM_COUNT == BORROWABLE_SHAPES, "each has a bit of a uint32_t");

static const char *borrowable_name(int index)
{
    return index < VISEME_COUNT ? VISEME_SHAPES[index] : VRM_SHAPES[index - VISEME_COUNT];
}

uint32_t face_borrowable(const char *name)
{
    for (int index = 0; index < BORROWABLE_SHAPES; index++)
        if (strcmp(borrowable_name(index), name) == 0)
            return (uint32_t)1 << index;
    return 0;
}

/* One that the config names too shares its place. */
static void place_borrowed_shapes(Face *face)
{
    int *count = &face->set_counts[FACE_SET_ARKIT];
    for (int index = 0; index < BORROWABLE_SHAPES; index++) {
        int own = shape_find_own(face->own_names, face->own_count, borrowable_name(index));
        face->borrowed_places[index] = 0;
        if ((face->borrowed >> index & 1) != 0 && own >= 0)
            face->borrowed_places[index] = face->own_shapes[own - ARKIT_SHAPE_COUNT].places[FACE_SET_ARKIT];
        else if ((face->borrowed >> index & 1) != 0 && *count < MOST_SHAPES)
            face->borrowed_places[index] = (uint8_t)(*count)++;
    }
}

void face_borrow(Face *face, uint32_t shapes)
{
    face->borrowed = shapes;
    place_own_shapes(face, FACE_SET_ARKIT);
    place_borrowed_shapes(face);
}

static void add_borrowed_weights(const Face *face, float *weights)
{
    for (int index = 0; index < BORROWABLE_SHAPES; index++) {
        int place = face->borrowed_places[index];
        if (place != 0)
            weights[place] =
                greater(weights[place], index < VISEME_COUNT ? face->visemes[index] : face->vrm[index - VISEME_COUNT]);
    }
}

float face_mouth_opening(const Face *face)
{
    return clamp(face->spoken[SHAPE_JAW_OPEN] - face->spoken[SHAPE_MOUTH_CLOSE], 0, 1);
}

/* A bit for each own shape that is driven or claimed. */
static uint64_t own_shapes_in_use(const Face *face)
{
    uint64_t used = 0;
    for (int own = 0; own < face->own_count; own++)
        used |= (uint64_t)(face->spoken[ARKIT_SHAPE_COUNT + own] > 0) << own;
    for (size_t i = 0; i < face->queue.all.count; i++) {
        const FaceAct *act = face->queue.all.items[i];
        for (size_t claim = 0; claim < act->claim_count; claim++) {
            const Component *component = &act->claims[claim].component;
            if (!component->bone && component->target >= ARKIT_SHAPE_COUNT && component->target < SHAPE_SLOTS)
                used |= (uint64_t)1 << (component->target - ARKIT_SHAPE_COUNT);
        }
    }
    return used;
}

/* `numbers` gives each own shape its new number, or SHAPE_SLOTS if it is gone. */
static void renumber_weights(float *weights, const int *numbers, int count)
{
    float old[MOST_OWN_SHAPES];
    memcpy(old, weights + ARKIT_SHAPE_COUNT, sizeof old);
    memset(weights + ARKIT_SHAPE_COUNT, 0, sizeof old);
    for (int own = 0; own < count; own++)
        if (numbers[own] < SHAPE_SLOTS)
            weights[numbers[own]] = old[own];
}

static void renumber_claims(const FaceQueue *queue, const int *numbers, int count)
{
    for (size_t i = 0; i < queue->all.count; i++) {
        FaceAct *act = queue->all.items[i];
        for (size_t claim = 0; claim < act->claim_count; claim++) {
            Component *component = &act->claims[claim].component;
            int own = component->target - ARKIT_SHAPE_COUNT;
            if (!component->bone && own >= 0 && own < count)
                component->target = numbers[own];
        }
    }
}

/* Returns how many names there are now. */
static int add_switched_shapes(Face *face, ShapeName *names, int count)
{
    for (int i = 0; i < face->switched_count; i++) {
        if (shape_find_own(names, count, face->switched_names[i].text) < 0 && count < MOST_OWN_SHAPES)
            names[count++] = face->switched_names[i];
        int number = shape_find_own(names, count, face->switched_names[i].text);
        face->switched_shapes[i] = (int8_t)(number < 0 ? -1 : number - ARKIT_SHAPE_COUNT);
    }
    return count;
}

void sets_configure(Face *face, const FaceConfig *config)
{
    int count = (int)config->own_shapes.count, numbers[MOST_OWN_SHAPES];
    ShapeName *names =
        memory_zeroed((size_t)count + (size_t)face->own_count + (size_t)face->switched_count, sizeof *names);
    for (int own = 0; own < count; own++)
        names[own] = config->own_shapes.items[own];
    count = add_switched_shapes(face, names, count);
    uint64_t used = own_shapes_in_use(face);
    for (int own = 0; own < face->own_count; own++) {
        int number = shape_find_own(names, count, face->own_names[own].text);
        if (number < 0 && (used >> own & 1) != 0 && count < MOST_OWN_SHAPES) {
            number = ARKIT_SHAPE_COUNT + count;
            names[count++] = face->own_names[own];
        }
        numbers[own] = number < 0 ? SHAPE_SLOTS : number;
    }
    renumber_weights(face->spoken, numbers, face->own_count);
    renumber_weights(face->unspoken, numbers, face->own_count);
    renumber_weights(face->held, numbers, face->own_count);
    renumber_weights(face->last_base, numbers, face->own_count);
    renumber_claims(&face->queue, numbers, face->own_count);
    free(face->own_names);
    face->own_names = names;
    face->own_count = count;
    for (int set = 0; set < FACE_SET_COUNT; set++)
        place_own_shapes(face, (FaceSet)set);
    place_borrowed_shapes(face);
}

int face_shape_count(const Face *face, FaceSet set)
{
    return face->set_counts[set];
}

const char *face_shape_name(const Face *face, FaceSet set, int shape)
{
    if (shape < STANDARD_COUNTS[set])
        return standard_name(set, shape);
    for (int own = 0; own < face->own_count; own++)
        if (face->own_shapes[own].places[set] == shape)
            return face->own_names[own].text;
    for (int index = 0; index < BORROWABLE_SHAPES && set == FACE_SET_ARKIT; index++)
        if (face->borrowed_places[index] == shape)
            return borrowable_name(index);
    return NULL;
}

void sets_wanted_weights(const Face *face, FaceSet set, float *weights)
{
    const float *shapes = set == FACE_SET_ARKIT ? face->spoken : face->unspoken;
    if (set == FACE_SET_VRM)
        memcpy(weights, face->vrm, sizeof face->vrm);
    else
        memcpy(weights, shapes, ARKIT_SHAPE_COUNT * sizeof *weights);
    if (set == FACE_SET_ARKIT && face->borrowed != 0)
        memset(weights + ARKIT_SHAPE_COUNT, 0, (size_t)(face->set_counts[set] - ARKIT_SHAPE_COUNT) * sizeof *weights);
    if (set == FACE_SET_ARKIT_VISEMES)
        memcpy(weights + ARKIT_SHAPE_COUNT, face->visemes, sizeof face->visemes);
    for (int own = 0; own < face->own_count; own++) {
        int place = face->own_shapes[own].places[set];
        weights[place] = greater(shapes[ARKIT_SHAPE_COUNT + own], place < STANDARD_COUNTS[set] ? weights[place] : 0);
    }
    if (set == FACE_SET_ARKIT && face->borrowed != 0)
        add_borrowed_weights(face, weights);
}

void face_show_switched(Face *face, int index)
{
    face->shown = index + 1;
}
