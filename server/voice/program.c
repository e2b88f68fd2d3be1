/* Runs a program with no shell. Its input and output are files in memory, so neither side can block the other, and it
 * may go back to fill in a header. */
#include "server/voice/sources.h"

#include "server/system/process.h"
#include "server/system/system.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MILLISECONDS_BETWEEN_LOOKS = 2 };

/* Of two variables with one name, some programs read the first and some the last. */
static bool is_replaced(const Program *program, const char *inherited)
{
    for (const char *const *own = program->variables; own != NULL && *own != NULL; own++)
        if (strncmp(*own, inherited, strcspn(*own, "=") + 1) == 0)
            return true;
    return false;
}

static const char **environment_for(const Program *program, const Voices *voices)
{
    LIST(const char *) variables = {0};
    for (const char *const *own = program->variables; own != NULL && *own != NULL; own++)
        LIST_ADD(variables) = *own;
    for (char **inherited = environ; *inherited != NULL; inherited++)
        if (!voices_is_secret(voices, *inherited) && !is_replaced(program, *inherited))
            LIST_ADD(variables) = *inherited;
    LIST_ADD(variables) = NULL;
    return variables.items;
}

/* Returns 0 or an errno. */
static int start(const Program *program, const Voices *voices, int input, int output, pid_t *process)
{
    const char **variables = environment_for(program, voices);
    ProcessSetup setup = {.program = program->arguments[0],
                          .arguments = program->arguments,
                          .variables = variables,
                          .folder = program->folder,
                          .descriptor_count = 3,
                          .descriptors = {input, output, STDERR_FILENO}};
    int error = process_start(&setup, process);
    free(variables);
    return error;
}

static void read_new_output(int output, Text *so_far)
{
    char bytes[1 << 16];
    for (ssize_t count;
         so_far->length <= MOST_SOUND_BYTES && (count = pread(output, bytes, sizeof bytes, (off_t)so_far->length)) > 0;)
        text_append(so_far, bytes, (size_t)count);
}

static int wait_for_exit(const Program *program, pid_t process, int output, int cancel, Problem *problem)
{
    Text so_far = {0};
    double deadline = clock_now() + program->timeout;
    for (bool ended = false; !ended && !problem->found;) {
        if (poll(&(struct pollfd){.fd = cancel, .events = POLLIN}, 1, MILLISECONDS_BETWEEN_LOOKS) > 0)
            problem_set(problem, 0, "the server is stopping");
        ended = process_has_ended(process);
        struct stat file;
        if (fstat(output, &file) == 0 && file.st_size > MOST_SOUND_BYTES)
            problem_set(problem, 0, "it wrote more than %d MiB", MOST_SOUND_BYTES >> 20);
        if (!ended && clock_now() > deadline)
            problem_set(problem, 0, "it took longer than %g s", program->timeout);
        if (ended || problem->found || program->follow == NULL)
            continue;
        read_new_output(output, &so_far);
        if (!program->follow(program->self, &so_far))
            problem_set(problem, 0, "it is no longer wanted");
    }
    text_free(&so_far);
    int status = process_end(process);
    if (WIFSIGNALED(status))
        problem_set(problem, 0, "it was ended by signal %d", WTERMSIG(status));
    if (problem->found)
        return -1;
    if (WEXITSTATUS(status) != 0)
        problem_set(problem, 0, "it exited with status %d", WEXITSTATUS(status));
    return WEXITSTATUS(status);
}

int program_run(const Program *program, const JobTools *tools, Text *output, Problem *problem)
{
    int files[] = {memfd_create("text", MFD_CLOEXEC), memfd_create("sound", MFD_CLOEXEC)}, status = -1;
    const Text *input = program->input;
    bool ready = files[0] >= 0 && files[1] >= 0 &&
                 pwrite(files[0], text_string(input), input->length, 0) == (ssize_t)input->length;
    pid_t process = 0;
    int error = ready ? start(program, tools->voices, files[0], files[1], &process) : errno;
    if (!ready || error != 0)
        problem_set(problem, 0, "its program cannot be started: %s", strerror(error));
    else
        status = wait_for_exit(program, process, files[1], tools->cancel, problem);
    if (status == 0 &&
        (lseek(files[1], 0, SEEK_SET) != 0 || !file_read_open(files[1], MOST_SOUND_BYTES, output, problem))) {
        problem_set(problem, 0, "its output cannot be read");
        status = -1;
    }
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i] >= 0)
            close(files[i]);
    return status;
}
