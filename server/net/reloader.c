/* Reads the config again at each SIGHUP, on a thread of its own, since clips can take seconds to read. */
#include "server/net/connection.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* With no settings, it failed, and the reader has said why. */
typedef struct {
    Settings *settings;
    Certificate *certificate;
} Reloaded;

struct Reloader {
    Server *server;
    SettingsSource source;
    pthread_t thread;
    Queue finished;
    bool uses_tls, had_terminal;
    atomic_bool stopping;
};

static void free_reloaded(Reloaded *reloaded)
{
    settings_free(reloaded->settings);
    certificate_free(reloaded->certificate);
    free(reloaded);
}

static Reloaded *read_again(const Reloader *reloader)
{
    Reloaded *reloaded = memory_zeroed(1, sizeof *reloaded);
    Problem problem = {0};
    Settings *settings = reloader->source.read(reloader->source.context);
    if (settings != NULL && (settings->certificate != NULL) != reloader->uses_tls)
        problem_set(&problem, 0, "server.tls: turning TLS on or off needs a restart");
    else if (settings != NULL)
        reloaded->certificate = certificate_read(settings, &problem);
    if (problem.found) {
        complain("%s", problem.message);
        settings_free(settings);
    } else {
        reloaded->settings = settings;
    }
    return reloaded;
}

static void *await_signals(void *argument)
{
    Reloader *reloader = argument;
    sigset_t hang_up;
    sigemptyset(&hang_up);
    sigaddset(&hang_up, SIGHUP);
    for (int signal; sigwait(&hang_up, &signal) == 0 && !reloader->stopping;) {
        /* The signal's older meaning: the window that ran the server was closed. */
        if (reloader->had_terminal && !isatty(STDERR_FILENO)) {
            kill(getpid(), SIGTERM);
            continue;
        }
        queue_push(&reloader->finished, read_again(reloader));
        lws_cancel_service(reloader->server->context);
    }
    return NULL;
}

Reloader *reloader_start(Server *server, SettingsSource source)
{
    Reloader *reloader = memory_zeroed(1, sizeof *reloader);
    *reloader = (Reloader){.server = server, .source = source, .uses_tls = server->certificate != NULL};
    reloader->had_terminal = isatty(STDERR_FILENO);
    queue_init(&reloader->finished);
    reloader->thread = thread_start("reloader", await_signals, reloader);
    return reloader;
}

/* Leaves what it replaces in `reloaded`. */
static void apply(Server *server, Reloaded *reloaded)
{
    if (reloaded->settings == NULL) {
        server->counts.failed_reloads++;
        complain("the config was not reloaded; the old one stays");
        return;
    }
    Text unapplied = {0};
    settings_succeed(reloaded->settings, server->settings, &unapplied);
    server->counts.reloads++;
    runtime_reload(server->runtime, reloaded->settings);
    Reloaded old = {server->settings, server->certificate};
    server->settings = reloaded->settings;
    server->certificate = reloaded->certificate;
    *reloaded = old;
    complain("the config was reloaded%s%s", unapplied.length > 0 ? ", but these need a restart: " : "",
             text_string(&unapplied));
    text_free(&unapplied);
}

void reloader_apply(Reloader *reloader)
{
    for (Reloaded *reloaded; (reloaded = queue_poll(&reloader->finished)) != NULL; free_reloaded(reloaded))
        if (!reloader->server->stopping)
            apply(reloader->server, reloaded);
}

void reloader_stop(Reloader *reloader)
{
    reloader->stopping = true;
    pthread_kill(reloader->thread, SIGHUP);
    pthread_join(reloader->thread, NULL);
    for (Reloaded *reloaded; (reloaded = queue_poll(&reloader->finished)) != NULL;)
        free_reloaded(reloaded);
    queue_destroy(&reloader->finished);
    free(reloader);
}
