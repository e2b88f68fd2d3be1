#include "server/voice/worker.h"

#include "server/system/process.h"
#include "server/system/system.h"
#include "server/voice/channel.h"
#include "server/voice/flite_voice.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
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
    VoiceRequest request;
    while (channel_receive_request(&channel, &request)) {
        Problem problem = {0};
        const Utterance *utterance = flite_voice_speak(&request, &problem);
        channel_send_answer(&channel, utterance, &problem);
        utterance_release(utterance);
        arena_reset(&channel.received);
    }
    arena_free(&channel.received);
    return 0;
}

/* An idle worker says nothing, so anything to read is the end of the stream. */
static bool is_alive(const WorkerProcess *worker)
{
    char byte;
    return worker->process != 0 && recv(worker->socket, &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0 && errno == EAGAIN;
}

static void stop(WorkerProcess *worker)
{
    if (worker->process == 0)
        return;
    process_end(worker->process);
    close(worker->socket);
    *worker = (WorkerProcess){0};
}

/* Returns 0 or an errno. */
static int keep_running(WorkerProcess *worker, const char *program, const char *const *arguments)
{
    if (is_alive(worker))
        return 0;
    stop(worker);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    ProcessSetup setup = {.program = program,
                          .arguments = arguments,
                          .descriptor_count = 3,
                          .descriptors = {ends[1], STDERR_FILENO, STDERR_FILENO}};
    pid_t process = 0;
    int error = process_start(&setup, &process);
    close(ends[1]);
    if (error != 0)
        close(ends[0]);
    else
        *worker = (WorkerProcess){process, ends[0]};
    return error;
}

static bool keep_running_beside(WorkerProcess *worker, const char *name, Problem *problem)
{
    char *program = path_beside_program(name);
    int error = keep_running(worker, program, NAMES(name));
    free(program);
    return error == 0 ||
           problem_set(problem, 0, "cannot start %s, which belongs beside gestus: %s", name, strerror(error));
}

bool voice_worker_start(VoiceWorker *worker, Problem *problem)
{
    int error = keep_running(&worker->synthesiser, "/proc/self/exe", NAMES("gestus", VOICE_WORKER_ARGUMENT));
    return error == 0 || problem_set(problem, 0, "cannot start the voice: %s", strerror(error));
}

void voice_worker_stop(VoiceWorker *worker)
{
    stop(&worker->synthesiser);
    stop(&worker->decoder);
    stop(&worker->piper);
}

static void end_exchange(WorkerProcess *worker, Channel *channel, const char *name, double timeout, Problem *problem)
{
    arena_free(&channel->received);
    if (!channel->broken)
        return;
    if (clock_now() >= channel->deadline)
        problem_set(problem, 0, "the %s took longer than %g s (server.voiceTimeout)", name, timeout);
    else
        problem_set(problem, 0, "the %s's process ended before it answered", name);
    stop(worker);
}

const Utterance *voice_worker_speak(VoiceWorker *worker, const VoiceRequest *request, double timeout, int cancel,
                                    Problem *problem)
{
    if (!voice_worker_start(worker, problem))
        return NULL;
    Channel channel = {.socket = worker->synthesiser.socket, .cancel = cancel, .deadline = clock_now() + timeout};
    channel_send_request(&channel, request);
    const Utterance *utterance = channel_receive_answer(&channel, problem);
    end_exchange(&worker->synthesiser, &channel, "voice", timeout, problem);
    return utterance;
}

const Utterance *voice_worker_decode(VoiceWorker *worker, const Text *file, double timeout, int cancel, Problem *damage,
                                     Problem *problem)
{
    if (!keep_running_beside(&worker->decoder, SOUND_PROGRAM, problem))
        return NULL;
    Channel channel = {.socket = worker->decoder.socket, .cancel = cancel, .deadline = clock_now() + timeout};
    SoundAnswer answer = {0};
    const int16_t *samples = channel_decode(&channel, file, &answer);
    Utterance parts = {.rate = (int)answer.rate, .samples = samples, .sample_count = answer.sample_count};
    const Utterance *sound = !channel.broken && parts.sample_count > 0 ? utterance_create(&parts, problem) : NULL;
    if (!channel.broken && (parts.sample_count == 0 || answer.message[0] != '\0'))
        problem_set(sound != NULL ? damage : problem, 0, "%s", answer.message);
    end_exchange(&worker->decoder, &channel, "sound decoder", timeout, problem);
    return sound;
}

const void *voice_worker_ask_piper(VoiceWorker *worker, const Text *request, PiperAnswer *answer, size_t item_size,
                                   Arena *arena, double timeout, int cancel, Problem *problem)
{
    if (!keep_running_beside(&worker->piper, PIPER_PROGRAM, problem))
        return NULL;
    Channel channel = {.socket = worker->piper.socket, .cancel = cancel, .deadline = clock_now() + timeout};
    const void *items = channel_ask_piper(&channel, request, answer, item_size);
    items = channel.broken ? NULL : arena_copy(arena, items, answer->count + 1, item_size);
    if (answer->failure[0] != '\0')
        problem_set(problem, 0, "%s", answer->failure);
    end_exchange(&worker->piper, &channel, "voice", timeout, problem);
    return items;
}
