/* The user's config file: the engine's part, and the program's own under "server". */
#ifndef GESTUS_SERVER_CONFIG_H
#define GESTUS_SERVER_CONFIG_H

#include "bml/scene/scene.h"
#include "server/voice/voices.h"

typedef LIST(const char *) NameList;

/* Immutable once loaded. docs/cli.md explains each setting. */
typedef struct {
    cJSON *user; /* as the user wrote it, or NULL */
    Config *engine;
    NameList allowed_hosts, allowed_origins;
    char *speech_folder; /* or NULL */
    Voices *voices;      /* it has locks of its own; only settings_read defines any */
    int scene_threads, voice_workers;
    double scene_timeout, voice_timeout;
    struct {
        int message_bytes, connections, scenes, feedback_bytes, speech_bytes, voice_queue, voice_cache_bytes,
            upload_bytes;
    } limits;
} Settings;

/* With a NULL `user` or `path`, these give the defaults. They return NULL, with the problem set, if it is wrong. */
Settings *settings_create(const cJSON *user, Problem *problem);
Settings *settings_read(const char *path, Problem *problem);
void settings_free(Settings *settings);

#endif
