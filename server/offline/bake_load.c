/* Turns a source into the input that plays it. */
#include "server/offline/bake.h"

#include "server/offline/bake_smartbody.h"
#include "server/system/read_files.h"
#include "server/system/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static bool name_broken(const char *path, const Problem *problem)
{
    if (problem->found)
        print_problem(stderr, path, problem);
    return !problem->found;
}

/* NULL once it has named the file. */
static const char *read_text(Arena *arena, const char *path)
{
    Text file = {0};
    Problem problem = {0};
    if (file_read(path, MOST_TIMING_BYTES, &file, &problem) && !utf8_is_text(file.bytes, file.length))
        problem_set(&problem, 0, "it is not UTF-8 text");
    if (problem.found)
        problem_name_file_kind(&problem, file.bytes, file.length);
    const char *text = arena_string(arena, text_string(&file));
    text_free(&file);
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    return name_broken(path, &problem) ? text : NULL;
}

static void add_input(InputScript *script, const char *file, Text *input)
{
    script_add(script, file, 1, 0)->input =
        (RawInput){arena_string(&script->arena, input->bytes), input->length, NULL, true};
    text_free(input);
}

static bool load_blocks(const BakeSource *source, InputScript *script)
{
    Problem problem = {0};
    if (script_add_file(script, source->path, 0, NULL, &problem) && script->recording.epoch != NULL)
        problem_set(&problem, 0, "it is a recording, which has settings of its own: use `gestus render`");
    return name_broken(source->path, &problem);
}

static bool load_text(const BakeSource *source, InputScript *script)
{
    const char *text = read_text(&script->arena, source->path);
    if (text == NULL)
        return false;
    Text command = {0};
    text_put(&command, "{\"type\":\"say\",\"block\":\"line\",\"text\":");
    text_json_string(&command, text);
    text_put(&command, "}");
    add_input(script, source->path, &command);
    return true;
}

/* A block reads only inside the speech folder. These files are the user's own choice wherever their links lead, so
 * that folder is the root. The file keeps its own name, by which its siblings are found. NULL once it has named it. */
static const char *from_root(Arena *arena, const char *path)
{
    char *beside = path_beside(path, "."), *folder = realpath(beside, NULL);
    Problem problem = {0};
    if (folder == NULL)
        problem_set(&problem, 0, "cannot open it: %s", strerror(errno));
    const char *name = folder != NULL ? arena_printf(arena, ".%s/%s", folder, path_file_name(path)) : NULL;
    free(beside);
    free(folder);
    return name_broken(path, &problem) ? name : NULL;
}

/* The engine would have a voice stand in for it, which is no clip of this recording. */
static bool sound_is_whole(Offline *offline, const char *path)
{
    Text file = {0};
    Problem problem = {0}, told_as_it_plays = {0};
    const Utterance *sound = NULL;
    if (file_read(path, MOST_SOUND_BYTES, &file, &problem))
        sound = voice_worker_decode(&offline->voice, &file, offline->settings->voice_timeout, -1, &told_as_it_plays,
                                    &problem);
    if (sound != NULL)
        voices_allow_length(offline->settings->voices, sound, &problem);
    utterance_release(sound);
    text_free(&file);
    return name_broken(path, &problem);
}

static bool timings_are_whole(Arena *arena, const char *path)
{
    const char *text = read_text(arena, path);
    if (text == NULL)
        return false;
    Problem problem = {0};
    cJSON *document = json_parse(text, strlen(text), &problem);
    JsonAt root = json_root(document, &problem);
    Timings timings = {0};
    if (json_object(&root, NULL))
        timings_read(arena, &root, &timings);
    cJSON_Delete(document);
    return name_broken(path, &problem);
}

static bool put_attribute(Text *block, const char *name, const char *value)
{
    text_printf(block, " %s=\"", name);
    text_xml_escaped(block, value != NULL ? value : "");
    text_put(block, "\"");
    return value != NULL;
}

/* A `ref` is a stem, to which the voice adds these very extensions. */
static bool put_smartbody_ref(Text *block, const BakeSource *source, const char *timings, Arena *arena)
{
    Problem problem = {0};
    size_t stem = strlen(source->stem);
    if (strcmp(source->path + stem, ".wav") != 0 || strcmp(timings + stem, ".bml") != 0)
        problem_set(&problem, 0, "SmartBody's timings and their sound need .bml and .wav in lower case");
    else
        smartbody_timings_are_whole(timings, &problem);
    return name_broken(timings, &problem) && put_attribute(block, "ref", from_root(arena, source->stem));
}

static bool put_sound_attributes(Text *block, const BakeSource *source, Arena *arena)
{
    const char *smartbody = bake_sibling(arena, source->stem, (const char *[]){".bml", NULL});
    if (smartbody != NULL && path_has_extension(source->path, ".wav") && smartbody_has_timings(smartbody))
        return put_smartbody_ref(block, source, smartbody, arena);
    const char *timings = bake_sibling(arena, source->stem, (const char *[]){".json", NULL});
    return put_attribute(block, "audio", from_root(arena, source->path)) &&
           (timings == NULL ||
            (timings_are_whole(arena, timings) && put_attribute(block, "timings", from_root(arena, timings))));
}

static bool load_sound(const BakeSource *source, Offline *offline)
{
    Arena *arena = &offline->script.arena;
    const char *transcript = bake_sibling(arena, source->stem, (const char *[]){".txt", ".lab", NULL});
    const char *text = transcript != NULL ? read_text(arena, transcript) : "";
    Text block = {0};
    text_put(&block, "<bml id=\"line\"><speech id=\"speech\"");
    if (text == NULL || !sound_is_whole(offline, source->path) || !put_sound_attributes(&block, source, arena)) {
        text_free(&block);
        return false;
    }
    text_put(&block, "><text>");
    text_xml_escaped(&block, text);
    text_put(&block, "</text></speech></bml>");
    add_input(&offline->script, source->path, &block);
    return true;
}

void bake_source_add_read_files(const BakeSource *source, const Offline *offline)
{
    InputScript script = {0};
    read_files_add(NULL, source->path);
    if (source->kind == SOURCE_BLOCKS && script_add_file(&script, source->path, 0, NULL, &(Problem){0}))
        offline_add_read_files(offline, &script);
    for (const char *const *extension = NAMES(".txt", ".lab", ".json", ".bml"); *extension != NULL; extension++) {
        const char *sibling =
            source->kind == SOURCE_SOUND ? bake_sibling(&script.arena, source->stem, NAMES(*extension)) : NULL;
        if (sibling != NULL)
            read_files_add(NULL, sibling);
    }
    script_free(&script);
}

bool bake_source_load(const BakeSource *source, Offline *offline)
{
    offline->speech_folder = source->kind == SOURCE_SOUND ? "/" : NULL;
    if (source->kind == SOURCE_SOUND)
        return load_sound(source, offline);
    return (source->kind == SOURCE_TEXT ? load_text : load_blocks)(source, &offline->script);
}
