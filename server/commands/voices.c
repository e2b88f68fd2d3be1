/* `gestus voices`: lists the voices at hand, or downloads one of Piper's. */
#include "server/commands/commands.h"

#include "server/commands/fetch.h"
#include "server/system/system.h"
#include "server/voice/piper_folder.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Where a voice lies in the repository, and the digests of its two files. */
typedef struct {
    const char *name, *folder, *algorithm, *model, *settings;
} Source;

/* The voices that the tests and benchmarks have heard. Any other is checked against the catalogue of its repository. */
static const Source PINNED[] = {
    {USUAL_PIPER_VOICE, "en/en_US/ljspeech/medium", "SHA256",
     "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
     "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860"},
    {"en_US-john-medium", "en/en_US/john/medium", "SHA256",
     "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988",
     "af60f177b6b550f3d7a302720c0fb89e7f94a82b5dca464775ef63b1c69ba09a"},
    {"en_GB-cori-high", "en/en_GB/cori/high", "SHA256",
     "470b4dd634c98f8a4850d7626ffc3dfc90774628eeef6605a6dd8f88f30a5903",
     "9e7fb5b5671612c22f3c81cbe46c1ae87b031a4632bcb509e499dad6f1e2adec"},
};

static const char *url_of(Arena *arena, const char *path)
{
    const char *mirror = getenv("HF_ENDPOINT");
    return arena_printf(arena, "%s/rhasspy/piper-voices/resolve/main/%s",
                        mirror != NULL && mirror[0] != '\0' ? mirror : "https://huggingface.co", path);
}

static bool read_entry(Arena *arena, const cJSON *entry, Source *source, Problem *problem)
{
    *source = (Source){.name = arena_string(arena, entry->string), .algorithm = "MD5"};
    const cJSON *file;
    cJSON_ArrayForEach(file, json_member(entry, "files"))
    {
        const char *digest = cJSON_GetStringValue(json_member(file, "md5_digest"));
        if (digest == NULL || file->string == NULL || strchr(file->string, '/') == NULL)
            continue;
        if (path_has_extension(file->string, ".json"))
            source->settings = arena_string(arena, digest);
        if (!path_has_extension(file->string, ".onnx"))
            continue;
        source->model = arena_string(arena, digest);
        source->folder = arena_substring(arena, file->string, (size_t)(strrchr(file->string, '/') - file->string));
    }
    return (source->model != NULL && source->settings != NULL) ||
           problem_set(problem, 0, "the catalogue lists no model for %s", source->name);
}

/* A name that is only a language, such as "de", gets a list to choose from. */
static bool find_in_catalogue(Arena *arena, const cJSON *catalogue, const char *name, Source *source, Problem *problem)
{
    Suggestion suggestion = {.wanted = name};
    Text choices = {0};
    const cJSON *entry, *found = NULL;
    cJSON_ArrayForEach(entry, catalogue)
    {
        if (entry->string == NULL || !voice_is_piper(entry->string))
            continue;
        found = name_matches(entry->string, name) ? entry : found;
        suggestion_offer(&suggestion, entry->string);
        const char *language = piper_voice_language(arena, entry->string);
        if (language_is(language, name) || name_matches(language, name))
            text_printf(&choices, " %s", entry->string);
    }
    if (choices.length > 0) {
        print_line(stdout, "%s", choices.bytes + 1);
        problem_set(problem, 0, "\"%s\" is a language; name one of its voices", name);
    }
    text_free(&choices);
    return found != NULL ? read_entry(arena, found, source, problem)
                         : problem_unknown(problem, 0, "voice", &suggestion);
}

static bool find_source(Arena *arena, const char *name, Source *source, Problem *problem)
{
    for (size_t i = 0; i < COUNT_OF(PINNED); i++) {
        *source = PINNED[i];
        if (name_matches(name, source->name))
            return true;
    }
    Text file = {0};
    cJSON *catalogue =
        fetch_text(url_of(arena, "voices.json"), &file, problem) ? json_parse(file.bytes, file.length, problem) : NULL;
    bool found = catalogue != NULL && find_in_catalogue(arena, catalogue, name, source, problem);
    cJSON_Delete(catalogue);
    text_free(&file);
    return found;
}

/* Each voice has a licence of its own, and some forbid commercial use. */
static void print_licence(Arena *arena, const Source *source)
{
    const char *url = url_of(arena, arena_printf(arena, "%s/MODEL_CARD", source->folder));
    Text card = {0};
    const char *line = fetch_text(url, &card, &(Problem){0}) ? strstr(text_string(&card), "License:") : NULL;
    if (line != NULL)
        print_line(stderr, "%.*s", (int)strcspn(line, "\r\n"), line);
    print_line(stderr, "Its terms are in %s", url);
    text_free(&card);
}

/* The settings come last, since a voice is at hand once they are there. */
static bool get_voice(Arena *arena, const char *name, Problem *problem)
{
    const char *folder = piper_folder(arena);
    Source source = {0};
    if (folder[0] == '\0')
        return problem_set(problem, 0, "there is no folder for voices: set " VOICES_VARIABLE " to one");
    if (!find_source(arena, name, &source, problem) || !make_folders_above(arena_printf(arena, "%s/", folder), problem))
        return false;
    bool is_new = false;
    const char *const files[][2] = {{".onnx", source.model}, {".onnx.json", source.settings}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = arena_printf(arena, "%s/%s%s", folder, source.name, files[i][0]);
        const char *url = url_of(arena, arena_printf(arena, "%s/%s%s", source.folder, source.name, files[i][0]));
        /* Settings that are there stay, since users tune them. */
        if (i == 0 ? file_has_digest(path, source.algorithm, files[i][1]) : access(path, F_OK) == 0)
            continue;
        if (!fetch_file(url, path, source.algorithm, files[i][1], problem))
            return false;
        is_new = true;
    }
    if (is_new)
        print_licence(arena, &source);
    print_line(stderr, "%s is in %s", source.name, folder);
    return true;
}

static void list_voices(Arena *arena, const Settings *settings)
{
    const char *usual = piper_folder_choose(arena, "");
    for (const char **name = piper_folder_list(arena); *name != NULL; name++) {
        if (voice_is_piper(*name))
            print_line(stdout, "%-32s Piper, %s%s", *name, piper_voice_language(arena, *name),
                       usual != NULL && strcmp(*name, usual) == 0 ? " (the default)" : "");
        else
            complain("%s.onnx is not used until its name starts with its language, as in en_US-%s", *name, *name);
    }
    for (const char *const *name = VOICE_NAMES; *name != NULL; name++)
        printf("%-32s Flite, en%s\n", *name, usual == NULL && name == VOICE_NAMES ? " (the default)" : "");
    printf("%-32s eSpeak NG, many languages\n", ESPEAK_VOICE);
    for (const NamedVoice *voice = NULL; (voice = voices_next(settings->voices, voice)) != NULL;)
        print_line(stdout, "%-32s from the config", voice->name);
    if (usual == NULL)
        piper_folder_hint();
}

int command_voices(const Arguments *arguments)
{
    const NameList *words = &arguments->operands;
    if (words->count > 0 && strcmp(words->items[0], "get") != 0) {
        usage_error(arguments, "unexpected \"%s\"", words->items[0]);
        return EXIT_USAGE;
    }
    Arena arena = {0};
    Settings *settings = flag_settings(arguments);
    bool done = settings != NULL;
    if (done && words->count == 0)
        list_voices(&arena, settings);
    /* The words after "get" are names; with none, it stands for the usual voice. */
    for (size_t i = words->count > 1; i < words->count && settings != NULL; i++) {
        Problem problem = {0};
        done &=
            get_voice(&arena, i > 0 ? words->items[i] : USUAL_PIPER_VOICE, &problem) || complain("%s", problem.message);
    }
    settings_free(settings);
    arena_free(&arena);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
