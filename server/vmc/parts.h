/* What the files of this folder share. */
#ifndef GESTUS_VMC_PARTS_H
#define GESTUS_VMC_PARTS_H

#include "bml/assets/avatar/look_at.h"
#include "server/vmc/vmc.h"

#include <lo/lo.h>
#include <sys/socket.h>

/* ---- OSC bundles over UDP (osc.c) ---- */

typedef struct {
    int socket;
    struct sockaddr_storage address;
    socklen_t address_length;
    lo_bundle bundle; /* the messages that wait for osc_flush, or NULL */
    size_t bundle_bytes;
    int error; /* the errno of the last datagram that could not be sent at all */
} Osc;

bool osc_open(Osc *osc, const char *host, int port, Problem *problem);
void osc_close(Osc *osc);

/* Sends a string, unless `name` is NULL, and then `count` floats. `path` must last until the next flush. */
void osc_add_floats(Osc *osc, const char *path, const char *name, const float *values, int count);
void osc_add_integer(Osc *osc, const char *path, int value);
void osc_flush(Osc *osc);

/* ---- The receiver's skeleton (rig.c), and its pose in Unity's axes (bones.c) ---- */

/* A bone's local rotation is `before` * n * `after`, where n is its joint's, after those of missing joints above. */
typedef struct {
    bool exists;
    char name[32];
    vec3s position;
    versors before, after;
} VmcBone;

typedef struct {
    VmcBone bones[JOINT_COUNT];
    vec3s hips_shift; /* from the hips joint to its bone, in the T-pose */
    vec3s hips_rest;  /* where that bone then is in the scene */
    float units;      /* of a local position, to a metre */
    LookAt look_at;
} VmcRig;

/* From a character message. */
void vmc_rig_describe(VmcRig *rig, const cJSON *character, bool normalised);
void vmc_send_bones(Osc *osc, const VmcRig *rig, const Pose *pose);

/* ---- Shapes (shapes.c) ---- */

typedef struct {
    const char *ours, *theirs;
} VmcShape;

typedef struct {
    Arena names;
    LIST(VmcShape) list;
} VmcShapes;

/* From the `shapes` of a character message. The old ones are zeroed, since some may be gone. */
void vmc_shapes_describe(VmcShapes *shapes, Osc *osc, VmcFace face, const cJSON *names);

/* From the `weights` of a frame; with NULL, the face is let go. */
void vmc_send_shapes(Osc *osc, const VmcShapes *shapes, const cJSON *weights);
void vmc_shapes_free(VmcShapes *shapes);

#endif
