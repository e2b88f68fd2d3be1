#include "server/film/film.h"

#include "server/system/process.h"
#include "server/system/system.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 600, POLL_MILLISECONDS = 20, LOG_TAIL_BYTES = 280 };

static volatile sig_atomic_t signalled;

static void note_signal(int number)
{
    signalled = number;
}

void child_catch_signals(void)
{
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* nohup */
        sigaction(SIGHUP, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
}

bool child_may_go_on(Problem *problem)
{
    return signalled == 0 || problem_set(problem, 0, "it was stopped by signal %d", (int)signalled);
}

bool child_start(Child *child, const char *const *arguments, const int *pipes, int pipe_count, Problem *problem)
{
    child->log = memfd_create("log", MFD_CLOEXEC);
    ProcessSetup setup = {.program = arguments[0],
                          .arguments = arguments,
                          .descriptor_count = 3,
                          .descriptors = {PROCESS_NOWHERE, child->log, child->log}};
    for (int i = 0; i < pipe_count; i++)
        setup.descriptors[setup.descriptor_count++] = pipes[i];
    int error = child->log < 0 ? errno : process_start(&setup, &child->process);
    for (int i = 0; i < pipe_count; i++)
        close(pipes[i]);
    if (error == 0)
        return true;
    child->process = 0;
    if (child->log >= 0)
        close(child->log);
    return problem_set(problem, 0, "%s cannot be started: %s: %s", child->name, arguments[0], strerror(error));
}

static bool fail_with_log(const Child *child, const char *what, Problem *problem)
{
    char tail[LOG_TAIL_BYTES + 1] = {0};
    struct stat log = {0};
    fstat(child->log, &log);
    ssize_t length =
        pread(child->log, tail, LOG_TAIL_BYTES, log.st_size > LOG_TAIL_BYTES ? log.st_size - LOG_TAIL_BYTES : 0);
    while (length > 0 && tail[length - 1] == '\n')
        tail[--length] = '\0';
    const char *line_end = log.st_size > LOG_TAIL_BYTES ? strchr(tail, '\n') : NULL;
    return problem_set(problem, 0, "%s %s%s%s", child->name, what, length > 0 ? ": " : "",
                       line_end != NULL ? line_end + 1 : tail);
}

static bool await(const Child *child, int pipe, short event, Problem *problem)
{
    for (double deadline = clock_now() + TIMEOUT_SECONDS; child_may_go_on(problem);) {
        if (poll(&(struct pollfd){.fd = pipe, .events = event}, 1, POLL_MILLISECONDS) > 0)
            return true;
        if (clock_now() > deadline)
            return problem_set(problem, 0, "%s did not answer in %d s", child->name, TIMEOUT_SECONDS);
    }
    return false;
}

bool child_write(const Child *child, int pipe, const char *bytes, size_t length, Problem *problem)
{
    for (size_t done = 0; done < length;) {
        if (!await(child, pipe, POLLOUT, problem))
            return false;
        ssize_t written = write(pipe, bytes + done, length - done);
        if (written < 0 && errno != EAGAIN && errno != EINTR)
            return fail_with_log(child, "has stopped", problem);
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool child_read(const Child *child, int pipe, Text *out, Problem *problem)
{
    if (!await(child, pipe, POLLIN, problem))
        return false;
    char piece[1 << 16];
    ssize_t length = read(pipe, piece, sizeof piece);
    if (length > 0)
        text_append(out, piece, (size_t)length);
    return length > 0 || (length < 0 && (errno == EAGAIN || errno == EINTR)) ||
           fail_with_log(child, "has stopped", problem);
}

bool child_end(Child *child, double seconds, Problem *problem)
{
    if (child->process == 0)
        return false;
    for (double deadline = clock_now() + seconds; !process_has_ended(child->process) && clock_now() < deadline;)
        poll(NULL, 0, POLL_MILLISECONDS);
    const char *failure = process_has_ended(child->process) ? "failed" : "did not finish in time";
    bool succeeded = process_end(child->process) == 0 || fail_with_log(child, failure, problem);
    child->process = 0;
    close(child->log);
    return succeeded;
}
