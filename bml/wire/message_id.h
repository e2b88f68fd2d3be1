#ifndef GESTUS_WIRE_MESSAGE_ID_H
#define GESTUS_WIRE_MESSAGE_ID_H

#include "bml/parse/parse.h"
#include "bml/wire/wire.h"

/* Appends block, block:behavior, block:sync or block:behavior:sync; nothing if it concerns no block. */
void wire_feedback_id(Text *id, const Feedback *feedback);

#endif
