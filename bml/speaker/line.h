/* An act of speech: from its voice job to the messages that play it. */
#ifndef GESTUS_SPEAKER_LINE_H
#define GESTUS_SPEAKER_LINE_H

#include "bml/speaker/speaker.h"

/* These do what a Kind's functions do. */
void line_prepare(Speaker *speaker, Act *act);
void line_play(Act *act);
double line_next_break(const Act *act, double now);
void line_release(Act *act);

void line_change_volume(Act *act, double time, double volume, double seconds);
void line_announce(const Line *line, Outbox *outbox, double from);
void line_keep_clients_told(Line *line);
void line_tell_stop(const Line *line, Outbox *outbox);

#endif
