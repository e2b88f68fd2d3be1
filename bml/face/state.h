/* Private: the state of a face, shared by its step and by what reads the result. */
#ifndef GESTUS_FACE_STATE_H
#define GESTUS_FACE_STATE_H

#include "bml/face/feelings.h"
#include "bml/face/life.h"
#include "bml/face/mouth.h"
#include "bml/face/pools.h"

typedef enum {
    VRM_AA,
    VRM_IH,
    VRM_OU,
    VRM_EE,
    VRM_OH,
    VRM_BLINK,
    VRM_BLINK_LEFT,
    VRM_BLINK_RIGHT,
    VRM_HAPPY,
    VRM_ANGRY,
    VRM_SAD,
    VRM_RELAXED,
    VRM_SURPRISED,
    VRM_LOOK_UP,
    VRM_LOOK_DOWN,
    VRM_LOOK_LEFT,
    VRM_LOOK_RIGHT,
    VRM_COUNT
} VrmPreset;

/* A shape that is not ARKit's. One that shares its name with a shape of a set takes that shape's place there. */
typedef struct {
    uint8_t places[FACE_SET_COUNT];
} OwnShape;

typedef struct Overrides Overrides;

struct Face {
    const FaceConfig *config;
    bool still;
    int lingering_ticks; /* of `last_base` */
    int own_count, set_counts[FACE_SET_COUNT];
    uint32_t borrowed;    /* a bit for each viseme, then for each of VRM's presets */
    int shown;            /* the index of one of the switched shapes plus one, or 0 */
    uint64_t turning;     /* a bit for each joint whose turn is not 0 */
    Overrides *overrides; /* NULL unless its avatar has such rules */
    FaceQueue queue;
    Mouth mouth;
    Blinker blinker;
    RestingFace resting;
    Feelings feelings;
    Pools pools;
    uint64_t seed;
    float held[SHAPE_SLOTS]; /* by persistent emotes */

    /* What last lay under the acts. After a new config it is let go slowly, since its source may be gone. */
    float last_base[SHAPE_SLOTS];

    uint8_t borrowed_places[VISEME_COUNT + VRM_COUNT]; /* in the `arkit` set; 0 for none */
    ShapeName *own_names;
    OwnShape own_shapes[MOST_OWN_SHAPES];
    ShapeName *switched_names;
    int switched_count;
    int8_t switched_shapes[MOST_OWN_SHAPES]; /* the own shape of each, or -1 if there was no room */

    /* The last step's result. */
    float visemes[VISEME_COUNT];
    float vrm[VRM_COUNT];
    float spoken[SHAPE_SLOTS], unspoken[SHAPE_SLOTS]; /* with speech baked in, and with room left for visemes */
    vec3 turns[JOINT_COUNT], turn_speeds[JOINT_COUNT];
};

/* Takes the config's own shapes under its numbers, then keeps those of the last config that are still in use. */
void sets_configure(Face *face, const FaceConfig *config);

/* The weights of a set, before its avatar's rules. */
void sets_wanted_weights(const Face *face, FaceSet set, float *weights);

/* The step and the weights are only for a face that has `overrides`. Configure it whenever the sets change. */
void overrides_configure(Face *face);
void overrides_step(Face *face, double now);
void overrides_weights(const Face *face, FaceSet set, float *weights);
void overrides_free(Face *face);

/* VRM's emotions may block its lips and blinks, so they come from the acts alone, before the resting face is added. */
void vrm_read_emotions(const float *acted, const Mouth *mouth, float *presets);
void vrm_read_rest(const float *unspoken, const Mouth *mouth, float lip_amount, float *presets);

#endif
