/* The life of an HTTP connection: one request, one reply, then it closes. */
#include "server/net/connection.h"

#include <sys/socket.h>

enum { SECONDS_TO_READ_A_PIECE = 30, SECONDS_TO_DISCARD_A_BODY = 2, SECONDS_OF_SURPLUS = 3 };

static void proceed(Connection *connection)
{
    if (connection->reply.state != REPLY_UNKNOWN)
        lws_callback_on_writable(connection->wsi);
    else if (connection->mailbox != NULL) /* A block may take any time. */
        lws_set_timeout(connection->wsi, NO_PENDING_TIMEOUT, 0);
}

int http_begin(Connection *connection)
{
    if (connection->reply.state != REPLY_UNKNOWN || connection->mailbox != NULL)
        return 0; /* A pipelined request is left for the client to send again. */
    connection->body_is_due = lws_hdr_total_length(connection->wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH) > 0 ||
                              lws_hdr_total_length(connection->wsi, WSI_TOKEN_HTTP_TRANSFER_ENCODING) > 0;
    route_request(connection);
    proceed(connection);
    return 0;
}

int http_receive(Connection *connection, const char *bytes, size_t length)
{
    if (connection->wants_body)
        input_buffer_add(connection, bytes, length);
    size_t most = (size_t)connection->server->settings->limits.message_bytes;
    if (connection->input.length > (connection->request.form == INPUT_AVATAR ? avatar_most_bytes(connection) : most))
        return -1;
    return connection->reply.state == REPLY_SENT && clock_now() > connection->give_up_time ? -1 : 0;
}

/* libwebsockets never consumes bytes that follow a body, and reports the body's end again at every turn of its loop.
 * That keeps a processor busy, so the answer gets only a short time to come. */
static int endure_surplus(Connection *connection)
{
    if (connection->give_up_time == 0)
        connection->give_up_time = clock_now() + SECONDS_OF_SURPLUS;
    if (clock_now() < connection->give_up_time)
        return 0;
    if (connection->reply.state == REPLY_UNKNOWN) {
        Refusal refusal = {0};
        refuse(&refusal, HTTP_STATUS_BAD_REQUEST, "more bytes followed the body, so its answer was not waited for");
        reply_refusal(connection, &refusal, "");
        reply_send(connection);
    }
    return -1;
}

int http_end_of_body(Connection *connection)
{
    if (connection->reply.state == REPLY_SENT)
        return -1;
    if (connection->body_has_ended)
        return endure_surplus(connection);
    connection->body_has_ended = true;
    if (connection->wants_body) {
        connection->wants_body = false;
        route_submit(connection);
    }
    proceed(connection);
    return 0;
}

/* Closing on a body that is still coming would reset the connection, and the client might never read our refusal. */
static int finish(Connection *connection)
{
    connection->reply.state = REPLY_SENT;
    if (!connection->body_is_due || connection->body_has_ended)
        return -1;
    shutdown(lws_get_socket_fd(connection->wsi), SHUT_WR);
    connection->give_up_time = clock_now() + SECONDS_TO_DISCARD_A_BODY;
    lws_set_timeout(connection->wsi, PENDING_TIMEOUT_HTTP_CONTENT, SECONDS_TO_DISCARD_A_BODY);
    return 0;
}

int http_writable(Connection *connection)
{
    Reply *reply = &connection->reply;
    if (reply->state != REPLY_UNKNOWN)
        upload_queue_finish(connection);
    if (reply->state == REPLY_STREAMING && !reply_has_unsent(reply))
        answer_from_mail(connection);
    if (reply_has_unsent(reply)) {
        lws_set_timeout(connection->wsi, PENDING_TIMEOUT_HTTP_CONTENT, SECONDS_TO_READ_A_PIECE);
        lws_callback_on_writable(connection->wsi);
        return reply_send(connection) ? 0 : -1;
    }
    if (reply->state == REPLY_COMPLETE)
        return finish(connection);
    if (reply->state == REPLY_STREAMING) {
        lws_set_timeout(connection->wsi, NO_PENDING_TIMEOUT, 0);
        return mailbox_has_overflowed(connection->mailbox) || connection->server->leaving ? -1 : 0;
    }
    return 0;
}

void http_has_mail(Connection *connection)
{
    if (connection->reply.state == REPLY_UNKNOWN && connection->mailbox != NULL)
        answer_from_mail(connection);
    if (connection->reply.state != REPLY_UNKNOWN)
        lws_callback_on_writable(connection->wsi);
}
