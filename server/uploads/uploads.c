#include "server/uploads/uploads.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *name;
    AvatarFile *avatar;
    Text sound;
    size_t bytes; /* that it counts for */
    uint64_t last_use;
    double cost; /* while room is being made */
    LIST(UploadUser) users;
} File;

struct Uploads {
    pthread_mutex_t lock;
    LIST(File) files;
    size_t bytes, least_bytes, most_files;
    uint64_t uses;
};

Uploads *uploads_create(size_t least_bytes, size_t most_files)
{
    Uploads *uploads = memory_zeroed(1, sizeof *uploads);
    *uploads = (Uploads){.least_bytes = least_bytes, .most_files = most_files};
    pthread_mutex_init(&uploads->lock, NULL);
    return uploads;
}

static void drop_last(Uploads *uploads)
{
    File *file = &uploads->files.items[--uploads->files.count];
    uploads->bytes -= file->bytes;
    avatar_file_release(file->avatar);
    text_free(&file->sound);
    free(file->users.items);
    free(file->name);
}

void uploads_free(Uploads *uploads)
{
    while (uploads->files.count > 0)
        drop_last(uploads);
    pthread_mutex_destroy(&uploads->lock);
    free(uploads->files.items);
    free(uploads);
}

/* It becomes the most recently used. NULL if there is none. */
static File *look_up(Uploads *uploads, const char *name)
{
    for (size_t i = 0; i < uploads->files.count && name != NULL; i++) {
        if (strcmp(uploads->files.items[i].name, name) == 0) {
            uploads->files.items[i].last_use = ++uploads->uses;
            return &uploads->files.items[i];
        }
    }
    return NULL;
}

static size_t index_of_user(const File *file, UploadUser wanted)
{
    size_t index = 0;
    for (const UploadUser *user = file->users.items; index < file->users.count; index++, user++)
        if (user->scene == wanted.scene && user->character == wanted.character && user->pending == wanted.pending)
            break;
    return index;
}

static void add_user(File *file, UploadUser user)
{
    if (file != NULL && index_of_user(file, user) == file->users.count)
        LIST_ADD(file->users) = user;
}

static int compare_dearest_first(const void *left, const void *right)
{
    const File *a = left, *b = right;
    if (a->cost != b->cost)
        return a->cost > b->cost ? -1 : 1;
    return (a->last_use < b->last_use) - (a->last_use > b->last_use);
}

static void sort_by_cost(Uploads *uploads, const Eviction *eviction)
{
    for (size_t i = 0; i < uploads->files.count; i++) {
        File *file = &uploads->files.items[i];
        file->cost = 0;
        for (size_t user = 0; user < file->users.count; user++)
            file->cost = fmax(file->cost, eviction->cost(&file->users.items[user], eviction->context));
    }
    if (uploads->files.count > 1)
        qsort(uploads->files.items, uploads->files.count, sizeof(File), compare_dearest_first);
}

static bool make_room(Uploads *uploads, size_t wanted, size_t most_bytes, const Eviction *eviction)
{
    size_t kept = uploads->files.count, bytes = uploads->bytes + wanted;
    if (kept < uploads->most_files && bytes <= most_bytes)
        return true;
    sort_by_cost(uploads, eviction);
    while (kept >= uploads->most_files || bytes > most_bytes) {
        if (kept == 0 || isinf(uploads->files.items[kept - 1].cost))
            return false;
        bytes -= uploads->files.items[--kept].bytes;
    }
    for (; uploads->files.count > kept; drop_last(uploads)) {
        const File *file = &uploads->files.items[uploads->files.count - 1];
        for (size_t user = 0; user < file->users.count && eviction->evicted != NULL; user++)
            eviction->evicted(&file->users.items[user], eviction->context);
    }
    return true;
}

bool uploads_add(Uploads *uploads, const Upload *upload, size_t most_bytes, const Eviction *eviction)
{
    size_t length = upload->avatar != NULL ? upload->avatar->length : upload->sound->length;
    size_t bytes = length > uploads->least_bytes ? length : uploads->least_bytes;
    pthread_mutex_lock(&uploads->lock);
    File *file = look_up(uploads, upload->name);
    if (file == NULL && make_room(uploads, bytes, most_bytes, eviction)) {
        LIST_ADD(uploads->files) = (File){.name = memory_copy_string(upload->name),
                                          .avatar = avatar_file_retain(upload->avatar),
                                          .bytes = bytes,
                                          .last_use = ++uploads->uses};
        file = &uploads->files.items[uploads->files.count - 1];
        if (upload->avatar == NULL)
            text_append(&file->sound, text_string(upload->sound), length);
        uploads->bytes += bytes;
    }
    add_user(file, upload->user);
    pthread_mutex_unlock(&uploads->lock);
    return file != NULL;
}

AvatarFile *uploads_find_avatar(Uploads *uploads, const char *name)
{
    pthread_mutex_lock(&uploads->lock);
    const File *file = look_up(uploads, name);
    AvatarFile *avatar = file != NULL ? avatar_file_retain(file->avatar) : NULL;
    pthread_mutex_unlock(&uploads->lock);
    return avatar;
}

bool uploads_read_sound(Uploads *uploads, const char *name, Text *sound)
{
    pthread_mutex_lock(&uploads->lock);
    const File *file = look_up(uploads, name);
    if (file != NULL)
        text_append(sound, text_string(&file->sound), file->sound.length);
    pthread_mutex_unlock(&uploads->lock);
    return file != NULL;
}

void uploads_use(Uploads *uploads, const char *name, UploadUser user)
{
    pthread_mutex_lock(&uploads->lock);
    add_user(look_up(uploads, name), user);
    pthread_mutex_unlock(&uploads->lock);
}

void uploads_use_only(Uploads *uploads, const char *name, UploadUser user)
{
    pthread_mutex_lock(&uploads->lock);
    for (size_t i = 0; i < uploads->files.count; i++) {
        File *file = &uploads->files.items[i];
        size_t index = index_of_user(file, user);
        if (index < file->users.count)
            file->users.items[index] = file->users.items[--file->users.count];
    }
    add_user(look_up(uploads, name), user);
    pthread_mutex_unlock(&uploads->lock);
}

void uploads_forget_scene(Uploads *uploads, const void *scene)
{
    pthread_mutex_lock(&uploads->lock);
    for (size_t i = 0; i < uploads->files.count; i++) {
        File *file = &uploads->files.items[i];
        for (size_t user = file->users.count; user-- > 0;)
            if (file->users.items[user].scene == scene)
                file->users.items[user] = file->users.items[--file->users.count];
    }
    pthread_mutex_unlock(&uploads->lock);
}

size_t uploads_bytes_of_scene(Uploads *uploads, const void *scene)
{
    size_t bytes = 0;
    pthread_mutex_lock(&uploads->lock);
    for (size_t i = 0; i < uploads->files.count; i++) {
        const File *file = &uploads->files.items[i];
        size_t user = 0;
        while (user < file->users.count && file->users.items[user].scene != scene)
            user++;
        bytes += user < file->users.count ? file->bytes : 0;
    }
    pthread_mutex_unlock(&uploads->lock);
    return bytes;
}
