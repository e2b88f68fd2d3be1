/* What a voice is asked to say, what it answers, and how the lips move for it. */
#ifndef GESTUS_SPEECH_H
#define GESTUS_SPEECH_H

#include "bml/base/base.h"

/* A change of delivery at a byte offset of the text. The factors hold until the next cue; 1 is the voice's own. */
typedef struct {
    size_t offset;
    float pause; /* seconds of silence here, up to 10 */
    float rate, pitch, volume;
} VoiceCue;

typedef struct {
    const char *text;     /* UTF-8, with single spaces */
    const char *voice;    /* one of VOICE_NAMES */
    const char *language; /* a BCP 47 tag, or "" */
    float rate;           /* the character's pace, on top of the cues' */
    const VoiceCue *cues; /* by rising offset */
    size_t cue_count;
} VoiceRequest;

/* The built-in voices, NULL-terminated. */
extern const char *const VOICE_NAMES[];

/* Times are seconds from the first sample. */
typedef struct {
    uint32_t offset, length; /* bytes of the request's text, without the punctuation round the word */
    float start, end;
} Word;

typedef struct {
    char name[8]; /* upper-case ARPAbet; silence is a gap between phonemes */
    float start, end;
    bool stressed;
} Phoneme;

/* A voice's answer. Immutable and counted, so that threads may share it. */
typedef struct {
    int rate; /* samples a second; mono */
    const int16_t *samples;
    size_t sample_count;
    const Word *words;
    size_t word_count;
    const Phoneme *phonemes;
    size_t phoneme_count;
} Utterance;

enum { LOWEST_SAMPLE_RATE = 4000, HIGHEST_SAMPLE_RATE = 192000, LONGEST_UTTERANCE_SECONDS = 1800 };

/* Copies `parts` and works out the lips, which is too slow for a thread that ticks. NULL if they are inconsistent. */
const Utterance *utterance_create(const Utterance *parts, Problem *problem);
const Utterance *utterance_retain(const Utterance *utterance);
void utterance_release(const Utterance *utterance);
double utterance_seconds(const Utterance *utterance);

/* When a mark at this byte offset is reached: 0 before any word, else as the next word starts, or the last one ends. */
double utterance_time_at(const Utterance *utterance, size_t offset);

/* The 15 Oculus visemes. */
typedef enum {
    VISEME_SIL,
    VISEME_PP,
    VISEME_FF,
    VISEME_TH,
    VISEME_DD,
    VISEME_KK,
    VISEME_CH,
    VISEME_SS,
    VISEME_NN,
    VISEME_RR,
    VISEME_AA,
    VISEME_E,
    VISEME_I,
    VISEME_O,
    VISEME_U,
    VISEME_COUNT
} Viseme;

typedef struct {
    float visemes[VISEME_COUNT]; /* coarticulated, and scaled by stress and loudness */
    float loudness;              /* 0 to 1, as are the rest */
    float jaw;                   /* moves more slowly than the visemes, and stays open through k or n */
    float rounding;              /* starts ahead of its sound, and lasts through a closure, as in "boot" */
    float emphasis;              /* swells round the syllables that stand out */
} Lips;

/* At rest outside the utterance, though lips may start to move this many seconds before it, and settle as long after.
 */
#define LIPS_MARGIN 0.15
void utterance_lips(const Utterance *utterance, double time, Lips *lips);

/* For lines whose margins overlap: keeps the larger of each value in `lips`. */
void lips_merge(Lips *lips, const Lips *other);

#endif
