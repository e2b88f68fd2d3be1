/* All that enters a scene, tick by tick: read from the user's files, or recorded from a running server.
 * docs/recordings.md has the file format. */
#ifndef GESTUS_RECORD_H
#define GESTUS_RECORD_H

#include "server/config/config.h"
#include "server/voice/job.h"

#include <stdio.h>

enum { RECORDING_VERSION = 2 };

#define DEFAULT_NAME "default" /* of a scene, and of a character */
#define RECORDING_START "{\"type\":\"recording\""
#define CREATE_COMMAND "{\"type\":\"create\"}"

/* What input_parse takes. */
typedef struct {
    const char *bytes;
    size_t length;
    const char *character; /* or NULL */
    bool known_utf8;
} RawInput;

/* ---- Scripts ---- */

typedef struct {
    int64_t tick;
    size_t order; /* among those of the same tick */
    bool is_job;
    RawInput input;
    JobResult job;
    const cJSON *config; /* if set, the entry is a reload, and this the user's new config */
    const char *file;
    int line; /* 0 if it is the whole file */
} ScriptEntry;

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(ScriptEntry) entries;
    struct {
        const char *scene, *epoch; /* NULL unless the script is a recording */
        cJSON *config;             /* that the scene began with */
        cJSON *reloaded;           /* an array of those that reloads brought; or NULL */
        int version;
        uint64_t seed;
        int64_t ticks; /* how many were played; 0 if the file was cut off */
    } recording;
} InputScript;

/* Adds a file of BML, of JSON commands, or a recording, of which it takes `scene`: a name, an epoch or NULL. */
bool script_add_file(InputScript *script, const char *path, int64_t tick, const char *scene, Problem *problem);

/* Adds an entry after all others of its tick, once the script is sorted. */
ScriptEntry *script_add(InputScript *script, const char *file, int line, int64_t tick);
void script_sort(InputScript *script);
void script_free(InputScript *script);

/* The line of its file that a line of the entry's input lies on. */
int script_entry_line(const ScriptEntry *entry, int line);

/* For script_add_file: `bytes` start with a recording's header. */
bool recording_read(InputScript *script, const char *file, const Text *bytes, const char *scene, Problem *problem);

/* Whether the file starts as a recording does. */
bool file_is_recording(const char *path);

/* For recorder_open: opens an empty file, once what was there has been renamed. NULL, with the problem set, if not. */
FILE *recording_create(const char *path, Problem *problem);

/* ---- Recording. Any thread may call these, and none waits for the disk. They do nothing to a NULL recorder. ---- */

typedef struct Recorder Recorder;

Recorder *recorder_open(const char *path, const Settings *settings, uint64_t seed, Problem *problem);
void recorder_scene_began(Recorder *recorder, const char *scene, const char *epoch, int generation);
void recorder_input(Recorder *recorder, const char *epoch, int64_t tick, const RawInput *input);
void recorder_job(Recorder *recorder, const char *epoch, int64_t tick, const JobResult *job);

/* The server has read a new generation of its config; and then, one scene takes it. */
void recorder_config(Recorder *recorder, Settings *settings);
void recorder_reload(Recorder *recorder, const char *epoch, int64_t tick, int generation);
void recorder_scene_ended(Recorder *recorder, const char *epoch, int64_t ticks);

/* Writes what is left. False if anything was lost, which it has already said on stderr. */
bool recorder_close(Recorder *recorder);

#endif
