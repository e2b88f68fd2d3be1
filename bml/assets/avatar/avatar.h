/* Anyone's avatar. Its file is analysed once, into a description: JSON that says which node is which joint, what shows
 * each shape, and the body's measures. Config, commands and recordings hold that, and renderers are sent it. */
#ifndef GESTUS_ASSETS_AVATAR_AVATAR_H
#define GESTUS_ASSETS_AVATAR_AVATAR_H

#include "bml/assets/clip/gltf.h"
#include "bml/face/overrides.h"

enum { AVATAR_MOST_FILE_BYTES = 128 << 20, AVATAR_ID_LENGTH = 64 };

typedef struct {
    ClipBytes file; /* a GLB, as every VRM is */
    const char *id; /* AVATAR_ID_LENGTH hex digits, by which renderers ask for the file */
    const char *name;
    const JsonAt *map;          /* overrides the guesses; it may have no value */
    DracoDecoder *decode_draco; /* or NULL */
} AvatarSource;

/* NULL, with the map's problem set, if the file is no humanoid or the map does not fit it. */
cJSON *avatar_describe(const AvatarSource *source);

/* Checks what can be checked of a map without its avatar. */
bool avatar_map_check(const JsonAt *map);

/* Visits each expression of a file's VRM extension, which may be NULL. Those of VRM 0.x go by their VRM 1.0 names, as
 * they do in loaders. */
typedef void ExpressionVisitor(void *self, const char *name, const cJSON *expression);
void vrm_visit_expressions(const cJSON *vrm, ExpressionVisitor *visit, void *self);

/* `at` is a member of a description's "expressions"; it has no value for an expression with no rules. */
ExpressionRules expression_rules_read(const JsonAt *at, const char *name);

/* What a character takes from a description, beside its physique. Zeroed is no avatar. */
typedef struct {
    char *json;
    char id[AVATAR_ID_LENGTH + 1];
    uint32_t borrowed;      /* for face_borrow */
    float jaw_angle;        /* radians by which jawOpen turns the jaw */
    LIST(RuledShape) ruled; /* for face_obey */
} Avatar;

/* `at` is a description; or absent or "", for none. Free it even if this fails. */
bool avatar_read(const JsonAt *at, Avatar *avatar);
void avatar_free(Avatar *avatar);

#endif
