#include "server/system/address.h"

#include <netdb.h>
#include <stdio.h>
#include <string.h>

const char *address_find(const char *host, int port, int type, struct sockaddr_storage *address, socklen_t *length)
{
    char service[16];
    snprintf(service, sizeof service, "%d", port);
    struct addrinfo *found = NULL, wanted = {.ai_socktype = type, .ai_flags = AI_NUMERICSERV};
    int error = getaddrinfo(host, service, &wanted, &found);
    if (error != 0 || found == NULL)
        return gai_strerror(error);
    const struct addrinfo *chosen = found;
    for (const struct addrinfo *other = found; other != NULL && chosen->ai_family != AF_INET; other = other->ai_next)
        chosen = other->ai_family == AF_INET ? other : chosen;
    memcpy(address, chosen->ai_addr, chosen->ai_addrlen);
    *length = chosen->ai_addrlen;
    freeaddrinfo(found);
    return NULL;
}
