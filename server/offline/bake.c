#include "server/offline/bake_gather.h"
#include "server/offline/bake_outputs.h"
#include "server/offline/bake_pool.h"
#include "server/offline/bake_tables.h"
#include "server/system/system.h"

#include <stdlib.h>

static bool read_flags(BakeOptions *bake, const Arguments *arguments)
{
    bake->out = arguments->flags[FLAG_OUT_FOLDER];
    bake->humanoid = arguments->flags[FLAG_HUMANOID] != NULL;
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

static void add_avatar_name(NameList *names, const cJSON *settings)
{
    const cJSON *avatar = json_member(settings, "avatar");
    const char *name = cJSON_GetStringValue(json_member(avatar, "name"));
    if (cJSON_IsObject(avatar))
        LIST_ADD(*names) = name != NULL ? name : "";
}

/* Of the files that the characters wear. Free its items. */
static NameList avatar_names(const Settings *settings)
{
    NameList names = {0};
    add_avatar_name(&names, settings->user);
    const cJSON *character;
    cJSON_ArrayForEach(character, json_member(settings->user, "characters"))
    {
        add_avatar_name(&names, character);
    }
    return names;
}

/* Returns 0, or the exit status once it has said what is wrong. */
static int find_sources(BakeSources *sources, const char *out, const Settings *settings, const NameList *avatars,
                        const Arguments *arguments)
{
    const char *const *flags = arguments->flags;
    TableOptions table = {
        {flags[FLAG_ID_COLUMN], flags[FLAG_TEXT_COLUMN], flags[FLAG_SPEAKER_COLUMN]}, flags[FLAG_AUDIO_FOLDER], out};
    bool wants_table = table.audio != NULL || table.headings.id != NULL || table.headings.text != NULL ||
                       table.headings.speaker != NULL;
    bake_sources_find(sources, &arguments->operands, out, wants_table);
    if (wants_table && sources->tables.count + sources->unreadable == 0) {
        usage_error(arguments, "--audio and the column flags are for a table of lines, and none is named");
        return EXIT_USAGE;
    }
    bake_tables_read(sources, &table, settings->engine);
    if (sources->list.count > 0 && (sources->tables.count > 0 || avatars->count > 0))
        bake_sources_add_loops(sources);
    return bake_sources_sort(sources) ? 0 : EXIT_FAILURE;
}

static int bake_all(const BakeOptions *bake, BakeSources *sources, const Offline *offline, size_t threads, bool force)
{
    size_t total = sources->list.count + sources->unreadable;
    if (total == 0) {
        complain("there is no table, block, sound or text file to bake");
        return EXIT_FAILURE;
    }
    BakeTally tally = bake_pool_run(bake, sources, offline, threads, force);
    bool gathered = bake_gather(bake, offline->settings, sources->list.items, sources->list.count);
    if (tally.unchanged > 0)
        complain("%zu baked, %zu unchanged", tally.baked, tally.unchanged);
    if (sources->list.count < total)
        complain("%zu of %zu clips could not be baked", total - sources->list.count, total);
    return gathered && sources->list.count == total && !(bake->strict && sources->warned) ? 0 : EXIT_FAILURE;
}

int command_bake(const Arguments *arguments)
{
    BakeOptions bake = {0};
    uint64_t threads = (uint64_t)processor_count();
    if (!read_flags(&bake, arguments) || !flag_integer(arguments, FLAG_JOBS, 1, MOST_BAKE_THREADS, &threads))
        return EXIT_USAGE;
    Arguments flags_alone = *arguments;
    flags_alone.operands = (NameList){0};
    Offline offline;
    BakeSources sources = {0};
    int status = offline_open(&offline, &flags_alone);
    NameList avatars = status == 0 ? avatar_names(offline.settings) : (NameList){0};
    if (status == 0)
        status = find_sources(&sources, bake.out, offline.settings, &avatars, arguments);
    if (status == 0 && !bake_outputs_are_allowed(&bake, &sources, &avatars, &offline, arguments))
        status = EXIT_USAGE;
    if (status == 0)
        status = bake_all(&bake, &sources, &offline, threads, arguments->flags[FLAG_FORCE] != NULL);
    free(avatars.items);
    bake_sources_free(&sources);
    offline_close(&offline);
    return status;
}
