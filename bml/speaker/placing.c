/* When each part of a line is heard, and when its voice is due to have it ready. */
#include "bml/speaker/delivery.h"
#include "bml/speaker/sound.h"

#include <string.h>

/* The usual pace counts for this many bytes of the voice's own. */
static const double USUAL_PACE_WEIGHT = 20;

/* Seconds: that an estimate lies past the sound at least; by which it is put off while the sound is late; of silence
 * that the sender is told of; and until a line whose start is not known is taken to start. */
static const double LEAST_ESTIMATE = 0.05, PUTTING_OFF = 0.25, LONG_GAP = 0.5, UNKNOWN_START = 2;

/* Times the points that have no sound yet, as if the voice went on at `resumes`, which counts as they do. */
static void estimate_times(Passage *passage, double resumes)
{
    const Script *script = passage->speech->script;
    double pace =
        (passage->seconds + USUAL_PACE_WEIGHT * SECONDS_A_BYTE) / ((double)passage->placed + USUAL_PACE_WEIGHT);
    for (size_t i = passage->timed; i < passage->sync_count; i++) {
        size_t offset = i <= script->mark_count ? script->marks[i - 1].offset : strlen(script->text);
        passage->times[i] =
            micros_from(resumes + LEAST_ESTIMATE + pace * fmax((double)offset - (double)passage->placed, 0));
    }
}

static void time_points(Passage *passage, const LinePart *part)
{
    if (isnan(passage->offset))
        passage->offset = part->offset;
    passage->placed = part->to;
    passage->seconds += part_seconds(part);
    if (passage->timed == passage->sync_count)
        return;
    const Script *script = passage->speech->script;
    double start = part->offset - passage->offset;
    Micros *times = passage->times + passage->timed;
    size_t count = marks_time(script->marks + passage->timed - 1, script->mark_count + 1 - passage->timed,
                              part->utterance != NULL ? part->utterance : &(Utterance){.rate = 1}, part->from,
                              part->ends_passage ? SIZE_MAX : part->to, times);
    if (part->ends_passage)
        times[count++] = micros_from(part_seconds(part));
    for (size_t i = 0; i < count; i++) {
        times[i] += micros_from(start);
        times[i] = times[i] > (times - 1)[i] ? times[i] : (times - 1)[i];
    }
    passage->timed += count;
    estimate_times(passage, start + part_seconds(part));
}

/* Those of a whole line are points of its act. */
static void time_late_marks(const Line *line, const Passage *passage, size_t first)
{
    for (size_t i = first; line->stream != NULL && i < passage->timed && i + 1 < passage->sync_count; i++)
        act_time_mark(line->act, passage->syncs[i], passage->offset + (double)passage->times[i] / 1e6);
}

/* The first words are worth a short wait for their phonemes. */
static bool awaits_alignment(const Line *line, const LinePart *part)
{
    static const double LONGEST_WAIT = 0.3;
    return line->sound != NULL && line->sound->alignment.ticket != 0 && !line->has_begun && !line->silent &&
           timeline_time(line->speaker->timeline) - part->arrival < LONGEST_WAIT;
}

static void place(Line *line, LinePart *part, double offset)
{
    if (offset > line->length) {
        if (line->sound != NULL)
            moves_put_off(line, line->length, offset - line->length);
        line->resumed = line->length - line->gaps;
        line->gaps += offset - line->length;
    }
    part->offset = offset;
    part->sound_start = offset - line->gaps;
    line->length = offset + part_seconds(part);
    line->has_begun = true;
    if (part->passage == NULL)
        return;
    size_t untimed = isnan(part->passage->offset) ? 1 : part->passage->timed;
    time_points(part->passage, part);
    time_late_marks(line, part->passage, untimed);
    moves_follow_part(line, part);
}

/* After a gap, sound is let pile up a little, so that the next late chunk does not make another. */
static bool is_buffered(const Line *line, const LinePart *part)
{
    double wanted = line->speaker->profile->stream.buffer, spare = 0;
    if (line->stream == NULL || line->stream->type == COMMAND_SAY || line->stream->closed || line->silent)
        return true;
    for (const LinePart *later = part->next; later != NULL && !part_is_awaited(later) && spare < wanted;
         later = later->next)
        spare += part_seconds(later);
    return fmax(spare, timeline_time(line->speaker->timeline) - part->arrival) >= wanted - UNHEARD;
}

/* Returns whether any part got its place. */
static bool place_parts(Line *line)
{
    const LinePart *before = line->unplaced;
    double into_line = line_seconds_in(line), lead = line->act->lead;
    for (LinePart *part; (part = line->unplaced) != NULL && !part_is_awaited(part); line->unplaced = part->next) {
        /* Short notice is better than a gap. */
        bool in_time = line->has_begun && line->length >= into_line + lead / 2;
        if (!in_time && (!is_buffered(line, part) || awaits_alignment(line, part)))
            break;
        place(line, part, in_time || !line->has_begun ? line->length : into_line + lead);
    }
    return line->unplaced != before;
}

void line_warn_late(Line *line, const char *what, double seconds)
{
    if (!line->warned_late)
        act_warn(line->act, CODE_VOICE_LATE, "the voices cannot keep up: %s for %.1f s", what, seconds);
    line->warned_late = true;
}

/* A gap is the voice's doing if it had the text before the sound ran out. */
static void watch_the_voice(Line *line)
{
    const LinePart *part = line->unplaced;
    double gap = line_seconds_in(line) - line->length;
    if (part != NULL && part_is_awaited(part) && gap >= LONG_GAP && part->arrival <= line_start(line) + line->length)
        line_warn_late(line, "the line has had no sound to play", gap);
}

/* The act of a whole line has the points of its one passage. None may be reached on an estimate. */
static bool time_whole_line(Line *line, bool has_grown)
{
    Passage *passage = line->last->passage;
    double notice = line_seconds_in(line) + line->act->lead;
    bool runs_out = line->has_begun && line->unplaced != NULL &&
                    (double)passage->times[passage->timed] / 1e6 < notice + 2 * TICK_TIME;
    if (runs_out)
        estimate_times(passage, fmax(notice + PUTTING_OFF, line->length));
    if (!has_grown && !runs_out)
        return false;
    act_set_points(line->act, passage->syncs, passage->times, passage->sync_count);
    line->act->claim.to = passage->sync_count - 1;
    act_ready(line->act, NULL);
    return true;
}

static bool time_stream(Line *line)
{
    Act *act = line->act;
    bool complete = line->stream->closed && line->unplaced == NULL && line->stream->prose.plain.length == 0;
    /* A text that came after its sound is given its times before the line ends. */
    if (line->sound != NULL && line->sound->alignment.ticket != 0 && line_seconds_in(line) + line->lead > line->length)
        complete = false;
    if (complete)
        act_close(act, micros_from(fmax(line->length, line_seconds_in(line))));
    if (!act->waiting || !(line->has_begun || complete))
        return complete;
    act->lead = line->has_begun ? act->lead : 0;
    act_ready(act, NULL);
    return true;
}

bool line_place_parts(Line *line)
{
    bool has_grown = place_parts(line);
    watch_the_voice(line);
    if (line->sound != NULL && line->act->waiting)
        sound_perform(line);
    return line->stream != NULL ? time_stream(line) : time_whole_line(line, has_grown);
}

/* A character says one line at a time, so a line is not due before those ahead of it would be over. */
void speaker_set_deadlines(const Speaker *speaker)
{
    double delay = timeline_delay(speaker->timeline), after_waiting = speaker->last_answer;
    double after_all = timeline_time(speaker->timeline) + UNKNOWN_START;
    for (const Line *line = speaker->lines; line != NULL; line = line->next) {
        double start = act_earliest_start(line->act);
        bool is_next = line->act->waiting && isfinite(start);
        double at = (is_next ? fmax(start, after_waiting) : isfinite(start) ? start : after_all) + line->length;
        for (const LinePart *part = line->unplaced; part != NULL; part = part->next) {
            if (part_is_awaited(part))
                jobs_set_due(speaker->jobs, part->passage->ticket, at + delay);
            at += part_is_awaited(part) ? (double)(part->to - part->from) * SECONDS_A_BYTE : part_seconds(part);
        }
        after_waiting = is_next ? at : after_waiting;
        after_all = fmax(after_all, at);
    }
}
