/* The table of flags, the parser of the command line, and its help. */
#include "server/cli/cli.h"

#include "server/system/read_files.h"
#include "server/system/system.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *value, *help;
} FLAGS[FLAG_COUNT] = {
    [FLAG_HOST] = {"--host", "ADDRESS", "listen here (127.0.0.1); any but loopback needs GESTUS_TOKEN"},
    [FLAG_PORT] = {"--port", "N", "listen on this port (7480); 0 picks a free one"},
    [FLAG_AUDIO] = {"--audio", NULL, "also play speech on this machine's sound card"},
    [FLAG_MICROPHONE] = {"--microphone", NULL, "move the default character's lips by this machine's microphone"},
    [FLAG_VMC] = {"--vmc", "HOST:PORT", "also send the default character to a VMC receiver, such as 127.0.0.1:39539"},
    [FLAG_RECORD] = {"--record", "FILE",
                     "log every input, for `gestus render FILE` to replay; an old FILE is kept beside it"},
    [FLAG_URL] = {"--url", "URL", "the server (http://127.0.0.1:7480)"},
    [FLAG_WAIT] = {"--wait", NULL, "print feedback until the last block has ended"},
    [FLAG_SCENE] = {"--scene", "NAME", "the scene, of a server (default) or of a recording (its first)"},
    [FLAG_WATCH] = {"--watch", NULL, "let the token watch, but not drive"},
    [FLAG_LIFETIME] = {"--seconds", "S", "how long it lasts (3600)"},
    [FLAG_CHARACTER] = {"--character", "NAME", "the character: for whatever names none, or the one to export or frame"},
    [FLAG_BML] = {"--bml", NULL, "also print the BML that it made, as a performance message"},
    [FLAG_DRY_RUN] = {"--dry-run", NULL, "print that BML alone, with no server and nothing played"},
    [FLAG_JSON] = {"--json", NULL, "print prediction and warning messages, one a line"},
    [FLAG_OUT] = {"--out", "FILE", "a .jsonl, .bvh, .glb or .vrma file, or - for stdout (the default)"},
    [FLAG_OUT_FOLDER] = {"--out", "FOLDER", "where the clips go; it is made if need be"},
    [FLAG_AUDIO_FOLDER] = {"--audio", "FOLDER", "a table's recordings, each named after its line's id"},
    [FLAG_ID_COLUMN] = {"--id-column", "NAME", "the heading of a table's ids, if it is no usual one"},
    [FLAG_TEXT_COLUMN] = {"--text-column", "NAME", "that of its texts, or the code of one of its languages"},
    [FLAG_SPEAKER_COLUMN] = {"--speaker-column", "NAME", "that of its speakers"},
    [FLAG_HUMANOID] = {"--humanoid", NULL, "animate VRM's humanoid bones, and not the avatar's own nodes"},
    [FLAG_JOBS] = {"--jobs", "N", "how many clips to bake at once (one for each core)"},
    [FLAG_FORCE] = {"--force", NULL, "also bake the clips that have not changed"},
    [FLAG_FORMAT] = {"--format", "FORMAT", "of the motion: glb (the default), vrma or bvh"},
    [FLAG_OUT_FILM] = {"--out", "FILE", "the .mp4 file"},
    [FLAG_CSV] = {"--csv", "FILE", "the words and sync points by frame (beside the .mp4 file, and named as it is)"},
    [FLAG_SIZE] = {"--size", "WxH", "the picture, in pixels (1280x720)"},
    [FLAG_CAMERA] = {"--camera", "SHOT",
                     "face, upper (the default) or full, as in face:30 to go round; or X,Y,Z,X,Y,Z"},
    [FLAG_BACKGROUND] = {"--background", "RGB", "a flat colour, such as 00b140, in place of the studio"},
    [FLAG_FILM_FPS] = {"--fps", "N", "frames a second, from 1 to 240 (30)"},
    [FLAG_WAV] = {"--wav", "FILE", "write the mixed speech as a WAV file"},
    [FLAG_FPS] = {"--fps", "N", "frames a second, from 1 to 240 (60)"},
    [FLAG_FROM] = {"--from", "S", "when to start, on the scene's clock (0)"},
    [FLAG_SECONDS] = {"--seconds", "S", "when to end (one second after the last block)"},
    [FLAG_FACE] = {"--face", "SET", "the shapes: arkit (the default), arkit+visemes or vrm"},
    [FLAG_OVERLAY] = {"--overlay", NULL, "add to each frame what a renderer lays over its own animation"},
    [FLAG_STILL] = {"--still", NULL, "no breathing, sway, blinks or other motion that nobody asked for"},
    [FLAG_STRICT] = {"--strict", NULL, "exit 1 on any warning"},
    [FLAG_SEED] = {"--seed", "N", "the seed of all that is random (0)"},
    [FLAG_CONFIG] = {"--config", "FILE", "lay this JSON file over the default settings"},
    [FLAG_AVATAR] = {"--avatar", "FILE", "perform as this .vrm or .glb, or as the one that a .json map names"},
};

static void print_overview(const CliCommand *commands, FILE *stream)
{
    fputs("Gestus plays BML: timed speech, gesture, gaze and expression for animated characters.\n\n"
          "Usage: gestus COMMAND [ARGUMENTS]\n\n",
          stream);
    for (const CliCommand *command = commands; command->name != NULL; command++)
        fprintf(stream, "  %-8s%s\n", command->name, command->summary);
    fputs("\n`gestus COMMAND --help` describes one, and `gestus --version` prints the version.\n", stream);
}

static void print_help(const CliCommand *command)
{
    printf("%s.\n\nUsage: gestus %s%s [FLAGS]\n\n", command->summary, command->name, command->operands);
    for (int flag = 0; flag < FLAG_COUNT; flag++) {
        if ((command->flags & 1ULL << flag) == 0)
            continue;
        int width = 22 - (int)strlen(FLAGS[flag].name);
        printf("  %s %-*s%s\n", FLAGS[flag].name, width, FLAGS[flag].value != NULL ? FLAGS[flag].value : "",
               FLAGS[flag].help);
    }
    printf("\n%s", command->details);
}

const char *flag_name(Flag flag)
{
    return FLAGS[flag].name;
}

bool usage_error(const Arguments *arguments, const char *format, ...)
{
    char message[PROBLEM_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    print_line(stderr, "gestus %s: %s", arguments->command, message);
    print_line(stderr, "Try `gestus %s --help`.", arguments->command);
    return false;
}

/* Reads --name, --name=value or --name value, and moves `words` past it. */
static bool read_flag(const CliCommand *command, Arguments *arguments, char ***words)
{
    const char *word = *(*words)++;
    size_t length = strcspn(word, "=");
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)length, word);
    Suggestion suggestion = {.wanted = name};
    for (int flag = 0; flag < FLAG_COUNT; flag++) {
        if ((command->flags & 1ULL << flag) == 0)
            continue;
        suggestion_offer(&suggestion, FLAGS[flag].name);
        if (strcmp(name, FLAGS[flag].name) != 0)
            continue;
        bool is_switch = FLAGS[flag].value == NULL, has_value = word[length] == '=';
        if (is_switch && has_value)
            return usage_error(arguments, "%s takes no value", name);
        if (!is_switch && !has_value && (**words == NULL || strncmp(**words, "--", 2) == 0))
            return usage_error(arguments, "%s needs a value: %s %s", name, name, FLAGS[flag].value);
        arguments->flags[flag] = is_switch ? "" : has_value ? word + length + 1 : *(*words)++;
        return true;
    }
    Problem problem = {0};
    problem_unknown(&problem, 0, "flag", &suggestion);
    return usage_error(arguments, "%s", problem.message);
}

static bool read_arguments(const CliCommand *command, Arguments *arguments, char **words)
{
    for (bool flags_ended = false; *words != NULL;) {
        if (flags_ended || (*words)[0] != '-' || (*words)[1] == '\0' || (*words)[1] == '@') {
            LIST_ADD(arguments->operands) = *words++;
        } else if (strcmp(*words, "--") == 0) {
            flags_ended = true;
            words++;
        } else if (!read_flag(command, arguments, &words)) {
            return false;
        }
    }
    if (command->operands[0] == '\0' && arguments->operands.count > 0)
        return usage_error(arguments, "unexpected \"%s\"", arguments->operands.items[0]);
    /* A character with nothing to do is still worth rendering, if the length is given. */
    bool needs_operand = command->operands[0] != '\0' && command->operands[1] != '[';
    if (needs_operand && arguments->operands.count == 0 && arguments->flags[FLAG_SECONDS] == NULL)
        return usage_error(arguments, "expected%s", command->operands);
    return true;
}

static bool is_help_flag(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int run_command(const CliCommand *command, char **words, bool help)
{
    for (char **word = words; *word != NULL && strcmp(*word, "--") != 0; word++)
        help |= is_help_flag(*word);
    if (help) {
        print_help(command);
        return EXIT_SUCCESS;
    }
    Arguments arguments = {.command = command->name};
    read_files_track(true);
    int status = read_arguments(command, &arguments, words) ? command->run(&arguments) : EXIT_USAGE;
    read_files_track(false);
    free(arguments.operands.items);
    return status;
}

int cli_main(const CliCommand *commands, int count, char **words)
{
    bool help = count > 1 && (is_help_flag(words[1]) || strcmp(words[1], "help") == 0);
    if (count < 2 + help) {
        print_overview(commands, help ? stdout : stderr);
        return help ? EXIT_SUCCESS : EXIT_USAGE;
    }
    if (strcmp(words[1], "--version") == 0) {
        puts("gestus " GESTUS_VERSION);
        return EXIT_SUCCESS;
    }
    Suggestion suggestion = {.wanted = words[1 + help]};
    for (const CliCommand *command = commands; command->name != NULL; command++) {
        if (strcmp(suggestion.wanted, command->name) == 0)
            return run_command(command, words + 2 + help, help);
        suggestion_offer(&suggestion, command->name);
    }
    Problem problem = {0};
    problem_unknown(&problem, 0, "command", &suggestion);
    complain("%s", problem.message);
    fputs("Try `gestus --help`.\n", stderr);
    return EXIT_USAGE;
}
