/* A file is known by its device and inode, which are the same under every name and link. */
#include "server/system/read_files.h"

#include "server/system/system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

typedef struct {
    dev_t device;
    ino_t inode;
    char *path;
} ReadFile;

static struct {
    pthread_mutex_t lock;
    bool tracking;
    void *tree;
} read_files = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int compare_files(const void *first, const void *second)
{
    const ReadFile *a = first, *b = second;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

static void free_file(void *file)
{
    free(((ReadFile *)file)->path);
    free(file);
}

void read_files_track(bool tracking)
{
    pthread_mutex_lock(&read_files.lock);
    tdestroy(read_files.tree, free_file);
    read_files.tree = NULL;
    read_files.tracking = tracking;
    pthread_mutex_unlock(&read_files.lock);
}

/* These two need the lock. */
static const ReadFile *find(const struct stat *status)
{
    const ReadFile *const *found =
        tfind(&(ReadFile){status->st_dev, status->st_ino, NULL}, &read_files.tree, compare_files);
    return found != NULL ? *found : NULL;
}

/* A terminal, a pipe or /dev/null has nothing to lose. */
static void add(const struct stat *status, const char *path)
{
    if (!S_ISREG(status->st_mode) || find(status) != NULL)
        return;
    char *real = realpath(path, NULL);
    ReadFile *file = memory_zeroed(1, sizeof *file);
    *file = (ReadFile){status->st_dev, status->st_ino, real != NULL ? real : memory_copy_string(path)};
    if (tsearch(file, &read_files.tree, compare_files) == NULL)
        abort();
}

void read_files_add(const char *folder, const char *name)
{
    Text path = {0};
    bool joins = folder != NULL && name[0] != '/';
    text_printf(&path, "%s%s%s", joins ? folder : "", joins ? "/" : "", name);
    struct stat status;
    pthread_mutex_lock(&read_files.lock);
    if (read_files.tracking && stat(path.bytes, &status) == 0)
        add(&status, path.bytes);
    pthread_mutex_unlock(&read_files.lock);
    text_free(&path);
}

bool file_read_open(int descriptor, size_t most_bytes, Text *out, Problem *problem)
{
    char name[16], piece[1 << 16];
    snprintf(name, sizeof name, "%d", descriptor);
    read_files_add("/proc/self/fd", name);
    for (size_t total = 0; total <= most_bytes;) {
        ssize_t length = read(descriptor, piece, sizeof piece);
        if (length < 0 && errno == EINTR)
            continue;
        if (length < 0)
            return problem_set(problem, 0, "cannot read it: %s", strerror(errno));
        text_append(out, piece, (size_t)length);
        if (length == 0)
            return true;
        total += (size_t)length;
    }
    return problem_set(problem, 0, "it is larger than the limit of %zu bytes", most_bytes);
}

bool file_read(const char *path, size_t most_bytes, Text *out, Problem *problem)
{
    if (strcmp(path, "-") == 0)
        return file_read_open(STDIN_FILENO, most_bytes, out, problem);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return problem_set(problem, 0, "cannot open it: %s", strerror(errno));
    bool done = file_read_open(descriptor, most_bytes, out, problem);
    close(descriptor);
    return done;
}

cJSON *file_read_json(const char *path, size_t most_bytes, Problem *problem)
{
    Text file = {0};
    cJSON *value = file_read(path, most_bytes, &file, problem) ? json_parse(file.bytes, file.length, problem) : NULL;
    text_free(&file);
    return value;
}

bool output_is_allowed(const char *path)
{
    struct stat status;
    pthread_mutex_lock(&read_files.lock);
    const ReadFile *read = stat(path, &status) == 0 ? find(&status) : NULL;
    if (read != NULL)
        complain("nothing is written: %s would overwrite %s, which this run reads", path, read->path);
    pthread_mutex_unlock(&read_files.lock);
    return read == NULL;
}

/* Where a file that does not exist yet would be made, at the end of any links. Free it. */
static char *place_of_new(const char *path)
{
    char *place = memory_copy_string(path), target[PATH_MAX];
    ssize_t length;
    for (int links = 0; links < MOST_LINKS && (length = readlink(place, target, sizeof target - 1)) > 0; links++) {
        target[length] = '\0';
        char *next = path_beside(place, target);
        free(place);
        place = next;
    }
    char *beside = path_beside(place, "."), *folder = realpath(beside, NULL);
    Text real = {0};
    text_printf(&real, "%s/%s", folder != NULL ? folder : beside, path_file_name(place));
    free(folder);
    free(beside);
    free(place);
    return real.bytes;
}

static bool are_one_file(const char *first, const char *second)
{
    struct stat a, b;
    if (stat(first, &a) == 0 && stat(second, &b) == 0)
        return S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
    char *first_place = place_of_new(first), *second_place = place_of_new(second);
    bool same = strcmp(first_place, second_place) == 0;
    free(first_place);
    free(second_place);
    return same;
}

bool outputs_are_allowed(const char *first, const char *second)
{
    if ((first != NULL && !output_is_allowed(first)) || (second != NULL && !output_is_allowed(second)))
        return false;
    return first == NULL || second == NULL || !are_one_file(first, second) ||
           complain("nothing is written: the outputs %s and %s are one file", first, second);
}
