/* A line as an act of the timeline. */
#include "bml/speaker/sound.h"

/* A value that is wrong does not silence the line. */
static Performing read_performing(Act *act, const Profile *profile)
{
    static const Performing MEANINGS[] = {PERFORM_LIPS, PERFORM_ALL, PERFORM_BODY, PERFORM_LIPS, PERFORM_ALL};
    int choice = 0;
    Problem problem = {0};
    if (!element_choice(act->behavior->element, "perform", NAMES("false", "true", "body", "0", "1"), &choice,
                        &problem)) {
        act_warn(act, CODE_CUSTOM_ATTRIBUTE, "%s (the line is only spoken)", problem.message);
        act->approximate = true;
    }
    return say_rules_liveliness(profile->say) > 0 ? MEANINGS[choice] : PERFORM_LIPS;
}

void speech_prepare(Speaker *speaker, Act *act, const char *target)
{
    Line *line = act->state = arena_alloc(act->arena, 1, sizeof *line), **link = &speaker->lines;
    *line = (Line){.act = act, .speaker = speaker, .announced = NAN, .cut = INFINITY, .volume = 1};
    line->perform = read_performing(act, speaker->profile);
    line->target = target;
    while (*link != NULL)
        link = &(*link)->next;
    *link = line;
    act->claim = (Claim){.parts = PART_VOICE, .to = 1, .what = "the voice"};
    act->lead = line->lead = speaker->profile->speech_lead;
    act->waiting = true;
    if (!act->behavior->script->streamed)
        line_add_passage(line, act->behavior, NULL, 0);
}

void speech_play(Act *act)
{
    ((Line *)act->state)->played = true;
}

double speech_next_break(const Act *act, double now)
{
    const Line *line = act->state;
    for (const LinePart *part = line->first; part != line->unplaced; part = part->next) {
        const Utterance *utterance = part->utterance;
        double start = act->times[0] + part->offset;
        for (size_t i = 0; utterance != NULL && i < utterance->word_count && start + utterance->words[i].start < now;
             i++)
            if (start + utterance->words[i].end > now)
                return start + utterance->words[i].end;
    }
    const Words *words = line->sound != NULL ? &line->sound->transcript.words : &(Words){0};
    double zero = act->times[0] + line->gaps;
    for (size_t i = 0; i < words->count && zero + words->items[i].start < now; i++)
        if (zero + words->items[i].end > now)
            return fmax(fmin(zero + words->items[i].end, act->times[0] + line->length), now);
    return now;
}

void speech_release(Act *act)
{
    Line *line = act->state, **link = &line->speaker->lines;
    const Timeline *timeline = line->speaker->timeline;
    if (act->stopped)
        line_cut(line, fmax(act->stop_at, timeline_time(timeline) - TICK_TIME) + timeline_delay(timeline));
    if (line->sound != NULL && !act->stopped && act->reached > 0) {
        sound_follow_emotions(line, INFINITY);
        sound_tell_words(line, INFINITY);
        act_reach_marks(act, line->length + UNHEARD);
    }
    moves_leave_line(line);
    while (line->first != NULL)
        line_drop_first(line);
    if (line->stream != NULL)
        stream_release(line);
    while (*link != line)
        link = &(*link)->next;
    *link = line->next;
    text_free(&line->said.text);
    recogniser_free(line->hearing.recogniser);
    say_memory_free(&line->performed);
}
