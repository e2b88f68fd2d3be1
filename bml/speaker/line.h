/* Private: a line is one act of speech, made of parts that are heard one after another.
 *
 * Text goes to the voice as passages: a whole line is one, and a stream has one for each clause. The voice answers each
 * in one part or in several. A part gets its place in the line once it has its sound, and is then played. */
#ifndef GESTUS_SPEAKER_LINE_H
#define GESTUS_SPEAKER_LINE_H

#include "bml/math/tick.h"
#include "bml/perform/performance.h"
#include "bml/speaker/speaker.h"
#include "bml/speaker/tags.h"
#include "bml/speech/lips/recogniser.h"
#include "bml/speech/text/prose.h"

#include <math.h>

/* Seconds by which times may differ unheard. */
#define UNHEARD 0.001

/* The attribute `perform`: the lips alone; also the talking body; also gestures, head, brows and glances by rules. */
typedef enum { PERFORM_LIPS, PERFORM_BODY, PERFORM_ALL } Performing;

typedef struct Line Line;
typedef struct LinePart LinePart;

/* The text of one voice job. It lives in `arena`. */
typedef struct {
    Line *line;
    const Behavior *speech;
    Arena *arena;
    Block *block;      /* of a clause; NULL for a whole line */
    uint64_t ticket;   /* of its job, while that is out */
    LinePart *awaited; /* what the voice has yet to say, or NULL */
    const char *language;
    Performance *performance; /* from its first sound on, if the line has moves chosen for it; else NULL */

    /* Its start, marks and end, from the first answer on. Times count from `offset`. */
    const char **syncs;
    Micros *times;
    size_t sync_count;
    size_t timed; /* how many have a real time and no estimate */

    double offset;  /* from the start of the line; NAN until a part has a place */
    size_t placed;  /* bytes of its text in such parts */
    double seconds; /* and their sound */
} Passage;

struct LinePart {
    const Utterance *utterance; /* NULL while it is awaited, or if the voice failed */
    double offset;              /* from the start of the line; NAN until it has a place */
    double sound_start;         /* the same, without the line's gaps */
    double announced;           /* the scene time that clients were told it starts at; NAN while they hold none */
    bool playing, numbered;
    LinePart *next;
    Tags tags;

    Passage *passage; /* NULL for loose sound */
    const char *text;
    size_t from, to;   /* bytes of the passage's text */
    bool ends_passage; /* as loose sound does too */
    int number;        /* among those that clients get */
    uint64_t audio;
    double arrival; /* of its text or sound, on the timeline's clock */
    size_t queued_samples;
    size_t first_sample; /* of loose sound: those of its utterance before this are another part's */
};

/* The text of the parts so far, and where its last finished word lies. */
typedef struct {
    Text text;
    size_t word_start, word_end;
} Said;

/* The input of a line that arrives bit by bit. */
typedef struct {
    CommandType type; /* of its chunks */
    bool closed;
    double last_chunk, last_gap; /* on the timeline's clock; and since the chunk before */
    TextEnding ending;
    uint64_t closer; /* the request of the chunk that closed it, plus one; or 0 */
    Prose prose;
    size_t text_bytes, marks;
    double breath; /* before the next clause */
} Stream;

/* Of the sound that has no phonemes. Times count from the start of the line. */
typedef struct {
    Recogniser *recogniser; /* NULL until there is such sound */
    double origin, reached; /* of its first sample, and of its next */
    int rate;
    Lips transcribed; /* by its transcript's phonemes, when it last had any */
    int handed;       /* how far those have taken over */
} Hearing;

struct Line {
    Act *act;
    Speaker *speaker;
    Stream *stream;          /* NULL for a whole line */
    struct SoundLine *sound; /* of `audio`; else NULL */
    Line *next;
    LinePart *first, *last;
    LinePart *unplaced; /* the first that has no place */
    double announced;   /* the scene time that clients count its parts from; NAN while they hold none */
    double cut;         /* the scene time that they were told to stop at; INFINITY if none */
    bool played;        /* the timeline has handed it over */
    bool silent;        /* its sound goes to no one */
    bool in_parts;      /* it is not one `speech` message */
    bool has_begun;     /* some part has had a place */
    bool warned_late;
    double length;  /* to the end of the last part that has a place */
    double gaps;    /* the seconds of that in which it had no sound to play */
    double resumed; /* and the sound before the last of those */
    double lead;    /* its act's, which is longer at first if a move needs a run-up */

    Hearing hearing;
    Performing perform;
    const char *target; /* whom it addresses, or NULL */
    SayMemory performed;

    int parts_announced;
    Said said; /* by the parts that are over */
    double volume;
    struct {
        double from, start, end;
    } ramp; /* to `volume`, on the timeline's clock */
};

/* On the timeline's clock; INFINITY until it is near. */
static inline double line_start(const Line *line)
{
    return line->played ? line->act->times[0] : INFINITY;
}

static inline double line_seconds_in(const Line *line)
{
    return timeline_time(line->speaker->timeline) - line_start(line);
}

/* The seconds of its sound that have been heard, so far into the line. */
static inline double line_sound_heard(const Line *line, double into_line)
{
    return fmin(fmax(into_line - line->gaps, line->resumed), line->length - line->gaps);
}

static inline bool part_is_awaited(const LinePart *part)
{
    return part->passage != NULL && part->passage->awaited == part;
}

static inline double part_seconds(const LinePart *part)
{
    if (part->utterance == NULL)
        return 0;
    return part->passage != NULL ? utterance_seconds(part->utterance)
                                 : (double)part->queued_samples / part->utterance->rate;
}

/* ---- parts.c ---- */

/* Adds a part after `before`, or last if that is NULL. `samples` counts the sound that a client sent for it. */
LinePart *line_add_part(Line *line, LinePart *before, size_t samples);
void line_add_sound(Line *line, const Utterance *sound);

/* Of loose sound: all but the first `samples` becomes a part of its own; and the next part becomes the end of this one,
 * whose utterance the caller must replace. */
void line_split_sound(Line *line, LinePart *part, size_t samples);
void line_absorb_next(Line *line, LinePart *part);
void line_drop_first(Line *line);

/* Notes the words that were finished `seconds` into the part. */
void said_add(Said *said, const LinePart *part, double seconds);

/* ---- passage.c ---- */

/* Asks the voice to say `speech`. It takes `block`, which holds that, unless it is NULL for the line's own. */
void line_add_passage(Line *line, const Behavior *speech, Block *block, size_t samples);

/* Passes on the warnings of a stream's clause. NULL, with the block freed, if it is refused. */
Block *line_accept_clause(Line *line, Block *block);

/* ---- placing.c ---- */

/* Gives their places to the parts that are ready. Returns whether the timeline has news. */
bool line_place_parts(Line *line);
void line_warn_late(Line *line, const char *what, double seconds);

/* Says when each of the voice jobs that are out is due. */
void speaker_set_deadlines(const Speaker *speaker);

/* ---- playback.c ---- */

/* Starts and drops its parts as their times come, and keeps clients told. */
void line_play_parts(Line *line);
void line_cut(Line *line, double at);
void line_catch_up(const Line *line, Outbox *outbox);

/* ---- stream.c ---- */

/* Hands to the voice the text that it should have by now, and closes a stream whose sender has gone. */
void stream_feed_voice(Line *line);
void stream_release(Line *line);

/* ---- lips.c ---- */

/* Merges the line's into `lips`. Returns whether any of its parts is being heard, or is about to be. */
bool line_move_lips(Line *line, Lips *lips);

/* After all lines: adds the ladder's, and shows a sprite. */
void speaker_finish_lips(Speaker *speaker, Lips *lips);

/* ---- moves.c ---- */

SaySpeaker line_performer(const Line *line);

/* They live in `arena` until they start. `place` is a time in the line that sets them apart from others of their ids.
 */
void moves_add(Line *line, ChosenMoves chosen, Arena *arena, double place);

/* Puts off those that were chosen for this time of the line, or later. */
void moves_put_off(const Line *line, double from, double seconds);

/* Once the part has its place. */
void moves_follow_part(Line *line, const LinePart *part);
void moves_play(Speaker *speaker);

/* When its act is released. If it ran its course, its last moves go on to their own ends. */
void moves_leave_line(const Line *line);
void moves_free(Speaker *speaker);

#endif
