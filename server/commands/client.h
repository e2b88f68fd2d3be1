/* The client behind `send` and `say`, on libcurl. */
#ifndef GESTUS_SERVER_COMMANDS_CLIENT_H
#define GESTUS_SERVER_COMMANDS_CLIENT_H

#include "server/commands/commands.h"
#include "server/record/record.h"

typedef struct {
    const char *url; /* the server's */
    const char *route, *content_type;
    const char *scene, *character; /* or NULL */
    bool wait;
} Destination;

/* From the flags. False once it has reported a usage error. */
bool read_destination(const Arguments *arguments, const char *route, const char *content_type,
                      Destination *destination);

/* Posts each entry once the one before is answered, prints their messages as they come, and returns the exit status. It
 * stops at the first that cannot reach the server. */
int send_entries(const Destination *destination, const InputScript *script);

#endif
