/* Private: the face's settings and library, with every name resolved. */
#ifndef GESTUS_FACE_CONFIG_H
#define GESTUS_FACE_CONFIG_H

#include "bml/face/shapes.h"

/* What one emote does to one shape or bone. */
typedef struct {
    int target; /* a shape, or a joint */
    bool bone;
    vec3 max; /* a shape's weight comes first; a bone's is a rotation vector */
    float delay, on, hold, off;
} Component;

typedef struct {
    const Component *items;
    size_t count;
} Components;

typedef struct {
    const char *emoter, *name;
    const char **aliases;
    size_t alias_count;
    uint64_t key; /* the same for the same names in any config */
    Components components;
    float least_amount;
    double period; /* of its repeater; 0 if it has none */
    double first_cycle;
} Emote;

/* A lexeme or an action unit. */
typedef struct {
    const char *name;
    int action_unit;
    Components sides[3]; /* by FaceSide */
} Expression;

typedef struct {
    float amount;
    Components jaw, rounding, visemes[VISEME_COUNT];
} LipSettings;

typedef struct {
    float per_minute, gaze_shift_chance;
    float close, hold, open;
} BlinkSettings;

typedef struct {
    float amount, drift, emphasis_amount;
    Components shapes, emphasis;
} RestSettings;

struct FaceConfig {
    LIST(Emote) emotes;
    LIST(Expression) lexemes, action_units;
    LIST(ShapeName) own_shapes;
    LipSettings lips;
    BlinkSettings blink;
    RestSettings rest;
    float lid_follow;
    Arena arena;
};

/* An object of weights by shape name. */
Components face_read_shapes(FaceConfig *config, const JsonAt *at, const char *key);

/* Emoters, lexemes and action units. */
void face_read_library(FaceConfig *config, const JsonAt *root);

/* These return NULL, with the problem set, if the name is unknown. A later entry hides an earlier one of the same name,
 * so users' own come before the defaults. */
const Emote *library_find_emote(const FaceConfig *config, const char *emoter, const char *name, Problem *problem);

/* Gives the components of the part, and the least amount that they may be played with. */
const Components *library_find_part(const FaceConfig *config, const ExpressionPart *part, float *least_amount,
                                    Problem *problem);

#endif
