/* What a voice is asked to say, what it answers, and how the lips move for it. */
#ifndef GESTUS_SPEECH_H
#define GESTUS_SPEECH_H

#include "bml/base/base.h"
#include "bml/base/prefetch.h"

/* Seconds: of a pause that is asked for with no length, and the most. */
#define USUAL_PAUSE 0.4F
#define LONGEST_PAUSE 10.0F

/* A change of delivery at a byte offset of the text. The factors hold until the next cue; 1 is the voice's own. */
typedef struct {
    size_t offset;
    float pause; /* seconds of silence here */
    float rate, pitch, volume;
} VoiceCue;

typedef struct {
    const char *text;     /* UTF-8, with single spaces */
    const char *voice;    /* a built-in one, or a name from the config's "voices" */
    const char *language; /* a BCP 47 tag, or "" */
    float rate;           /* the character's pace, on top of the cues' */
    const VoiceCue *cues; /* by rising offset */
    size_t cue_count;
} VoiceRequest;

/* The config's "pronunciations". */
typedef struct {
    const char *written, *spoken;
} Pronunciation;

typedef LIST(Pronunciation) Pronunciations;

/* Flite's voices, NULL-terminated. */
extern const char *const VOICE_NAMES[];

/* The built-in voice for other languages. Only English needs to ask for it by name. */
#define ESPEAK_VOICE "espeak"

/* The best that is at hand for a line's language: one of Piper's, or else Flite or eSpeak NG. */
#define AUTO_VOICE "auto"

/* The same, but for English a man's. It is what AUTO_VOICE means for a character whose figure is a man. */
#define AUTO_MALE_VOICE "auto-male"

/* Whether it is named as Piper's voices are, like en_US-john-medium. Which of them are at hand is not known here. */
bool voice_is_piper(const char *name);

enum { LONGEST_LANGUAGE = 35 };

/* Whether it has the form of a language tag, or is "". */
bool language_is_valid(const char *tag);
bool language_is(const char *tag, const char *primary);

/* The commonest language of the script that most of a text is in; "" for Latin. */
const char *language_of_script(const char *text);

/* Times are seconds from the first sample. */
typedef struct {
    uint32_t offset, length; /* bytes of the request's text, without the punctuation round the word */
    float start, end;
} Word;

typedef struct {
    char name[8]; /* upper-case ARPAbet, or IPA; silence is a gap between phonemes */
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
    const char *reading; /* what a built-in voice said for the text; else NULL */
} Utterance;

enum { LOWEST_SAMPLE_RATE = 4000, HIGHEST_SAMPLE_RATE = 192000, LONGEST_UTTERANCE_SECONDS = 1800 };

/* Copies `parts` and works out the lips and prosody, which is too slow for a thread that ticks. NULL if they are
 * inconsistent. */
const Utterance *utterance_create(const Utterance *parts, Problem *problem);
const Utterance *utterance_retain(const Utterance *utterance);
void utterance_release(const Utterance *utterance);
double utterance_seconds(const Utterance *utterance);

/* From 1 up: what brings quiet speech to a usual level, as far as its noise allows. It is 1 for noise alone. The first
 * reads every sample; the second is its result, which utterance_create has kept. */
float sound_makeup_gain(const Utterance *sound);
float utterance_makeup_gain(const Utterance *utterance);

/* The memory that one from utterance_create holds. */
size_t utterance_bytes(const Utterance *utterance);

/* When a mark at this byte offset is reached: 0 before any word, else as the next word starts, or the last one ends. */
double utterance_time_at(const Utterance *utterance, size_t offset);

/* An utterance, and its place in a longer one. */
typedef struct {
    const Utterance *utterance;
    size_t offset; /* of its text */
    double pause;  /* seconds of silence after it */
} Splice;

/* One after another. NULL, with the problem set, if they differ in rate or are too long together. */
const Utterance *utterance_join(const Splice *splices, size_t count, Problem *problem);

/* The samples from `first` up to `end`, with the words from byte `from` up to `to`, which are squeezed into them if
 * need be. `whole` may be a plain struct, with times past its samples. The slice gets its reading as it is. */
const Utterance *utterance_slice(const Utterance *whole, size_t first, size_t end, size_t from, size_t to,
                                 Problem *problem);

/* ---- Sound that comes from elsewhere: a file, a client, or a voice that gives no timings ---- */

typedef LIST(Word) Words;
typedef LIST(Phoneme) Phonemes;

/* Steps over the character at `*at`, which is not NUL, and returns its code; 0 for a byte that is not UTF-8. */
uint32_t letter_next(const char **at);

/* A letter or digit, for comparing spellings: with its case folded. An accent counts as one; 0 for anything else. */
uint32_t letter_folded(uint32_t code);

/* Whether its script has no spaces between words, as Thai and Chinese have none. */
bool letter_is_unspaced(uint32_t code);

/* The written words of a text, with no times. In a script without spaces, each character is one. Free the items. */
Words words_split(const char *text);

/* Where the word at `offset` starts with the quotes and signs that open it. `previous_end` is 0 for a first word. */
size_t word_opening(const char *text, size_t previous_end, size_t offset);

/* Names a phoneme from ARPAbet, with or without a stress digit, or from IPA. False if it is neither. */
bool phoneme_set_name(Phoneme *phoneme, const char *written);
bool phoneme_is_vowel(const Phoneme *phoneme);

/* The rate and samples of `audio`, with the words and phonemes of `reference`, a synthesis of the same text, moved to
 * where they are heard. If the two are too unlike in length to be one text, `doubt` says so, and the result is a
 * guess. Time and memory grow linearly with length. */
const Utterance *utterance_align(const Utterance *reference, const Utterance *audio, Problem *doubt);

/* The same for audio that breaks off anywhere in the text. What it does not reach lies at its very end. */
const Utterance *utterance_align_start(const Utterance *reference, const Utterance *audio);

/* A character or a word, as a client timed it. */
typedef struct {
    const char *text;
    float start, end;
    bool is_open; /* its end was not given, and is the next start, or NAN on the last */
} TimedText;

/* What a client knows of its audio. Zeroed is nothing. A viseme is held as a phoneme that makes it. */
typedef struct {
    const TimedText *pieces;
    size_t piece_count;
    bool by_character;
    const Phoneme *phonemes; /* an `end` that was not given is the next start, or NAN on the last */
    size_t phoneme_count;
    bool opens_silent; /* the phonemes had a silence before them, which starts at `silence` */
    float silence;
    bool breaks_off; /* the audio ends anywhere in its text */
} Timings;

/* Reads an object, passing over the members that are no timings, or a list of events; docs/voices.md has their forms.
 * False, with its problem set, if one is wrong. */
bool timings_read(Arena *arena, const JsonAt *at, Timings *timings);

/* The same from JSON, or from lines of it. It is a problem if there are none. */
bool timings_parse(Arena *arena, const char *bytes, size_t length, Timings *timings, Problem *problem);
Timings timings_copy(Arena *arena, const Timings *timings);

/* The text that the characters or words spell, with single spaces; "" if there are none. */
const char *timings_text(Arena *arena, const Timings *timings);

/* When the last character or word ends. */
float timings_end(const Timings *timings);

/* Times the words of a text by their letters; NAN for one that the timings lack. Returns the share that was found. */
float timings_match(const Timings *timings, const char *text, Word *words, size_t count);

/* A copy in which a word with no end of its own stops where the audio falls silent. */
Timings timings_close(Arena *arena, const Timings *timings, const Utterance *audio);

/* Makes a line of the rate and samples of `audio`. What `timings` lack, or have wrong, is aligned from `reference`;
 * either may be NULL. `doubt` says what did not fit. NULL only if the audio itself is out of bounds. */
const Utterance *utterance_fit(const Utterance *audio, const char *text, const Timings *timings,
                               const Utterance *reference, Problem *doubt);

/* ---- Lips ---- */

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

/* At rest outside the utterance, though lips may start this many seconds before it, and settle as long after. */
#define LIPS_MARGIN 0.15
void utterance_lips(const Utterance *utterance, double time, Lips *lips);

/* See base/prefetch.h: what any step reads of it, and what utterance_lips reads at `time`, or NULL. */
void utterance_list_memory(const Utterance *utterance, WorkingSet *set);
const char *utterance_lips_memory(const Utterance *utterance, double time);

/* For lines whose margins overlap: keeps the larger of each value in `lips`. */
void lips_merge(Lips *lips, const Lips *other);

#endif
