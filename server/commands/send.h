/* What the commands that post to a server share. */
#ifndef GESTUS_SERVER_COMMANDS_SEND_H
#define GESTUS_SERVER_COMMANDS_SEND_H

#include "server/commands/commands.h"
#include "server/net/net.h"
#include "server/record/record.h"

/* From the flags. False once it has reported a usage error. */
bool read_destination(const Arguments *arguments, const char *route, Destination *destination);

/* Posts each entry, prints the feedback, and returns the exit status. */
int send_entries(const Destination *destination, const InputScript *script, const char *content_type);

#endif
