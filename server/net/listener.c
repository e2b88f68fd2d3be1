/* We listen ourselves: libwebsockets widens some addresses to every interface, and does not say why a bind failed. */
#include "server/net/connection.h"

#include "server/system/address.h"

#include <errno.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_ACCEPTED_AT_ONCE = 64,
    SPARE_DESCRIPTORS = 64, /* for files and voices */
    UNSENT_BYTES = 4096,    /* that the kernel may hold: any more would be stale frames for a slow client */
};

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_storage storage;
} Address;

static bool is_loopback(const Address *address)
{
    if (address->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    return ntohl(address->v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static bool resolve(const char *host, int port, Address *address, socklen_t *size, Problem *problem)
{
    char bare[256];
    size_t length = strlen(host);
    bool bracketed = length > 2 && host[0] == '[' && host[length - 1] == ']';
    snprintf(bare, sizeof bare, "%.*s", (int)length - 2 * bracketed, host + bracketed);
    const char *failure = address_find(bare, port, SOCK_STREAM, &address->storage, size);
    return failure == NULL || problem_set(problem, 0, "cannot find the address \"%s\": %s", host, failure);
}

static void write_url(Listener *listener, const char *scheme)
{
    Address bound = {0};
    socklen_t length = sizeof bound;
    getsockname(listener->socket, &bound.any, &length);
    char host[INET6_ADDRSTRLEN + IF_NAMESIZE] = "", port[8] = "";
    getnameinfo(&bound.any, length, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(listener->url, sizeof listener->url, bound.any.sa_family == AF_INET6 ? "%s://[%s]:%s" : "%s://%s:%s",
             scheme, host, port);
}

/* A client that vanishes without a word holds its scene until TCP notices, which by default takes over two hours. */
enum { SECONDS_BEFORE_KEEPALIVE = 60, SECONDS_BETWEEN_KEEPALIVES = 10 };

static bool set_option(int socket, int level, int option, int value)
{
    return setsockopt(socket, level, option, &value, sizeof value) == 0;
}

bool listener_open(Listener *listener, const char *host, int port, bool secure, Problem *problem)
{
    Address address = {0};
    socklen_t length;
    if (!resolve(host, port, &address, &length, problem))
        return false;
    if (!is_loopback(&address) && net_token() == NULL)
        return problem_set(problem, 0, "other machines could reach %s, so it needs a shared secret: set GESTUS_TOKEN",
                           host);

    *listener = (Listener){.host = host, .is_loopback = is_loopback(&address)};
    listener->socket = socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener->socket >= 0 && set_option(listener->socket, SOL_SOCKET, SO_REUSEADDR, 1) &&
        bind(listener->socket, &address.any, length) == 0 && listen(listener->socket, SOMAXCONN) == 0) {
        write_url(listener, secure ? "https" : "http");
        return true;
    }
    if (errno == EADDRINUSE)
        problem_set(problem, 0, "port %d of %s is in use; stop what has it, or pick another with --port", port, host);
    else
        problem_set(problem, 0, "cannot listen on port %d of %s: %s", port, host, strerror(errno));
    if (listener->socket >= 0)
        close(listener->socket);
    return false;
}

void listener_accept(Server *server)
{
    for (int count = 0; count < MOST_ACCEPTED_AT_ONCE; count++) {
        int client = accept4(server->listener->socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (client < 0)
            return;
        /* A new descriptor is the lowest that is free, so its number says how many are open. */
        if (client >= server->descriptor_limit - SPARE_DESCRIPTORS) {
            close(client);
            continue;
        }
        set_option(client, IPPROTO_TCP, TCP_NODELAY, 1);
        set_option(client, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES);
        set_option(client, SOL_SOCKET, SO_KEEPALIVE, 1);
        set_option(client, IPPROTO_TCP, TCP_KEEPIDLE, SECONDS_BEFORE_KEEPALIVE);
        set_option(client, IPPROTO_TCP, TCP_KEEPINTVL, SECONDS_BETWEEN_KEEPALIVES);
        lws_adopt_socket_vhost(server->vhost, client);
    }
}
