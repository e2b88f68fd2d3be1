/* Private: the files and programs that sound comes from. All of these wait, so they belong on a voice thread. */
#ifndef GESTUS_VOICE_SOURCES_H
#define GESTUS_VOICE_SOURCES_H

#include "server/sound/protocol.h"
#include "server/voice/voice.h"

enum { MOST_TIMING_BYTES = 8 << 20 };

/* ---- Sound files (speech_files.c) ---- */

/* These read a file of the speech folder, and nothing outside it, or an upload. */
bool speech_file_read(const JobTools *tools, const char *name, size_t most_bytes, Text *file, Problem *problem);
const Utterance *speech_file_decode(const JobTools *tools, const char *name, Text *warning, Problem *problem);

/* Reads NAME.wav, and appends NAME.bml to `timing`. */
const Utterance *recorded_line_read(const JobTools *tools, const char *name, Text *timing, Text *warning,
                                    Problem *problem);

/* ---- Other programs (program.c) ---- */

typedef struct {
    const char *const *arguments;
    const char *const *variables; /* NAME=VALUE, beside our own that are no secret; NULL-terminated, or NULL */
    const char *folder;           /* or NULL */
    const Text *input;
    double timeout;

    /* NULL, or gets its output so far every few milliseconds, and returns false to end it. */
    bool (*follow)(void *self, const Text *so_far);
    void *self;
} Program;

/* Runs it to its end and appends its stdout. Returns its exit status, or -1; unless that is 0, the problem is set. */
int program_run(const Program *program, const JobTools *tools, Text *output, Problem *problem);

#endif
