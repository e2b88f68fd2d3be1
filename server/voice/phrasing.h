/* What the built-in voices share: how each word is to be said, and the line that they put together from phrases. */
#ifndef GESTUS_VOICE_PHRASING_H
#define GESTUS_VOICE_PHRASING_H

#include "bml/speech/speech.h"

/* Seconds. */
#define SENTENCE_PAUSE 0.34
#define CLAUSE_PAUSE 0.16
#define EDGE_FADE 0.01

enum { LONGEST_PHRASE_BYTES = 300 };

typedef struct {
    double pause; /* before it */
    float rate, pitch, volume;
} WordStyle;

/* For the word at `offset`, or SIZE_MAX for the end. Offsets rise from call to call, and `cues_taken` starts at 0. */
WordStyle word_style_at(const VoiceRequest *request, size_t offset, size_t *cues_taken);

/* Rounds off the peaks that a raised volume would clip. */
int16_t sample_limited(double sample);

/* An utterance while it is being made. */
typedef struct {
    int rate;
    LIST(int16_t) samples;
    Words words;
    Phonemes phonemes;
    double pause; /* owed between the last phoneme and the next */
} SpeechDraft;

double draft_seconds(const SpeechDraft *draft);

/* Before a phrase whose first word has this style. A break that was asked for replaces the natural one. */
void draft_owe_pause(SpeechDraft *draft, const WordStyle *style, bool after_sentence);

/* Add the silence that is owed before a phrase, and at the end, less the margins that each phrase has round it. */
void draft_begin_phrase(SpeechDraft *draft, double lead, double tail);
void draft_end(SpeechDraft *draft, double last_pause, double tail);

/* It borrows from the draft. */
Utterance draft_view(const SpeechDraft *draft);

/* Frees the draft. NULL if the problem is set, or if the draft makes no utterance, which sets it. */
const Utterance *draft_finish(SpeechDraft *draft, Problem *problem);

#endif
