/* Uploads wait their turn. While they hold half of limits.inputBytes, only the oldest is read, and TCP holds back the
 * rest. They are counted by what has come, so one that stalls early keeps nobody waiting. */
#include "server/net/connection.h"

#include <string.h>

static void set_waiting(Connection *connection, bool waits)
{
    if (waits) /* libwebsockets sets it again after each read. */
        lws_set_timeout(connection->wsi, NO_PENDING_TIMEOUT, 0);
    connection_pause_reading(connection, waits);
}

static bool is_crowded(const Server *server)
{
    return server->upload_bytes > (size_t)server->settings->limits.input_bytes / 2;
}

void upload_queue_pace(Server *server)
{
    for (size_t i = 0; i < server->uploads.count; i++) {
        Connection *connection = server->uploads.items[i];
        set_waiting(connection, i > 0 && connection->wants_body && is_crowded(server));
    }
}

void upload_queue_join(Connection *connection)
{
    connection->is_upload = true;
    LIST_ADD(connection->server->uploads) = connection;
}

void upload_queue_count(Connection *connection, size_t length)
{
    Server *server = connection->server;
    if (!connection->is_upload)
        return;
    connection->uploaded_bytes += length;
    server->upload_bytes += length;
    if (is_crowded(server) && server->uploads.items[0] != connection)
        set_waiting(connection, true);
}

void upload_queue_leave(Connection *connection)
{
    Server *server = connection->server;
    if (!connection->is_upload)
        return;
    connection->is_upload = false;
    server->upload_bytes -= connection->uploaded_bytes;
    Connection **place = server->uploads.items;
    while (*place != connection)
        place++;
    memmove(place, place + 1, (size_t)(server->uploads.items + --server->uploads.count - place) * sizeof *place);
}

void upload_queue_finish(Connection *connection)
{
    if (!connection->is_upload)
        return;
    upload_queue_leave(connection);
    set_waiting(connection, false);
    upload_queue_pace(connection->server);
}
