#include "server/offline/bake_clip.h"

#include "server/export/baked_clip.h"
#include "server/system/system.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static void take_message(void *clip, const Scene *scene, const Message *message, const ScriptEntry *source)
{
    (void)scene, (void)source;
    baked_clip_message(clip, message);
}

static bool take_frames(void *clip, const Scene *scene)
{
    return baked_clip_frames(clip, scene);
}

static bool make_folders_above(char *path, Problem *problem)
{
    for (char *slash = strchr(path + 1, '/'); slash != NULL && !problem->found; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST)
            problem_set(problem, 0, "cannot make the folder %s: %s", path, strerror(errno));
        *slash = '/';
    }
    return !problem->found;
}

/* Each clip has randomness of its own, or every line of a game would start with the same blink. */
static bool play(const BakeOptions *options, const BakeSource *source, Offline *offline, BakedClip *clip,
                 FILE *messages)
{
    script_free(&offline->script);
    offline->refused = offline->warned = false;
    offline->seed = random_derive(options->seed, source->name);
    if (!bake_source_load(source, offline, messages))
        return false;
    offline_ensure_character(offline);
    return offline_run(offline, &(Observer){take_message, take_frames, clip, messages}) && !offline->refused &&
           !(options->strict && offline->warned);
}

bool bake_clip(const BakeOptions *options, const BakeSource *source, Offline *offline, FILE *messages)
{
    Problem problem = {0};
    BakedClip clip = {.format = options->format, .fps = options->fps, .face = options->face};
    Text stem = {0};
    text_printf(&stem, "%s/%s", options->out, source->name);
    if (source->duplicate != NULL)
        problem_set(&problem, 0, "its clip would have the same name as that of %s", source->duplicate);
    bool baked = !problem.found && play(options, source, offline, &clip, messages) &&
                 make_folders_above(stem.bytes, &problem) &&
                 baked_clip_save(&clip, stem.bytes, offline_length(offline), &problem);
    problem.line = source->line;
    if (problem.found)
        print_problem(messages, bake_source_file(source), &problem);
    text_free(&stem);
    baked_clip_free(&clip);
    return baked;
}

const char *bake_loop_name(Arena *arena, SourceKind kind, const char *character)
{
    Text name = {0};
    text_put(&name, kind == SOURCE_IDLE ? "idle" : "listening");
    if (character != NULL) {
        text_put(&name, "@");
        url_put_escaped(&name, character);
    }
    const char *kept = arena_string(arena, name.bytes);
    text_free(&name);
    return kept;
}
