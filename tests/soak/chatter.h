/* An endless, varied conversation. */
#ifndef GESTUS_TESTS_CHATTER_H
#define GESTUS_TESTS_CHATTER_H

#include "bml/base/base.h"

typedef struct {
    Random random;
    unsigned blocks;   /* written so far; no id is used twice */
    unsigned visitors; /* nor is a visitor's name */
    bool has_visitor;
    void (*send)(void *context, const char *character, const char *input);
    void *context;
} Chatter;

/* She stays for the whole run, and visitors come and go. */
#define RESIDENT "ann"

/* Sends one block, and now and then a command as well. */
void chatter_send(Chatter *chatter);

/* Sends the visitor away, ends all blocks and puts the resident back in her place. */
void chatter_hush(Chatter *chatter);

#endif
