/* Private: where sound comes from, beside Flite. All of these wait, so they belong on a voice thread. */
#ifndef GESTUS_VOICE_SOURCES_H
#define GESTUS_VOICE_SOURCES_H

#include "server/voice/job.h"

/* ---- Sound files (speech_files.c) ---- */

/* Takes a sound or NULL, and gives it back unless it is past limits.audioSeconds. */
const Utterance *sound_within_limit(const Utterance *sound, const JobTools *tools, Problem *problem);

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
} Program;

/* Runs it to its end and appends its stdout. Returns its exit status, or -1; unless that is 0, the problem is set. */
int program_run(const Program *program, const JobTools *tools, Text *output, Problem *problem);

/* ---- Voices (espeak_voice.c, service.c, speak.c) ---- */

const Utterance *espeak_voice_speak(const VoiceRequest *request, const JobTools *tools, Problem *problem);

/* For these, `voice` is one that piper_folder_list gives. The second saves its first line the wait for the model. */
const Utterance *piper_voice_speak(const VoiceRequest *request, const JobTools *tools, Problem *problem);
void piper_voice_load(const char *voice, const JobTools *tools);

/* Call it before any thread asks a service; calling it again does no harm. */
void service_prepare(void);

/* Appends the sound file that the service answers with. It gives up at `deadline`, on clock_now. */
bool service_ask(const NamedVoice *voice, const char *text, double speed, double deadline, int cancel, Text *file,
                 Problem *problem);

/* Each gives the best that it can, and tells in `warning` what fell short. NULL, with the problem set, if even the
 * built-in voice fails. */
const Utterance *speak(const VoiceRequest *request, const JobTools *tools, Text *warning, Problem *problem);
const Utterance *speak_with_sound(const VoiceRequest *request, const Utterance *sound, const Timings *timings,
                                  const JobTools *tools, Text *warning);

void warning_add(Text *warning, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
