/* Private: what lies behind the handles of gestus.h. */
#ifndef GESTUS_EMBEDDED_H
#define GESTUS_EMBEDDED_H

#include "bml/gestus.h"
#include "bml/wire/wire.h"

#include <locale.h>

struct GestusConfig {
    Config *engine;
};

struct GestusScene {
    const Config *config;
    Scene *engine;
    FaceSet face;
    uint64_t requests;

    LIST(Job *) lines; /* not yet taken, oldest first */
    size_t offered;    /* how many of them were there when the last step ended */

    size_t next_message;
    GestusMessage message;
    Text json;
    cJSON *parsed;

    GestusFrame frame;
    WireFrame captured;
    const char *shapes[MOST_SHAPES];
};

/* The host may have set a locale in which 1.5 is written 1,5. Pass what the first returns to the second. */
locale_t embedded_enter(void);
void embedded_leave(locale_t hosts);

void embedded_report(const Problem *problem, GestusError *error);

/* Does the jobs that need no voice, and queues the others. */
void embedded_collect_jobs(GestusScene *scene);

/* Gives up the lines that the host has had its chance to take. */
void embedded_silence_offered(GestusScene *scene);

#endif
