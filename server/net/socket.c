/* The life of a WebSocket. */
#include "server/net/connection.h"

#include <assert.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>

enum { SECONDS_BETWEEN_WARNINGS = 5 };

static_assert(PACKET_HEADROOM >= LWS_PRE, "lws_write puts its header before the bytes");

static bool may_open(Connection *connection, Refusal *refusal)
{
    if (!guard_admits(connection, refusal) || !guard_has_token(connection, false, refusal) ||
        !limits_admit_request(connection, connection->request.scene, refusal))
        return false;
    if (connection->request.method != METHOD_GET || strcmp(connection->request.path, "/ws") != 0)
        return refuse(refusal, HTTP_STATUS_NOT_FOUND, "the WebSocket is at /ws");
    char offered[256];
    request_header(connection->wsi, WSI_TOKEN_PROTOCOL, offered, sizeof offered);
    if (offered[0] != '\0' && strstr(offered, SUBPROTOCOL) == NULL)
        return refuse(refusal, HTTP_STATUS_BAD_REQUEST, "ask for no subprotocol, or for \"" SUBPROTOCOL "\"");
    const Runtime *runtime = connection->server->runtime;
    refusal->status = HTTP_STATUS_SERVICE_UNAVAILABLE;
    if (!runtime_has_memory(runtime, &refusal->problem))
        return false;
    /* A watcher may wait in the one scene that its token names, but may not use up the server's scenes. */
    bool only_watches = connection->request.subscription.only_watches = connection->grant.only_watches;
    if (only_watches && guard_covers_every_scene(connection) && !runtime_has_scene(runtime, connection->request.scene))
        return refuse(refusal, HTTP_STATUS_NOT_FOUND, "there is no such scene, and the token is only for watching");
    return connection_enter_scene(connection, refusal);
}

int socket_confirm(Connection *connection)
{
    if (connection->reply.state != REPLY_UNKNOWN || connection->mailbox != NULL)
        return -1;
    connection->is_socket = true;
    Refusal refusal = {0};
    if (may_open(connection, &refusal))
        return 0;
    reply_refusal(connection, &refusal, "");
    connection_write_now(connection, connection->reply.bytes.bytes, connection->reply.bytes.length);
    return -1;
}

void socket_open(Connection *connection)
{
    live_scene_watch(connection->live, connection->mailbox, &connection->request.subscription);
}

static int close_with(Connection *connection, int status, const char *reason)
{
    lws_close_reason(connection->wsi, status, (unsigned char *)reason, strlen(reason));
    return -1;
}

static bool is_past_its_rate(const Connection *connection, double now)
{
    return leaky_bucket_level(&connection->inputs, now) > SECONDS_OF_BURST;
}

/* A client that sends faster than its scene takes, or than it may, is slowed down, and loses nothing. */
static void pace_reading(Connection *connection)
{
    connection_pause_reading(connection,
                             mailbox_is_congested(connection->mailbox) || is_past_its_rate(connection, clock_now()));
}

static void count_input(Connection *connection)
{
    int limit = connection->server->settings->limits.inputs_per_second;
    double now = clock_now();
    leaky_bucket_add(&connection->inputs, now, 1.0 / limit);
    if (!is_past_its_rate(connection, now) || now < connection->told_of_rate + SECONDS_BETWEEN_WARNINGS)
        return;
    Problem problem = {0};
    problem_set(&problem, 0,
                "more than %d inputs a second (server.limits.inputsPerSecond); the rest are read more slowly", limit);
    mailbox_warn(connection->mailbox, CODE_LIMIT_EXCEEDED, &problem, NULL);
    connection->told_of_rate = now;
    connection->server->counts.rate_refusals++;
    socket_has_mail(connection);
}

/* The warning's code if the input must be refused, else NULL. */
static const char *find_refusal(Connection *connection, const RawInput *input, Problem *problem)
{
    if (lws_frame_is_binary(connection->wsi)) {
        problem_set(problem, 0, "send BML and commands as text messages, not binary");
        return CODE_PARSING_FAILURE;
    }
    if (connection->grant.only_watches && !input_is_command(input, NAMES("ping"))) {
        problem_set(problem, 0, "the token is only for watching, so this socket may send nothing but \"ping\"");
        connection->server->counts.token_refusals++;
        return CODE_FORBIDDEN;
    }
    return live_scene_has_room(connection->live, input, problem) ? NULL : CODE_LIMIT_EXCEEDED;
}

static void take_message(Connection *connection)
{
    const char *character = connection->request.subscription.character;
    RawInput input = {text_string(&connection->input), connection->input.length, character, true};
    Problem problem = {0};
    const char *code = find_refusal(connection, &input, &problem);
    if (code == NULL) {
        live_scene_submit(connection->live, connection->mailbox, input_buffer_take(connection), &input, INPUT_ANY);
    } else {
        mailbox_refuse(connection->mailbox, code, &problem, character[0] != '\0' ? character : NULL);
        socket_has_mail(connection);
    }
    count_input(connection);
}

static void check_expiry(Connection *connection)
{
    if (clock_unix() >= connection->grant.expiry)
        reply_with_close(connection, CLOSE_TOKEN_EXPIRED, "the token has expired");
}

void socket_check(Connection *connection)
{
    if (!connection->is_socket || connection->mailbox == NULL)
        return;
    check_expiry(connection);
    pace_reading(connection);
}

int socket_receive(Connection *connection, const char *bytes, size_t length)
{
    check_expiry(connection);
    if (connection->close_code != 0)
        return 0;
    int limit = connection->server->settings->limits.message_bytes;
    if (connection->input.length + length > (size_t)limit) {
        char reason[100];
        snprintf(reason, sizeof reason, "a message is over %d bytes (server.limits.messageBytes)", limit);
        return close_with(connection, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, reason);
    }
    input_buffer_add(connection, bytes, length);
    if (!lws_is_final_fragment(connection->wsi))
        return 0;
    take_message(connection);
    input_buffer_clear(connection);
    pace_reading(connection);
    return 0;
}

static void cork(const Connection *connection, int corked)
{
    setsockopt(lws_get_socket_fd(connection->wsi), IPPROTO_TCP, TCP_CORK, &corked, sizeof corked);
}

/* Stops when the kernel takes no more, since libwebsockets would queue the rest without limit. */
static bool send_envelopes(Connection *connection)
{
    while (connection->next_envelope < connection->envelopes.count && !lws_partial_buffered(connection->wsi)) {
        const Envelope *envelope = &connection->envelopes.items[connection->next_envelope++];
        Packet *packet = envelope->packet;
        if (envelope->kind == ENVELOPE_CLOSED) {
            reply_with_close(connection, LWS_CLOSE_STATUS_NORMAL, "the scene was closed");
            return true;
        }
        if (packet != NULL && lws_write(connection->wsi, packet_bytes(packet), packet->length,
                                        packet->binary ? LWS_WRITE_BINARY : LWS_WRITE_TEXT) < 0)
            return false;
    }
    return true;
}

int socket_writable(Connection *connection)
{
    if (connection->close_code != 0)
        return close_with(connection, connection->close_code, connection->close_reason);
    bool resumed = connection->envelopes.count > 0;
    if (!resumed)
        mailbox_collect(connection->mailbox, &connection->envelopes);
    if (connection->envelopes.count == 0 && connection->server->leaving)
        return close_with(connection, LWS_CLOSE_STATUS_GOINGAWAY, "the server is shutting down");
    /* One segment for a tick's many small messages costs both ends far less than one for each. */
    bool is_batch = connection->envelopes.count - connection->next_envelope > 1;
    if (is_batch)
        cork(connection, 1);
    if (!send_envelopes(connection))
        return -1;
    if (is_batch)
        cork(connection, 0);
    bool done = connection->next_envelope == connection->envelopes.count;
    if (done) {
        envelopes_clear(&connection->envelopes);
        connection->next_envelope = 0;
    }
    if (resumed || !done || connection->server->leaving)
        lws_callback_on_writable(connection->wsi);
    return 0;
}

void socket_has_mail(Connection *connection)
{
    if (connection->mailbox == NULL)
        return;
    if (mailbox_has_overflowed(connection->mailbox))
        reply_with_close(connection, LWS_CLOSE_STATUS_POLICY_VIOLATION,
                         "too much unread feedback (server.limits.feedbackBytes)");
    pace_reading(connection);
    lws_callback_on_writable(connection->wsi);
}
