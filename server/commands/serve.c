#include "server/commands/commands.h"

#include "server/net/net.h"
#include "server/system/read_files.h"
#include "server/system/system.h"
#include "server/vmc/vmc.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_PORT = 7480 };

/* One thread will wait for it. Until then it would end the server, which may take seconds to read its config. */
static void hold_reloads(void)
{
    sigset_t hang_up;
    sigemptyset(&hang_up);
    sigaddset(&hang_up, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &hang_up, NULL);
}

/* A descriptor that is readable once we are told to stop. Threads inherit the mask, so it comes before any of them. */
static int catch_signals(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* A recording that outgrows its limit fails like one on a full disk. */
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    return signalfd(-1, &stops, SFD_NONBLOCK | SFD_CLOEXEC);
}

static Playback *open_sound_card(void)
{
    Problem problem = {0};
    Playback *playback = playback_open(&problem);
    if (playback == NULL)
        complain("%s, so --audio plays nothing; clients still get the sound", problem.message);
    return playback;
}

static Microphone *open_microphone(void)
{
    Problem problem = {0};
    Microphone *microphone = microphone_open(&problem);
    if (microphone == NULL)
        complain("%s, so --microphone moves no lips", problem.message);
    return microphone;
}

static void announce(const Listener *listener)
{
    puts(listener->url);
    fflush(stdout);
}

static Settings *read_settings(const void *arguments)
{
    return flag_settings(arguments);
}

/* The port comes first, so that a second server by mistake does not move the first one's recording. */
static bool serve(const Arguments *arguments, RuntimeSetup setup, int port)
{
    const char *const *flags = arguments->flags;
    Problem problem = {0};
    Listener listener;
    bool secure = setup.settings->certificate != NULL;
    if (!listener_open(&listener, flags[FLAG_HOST] != NULL ? flags[FLAG_HOST] : "127.0.0.1", port, secure, &problem))
        return complain("%s", problem.message);
    if (!listener.is_loopback && !secure)
        complain("tokens cross the network in the clear, unless a proxy adds TLS; server.tls turns it on here");
    int stop = catch_signals();
    setup.playback = flags[FLAG_AUDIO] != NULL ? open_sound_card() : NULL;
    setup.microphone = flags[FLAG_MICROPHONE] != NULL ? open_microphone() : NULL;
    setup.vmc = vmc_open(setup.settings, flags[FLAG_VMC], &problem);
    if (flags[FLAG_RECORD] != NULL && !problem.found)
        setup.recorder = recorder_open(flags[FLAG_RECORD], setup.settings, setup.seed, &problem);
    if (!problem.found)
        net_serve(&listener, setup, (SettingsSource){read_settings, arguments}, stop, announce, &problem);
    vmc_close(setup.vmc);
    if (setup.microphone != NULL)
        microphone_close(setup.microphone);
    if (setup.playback != NULL)
        playback_close(setup.playback);
    bool recorded = recorder_close(setup.recorder);
    return problem.found ? complain("%s", problem.message) : recorded;
}

static bool flag_vmc(const Arguments *arguments)
{
    Problem problem = {0};
    return arguments->flags[FLAG_VMC] == NULL || vmc_target_at(arguments->flags[FLAG_VMC], &(VmcTarget){0}, &problem) ||
           usage_error(arguments, "--vmc: %s", problem.message);
}

/* Any block may ask for a file of the speech folder, so only a recording can be replaced there. */
static bool may_record(const char *path, const Settings *settings)
{
    char *real = realpath(path, NULL);
    char *folder = settings->speech_folder != NULL ? realpath(settings->speech_folder, NULL) : NULL;
    struct stat file;
    if (real != NULL && folder != NULL && path_is_inside(real, folder) && stat(real, &file) == 0 &&
        S_ISREG(file.st_mode) && file.st_size > 0 && !file_is_recording(real))
        read_files_add(NULL, real);
    free(real);
    free(folder);
    return output_is_allowed(path);
}

int command_serve(const Arguments *arguments)
{
    uint64_t port = DEFAULT_PORT, seed = 0;
    if (!flag_integer(arguments, FLAG_PORT, 0, UINT16_MAX, &port) ||
        !flag_integer(arguments, FLAG_SEED, 0, UINT64_MAX, &seed) || !flag_vmc(arguments))
        return EXIT_USAGE;
    hold_reloads();
    Settings *settings = flag_settings(arguments);
    if (settings == NULL)
        return EXIT_FAILURE;
    bool allowed = arguments->flags[FLAG_RECORD] == NULL || may_record(arguments->flags[FLAG_RECORD], settings);
    read_files_track(false); /* The set would grow for as long as the server runs. */
    bool served = allowed && serve(arguments, (RuntimeSetup){.settings = settings, .seed = seed}, (int)port);
    settings_free(settings);
    return served ? EXIT_SUCCESS : allowed ? EXIT_FAILURE : EXIT_USAGE;
}
