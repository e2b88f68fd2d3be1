/* The stressed syllables, phrases and pauses of speech, as they are heard. Times are seconds from the first sample. */
#ifndef GESTUS_SPEECH_PROSODY_H
#define GESTUS_SPEECH_PROSODY_H

#include "bml/speech/speech.h"

/* The peak of a stressed syllable. Speech has 1.3 to 2 of them a second, at least ACCENT_GAP apart. */
typedef struct {
    float time;
    float strength; /* 0 to 1, among this speaker's */
} Accent;

#define ACCENT_GAP 0.25F

/* Speech between pauses or clear boundaries. One that reaches an end of its sound may go on in the next part. */
typedef struct {
    float start, end;
    float rise; /* of the pitch at its end, -1 to 1 */
} Phrase;

/* Both are by rising time, and each accent lies within a phrase. */
typedef struct {
    const Accent *accents;
    size_t accent_count;
    const Phrase *phrases;
    size_t phrase_count;
} Prosody;

/* From pitch and loudness, helped by the phonemes if there are any. It reads every sample. */
Prosody prosody_measure(Arena *arena, const Utterance *utterance);

/* What utterance_create measured. It lives as long as the utterance. */
const Prosody *utterance_prosody(const Utterance *utterance);

#endif
