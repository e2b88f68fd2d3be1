#include "server/offline/bake_gather.h"

#include "server/export/avatar_pack.h"
#include "server/export/cues.h"
#include "server/system/read_files.h"
#include "server/system/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ID_DIGITS_IN_NAME = 8 };

typedef struct {
    AvatarFile *avatar;
    LIST(PackedClip) clips;
    const char *name; /* of its file, without the extension */
} Group;

typedef struct {
    const BakeOptions *options;
    const Settings *settings;
    const BakeSource *sources;
    size_t count;
    Arena arena;
    LIST(Group) groups;
} Gathering;

/* NULL if the settings have no such avatar. */
static Group *group_of(Gathering *gathering, const char *id)
{
    for (size_t i = 0; i < gathering->groups.count; i++)
        if (strcmp(gathering->groups.items[i].avatar->id, id) == 0)
            return &gathering->groups.items[i];
    AvatarFile *avatar = avatars_find(gathering->settings->avatars, id);
    if (avatar == NULL)
        return NULL;
    LIST_ADD(gathering->groups) = (Group){.avatar = avatar};
    return &gathering->groups.items[gathering->groups.count - 1];
}

static void add_character(Gathering *gathering, const BakeSource *source, const JsonAt *character)
{
    const char *id = NULL, *motion = "";
    json_string(character, "avatar", &id);
    Group *group = json_string(character, "motion", &motion) && id != NULL ? group_of(gathering, id) : NULL;
    if (group == NULL)
        return;
    motion = path_file_name(motion);
    Arena *arena = &gathering->arena;
    int folder = (int)(path_file_name(source->name) - source->name);
    const char *file = arena_printf(arena, "%.*s%s", folder, source->name, motion);
    LIST_ADD(group->clips) =
        (PackedClip){arena_printf(arena, "%s/%s", gathering->options->out, file), path_stem(arena, file)};
}

static bool read_sheet(Gathering *gathering, const BakeSource *source)
{
    Text path = {0};
    Problem problem = {0};
    text_printf(&path, "%s/%s.json", gathering->options->out, source->name);
    cJSON *sheet = clip_sheet_read(path.bytes, &problem);
    JsonAt root = json_root(sheet, &problem), characters = json_child(&root, "characters");
    JSON_EACH (character, &characters)
        add_character(gathering, source, &character);
    if (problem.found)
        print_problem(stderr, path.bytes, &problem);
    cJSON_Delete(sheet);
    text_free(&path);
    return !problem.found;
}

/* Without regard to case, as the disks of many a game's makers are. */
static bool name_is_taken(const Gathering *gathering, const char *name)
{
    for (size_t i = 0; i < gathering->count; i++)
        if (strcasecmp(gathering->sources[i].name, name) == 0)
            return true;
    for (size_t i = 0; i < gathering->groups.count; i++)
        if (gathering->groups.items[i].name != NULL && strcasecmp(gathering->groups.items[i].name, name) == 0)
            return true;
    return false;
}

static const char *choose_name(Gathering *gathering, const AvatarFile *avatar)
{
    const char *file = path_file_name(cJSON_GetStringValue(json_member(avatar->description, "name")));
    const char *name = path_stem(&gathering->arena, file);
    return name_is_taken(gathering, name)
               ? arena_printf(&gathering->arena, "%s-%.*s", name, ID_DIGITS_IN_NAME, avatar->id)
               : name;
}

static bool have_same_bytes(const char *first_path, const char *second_path)
{
    FILE *first = fopen(first_path, "re"), *second = fopen(second_path, "re");
    char pieces[2][1 << 15];
    bool same = first != NULL && second != NULL;
    for (size_t size = 1; same && size > 0;) {
        size = fread(pieces[0], 1, sizeof pieces[0], first);
        same = fread(pieces[1], 1, sizeof pieces[1], second) == size && memcmp(pieces[0], pieces[1], size) == 0;
    }
    if (first != NULL)
        fclose(first);
    if (second != NULL)
        fclose(second);
    return same;
}

/* An engine that watches the folder imports whatever is touched. So the file has a hidden name until it is whole, and
 * replaces the old one only if it differs. */
static bool write_group(Gathering *gathering, Group *group)
{
    const char *out = gathering->options->out;
    group->name = choose_name(gathering, group->avatar);
    const char *path = arena_printf(&gathering->arena, "%s/%s.glb", out, group->name);
    const char *partial = arena_printf(&gathering->arena, "%s/.%s.partial", out, group->name);
    if (!output_is_allowed(path) || !output_is_allowed(partial))
        return false;
    FILE *file = fopen(partial, "we");
    if (file == NULL)
        return complain("cannot write %s: %s", path, strerror(errno));
    Problem problem = {0};
    avatar_pack_write(group->avatar, group->clips.items, group->clips.count, file, &problem);
    if (!file_close_written(file))
        problem_set(&problem, 0, "%s", strerror(errno));
    if (!problem.found && !have_same_bytes(partial, path)) {
        if (rename(partial, path) == 0)
            print_line(stdout, "%s", path);
        else
            problem_set(&problem, 0, "%s", strerror(errno));
    }
    unlink(partial);
    return !problem.found || complain("cannot write %s: %s", path, problem.message);
}

bool bake_gather(const BakeOptions *options, const Settings *settings, const BakeSource *sources, size_t count)
{
    if (bake_avatars(options, settings) == NULL)
        return true;
    Gathering gathering = {options, settings, sources, .count = count};
    bool gathered = true;
    for (size_t i = 0; i < count; i++)
        gathered &= read_sheet(&gathering, &sources[i]);
    for (size_t i = 0; i < gathering.groups.count; i++)
        gathered &= write_group(&gathering, &gathering.groups.items[i]);
    for (size_t i = 0; i < gathering.groups.count; i++) {
        avatar_file_release(gathering.groups.items[i].avatar);
        free(gathering.groups.items[i].clips.items);
    }
    free(gathering.groups.items);
    arena_free(&gathering.arena);
    return gathered;
}
