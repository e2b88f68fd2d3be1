#include "server/draco/draco.h"

#include "server/system/process.h"
#include "server/system/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char PROGRAM[] = "gestus-draco";

/* Returns 0 or an errno. The stream goes by a file, since a pipe would have to be filled while the other is drained. */
static int start(ClipBytes stream, int output, pid_t *process)
{
    int input = memfd_create("draco", MFD_CLOEXEC);
    if (input < 0)
        return errno;
    char *path = path_beside_program(PROGRAM);
    ProcessSetup setup = {.program = path,
                          .arguments = NAMES(PROGRAM),
                          .descriptor_count = 3,
                          .descriptors = {input, output, PROCESS_NOWHERE}};
    bool is_written = pwrite(input, stream.bytes, stream.length, 0) == (ssize_t)stream.length;
    int error = is_written ? process_start(&setup, process) : ENOMEM;
    free(path);
    close(input);
    return error;
}

bool draco_decode(ClipBytes stream, size_t most_bytes, Text *decoded, Problem *problem)
{
    int ends[2];
    pid_t process = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return problem_set(problem, 0, "cannot make a pipe: %s", strerror(errno));
    int error = start(stream, ends[1], &process);
    close(ends[1]);
    bool is_read = error == 0 && file_read_open(ends[0], most_bytes, decoded, &(Problem){0});
    close(ends[0]);
    if (error != 0)
        return problem_set(problem, 0, "%s, which belongs beside gestus, cannot be started: %s", PROGRAM,
                           strerror(error));
    int status = process_end(process);
    if (!is_read)
        return problem_set(problem, 0, "the file is past the limit of %d MiB when decoded", GLTF_MOST_DECODED >> 20);
    if (!WIFEXITED(status))
        return problem_set(problem, 0, "it is damaged, and stopped the decoder");
    if (WEXITSTATUS(status) == 1)
        return problem_set(problem, 0, "%.200s", text_string(decoded));
    return WEXITSTATUS(status) == 0 ||
           problem_set(problem, 0, "%s did not run (status %d); is Draco installed?", PROGRAM, WEXITSTATUS(status));
}
