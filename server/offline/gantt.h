/* A block's schedule, drawn in text. */
#ifndef GESTUS_SERVER_OFFLINE_GANTT_H
#define GESTUS_SERVER_OFFLINE_GANTT_H

#include "bml/base/base.h"
#include "bml/timeline/feedback.h"

/* Appends lines of at most `columns` characters: a heading, a time axis, and each behaviour's bar and sync times. */
void gantt_draw(Text *out, const char *character, const Feedback *prediction, int columns);
void gantt_legend(Text *out, int columns);

#endif
