#include "server/voice/worker.h"

#include "server/system/process.h"
#include "server/system/system.h"
#include "server/voice/channel.h"
#include "server/voice/flite_voice.h"
#include "server/voice/sources.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

/* Scene threads have deadlines, and synthesis has none. */
enum { WORKER_NICENESS = 5 };

int voice_worker_main(void)
{
    prctl(PR_SET_NAME, "gestus-voice");
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* A worker that hangs would never see its socket close. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + WORKER_NICENESS);

    Channel channel = {.socket = STDIN_FILENO, .cancel = -1, .deadline = INFINITY};
    WorkerTask task;
    while (channel_receive_task(&channel, &task)) {
        Problem problem = {0};
        const Utterance *utterance = task.file != NULL
                                         ? sound_decode(task.file, task.file_length, task.raw_rate, &problem)
                                         : flite_voice_speak(&task.line, &problem);
        channel_send_answer(&channel, utterance, &problem);
        utterance_release(utterance);
        arena_reset(&channel.received);
    }
    arena_free(&channel.received);
    return 0;
}

/* An idle worker says nothing, so anything to read is the end of the stream. */
static bool is_alive(const VoiceWorker *worker)
{
    char byte;
    return worker->process != 0 && recv(worker->socket, &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0 && errno == EAGAIN;
}

bool voice_worker_start(VoiceWorker *worker, Problem *problem)
{
    if (is_alive(worker))
        return true;
    voice_worker_stop(worker);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return problem_set(problem, 0, "cannot start the voice: %s", strerror(errno));
    ProcessSetup setup = {.program = "/proc/self/exe",
                          .arguments = (const char *[]){"gestus", VOICE_WORKER_ARGUMENT, NULL},
                          .descriptor_count = 3,
                          .descriptors = {ends[1], STDERR_FILENO, STDERR_FILENO}};
    pid_t process = 0;
    int error = process_start(&setup, &process);
    close(ends[1]);
    if (error != 0) {
        close(ends[0]);
        return problem_set(problem, 0, "cannot start the voice: %s", strerror(error));
    }
    *worker = (VoiceWorker){process, ends[0]};
    return true;
}

void voice_worker_stop(VoiceWorker *worker)
{
    if (worker->process == 0)
        return;
    process_end(worker->process);
    close(worker->socket);
    *worker = (VoiceWorker){0};
}

static const Utterance *ask(VoiceWorker *worker, const WorkerTask *task, double timeout, int cancel, Problem *problem)
{
    if (!voice_worker_start(worker, problem))
        return NULL;
    Channel channel = {.socket = worker->socket, .cancel = cancel, .deadline = clock_now() + timeout};
    channel_send_task(&channel, task);
    const Utterance *utterance = channel_receive_answer(&channel, problem);
    arena_free(&channel.received);
    if (!channel.broken)
        return utterance;
    if (clock_now() >= channel.deadline)
        problem_set(problem, 0, "the voice took longer than %g s (server.voiceTimeout)", timeout);
    else
        problem_set(problem, 0, "the voice's process ended before it answered");
    voice_worker_stop(worker);
    return NULL;
}

const Utterance *voice_worker_speak(VoiceWorker *worker, const VoiceRequest *request, double timeout, int cancel,
                                    Problem *problem)
{
    return ask(worker, &(WorkerTask){.line = *request}, timeout, cancel, problem);
}

const Utterance *voice_worker_decode(VoiceWorker *worker, const Text *file, int raw_rate, double timeout, int cancel,
                                     Problem *problem)
{
    WorkerTask task = {.file = text_string(file), .file_length = file->length, .raw_rate = raw_rate};
    return ask(worker, &task, timeout, cancel, problem);
}
