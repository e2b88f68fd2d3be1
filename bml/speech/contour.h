/* Private: the loudness and pitch of speech from moment to moment. */
#ifndef GESTUS_SPEECH_CONTOUR_H
#define GESTUS_SPEECH_CONTOUR_H

#include "bml/speech/speech.h"

enum { CONTOUR_RATE = 100 };

/* Levels are decibels of full scale. Frame k covers the time from k to k + 1 hundredths of a second. */
typedef struct {
    float level;    /* of all the sound but its rumble */
    float sonority; /* of the band in which vowels are loud, smoothed to a peak for each syllable */
    float pitch;    /* semitones above 100 Hz, if it is voiced */
    bool voiced;
} ContourFrame;

typedef struct {
    ContourFrame *frames;
    size_t count;
    float loud;  /* the level of the loud vowels */
    float quiet; /* the level under which nobody speaks */
} Contour;

/* Free the frames. */
Contour contour_measure(const Utterance *sound);

#endif
