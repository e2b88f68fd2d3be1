#include "server/audio/device.h"

#include <fcntl.h>
#include <unistd.h>

/* ALSA and JACK print a line for each device that they try. Returns the real stderr. */
static int mute_stderr(void)
{
    int real = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (real >= 0 && nowhere >= 0)
        dup2(nowhere, STDERR_FILENO);
    if (nowhere >= 0)
        close(nowhere);
    return real;
}

bool device_open(bool (*open_stream)(void *context, Problem *problem), void *context, Problem *problem)
{
    int real_stderr = mute_stderr();
    PaError error = Pa_Initialize();
    bool opened = error == paNoError ? open_stream(context, problem)
                                     : problem_set(problem, 0, "PortAudio does not start: %s", Pa_GetErrorText(error));
    if (error == paNoError && !opened)
        Pa_Terminate();
    if (real_stderr >= 0) {
        dup2(real_stderr, STDERR_FILENO);
        close(real_stderr);
    }
    return opened;
}
