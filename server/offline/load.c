#include "server/offline/offline.h"

#include "server/system/read_files.h"
#include "server/system/system.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A file whose own name has an @ is still found. */
static int add_operand(Offline *offline, const Arguments *arguments, const char *operand)
{
    const char *at = strrchr(operand, '@'), *path = operand;
    double seconds = 0;
    if (at != NULL && strchr(at, '/') == NULL && access(operand, F_OK) != 0) {
        path = arena_substring(&offline->script.arena, operand, (size_t)(at - operand));
        if (!parse_seconds(at + 1, &seconds)) {
            usage_error(arguments, "\"%s\" is neither a file nor FILE@SECONDS, with up to a day of seconds", operand);
            return EXIT_USAGE;
        }
    }
    Problem problem = {0};
    int64_t tick = (int64_t)ceil(seconds * TICKS_PER_SECOND - 1e-3);
    if (script_add_file(&offline->script, path, tick, arguments->flags[FLAG_SCENE], &problem))
        return 0;
    print_problem(stderr, path, &problem);
    return EXIT_FAILURE;
}

static int adopt_recorded_settings(Offline *offline, const Arguments *arguments)
{
    static const Flag FIXED_BY_A_RECORDING[] = {FLAG_SEED, FLAG_CONFIG, FLAG_AVATAR, FLAG_STILL};
    for (size_t i = 0; i < COUNT_OF(FIXED_BY_A_RECORDING); i++) {
        /* A recording describes its avatar, and a film needs the file itself. */
        bool gives_file = FIXED_BY_A_RECORDING[i] == FLAG_AVATAR && arguments->flags[FLAG_OUT_FILM] != NULL;
        if (arguments->flags[FIXED_BY_A_RECORDING[i]] != NULL && !gives_file) {
            usage_error(arguments, "%s does not apply to a recording, which has its own settings",
                        flag_name(FIXED_BY_A_RECORDING[i]));
            return EXIT_USAGE;
        }
    }
    Problem problem = {0};
    offline->seed = offline->script.recording.seed;
    offline->settings = settings_create(offline->script.recording.config, &problem);
    if (offline->settings != NULL)
        return 0;
    print_problem(stderr, arguments->operands.items[0], &problem);
    return EXIT_FAILURE;
}

static int load(Offline *offline, const Arguments *arguments)
{
    *offline = (Offline){.seconds = NAN, .still = arguments->flags[FLAG_STILL] != NULL};
    if (!flag_integer(arguments, FLAG_SEED, 0, UINT64_MAX, &offline->seed) ||
        !flag_seconds(arguments, FLAG_SECONDS, &offline->seconds))
        return EXIT_USAGE;
    for (size_t i = 0; i < arguments->operands.count; i++) {
        int status = add_operand(offline, arguments, arguments->operands.items[i]);
        if (status != 0)
            return status;
    }
    script_sort(&offline->script);
    if (offline->script.recording.epoch != NULL)
        return adopt_recorded_settings(offline, arguments);
    if (arguments->flags[FLAG_SCENE] != NULL) {
        usage_error(arguments, "--scene picks a scene of a recording, and this is none");
        return EXIT_USAGE;
    }
    offline->settings = flag_settings(arguments);
    return offline->settings != NULL ? 0 : EXIT_FAILURE;
}

int offline_open(Offline *offline, const Arguments *arguments)
{
    int status = load(offline, arguments);
    if (status != 0)
        return status;
    offline_visit_files(offline, &offline->script, offline_add_read_file, NULL);
    return output_is_allowed(STDOUT_PATH) ? 0 : EXIT_USAGE;
}

/* Recorded lines lie beside the file that asks for them, unless the config says otherwise. */
char *offline_speech_folder(const Offline *offline, const char *file)
{
    const char *configured = offline->speech_folder != NULL ? offline->speech_folder : offline->settings->speech_folder;
    return configured != NULL ? memory_copy_string(configured) : path_beside(file, ".");
}

void offline_add_read_file(void *self, const char *path)
{
    (void)self;
    read_files_add(NULL, path);
}

typedef struct {
    const char *folder;
    FileVisitor visit;
    void *self;
} FolderVisit;

static void visit_in_folder(void *self, const char *name)
{
    const FolderVisit *visit = self;
    Text path = {0};
    if (name[0] != '/')
        text_printf(&path, "%s/", visit->folder);
    text_put(&path, name);
    visit->visit(visit->self, text_string(&path));
    text_free(&path);
}

void offline_visit_files(const Offline *offline, const InputScript *script, FileVisitor visit, void *self)
{
    for (size_t i = 0; i < script->entries.count; i++) {
        const ScriptEntry *entry = &script->entries.items[i];
        const RawInput *raw = &entry->input;
        Problem told_as_it_plays = {0};
        Input *input = raw->bytes != NULL ? input_parse(offline->settings->engine, raw->bytes, raw->length, NULL,
                                                        raw->known_utf8, &told_as_it_plays)
                                          : NULL;
        if (input == NULL)
            continue;
        char *folder = offline_speech_folder(offline, entry->file);
        input_visit_files(input, visit_in_folder, &(FolderVisit){folder, visit, self});
        free(folder);
        input_free(input);
    }
}

/* Only the engine knows whom an input names, so the inputs are tried on a scene that is thrown away. */
void offline_ensure_character(Offline *offline)
{
    InputScript *script = &offline->script;
    if (script->recording.epoch != NULL)
        return;
    Scene *trial = scene_create(offline->settings->engine, offline->seed, true);
    int64_t arrival = 0;
    for (size_t i = 0; i < script->entries.count && scene_character_count(trial) == 0; i++) {
        const RawInput *raw = &script->entries.items[i].input;
        Problem ignored = {0};
        Input *input = input_parse(offline->settings->engine, raw->bytes, raw->length, NULL, false, &ignored);
        if (input != NULL)
            scene_submit(trial, input, i + 1);
        scene_step(trial);
        arrival = script->entries.items[i].tick;
    }
    bool named = scene_character_count(trial) > 0;
    if (!named || arrival > 0) {
        const char *name = named ? arena_string(&script->arena, scene_character(trial, 0)->name) : NULL;
        script_add(script, "gestus", 0, 0)->input = (RawInput){CREATE_COMMAND, strlen(CREATE_COMMAND), name, true};
        script_sort(script);
    }
    scene_destroy(trial);
}

void offline_close(Offline *offline)
{
    utterance_release(offline->decoded);
    voice_worker_stop(&offline->voice);
    settings_free(offline->settings);
    script_free(&offline->script);
}

bool message_is_warning(const Message *message)
{
    return message->type == MESSAGE_FEEDBACK && message->feedback.type == FEEDBACK_WARNING;
}

void offline_describe_warning(Text *out, const Feedback *warning, const ScriptEntry *source)
{
    int line = source != NULL ? script_entry_line(source, warning->line) : warning->line;
    text_put_located(out, source != NULL ? source->file : "gestus", line, warning->column, warning->message);
}
