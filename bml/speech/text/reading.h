/* The step before every built-in voice: written text as the words that a person would say for it. */
#ifndef GESTUS_SPEECH_TEXT_READING_H
#define GESTUS_SPEECH_TEXT_READING_H

#include "bml/speech/speech.h"

/* A written word, and what is said for it. Both are bytes of their texts; the second may be empty. */
typedef struct {
    uint32_t offset, length;
    uint32_t spoken_offset, spoken_length;
} ReadingWord;

typedef struct {
    Text text;               /* words and punctuation, with single spaces */
    LIST(ReadingWord) words; /* in the order of both texts */
    LIST(VoiceCue) cues;     /* the request's and the text's own breaks, at offsets of `text` */
    Text warning;            /* names what is left out or only approximated; empty if nothing is */
} Reading;

/* Reads the request's text in its language, which is English if it is "". There may be no pronunciations. */
Reading reading_create(const VoiceRequest *request, const Pronunciations *pronunciations);
void reading_free(Reading *reading);

/* The request to give the voice. It borrows from both. */
VoiceRequest reading_request(const Reading *reading, const VoiceRequest *request);

/* The written words, timed by those that a voice found in the reading's text. Free the items. */
Words reading_time_words(const Reading *reading, const Word *spoken, size_t count);

/* A new utterance: the voice's answer to reading_request, with the written words in place of its own. */
const Utterance *reading_utterance(const Reading *reading, const Utterance *spoken, Problem *problem);

/* Of such an utterance: whether so many words are left out that it is no model for a recording of its text. */
bool reading_has_gaps(const Utterance *utterance);

#endif
