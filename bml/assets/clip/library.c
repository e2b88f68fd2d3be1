/* The config's "clips" and "clipFiles". */
#include "bml/assets/clip/clip.h"

#include "bml/base/setting.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TOTAL_SECONDS = 2 * 3600, MARKS = CLIP_POINTS - 2, STROKE = 2 };

typedef struct {
    char *name;
    const Clip *clip;
} Entry;

struct ClipLibrary {
    LIST(Entry) entries;
    double seconds;
    LIST(const char *) warnings;
    Arena arena;
};

/* The files of one clip. */
typedef struct {
    const JsonAt *all;
    const char *file;
    Arena arena;
} Files;

const char *clip_buffer_key(Arena *arena, const char *file, const char *path)
{
    const char *slash = strrchr(file, '/');
    return arena_printf(arena, "%.*s%s", slash != NULL ? (int)(slash + 1 - file) : 0, file, path);
}

static bool find_file(Files *files, const char *key, ClipBytes *bytes, Problem *problem)
{
    const char *text = cJSON_GetStringValue(json_child(files->all, key).value);
    if (text == NULL)
        return problem_set(problem, 0, "\"clipFiles\" lacks \"%.128s\"", key);
    return clip_base64_decode(&files->arena, text, bytes) ||
           problem_set(problem, 0, "\"%.128s\" in \"clipFiles\" is not base64", key);
}

static bool find_buffer(void *context, const char *path, ClipBytes *bytes, Problem *problem)
{
    Files *files = context;
    return find_file(files, clip_buffer_key(&files->arena, files->file, path), bytes, problem);
}

/* Only the stroke is needed. */
static bool read_phases(const JsonAt *clip, float marks[MARKS])
{
    JsonAt phases = json_child(clip, "phases");
    if (phases.value == NULL)
        return false;
    SETTING_READ(&phases, phases.setting->keys[STROKE], marks[STROKE]);
    marks[STROKE - 1] = marks[STROKE + 1] = marks[STROKE];
    marks[0] = marks[MARKS - 1] = NAN;
    for (int step = 1; step <= STROKE; step++) {
        SETTING_READ(&phases, phases.setting->keys[STROKE - step], marks[STROKE - step]);
        SETTING_READ(&phases, phases.setting->keys[STROKE + step], marks[STROKE + step]);
    }
    for (int mark = 1; mark < MARKS; mark++)
        if (marks[mark] < marks[mark - 1])
            json_fail(&phases, "they must come in the order ready, strokeStart, stroke, strokeEnd, relax");
    return true;
}

static int read_joint(const JsonAt *at, const char *name)
{
    Suggestion suggestion = {.wanted = name};
    for (int joint = 0; joint < JOINT_COUNT; joint++) {
        if (strcmp(joint_name(joint), name) == 0)
            return joint;
        suggestion_offer(&suggestion, joint_name(joint));
    }
    json_fail_unknown(at, "joint", &suggestion);
    return JOINT_HIPS;
}

/* A name for a part of the body, or joints, each with all that hangs from it. */
static ClipJoints read_mask(const JsonAt *clip)
{
    static const ClipJoints PARTS[] = {CLIP_WHOLE_BODY, CLIP_UPPER_BODY, CLIP_LOWER_BODY};
    JsonAt mask = json_child(clip, "mask");
    if (!cJSON_IsArray(mask.value))
        return PARTS[(int)setting_number(&mask, NULL, 0)];
    ClipJoints joints = 0;
    JSON_EACH (item, &mask)
        joints |= CLIP_JOINT(read_joint(&item, item.value->valuestring));
    for (int joint = JOINT_HIPS + 1; joint < JOINT_COUNT; joint++)
        joints |= joints & CLIP_JOINT(joint_parent(joint)) ? CLIP_JOINT(joint) : 0;
    return joints;
}

static bool read_options(const JsonAt *clip, ClipImport *import, float marks[MARKS])
{
    JsonAt bones = json_child(clip, "bones");
    json_string(clip, "clip", &import->animation);
    SETTING_READ(clip, "from", import->from);
    json_double(clip, "to", import->from + 0.01, json_child(clip, "to").setting->high, &import->to);
    SETTING_READ(clip, "loop", import->loops);
    SETTING_READ(clip, "exact", import->exact);
    import->marks = read_phases(clip, marks) ? marks : NULL;
    import->left_out = CLIP_WHOLE_BODY & ~read_mask(clip);
    JSON_EACH (bone, &bones)
        json_string(&bone, NULL, &import->bones[read_joint(&bone, bone.key)]);
    return !clip->problem->found;
}

static const Clip *read_clip(const JsonAt *at, const JsonAt *all_files)
{
    Files files = {.all = all_files, .file = setting_text(at, "file", "")};
    ClipImport import = {.find_buffer = find_buffer, .context = &files};
    float marks[MARKS] = {0};
    if (!read_options(at, &import, marks))
        return NULL;
    Problem problem = {0};
    ClipBytes bytes = {0};
    const Clip *clip = find_file(&files, files.file, &bytes, &problem) ? clip_import(bytes, &import, &problem) : NULL;
    if (problem.line > 0)
        json_fail(at, "%.128s:%d: %s", files.file, problem.line, problem.message);
    else if (clip == NULL)
        json_fail(at, "%.128s: %s", files.file, problem.message);
    arena_free(&files.arena);
    return clip;
}

static void add_clip(ClipLibrary *library, const JsonAt *at, const JsonAt *files)
{
    Problem is_new = {0};
    if (clip_library_find(library, at->key, &is_new) != NULL)
        json_fail(at, "another clip has this name, but for case or separators");
    const Clip *clip = read_clip(at, files);
    if (clip == NULL)
        return;
    LIST_ADD(library->entries) = (Entry){memory_copy_string(at->key), clip};
    if (clip_warning(clip) != NULL)
        LIST_ADD(library->warnings) =
            arena_printf(&library->arena, "clips.%s: %.128s: %s", at->key,
                         cJSON_GetStringValue(json_child(at, "file").value), clip_warning(clip));
    library->seconds += clip_seconds(clip);
    if (library->seconds > MOST_TOTAL_SECONDS)
        json_fail(at, "the clips together are past the limit of %d seconds", MOST_TOTAL_SECONDS);
}

ClipLibrary *clip_library_read(const JsonAt *root)
{
    ClipLibrary *library = memory_zeroed(1, sizeof *library);
    JsonAt clips = json_child(root, "clips"), files = json_child(root, "clipFiles");
    JSON_EACH (clip, &clips)
        add_clip(library, &clip, &files);
    if (!root->problem->found)
        return library;
    clip_library_free(library);
    return NULL;
}

void clip_library_free(ClipLibrary *library)
{
    if (library == NULL)
        return;
    for (size_t i = 0; i < library->entries.count; i++) {
        free(library->entries.items[i].name);
        clip_release(library->entries.items[i].clip);
    }
    free(library->entries.items);
    free(library->warnings.items);
    arena_free(&library->arena);
    free(library);
}

const Clip *clip_library_find(const ClipLibrary *library, const char *name, Problem *problem)
{
    for (size_t i = 0; i < library->entries.count; i++)
        if (name_matches(library->entries.items[i].name, name))
            return library->entries.items[i].clip;
    Suggestion suggestion = {.wanted = name};
    for (size_t i = 0; i < library->entries.count; i++)
        suggestion_offer(&suggestion, library->entries.items[i].name);
    problem_unknown(problem, 0, "clip", &suggestion);
    return NULL;
}

const char *clip_library_warning(const ClipLibrary *library, size_t index)
{
    return index < library->warnings.count ? library->warnings.items[index] : NULL;
}
