/* Lips from sound alone. Its loudness picks a rung on a ladder of mouth shapes, and how far that shape is taken. */
#ifndef GESTUS_SPEECH_LIPS_LADDER_H
#define GESTUS_SPEECH_LIPS_LADDER_H

#include "bml/speech/speech.h"

enum { MOST_RUNGS = 16, MOST_SWITCHED = 48, SWITCHED_NAME_SIZE = 64, NOTHING_SWITCHED = -1 };

typedef struct {
    float trigger; /* the level from which it is in force */
    Viseme viseme;
    float jaw, rounding; /* at full extent */
} Rung;

/* Shows one shape at a time, whole: the frames of a sprite or a texture. */
typedef struct {
    char names[MOST_SWITCHED][SWITCHED_NAME_SIZE];
    int name_count; /* 0 if it is off */
    int rest;       /* an index in `names`, as `frames` holds */
    struct {
        uint8_t frames[MOST_SWITCHED];
        int count;
    } sequences[VISEME_COUNT];
    float rollback;
} Switcher;

/* Times are seconds, and levels are root mean squares, of full scale. */
typedef struct {
    Rung rungs[MOST_RUNGS]; /* by rising trigger */
    int rung_count;
    bool dynamics;
    float primary_bias, secondary_mix;
    float update_delay, on, off, look_ahead;
    float low_cut, high_cut; /* hertz; 0 for none */
    float floor, ceiling;
    bool automatic_gain;
    Switcher switcher;
} LadderSettings;

/* Reads the "ladder" object of the config. False, with the problem set, if it is wrong. */
bool ladder_settings_read(const JsonAt *at, LadderSettings *settings);

/* Zeroed is at rest. */
typedef struct {
    float lows[2], highs[2]; /* the filters' memory */
    double energy, samples;  /* heard in this tick */
    float last_power, peak, background;
    float level, usual_level;
    int ticks_to_update;
    int rung, secondary; /* counted from 1; 0 for none */
    float extent, secondary_extent;
    float extents[MOST_RUNGS][2], loudness[2], emphasis[2]; /* each smoothed once, and again */
    int switched_rung;
    float progress; /* through the frames of that rung */
    Random random;
} Ladder;

/* Takes in sound that belongs to the coming tick. To be in time with the lips, it is that of `look_ahead` from now.
 * `gain` counts only with automatic gain. */
void ladder_hear(Ladder *ladder, const LadderSettings *settings, const int16_t *samples, size_t count, int rate,
                 float gain);

/* One tick; if nothing was heard, a silent one. Allocates nothing. */
void ladder_step(Ladder *ladder, const LadderSettings *settings, Lips *lips);

/* Whether a silent step would change nothing. */
bool ladder_is_at_rest(const Ladder *ladder);

/* The index among the switcher's names of the one to show, or NOTHING_SWITCHED. */
int ladder_switched(const Ladder *ladder, const LadderSettings *settings);

#endif
