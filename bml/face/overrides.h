/* A VRM's expressions may be binary, and may override its mouth, blinks or gaze. Renderers apply those rules to
 * whatever weights they get, so the face gives weights under which speech, blinks and gaze still show. */
#ifndef GESTUS_FACE_OVERRIDES_H
#define GESTUS_FACE_OVERRIDES_H

#include "bml/face/face.h"

/* VRM's procedural expressions: the vowels, the blinks and the looks. */
enum { PROCEDURAL_MOUTH = 1, PROCEDURAL_BLINK = 2, PROCEDURAL_LOOK = 4 };

typedef struct {
    uint8_t kind, blocks, blends; /* PROCEDURAL_ bits: what it is, and what it overrides in each way */
    bool is_binary;
} ExpressionRules;

/* A shape, and the rules of an expression that it drives. */
typedef struct {
    ShapeName shape;
    ExpressionRules rules;
    bool in_vrm_set_only; /* whose renderers find expressions by the shapes' names, and not by the description */
} RuledShape;

/* The PROCEDURAL_ bit of a VRM preset; 0 for any other name. */
uint8_t expression_kind(const char *name);

/* The shapes are copied. With none, the weights are left as they are. */
void face_obey(Face *face, const RuledShape *shapes, size_t count);

#endif
