/* A line's list of parts. */
#include "bml/speaker/line.h"

#include <stdlib.h>

/* A client fetches each part, so short ones are joined, up to this many seconds. */
static const double LONGEST_JOINED = 1;

/* Seconds by which times may differ through rounding. */
static const double TOUCHING = 1e-7;

LinePart *line_add_part(Line *line, LinePart *before, size_t samples)
{
    LinePart *part = memory_zeroed(1, sizeof *part), **link;
    before = before != NULL ? before : line->last;
    link = before != NULL ? &before->next : &line->first;
    *part = (LinePart){.offset = NAN,
                       .announced = NAN,
                       .next = *link,
                       .text = "",
                       .ends_passage = true,
                       .arrival = timeline_time(line->speaker->timeline),
                       .queued_samples = samples};
    *link = part;
    if (part->next == NULL)
        line->last = part;
    if (line->unplaced == NULL)
        line->unplaced = part;
    line->speaker->queued_samples += samples;
    line->speaker->queued_parts++;
    return part;
}

void line_add_sound(Line *line, const Utterance *sound)
{
    LinePart *part = line_add_part(line, NULL, sound->sample_count);
    part->utterance = utterance_retain(sound);
    part->audio = ++line->speaker->jobs->last_id;
}

static void free_part(Line *line, LinePart *part)
{
    Speaker *speaker = line->speaker;
    speaker->queued_samples -= part->queued_samples;
    speaker->queued_parts--;
    if (part_is_awaited(part)) {
        jobs_abandon(speaker->jobs, part->passage->ticket);
        speaker->voice_jobs--;
    }
    tags_end(&part->tags, line->act->stopped, part->number > 0, speaker->face);
    utterance_release(part->utterance);
    if (part->ends_passage && part->passage != NULL)
        performance_free(part->passage->performance);
    if (part->ends_passage && part->passage != NULL && part->passage->block != NULL)
        LIST_ADD(speaker->outbox->retired) = part->passage->block;
    free(part);
}

void line_drop_first(Line *line)
{
    LinePart *part = line->first;
    line->first = part->next;
    if (line->last == part)
        line->last = NULL;
    if (line->unplaced == part)
        line->unplaced = part->next;
    free_part(line, part);
}

static bool runs_on_into(const LinePart *part, const LinePart *next)
{
    return next != NULL && next->passage == NULL && next->utterance->rate == part->utterance->rate &&
           fabs(part->offset + part_seconds(part) - next->offset) < TOUCHING;
}

void line_join_sounds(Line *line, LinePart *part)
{
    LIST(Splice) sounds = {0};
    size_t count = part->queued_samples;
    LIST_ADD(sounds) = (Splice){.utterance = part->utterance};
    for (const LinePart *last = part;
         runs_on_into(last, last->next) &&
         (double)count / part->utterance->rate + part_seconds(last->next) <= LONGEST_JOINED;
         last = last->next) {
        LIST_ADD(sounds) = (Splice){.utterance = last->next->utterance};
        count += last->next->queued_samples;
    }
    const Utterance *joined = utterance_join(sounds.items, sounds.count, &(Problem){0});
    for (size_t i = 1; i < sounds.count; i++) {
        LinePart *next = part->next;
        part->next = next->next;
        next->queued_samples = 0;
        free_part(line, next);
    }
    if (part->next == NULL)
        line->last = part;
    utterance_release(part->utterance);
    part->utterance = joined;
    part->queued_samples = count;
    free(sounds.items);
}

void said_add(Said *said, const LinePart *part, double seconds)
{
    if (part->utterance == NULL || part->text[0] == '\0')
        return;
    if (said->text.length > 0 && (part->from == 0 || part->passage->speech->script->text[part->from - 1] == ' '))
        text_put(&said->text, " ");
    const Word *words = part->utterance->words;
    for (size_t i = 0; i < part->utterance->word_count && words[i].end <= seconds + UNHEARD; i++) {
        said->word_start = said->text.length + words[i].offset;
        said->word_end = said->word_start + words[i].length;
    }
    text_put(&said->text, part->text);
}
