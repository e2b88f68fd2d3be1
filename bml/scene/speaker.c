/* Keeps clients' audio in step with the timeline, and the lips with both. */
#include "bml/scene/kinds/kinds.h"

#include <math.h>

static const double TICK = 1.0 / TICKS_PER_SECOND;

/* A start that moves by less than this is not worth telling again. */
static const double UNHEARD = 0.001;

void speaker_add(Character *character, Line *line)
{
    Line **link = &character->lines;
    while (*link != NULL && *link != line)
        link = &(*link)->next;
    *link = line;
}

void speaker_announce(const Line *line, Outbox *outbox, double from)
{
    Message *message = act_message(line->act, outbox, MESSAGE_SPEECH);
    message->time = line->announced;
    message->text = arena_string(&outbox->arena, line->text);
    message->utterance = utterance_retain(line->utterance);
    message->audio = line->audio;
    message->from = from;
    message->is_part = line->act->whole != NULL;
    message->part = line->act->part;
    speech_tell_volume(line, outbox, message);
}

/* Only a word that was finished counts as spoken. */
static void tell_stop(const Line *line, Outbox *outbox)
{
    const Word *words = line->utterance->words;
    size_t count = 0;
    while (count < line->utterance->word_count && line->announced + words[count].end <= line->cut + UNHEARD)
        count++;
    Word last = count > 0 ? words[count - 1] : (Word){0};
    Message *message = act_message(line->act, outbox, MESSAGE_SPEECH_STOP);
    message->time = line->cut;
    message->text = arena_substring(&outbox->arena, line->text, last.offset + last.length);
    message->last_word = message->text + last.offset;
}

static void cut(Character *character, Line *line, double at)
{
    if (isnan(line->announced) || at >= line->cut - UNHEARD)
        return;
    line->cut = at;
    tell_stop(line, &character->scene->filling);
}

void speaker_remove(Character *character, Line *line)
{
    for (Line **link = &character->lines; *link != NULL; link = &(*link)->next) {
        if (*link == line) {
            *link = line->next;
            break;
        }
    }
    const Act *act = line->act;
    tags_end(&line->tags, act, character->face);
    if (act->stopped && act->whole == NULL)
        cut(character, line,
            fmax(act->stop_at, timeline_time(character->timeline) - TICK) + timeline_delay(character->timeline));
}

static void keep_clients_told(Character *character, Line *line)
{
    const Act *act = line->act;
    double now = scene_time(character->scene), delay = timeline_delay(character->timeline);
    double start = timeline_is_paused(character->timeline) ? INFINITY : act->times[0] + delay;
    if (!isnan(line->announced) && fabs(start - line->announced) > UNHEARD) {
        cut(character, line, now);
        line->announced = NAN;
    }
    if (isnan(line->announced) && start - now < act->lead + TICK - UNHEARD && act->times[0] < act->stop_at) {
        line->announced = start;
        line->cut = INFINITY;
        speaker_announce(line, &character->scene->filling, now - start > TICK ? now - start : 0);
    }
    if (act->stop_at < act->times[act->sync_count - 1])
        cut(character, line, act->stop_at + delay);
}

/* Lets the ladder hear a tick's worth of the line, from a little ahead. */
static void overhear(Character *character, const Line *line, double into_line)
{
    const Utterance *utterance = line->utterance;
    const LadderSettings *settings = character->profile->ladder;
    double until = into_line + settings->look_ahead, count = (double)utterance->sample_count;
    size_t first = (size_t)llround(fmin(fmax((until - TICK) * utterance->rate, 0), count));
    size_t end = (size_t)llround(fmin(fmax(until * utterance->rate, 0), count));
    if (end == first)
        return;
    /* A chunk of a stream may be quiet because it is a pause. */
    float gain = line->act->whole == NULL ? utterance_makeup_gain(utterance) : 1;
    ladder_hear(&character->ladder, settings, utterance->samples + first, end - first, utterance->rate, gain);
    character->follows_ladder = utterance->phoneme_count == 0;
}

static void climb_ladder(Character *character, Lips *lips)
{
    const LadderSettings *settings = character->profile->ladder;
    if (!ladder_is_at_rest(&character->ladder)) {
        Lips own;
        ladder_step(&character->ladder, settings, &own);
        if (character->follows_ladder)
            lips_merge(lips, &own);
    }
    face_show_switched(character->face, ladder_switched(&character->ladder, settings));
}

bool speaker_step(Character *character, Lips *lips)
{
    bool speaking = streams_step(character);
    *lips = (Lips){.visemes[VISEME_SIL] = 1};
    for (Line *line = character->lines; line != NULL; line = line->next) {
        if (line->act->whole == NULL)
            keep_clients_told(character, line);
        double into_line = timeline_time(character->timeline) - line->act->times[0];
        if (timeline_is_paused(character->timeline) || into_line < -LIPS_MARGIN)
            continue;
        if (line->utterance->phoneme_count > 0) {
            Lips own;
            utterance_lips(line->utterance, into_line, &own);
            lips_merge(lips, &own);
        }
        if (line->utterance->phoneme_count == 0 || character->profile->ladder->switcher.name_count > 0)
            overhear(character, line, into_line);
        tags_follow(&line->tags, line->act, line->utterance, into_line, character->face);
        speaking = true;
    }
    climb_ladder(character, lips);
    return speaking;
}

bool speaker_configure(Character *character, const Profile *profile)
{
    const Switcher *switcher = &profile->ladder->switcher;
    const char *names[MOST_SWITCHED];
    for (int i = 0; i < switcher->name_count; i++)
        names[i] = switcher->names[i];
    return face_name_switched(character->face, names, switcher->name_count);
}

void speaker_catch_up(const Character *character, Outbox *outbox)
{
    for (const Line *line = character->lines; line != NULL; line = line->next) {
        if (isnan(line->announced) || line->act->whole != NULL)
            continue;
        speaker_announce(line, outbox, 0);
        if (isfinite(line->cut))
            tell_stop(line, outbox);
    }
    streams_catch_up(character, outbox);
}
