/* What the fuzz targets share: a scene that aborts as soon as it breaks a promise. */
#ifndef GESTUS_TESTS_TRIAL_H
#define GESTUS_TESTS_TRIAL_H

#include "bml/assets/clip/clip.h"
#include "bml/wire/wire.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define require(condition, ...) ((condition) ? (void)0 : trial_fail(__VA_ARGS__))
_Noreturn void trial_fail(const char *format, ...) PRINTF_LIKE(1, 2);

/* The defaults, made once. */
const Config *trial_defaults(void);

/* A refusal must say why, in a message that clients can read. */
void trial_check_refusal(const Problem *problem);

typedef struct {
    const Config *config;
    Scene *scene;
    uint64_t requests;
} Trial;

Trial trial_begin(const Config *config);
void trial_submit(Trial *trial, const char *bytes, size_t length, const char *character);

/* One tick. Every message must be JSON, and every frame a finite pose with weights from 0 to 1. */
void trial_step(Trial *trial);

/* Does the jobs and steps, for `ticks` or until no block is left. */
void trial_run(Trial *trial, int ticks);

/* Submits the inputs between `separator`s, a fifth of a second apart, and plays on for a while. */
void trial_play_script(const char *bytes, size_t length, char separator);

/* Submits the command, if any, and plays one behavior of each kind that a config or an avatar bears on. */
void trial_perform(const Config *config, const char *command);

/* If the file is JSON with a NUL in it, cuts it there and returns the rest. Hardly any change to the JSON inside a GLB
 * leaves its lengths right, so this form gets further. */
ClipBytes trial_split_buffer(ClipBytes *file);

/* Imports a motion file, and samples what comes of it. `buffer` answers for any file that it names. */
void trial_import(ClipBytes file, ClipBytes buffer);

#endif
