/* One avatar's file, from the disk or from a client. */
#include "server/avatars/avatars.h"

#include "server/draco/draco.h"
#include "server/system/system.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_MAP_BYTES = 1 << 20 };

AvatarFile *avatar_file_retain(AvatarFile *file)
{
    if (file != NULL)
        file->references++;
    return file;
}

void avatar_file_release(AvatarFile *file)
{
    if (file == NULL || --file->references > 0)
        return;
    cJSON_Delete(file->description);
    text_free(&file->storage);
    free(file);
}

/* Takes `storage`, of which the avatar is all from `start` on. */
static AvatarFile *create(Text *storage, size_t start)
{
    AvatarFile *file = memory_zeroed(1, sizeof *file);
    file->references = 1;
    file->storage = *storage;
    file->bytes = text_string(storage) + start;
    file->length = storage->length - start;
    *storage = (Text){0};

    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256((const unsigned char *)file->bytes, file->length, digest);
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(file->id + 2 * i, 3, "%02x", digest[i]);
    return file;
}

static AvatarFile *analyse(Text *storage, size_t start, const char *name, const JsonAt *map)
{
    AvatarFile *file = create(storage, start);
    file->description =
        avatar_describe(&(AvatarSource){{file->bytes, file->length}, file->id, name, map, draco_decode});
    if (file->description != NULL)
        return file;
    avatar_file_release(file);
    return NULL;
}

/* A pipe with no writer would hang the server's start. */
static bool read_bytes(const char *path, Text *bytes, Problem *problem)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (descriptor < 0)
        return problem_set(problem, 0, "cannot open it: %s", strerror(errno));
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        problem_set(problem, 0, "it is not a regular file");
    else if (status.st_size > AVATAR_MOST_FILE_BYTES)
        problem_set(problem, 0, "the file is past the limit of %d MiB", AVATAR_MOST_FILE_BYTES >> 20);
    else
        file_read_open(descriptor, AVATAR_MOST_FILE_BYTES, bytes, problem);
    close(descriptor);
    return !problem->found;
}

static AvatarFile *read_avatar(const char *path, const JsonAt *map)
{
    Text bytes = {0};
    AvatarFile *file = read_bytes(path, &bytes, map->problem) ? analyse(&bytes, 0, path_file_name(path), map) : NULL;
    text_free(&bytes);
    return file;
}

AvatarFile *avatar_file_of_map(const JsonAt *map, const char *beside)
{
    const char *name = "";
    if (!avatar_map_check(map) || !json_require(map, "file") || !json_string(map, "file", &name))
        return NULL;
    Problem problem = {0};
    JsonAt alone = json_root(map->value, &problem);
    char *path = path_beside(beside, name);
    AvatarFile *file = read_avatar(path, &alone);
    if (file == NULL)
        json_fail(map, "%.128s: %s", name, problem.message);
    free(path);
    return file;
}

AvatarFile *avatar_file_of_model(const char *path, Problem *problem)
{
    Text bytes = {0};
    if (read_bytes(path, &bytes, problem) && strncmp(text_string(&bytes), "glTF", 4) != 0)
        problem_set(problem, 0, "it is not a GLB file; export it as binary glTF");
    AvatarFile *file = problem->found ? NULL : create(&bytes, 0);
    text_free(&bytes);
    return file;
}

AvatarFile *avatar_file_read(const char *path, Problem *problem)
{
    bool is_map = path_has_extension(path, ".json");
    cJSON *map = is_map ? file_read_json(path, MOST_MAP_BYTES, problem) : NULL;
    JsonAt root = json_root(map, problem);
    AvatarFile *file = is_map ? avatar_file_of_map(&root, path) : read_avatar(path, &root);
    cJSON_Delete(map);
    return file;
}

bool path_is_avatar(const char *path)
{
    if (!path_has_extension(path, ".json"))
        return path_has_extension(path, ".vrm") || path_has_extension(path, ".glb") ||
               path_has_extension(path, ".gltf");
    cJSON *map = file_read_json(path, MOST_MAP_BYTES, &(Problem){0});
    bool is_map = cJSON_IsObject(map) && (cJSON_HasObjectItem(map, "file") || cJSON_HasObjectItem(map, "bones") ||
                                          cJSON_HasObjectItem(map, "shapes"));
    cJSON_Delete(map);
    return is_map;
}

/* Where a GLB starts after a map: JSON cannot hold the NULs of its header. 0 if the body opens with no map. */
static size_t end_of_map(const Text *body)
{
    static const char HEADER[] = {'g', 'l', 'T', 'F', 2, 0, 0, 0};
    const char *bytes = text_string(body);
    size_t searched = body->length < MOST_MAP_BYTES ? body->length : MOST_MAP_BYTES;
    const char *header = bytes[strspn(bytes, " \t\r\n")] == '{' ? memmem(bytes, searched, HEADER, sizeof HEADER) : NULL;
    return header != NULL ? (size_t)(header - bytes) : 0;
}

/* A map's "file" is only the name to show: no path that a client gives is ever opened. */
AvatarFile *avatar_file_of_upload(Text *body, Problem *problem)
{
    size_t start = end_of_map(body);
    cJSON *map = start > 0 ? json_parse(body->bytes, start, problem) : NULL;
    JsonAt root = json_root(map, problem);
    const char *name = "upload";
    AvatarFile *file = json_string(&root, "file", &name) ? analyse(body, start, path_file_name(name), &root) : NULL;
    cJSON_Delete(map);
    return file;
}
