/* Shows one mouth at a time, whole: the frames of a sprite or a texture. */
#ifndef GESTUS_SPEECH_LIPS_SWITCHER_H
#define GESTUS_SPEECH_LIPS_SWITCHER_H

#include "bml/speech/speech.h"

enum { MOST_SWITCHED = 48, SWITCHED_NAME_SIZE = 64, NOTHING_SWITCHED = -1 };

/* In place of a viseme: the mouth goes back to rest. */
enum { NO_SEQUENCE = -1 };

typedef struct {
    char names[MOST_SWITCHED][SWITCHED_NAME_SIZE];
    int name_count; /* 0 if it is off */
    int rest;       /* an index in `names`, as `frames` holds */
    struct {
        uint8_t frames[MOST_SWITCHED];
        int count;
    } sequences[VISEME_COUNT];
    float rollback;
    float on, off; /* seconds for a sequence to play forward, and back */
} SwitcherSettings;

/* Zeroed is at rest. */
typedef struct {
    bool playing;
    Viseme sequence;
    float progress; /* through its frames */
    Viseme followed;
} Switcher;

/* One tick towards `extent` of a viseme that has frames, or of NO_SEQUENCE. */
void switcher_step(Switcher *switcher, const SwitcherSettings *settings, int sequence, float extent);

/* One tick towards the strongest viseme of the lips, or the likest that has frames. */
void switcher_follow(Switcher *switcher, const SwitcherSettings *settings, const Lips *lips);

/* The index among the names of the one to show, or NOTHING_SWITCHED. */
int switcher_shown(const Switcher *switcher, const SwitcherSettings *settings);

#endif
