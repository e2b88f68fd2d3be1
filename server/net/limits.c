/* What one client may cost: the rate of its requests, and the time and memory of a message that is still arriving. */
#include "server/net/connection.h"

/* Clients this far into a message, or this far behind in reading, may be cut off to make room. */
enum { SMALL_MESSAGE_BYTES = 16 << 10, SMALL_BACKLOG_BYTES = 1 << 20 };

static void cut_off(Connection *connection, int status, int close_code, const Problem *why)
{
    input_buffer_clear(connection);
    if (connection->is_socket) {
        reply_with_close(connection, close_code, why->message);
        return;
    }
    connection->wants_body = false;
    reply_refusal(connection, &(Refusal){status, *why}, "");
    lws_callback_on_writable(connection->wsi);
}

/* The slowest gives way, so that nobody can fill the room and keep others out. Uploads wait instead. */
static void make_room(Server *server, const Connection *spared)
{
    int limit = server->settings->limits.input_bytes;
    while (server->arriving_bytes > (size_t)limit) {
        Connection *slowest = NULL;
        for (size_t i = 0; i < server->connections.count; i++) {
            Connection *other = server->connections.items[i];
            if (other != spared && !other->is_upload && other->input.length > SMALL_MESSAGE_BYTES &&
                (slowest == NULL || other->message_began < slowest->message_began))
                slowest = other;
        }
        if (slowest == NULL)
            return;
        Problem why = {0};
        problem_set(&why, 0, "over %d bytes are arriving, and yours the slowest (server.limits.inputBytes)", limit);
        cut_off(slowest, HTTP_STATUS_SERVICE_UNAVAILABLE, CLOSE_TRY_AGAIN_LATER, &why);
    }
}

void input_buffer_add(Connection *connection, const char *bytes, size_t length)
{
    if (connection->message_began == 0)
        connection->message_began = clock_now();
    text_append(&connection->input, bytes, length);
    connection->server->arriving_bytes += length;
    upload_queue_count(connection, length);
    if (connection->input.length > SMALL_MESSAGE_BYTES)
        make_room(connection->server, connection);
}

Text input_buffer_take(Connection *connection)
{
    Text input = connection->input;
    connection->server->arriving_bytes -= input.length;
    connection->input = (Text){0};
    connection->message_began = 0;
    text_put(&input, "");
    return input;
}

void input_buffer_clear(Connection *connection)
{
    Text input = input_buffer_take(connection);
    text_free(&input);
}

bool limits_admit_request(Connection *connection, const char *scene, Refusal *refusal)
{
    Server *server = connection->server;
    char address[64] = "";
    lws_get_peer_simple(connection->wsi, address, sizeof address);
    LeakyBucket *bucket = &server->requests[random_derive(random_derive(0, address), scene) % REQUEST_BUCKETS];
    int limit = server->settings->limits.requests_per_second;
    double now = clock_now();
    if (leaky_bucket_level(bucket, now) >= SECONDS_OF_BURST) {
        server->counts.rate_refusals++;
        return refuse(refusal, STATUS_TOO_MANY_REQUESTS,
                      "more than %d requests a second (server.limits.requestsPerSecond)", limit);
    }
    leaky_bucket_add(bucket, now, 1.0 / limit);
    return true;
}

static void check(Connection *connection, double now, bool short_of_memory)
{
    const Settings *settings = connection->server->settings;
    size_t whole_messages = connection->input.length / (size_t)settings->limits.message_bytes; /* of an avatar */
    double seconds = settings->limits.message_seconds * (double)(1 + whole_messages);
    Problem why = {0};
    if (connection->message_began > 0 && !connection->reading_paused && now - connection->message_began > seconds) {
        problem_set(&why, 0, "a message took over %g s to arrive (server.limits.messageSeconds)", seconds);
        cut_off(connection, HTTP_STATUS_REQUEST_TIMEOUT, LWS_CLOSE_STATUS_POLICY_VIOLATION, &why);
    } else if (short_of_memory && connection->mailbox != NULL) {
        mailbox_overflow_past(connection->mailbox, SMALL_BACKLOG_BYTES);
    }
}

void limits_sweep(Server *server)
{
    double now = clock_now();
    bool short_of_memory = !runtime_has_memory(server->runtime, &(Problem){0});
    for (size_t i = 0; i < server->connections.count; i++)
        check(server->connections.items[i], now, short_of_memory);
    upload_queue_pace(server);
}
