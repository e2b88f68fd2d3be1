/* Plays a script through the engine with no server and no clock, for the commands that need none. */
#ifndef GESTUS_SERVER_OFFLINE_OFFLINE_H
#define GESTUS_SERVER_OFFLINE_OFFLINE_H

#include "server/cli/cli.h"
#include "server/record/record.h"
#include "server/voice/worker.h"

#include <stdio.h>

int command_check(const Arguments *arguments);
int command_plan(const Arguments *arguments);
int command_render(const Arguments *arguments);
int command_bake(const Arguments *arguments);
int command_film(const Arguments *arguments);

/* `source` is the input that a message came of, or NULL. Either function may be NULL. */
typedef struct {
    void (*message)(void *self, const Scene *scene, const Message *message, const ScriptEntry *source);
    bool (*stepped)(void *self, const Scene *scene); /* false ends the run */
    void *self;
    FILE *warnings; /* to print them on, or NULL */
} Observer;

typedef struct {
    InputScript script;
    Settings *settings;
    uint64_t seed, variation; /* as for scene_create and scene_vary */
    bool still;
    double seconds;            /* the time to end at; NAN to end after the last block */
    double timeout;            /* give up on blocks that play this long after the last input; 0 for never */
    const char *speech_folder; /* in place of the config's, or NULL */
    const Utterance *decoded;  /* the one sound file that the script names, if it has been decoded; or NULL */
    VoiceWorker voice;

    /* The outcome */
    int64_t ticks;
    bool refused, warned;
    bool voice_fell_short; /* a voice or a sound file failed, or gave a warning */
} Offline;

/* How long plan and check follow a block: all that they report is known well before. */
#define PLANNING_TIMEOUT 600

/* Loads the operands and the flags that all offline commands share. Returns 0, or the exit status once it has said
 * what is wrong. Close it either way. From here on, the outputs can be checked against the read files. */
int offline_open(Offline *offline, const Arguments *arguments);

/* The folder of the sound and timing files that an input file names. Free it. */
char *offline_speech_folder(const Offline *offline, const char *file);

typedef void (*FileVisitor)(void *self, const char *path);

/* Calls `visit` with each of those files. They need not exist. */
void offline_visit_files(const Offline *offline, const InputScript *script, FileVisitor visit, void *self);

/* A visitor that adds to the read files, which must be known before the run begins to write. */
void offline_add_read_file(void *self, const char *path);

/* Adds a "create" at the start if the scene would otherwise begin empty. */
void offline_ensure_character(Offline *offline);

/* False, once it has said why, if a recording does not fit this engine. */
bool offline_run(Offline *offline, const Observer *observer);
void offline_close(Offline *offline);

/* The seconds that a run has covered. */
double offline_length(const Offline *offline);

/* Appends "file:line: message" for a warning. */
void offline_describe_warning(Text *out, const Feedback *warning, const ScriptEntry *source);

bool message_is_warning(const Message *message);

#endif
