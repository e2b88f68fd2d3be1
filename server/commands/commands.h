/* The table of commands, and those that run a server or speak to one. server/offline has the rest. */
#ifndef GESTUS_SERVER_COMMANDS_H
#define GESTUS_SERVER_COMMANDS_H

#include "server/cli/cli.h"

extern const CliCommand COMMANDS[];

int command_serve(const Arguments *arguments);
int command_send(const Arguments *arguments);
int command_say(const Arguments *arguments);
int command_token(const Arguments *arguments);
int command_voices(const Arguments *arguments);

#endif
