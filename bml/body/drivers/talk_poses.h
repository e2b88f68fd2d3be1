/* The poses of a talking hand: where it waits, and how it makes a beat. None depicts anything. */
#ifndef GESTUS_BODY_DRIVERS_TALK_POSES_H
#define GESTUS_BODY_DRIVERS_TALK_POSES_H

#include "bml/body/pipeline/inputs.h"

/* Places are out, up and forward from the chest, in arm lengths. */
typedef struct {
    HandForm form;
    vec3s place; /* where it lands */
    vec3s way;   /* that it travels to get there; the length is the size of the beat */
    float force; /* 0 to 1: how much the wrist, fingers and shoulder put into it */
} Beat;

vec3s talk_home_place(const Inputs *in, Side side, HandHome home);
Key talk_home_key(const Inputs *in, Side side, HandHome home, Random *random);

/* The way that a form usually goes, of unit length. */
vec3s talk_form_way(HandForm form);
void talk_beat_keys(const Inputs *in, const Beat *beat, Random *random, Key *ready, Key *stroke);

#endif
