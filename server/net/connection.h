/* What the files of the server share. All of it belongs to the network thread. */
#ifndef GESTUS_CONNECTION_H
#define GESTUS_CONNECTION_H

#include "server/net/net.h"
#include "server/system/system.h"

#include <libwebsockets.h>

#define SUBPROTOCOL "gestus"

enum { STATUS_TOO_MANY_REQUESTS = 429, CLOSE_TRY_AGAIN_LATER = 1013, CLOSE_TOKEN_EXPIRED = 4401 };

/* Clients whose address and scene hash alike share a rate. Each may be this many seconds' worth ahead of it. */
enum { REQUEST_BUCKETS = 4096, SECONDS_OF_BURST = 1 };

typedef struct Connection Connection;
typedef struct Reloader Reloader;
typedef struct ssl_ctx_st Certificate; /* a certificate, its chain and its key */

typedef struct {
    Settings *settings;       /* the latest */
    Certificate *certificate; /* NULL without TLS */
    Reloader *reloader;
    const Listener *listener;
    Runtime *runtime;
    struct Vmc *vmc;
    struct lws_context *context;
    struct lws_vhost *vhost;
    char *viewer_folder;
    int stop;
    int descriptor_limit;
    LIST(Connection *) connections;
    size_t arriving_bytes;
    LIST(Connection *) uploads; /* those that have yet to be answered, oldest first */
    size_t upload_bytes;        /* that they have sent */
    LeakyBucket requests[REQUEST_BUCKETS];
    NetworkCounts counts;
    bool stopping; /* the scenes are closing */
    bool leaving;  /* they have closed: send what is left and hang up */
} Server;

typedef enum { METHOD_GET, METHOD_HEAD, METHOD_POST, METHOD_OPTIONS, METHOD_OTHER } Method;
typedef enum { ANSWER_JSON, ANSWER_XML, ANSWER_LINES, ANSWER_AS_IT_IS, ANSWER_PLAIN } AnswerForm;

/* What the request line and headers say; libwebsockets forgets them early. */
typedef struct {
    Method method;
    char path[256];
    char origin[256]; /* "" unless it is allowed */
    char scene[NAME_SIZE];
    Subscription subscription;
    bool wait, xml_feedback;
    AnswerForm answer;
    InputForm form;
    bool known_utf8;
} HttpRequest;

/* Why a request is turned away. */
typedef struct {
    int status;
    Problem problem;
} Refusal;

typedef enum { REPLY_UNKNOWN, REPLY_STREAMING, REPLY_COMPLETE, REPLY_SENT } ReplyState;

typedef struct {
    ReplyState state;
    Text bytes;
    const Utterance *sound; /* whose samples follow the bytes */
    AvatarFile *avatar;     /* or whose file does */
    size_t sent;
    Text messages; /* for the answer to an input */
} Reply;

struct Connection {
    Server *server;
    struct lws *wsi;
    size_t index; /* in the server's list */
    HttpRequest request;
    Grant grant;
    Text input;           /* the body or message so far */
    double message_began; /* 0 between messages */
    LiveScene *live;
    Mailbox *mailbox;
    Envelopes envelopes; /* collected, and not all sent */
    size_t next_envelope;
    bool is_socket, reading_paused;
    double give_up_time; /* on a client that misbehaves; 0 until it does */

    /* WebSocket */
    LeakyBucket inputs;
    double told_of_rate;    /* when it last was */
    int close_code;         /* not 0 once it is dismissed */
    char close_reason[124]; /* as much as a close frame holds */

    /* HTTP */
    bool wants_body, body_is_due, body_has_ended;
    bool is_upload; /* and so among the server's */
    size_t uploaded_bytes;
    Reply reply;
};

/* ---- Requests (request.c) and who may make them (guards.c) ---- */

/* These return false, for `return refuse(...)`. */
bool refuse(Refusal *refusal, int status, const char *format, ...) PRINTF_LIKE(3, 4);

/* "" if there is none. NULL if it does not fit. */
const char *request_header(struct lws *wsi, enum lws_token_indexes header, char *buffer, size_t size);

/* NULL if there is none. */
const char *request_argument(struct lws *wsi, const char *name, char *buffer, size_t size);
void request_read_line(struct lws *wsi, HttpRequest *request);
bool request_read_options(Connection *connection, Refusal *refusal);

/* Reads the request, if its Host, its Origin and the number of connections allow. */
bool guard_admits(Connection *connection, Refusal *refusal);

/* Reads the token into the connection's grant, which must cover the request's scene, and driving it if asked. */
bool guard_has_token(Connection *connection, bool drives, Refusal *refusal);
bool guard_covers_every_scene(const Connection *connection);

/* ---- What a client may cost (limits.c) ---- */

bool limits_admit_request(Connection *connection, const char *scene, Refusal *refusal);

/* These alone change a connection's `input`. */
void input_buffer_add(Connection *connection, const char *bytes, size_t length);
Text input_buffer_take(Connection *connection); /* its `bytes` are not NULL */
void input_buffer_clear(Connection *connection);

/* Does all that depends on the time. Call it now and then. */
void limits_sweep(Server *server);

/* ---- Uploads take turns (upload_queue.c). All but the first two ignore a connection that has not joined. ---- */

void upload_queue_pace(Server *server);
void upload_queue_join(Connection *connection);
void upload_queue_count(Connection *connection, size_t length);
void upload_queue_finish(Connection *connection); /* it is being answered */
void upload_queue_leave(Connection *connection);  /* it is gone; the next sweep lets others on */

/* ---- TLS (tls.c) and reloading (reloader.c) ---- */

/* NULL if the settings name none, or with the problem set. Any thread. */
Certificate *certificate_read(const Settings *settings, Problem *problem);
void certificate_free(Certificate *certificate);

/* Has libwebsockets' SSL_CTX present the server's current certificate. */
void tls_configure(Server *server, void *context);

Reloader *reloader_start(Server *server, SettingsSource source);

/* Makes what has been read the server's settings. The reloader wakes the network thread for it. */
void reloader_apply(Reloader *reloader);
void reloader_stop(Reloader *reloader);

/* ---- Replies (reply.c). Each HTTP connection gets one, and is then closed. ---- */

/* `length` is SIZE_MAX for a body that comes by reply_stream. `headers` are whole lines. */
void reply_begin(Connection *connection, int status, const char *type, size_t length, const char *headers);
void reply_with(Connection *connection, int status, const char *type, const Text *body, const char *headers);
void reply_refusal(Connection *connection, const Refusal *refusal, const char *headers);
void reply_stream(Connection *connection, const Text *piece, bool last);

/* Has a WebSocket close once it is writable. */
void reply_with_close(Connection *connection, int close_code, const char *reason);

/* Sends one piece of what is ready. False if the connection is lost. */
bool reply_send(Connection *connection);
bool reply_has_unsent(const Reply *reply);

void connection_pause_reading(Connection *connection, bool paused);

/* Sends at once, for the moments when libwebsockets will not call back. */
void connection_write_now(Connection *connection, const char *bytes, size_t length);

/* ---- Routes (routes.c, answer.c) ---- */

/* Answers, or sets `wants_body` and answers in route_submit. */
void route_request(Connection *connection);
void route_submit(Connection *connection);
bool connection_enter_scene(Connection *connection, Refusal *refusal);

/* avatar_routes.c. An upload has limits of its own, in place of server.limits.messageBytes. */
#define AVATARS_PREFIX "/avatars/"
bool avatar_get(Connection *connection, Refusal *refusal);
bool avatar_admit(const Connection *connection, double length, Refusal *refusal);
size_t avatar_most_bytes(const Connection *connection);

/* Turns the mail of a request into its reply. */
void answer_from_mail(Connection *connection);

/* ---- Callbacks of libwebsockets (http.c, socket.c). A result other than 0 closes the connection. ---- */

int http_begin(Connection *connection);
int http_receive(Connection *connection, const char *bytes, size_t length);
int http_end_of_body(Connection *connection);
int http_writable(Connection *connection);
void http_has_mail(Connection *connection);

int socket_confirm(Connection *connection);
void socket_open(Connection *connection);
int socket_receive(Connection *connection, const char *bytes, size_t length);
int socket_writable(Connection *connection);
void socket_has_mail(Connection *connection);
void socket_check(Connection *connection);

/* Takes the connections that wait at the listener (listener.c). */
void listener_accept(Server *server);

#endif
