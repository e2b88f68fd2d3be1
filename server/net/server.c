/* The network thread: its loop, and the one callback through which libwebsockets tells it everything. */
#include "server/net/connection.h"

#include "server/vmc/vmc.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    OTHER_DESCRIPTORS = 384, /* our own, and room to tell those past the limit why they are refused */
    HEADER_BYTES = 32 << 10,
    BYTES_PER_READ = 16 << 10,
    BYTES_PER_WRITE = 4 << 20, /* above the largest batch, or it goes out 4 KB a poll */
    SWEEP_NANOSECONDS = 200 * 1000 * 1000,
};

static const double SECONDS_TO_LEAVE = 2;

static Connection *connection_for(Server *server, struct lws *wsi)
{
    Connection *connection = lws_get_opaque_user_data(wsi);
    if (connection != NULL)
        return connection;
    connection = memory_zeroed(1, sizeof *connection);
    *connection = (Connection){.server = server, .wsi = wsi, .index = server->connections.count};
    LIST_ADD(server->connections) = connection;
    lws_set_opaque_user_data(wsi, connection);
    return connection;
}

static void connection_destroy(Connection *connection)
{
    Server *server = connection->server;
    Connection *last = server->connections.items[--server->connections.count];
    server->connections.items[last->index = connection->index] = last;
    if (connection->mailbox != NULL)
        mailbox_abandon(connection->mailbox);
    if (connection->live != NULL)
        live_scene_leave(connection->live);
    envelopes_clear(&connection->envelopes);
    free(connection->envelopes.items);
    input_buffer_clear(connection);
    upload_queue_leave(connection);
    text_free(&connection->reply.bytes);
    text_free(&connection->reply.messages);
    utterance_release(connection->reply.sound);
    avatar_file_release(connection->reply.avatar);
    lws_set_opaque_user_data(connection->wsi, NULL);
    free(connection);
}

static void connection_has_mail(Connection *connection)
{
    if (connection->is_socket)
        socket_has_mail(connection);
    else
        http_has_mail(connection);
}

static int descriptor_is_readable(Server *server, int descriptor)
{
    uint64_t expirations;
    if (descriptor == server->stop) {
        server->stopping = true;
        return -1;
    }
    if (descriptor == server->listener->socket) {
        listener_accept(server);
    } else if (read(descriptor, &expirations, sizeof expirations) > 0) {
        runtime_sweep(server->runtime);
        limits_sweep(server);
        for (size_t i = 0; i < server->connections.count; i++)
            socket_check(server->connections.items[i]);
    }
    return 0;
}

static int confirm_upgrade(Server *server, struct lws *wsi, char *protocol)
{
    if (strcasecmp(protocol, "websocket") == 0)
        return socket_confirm(connection_for(server, wsi));
    /* An offer of h2c would be taken and the body lost. With the name spoilt, the request stays HTTP/1.1. */
    protocol[0] = '\0';
    return 0;
}

static int on_connection_event(Connection *connection, enum lws_callback_reasons reason, const char *bytes,
                               size_t length)
{
    switch (reason) {
    case LWS_CALLBACK_HTTP_BODY:
        return http_receive(connection, bytes, length);
    case LWS_CALLBACK_HTTP_BODY_COMPLETION:
        return http_end_of_body(connection);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return connection->is_socket ? 0 : http_writable(connection);
    case LWS_CALLBACK_ESTABLISHED:
        socket_open(connection);
        return 0;
    case LWS_CALLBACK_RECEIVE:
        return socket_receive(connection, bytes, length);
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return socket_writable(connection);
    case LWS_CALLBACK_WSI_DESTROY:
        connection_destroy(connection);
        return 0;
    default:
        return 0;
    }
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in, size_t length)
{
    Server *server = wsi != NULL ? lws_context_user(lws_get_context(wsi)) : NULL;
    if (server != NULL && reason == LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS)
        tls_configure(server, user);
    if (server == NULL || server->runtime == NULL)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_EVENT_WAIT_CANCELLED:
        runtime_take_avatars(server->runtime);
        for (Connection *connection; (connection = runtime_next_owner_with_mail(server->runtime)) != NULL;)
            connection_has_mail(connection);
        vmc_send_mail(server->vmc);
        if (server->reloader != NULL)
            reloader_apply(server->reloader);
        return 0;
    case LWS_CALLBACK_RAW_RX_FILE:
        return descriptor_is_readable(server, lws_get_socket_fd(wsi));
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return confirm_upgrade(server, wsi, in);
    case LWS_CALLBACK_HTTP:
        return http_begin(connection_for(server, wsi));
    case LWS_CALLBACK_PROTOCOL_INIT: /* These two come with a stand-in for a connection. */
    case LWS_CALLBACK_PROTOCOL_DESTROY:
        return 0;
    default: {
        Connection *connection = lws_get_opaque_user_data(wsi);
        return connection != NULL ? on_connection_event(connection, reason, in, length) : 0;
    }
    }
}

/* The only call into libwebsockets that other threads make. */
static void wake(void *context)
{
    lws_cancel_service(context);
}

/* Neither less than we need, if that can be helped, nor more: libwebsockets sizes its tables by it. */
static int fit_descriptor_limit(int connections)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t wanted = (rlim_t)connections + OTHER_DESCRIPTORS;
    limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    return (int)limit.rlim_cur;
}

static bool create_context(Server *server)
{
    static const struct lws_protocols PROTOCOLS[] = {
        {.name = SUBPROTOCOL, .callback = on_event, .tx_packet_size = BYTES_PER_WRITE, .rx_buffer_size = 4096},
        {0},
    };
    struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = PROTOCOLS,
        .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS | LWS_SERVER_OPTION_VALIDATE_UTF8,
        .max_http_header_data = HEADER_BYTES,
        .pt_serv_buf_size = BYTES_PER_READ,
        .alpn = "http/1.1",
        .gid = -1,
        .uid = -1,
        .user = server,
    };
    if (server->certificate != NULL)
        info.options |= LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT | LWS_SERVER_OPTION_CREATE_VHOST_SSL_CTX;
    lws_set_log_level(0, NULL);
    server->context = lws_create_context(&info);
    server->vhost = server->context != NULL ? lws_create_vhost(server->context, &info) : NULL;
    return server->vhost != NULL;
}

/* libwebsockets closes it in the end. */
static bool watch_descriptor(Server *server, int descriptor)
{
    lws_sock_file_fd_type file = {.filefd = descriptor};
    return descriptor >= 0 &&
           lws_adopt_descriptor_vhost(server->vhost, LWS_ADOPT_RAW_FILE_DESC, file, SUBPROTOCOL, NULL) != NULL;
}

static int create_timer(void)
{
    int timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    struct itimerspec period = {.it_interval.tv_nsec = SWEEP_NANOSECONDS, .it_value.tv_nsec = SWEEP_NANOSECONDS};
    if (timer >= 0)
        timerfd_settime(timer, 0, &period, NULL);
    return timer;
}

static void serve_then_close(Server *server)
{
    while (!server->stopping && lws_service(server->context, 0) >= 0)
        continue;
    runtime_begin_closing(server->runtime);
    while (!runtime_has_closed(server->runtime) && lws_service(server->context, 0) >= 0)
        continue;
    server->leaving = true;
    for (size_t i = 0; i < server->connections.count; i++)
        connection_has_mail(server->connections.items[i]);
    double deadline = clock_now() + SECONDS_TO_LEAVE;
    while (server->connections.count > 0 && clock_now() < deadline && lws_service(server->context, 0) >= 0)
        continue;
}

bool net_serve(const Listener *listener, RuntimeSetup setup, SettingsSource source, int stop,
               void (*ready)(const Listener *), Problem *problem)
{
    Certificate *certificate = certificate_read(setup.settings, problem);
    if (problem->found)
        return false;
    Server server = {.settings = settings_retain((Settings *)setup.settings),
                     .certificate = certificate,
                     .listener = listener,
                     .stop = stop,
                     .viewer_folder = path_beside_program(VIEWER_FOLDER)};
    server.descriptor_limit = fit_descriptor_limit(setup.settings->limits.connections);
    if (create_context(&server) && watch_descriptor(&server, listener->socket) && watch_descriptor(&server, stop) &&
        watch_descriptor(&server, create_timer())) {
        setup.wake = wake;
        setup.wake_context = server.context;
        server.runtime = runtime_create(&setup);
        server.vmc = setup.vmc;
        if (vmc_start(server.vmc, server.runtime, problem)) {
            server.reloader = reloader_start(&server, source);
            ready(listener);
            serve_then_close(&server);
            reloader_stop(server.reloader);
            server.reloader = NULL;
        }
        vmc_stop(server.vmc);
        runtime_stop(server.runtime);
    } else {
        problem_set(problem, 0, "libwebsockets does not start");
    }
    if (server.context != NULL)
        lws_context_destroy(server.context);
    if (server.runtime != NULL)
        runtime_destroy(server.runtime);
    settings_free(server.settings);
    certificate_free(server.certificate);
    free(server.connections.items);
    free(server.uploads.items);
    free(server.viewer_folder);
    return !problem->found;
}
