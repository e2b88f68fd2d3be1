#include "server/net/connection.h"

#include <string.h>

enum { PIECE_BYTES = 64 << 10, SECONDS_TO_SAY_GOODBYE = 5 };

static const char *reason_for(int status)
{
    static const struct {
        int status;
        const char *reason;
    } REASONS[] = {{200, "OK"},
                   {204, "No Content"},
                   {400, "Bad Request"},
                   {401, "Unauthorized"},
                   {403, "Forbidden"},
                   {404, "Not Found"},
                   {405, "Method Not Allowed"},
                   {408, "Request Timeout"},
                   {411, "Length Required"},
                   {413, "Content Too Large"},
                   {426, "Upgrade Required"},
                   {429, "Too Many Requests"}};
    for (size_t i = 0; i < COUNT_OF(REASONS); i++)
        if (REASONS[i].status == status)
            return REASONS[i].reason;
    return "Service Unavailable";
}

void reply_begin(Connection *connection, int status, const char *type, size_t length, const char *headers)
{
    Text *out = &connection->reply.bytes;
    /* Never kept alive: a second request with a body on one connection can hang libwebsockets for good. */
    text_printf(out, "HTTP/1.1 %d %s\r\nConnection: close\r\nCache-Control: no-store\r\n", status, reason_for(status));
    text_printf(out, "X-Content-Type-Options: nosniff\r\nVary: Origin, Accept\r\n%s", headers);
    if (connection->request.origin[0] != '\0')
        text_printf(out, "Access-Control-Allow-Origin: %s\r\n", connection->request.origin);
    if (type != NULL)
        text_printf(out, "Content-Type: %s\r\n", type);
    if (length == SIZE_MAX)
        text_put(out, "Transfer-Encoding: chunked\r\n");
    else if (type != NULL)
        text_printf(out, "Content-Length: %zu\r\n", length);
    text_put(out, "\r\n");
    connection->reply.state = length == SIZE_MAX ? REPLY_STREAMING : REPLY_COMPLETE;
}

void reply_with(Connection *connection, int status, const char *type, const Text *body, const char *headers)
{
    reply_begin(connection, status, type, body->length, headers);
    if (connection->request.method != METHOD_HEAD)
        text_append(&connection->reply.bytes, body->bytes, body->length);
}

void reply_refusal(Connection *connection, const Refusal *refusal, const char *headers)
{
    Text body = {0};
    text_printf(&body, "%s\n", refusal->problem.message);
    if (refusal->status == HTTP_STATUS_UNAUTHORIZED)
        headers = "WWW-Authenticate: Bearer\r\n";
    else if (refusal->status == STATUS_TOO_MANY_REQUESTS)
        headers = "Retry-After: 1\r\n";
    reply_with(connection, refusal->status, "text/plain; charset=utf-8", &body, headers);
    text_free(&body);
}

void reply_stream(Connection *connection, const Text *piece, bool last)
{
    Reply *reply = &connection->reply;
    if (!reply_has_unsent(reply)) {
        text_clear(&reply->bytes);
        reply->sent = 0;
    }
    if (piece->length > 0)
        text_printf(&reply->bytes, "%zx\r\n%s\r\n", piece->length, piece->bytes);
    if (last) {
        text_put(&reply->bytes, "0\r\n\r\n");
        reply->state = REPLY_COMPLETE;
    }
}

static size_t tail_bytes(const Reply *reply)
{
    if (reply->avatar != NULL)
        return reply->avatar->length;
    return reply->sound != NULL ? reply->sound->sample_count * sizeof(int16_t) : 0;
}

static const char *tail_of(const Reply *reply)
{
    return reply->avatar != NULL ? reply->avatar->bytes : (const char *)reply->sound->samples;
}

bool reply_has_unsent(const Reply *reply)
{
    return reply->sent < reply->bytes.length + tail_bytes(reply);
}

static bool write_piece(Connection *connection, const char *bytes, size_t length)
{
    unsigned char piece[LWS_PRE + PIECE_BYTES];
    memcpy(piece + LWS_PRE, bytes, length);
    return lws_write(connection->wsi, piece + LWS_PRE, length, LWS_WRITE_HTTP) >= 0;
}

void connection_pause_reading(Connection *connection, bool paused)
{
    if (paused == connection->reading_paused)
        return;
    lws_rx_flow_control(connection->wsi, !paused);
    connection->reading_paused = paused;
    if (connection->message_began > 0) /* The wait was not its fault. */
        connection->message_began = clock_now();
}

void connection_write_now(Connection *connection, const char *bytes, size_t length)
{
    write_piece(connection, bytes, length < PIECE_BYTES ? length : PIECE_BYTES);
}

bool reply_send(Connection *connection)
{
    Reply *reply = &connection->reply;
    bool in_tail = reply->sent >= reply->bytes.length;
    const char *bytes =
        in_tail ? tail_of(reply) + (reply->sent - reply->bytes.length) : reply->bytes.bytes + reply->sent;
    size_t left = reply->bytes.length + (in_tail ? tail_bytes(reply) : 0) - reply->sent;
    size_t length = left < PIECE_BYTES ? left : PIECE_BYTES;
    reply->sent += length;
    return write_piece(connection, bytes, length);
}

void reply_with_close(Connection *connection, int close_code, const char *reason)
{
    if (connection->close_code != 0)
        return;
    connection->close_code = close_code;
    snprintf(connection->close_reason, sizeof connection->close_reason, "%.123s", reason);
    /* A client that reads nothing will never be writable. */
    lws_set_timeout(connection->wsi, PENDING_TIMEOUT_USER_OK, SECONDS_TO_SAY_GOODBYE);
    lws_callback_on_writable(connection->wsi);
}
