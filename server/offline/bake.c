#include "server/offline/bake.h"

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
        bool exists = stat_folder_of(sources->list.items[i].path, &folder);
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
        bake_source_add_read_files(&sources->list.items[i], offline);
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

static int bake_all(BakeOptions *bake, BakeSources *sources, const Arguments *arguments)
{
    const char *endangered = source_among_clips(bake, sources);
    if (endangered != NULL) {
        usage_error(arguments, "the clips would lie beside %s, and could replace it: give --out a folder of its own",
                    endangered);
        return EXIT_USAGE;
    }
    Arguments flags_alone = *arguments;
    flags_alone.operands = (NameList){0};
    Offline offline;
    int status = offline_open(&offline, &flags_alone);
    if (status == 0 && !clips_are_allowed(bake, sources, &offline))
        status = EXIT_USAGE;
    bake->seed = offline.seed;
    size_t baked = 0, total = sources->list.count + sources->unreadable;
    for (size_t i = 0; status == 0 && i < sources->list.count; i++) {
        if (!bake_clip(bake, &sources->list.items[i], &offline, stderr))
            continue;
        print_line(stdout, "%s/%s.json", bake->out, sources->list.items[i].name);
        sources->list.items[baked++] = sources->list.items[i];
    }
    if (status == 0 && !bake_gather(bake, offline.settings, sources->list.items, baked))
        status = EXIT_FAILURE;
    offline_close(&offline);
    if (status != 0 || (baked == total && total > 0))
        return status;
    if (total == 0)
        complain("there is no block, sound or text file to bake");
    else
        complain("%zu of %zu files could not be baked", total - baked, total);
    return EXIT_FAILURE;
}

static bool read_flags(BakeOptions *bake, const Arguments *arguments)
{
    bake->out = arguments->flags[FLAG_OUT_FOLDER];
    bake->strict = arguments->flags[FLAG_STRICT] != NULL;
    if (bake->out == NULL || bake->out[0] == '\0') {
        usage_error(arguments, "expected --out FOLDER");
        return false;
    }
    const char *names[MOTION_FORMAT_COUNT + 1] = {0};
    for (int i = 0; i < MOTION_FORMAT_COUNT; i++)
        names[i] = MOTION_FORMATS[i].extension + 1;
    int format = 0;
    uint64_t fps = TICKS_PER_SECOND;
    if (!flag_choice(arguments, FLAG_FORMAT, names, &format) || !flag_integer(arguments, FLAG_FPS, 1, MOST_FPS, &fps))
        return false;
    int face = (int)MOTION_FORMATS[format].face;
    if (!flag_choice(arguments, FLAG_FACE, FACE_SET_NAMES, &face))
        return false;
    bake->format = &MOTION_FORMATS[format];
    bake->fps = (int)fps;
    bake->face = (FaceSet)face;
    return true;
}

int command_bake(const Arguments *arguments)
{
    BakeOptions bake = {0};
    if (!read_flags(&bake, arguments))
        return EXIT_USAGE;
    BakeSources sources = {0};
    int status = bake_sources_find(&sources, &arguments->operands, bake.out) ? bake_all(&bake, &sources, arguments)
                                                                             : EXIT_FAILURE;
    bake_sources_free(&sources);
    return status;
}
