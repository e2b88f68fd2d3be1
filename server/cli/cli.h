/* The command line. docs/cli.md describes each command. */
#ifndef GESTUS_CLI_H
#define GESTUS_CLI_H

#include "server/config/config.h"

enum { EXIT_USAGE = 2 };

typedef enum {
    FLAG_HOST,
    FLAG_PORT,
    FLAG_AUDIO,
    FLAG_MICROPHONE,
    FLAG_VMC,
    FLAG_RECORD,
    FLAG_URL,
    FLAG_WAIT,
    FLAG_SCENE,
    FLAG_WATCH,
    FLAG_LIFETIME,
    FLAG_CHARACTER,
    FLAG_BML,
    FLAG_DRY_RUN,
    FLAG_JSON,
    FLAG_OUT,
    FLAG_OUT_FOLDER,
    FLAG_AUDIO_FOLDER,
    FLAG_ID_COLUMN,
    FLAG_TEXT_COLUMN,
    FLAG_SPEAKER_COLUMN,
    FLAG_FORMAT,
    FLAG_HUMANOID,
    FLAG_JOBS,
    FLAG_FORCE,
    FLAG_OUT_FILM,
    FLAG_CSV,
    FLAG_SIZE,
    FLAG_CAMERA,
    FLAG_BACKGROUND,
    FLAG_FILM_FPS,
    FLAG_WAV,
    FLAG_FPS,
    FLAG_FROM,
    FLAG_SECONDS,
    FLAG_FACE,
    FLAG_OVERLAY,
    FLAG_STILL,
    FLAG_STRICT,
    FLAG_SEED,
    FLAG_CONFIG,
    FLAG_AVATAR,
    FLAG_COUNT
} Flag;

typedef struct {
    const char *command;
    const char *flags[FLAG_COUNT]; /* the value, "" for a switch that is on, or NULL if it was not given */
    NameList operands;
} Arguments;

typedef struct {
    const char *name, *operands, *summary, *details;
    uint64_t flags; /* a bit for each Flag that it takes */
    int (*run)(const Arguments *arguments);
} CliCommand;

/* Runs the command that the words name; the last of `commands` is zeroed. It and `run` return the exit status. */
int cli_main(const CliCommand *commands, int count, char **words);

const char *flag_name(Flag flag);

/* Says what is wrong and where to find help. Returns false. */
bool usage_error(const Arguments *arguments, const char *format, ...) PRINTF_LIKE(2, 3);

/* These leave `out` alone if the flag was not given, and report a usage error if it is wrong. */
bool flag_integer(const Arguments *arguments, Flag flag, uint64_t low, uint64_t high, uint64_t *out);
bool flag_seconds(const Arguments *arguments, Flag flag, double *out);
bool flag_choice(const Arguments *arguments, Flag flag, const char *const *choices, int *out);

/* Seconds from 0 to a day, in decimal. */
bool parse_seconds(const char *text, double *seconds);

/* Those of --config and --avatar, or the defaults. NULL once it has said what is wrong. */
Settings *flag_settings(const Arguments *arguments);

/* `settings` were read from `path`, or are NULL. */
void print_config_warnings(FILE *stream, const char *path, const Settings *settings);

#endif
