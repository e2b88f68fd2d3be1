/* A new recording moves the old one aside, and never overwrites it. */
#include "server/record/record.h"

#include "server/system/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* talk.jsonl becomes talk.20300131T120000Z.jsonl, by the time of its last line. Free it. */
static char *unused_name_for(const char *path, time_t written)
{
    const char *name = path_file_name(path), *dot = strrchr(name, '.');
    const char *extension = dot != NULL && dot != name ? dot : name + strlen(name);
    char time[32];
    strftime(time, sizeof time, "%Y%m%dT%H%M%SZ", gmtime_r(&written, &(struct tm){0}));
    Text unused = {0};
    for (int count = 1; count == 1 || lstat(unused.bytes, &(struct stat){0}) == 0; count++) {
        text_clear(&unused);
        text_printf(&unused, "%.*s.%s", (int)(extension - path), path, time);
        if (count > 1)
            text_printf(&unused, "_%d", count);
        text_put(&unused, extension);
    }
    return unused.bytes;
}

/* The new file is as private as the old one was. */
static FILE *replace(const char *path, const struct stat *old, Problem *problem)
{
    char *kept = unused_name_for(path, old->st_mtime);
    int descriptor = -1;
    if (rename(path, kept) != 0) {
        problem_set(problem, 0, "cannot keep the old recording as %s: %s", kept, strerror(errno));
    } else {
        complain("the old recording is kept as %s", kept);
        descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (old->st_mode & 0666) | 0600);
    }
    free(kept);
    return descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
}

FILE *recording_create(const char *path, Problem *problem)
{
    struct stat old;
    bool has_old = stat(path, &old) == 0 && S_ISREG(old.st_mode) && old.st_size > 0;
    char *real = has_old ? realpath(path, NULL) : NULL; /* A link goes on leading to the newest. */
    FILE *file = has_old ? replace(real != NULL ? real : path, &old, problem) : fopen(path, "we");
    if (file == NULL)
        problem_set(problem, 0, "cannot record to %s: %s", path, strerror(errno));
    free(real);
    return file;
}

bool file_is_recording(const char *path)
{
    char start[sizeof RECORDING_START] = "";
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    bool is_one = pread(descriptor, start, sizeof start - 1, 0) > 0 && strcmp(start, RECORDING_START) == 0;
    close(descriptor);
    return is_one;
}
