/* The words of a sound that arrives apart from its text, each with the best time that is known for it: the client's,
 * then an alignment's, then an estimate. Times are seconds from the first sample. */
#ifndef GESTUS_SPEECH_TRANSCRIPT_H
#define GESTUS_SPEECH_TRANSCRIPT_H

#include "bml/speech/running_prosody.h"

/* Zeroed is empty. */
typedef struct {
    Text text;
    Words words;     /* those that are far off are at INFINITY */
    size_t timed;    /* how many have the client's times */
    size_t measured; /* how many have those or an alignment's */
    double start;    /* of the sound that it is the text of */
    double unsaid;   /* the words that are not measured start after this */

    /* What the client has timed. */
    Arena arena;
    LIST(TimedText) pieces;
    Phonemes phonemes;
    bool by_character;
    size_t anchor; /* the word that matching goes on from */
    bool has_news;
} Transcript;

/* Returns the offset that the text has. */
size_t transcript_add_text(Transcript *transcript, const char *text);

/* They count from `origin`. False if some are left out, for being out of order or past the limit. */
bool transcript_add_timings(Transcript *transcript, const Timings *timings, double origin);

/* Lays the client's timings over the words. False if they are of another text, and have been dropped. */
bool transcript_match(Transcript *transcript, bool is_complete);

/* Takes the times of `aligned`, which starts at `from`, and at this byte of the text, for the words from `first` up to
 * `end`. Those that it ends by `to` are measured. */
void transcript_take_alignment(Transcript *transcript, const Utterance *aligned, size_t offset, size_t first,
                               size_t end, double from, double to);

/* Times the other words up to `until`, by the speaker's pace and pauses. `end` is that of the sound, or INFINITY. */
void transcript_estimate(Transcript *transcript, const RunningProsody *prosody, double until, double end);

/* The byte at which a word starts, with the signs that open it; past the last, the text's length. */
size_t transcript_offset(const Transcript *transcript, size_t word);

/* A copy of the text of these words. `words` gets them as they lie in it, with times from `zero`. */
const char *transcript_excerpt(const Transcript *transcript, size_t first, size_t end, double zero, Arena *arena,
                               Word **words);
void transcript_free(Transcript *transcript);

#endif
