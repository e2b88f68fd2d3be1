/* Which scene uses which upload, and whose uploads make room for a new one. */
#include "server/stage/backstage.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/random.h>

/* The order in which files go. An idle scene's costs COST_IDLE and the time at which it fell idle. */
static const double COST_UNUSED = 0, COST_OWN = 1, COST_IDLE = 2, COST_LAST_RESORT = DBL_MAX;

static double cost_to_another_scene(const Stage *stage)
{
    return stage->expired ? COST_UNUSED : COST_IDLE + stage_idle_since(stage);
}

/* ---- Sounds. A scene uses those that it sent or has played. ---- */

typedef struct {
    const Stage *stage;
    bool has_over_half; /* of the room */
} SoundSender;

static double cost_of_sound(const UploadUser *user, void *context)
{
    const SoundSender *sender = context;
    if (user->scene != sender->stage)
        return cost_to_another_scene(user->scene);
    return sender->has_over_half ? COST_OWN : COST_LAST_RESORT;
}

bool stage_keep_sound(Stage *stage, const Text *file, UploadName *name, Problem *problem)
{
    uint64_t bits[2];
    if (getrandom(bits, sizeof bits, 0) != sizeof bits)
        return problem_set(problem, 0, "the system gave no random name for the file");
    snprintf(name->text, sizeof name->text, UPLOAD_PREFIX "%016" PRIx64 "%016" PRIx64, bits[0], bits[1]);
    Uploads *sounds = stage->hub->sounds;
    size_t most_bytes = (size_t)stage->hub->settings->limits.upload_bytes;
    SoundSender sender = {stage, uploads_bytes_of_scene(sounds, stage) > most_bytes / 2};
    Upload upload = {.name = name->text, .sound = file, .user.scene = stage};
    return uploads_add(sounds, &upload, most_bytes, &(Eviction){.cost = cost_of_sound, .context = &sender}) ||
           problem_set(problem, 0, "the sounds that other scenes are using leave no room (server.limits.uploadBytes)");
}

void stage_note_sounds(Stage *stage, const Job *job)
{
    const char *names[] = {job->audio, job->timings_json};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i] != NULL && strncmp(names[i], UPLOAD_PREFIX, strlen(UPLOAD_PREFIX)) == 0)
            uploads_use(stage->hub->sounds, names[i], (UploadUser){.scene = stage});
}

/* ---- Avatars. A character uses the one that it wears, or is about to. ---- */

static UploadUser wearer(Stage *stage, const char *character, const Order *pending)
{
    return (UploadUser){stage, random_derive(0, character[0] != '\0' ? character : DEFAULT_NAME), pending};
}

static double cost_of_avatar(const UploadUser *user, void *context)
{
    const UploadUser *sender = context;
    if (user->scene == sender->scene)
        return user->character == sender->character ? COST_OWN : INFINITY;
    return stage_is_default(user->scene) ? INFINITY : cost_to_another_scene(user->scene);
}

/* Nobody could draw a character whose file has gone, so its scene goes too. */
static void mark_scene(const UploadUser *user, void *context)
{
    const UploadUser *sender = context;
    if (user->scene != sender->scene)
        ((Stage *)user->scene)->lost_an_avatar = true;
}

static bool keep_avatar(Order *order)
{
    Hub *hub = order->stage->hub;
    Upload upload = {.name = order->avatar->id,
                     .avatar = order->avatar,
                     .user = wearer(order->stage, order->subscription.character, order)};
    bool kept = uploads_add(hub->avatars, &upload, (size_t)hub->settings->limits.avatar_bytes,
                            &(Eviction){cost_of_avatar, mark_scene, &upload.user});
    for (size_t i = hub->stages.count; i-- > 0;)
        if (hub->stages.items[i]->lost_an_avatar)
            hub_expire_stage(hub, i);
    return kept;
}

void hub_take_avatars(Hub *hub)
{
    for (Order *order; (order = queue_poll(&hub->studied)) != NULL;) {
        Problem problem = {0};
        if (hub->closing || keep_avatar(order)) {
            order_send(order);
        } else {
            problem_set(&problem, 0, "the avatars that are being worn leave no room (server.limits.avatarBytes)");
            order_refuse_for_now(order, &problem);
        }
    }
}

AvatarFile *hub_find_avatar(Hub *hub, const char *id)
{
    AvatarFile *configured = avatars_find(hub->settings->avatars, id);
    return configured != NULL ? configured : uploads_find_avatar(hub->avatars, id);
}

void stage_note_avatar(Stage *stage, const char *character)
{
    const CharacterView *view = scene_character_named(stage->scene, character[0] != '\0' ? character : DEFAULT_NAME);
    uploads_use_only(stage->hub->avatars, view != NULL ? view->avatar_id : NULL, wearer(stage, character, NULL));
}

void order_release_avatar(Order *order)
{
    if (order->avatar != NULL)
        uploads_use_only(order->stage->hub->avatars, NULL, wearer(order->stage, order->subscription.character, order));
    avatar_file_release(order->avatar);
}
