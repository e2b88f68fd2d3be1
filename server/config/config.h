/* The user's config file: the engine's part, and the program's own under "server". */
#ifndef GESTUS_SERVER_CONFIG_H
#define GESTUS_SERVER_CONFIG_H

#include "bml/scene/scene.h"
#include "server/avatars/avatars.h"
#include "server/config/vmc_targets.h"
#include "server/voice/voices.h"

#include <stdatomic.h>

typedef LIST(const char *) NameList;

/* Immutable once loaded. docs/serving.md explains each setting. */
typedef struct {
    atomic_int references;
    int generation; /* 0 at the start; it rises with each reload that changes the engine's part */
    cJSON *user;    /* as the user wrote it, or NULL */
    Config *engine;
    NameList allowed_hosts, allowed_origins;
    char *speech_folder;     /* or NULL */
    char *certificate, *key; /* the paths of TLS's files, or NULL */
    Voices *voices;          /* it has locks of its own; only settings_read defines any */
    Avatars *avatars;
    const cJSON *vmc; /* server.vmc, as it was when the server started */
    VmcTargets vmc_targets;
    int scene_threads, voice_workers;
    double scene_timeout, voice_timeout;
    struct {
        int message_bytes, connections, scenes, feedback_bytes, speech_bytes, voice_queue, voice_cache_bytes,
            upload_bytes, avatar_bytes, scene_connections, input_bytes, scene_input_bytes, solve_queue,
            inputs_per_second, requests_per_second;
        double message_seconds, memory_bytes;
    } limits;
} Settings;

/* With a NULL `user` or `path`, these give the defaults. They return NULL, with the problem set, if it is wrong. */
Settings *settings_create(const cJSON *user, Problem *problem);
Settings *settings_read(const char *path, AvatarFile *avatar, Problem *problem); /* that of --avatar, or NULL */
Settings *settings_retain(Settings *settings);
void settings_free(Settings *settings); /* gives up one reference */

/* Makes freshly read settings fit to replace those of a running server. What cannot change while it runs keeps
 * its value, and each such key that differed is appended to `unapplied`. The first settings must outlive the rest. */
void settings_succeed(Settings *settings, const Settings *running, Text *unapplied);

#endif
