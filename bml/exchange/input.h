/* A request to a scene, parsed. */
#ifndef GESTUS_EXCHANGE_INPUT_H
#define GESTUS_EXCHANGE_INPUT_H

#include "bml/body/body.h"
#include "bml/parse/parse.h"

typedef struct Input Input;

struct Input {
    char *character; /* the command's, else the request's, else "default" */
    Blocks blocks;
    Command command;       /* used if there are no blocks */
    BasePose *base;        /* of a `base` command */
    struct Saying *saying; /* of a `say` command */
};

#endif
