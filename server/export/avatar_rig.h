/* Carries a pose onto the nodes of an avatar's file, as docs/avatars.md tells renderers to. The file's own tree, units
 * and facing stay as they are. */
#ifndef GESTUS_SERVER_EXPORT_AVATAR_RIG_H
#define GESTUS_SERVER_EXPORT_AVATAR_RIG_H

#include "bml/assets/avatar/look_at.h"
#include "bml/assets/clip/gltf.h"
#include "server/avatars/avatars.h"

typedef struct {
    Transform rest;  /* from its parent in the file */
    int file_parent; /* or NO_NODE */
    bool turns, moves;
    Transform posed; /* from that parent too; avatar_rig_pose sets it */

    int parent;      /* the node that it follows, where the description hangs it from another */
    Transform local; /* from that one */
    Transform world;
    int joint;             /* or -1 */
    bool is_placed;        /* its position comes from the pose, and not from its parent */
    versors before, after; /* its local rotation is before * its joint's * after */
} RigNode;

/* It points into itself, so it must not move. */
typedef struct {
    Take take; /* for its arena */
    Gltf gltf;
    Problem problem;
    AvatarFile *file;
    cJSON *description;
    RigNode *nodes; /* in the file's order */
    int *order;     /* each node after the one that it follows */
    bool has_bone[JOINT_COUNT];
    Transform stance; /* puts the file's scene into ours */
    vec3s hips_shift;
    LookAt look_at;
} AvatarRig;

/* Takes the reference to `file`. False, with the rig's problem set, if the description does not fit it. Close it
 * either way. */
bool avatar_rig_open(AvatarRig *rig, AvatarFile *file, const char *description);
void avatar_rig_close(AvatarRig *rig);

void avatar_rig_pose(AvatarRig *rig, const Skeleton *skeleton, const Pose *pose);

#endif
