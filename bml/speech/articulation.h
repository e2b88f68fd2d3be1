/* Private: what each phoneme asks of the mouth. */
#ifndef GESTUS_SPEECH_ARTICULATION_H
#define GESTUS_SPEECH_ARTICULATION_H

#include "bml/speech/speech.h"

/* A value that a sound wants, and how hard it insists against its neighbours. */
typedef struct {
    float value, dominance;
} Pull;

typedef struct {
    const char *name;
    Pull shape; /* the value is the weight of the viseme */
    Pull jaw, rounding;
    Viseme viseme;
    bool vowel;
    const char *glide; /* the sound that a diphthong ends on */
} Articulation;

/* NULL if the name is neither ARPAbet nor IPA. */
const Articulation *articulation_of(const char *name);

/* The ARPAbet sound that looks most like an IPA one; NULL if there is none. */
const char *ipa_lookalike(const char *name);

#endif
