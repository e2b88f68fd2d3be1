/* Carries a frame's weights onto the morph targets of an avatar's file. A plain glTF player knows nothing of a VRM's
 * expressions, so those become morphs here, under the VRM's own rules. */
#ifndef GESTUS_SERVER_EXPORT_AVATAR_MORPHS_H
#define GESTUS_SERVER_EXPORT_AVATAR_MORPHS_H

#include "bml/face/overrides.h"
#include "server/export/avatar_rig.h"
#include "server/export/motion_track.h"

/* The morphs of one node's mesh, as a range of `weights`. */
typedef struct {
    int node, mesh;
    size_t first, count;
    bool is_driven;
} MorphedNode;

/* Adds `weight` times one value to another. */
typedef struct {
    size_t from, to;
    float weight;
} MorphTerm;

typedef LIST(MorphTerm) MorphTerms;

typedef struct {
    const char *name;
    ExpressionRules rules;
    int look; /* its index in LOOK_EXPRESSIONS, or -1 */
    float weight;
} VrmExpression;

/* Zeroed is empty. */
typedef struct {
    LIST(MorphedNode) nodes;
    LIST(float) rest;
    float *weights; /* avatar_morphs_set fills them */

    const AvatarRig *rig;
    LIST(VrmExpression) expressions;
    MorphTerms shapes_to_morphs, shapes_to_expressions, expressions_to_morphs;
} AvatarMorphs;

/* For frames of `motion`. It borrows from the rig. False, with the rig's problem set, past a limit. */
bool avatar_morphs_open(AvatarMorphs *morphs, AvatarRig *rig, const MotionTrack *motion);
void avatar_morphs_close(AvatarMorphs *morphs);

void avatar_morphs_set(AvatarMorphs *morphs, const WireFrame *frame);

/* How many morph targets a mesh of the file has. */
int gltf_morph_count(const cJSON *mesh);

#endif
