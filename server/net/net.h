/* The HTTP and WebSocket server, on libwebsockets. */
#ifndef GESTUS_NET_H
#define GESTUS_NET_H

#include "server/live/live.h"

#include <math.h>

/* ---- Tokens ---- */

/* The shared secret of GESTUS_TOKEN; NULL if there is none. */
const char *net_token(void);

#define EVERY_SCENE "*"

/* What a token allows. */
typedef struct {
    char scene[NAME_SIZE];
    bool only_watches;
    double expiry; /* on clock_unix */
} Grant;

#define FULL_GRANT ((Grant){EVERY_SCENE, false, INFINITY})

/* Writes to the empty `token`. */
bool token_mint(Text *token, const Grant *grant, const char *secret);

/* Takes the secret itself, or a token that is signed with it and valid `now`. */
bool token_read(const char *token, const char *secret, double now, Grant *grant, Problem *problem);

/* ---- Serving ---- */

typedef struct {
    int socket;
    const char *host; /* as it was given */
    char url[96];
    bool is_loopback;
} Listener;

/* Gives fresh settings, or NULL once it has said what is wrong. It is called on a thread of its own. */
typedef struct {
    Settings *(*read)(const void *context);
    const void *context;
} SettingsSource;

/* Refuses to listen off loopback unless there is a token. */
bool listener_open(Listener *listener, const char *host, int port, bool secure, Problem *problem);

/* Takes the listener's socket, and serves on the calling thread until `stop` is readable; it then closes cleanly.
 * `ready` is called once connections are being taken. The setup's `wake` is filled in here.
 * SIGHUP, which all threads must block, reloads from `source`. */
bool net_serve(const Listener *listener, RuntimeSetup setup, SettingsSource source, int stop,
               void (*ready)(const Listener *), Problem *problem);

#endif
