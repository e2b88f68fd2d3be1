/* Keeps clients' sound in step with the timeline: what to play, how loud, and when to stop. */
#include "bml/speaker/sound.h"

static Message *add_message(const Line *line, Outbox *outbox, MessageType type)
{
    return act_message(line->act, line->speaker->name, line->speaker->requests, outbox, type);
}

static double volume_at(const Line *line, double time)
{
    double left = line->ramp.end - time, whole = line->ramp.end - line->ramp.start;
    return left > 0 && whole > 0 ? line->volume + (line->ramp.from - line->volume) * fmin(left / whole, 1)
                                 : line->volume;
}

/* From `time`, on the timeline's clock. */
static void tell_ramp(const Line *line, Outbox *outbox, double time)
{
    Message *message = add_message(line, outbox, MESSAGE_SPEECH_VOLUME);
    message->time = time + timeline_delay(line->speaker->timeline);
    message->volume = line->volume;
    message->seconds = fmax(line->ramp.end - time, 0);
}

void speech_change_volume(Act *act, double time, double volume, double seconds)
{
    Line *line = act->state;
    line->ramp.from = volume_at(line, time);
    line->ramp.start = time;
    line->ramp.end = time + seconds;
    line->volume = volume;
    if (!isnan(line->announced))
        tell_ramp(line, line->speaker->outbox, time);
}

static void tell_part(const Line *line, const LinePart *part, Outbox *outbox, double from)
{
    double heard = fmax(line_start(line) + part->offset + from, line->ramp.start);
    Message *message = add_message(line, outbox, MESSAGE_SPEECH);
    message->time = part->announced;
    message->text = arena_string(&outbox->arena, part->text);
    message->utterance = utterance_retain(part->utterance);
    message->audio = part->audio;
    message->from = from;
    message->is_part = line->in_parts;
    message->part = part->number;
    message->volume = volume_at(line, heard);
    if (line->ramp.end > heard)
        tell_ramp(line, outbox, heard);
}

/* One stop covers all the parts. Only a word that was finished counts as spoken. */
static void tell_stop(const Line *line, Outbox *outbox)
{
    Said said = line->said;
    said.text = (Text){0};
    text_put(&said.text, text_string(&line->said.text));
    for (const LinePart *part = line->first; part != NULL && part != line->unplaced && part->numbered;
         part = part->next)
        said_add(&said, part, line->cut - line->announced - part->offset);
    double played = line_sound_heard(line, line->cut - line->announced);
    if (line->sound != NULL)
        sound_add_said(line, played, &said);
    Message *message = add_message(line, outbox, MESSAGE_SPEECH_STOP);
    message->seconds = played;
    message->time = line->cut;
    message->text = arena_substring(&outbox->arena, text_string(&said.text), said.word_end);
    message->last_word = message->text + said.word_start;
    text_free(&said.text);
}

void line_cut(Line *line, double at)
{
    if (isnan(line->announced) || at >= line->cut - UNHEARD)
        return;
    line->cut = at;
    tell_stop(line, line->speaker->outbox);
}

static void take_back(Line *line)
{
    line_cut(line, speaker_time(line->speaker));
    line->announced = NAN;
    for (LinePart *part = line->first; part != line->unplaced && part->numbered; part = part->next)
        part->announced = NAN;
}

static void announce(Line *line, LinePart *part, double zero)
{
    if (!part->numbered && part->utterance != NULL)
        part->number = line->parts_announced++;
    part->numbered = true;
    double from = speaker_time(line->speaker) - zero - part->offset;
    if (line->silent || part->utterance == NULL || !isnan(part->announced) || from >= part_seconds(part))
        return;
    part->announced = zero + part->offset;
    tell_part(line, part, line->speaker->outbox, from > TICK_TIME ? from : 0);
}

void line_play_parts(Line *line)
{
    const Timeline *timeline = line->speaker->timeline;
    Act *act = line->act;
    act->lead = act->reached > 0 ? line->lead : act->lead;
    double into_line = line_seconds_in(line), delay = timeline_delay(timeline),
           notice = act->lead + TICK_TIME - UNHEARD;
    double zero = timeline_is_paused(timeline) ? INFINITY : line_start(line) + delay;
    if (!isnan(line->announced) && fabs(zero - line->announced) > UNHEARD)
        take_back(line);
    while (line->first != line->unplaced && line->first->offset + part_seconds(line->first) + LIPS_MARGIN < into_line) {
        said_add(&line->said, line->first, INFINITY);
        line_drop_first(line);
    }
    for (LinePart *part = line->first; part != line->unplaced; part = part->next) {
        bool is_due =
            isfinite(zero) && part->offset - into_line < notice && line_start(line) + part->offset < act->stop_at;
        if (!is_due && !part->playing && (part->passage == NULL || part->offset - into_line > LIPS_MARGIN + TICK_TIME))
            break;
        if (part->passage == NULL && !part->playing && !line->silent)
            sound_finish_part(line, part);
        part->playing = true;
        if (is_due)
            announce(line, part, zero);
    }
    if (isnan(line->announced) && isfinite(zero) && -into_line < notice) {
        line->announced = zero;
        line->cut = INFINITY;
    }
    if (line->sound != NULL && isfinite(zero) && line->sound->alignment.ticket == 0)
        sound_tell_words(line, line->silent ? into_line + notice - line->gaps : line->sound->told_until);
    /* Those at its very end are reported before that. */
    if (act->reached > 0 && isfinite(zero))
        act_reach_marks(line->act, act->times[act->sync_count - 1] < timeline_time(timeline) + TICK_TIME + UNHEARD
                                       ? line->length + UNHEARD
                                       : into_line);
    if (isfinite(act->stop_at) && act->stop_at < act->times[act->sync_count - 1])
        line_cut(line, act->stop_at + delay);
}

void line_catch_up(const Line *line, Outbox *outbox)
{
    for (const LinePart *part = line->first; part != NULL && part->numbered; part = part->next)
        if (!isnan(part->announced))
            tell_part(line, part, outbox, 0);
    if (!isnan(line->announced) && isfinite(line->cut))
        tell_stop(line, outbox);
}
