/* Reads the face of a show's first character as its frames carry it. */
#ifndef GESTUS_TESTS_WATCH_H
#define GESTUS_TESTS_WATCH_H

#include "tests/unit/scene/show.h"

/* A show with a character in it. Unless it is `still`, it moves unasked. */
Show *watch_create(const char *config, bool still);

double watch_time(const Show *show);

/* 0 if the frame has no such shape. */
float watch_weight(const Show *show, const char *shape);
float watch_weight_at(Show *show, const char *shape, double time);

/* What one shape did from now until some time. A pulse is a stretch in which it is driven. */
typedef struct {
    float least, most, steepest; /* the last is a tick's change */
    int pulses;
    double first_start, shortest_gap, longest_gap; /* between starts */
    double shortest, longest;                      /* of whole pulses, as are the peaks */
    float lowest_peak, highest_peak;
    double share; /* of the ticks, in which it was driven */
} Course;

Course watch_course(Show *show, const char *shape, double until);

/* Says this, and runs until the line starts, which is the time returned. */
double watch_say(Show *show, const char *text);

#endif
