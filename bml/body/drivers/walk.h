/* Where the body stands and which way it faces. The feet follow by themselves. */
#ifndef GESTUS_BODY_DRIVERS_WALK_H
#define GESTUS_BODY_DRIVERS_WALK_H

#include "bml/body/drivers/feet.h"
#include "bml/body/drivers/route.h"

void walk_step(Walk *walk, const Inputs *in, WalkLayer *layer);

/* Makes room for a path, which most bodies never need, before the first walk is played; and frees that. */
void walk_make_ready(Walk *walk);
void walk_free(Walk *walk);

/* Puts it elsewhere at once, with the feet yet to be planted; and moves it with an animation, feet and all. */
void walk_place(Walk *walk, WalkLayer *layer, vec3s position, float heading);
void walk_carry(Walk *walk, const Inputs *in, WalkLayer *layer, RootMotion motion);

/* Its acts: see playing.c, and route.h. */
Setback walk_setback(const Walk *walk, const Inputs *in, const BodyAct *act);
void walk_let_go(Walk *walk, const Inputs *in, WalkLayer *layer, const BodyAct *act);

#endif
