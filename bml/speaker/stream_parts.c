#include "bml/speaker/stream.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A client fetches each part, so short ones are joined, up to this many seconds. */
static const double LONGEST_JOINED = 1;

/* Seconds by which times may differ through rounding. */
static const double ROUNDING = 0.001, TOUCHING = 1e-7;

/* Lines follow one another, as they would from a person. */
bool stream_parse_speech(const Config *config, const char *id, const char *text, Blocks *blocks, Problem *problem)
{
    Text bml = {0};
    text_put(&bml, "<bml composition=\"APPEND\" id=\"");
    text_xml_escaped(&bml, id != NULL ? id : "");
    text_put(&bml, "\"><speech id=\"speech\"><text>");
    text_xml_escaped(&bml, text);
    text_put(&bml, "</text></speech></bml>");
    bool parsed = parse_bml(bml.bytes, bml.length, true, &config->parse_limits, blocks, problem);
    text_free(&bml);
    return parsed;
}

static StreamPart *add_part(Stream *stream, size_t samples)
{
    Streams *streams = &stream->speaker->streams;
    StreamPart *part = memory_zeroed(1, sizeof *part);
    part->arrival = timeline_time(stream->speaker->timeline);
    part->offset = NAN;
    part->queued_samples = samples;
    streams->queued_samples += samples;
    streams->queued_parts++;
    *(stream->last != NULL ? &stream->last->next : &stream->first) = part;
    stream->last = part;
    if (stream->unplaced == NULL)
        stream->unplaced = part;
    return part;
}

void stream_add_speech(Stream *stream, Block *block, size_t samples)
{
    StreamPart *part = add_part(stream, samples);
    part->block = block;
    part->act = act_part_of(stream->act, stream->act->kind, block_find(block, "speech"), &block->arena);
    line_prepare(stream->speaker, &part->act);
}

void stream_add_sound(Stream *stream, const Utterance *sound)
{
    StreamPart *part = add_part(stream, sound->sample_count);
    part->act = act_part_of(stream->act, stream->act->kind, stream->act->behavior, NULL);
    part->act.sync_count = COUNT_OF(part->bare_times);
    part->act.state = &part->bare;
    part->bare = (Line){.act = &part->act,
                        .speaker = stream->speaker,
                        .text = "",
                        .utterance = utterance_retain(sound),
                        .audio = ++stream->speaker->jobs->last_id,
                        .announced = NAN,
                        .cut = INFINITY,
                        .volume = 1};
}

Line *part_line(const StreamPart *part)
{
    return part->act.silent ? NULL : part->act.state;
}

double part_seconds(const StreamPart *part)
{
    return part->act.silent ? 0 : utterance_seconds(part_line(part)->utterance);
}

static void free_part(Stream *stream, StreamPart *part)
{
    Speaker *speaker = stream->speaker;
    speaker->streams.queued_samples -= part->queued_samples;
    speaker->streams.queued_parts--;
    line_release(&part->act);
    if (part->block != NULL)
        LIST_ADD(speaker->outbox->retired) = part->block;
    free(part);
}

void stream_drop_first(Stream *stream)
{
    StreamPart *part = stream->first;
    stream->first = part->next;
    if (stream->last == part)
        stream->last = NULL;
    if (stream->unplaced == part)
        stream->unplaced = part->next;
    free_part(stream, part);
}

static bool runs_on_into(const StreamPart *part, const StreamPart *next)
{
    return next != NULL && next->block == NULL && next->bare.utterance->rate == part->bare.utterance->rate &&
           fabs(part->offset + part_seconds(part) - next->offset) < TOUCHING;
}

void stream_join_sounds(Stream *stream, StreamPart *part)
{
    StreamPart *last = part;
    Utterance joined = {.rate = part->bare.utterance->rate, .sample_count = part->queued_samples};
    while (runs_on_into(last, last->next) && utterance_seconds(&joined) + part_seconds(last->next) <= LONGEST_JOINED) {
        last = last->next;
        joined.sample_count += last->queued_samples;
    }
    if (last == part)
        return;
    int16_t *samples = memory_zeroed(joined.sample_count, sizeof *samples);
    memcpy(samples, part->bare.utterance->samples, part->queued_samples * sizeof *samples);
    for (const StreamPart *end = last->next; part->next != end;) {
        StreamPart *next = part->next;
        memcpy(samples + part->queued_samples, next->bare.utterance->samples, next->queued_samples * sizeof *samples);
        part->queued_samples += next->queued_samples;
        next->queued_samples = 0;
        part->next = next->next;
        free_part(stream, next);
    }
    if (part->next == NULL)
        stream->last = part;
    joined.samples = samples;
    utterance_release(part->bare.utterance);
    part->bare.utterance = utterance_create(&joined, &(Problem){0});
    free(samples);
}

void said_add(Said *said, const StreamPart *part, double seconds)
{
    const Line *line = part_line(part);
    if (line == NULL || line->text[0] == '\0')
        return;
    if (said->text.length > 0)
        text_put(&said->text, " ");
    const Word *words = line->utterance->words;
    for (size_t i = 0; i < line->utterance->word_count && words[i].end <= seconds + ROUNDING; i++) {
        said->word_start = said->text.length + words[i].offset;
        said->word_end = said->word_start + words[i].length;
    }
    text_put(&said->text, line->text);
}
