/* Private: every act of one face, and what they come to together.
 *
 * Acts lie in layers: shifts, then repeaters, then emotes and expressions; within a layer the latest to begin is on
 * top. A claim takes its shape over from what lies below as it rises, and gives it back as it falls. */
#ifndef GESTUS_FACE_QUEUE_H
#define GESTUS_FACE_QUEUE_H

#include "bml/face/act.h"

typedef LIST(FaceAct *) Acts;

/* Zeroed is empty. */
typedef struct {
    Acts all;
    Acts waiting;   /* played, and yet to begin */
    Acts stack;     /* lowest first; has room for all that wait */
    FaceAct *spent; /* to be freed outside a step */
    size_t unjudged;
    double act_time, now; /* of the last step */
} FaceQueue;

/* What the acts want in one step. */
typedef struct {
    float weights[SHAPE_SLOTS];
    float taken[SHAPE_SLOTS];         /* how much of each shape is hidden from the layers under the queue */
    float region_taken[FACE_REGIONS]; /* and the same for whole parts of the face */
    float region_acted[FACE_REGIONS]; /* the same, by emotes and expressions alone */
    float base[SHAPE_SLOTS];          /* what lies under repeaters, emotes and expressions */
    float hidden[SHAPE_SLOTS];        /* how much of that they hide */
    float *held;                      /* the face's: the least weight of each shape that a persistent emote keeps */
    const ShapeMask *kept_off;        /* the config's, by FaceDriver */
    int shape_count;
    uint64_t turned; /* a bit for each joint whose turn is set */
    vec3 turns[JOINT_COUNT];
} Blend;

/* Driven, though no renderer can show it. */
static const float HELD_WEIGHT = 1e-6F;

/* Of all that lies under the acts, the strongest on a shape counts, so that nothing is shown twice. */
static inline void blend_raise(Blend *blend, int shape, float weight)
{
    float rise = greater(weight - blend->base[shape], 0);
    blend->weights[shape] += rise * (1 - blend->hidden[shape]);
    blend->base[shape] += rise;
}

LANE_INLINE void blend_raise_lanes(Blend *blend, int shape, const float *weights)
{
    Lanes base = lanes_load(&blend->base[shape]), rise = lanes_max(lanes_load(&weights[shape]) - base, lanes_of(0));
    lanes_store(&blend->weights[shape],
                lanes_load(&blend->weights[shape]) + rise * (1 - lanes_load(&blend->hidden[shape])));
    lanes_store(&blend->base[shape], base + rise);
}

/* `weights` is set up to a whole number of lanes. */
static inline void blend_raise_all(Blend *blend, const float *weights)
{
#pragma GCC unroll 13
    for (int shape = 0; shape < ARKIT_SHAPE_COUNT; shape += LANES)
        blend_raise_lanes(blend, shape, weights);
    for (int shape = ARKIT_SHAPE_COUNT; shape < blend->shape_count; shape += LANES)
        blend_raise_lanes(blend, shape, weights);
}

/* Up to a whole number of lanes. At this size the compiler's memset is an instruction that is slow to start. */
static inline void weights_clear(float *weights, int shape_count)
{
#pragma GCC unroll 13
    for (int shape = 0; shape < ARKIT_SHAPE_COUNT; shape += LANES)
        *(volatile UnalignedLanes *)&weights[shape] = lanes_of(0);
    for (int shape = ARKIT_SHAPE_COUNT; shape < shape_count; shape += LANES)
        *(volatile UnalignedLanes *)&weights[shape] = lanes_of(0);
}

static inline void blend_add_turn(Blend *blend, int joint, const float *turn, float scale)
{
    for (int axis = 0; axis < 3; axis++)
        blend->turns[joint][axis] =
            ((blend->turned >> joint & 1) != 0 ? blend->turns[joint][axis] : 0) + turn[axis] * scale;
    blend->turned |= (uint64_t)1 << joint;
}

/* Takes the act, which may be NULL, and returns it. */
FaceAct *face_queue_adopt(FaceQueue *queue, FaceAct *act);
void face_queue_play(FaceQueue *queue, FaceAct *act, const double *times);
void face_queue_release(FaceQueue *queue, FaceAct *act);
void face_queue_dismiss_lasting(FaceQueue *queue);

/* Starts the config's repeaters. One that is unchanged keeps its rhythm, and the others ease out. */
void face_queue_set_repeaters(FaceQueue *queue, const FaceConfig *config, uint64_t seed);

/* The caller sets the blend's `shape_count`, `held` and `kept_off`. */
void face_queue_step(FaceQueue *queue, const FaceMoment *moment, int shape_count, Blend *blend);
void face_queue_free(FaceQueue *queue);

#endif
