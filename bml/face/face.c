#include "bml/face/state.h"

#include "bml/math/hot.h"

#include <stdlib.h>
#include <string.h>

/* Bones are heavier than skin: they follow their claims on a spring, at no more than 1,200 degrees a second squared. */
static const float TURN_KEEP = 0.7F, TURN_ACCELERATION = 21.0F / (TICKS_PER_SECOND * TICKS_PER_SECOND);
static const float NEGLIGIBLE_TURN = 0.0001F;

enum { LINGERING_TICKS = 18 };

void face_list_memory(const Face *face, WorkingSet *set)
{
    enum { ARKIT_BYTES = ARKIT_SHAPE_COUNT * sizeof(float) };
    WORKING_SET_ADD_MEMBERS(set, face->config, face->feelings.mood.memory.items[0]);
    WORKING_SET_ADD_MEMBERS(set, face->feelings.mood.memory.count, face->feelings.mood.next_drift);
    working_set_add(set, &face->feelings.line.count, sizeof face->feelings.line.count);
    working_set_add(set, face->feelings.felt, (size_t)face->feelings.felt_count * sizeof *face->feelings.felt);
    WORKING_SET_ADD_MEMBERS(set, face->pools.random_chance, face->pools.timers[1]);
    working_set_add(set, face->pools.firings, (size_t)face->pools.firing_count * sizeof *face->pools.firings);
    working_set_add(set, face->last_base, ARKIT_BYTES);
    WORKING_SET_ADD_MEMBERS(set, face->visemes, face->spoken[ARKIT_SHAPE_COUNT - 1]);
    working_set_add(set, face->unspoken, ARKIT_BYTES);
    if (face->turning != 0) {
        working_set_add(set, face->turns[JOINT_NECK], 2 * sizeof(vec3));
        working_set_add(set, face->turn_speeds[JOINT_NECK], 2 * sizeof(vec3));
    }
    working_set_add(set, face->queue.stack.items, face->queue.stack.count * sizeof(FaceAct *));
    for (size_t i = 0; i < face->queue.stack.count; i++) {
        const FaceAct *act = face->queue.stack.items[i];
        working_set_add(set, act, sizeof *act + act->claim_count * sizeof *act->claims);
    }
}

Face *face_create(const FaceConfig *config, uint64_t seed, bool still)
{
    Face *face = memory_zeroed(1, sizeof *face);
    face->still = still;
    face->seed = seed;
    feelings_start(&face->feelings, seed);
    pools_start(&face->pools, seed);
    face->blinker = blinker_create(seed);
    face->resting.seed = random_derive(seed, "resting face");
    face_configure(face, config);
    return face;
}

void face_destroy(Face *face)
{
    if (face == NULL)
        return;
    face_queue_free(&face->queue);
    overrides_free(face);
    free(face->own_names);
    free(face->switched_names);
    free(face);
}

void face_configure(Face *face, const FaceConfig *config)
{
    face->config = config;
    sets_configure(face, config);
    overrides_configure(face);
    face_queue_set_repeaters(&face->queue, config, face->seed);
    feelings_configure(&face->feelings, config, face->queue.now);
    pools_configure(&face->pools, config);
    face->lingering_ticks = LINGERING_TICKS;
    for (int shape = 0; shape < SHAPE_SLOTS; shape++)
        face->held[shape] = config->persistent.shapes[shape] ? face->held[shape] : 0;
}

void face_return_to_neutral(Face *face)
{
    face_queue_dismiss_lasting(&face->queue);
}

/* ---- A step ---- */

LANE_INLINE void follow_lanes(float *weights, const float *wanted, float presence, Lanes change)
{
    lanes_store(weights, lanes_approach(lanes_load(weights), lanes_load(wanted) * presence, change));
}

LANE_INLINE void follow(float *restrict weights, const float *restrict wanted, int count, float presence, float change)
{
    int whole = count / LANES * LANES;
#pragma GCC unroll 4
    for (int i = 0; i < whole; i += LANES)
        follow_lanes(&weights[i], &wanted[i], presence, lanes_of(change));
    for (int i = whole; i < count; i++)
        weights[i] = approach(weights[i], wanted[i] * presence, change);
}

/* The last word on continuity: whatever is wanted, no weight leaves 0 to 1 or changes too fast. */
static void follow_shapes(float *restrict weights, const float *restrict wanted, int shape_count, float presence)
{
#pragma GCC unroll 13
    for (int i = 0; i < ARKIT_SHAPE_COUNT; i += LANES) {
        IntLanes shape = (IntLanes){0, 1, 2, 3} + i;
        IntLanes slow = (shape >= (int32_t)SHAPE_BROW_DOWN) & (shape < (int32_t)SHAPE_JAW_OPEN);
        follow_lanes(&weights[i], &wanted[i], presence,
                     lanes_select(slow, lanes_of(SLOW_CHANGE), lanes_of(QUICK_CHANGE)));
    }
    for (int i = ARKIT_SHAPE_COUNT; i < shape_count; i++)
        weights[i] = approach(weights[i], wanted[i] * presence, SLOW_CHANGE);
}

/* A contact that is not whole does not read, so the amount leaves those alone unless it switches the lips off. */
static void follow_visemes(Face *face, float presence)
{
    float amount = face->config->lips.amount, contact = amount > 0 ? 1 : amount, wanted[MOUTH_LANES];
#pragma GCC unroll 4
    for (int i = 0; i < VISEME_COUNT; i += LANES)
        lanes_store(&wanted[i], lanes_load(&face->mouth.channels[i]) *
                                    lanes_select((IntLanes){0, 1, 2, 3} + i <= (int32_t)VISEME_FF, lanes_of(contact),
                                                 lanes_of(amount)));
    follow(face->visemes, wanted, VISEME_COUNT, presence, QUICK_CHANGE);
}

static bool any_weight(const float *weights, int count)
{
    while (count > 0 && weights[count - 1] == 0)
        count--;
    return count > 0;
}

/* False once the joint is back at rest. */
static bool follow_turn(float *turn, float *speed, float *wanted)
{
    vec3 push;
    for (int axis = 0; axis < 3; axis++)
        push[axis] =
            (TURN_KEEP * TURN_KEEP - 1) * speed[axis] + (1 - TURN_KEEP) * (1 - TURN_KEEP) * (wanted[axis] - turn[axis]);
    glm_vec3_muladds(push, TURN_ACCELERATION / greater(glm_vec3_norm(push), TURN_ACCELERATION), speed);
    glm_vec3_add(turn, speed, turn);
    return glm_vec3_norm(turn) + glm_vec3_norm(speed) + glm_vec3_norm(wanted) > NEGLIGIBLE_TURN;
}

static void follow_turns(Face *face, Blend *blend, float presence)
{
    uint64_t joints = face->turning | blend->turned;
    face->turning = 0;
    for (; joints != 0; joints &= joints - 1) {
        int joint = __builtin_ctzll(joints);
        vec3 wanted = {0};
        if ((blend->turned >> joint & 1) != 0)
            glm_vec3_scale(blend->turns[joint], presence, wanted);
        if (follow_turn(face->turns[joint], face->turn_speeds[joint], wanted)) {
            face->turning |= (uint64_t)1 << joint;
        } else {
            glm_vec3_zero(face->turns[joint]);
            glm_vec3_zero(face->turn_speeds[joint]);
        }
    }
}

static void drive_nothing(Face *face)
{
    memset(face->spoken, 0, sizeof face->spoken);
    memset(face->unspoken, 0, sizeof face->unspoken);
    memset(face->visemes, 0, sizeof face->visemes);
    memset(face->vrm, 0, sizeof face->vrm);
    memset(face->turns, 0, sizeof face->turns);
    memset(face->turn_speeds, 0, sizeof face->turn_speeds);
    face->turning = 0;
    face->shown = 0;
}

static void linger(Face *face, Blend *blend, int shape_count)
{
    if (face->lingering_ticks == 0) {
        memcpy(face->last_base, blend->base, (size_t)shape_count * sizeof *blend->base);
        return;
    }
    float left = ease((float)--face->lingering_ticks / LINGERING_TICKS);
    for (int shape = 0; shape < shape_count; shape++)
        blend_raise(blend, shape, face->last_base[shape] * left);
}

/* For a driver that works on the weights in place: `remember` before it, and `restore` after. */
static void remember(const ShapeMask *mask, const Blend *blend, float *before)
{
    if (mask->any)
        memcpy(before, blend->weights, (size_t)blend->shape_count * sizeof *before);
}

static void restore(const ShapeMask *mask, const float *before, Blend *blend)
{
    for (int shape = 0; mask->any && shape < blend->shape_count; shape++)
        blend->weights[shape] = mask->shapes[shape] ? before[shape] : blend->weights[shape];
}

/* All that moves the face but speech. VRM's emotions are read before what goes on all the time is added. */
static void express(Face *face, const FaceMoment *moment, int shape_count, Blend *blend, float *presets)
{
    const FaceConfig *config = face->config;
    float blink = 0, before[SHAPE_SLOTS];
    feelings_step(&face->feelings, config, &face->queue, moment, face->still);
    pools_step(&face->pools, config, moment, face->still);
    feelings_paint(&face->feelings, false, blend);
    pools_paint(&face->pools, false, moment->now, blend);
    vrm_read_emotions(blend->weights, &face->mouth, presets);
    if (!face->still) {
        feelings_paint(&face->feelings, true, blend);
        pools_paint(&face->pools, true, moment->now, blend);
        resting_face_add(&face->resting, &config->rest, moment->now, face->mouth.emphasis.value, blend);
        blink = blinker_step(&face->blinker, &config->blink, moment);
    }
    linger(face, blend, shape_count);
    remember(&config->kept_off[DRIVER_LIDS], blend, before);
    lids_apply(blink, config->lid_follow, moment, blend->weights);
    restore(&config->kept_off[DRIVER_LIDS], before, blend);
}

static void keep_held(Face *face, int shape_count)
{
    for (int shape = 0; shape < shape_count; shape++) {
        face->spoken[shape] = greater(face->spoken[shape], face->held[shape]);
        face->unspoken[shape] = greater(face->unspoken[shape], face->held[shape]);
    }
}

static void step_shapes(Face *face, const FaceMoment *moment)
{
    const FaceConfig *config = face->config;
    int shape_count = ARKIT_SHAPE_COUNT + face->own_count;
    float presence = moment->presence, presets[VRM_COUNT], before[SHAPE_SLOTS];
    Blend blend;
    blend.shape_count = shape_count;
    blend.held = face->held;
    blend.kept_off = config->kept_off;
    mouth_step(&face->mouth, moment->lips);
    face_queue_step(&face->queue, moment, shape_count, &blend);
    if (presence <= 0) {
        drive_nothing(face);
        return;
    }
    prefetch_some(moment->prefetches);
    express(face, moment, shape_count, &blend, presets);
    prefetch_some(moment->prefetches);

    const ShapeMask *unspeaking = &config->kept_off[DRIVER_SPEECH];
    remember(unspeaking, &blend, before);
    bool speaks = face->mouth.moving && config->lips.amount > 0;
    if (speaks)
        mouth_make_way(&face->mouth, blend.weights);
    restore(unspeaking, before, &blend);
    vrm_read_rest(blend.weights, &face->mouth, config->lips.amount, presets);
    follow(face->vrm, presets, VRM_COUNT, presence, SLOW_CHANGE);
    follow_shapes(face->unspoken, blend.weights, shape_count, presence);
    /* They may come to rest after the mouth does. */
    if (face->mouth.moving || face->mouth.has_moved)
        follow_visemes(face, presence);
    face->mouth.has_moved = face->mouth.moving || (face->mouth.has_moved && any_weight(face->visemes, VISEME_COUNT));
    if (speaks)
        mouth_speak(&face->mouth, &config->lips, blend.weights);
    restore(unspeaking, before, &blend);
    follow_shapes(face->spoken, blend.weights, shape_count, presence);
    if (config->persistent.any)
        keep_held(face, shape_count);
    follow_turns(face, &blend, presence);
}

HOT void face_step(Face *face, const FaceMoment *moment)
{
    step_shapes(face, moment);
    if (face->overrides != NULL)
        overrides_step(face, moment->now);
}

const vec3 *face_turns(const Face *face)
{
    return face->turning != 0 ? face->turns : NULL;
}

uint64_t face_turned_joints(const Face *face)
{
    return face->turning;
}

/* ---- Acts ---- */

FaceAct *face_prepare_emote(Face *face, const EmoteRequest *request, Problem *problem)
{
    return face_queue_adopt(&face->queue, face_act_for_emote(face->config, request, problem));
}

FaceAct *face_prepare_emotion(Face *face, const EmotionRequest *request, Problem *problem)
{
    return face_queue_adopt(&face->queue, face_act_for_emotion(face->config, request, problem));
}

FaceAct *face_prepare_expression(Face *face, const ExpressionRequest *request, Problem *problem)
{
    return face_queue_adopt(&face->queue, face_act_for_expression(face->config, request, problem));
}

bool face_knows(const Face *face, const ExpressionPart *part, Problem *problem)
{
    float least_amount;
    return library_find_part(face->config, part, &least_amount, problem) != NULL;
}

const float *face_act_phases(const FaceAct *act)
{
    return act->phases;
}

void face_play(Face *face, FaceAct *act, const double *times)
{
    face_queue_play(&face->queue, act, times);
}

void face_set_gain(FaceAct *act, float gain)
{
    act->wanted_gain = clamp(gain, 0, 1000);
}

void face_release(Face *face, FaceAct *act)
{
    if (act != NULL)
        face_queue_release(&face->queue, act);
}

void face_weights(const Face *face, FaceSet set, float *weights)
{
    if (face->overrides != NULL)
        overrides_weights(face, set, weights);
    else
        sets_wanted_weights(face, set, weights);
    if (face->shown > 0 && face->switched_shapes[face->shown - 1] >= 0)
        weights[face->own_shapes[face->switched_shapes[face->shown - 1]].places[set]] = 1;
}

bool face_name_switched(Face *face, const char *const *names, int count)
{
    bool same = count == face->switched_count;
    for (int i = 0; i < count && same; i++)
        same = strcmp(names[i], face->switched_names[i].text) == 0;
    if (same)
        return false;
    free(face->switched_names);
    face->switched_names = memory_zeroed((size_t)count, sizeof *face->switched_names);
    for (int i = 0; i < count; i++)
        memcpy(face->switched_names[i].text, names[i], strnlen(names[i], LONGEST_SHAPE_NAME));
    face->switched_count = count;
    face->shown = 0;
    sets_configure(face, face->config);
    overrides_configure(face);
    return true;
}

uint64_t face_emotion(const Face *face, float *amount)
{
    *amount = face->feelings.strongest.amount;
    return face->feelings.strongest.key;
}

const char *face_emotion_name(const Face *face, uint64_t emotion)
{
    const Emotion *found = library_emotion_by_key(face->config, emotion);
    return found != NULL ? found->name : NULL;
}
