/* Who may ask. A page in the user's browser can reach loopback, so even there Host and Origin are checked. */
#include "server/net/connection.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

enum { HOST_SIZE = 300, TOKEN_SIZE = 4096 };

static bool is_listed(const NameList *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], "*") == 0 || strcasecmp(list->items[i], name) == 0)
            return true;
    return false;
}

/* Only a name can be pointed at this machine by someone else's DNS, so every address is allowed. */
static bool host_is_allowed(const Server *server, const char *host)
{
    bool bracketed = host[0] == '[';
    size_t length = strcspn(host + bracketed, bracketed ? "]" : ":");
    /* Nothing but a port may follow: libwebsockets joins repeated headers, and ends a line at a %0A in the URL. */
    const char *rest = host + bracketed + length;
    rest += bracketed && *rest == ']';
    if (*rest != '\0' && (*rest != ':' || rest[1 + strspn(rest + 1, "0123456789")] != '\0'))
        return false;
    char name[HOST_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)length, host + bracketed);
    struct in6_addr address;
    return inet_pton(bracketed ? AF_INET6 : AF_INET, name, &address) == 1 || strcasecmp(name, "localhost") == 0 ||
           strcasecmp(name, server->listener->host) == 0 || is_listed(&server->settings->allowed_hosts, name);
}

static bool origin_is_allowed(const Server *server, const char *origin, const char *host)
{
    const char *authority = strncmp(origin, "http://", 7) == 0    ? origin + 7
                            : strncmp(origin, "https://", 8) == 0 ? origin + 8
                                                                  : "";
    /* It is sent back in a header. */
    for (const char *at = origin; *at != '\0'; at++)
        if (*at <= ' ' || *at > '~')
            return false;
    return strcasecmp(authority, host) == 0 || is_listed(&server->settings->allowed_origins, origin);
}

bool guard_admits(Connection *connection, Refusal *refusal)
{
    const Server *server = connection->server;
    request_read_line(connection->wsi, &connection->request);
    char host[HOST_SIZE], origin[sizeof connection->request.origin];
    if (request_header(connection->wsi, WSI_TOKEN_HOST, host, sizeof host) == NULL || host[0] == '\0')
        return refuse(refusal, HTTP_STATUS_BAD_REQUEST, "the request needs a Host header");
    if (!host_is_allowed(server, host))
        return refuse(refusal, HTTP_STATUS_FORBIDDEN, "the Host \"%s\" is not in server.allowedHosts", host);
    if (request_header(connection->wsi, WSI_TOKEN_ORIGIN, origin, sizeof origin) == NULL ||
        (origin[0] != '\0' && !origin_is_allowed(server, origin, host)))
        return refuse(refusal, HTTP_STATUS_FORBIDDEN, "the Origin \"%s\" is not in server.allowedOrigins", origin);
    memcpy(connection->request.origin, origin, strlen(origin) + 1);

    int limit = server->settings->limits.connections;
    if (server->connections.count > (size_t)limit)
        return refuse(refusal, HTTP_STATUS_SERVICE_UNAVAILABLE,
                      "the server already has %d connections (server.limits.connections)", limit);
    return request_read_options(connection, refusal);
}

static bool read_grant(Connection *connection, Problem *problem)
{
    static const char SCHEME[] = "Bearer ";
    const char *secret = net_token();
    connection->grant = FULL_GRANT;
    if (secret == NULL)
        return true;
    char offered[TOKEN_SIZE];
    if (request_argument(connection->wsi, "token", offered, sizeof offered) != NULL && offered[0] != '\0' &&
        token_read(offered, secret, clock_unix(), &connection->grant, problem))
        return true;
    request_header(connection->wsi, WSI_TOKEN_HTTP_AUTHORIZATION, offered, sizeof offered);
    if (strncasecmp(offered, SCHEME, strlen(SCHEME)) == 0)
        return token_read(offered + strlen(SCHEME), secret, clock_unix(), &connection->grant, problem);
    return problem_set(problem, 0, "this server needs its token, as \"Authorization: Bearer\" or ?token=");
}

bool guard_covers_every_scene(const Connection *connection)
{
    return strcmp(connection->grant.scene, EVERY_SCENE) == 0;
}

bool guard_has_token(Connection *connection, bool drives, Refusal *refusal)
{
    const Grant *grant = &connection->grant;
    const char *scene = connection->request.scene;
    Problem problem = {0};
    if (!read_grant(connection, &problem))
        refuse(refusal, HTTP_STATUS_UNAUTHORIZED, "%s", problem.message);
    else if (!guard_covers_every_scene(connection) && strcmp(grant->scene, scene) != 0)
        refuse(refusal, HTTP_STATUS_FORBIDDEN, "the token is for the scene \"%s\", and ?scene= means \"%s\"",
               grant->scene, scene);
    else if (drives && grant->only_watches)
        refuse(refusal, HTTP_STATUS_FORBIDDEN, "the token is only for watching");
    else
        return true;
    connection->server->counts.token_refusals++;
    return false;
}
