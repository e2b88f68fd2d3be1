/* liblo encodes, but we send: its own sockets block, and it looks a name up again after a failure. */
#include "server/vmc/parts.h"

#include "server/system/address.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A datagram that needs no fragments on any usual link, IPv6 included. Each message follows its length. */
enum { MOST_DATAGRAM_BYTES = 1232, BUNDLE_HEADER_BYTES = 16, LENGTH_BYTES = 4 };

bool osc_open(Osc *osc, const char *host, int port, Problem *problem)
{
    *osc = (Osc){.socket = -1};
    /* Receivers mostly listen on IPv4 alone, which this prefers; nothing would tell us that they heard nothing. */
    const char *failure = address_find(host, port, SOCK_DGRAM, &osc->address, &osc->address_length);
    if (failure != NULL)
        return problem_set(problem, 0, "cannot find the VMC receiver \"%s\": %s", host, failure);
    osc->socket = socket(osc->address.ss_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return osc->socket >= 0 || problem_set(problem, 0, "cannot send VMC to \"%s\": %s", host, strerror(errno));
}

void osc_close(Osc *osc)
{
    if (osc->socket >= 0)
        close(osc->socket);
}

void osc_flush(Osc *osc)
{
    if (osc->bundle == NULL)
        return;
    size_t length = 0;
    void *bytes = lo_bundle_serialise(osc->bundle, NULL, &length);
    if (sendto(osc->socket, bytes, length, 0, (struct sockaddr *)&osc->address, osc->address_length) < 0 &&
        errno != EAGAIN && errno != ENOBUFS)
        osc->error = errno;
    free(bytes);
    lo_bundle_free_recursive(osc->bundle);
    osc->bundle = NULL;
}

static void add(Osc *osc, const char *path, lo_message message)
{
    size_t bytes = LENGTH_BYTES + lo_message_length(message, path);
    if (osc->bundle_bytes + bytes > MOST_DATAGRAM_BYTES)
        osc_flush(osc);
    if (osc->bundle == NULL) {
        osc->bundle = lo_bundle_new(LO_TT_IMMEDIATE);
        osc->bundle_bytes = BUNDLE_HEADER_BYTES;
    }
    lo_bundle_add_message(osc->bundle, path, message);
    osc->bundle_bytes += bytes;
}

void osc_add_floats(Osc *osc, const char *path, const char *name, const float *values, int count)
{
    lo_message message = lo_message_new();
    if (name != NULL)
        lo_message_add_string(message, name);
    for (int i = 0; i < count; i++)
        lo_message_add_float(message, values[i]);
    add(osc, path, message);
}

void osc_add_integer(Osc *osc, const char *path, int value)
{
    lo_message message = lo_message_new();
    lo_message_add_int32(message, value);
    add(osc, path, message);
}
