#ifndef GESTUS_ADDRESS_H
#define GESTUS_ADDRESS_H

#include <sys/socket.h>

/* A name that has both kinds of address, as localhost does, means the IPv4 one. `type` is SOCK_STREAM or SOCK_DGRAM.
 * Returns NULL, or why there is no address. */
const char *address_find(const char *host, int port, int type, struct sockaddr_storage *address, socklen_t *length);

#endif
