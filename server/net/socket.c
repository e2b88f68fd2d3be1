/* The life of a WebSocket. */
#include "server/net/connection.h"

#include <assert.h>
#include <string.h>

enum { MOST_KEPT_INPUT_BYTES = 16 << 10, SECONDS_TO_SAY_GOODBYE = 5 };

static_assert(PACKET_HEADROOM >= LWS_PRE, "lws_write puts its header before the bytes");

static bool may_open(Connection *connection, Refusal *refusal)
{
    if (!request_read(connection, refusal) || !guard_has_token(connection, refusal))
        return false;
    if (connection->request.method != METHOD_GET || strcmp(connection->request.path, "/ws") != 0)
        return refuse(refusal, HTTP_STATUS_NOT_FOUND, "the WebSocket is at /ws");
    char offered[256];
    request_header(connection->wsi, WSI_TOKEN_PROTOCOL, offered, sizeof offered);
    if (offered[0] != '\0' && strstr(offered, SUBPROTOCOL) == NULL)
        return refuse(refusal, HTTP_STATUS_BAD_REQUEST, "ask for no subprotocol, or for \"" SUBPROTOCOL "\"");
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
    stage_watch(connection->stage, connection->mailbox, &connection->request.subscription);
}

static int close_with(Connection *connection, enum lws_close_status status, const char *reason)
{
    lws_close_reason(connection->wsi, status, (unsigned char *)reason, strlen(reason));
    return -1;
}

/* A client that sends faster than its scene takes is slowed down, and loses nothing. */
static void pace_reading(Connection *connection)
{
    bool paused = mailbox_is_congested(connection->mailbox);
    if (paused != connection->reading_paused)
        lws_rx_flow_control(connection->wsi, !paused);
    connection->reading_paused = paused;
}

static void take_message(Connection *connection)
{
    if (lws_frame_is_binary(connection->wsi)) {
        Problem problem = {0};
        problem_set(&problem, 0, "send BML and commands as text messages, not binary");
        mailbox_refuse(connection->mailbox, &problem, NULL);
        socket_has_news(connection);
        return;
    }
    RawInput input = {connection->input.bytes, connection->input.length, connection->request.subscription.character,
                      true};
    stage_submit(connection->stage, connection->mailbox, &input, INPUT_ANY);
    pace_reading(connection);
}

int socket_receive(Connection *connection, const char *bytes, size_t length)
{
    int limit = connection->server->settings->limits.message_bytes;
    if (connection->input.length + length > (size_t)limit) {
        char reason[100];
        snprintf(reason, sizeof reason, "a message is over %d bytes (server.limits.messageBytes)", limit);
        return close_with(connection, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, reason);
    }
    text_append(&connection->input, bytes, length);
    if (!lws_is_final_fragment(connection->wsi))
        return 0;
    take_message(connection);
    text_clear(&connection->input);
    if (connection->input.capacity > MOST_KEPT_INPUT_BYTES)
        text_free(&connection->input);
    return 0;
}

/* Stops when the kernel takes no more, since libwebsockets would queue the rest without limit. */
static bool send_letters(Connection *connection)
{
    while (connection->next_letter < connection->letters.count && !lws_partial_buffered(connection->wsi)) {
        Packet *packet = connection->letters.items[connection->next_letter++].packet;
        if (packet != NULL && lws_write(connection->wsi, packet_bytes(packet), packet->length,
                                        packet->binary ? LWS_WRITE_BINARY : LWS_WRITE_TEXT) < 0)
            return false;
    }
    return true;
}

int socket_writable(Connection *connection)
{
    if (mailbox_has_overflowed(connection->mailbox))
        return close_with(connection, LWS_CLOSE_STATUS_POLICY_VIOLATION,
                          "too much unread feedback (server.limits.feedbackBytes)");
    bool resumed = connection->letters.count > 0;
    if (!resumed)
        mailbox_collect(connection->mailbox, &connection->letters);
    if (connection->letters.count == 0 && connection->server->leaving)
        return close_with(connection, LWS_CLOSE_STATUS_GOINGAWAY, "the server is shutting down");
    if (!send_letters(connection))
        return -1;
    bool done = connection->next_letter == connection->letters.count;
    if (done) {
        letters_clear(&connection->letters);
        connection->next_letter = 0;
    }
    if (resumed || !done || connection->server->leaving)
        lws_callback_on_writable(connection->wsi);
    return 0;
}

void socket_has_news(Connection *connection)
{
    if (connection->mailbox == NULL)
        return;
    /* A client that reads nothing will never be writable. */
    if (mailbox_has_overflowed(connection->mailbox) && connection->give_up_time == 0) {
        connection->give_up_time = clock_now() + SECONDS_TO_SAY_GOODBYE;
        lws_set_timeout(connection->wsi, PENDING_TIMEOUT_USER_OK, SECONDS_TO_SAY_GOODBYE);
    }
    pace_reading(connection);
    lws_callback_on_writable(connection->wsi);
}
