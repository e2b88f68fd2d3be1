/* Runs a program with no shell. Its input and output are files in memory, so neither side can block the other, and it
 * may go back to fill in a header. */
#include "server/voice/sources.h"

#include "server/system/system.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MILLISECONDS_BETWEEN_LOOKS = 2 };

static char **environment_for(const Program *program, const Voices *voices)
{
    LIST(char *) variables = {0};
    for (const char *const *own = program->variables; own != NULL && *own != NULL; own++)
        LIST_ADD(variables) = (char *)*own;
    for (char **inherited = environ; *inherited != NULL; inherited++)
        if (!voices_is_secret(voices, *inherited))
            LIST_ADD(variables) = *inherited;
    LIST_ADD(variables) = NULL;
    return variables.items;
}

/* Returns 0 or an errno. It gets a process group of its own, so that its children can be ended with it. */
static int spawn(const Program *program, const Voices *voices, int input, int output, pid_t *process)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    if (program->folder != NULL)
        posix_spawn_file_actions_addchdir_np(&files, program->folder);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

    char **variables = environment_for(program, voices);
    int error =
        posix_spawnp(process, program->arguments[0], &files, &attributes, (char **)program->arguments, variables);
    free(variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

/* It is left unreaped, so that its id still names its group. */
static bool has_ended(pid_t process)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)process, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

static int see_through(pid_t process, int output, double timeout, int cancel, Problem *problem)
{
    double deadline = clock_now() + timeout;
    for (bool ended = false; !ended && !problem->found;) {
        if (poll(&(struct pollfd){.fd = cancel, .events = POLLIN}, 1, MILLISECONDS_BETWEEN_LOOKS) > 0)
            problem_set(problem, 0, "the server is stopping");
        ended = has_ended(process);
        struct stat file;
        if (fstat(output, &file) == 0 && file.st_size > MOST_SOUND_BYTES)
            problem_set(problem, 0, "it wrote more than %d MiB", MOST_SOUND_BYTES >> 20);
        if (!ended && clock_now() > deadline)
            problem_set(problem, 0, "it took longer than %g s", timeout);
    }
    kill(-process, SIGKILL);
    kill(process, SIGKILL); /* It may have left the group. */
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR)
        continue;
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
    int error = ready ? spawn(program, tools->voices, files[0], files[1], &process) : errno;
    if (!ready || error != 0)
        problem_set(problem, 0, "its program cannot be started: %s", strerror(error));
    else
        status = see_through(process, files[1], program->timeout, tools->cancel, problem);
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
