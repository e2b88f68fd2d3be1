/* Avatars' files, to viewers and from them. */
#include "server/net/connection.h"

#include <string.h>

/* The rest of the path is only ever compared with the hashes of the files that are held. */
bool avatar_get(Connection *connection, Refusal *refusal)
{
    const char *id = connection->request.path + strlen(AVATARS_PREFIX);
    AvatarFile *file = runtime_find_avatar(connection->server->runtime, id);
    if (file == NULL)
        return refuse(
            refusal, HTTP_STATUS_NOT_FOUND,
            "there is no such avatar, or nobody wore it and it has made room for others (server.limits.avatarBytes)");
    reply_begin(connection, HTTP_STATUS_OK, "model/gltf-binary", file->length, "");
    if (connection->request.method != METHOD_HEAD)
        connection->reply.avatar = file;
    else
        avatar_file_release(file);
    return true;
}

size_t avatar_most_bytes(const Connection *connection)
{
    int limit = connection->server->settings->limits.avatar_bytes;
    return (size_t)(limit < AVATAR_MOST_FILE_BYTES ? limit : AVATAR_MOST_FILE_BYTES);
}

bool avatar_admit(const Connection *connection, double length, Refusal *refusal)
{
    if (length > AVATAR_MOST_FILE_BYTES)
        return refuse(refusal, HTTP_STATUS_REQ_ENTITY_TOO_LARGE, "an avatar's file is limited to %d MiB",
                      AVATAR_MOST_FILE_BYTES >> 20);
    if (length > (double)avatar_most_bytes(connection))
        return refuse(refusal, HTTP_STATUS_REQ_ENTITY_TOO_LARGE,
                      "the file is larger than all uploaded avatars may be (server.limits.avatarBytes)");
    return true;
}
