#include "bml/face/feelings.h"

#include "bml/math/hot.h"

#include <string.h>

/* A tick's change in how an emotion is shown, when it passes from one source to another. */
static const float HANDOVER = 0.03F;

void feelings_start(Feelings *feelings, uint64_t seed)
{
    feelings->mood_chance.state = random_derive(seed, "mood");
    feelings->demeanor_chance.state = random_derive(seed, "demeanor");
}

/* A demeanor goes on with its emotion if the new palette still has it. */
static void carry_demeanor_over(Demeanor *demeanor, const Palette *palette, double now)
{
    if (demeanor->palette == NULL)
        return;
    demeanor->palette = NULL;
    for (size_t i = 0; i < palette->count; i++) {
        if (palette->entries[i].feeling.key != demeanor->feeling.key)
            continue;
        demeanor->palette = palette;
        demeanor->feeling = palette->entries[i].feeling;
        demeanor->next = fmin(demeanor->next, now + palette->cycle[1]);
    }
}

void feelings_configure(Feelings *feelings, const FaceConfig *config, double now)
{
    int kept = 0;
    for (int i = 0; i < feelings->felt_count; i++) {
        feelings->felt[i].emotion = library_emotion_by_key(config, feelings->felt[i].key);
        if (feelings->felt[i].emotion != NULL)
            feelings->felt[kept++] = feelings->felt[i];
    }
    feelings->felt_count = kept;
    carry_demeanor_over(&feelings->demeanor, &config->palettes[feelings->demeanor.state], now);
}

static float bones_of(const FaceConfig *config, int source)
{
    return source < SOURCE_MOOD ? config->palettes[source].bones : 1;
}

/* With no room left, the faintest makes way. NULL if the config no longer has the emotion. */
static EmotionState *find_felt(Feelings *feelings, const FaceConfig *config, uint64_t key, int source)
{
    EmotionState *faintest = feelings->felt;
    for (EmotionState *felt = feelings->felt; felt < feelings->felt + feelings->felt_count; felt++) {
        if (felt->key == key)
            return felt;
        if (felt->level.value + felt->wanted < faintest->level.value + faintest->wanted)
            faintest = felt;
    }
    const Emotion *emotion = library_emotion_by_key(config, key);
    if (emotion == NULL)
        return NULL;
    EmotionState *felt =
        feelings->felt_count < MOST_ACTIVE_EMOTIONS ? &feelings->felt[feelings->felt_count++] : faintest;
    *felt = (EmotionState){emotion, key, source, .yielding = source != SOURCE_LINE, .bones = bones_of(config, source)};
    return felt;
}

static void wish(Feelings *feelings, const FaceConfig *config, Feeling feeling, int source, float keep)
{
    EmotionState *felt = feeling.key != 0 ? find_felt(feelings, config, feeling.key, source) : NULL;
    if (felt == NULL || feeling.amount <= felt->wanted)
        return;
    felt->wanted = feeling.amount;
    felt->source = source;
    felt->keep = keep;
}

static float level_of(const FaceAct *act)
{
    float level = 0;
    for (size_t i = 0; i < act->claim_count; i++)
        level = greater(level, act->claims[i].level.value);
    return level;
}

/* An act that is fully on hides its own mood, so that can be in place before the act falls away. */
static void leave_mood_of_act(Feelings *feelings, const FaceConfig *config, FaceAct *act, double now)
{
    act->tie.left_mood = true;
    mood_leave(&feelings->mood, &config->mood, &(Memory){{act->tie.feeling}, 1}, now);
    feelings->mood.from_act = true;
    EmotionState *felt = config->mood.enabled ? find_felt(feelings, config, act->key, SOURCE_MOOD) : NULL;
    if (felt != NULL && level_of(act) > 0.95F)
        felt->level.value = greater(felt->level.value, act->tie.feeling.amount * config->mood.strength);
}

static void notice_emotion(Feelings *feelings, const FaceConfig *config, FaceAct *act, const FaceMoment *moment)
{
    MoodTie *tie = &act->tie;
    Mood *mood = &feelings->mood;
    if (!tie->noticed && !tie->keeps_mood)
        mood->memory.count = 0;
    tie->noticed = true;
    if (!tie->residual)
        return;
    if (act->dismissed && !config->mood.left_if_interrupted) {
        if (tie->left_mood && mood->from_act && mood->memory.items[0].key == act->key)
            mood->memory.count = 0;
        tie->residual = false;
    } else if (!tie->left_mood && (act->dismissed || moment->act_time >= act->times[2])) {
        leave_mood_of_act(feelings, config, act, moment->now);
    }
}

typedef struct {
    bool any, emotion; /* whether such an act has the face */
    uint64_t key;      /* of the emotion that is furthest on */
} ActiveActs;

static void note_strength(Feelings *feelings, uint64_t key, float amount)
{
    if (amount > feelings->strongest.amount)
        feelings->strongest = (Feeling){.key = key, .amount = amount};
}

static ActiveActs notice_acts(Feelings *feelings, const FaceConfig *config, FaceQueue *queue, const FaceMoment *moment)
{
    ActiveActs active = {0};
    feelings->acted = 0;
    feelings->strongest = (Feeling){0};
    for (size_t i = 0; i < queue->stack.count; i++) {
        FaceAct *act = queue->stack.items[i];
        if (act->kind == ACT_REPEATER)
            continue;
        bool has_face = !act->dismissed && act->claim_count > (act->kind == ACT_SHIFT);
        active.any = active.any || has_face;
        if (!act->tie.is_emotion)
            continue;
        notice_emotion(feelings, config, act, moment);
        feelings->acted = greater(feelings->acted, level_of(act));
        note_strength(feelings, act->key, level_of(act));
        if (has_face && moment->act_time <= act->times[2]) {
            active.emotion = true;
            active.key = act->key;
        }
    }
    return active;
}

static const Palette *choose_palette(const Feelings *feelings, const FaceConfig *config, FaceState *state,
                                     ActiveActs active, bool still)
{
    if (active.emotion)
        return NULL;
    if (config->palettes[*state].count == 0)
        *state = FACE_IDLE;
    bool idle_waits = still || active.any || feelings->mood.memory.count > 0;
    return config->palettes[*state].count == 0 || (*state == FACE_IDLE && idle_waits) ? NULL
                                                                                      : &config->palettes[*state];
}

/* How an emotion goes once nothing wants it: briskly if a line or an act has taken the face. */
static float fade_of(const Feelings *feelings, const FaceConfig *config, int source)
{
    const Palette *playing = feelings->demeanor.palette;
    bool overtaken = feelings->open_lines > 0 || feelings->acted > 0;
    if (source == SOURCE_LINE)
        return overtaken ? config->line.fade : config->mood.settle;
    if (source == SOURCE_MOOD && feelings->mood.memory.count > 0)
        return config->mood.settle;
    if (source != SOURCE_MOOD && playing == &config->palettes[source])
        return playing->crossfade;
    float own = source == SOURCE_MOOD ? config->mood.fade_out : config->palettes[source].fade_out;
    return overtaken ? lesser(own, config->line.fade) : own;
}

static void follow_wishes(Feelings *feelings, const FaceConfig *config)
{
    int kept = 0;
    for (int i = 0; i < feelings->felt_count; i++) {
        EmotionState *felt = &feelings->felt[i];
        smooth_toward(&felt->level, felt->wanted,
                      felt->wanted > 0 ? felt->keep : fade_of(feelings, config, felt->source));
        felt->yielding = approach(felt->yielding, felt->source != SOURCE_LINE, HANDOVER);
        felt->bones = approach(felt->bones, bones_of(config, felt->source), HANDOVER);
        bool stays = felt->wanted > 0 || felt->level.value > 0;
        felt->wanted = 0;
        if (stays && kept++ != i)
            feelings->felt[kept - 1] = *felt;
    }
    feelings->felt_count = kept;
}

void feelings_step(Feelings *feelings, const FaceConfig *config, FaceQueue *queue, const FaceMoment *moment, bool still)
{
    ActiveActs active = notice_acts(feelings, config, queue, moment);
    Feeling mood = mood_step(&feelings->mood, &config->mood, &feelings->mood_chance, moment);
    bool speaking = feelings->open_lines > 0 || moment->lips != NULL;
    FaceState state = moment->state;
    const Palette *palette = speaking ? NULL : choose_palette(feelings, config, &state, active, still);
    Feeling demeanor = demeanor_step(&feelings->demeanor, palette, state, &feelings->demeanor_chance, moment->now);
    if (feelings->open_lines > 0 && feelings->line.count > 0) {
        Feeling spoken = feelings->line.items[feelings->line.count - 1];
        if (!active.emotion || active.key == spoken.key)
            wish(feelings, config, spoken, SOURCE_LINE, config->line.fade);
    }
    if (palette == NULL || !palette->replaces_mood)
        wish(feelings, config, mood, SOURCE_MOOD, config->mood.settle);
    if (palette != NULL)
        wish(feelings, config, demeanor, (int)state, feelings->demeanor.first ? palette->fade_in : palette->crossfade);
    follow_wishes(feelings, config);
    for (const EmotionState *felt = feelings->felt; felt < feelings->felt + feelings->felt_count; felt++)
        if (felt->source >= SOURCE_MOOD)
            note_strength(feelings, felt->key, felt->level.value);
}

static void paint_felt(const EmotionState *felt, float bones, float *weights, Blend *blend)
{
    const bool *kept_off = blend->kept_off[felt->source < SOURCE_MOOD ? DRIVER_DEMEANORS : DRIVER_EMOTIONS].shapes;
    float levels[FACE_REGIONS];
    for (int region = 0; region < FACE_REGIONS; region++)
        levels[region] = felt->level.value * (1 - felt->yielding * blend->region_acted[region]);
    for (size_t i = 0; i < felt->emotion->components.count; i++) {
        const Component *component = &felt->emotion->components.items[i];
        if (component->bone && bones > 0)
            blend_add_turn(blend, component->target, component->max, felt->level.value * bones);
        else if (!component->bone && !kept_off[component->target])
            weights[component->target] += component->max[0] * levels[shape_region(component->target)];
    }
}

/* The resting face leaves each part of the face as these grow. */
static void take_regions(const Feelings *feelings, Blend *blend)
{
    float total = 0;
    for (int i = 0; i < feelings->felt_count; i++)
        total += feelings->felt[i].level.value;
    for (int region = 0; region < REGION_OTHER; region++)
        blend->region_taken[region] = greater(blend->region_taken[region], lesser(2.5F * total, 1));
}

HOT void feelings_paint(const Feelings *feelings, bool idle, Blend *blend)
{
    int first = 0;
    while (first < feelings->felt_count && (feelings->felt[first].source == FACE_IDLE) != idle)
        first++;
    if (first == feelings->felt_count)
        return;
    float weights[SHAPE_SLOTS];
    weights_clear(weights, blend->shape_count);
    for (const EmotionState *felt = &feelings->felt[first]; felt < feelings->felt + feelings->felt_count; felt++)
        if ((felt->source == FACE_IDLE) == idle)
            paint_felt(felt, felt->bones * (1 - feelings->acted), weights, blend);
    blend_raise_all(blend, weights);
    take_regions(feelings, blend);
}
