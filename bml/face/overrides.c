#include "bml/face/overrides.h"
#include "bml/face/state.h"

#include <stdlib.h>
#include <string.h>

/* An expression is strong from the first weight until it sinks to the second. Then it may keep the eyes. */
static const float STRONG = 0.5F, FAINT_AGAIN = 0.4F;

/* Making way for a blink shows as a twitch in a strong expression, which so lets one through only this often. */
enum { LONGEST_STARE_TICKS = 5 * TICKS_PER_SECOND };

/* The share of the vowels that expressions may blend away during speech. */
static const float MOST_BLENDED = 0.3F;

/* In a tick. The first is for lips or lids that move already, and has the way clear before a blink has closed. */
static const float HASTY_CHANGE = 0.34F, GENTLE_CHANGE = 0.12F, RETURN_CHANGE = 0.05F;

/* Binary shapes of one group would add up past the whole, so only the greatest shows. */
typedef enum { GROUP_NONE, GROUP_SPEECH, GROUP_EMOTION, GROUP_COUNT } Group;

/* VRM switches at a half, which spoken vowels and mild emotions seldom reach. One that is on has a lead. */
static const struct {
    float threshold, lead;
} SWITCHES[GROUP_COUNT] = {{0.5F, 0}, {0.15F, 0.05F}, {0.3F, 0.15F}};

/* A shape of a set. */
typedef struct {
    ExpressionRules rules;
    Group group;
    bool is_strong; /* or, if it is binary, on */
    float yielded;  /* the share of its weight that it has given up */
    float weight;   /* the last step's result */
} Slot;

struct Overrides {
    RuledShape *shapes;
    size_t count;
    Slot slots[FACE_SET_COUNT][MOST_SHAPES];
    bool was_blinking, blink_is_due;
    int stare_ticks;
};

/* What wants to be seen in this tick. */
typedef struct {
    bool speaks, lips_move;
    bool lids_close, lids_insist;
} Needs;

uint8_t expression_kind(const char *name)
{
    if (name_is_among(name, NAMES("aa", "ih", "ou", "ee", "oh")))
        return PROCEDURAL_MOUTH;
    if (name_is_among(name, NAMES("blink", "blinkLeft", "blinkRight")))
        return PROCEDURAL_BLINK;
    return name_is_among(name, NAMES("lookUp", "lookDown", "lookLeft", "lookRight")) ? PROCEDURAL_LOOK : 0;
}

/* ---- The rules of each shape of a set ---- */

static Group group_of(const char *shape)
{
    if (expression_kind(shape) == PROCEDURAL_MOUTH || strncmp(shape, "viseme_", 7) == 0 ||
        strcmp(shape, "jawOpen") == 0)
        return GROUP_SPEECH;
    return name_is_among(shape, NAMES("happy", "angry", "sad", "relaxed", "surprised")) ? GROUP_EMOTION : GROUP_NONE;
}

static ExpressionRules rules_of(const Overrides *overrides, FaceSet set, const char *name)
{
    ExpressionRules rules = {.kind = set == FACE_SET_VRM ? expression_kind(name) : 0};
    for (const RuledShape *each = overrides->shapes; each < overrides->shapes + overrides->count; each++) {
        if ((each->in_vrm_set_only && set != FACE_SET_VRM) || strcmp(each->shape.text, name) != 0)
            continue;
        rules.kind |= each->rules.kind;
        rules.blocks |= each->rules.blocks;
        rules.blends |= each->rules.blends;
        rules.is_binary |= each->rules.is_binary;
    }
    return rules;
}

static void place_rules(const Face *face, FaceSet set)
{
    Slot *slots = face->overrides->slots[set], *end = slots + face->set_counts[set];
    uint8_t driven = PROCEDURAL_LOOK, binary = 0; /* Renderers work the looks out from the eyes. */
    for (Slot *slot = slots; slot < end; slot++) {
        const char *name = face_shape_name(face, set, (int)(slot - slots));
        slot->rules = rules_of(face->overrides, set, name);
        slot->group = group_of(name);
        driven |= slot->rules.kind;
        binary |= slot->rules.is_binary ? slot->rules.kind : 0;
    }
    /* By the specification, an override of its own kind is void, and a blend by or of a binary expression blocks. */
    for (Slot *slot = slots; slot < end; slot++) {
        ExpressionRules *rules = &slot->rules;
        uint8_t valid = driven & (uint8_t)~rules->kind;
        rules->blocks = valid & (rules->blocks | (rules->is_binary ? rules->blends : rules->blends & binary));
        rules->blends &= valid & (uint8_t)~rules->blocks;
    }
}

void overrides_configure(Face *face)
{
    for (int set = 0; set < FACE_SET_COUNT && face->overrides != NULL; set++)
        place_rules(face, (FaceSet)set);
}

void face_obey(Face *face, const RuledShape *shapes, size_t count)
{
    Overrides *overrides = face->overrides;
    if (overrides == NULL || overrides->count != count ||
        memcmp(overrides->shapes, shapes, count * sizeof *shapes) != 0) {
        overrides_free(face);
        if (count == 0)
            return;
        face->overrides = overrides = memory_zeroed(1, sizeof *overrides);
        overrides->shapes = memcpy(memory_zeroed(count, sizeof *shapes), shapes, count * sizeof *shapes);
        overrides->count = count;
    }
    overrides_configure(face);
}

void overrides_free(Face *face)
{
    if (face->overrides != NULL)
        free(face->overrides->shapes);
    free(face->overrides);
    face->overrides = NULL;
}

/* ---- A step ---- */

static Needs read_needs(Face *face, double now)
{
    Overrides *overrides = face->overrides;
    const BlinkSettings *blink = &face->config->blink;
    const float *lids = &face->unspoken[SHAPE_EYE_BLINK];
    bool blinks = now - face->blinker.began < blink->close + blink->hold + blink->open * face->blinker.pace;
    bool shuts = greater(lids[SIDE_LEFT], lids[SIDE_RIGHT]) > 0.5F;
    /* Lids that an emote shuts always get their way. */
    if (!blinks)
        overrides->blink_is_due = shuts;
    else if (!overrides->was_blinking)
        overrides->blink_is_due |= overrides->stare_ticks == LONGEST_STARE_TICKS;
    overrides->was_blinking = blinks;
    if (overrides->blink_is_due)
        overrides->stare_ticks = 0;
    else if (overrides->stare_ticks < LONGEST_STARE_TICKS)
        overrides->stare_ticks++;
    return (Needs){.speaks = face->mouth.moving && face->config->lips.amount > 0,
                   .lips_move = face->mouth.speaking.value > 0,
                   .lids_close = blinks || shuts,
                   .lids_insist = overrides->blink_is_due};
}

static void switch_binaries(Slot *slots, int count, const float *wanted, bool speaks)
{
    float scores[MOST_SHAPES];
    int greatest[GROUP_COUNT] = {-1, -1, -1};
    for (int i = 0; i < count; i++) {
        Group group = slots[i].group;
        scores[i] = wanted[i] + (slots[i].rules.is_binary && slots[i].is_strong ? SWITCHES[group].lead : 0);
        if (greatest[group] < 0 || scores[i] > scores[greatest[group]])
            greatest[group] = i;
    }
    for (int i = 0; i < count; i++) {
        Slot *slot = &slots[i];
        /* A smile's trace of a vowel must not open the mouth. */
        float threshold = SWITCHES[slot->group == GROUP_SPEECH && !speaks ? GROUP_NONE : slot->group].threshold;
        if (slot->rules.is_binary)
            slot->is_strong = scores[i] > threshold && (slot->group == GROUP_NONE || greatest[slot->group] == i);
        else
            slot->is_strong = wanted[i] > (slot->is_strong ? FAINT_AGAIN : STRONG);
        slot->weight = slot->rules.is_binary ? (float)slot->is_strong : wanted[i];
    }
}

/* `blended` is the sum of the weights that blend the mouth away. Speech itself never yields. */
static void make_way(Slot *slot, const Needs *needs, float blended)
{
    const ExpressionRules *rules = &slot->rules;
    bool to_speech = needs->speaks && (rules->blocks & PROCEDURAL_MOUTH) != 0;
    bool to_blink = (slot->is_strong ? needs->lids_insist : needs->lids_close) &&
                    (rules->blocks & PROCEDURAL_BLINK) != 0 && slot->group != GROUP_SPEECH;
    bool to_gaze =
        !slot->is_strong && (rules->blocks & PROCEDURAL_LOOK) != 0 && rules->kind == 0 && slot->group != GROUP_SPEECH;
    float goal = 0;
    if (to_speech || to_blink || to_gaze)
        goal = 1;
    else if (needs->speaks && (rules->blends & PROCEDURAL_MOUTH) != 0)
        goal = 1 - MOST_BLENDED / greater(blended, MOST_BLENDED);
    float change = to_blink || (to_speech && needs->lips_move) ? HASTY_CHANGE : GENTLE_CHANGE;
    slot->yielded = slot->weight > 0 ? clamp(goal, slot->yielded - RETURN_CHANGE, slot->yielded + change) : goal;
    slot->weight *= rules->is_binary ? (float)(slot->yielded == 0) : 1 - slot->yielded;
}

static void step_set(Face *face, FaceSet set, const Needs *needs)
{
    Slot *slots = face->overrides->slots[set];
    int count = face->set_counts[set];
    float wanted[MOST_SHAPES], blended = 0;
    sets_wanted_weights(face, set, wanted);
    switch_binaries(slots, count, wanted, needs->speaks);
    for (int i = 0; i < count; i++)
        blended += (slots[i].rules.blends & PROCEDURAL_MOUTH) != 0 ? slots[i].weight : 0;
    uint8_t blocked = 0;
    for (int i = 0; i < count; i++) {
        make_way(&slots[i], needs, blended);
        blocked |= slots[i].weight > 0 ? slots[i].rules.blocks : 0;
    }
    /* For renderers that know nothing of overrides. */
    for (int i = 0; i < count; i++)
        if ((slots[i].rules.kind & blocked) != 0)
            slots[i].weight = 0;
}

void overrides_step(Face *face, double now)
{
    Needs needs = read_needs(face, now);
    for (int set = 0; set < FACE_SET_COUNT; set++)
        step_set(face, (FaceSet)set, &needs);
}

void overrides_weights(const Face *face, FaceSet set, float *weights)
{
    for (int i = 0; i < face->set_counts[set]; i++)
        weights[i] = face->overrides->slots[set][i].weight;
}
