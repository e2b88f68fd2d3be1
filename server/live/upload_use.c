/* Which scene uses which upload, and whose uploads make room for a new one. */
#include "server/live/internal.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* The order in which files go. An idle scene's costs COST_IDLE and the time at which it fell idle. */
static const double COST_UNUSED = 0, COST_OWN = 1, COST_IDLE = 2, COST_LAST_RESORT = DBL_MAX;

static double cost_to_another_scene(const LiveScene *live)
{
    return live->expired ? COST_UNUSED : COST_IDLE + live_scene_idle_since(live);
}

/* ---- Sounds. A scene uses those that it sent or has played. ---- */

typedef struct {
    const LiveScene *live;
    bool has_over_half; /* of the room */
} SoundSender;

static double cost_of_sound(const UploadUser *user, void *context)
{
    const SoundSender *sender = context;
    if (user->scene != sender->live)
        return cost_to_another_scene(user->scene);
    return sender->has_over_half ? COST_OWN : COST_LAST_RESORT;
}

bool live_scene_keep_sound(LiveScene *live, const Text *file, UploadName *name, Problem *problem)
{
    snprintf(name->text, sizeof name->text, UPLOAD_PREFIX "%016" PRIx64 "%016" PRIx64, random_bits(), random_bits());
    Uploads *sounds = live->runtime->sounds;
    size_t most_bytes = (size_t)live->runtime->settings->limits.upload_bytes;
    SoundSender sender = {live, uploads_bytes_of_scene(sounds, live) > most_bytes / 2};
    Upload upload = {.name = name->text, .sound = file, .user.scene = live};
    return uploads_add(sounds, &upload, most_bytes, &(Eviction){.cost = cost_of_sound, .context = &sender}) ||
           problem_set(problem, 0, "the sounds that other scenes are using leave no room (server.limits.uploadBytes)");
}

void live_scene_note_sounds(LiveScene *live, const Job *job)
{
    const char *names[] = {job->audio, job->timings_json};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i] != NULL && string_starts_with(names[i], UPLOAD_PREFIX))
            uploads_use(live->runtime->sounds, names[i], (UploadUser){.scene = live});
}

/* ---- Avatars. A character uses the one that it wears, or is about to. ---- */

static UploadUser wearer(LiveScene *live, const char *character, const Task *pending)
{
    return (UploadUser){live, random_derive(0, character[0] != '\0' ? character : DEFAULT_NAME), pending};
}

static double cost_of_avatar(const UploadUser *user, void *context)
{
    const UploadUser *sender = context;
    if (user->scene == sender->scene)
        return user->character == sender->character ? COST_OWN : INFINITY;
    return live_scene_is_default(user->scene) ? INFINITY : cost_to_another_scene(user->scene);
}

/* Nobody could draw a character whose file has gone, so its scene goes too. */
static void mark_scene(const UploadUser *user, void *context)
{
    const UploadUser *sender = context;
    if (user->scene != sender->scene)
        ((LiveScene *)user->scene)->lost_an_avatar = true;
}

bool task_keep_avatar(Task *task)
{
    Runtime *runtime = task->live->runtime;
    Upload upload = {.name = task->avatar->id,
                     .avatar = task->avatar,
                     .user = wearer(task->live, task->subscription.character, task)};
    return uploads_add(runtime->avatars, &upload, (size_t)runtime->settings->limits.avatar_bytes,
                       &(Eviction){cost_of_avatar, mark_scene, &upload.user});
}

AvatarFile *runtime_find_avatar(Runtime *runtime, const char *id)
{
    AvatarFile *configured = avatars_find(runtime->settings->avatars, id);
    return configured != NULL ? configured : uploads_find_avatar(runtime->avatars, id);
}

void live_scene_note_avatar(LiveScene *live, const char *character)
{
    const CharacterView *view = scene_character_named(live->scene, character[0] != '\0' ? character : DEFAULT_NAME);
    uploads_use_only(live->runtime->avatars, view != NULL ? view->avatar_id : NULL, wearer(live, character, NULL));
}

void task_release_avatar(Task *task)
{
    if (task->avatar != NULL)
        uploads_use_only(task->live->runtime->avatars, NULL, wearer(task->live, task->subscription.character, task));
    avatar_file_release(task->avatar);
}
