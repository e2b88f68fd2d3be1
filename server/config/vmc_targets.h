/* Where VMC output goes: the member "vmc" of the config's "server", and --vmc. */
#ifndef GESTUS_SERVER_CONFIG_VMC_TARGETS_H
#define GESTUS_SERVER_CONFIG_VMC_TARGETS_H

#include "bml/base/base.h"

typedef enum { VMC_FACE_VRM0, VMC_FACE_VRM1, VMC_FACE_ARKIT } VmcFace;

typedef struct {
    char host[256];
    int port;
    const char *scene, *character; /* they belong to the config */
    VmcFace face;
    int fps;
    bool normalised; /* even for a VRM */
} VmcTarget;

typedef LIST(VmcTarget) VmcTargets;

/* The default character of the default scene, to HOST:PORT or a host alone. */
bool vmc_target_at(const char *address, VmcTarget *target, Problem *problem);
void vmc_targets_read(const JsonAt *server, VmcTargets *targets);

#endif
