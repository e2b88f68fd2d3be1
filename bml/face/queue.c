#include "bml/face/queue.h"

#include "bml/math/hot.h"

#include <stdlib.h>
#include <string.h>

/* Released acts that wait for a step to judge them. They pile up only while a frozen face takes no steps. */
enum { MOST_UNJUDGED = 1024 };

static bool is_lasting(const FaceAct *act)
{
    return act->kind == ACT_SHIFT || act->kind == ACT_ONE_WAY;
}

static int layer_of(const FaceAct *act)
{
    return act->kind == ACT_SHIFT ? 0 : act->kind == ACT_REPEATER ? 1 : 2;
}

/* ---- Ownership ---- */

static void discard(FaceQueue *queue, FaceAct *act)
{
    FaceAct *moved = queue->all.items[--queue->all.count];
    queue->all.items[act->slot] = moved;
    moved->slot = act->slot;
    act->next_spent = queue->spent;
    queue->spent = act;
}

static void free_spent(FaceQueue *queue)
{
    while (queue->spent != NULL) {
        FaceAct *act = queue->spent;
        queue->spent = act->next_spent;
        free(act);
    }
}

FaceAct *face_queue_adopt(FaceQueue *queue, FaceAct *act)
{
    free_spent(queue);
    if (act != NULL) {
        act->slot = queue->all.count;
        LIST_ADD(queue->all) = act;
    }
    return act;
}

void face_queue_play(FaceQueue *queue, FaceAct *act, const double *times)
{
    face_act_set_times(act, times);
    if (act->played)
        return;
    act->played = true;
    LIST_ADD(queue->waiting) = act;
    queue->stack.items = memory_grow(queue->stack.items, queue->stack.count + queue->waiting.count,
                                     &queue->stack.capacity, sizeof *queue->stack.items);
}

static void stop_waiting(FaceQueue *queue, const FaceAct *act)
{
    size_t kept = 0;
    for (size_t i = 0; i < queue->waiting.count; i++)
        if (queue->waiting.items[i] != act)
            queue->waiting.items[kept++] = queue->waiting.items[i];
    queue->waiting.count = kept;
}

/* Whether a lasting act reached its end is judged in the next step, which knows the time. */
void face_queue_release(FaceQueue *queue, FaceAct *act)
{
    act->released = true;
    bool may_take_effect = act->played && act->kind != ACT_ROUND_TRIP && queue->unjudged < MOST_UNJUDGED;
    if (!act->begun && !may_take_effect) {
        if (act->played)
            stop_waiting(queue, act);
        discard(queue, act);
    }
    queue->unjudged += may_take_effect;
    free_spent(queue);
}

void face_queue_dismiss_lasting(FaceQueue *queue)
{
    for (size_t i = 0; i < queue->all.count; i++) {
        FaceAct *act = queue->all.items[i];
        if (is_lasting(act) && (act->begun || act->released))
            face_act_dismiss(act);
    }
}

void face_queue_free(FaceQueue *queue)
{
    free_spent(queue);
    for (size_t i = 0; i < queue->all.count; i++)
        free(queue->all.items[i]);
    free(queue->all.items);
    free(queue->waiting.items);
    free(queue->stack.items);
}

/* ---- Repeaters ---- */

static bool repeats(const FaceAct *act, const Emote *emote)
{
    return act->kind == ACT_REPEATER && !act->dismissed && emote->period > 0 &&
           act->cycle.fingerprint == emote->fingerprint;
}

/* A repeater's times count from the start of each cycle. */
static void vary_cycle(FaceAct *act, double *times)
{
    Playing playing = face_vary(&act->cycle.variation, &act->cycle.random);
    act->gain.value = act->wanted_gain = playing.extent;
    face_act_set_hold(act, playing.hold);
    times[0] = 0;
    for (int i = 0; i < 3; i++)
        times[i + 1] = times[i] + act->phases[i];
    if (!isnan(playing.hold))
        act->cycle.period = fmax(times[3] + act->cycle.delay, SHORTEST_CYCLE);
}

static void start_repeater(FaceQueue *queue, const Emote *emote, uint64_t seed)
{
    for (size_t i = 0; i < queue->all.count; i++)
        if (repeats(queue->all.items[i], emote))
            return;
    FaceAct *act = face_queue_adopt(queue, face_act_create(ACT_REPEATER, emote->key, emote->components, 1));
    act->cycle = (Rhythm){.period = emote->period,
                          .delay = emote->repeater_delay,
                          .first_cycle = emote->first_cycle,
                          .origin = NAN,
                          .fingerprint = emote->fingerprint,
                          .variation = emote->variation,
                          .random = {seed ^ emote->key}};
    double times[4];
    vary_cycle(act, times);
    face_queue_play(queue, act, times);
}

void face_queue_set_repeaters(FaceQueue *queue, const FaceConfig *config, uint64_t seed)
{
    for (size_t i = queue->all.count; i-- > 0;) {
        FaceAct *act = queue->all.items[i];
        bool stays = act->kind != ACT_REPEATER || act->released;
        for (size_t emote = 0; emote < config->emotes.count && !stays; emote++)
            stays = repeats(act, &config->emotes.items[emote]);
        if (stays)
            continue;
        act->released = true;
        face_act_dismiss(act);
        if (!act->begun) {
            stop_waiting(queue, act);
            discard(queue, act);
        }
    }
    for (size_t i = 0; i < config->emotes.count; i++)
        if (config->emotes.items[i].period > 0)
            start_repeater(queue, &config->emotes.items[i], seed);
}

static bool advance_repeater(FaceAct *act, double now, double elapsed)
{
    Rhythm *cycle = &act->cycle;
    if (isnan(cycle->origin))
        cycle->origin = now + cycle->first_cycle;
    if (now - cycle->origin >= cycle->period && !act->dismissed) {
        double times[4];
        cycle->origin += cycle->period * floor((now - cycle->origin) / cycle->period);
        vary_cycle(act, times);
        face_act_set_times(act, times);
        act->retimed = true;
    }
    return face_act_advance(act, now - cycle->origin, elapsed);
}

/* ---- A step ---- */

static void switch_off(FaceQueue *queue, const FaceAct *off)
{
    double length = off->times[3] - off->times[0];
    double stretch = isfinite(length) && off->phases[2] > 0 ? length / off->phases[2] : 1;
    for (size_t i = 0; i < queue->stack.count; i++) {
        FaceAct *act = queue->stack.items[i];
        if (act->key == off->key && act->kind != ACT_REPEATER && !act->dismissed)
            face_act_switch_off(act, off->times[0], stretch);
    }
}

static void begin(FaceQueue *queue, FaceAct *act)
{
    if (act->kind == ACT_OFF)
        switch_off(queue, act);
    act->begun = true;
    act->gain.value = act->wanted_gain;
    size_t at = queue->stack.count++;
    for (; at > 0 && layer_of(queue->stack.items[at - 1]) > layer_of(act); at--)
        queue->stack.items[at] = queue->stack.items[at - 1];
    queue->stack.items[at] = act;
}

/* The timeline may round a time to its tick, and release an act before the face has been stepped that far. */
static bool has_passed(double moment, double time)
{
    return moment <= time + TICK_TIME;
}

static void begin_due_acts(FaceQueue *queue, double time)
{
    size_t kept = 0;
    for (size_t i = 0; i < queue->waiting.count; i++) {
        FaceAct *act = queue->waiting.items[i];
        if (act->kind == ACT_REPEATER || act->times[0] <= time || (act->released && has_passed(act->times[0], time)))
            begin(queue, act);
        else if (act->released)
            discard(queue, act);
        else
            queue->waiting.items[kept++] = act;
    }
    queue->waiting.count = kept;
}

static void judge(FaceAct *act, double time)
{
    act->judged = true;
    bool ran_its_course = has_passed(act->times[is_lasting(act) ? 1 : 3], time);
    if (!ran_its_course)
        face_act_dismiss(act);
}

/* A lasting act that is fully on hides the earlier ones of its kind for good, so they need not be kept. */
static void settle(FaceQueue *queue, size_t at)
{
    FaceAct *act = queue->stack.items[at];
    act->settled = true;
    while (at-- > 0) {
        FaceAct *earlier = queue->stack.items[at];
        if (earlier->kind != act->kind || earlier->key != act->key || earlier->dismissed)
            continue;
        face_act_dismiss(earlier);
        if (earlier->settled)
            return;
    }
}

static void claim_bone(Blend *blend, const Component *component, float share, float scale)
{
    uint64_t bit = (uint64_t)1 << component->target;
    float *turn = blend->turns[component->target];
    for (int axis = 0; axis < 3; axis++)
        turn[axis] = ((blend->turned & bit) != 0 ? turn[axis] * (1 - share) : 0) + component->max[axis] * scale;
    blend->turned |= bit;
}

static void hide_earlier_shifts(Blend *blend, int shape_count, float level)
{
    for (int shape = 0; shape < shape_count; shape++) {
        blend->weights[shape] *= 1 - level;
        blend->taken[shape] *= 1 - level;
        blend->base[shape] *= 1 - level;
    }
    for (int region = 0; region < FACE_REGIONS; region++)
        blend->region_taken[region] *= 1 - level;
    for (int joint = 0; joint < JOINT_COUNT && blend->turned != 0; joint++)
        if ((blend->turned >> joint & 1) != 0)
            glm_vec3_scale(blend->turns[joint], 1 - level, blend->turns[joint]);
}

/* What is the same for all the claims of an act. */
typedef struct {
    float gain;
    bool is_shift, is_acted; /* acted: by an emote or an expression */
} Claimant;

static void claim_shape(Blend *blend, Claimant by, const Component *component, float level)
{
    int shape = component->target;
    FaceRegion region = shape_region(shape);
    float weight = clamp(component->max[0] * by.gain, 0, 1), share = lesser(level, 1);
    float hidden = by.is_shift ? 0 : share, reach = share * lesser(4 * weight, 1);
    blend->weights[shape] = blend->weights[shape] * (1 - hidden) + weight * level;
    blend->taken[shape] = lesser(blend->taken[shape] * (1 - hidden) + share, 1);
    blend->hidden[shape] += hidden * (1 - blend->hidden[shape]);
    blend->region_taken[region] = greater(blend->region_taken[region], reach);
    if (by.is_shift)
        blend->base[shape] = blend->weights[shape];
    if (by.is_acted)
        blend->region_acted[region] = greater(blend->region_acted[region], reach);
    if (component->persistent)
        blend->held[shape] = HELD_WEIGHT;
}

static void lay_on(Blend *blend, const FaceAct *act, int shape_count)
{
    const bool *kept_off = blend->kept_off[act->tie.is_emotion ? DRIVER_EMOTIONS : DRIVER_EMOTES].shapes;
    Claimant by = {act->gain.value, act->kind == ACT_SHIFT,
                   act->kind != ACT_SHIFT && act->kind != ACT_REPEATER && !act->tie.is_emotion};
    for (const ShapeClaim *claim = act->claims, *end = claim + act->claim_count; claim < end; claim++) {
        const Component *component = &claim->component;
        float level = claim->level.value;
        int shape = component->target;
        if (level == 0)
            continue;
        if (component->bone) /* A shift has made its room already. */
            claim_bone(blend, component, by.is_shift ? 0 : lesser(level, 1), level * lesser(by.gain, 2));
        else if (shape == EARLIER_SHIFTS)
            hide_earlier_shifts(blend, shape_count, lesser(level, 1));
        else if (shape < shape_count && !kept_off[shape])
            claim_shape(blend, by, component, level);
    }
}

/* No more than two ticks: after a leap the claims go on from where they were. */
static double time_since(double last, double time)
{
    return time - last < 2 * TICK_TIME ? time - last : TICK_TIME;
}

HOT void face_queue_step(FaceQueue *queue, const FaceMoment *moment, int shape_count, Blend *blend)
{
    weights_clear(blend->weights, shape_count);
    weights_clear(blend->taken, shape_count);
    memset(blend->region_taken, 0, sizeof blend->region_taken);
    memset(blend->region_acted, 0, sizeof blend->region_acted);
    weights_clear(blend->base, shape_count);
    weights_clear(blend->hidden, shape_count);
    blend->turned = 0;
    begin_due_acts(queue, moment->act_time);
    size_t kept = 0;
    for (size_t i = 0; i < queue->stack.count; i++) {
        FaceAct *act = queue->stack.items[i];
        if (act->released && !act->judged)
            judge(act, moment->act_time);
        bool alive = act->kind == ACT_REPEATER
                         ? advance_repeater(act, moment->now, time_since(queue->now, moment->now))
                         : face_act_advance(act, moment->act_time, time_since(queue->act_time, moment->act_time));
        if (!alive && act->released) {
            discard(queue, act);
            continue;
        }
        queue->stack.items[kept++] = act;
        if (is_lasting(act) && act->judged && !act->settled && !act->dismissed && face_act_is_full(act))
            settle(queue, kept - 1);
        lay_on(blend, act, shape_count);
    }
    queue->stack.count = kept;
    queue->unjudged = 0;
    queue->act_time = moment->act_time;
    queue->now = moment->now;
}
