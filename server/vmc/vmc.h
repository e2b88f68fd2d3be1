/* Output in the VMC protocol: each target is a watcher of one character, whose frames go out as OSC over UDP.
 * docs/vmc.md has the messages. All of it belongs to the network thread. */
#ifndef GESTUS_VMC_H
#define GESTUS_VMC_H

#include "bml/wire/wire.h"
#include "server/live/live.h"

typedef struct Vmc Vmc;

/* Opens a socket for each target of the settings, and for `address` unless it is NULL. Names are looked up here, once.
 * NULL, with the problem set, if one cannot be found. */
Vmc *vmc_open(const Settings *settings, const char *address, Problem *problem);

/* Creates the characters, and keeps their scenes until vmc_stop. */
bool vmc_start(Vmc *vmc, Runtime *runtime, Problem *problem);

/* Sends what has come since the last call. It never waits: what the network does not take at once is dropped. */
void vmc_send_mail(Vmc *vmc);

/* Tells the receivers that the characters are gone. Call it before the runtime is destroyed. */
void vmc_stop(Vmc *vmc);
void vmc_close(Vmc *vmc); /* NULL is allowed */

#endif
