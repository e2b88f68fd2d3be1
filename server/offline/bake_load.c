#include "server/offline/bake_load.h"

#include "bml/parse/parse.h"
#include "server/system/read_files.h"
#include "server/system/system.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_PEEKED_BYTES = 8 << 20 };

typedef struct {
    const BakeSource *source;
    Offline *offline;
    Arena *arena;
    FILE *messages;
} Loader;

const char *bake_sibling(Arena *arena, const char *stem, const char *const *extensions)
{
    for (; *extensions != NULL; extensions++) {
        char *path = arena_printf(arena, "%s%s", stem, *extensions);
        struct stat file;
        if (stat(path, &file) == 0 && S_ISREG(file.st_mode))
            return path;
        for (char *letter = path + strlen(stem); *letter != '\0'; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        if (stat(path, &file) == 0 && S_ISREG(file.st_mode))
            return path;
    }
    return NULL;
}

bool bake_file_holds(const char *path, const char *wanted)
{
    Text file = {0};
    bool holds = file_read(path, MOST_PEEKED_BYTES, &file, &(Problem){0}) && strstr(file.bytes, wanted) != NULL;
    text_free(&file);
    return holds;
}

bool bake_is_smartbody_timings(const char *path)
{
    return path_has_extension(path, ".bml") && bake_file_holds(path, "<lips");
}

/* Returns whether there is none. */
static bool report_problem(const Loader *loader, const char *path, const Problem *problem)
{
    if (problem->found)
        print_problem(loader->messages, path, problem);
    return !problem->found;
}

/* NULL once it has said why. */
static const char *read_text(const Loader *loader, const char *path)
{
    Text file = {0};
    Problem problem = {0};
    if (file_read(path, MOST_TIMING_BYTES, &file, &problem) && !utf8_is_text(file.bytes, file.length))
        problem_set(&problem, 0, "it is not UTF-8 text");
    if (problem.found)
        problem_name_file_kind(&problem, file.bytes, file.length);
    const char *text = arena_string(loader->arena, text_string(&file) + utf8_bom_length(file.bytes, file.length));
    text_free(&file);
    return report_problem(loader, path, &problem) ? text : NULL;
}

const char *bake_source_file(const BakeSource *source)
{
    return source->file != NULL ? source->file : source->path != NULL ? source->path : source->name;
}

static void add_input(const Loader *loader, const char *input)
{
    const BakeSource *source = loader->source;
    script_add(&loader->offline->script, bake_source_file(source), source->line > 0 ? source->line : 1, 0)->input =
        (RawInput){arena_string(loader->arena, input), strlen(input), source->character, true};
}

static bool load_blocks(const Loader *loader)
{
    Problem problem = {0};
    InputScript *script = &loader->offline->script;
    if (script_add_file(script, loader->source->path, 0, NULL, &problem) && script->recording.epoch != NULL)
        problem_set(&problem, 0, "it is a recording, which has settings of its own: use `gestus render`");
    return report_problem(loader, loader->source->path, &problem);
}

/* Each of the three may be NULL. */
static void add_say(const Loader *loader, const char *text, const char *audio, const char *timings)
{
    const char *const members[][2] = {{"text", text}, {"audio", audio}, {"timings", timings}};
    const char *language = loader->source->language;
    if (language != NULL)
        add_input(loader, arena_printf(loader->arena,
                                       "{\"type\":\"set\",\"config\":{\"speech\":{\"language\":\"%s\"}}}", language));
    Text command = {0};
    text_put(&command, "{\"type\":\"say\",\"block\":\"line\"");
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        if (members[i][1] == NULL)
            continue;
        text_printf(&command, ",\"%s\":", members[i][0]);
        text_json_string(&command, members[i][1]);
    }
    text_put(&command, "}");
    add_input(loader, command.bytes);
    text_free(&command);
}

static bool load_text(const Loader *loader)
{
    const char *text = loader->source->text != NULL ? loader->source->text : read_text(loader, loader->source->path);
    if (text != NULL)
        add_say(loader, text, NULL, NULL);
    return text != NULL;
}

/* A block reads only inside the speech folder. These files are the user's own choice wherever their links lead, so
 * that folder is the root. The file keeps its own name, by which its siblings are found. NULL once it has said why. */
static const char *from_root(const Loader *loader, const char *path)
{
    char *beside = path_beside(path, "."), *folder = realpath(beside, NULL);
    Problem problem = {0};
    if (folder == NULL)
        problem_set(&problem, 0, "cannot open it: %s", strerror(errno));
    const char *name = folder != NULL ? arena_printf(loader->arena, ".%s/%s", folder, path_file_name(path)) : NULL;
    free(beside);
    free(folder);
    return report_problem(loader, path, &problem) ? name : NULL;
}

/* The engine would have a voice stand in for it, which is no clip of this recording. */
static bool sound_is_whole(const Loader *loader, const char *path)
{
    Offline *offline = loader->offline;
    Text file = {0};
    Problem problem = {0}, told_as_it_plays = {0};
    const Utterance *sound = NULL;
    if (file_read(path, MOST_SOUND_BYTES, &file, &problem))
        sound = voice_worker_decode(&offline->voice, &file, offline->settings->voice_timeout, -1, &told_as_it_plays,
                                    &problem);
    if (sound != NULL)
        voices_allow_length(offline->settings->voices, sound, &problem);
    if (!problem.found && !told_as_it_plays.found)
        offline->decoded = sound;
    else
        utterance_release(sound);
    text_free(&file);
    return report_problem(loader, path, &problem);
}

static bool timings_are_whole(const Loader *loader, const char *path)
{
    const char *text = read_text(loader, path);
    if (text == NULL)
        return false;
    Problem problem = {0};
    cJSON *document = json_parse(text, strlen(text), &problem);
    JsonAt root = json_root(document, &problem);
    Timings timings = {0};
    if (json_object(&root, NULL))
        timings_read(loader->arena, &root, &timings);
    cJSON_Delete(document);
    return report_problem(loader, path, &problem);
}

/* A `ref` is a stem, to which the voice adds these very extensions. */
static bool load_smartbody(const Loader *loader, const char *timings)
{
    const BakeSource *source = loader->source;
    Problem problem = {0};
    Text file = {0};
    size_t stem = strlen(source->stem);
    if (strcmp(source->path + stem, ".wav") != 0 || strcmp(timings + stem, ".bml") != 0)
        problem_set(&problem, 0, "SmartBody's timings and their sound need .bml and .wav in lower case");
    else if (file_read(timings, MOST_TIMING_BYTES, &file, &problem))
        parse_timing_file(loader->arena, file.bytes, file.length, &(TimingFile){0}, &problem);
    text_free(&file);
    const char *ref = report_problem(loader, timings, &problem) ? from_root(loader, source->stem) : NULL;
    if (ref == NULL)
        return false;
    Text block = {0};
    text_put(&block, "<bml id=\"line\"><speech id=\"speech\" perform=\"true\" ref=\"");
    text_xml_escaped(&block, ref);
    text_put(&block, "\"/></bml>");
    add_input(loader, block.bytes);
    text_free(&block);
    return true;
}

static bool load_sound(const Loader *loader)
{
    const BakeSource *source = loader->source;
    const char *transcript = bake_sibling(loader->arena, source->stem, NAMES(".txt", ".lab"));
    const char *text = source->text != NULL ? source->text : transcript != NULL ? read_text(loader, transcript) : "";
    if (text == NULL || !sound_is_whole(loader, source->path))
        return false;
    const char *smartbody = bake_sibling(loader->arena, source->stem, NAMES(".bml"));
    if (smartbody != NULL && path_has_extension(source->path, ".wav") && bake_is_smartbody_timings(smartbody))
        return load_smartbody(loader, smartbody);
    const char *timings = bake_sibling(loader->arena, source->stem, NAMES(".json"));
    const char *audio = from_root(loader, source->path);
    if (audio == NULL || (timings != NULL && !timings_are_whole(loader, timings)))
        return false;
    add_say(loader, text[strspn(text, " \t\r\n")] != '\0' ? text : NULL, audio,
            timings != NULL ? from_root(loader, timings) : NULL);
    return true;
}

bool bake_source_load(const BakeSource *source, Offline *offline, FILE *messages)
{
    Loader loader = {source, offline, &offline->script.arena, messages};
    utterance_release(offline->decoded);
    offline->decoded = NULL;
    offline->speech_folder = source->kind == SOURCE_SOUND ? "/" : NULL;
    switch (source->kind) {
    case SOURCE_BLOCKS:
        return load_blocks(&loader);
    case SOURCE_SOUND:
        return load_sound(&loader);
    case SOURCE_TEXT:
        return load_text(&loader);
    case SOURCE_IDLE:
        add_input(&loader, "{\"type\":\"state\",\"state\":\"idle\"}");
        return true;
    case SOURCE_LISTENING:
        add_input(&loader, "{\"type\":\"state\",\"state\":\"listening\"}");
        return true;
    }
    return false;
}
