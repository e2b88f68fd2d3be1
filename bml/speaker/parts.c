/* A line's list of parts. */
#include "bml/speaker/line.h"

#include <stdlib.h>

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

void line_split_sound(Line *line, LinePart *part, size_t samples)
{
    LinePart *rest = memory_zeroed(1, sizeof *rest);
    *rest = *part;
    part->next = rest;
    part->queued_samples = samples;
    rest->queued_samples -= samples;
    rest->first_sample += samples;
    rest->offset += part_seconds(part);
    rest->sound_start += part_seconds(part);
    rest->audio = ++line->speaker->jobs->last_id;
    utterance_retain(rest->utterance);
    line->last = line->last == part ? rest : line->last;
    line->speaker->queued_parts++;
}

void line_absorb_next(Line *line, LinePart *part)
{
    LinePart *next = part->next;
    part->next = next->next;
    part->queued_samples += next->queued_samples;
    next->queued_samples = 0;
    line->last = line->last == next ? part : line->last;
    free_part(line, next);
}

void said_add(Said *said, const LinePart *part, double seconds)
{
    if (part->passage == NULL || part->utterance == NULL || part->text[0] == '\0')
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
