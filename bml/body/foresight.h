/* Prefetches, for a scene that steps many bodies. A step asks for the bulk of `BodyMoment.next` by itself. */
#ifndef GESTUS_BODY_FORESIGHT_H
#define GESTUS_BODY_FORESIGHT_H

#include "bml/body/body.h"

void body_prefetch_head(const Body *body);

/* A body's acts are a chain. Each of these asks for one, and returns it; or NULL if there are no more. */
const BodyAct *body_prefetch_first_act(const Body *body);
const BodyAct *body_prefetch_act_after(const BodyAct *act);

#endif
