/* A body as it was measured on an avatar: metres, in the T-pose. */
#ifndef GESTUS_ASSETS_AVATAR_PHYSIQUE_H
#define GESTUS_ASSETS_AVATAR_PHYSIQUE_H

#include "bml/base/base.h"
#include "bml/rig/rig.h"

#define SHORTEST_AVATAR 0.5F
#define TALLEST_AVATAR 3.0F

/* The skin round the trunk at one height. Depths are along Z, from the joint that carries it. */
typedef struct {
    float half_width, front, back;
} Girth;

/* Points on the front left quarter of a part's skin, where a hand may touch it. */
enum { MOST_SKIN_POINTS = 24 };
typedef struct {
    int count;
    vec3s items[MOST_SKIN_POINTS];
} SkinPoints;

typedef struct Physique {
    float height;
    vec3s offsets[JOINT_COUNT];
    float hand_scale;                        /* of the reference build's hand */
    vec3s skull, forehead, mouth, chin, ear; /* from the head joint */
    float skull_radius, thigh_radius;
    Girth ribs, pelvis;               /* from the upper chest, and from the hips */
    float belly;                      /* its front, from the hips */
    SkinPoints head_skin, trunk_skin; /* from the head joint, and from the upper chest; there may be none */
    bool has_fixed_eyes;
} Physique;

cJSON *physique_write(const Physique *physique);

/* Refuses what no body could be, since a client may send it. */
bool physique_read(const JsonAt *at, Physique *physique);

/* That of the description at `avatar`, in the arena. NULL if there is none, or with the problem set. */
const Physique *physique_of_avatar(const JsonAt *avatar, Arena *arena);

/* How much longer than the reference build's it is from the hip joints to the shoulders. */
float physique_trunk_scale(const Physique *physique);

/* Numbers are written to five decimals, so that a description is short and reads back the same. */
cJSON *avatar_json_number(float value);
cJSON *avatar_json_numbers(const float *values, int count);

#endif
