#include "server/offline/bake_outputs.h"

#include "server/offline/bake_stamp.h"
#include "server/system/read_files.h"
#include "server/system/system.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool stat_folder_of(const char *path, struct stat *folder)
{
    char *beside = path_beside(path, ".");
    bool exists = stat(beside, folder) == 0;
    free(beside);
    return exists;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Beside its source, a clip's .wav and .json would be taken for a recording and its timings by the next bake. */
static const char *source_among_clips(const BakeOptions *bake, const BakeSources *sources)
{
    LIST(struct stat) targets = {0};
    struct stat folder;
    Text stem = {0};
    for (size_t i = 0; i < sources->list.count; i++) {
        text_clear(&stem);
        text_printf(&stem, "%s/%s", bake->out, sources->list.items[i].name);
        if (stat_folder_of(stem.bytes, &folder) &&
            (targets.count == 0 || !is_same_file(&folder, &targets.items[targets.count - 1])))
            LIST_ADD(targets) = folder;
    }
    const char *found = NULL;
    for (size_t i = 0; i < sources->list.count && found == NULL; i++) {
        bool exists = sources->list.items[i].path != NULL && stat_folder_of(sources->list.items[i].path, &folder);
        for (size_t k = 0; exists && k < targets.count; k++)
            if (is_same_file(&folder, &targets.items[k]))
                found = sources->list.items[i].path;
    }
    text_free(&stem);
    free(targets.items);
    return found;
}

static int compare_with_name(const void *name, const void *source)
{
    return strcmp(name, ((const BakeSource *)source)->name);
}

/* Whom a clip holds is known only once it has played, so each NAME@CHARACTER file that is there counts as its own. */
static bool character_files_are_allowed(const BakeOptions *bake, const BakeSources *sources, const char *subfolder)
{
    Arena arena = {0};
    DIR *folder = opendir(arena_printf(&arena, "%s/%s", bake->out, subfolder));
    bool allowed = true;
    for (const struct dirent *file; allowed && folder != NULL && (file = readdir(folder)) != NULL;) {
        const char *at = strrchr(file->d_name, '@');
        if (at == NULL || !path_has_extension(at, bake->format->extension))
            continue;
        const char *name = arena_printf(&arena, "%s%.*s", subfolder, (int)(at - file->d_name), file->d_name);
        if (bsearch(name, sources->list.items, sources->list.count, sizeof(BakeSource), compare_with_name) != NULL)
            allowed = output_is_allowed(arena_printf(&arena, "%s/%s%s", bake->out, name, at));
    }
    if (folder != NULL)
        closedir(folder);
    arena_free(&arena);
    return allowed;
}

/* All are checked before the first is written, since one clip could replace what a later source plays. */
static bool clips_are_allowed(const BakeOptions *bake, const BakeSources *sources, const Offline *offline)
{
    for (size_t i = 0; i < sources->list.count; i++)
        bake_source_visit_files(&sources->list.items[i], offline, offline_add_read_file, NULL);
    const char *extensions[] = {".wav", ".json", bake->format->extension}, *searched = NULL;
    Arena arena = {0};
    bool allowed = true;
    for (size_t i = 0; allowed && i < sources->list.count; i++) {
        const char *name = sources->list.items[i].name;
        for (size_t k = 0; allowed && k < COUNT_OF(extensions); k++)
            allowed = output_is_allowed(arena_printf(&arena, "%s/%s%s", bake->out, name, extensions[k]));
        const char *subfolder = arena_substring(&arena, name, (size_t)(path_file_name(name) - name));
        if (allowed && (searched == NULL || strcmp(subfolder, searched) != 0))
            allowed = character_files_are_allowed(bake, sources, subfolder);
        searched = subfolder;
    }
    arena_free(&arena);
    return allowed;
}

/* An avatar comes back last, under its own name, and by then the clips have been written. */
static bool avatars_are_allowed(const BakeOptions *bake, const NameList *avatars)
{
    Arena arena = {0};
    bool allowed = true;
    for (size_t i = 0; allowed && i < avatars->count; i++) {
        const char *name = path_stem(&arena, path_file_name(avatars->items[i]));
        allowed = output_is_allowed(arena_printf(&arena, "%s/%s.glb", bake->out, name));
    }
    arena_free(&arena);
    return allowed;
}

bool bake_outputs_are_allowed(const BakeOptions *bake, const BakeSources *sources, const NameList *avatars,
                              const Offline *offline, const Arguments *arguments)
{
    const char *audio = arguments->flags[FLAG_AUDIO_FOLDER], *endangered = source_among_clips(bake, sources);
    struct stat recordings, out;
    if (audio != NULL && stat(audio, &recordings) == 0 && stat(bake->out, &out) == 0 && is_same_file(&recordings, &out))
        return usage_error(arguments, "the clips would lie among the recordings: give --out a folder of its own");
    if (endangered != NULL)
        return usage_error(arguments,
                           "the clips would lie beside %s, and could replace it: give --out a folder of its own",
                           endangered);
    return clips_are_allowed(bake, sources, offline) &&
           (bake_avatars(bake, offline->settings) == NULL || avatars_are_allowed(bake, avatars));
}
