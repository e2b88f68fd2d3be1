/* Reads the face of a sim's first character as its frames carry it. */
#ifndef GESTUS_TESTS_WATCH_H
#define GESTUS_TESTS_WATCH_H

#include "tests/unit/scene/sim.h"

/* A sim with a character in it. Unless it is `still`, it moves unasked. */
Sim *watch_create(const char *config, bool still);

double watch_time(const Sim *sim);

/* 0 if the frame has no such shape. */
float watch_weight(const Sim *sim, const char *shape);
float watch_weight_at(Sim *sim, const char *shape, double time);

/* What one shape did from now until some time. A pulse is a stretch in which it is driven. */
typedef struct {
    float least, most, steepest; /* the last is a tick's change */
    int pulses;
    double first_start, shortest_gap, longest_gap; /* between starts */
    double shortest, longest;                      /* of whole pulses, as are the peaks */
    float lowest_peak, highest_peak;
    double share; /* of the ticks, in which it was driven */
} Course;

Course watch_course(Sim *sim, const char *shape, double until);

/* Says this, and runs until the line starts, which is the time returned. */
double watch_say(Sim *sim, const char *text);

#endif
