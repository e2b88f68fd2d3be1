#include "server/export/baked_clip.h"

#include "server/export/avatar_clip.h"
#include "server/system/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void baked_clip_message(BakedClip *clip, const Message *message)
{
    cues_follow(&clip->cues, message);
    mixer_follow(&clip->mixer, "", 0, message);
}

static bool wears_avatar(const BakedClip *clip, const char *id)
{
    AvatarFile *avatar = id != NULL ? avatars_find(clip->avatars, id) : NULL;
    bool found = avatar != NULL;
    avatar_file_release(avatar);
    return found;
}

static bool add_motion(BakedClip *clip, const CharacterView *view)
{
    const char *character = view->name;
    for (size_t i = 0; i < clip->motions.count; i++)
        if (strcmp(clip->motions.items[i].character, character) == 0)
            return true;
    if (clip->motions.count == BAKED_MOST_CHARACTERS)
        return problem_set(&clip->problem, 0, "it has more characters than the limit of %d", BAKED_MOST_CHARACTERS);
    MotionTrack motion = {.fps = clip->fps, .face = wears_avatar(clip, view->avatar_id) ? FACE_SET_ARKIT : clip->face};
    motion.character = arena_string(&motion.arena, character);
    LIST_ADD(clip->motions) = motion;
    return true;
}

bool baked_clip_frames(BakedClip *clip, const Scene *scene)
{
    for (size_t i = 0; i < scene_character_count(scene); i++)
        if (!add_motion(clip, scene_character(scene, i)))
            return false;
    for (size_t i = 0; i < clip->motions.count; i++) {
        MotionTrack *motion = &clip->motions.items[i];
        if (!motion_track_follow(motion, scene, INFINITY) ||
            motion->frames.count * clip->motions.count > MOTION_TRACK_MOST_FRAMES)
            return problem_set(&clip->problem, 0, "it has more frames than the limit of %d", MOTION_TRACK_MOST_FRAMES);
    }
    return true;
}

typedef struct {
    Arena arena;
    LIST(const char *) paths; /* of the files begun */
    Problem *problem;
} Saving;

static FILE *begin_file(Saving *saving, const char *path)
{
    FILE *file = fopen(path, "we");
    if (file == NULL)
        problem_set(saving->problem, 0, "cannot write %s: %s", path, strerror(errno));
    else
        LIST_ADD(saving->paths) = path;
    return file;
}

static bool end_file(Saving *saving, FILE *file, const char *path)
{
    return file_close_written(file) || problem_set(saving->problem, 0, "cannot write %s: %s", path, strerror(errno));
}

static const char *motion_path(Arena *arena, const BakedClip *clip, const char *stem, const MotionTrack *motion)
{
    Text character = {0};
    if (clip->motions.count > 1) {
        text_put(&character, "@");
        url_put_escaped(&character, motion->character);
    }
    const char *path = arena_printf(arena, "%s%s%s", stem, text_string(&character), clip->format->extension);
    text_free(&character);
    return path;
}

static bool save_sound(Saving *saving, BakedClip *clip, const char *path, double seconds)
{
    Problem unsaved = {0};
    LIST_ADD(saving->paths) = path;
    return wav_save_mix(path, &clip->mixer, seconds, &unsaved) ||
           problem_set(saving->problem, 0, "cannot write %s: %s", path, unsaved.message);
}

/* The JSON file comes last, since it names the others. */
static bool save_files(Saving *saving, BakedClip *clip, const char *stem, double seconds)
{
    const char *motion_files[BAKED_MOST_CHARACTERS], *avatar_ids[BAKED_MOST_CHARACTERS];
    for (size_t i = 0; i < clip->motions.count; i++) {
        MotionTrack *motion = &clip->motions.items[i];
        const char *path = motion_path(&saving->arena, clip, stem, motion);
        FILE *file = begin_file(saving, path);
        if (file == NULL)
            return false;
        motion->title = path_file_name(stem);
        avatar_ids[i] = wears_avatar(clip, motion->avatar_id) ? motion->avatar_id : NULL;
        if (avatar_ids[i] != NULL)
            avatar_clip_write(motion, avatars_find(clip->avatars, avatar_ids[i]), file, saving->problem);
        else
            clip->format->write(motion, file);
        if (!end_file(saving, file, path) || saving->problem->found)
            return false;
        motion_files[i] = path_file_name(path);
    }
    const char *sound = clip->cues.has_speech ? arena_printf(&saving->arena, "%s.wav", stem) : NULL;
    if (sound != NULL && !save_sound(saving, clip, sound, seconds))
        return false;
    const char *path = arena_printf(&saving->arena, "%s.json", stem);
    FILE *file = begin_file(saving, path);
    if (file == NULL)
        return false;
    cues_finish(&clip->cues, seconds);
    clip_sheet_write(&(ClipSheet){sound != NULL ? path_file_name(sound) : NULL, seconds, clip->is_loop, &clip->cues,
                                  clip->motions.items, motion_files, avatar_ids, clip->motions.count,
                                  clip->fingerprint},
                     file);
    return end_file(saving, file, path);
}

bool baked_clip_save(BakedClip *clip, const char *stem, double seconds, Problem *problem)
{
    if (clip->problem.found)
        return problem_set(problem, 0, "%s", clip->problem.message);
    if (clip->motions.count == 0)
        return problem_set(problem, 0, "it has no character");
    Saving saving = {.problem = problem};
    bool saved = save_files(&saving, clip, stem, seconds);
    for (size_t i = 0; !saved && i < saving.paths.count; i++)
        unlink(saving.paths.items[i]);
    free(saving.paths.items);
    arena_free(&saving.arena);
    return saved;
}

void baked_clip_free(BakedClip *clip)
{
    for (size_t i = 0; i < clip->motions.count; i++)
        motion_track_free(&clip->motions.items[i]);
    free(clip->motions.items);
    cues_free(&clip->cues);
    mixer_free(&clip->mixer);
}
