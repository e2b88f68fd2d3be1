/* In place of the recogniser, if it is configured: loudness picks a rung on a ladder of mouth shapes, and how far that
 * shape is taken. */
#ifndef GESTUS_SPEECH_LIPS_LADDER_H
#define GESTUS_SPEECH_LIPS_LADDER_H

#include "bml/speech/lips/switcher.h"

enum { MOST_RUNGS = 16 };

typedef struct {
    float trigger; /* the level from which it is in force */
    Viseme viseme;
    float jaw, rounding; /* at full extent */
} Rung;

/* Times are seconds, and levels are root mean squares, of full scale. */
typedef struct {
    bool enabled;
    Rung rungs[MOST_RUNGS]; /* by rising trigger */
    int rung_count;
    bool dynamics;
    float primary_bias, secondary_mix;
    float update_delay, on, off, look_ahead;
    float low_cut, high_cut; /* hertz; 0 for none */
    float floor, ceiling;
    bool automatic_gain;
    SwitcherSettings switcher;
} LadderSettings;

/* Reads the "ladder" object of the config, whose default is `usual`. False, with the problem set, if it is wrong. */
bool ladder_settings_read(const JsonAt *at, const cJSON *usual, LadderSettings *settings);

/* Zeroed is at rest. */
typedef struct {
    bool moves;              /* else a silent step would change nothing */
    float lows[2], highs[2]; /* the filters' memory */
    double energy, samples;  /* heard in this tick */
    float last_power, peak, background;
    float level, usual_level;
    int ticks_to_update;
    int rung, secondary; /* counted from 1; 0 for none */
    float extent, secondary_extent;
    float extents[MOST_RUNGS][2], loudness[2], emphasis[2]; /* each smoothed once, and again */
    Random random;
} Ladder;

/* Takes in sound that belongs to the coming tick. To be in time with the lips, it is that of `look_ahead` from now.
 * `gain` counts only with automatic gain. */
void ladder_hear(Ladder *ladder, const LadderSettings *settings, const int16_t *samples, size_t count, int rate,
                 float gain);

/* One tick; if nothing was heard, a silent one. Allocates nothing. */
void ladder_step(Ladder *ladder, const LadderSettings *settings, Lips *lips);

/* The viseme whose frames a switcher is to show, or NO_SEQUENCE. */
int ladder_sequence(const Ladder *ladder, const LadderSettings *settings);

#endif
