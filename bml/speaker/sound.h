/* Private: a line of a client's own sound, whose text and timings may come before, with or after it.
 *
 * A chunk that holds all the sound of its text is a passage, like a clause of `say`. All other sound is played as it
 * comes, and is followed by one transcript. Times here are seconds of the line's sound, without its gaps. */
#ifndef GESTUS_SPEAKER_SOUND_H
#define GESTUS_SPEAKER_SOUND_H

#include "bml/speaker/line.h"
#include "bml/speech/transcript.h"

/* A clause of the transcript. */
typedef struct {
    Block *block;
    size_t offset;     /* of its text */
    size_t first, end; /* its words */
    Tags tags;
    Performance *performance; /* while some of it has been performed, and not all */
} Clause;

/* Sound with phonemes, which moves the lips between two times. */
typedef struct {
    const Utterance *utterance;
    double start, from, to;
} Stretch;

/* The transcript is aligned a few seconds at a time. */
typedef struct {
    uint64_t ticket;   /* of the job that is out, or 0 */
    size_t first, end; /* the words of that, or of the last */
    double from, to;
    bool breaks_off, is_last;
    size_t settled; /* words whose times stay */
    double floor;   /* the sound before this is done with */
    bool fails, has_warned;
    LIST(Stretch) stretches;
    Stretch given; /* of the client's phonemes */
    size_t given_count;
} Alignment;

typedef struct SoundLine {
    SoundBuffer buffer;
    RunningProsody prosody;
    int odd_byte;  /* of a sample that the last chunk split, or -1 */
    bool is_loose; /* some of its sound is in no passage */

    enum { NO_TEXT_YET, TEXT_GIVEN, TEXT_OF_TIMINGS } source;
    Text spelt; /* by timings, while it may yet get a text */
    double spelt_start, last_text;
    bool has_words, has_warned; /* text or timings outside a passage; of timings that were left out */
    Transcript transcript;
    Alignment alignment;
    LIST(Clause) clauses;
    size_t clause_performed, emotion_clause; /* the first that is not performed whole; and with an emotion to come */
    size_t performed, told;                  /* words */
    double performed_until, told_until;
} SoundLine;

/* How much of it has been heard. */
static inline double sound_now(const Line *line)
{
    return line_sound_heard(line, line_seconds_in(line));
}

/* No more text or sound will come. */
static inline bool sound_is_complete(const Line *line)
{
    return line->stream->closed && line->stream->prose.plain.length == 0;
}

/* ---- sound.c ---- */

void sound_open(Line *line);
void sound_take_chunk(Line *line, const Input *input);

/* At each step: brings the prosody and the transcript up to date. */
void sound_listen(Line *line);
void sound_free(Line *line);

/* ---- alignment.c ---- */

void alignment_step(Line *line);

/* The stretch that has this time, or NULL. */
const Stretch *alignment_find(const Alignment *alignment, double time);
void alignment_free(Line *line);

/* ---- sound_moves.c ---- */

/* Chooses the moves that are near, and times the marks. */
void sound_perform(Line *line);

/* Tells the face of the emotions that are reached by this time. */
void sound_follow_emotions(Line *line, double time);

/* ---- sound_words.c ---- */

/* Gives a loose part that is about to be played its own sound, with the words and phonemes that are known of it. */
void sound_finish_part(Line *line, LinePart *part);

/* Tells clients of the words before this time that they have not had. */
void sound_tell_words(Line *line, double until);

/* Adds the words that were finished by this time. */
void sound_add_said(const Line *line, double time, Said *said);

#endif
