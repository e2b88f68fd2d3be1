#include "server/avatar_files.h"

#include "server/system/system.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CONFIGURED_BYTES = 1 << 30, MOST_UPLOADS = 256 };

typedef LIST(AvatarFile *) Files;

/* The least recently used comes first. */
typedef struct {
    atomic_int references;
    pthread_mutex_t lock;
    Files files;
} Uploads;

struct Avatars {
    Files configured;
    Uploads *uploads;
};

static size_t index_of(const Files *files, const char *id)
{
    size_t index = 0;
    while (index < files->count && strcmp(files->items[index]->id, id) != 0)
        index++;
    return index;
}

static AvatarFile *take_out(Files *files, size_t index)
{
    AvatarFile *file = files->items[index];
    memmove(&files->items[index], &files->items[index + 1], (--files->count - index) * sizeof *files->items);
    return file;
}

static size_t total_bytes(const Files *files)
{
    size_t total = 0;
    for (size_t i = 0; i < files->count; i++)
        total += files->items[i]->length;
    return total;
}

static void release_all(Files *files)
{
    for (size_t i = 0; i < files->count; i++)
        avatar_file_release(files->items[i]);
    free(files->items);
}

static void release_uploads(Uploads *uploads)
{
    if (--uploads->references > 0)
        return;
    release_all(&uploads->files);
    pthread_mutex_destroy(&uploads->lock);
    free(uploads);
}

/* Takes the reference. */
static void put_on(Avatars *avatars, cJSON *settings, AvatarFile *file)
{
    cJSON_DeleteItemFromObjectCaseSensitive(settings, "avatar");
    cJSON_AddItemToObject(settings, "avatar", cJSON_Duplicate(file->description, true));
    if (index_of(&avatars->configured, file->id) == avatars->configured.count)
        LIST_ADD(avatars->configured) = file;
    else
        avatar_file_release(file);
}

/* A description, or what is neither that nor a file, is left for the engine. */
static void embed(Avatars *avatars, const JsonAt *settings, const char *config_path)
{
    JsonAt at = json_child(settings, "avatar");
    AvatarFile *file = NULL;
    if (cJSON_IsObject(at.value) && json_child(&at, "id").value == NULL) {
        file = avatar_file_of_map(&at, config_path);
    } else if (cJSON_IsString(at.value) && at.value->valuestring[0] != '\0') {
        Problem problem = {0};
        char *path = path_beside(config_path, at.value->valuestring);
        file = avatar_file_read(path, &problem);
        if (file == NULL)
            json_fail(&at, "%.128s: %s", at.value->valuestring, problem.message);
        free(path);
    }
    if (file != NULL)
        put_on(avatars, (cJSON *)settings->value, file);
    if (total_bytes(&avatars->configured) > MOST_CONFIGURED_BYTES)
        json_fail(settings, "the avatars together are past the limit of %d MiB", MOST_CONFIGURED_BYTES >> 20);
}

Avatars *avatars_embed(cJSON *user, const char *config_path, AvatarFile *given, Problem *problem)
{
    Avatars *avatars = memory_zeroed(1, sizeof *avatars);
    avatars->uploads = memory_zeroed(1, sizeof *avatars->uploads);
    avatars->uploads->references = 1;
    pthread_mutex_init(&avatars->uploads->lock, NULL);
    JsonAt root = json_root(user, problem), characters = json_child(&root, "characters");
    if (given != NULL && cJSON_IsObject(user))
        put_on(avatars, user, avatar_file_retain(given));
    else
        embed(avatars, &root, config_path);
    JSON_EACH (character, &characters)
        embed(avatars, &character, config_path);
    return avatars;
}

void avatars_free(Avatars *avatars)
{
    if (avatars == NULL)
        return;
    release_all(&avatars->configured);
    release_uploads(avatars->uploads);
    free(avatars);
}

AvatarFile *avatars_find(Avatars *avatars, const char *id)
{
    if (avatars == NULL)
        return NULL;
    size_t index = index_of(&avatars->configured, id);
    if (index < avatars->configured.count)
        return avatar_file_retain(avatars->configured.items[index]);
    Uploads *uploads = avatars->uploads;
    pthread_mutex_lock(&uploads->lock);
    index = index_of(&uploads->files, id);
    AvatarFile *file = index < uploads->files.count ? take_out(&uploads->files, index) : NULL;
    if (file != NULL)
        LIST_ADD(uploads->files) = avatar_file_retain(file);
    pthread_mutex_unlock(&uploads->lock);
    return file;
}

void avatars_inherit(Avatars *avatars, const Avatars *running)
{
    if (avatars == NULL || running == NULL)
        return;
    running->uploads->references++;
    release_uploads(avatars->uploads);
    avatars->uploads = running->uploads;
}

static void keep(Uploads *uploads, AvatarFile *file, size_t most_bytes)
{
    Files *files = &uploads->files;
    pthread_mutex_lock(&uploads->lock);
    size_t same = index_of(files, file->id);
    if (same < files->count)
        avatar_file_release(take_out(files, same));
    while (files->count > 0 && (files->count == MOST_UPLOADS || total_bytes(files) + file->length > most_bytes))
        avatar_file_release(take_out(files, 0));
    LIST_ADD(*files) = file;
    pthread_mutex_unlock(&uploads->lock);
}

bool avatars_take_upload(Avatars *avatars, Text *body, size_t most_bytes, Problem *problem)
{
    AvatarFile *file = avatar_file_of_upload(body, problem);
    text_free(body);
    if (file == NULL)
        return false;
    char *description = cJSON_PrintUnformatted(file->description);
    text_put(body, "{\"type\":\"set\",\"config\":{\"avatar\":");
    text_put(body, description != NULL ? description : "");
    text_put(body, "}}");
    cJSON_free(description);
    keep(avatars->uploads, file, most_bytes);
    return true;
}
