#include "server/system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void process_prepare_self(void)
{
    /* Each is opened the wrong way round, so that to use it is still an error. */
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        if (fcntl(standard, F_GETFD) < 0)
            open("/dev/null", standard == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    signal(SIGCHLD, SIG_DFL);
}

/* Returns 0 or an errno. A descriptor whose number is filled before its own turn goes by way of a copy. */
static int place_descriptors(posix_spawn_file_actions_t *files, const ProcessSetup *setup, int *copies, int *copy_count)
{
    int error = 0;
    for (int place = 0; place < setup->descriptor_count && error == 0; place++) {
        int source = setup->descriptors[place];
        if (source == PROCESS_NOWHERE) {
            error = posix_spawn_file_actions_addopen(files, place, "/dev/null", O_RDWR, 0);
            continue;
        }
        if (source < place) {
            source = fcntl(source, F_DUPFD_CLOEXEC, setup->descriptor_count);
            if (source < 0)
                return errno;
            copies[(*copy_count)++] = source;
        }
        error = posix_spawn_file_actions_adddup2(files, source, place);
    }
    return error != 0 ? error : posix_spawn_file_actions_addclosefrom_np(files, setup->descriptor_count);
}

static int spawn(const ProcessSetup *setup, const posix_spawn_file_actions_t *files, pid_t *process)
{
    sigset_t none, all;
    sigemptyset(&none);
    memset(&all, 0xFF, sizeof all); /* sigfillset leaves out glibc's own two, which posix_spawn would then ignore. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    int error = posix_spawnp(process, setup->program, files, &attributes, (char **)setup->arguments,
                             setup->variables != NULL ? (char **)setup->variables : environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

int process_start(const ProcessSetup *setup, pid_t *process)
{
    int copies[PROCESS_MOST_DESCRIPTORS], copy_count = 0;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    int error = place_descriptors(&files, setup, copies, &copy_count);
    if (error == 0 && setup->folder != NULL)
        error = posix_spawn_file_actions_addchdir_np(&files, setup->folder);
    if (error == 0)
        error = spawn(setup, &files, process);
    posix_spawn_file_actions_destroy(&files);
    while (copy_count > 0)
        close(copies[--copy_count]);
    return error;
}

/* It is left unreaped, so that its id still names its group. */
bool process_has_ended(pid_t process)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)process, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

int process_end(pid_t process)
{
    kill(-process, SIGKILL);
    kill(process, SIGKILL); /* It may have left the group. */
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}
