/* Lines that arrive bit by bit. Each is one act that grows, and its parts are spoken one after another.
 *
 * stream_input.c takes chunks and makes parts of them, stream_parts.c keeps the parts, and stream_play.c times them
 * and tells the clients. stream_cues.c plays the moves that go with them. */
#ifndef GESTUS_SPEAKER_STREAM_H
#define GESTUS_SPEAKER_STREAM_H

#include "bml/speaker/line.h"
#include "bml/speaker/say.h"
#include "bml/speech/text/prose.h"

/* Of the sound that one character has been sent and has yet to play. */
enum { MOST_QUEUED_SAMPLES = 16 << 20, MOST_QUEUED_PARTS = 8192 };

/* A clause or a chunk of sound. One with words is an act of speech, which the stream plays as a timeline would. */
typedef struct StreamPart {
    Act act;
    Block *block;         /* that the act is from; NULL for bare sound */
    Line bare;            /* the act's state, for bare sound */
    double bare_times[2]; /* and its times */
    double *times;
    size_t queued_samples;
    double arrival; /* on the timeline's clock */
    double offset;  /* from the start of the line; NAN until it has a place */
    bool playing, numbered;
    struct StreamPart *next;
} StreamPart;

/* The text of the parts so far, and where its last finished word lies. */
typedef struct {
    Text text;
    size_t word_start, word_end;
} Said;

struct Stream {
    Act *act;
    Speaker *speaker;
    CommandType type; /* of its chunks */
    bool closed, silent;
    double last_chunk; /* on the timeline's clock */
    uint64_t closer;   /* the request of the chunk that closed it, plus one; or 0 */
    Prose prose;
    size_t text_bytes;
    double breath; /* before the next clause */
    SayMemory performed;
    const char *target; /* whom it addresses, or NULL */
    bool tells_bml;

    StreamPart *first, *last;
    StreamPart *unplaced; /* the first that has no place */
    bool has_begun;       /* some part has had a place */
    double length;        /* to the end of the last such part */

    int parts_announced;
    double announced; /* the scene time that clients count its parts from; NAN while they hold none */
    double cut;       /* the scene time that they were told to stop at; INFINITY if none */
    Said said;        /* by the parts that are over */
    Stream *next;
};

/* ---- stream_play.c: the first three do what a Kind's functions do ---- */

void stream_prepare(Speaker *speaker, Act *act);
double stream_next_break(const Act *act, double now);
void stream_release(Act *act);

/* Returns whether a line is under way, even if between its parts. */
bool streams_step(Speaker *speaker);
void streams_catch_up(const Speaker *speaker, Outbox *outbox);

/* ---- stream_input.c ---- */

/* Gives `say` or `audio` the block that it has if it does not continue a line. */
bool stream_parse(const Config *config, Input *input, Problem *problem);

/* Whether the input is a chunk of a line that has been opened. If so it has been dealt with. */
bool stream_continue(Speaker *speaker, Input *input, uint64_t id);
void stream_open(Speaker *speaker, Input *input, uint64_t id, const Kind *kind);
void streams_free(Streams *streams);

/* Hands to the voice the text that it should have by now. */
void stream_feed_voice(Stream *stream);

/* Takes no more chunks, and discards those that still come. What it has is spoken. */
void stream_give_up(Stream *stream);

/* ---- stream_parts.c ---- */

/* A block whose one speech has this text. False, with the problem set, if it is refused. */
bool stream_parse_speech(const Config *config, const char *id, const char *text, Blocks *blocks, Problem *problem);

/* Takes the block, whose speech has the id "speech". `samples` counts the sound that came with it. */
void stream_add_speech(Stream *stream, Block *block, size_t samples);
void stream_add_sound(Stream *stream, const Utterance *sound);

/* Makes one part of a short piece of bare sound and those that follow it with no gap. */
void stream_join_sounds(Stream *stream, StreamPart *part);

/* NULL if the voice failed. */
Line *part_line(const StreamPart *part);
double part_seconds(const StreamPart *part);

/* Notes the words that were finished `seconds` into the part. */
void said_add(Said *said, const StreamPart *part, double seconds);
void stream_drop_first(Stream *stream);

/* ---- stream_cues.c ---- */

/* Once the part has its place. */
void stream_cue_part(Stream *stream, const StreamPart *part);
void streams_play_cues(Speaker *speaker);

/* When its act is released. If it ran its course, its last moves go on to their own ends. */
void stream_leave_cues(const Stream *stream);

/* After every line has ended. */
void streams_free_cues(Streams *streams);

#endif
