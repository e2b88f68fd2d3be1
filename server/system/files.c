#include "server/system/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_close_written(FILE *file)
{
    bool failed = ferror(file) != 0;
    return fclose(file) == 0 && !failed;
}

bool make_folders_above(const char *path, Problem *problem)
{
    char *folder = memory_copy_string(path);
    for (char *slash = strchr(folder + 1, '/'); slash != NULL && !problem->found; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            problem_set(problem, 0, "cannot make the folder %s: %s", folder, strerror(errno));
        *slash = '/';
    }
    free(folder);
    return !problem->found;
}

bool path_is_inside(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || length == 1);
}

int file_open_inside(const char *folder, const char *name)
{
    Text joined = {0};
    text_printf(&joined, "%s/%s", folder, name);
    bool climbs = name[0] == '/' || strstr(joined.bytes + strlen(folder), "/../") != NULL;
    char *root = realpath(folder, NULL), *path = climbs ? NULL : realpath(joined.bytes, NULL);
    bool inside = root != NULL && path != NULL && path_is_inside(path, root);
    int descriptor = inside ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) : -1;
    free(root);
    free(path);
    text_free(&joined);
    struct stat status;
    if (descriptor >= 0 && (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

const char *path_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

char *path_stem(Arena *arena, const char *path)
{
    const char *name = path_file_name(path), *dot = strrchr(name, '.');
    return arena_substring(arena, path, dot != NULL && dot > name ? (size_t)(dot - path) : strlen(path));
}

char *path_beside(const char *file, const char *name)
{
    Text path = {0};
    text_printf(&path, "%.*s%s", name[0] != '/' ? (int)(path_file_name(file) - file) : 0, file, name);
    return path.bytes;
}

/* Not by realpath, which fails once an upgrade has replaced the program. */
char *path_beside_program(const char *name)
{
    char program[PATH_MAX] = {0};
    return path_beside(readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? program : "/", name);
}

bool path_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL && strcasecmp(dot, extension) == 0;
}
