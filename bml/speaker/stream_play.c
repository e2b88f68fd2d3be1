#include "bml/speaker/stream.h"

#include <math.h>

static const double TICK = 1.0 / TICKS_PER_SECOND;

/* A start that moves by less than this is not worth telling again. */
static const double UNHEARD = 0.001;

static double start_of(const Stream *stream)
{
    return stream->act->times != NULL ? stream->act->times[0] : INFINITY;
}

static double seconds_into(const Stream *stream)
{
    return timeline_time(stream->speaker->timeline) - start_of(stream);
}

/* Clients need notice of sound, and the lips need to hear it early. */
static double lead_of(const Stream *stream)
{
    const Profile *profile = stream->speaker->profile;
    double look_ahead = profile->ladder->look_ahead;
    return stream->silent ? look_ahead + 2 * TICK : fmax(profile->speech_lead, look_ahead);
}

/* ---- Giving parts their places ---- */

/* After a gap, sound is let pile up a little, so that the next late chunk does not make another. */
static bool is_buffered(const Stream *stream, const StreamPart *part)
{
    double wanted = stream->speaker->profile->stream.buffer, spare = 0;
    if (stream->type == COMMAND_SAY || stream->closed || stream->silent)
        return true;
    for (const StreamPart *later = part->next; later != NULL && !later->act.waiting && spare < wanted;
         later = later->next)
        spare += part_seconds(later);
    return fmax(spare, timeline_time(stream->speaker->timeline) - part->arrival) >= wanted - UNHEARD;
}

static void place_parts(Stream *stream)
{
    double into_line = seconds_into(stream), lead = lead_of(stream);
    for (StreamPart *part; (part = stream->unplaced) != NULL && !part->act.waiting; stream->unplaced = part->next) {
        /* Short notice is better than a gap. */
        bool in_time = stream->has_begun && stream->length >= into_line + lead / 2;
        if (!in_time && !is_buffered(stream, part))
            return;
        part->offset = in_time || !stream->has_begun ? stream->length : into_line + lead;
        stream->length = part->offset + part_seconds(part);
        stream->has_begun = true;
        stream_cue_part(stream, part);
        stream->act->approximate = stream->act->approximate || part->act.approximate || part->act.silent;
    }
}

/* A sender that is well ahead of the speech may take its time. */
static void watch_the_sender(Stream *stream)
{
    double timeout = stream->speaker->profile->stream.timeout;
    double quiet = timeline_time(stream->speaker->timeline) - stream->last_chunk;
    if (stream->closed || quiet < timeout - UNHEARD ||
        (stream->act->reached > 0 && seconds_into(stream) < stream->length))
        return;
    act_warn(stream->act, CODE_TIMED_OUT,
             "no chunk came for %g s (stream.timeout), so the line is closed; end it with a chunk that has no \"more\"",
             timeout);
    stream_give_up(stream);
}

/* Returns whether the timeline has news. */
static bool grow(Stream *stream)
{
    Act *act = stream->act;
    if (!act->open || isfinite(act->stop_at))
        return false;
    watch_the_sender(stream);
    stream_feed_voice(stream);
    place_parts(stream);
    bool complete = stream->closed && stream->unplaced == NULL && stream->prose.plain.length == 0;
    if (complete)
        act_close(act, micros_from(fmax(stream->length, seconds_into(stream))));
    if (!act->waiting || !(stream->has_begun || complete))
        return complete;
    act->lead = stream->has_begun ? lead_of(stream) : 0;
    act_ready(act, NULL);
    return true;
}

/* ---- Telling clients ---- */

/* One stop covers all the parts, and tells what was spoken of them all. */
static void tell_stop(const Stream *stream, Outbox *outbox)
{
    Said said = stream->said;
    said.text = (Text){0};
    text_put(&said.text, text_string(&stream->said.text));
    for (const StreamPart *part = stream->first; part != stream->unplaced && part->numbered; part = part->next)
        said_add(&said, part, stream->cut - stream->announced - part->offset);
    Message *message =
        act_message(stream->act, stream->speaker->name, stream->speaker->requests, outbox, MESSAGE_SPEECH_STOP);
    message->time = stream->cut;
    message->text = arena_substring(&outbox->arena, text_string(&said.text), said.word_end);
    message->last_word = message->text + said.word_start;
    text_free(&said.text);
}

static void cut(Stream *stream, double at)
{
    if (isnan(stream->announced) || at >= stream->cut - UNHEARD)
        return;
    stream->cut = at;
    tell_stop(stream, stream->speaker->outbox);
}

static void take_back(Stream *stream)
{
    cut(stream, speaker_time(stream->speaker));
    stream->announced = NAN;
    for (const StreamPart *part = stream->first; part != stream->unplaced && part->numbered; part = part->next)
        if (part_line(part) != NULL)
            part_line(part)->announced = NAN;
}

static void announce(Stream *stream, StreamPart *part, double zero)
{
    Line *line = part_line(part);
    if (!part->numbered && line != NULL)
        part->act.part = stream->parts_announced++;
    part->numbered = true;
    if (stream->silent || line == NULL || !isnan(line->announced))
        return;
    double from = speaker_time(stream->speaker) - zero - part->offset;
    if (from >= part_seconds(part))
        return;
    line->announced = zero + part->offset;
    line_announce(line, stream->speaker->outbox, from > TICK ? from : 0);
}

/* ---- Playing ---- */

static void play_part(Stream *stream, StreamPart *part)
{
    Act *act = &part->act;
    if (act->silent)
        return;
    if (part->times == NULL)
        act->times = part->times =
            part->block != NULL ? arena_alloc(act->arena, act->sync_count, sizeof(double)) : part->bare_times;
    double start = start_of(stream) + part->offset;
    if (!part->playing || start != part->times[0]) {
        part->times[0] = start;
        for (size_t i = 1; i + 1 < act->sync_count; i++)
            part->times[i] = part->times[i - 1] + (double)act->phases[i - 1].natural / 1e6;
        part->times[act->sync_count - 1] = start + part_seconds(part);
        line_play(act);
    }
    part->playing = true;
    act->stop_at = stream->act->stop_at;
}

static void play_parts(Stream *stream)
{
    const Timeline *timeline = stream->speaker->timeline;
    double into_line = seconds_into(stream), delay = timeline_delay(timeline),
           notice = lead_of(stream) + TICK - UNHEARD;
    double zero = timeline_is_paused(timeline) ? INFINITY : start_of(stream) + delay;
    if (!isnan(stream->announced) && fabs(zero - stream->announced) > UNHEARD)
        take_back(stream);
    while (stream->first != stream->unplaced &&
           stream->first->offset + part_seconds(stream->first) + LIPS_MARGIN < into_line) {
        said_add(&stream->said, stream->first, INFINITY);
        stream_drop_first(stream);
    }
    for (StreamPart *part = stream->first; part != stream->unplaced; part = part->next) {
        bool is_due = isfinite(zero) && part->offset - into_line < notice &&
                      start_of(stream) + part->offset < stream->act->stop_at;
        if (!is_due && !part->playing && (part->block == NULL || part->offset - into_line > LIPS_MARGIN + TICK))
            break;
        if (part->block == NULL && !part->playing && !stream->silent)
            stream_join_sounds(stream, part);
        play_part(stream, part);
        if (is_due)
            announce(stream, part, zero);
    }
    if (isnan(stream->announced) && isfinite(zero) && -into_line < notice && !stream->silent) {
        stream->announced = zero;
        stream->cut = INFINITY;
    }
    if (stream->act->times != NULL && stream->act->stop_at < stream->act->times[1])
        cut(stream, stream->act->stop_at + delay);
}

bool streams_step(Speaker *speaker)
{
    bool has_news = false, speaking = false;
    for (Stream *stream = speaker->streams.first; stream != NULL; stream = stream->next)
        has_news = grow(stream) || has_news;
    if (has_news)
        timeline_step(speaker->timeline, speaker_time(speaker));
    for (Stream *stream = speaker->streams.first; stream != NULL; stream = stream->next) {
        play_parts(stream);
        speaking = speaking || stream->act->reached > 0;
    }
    streams_play_cues(speaker);
    return speaking && !timeline_is_paused(speaker->timeline);
}

void streams_catch_up(const Speaker *speaker, Outbox *outbox)
{
    for (const Stream *stream = speaker->streams.first; stream != NULL; stream = stream->next) {
        for (const StreamPart *part = stream->first; part != NULL && part->numbered; part = part->next)
            if (part_line(part) != NULL && !isnan(part_line(part)->announced))
                line_announce(part_line(part), outbox, 0);
        if (!isnan(stream->announced) && isfinite(stream->cut))
            tell_stop(stream, outbox);
    }
}

/* ---- The kind ---- */

void stream_prepare(Speaker *speaker, Act *act)
{
    Stream *stream = act->state = arena_alloc(act->arena, 1, sizeof *stream);
    *stream = (Stream){.act = act, .speaker = speaker, .announced = NAN, .cut = INFINITY};
    Stream **link = &speaker->streams.first;
    while (*link != NULL)
        link = &(*link)->next;
    *link = stream;
    act->claim = (Claim){.parts = PART_VOICE, .to = 1, .what = "the voice"};
    act->open = act->waiting = true;
}

double stream_next_break(const Act *act, double now)
{
    const Stream *stream = act->state;
    double at = now;
    for (const StreamPart *part = stream->first; part != NULL; part = part->next)
        if (part->playing && part->block != NULL)
            at = fmax(at, line_next_break(&part->act, now));
    return at;
}

void stream_release(Act *act)
{
    Stream *stream = act->state;
    Speaker *speaker = stream->speaker;
    const Timeline *timeline = speaker->timeline;
    if (act->stopped)
        cut(stream, fmax(act->stop_at, timeline_time(timeline) - TICK) + timeline_delay(timeline));
    stream_give_up(stream);
    stream_leave_cues(stream);
    while (stream->first != NULL) {
        stream->first->act.stopped = act->stopped;
        stream->first->act.stop_at = act->stop_at;
        stream_drop_first(stream);
    }
    Stream **link = &speaker->streams.first;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    if (stream->closer != 0)
        request_finish(speaker->requests, stream->closer - 1);
    prose_free(&stream->prose);
    say_memory_free(&stream->performed);
    text_free(&stream->said.text);
}
