#include "bml/speaker/stream.h"

#include <math.h>

static const double TICK = 1.0 / TICKS_PER_SECOND;

/* Lets the ladder hear a tick's worth of the line, from a little ahead. */
static void overhear(Speaker *speaker, const Line *line, double into_line)
{
    const Utterance *utterance = line->utterance;
    const LadderSettings *settings = speaker->profile->ladder;
    double until = into_line + settings->look_ahead, count = (double)utterance->sample_count;
    size_t first = (size_t)llround(fmin(fmax((until - TICK) * utterance->rate, 0), count));
    size_t end = (size_t)llround(fmin(fmax(until * utterance->rate, 0), count));
    if (end == first)
        return;
    /* A chunk of a stream may be quiet because it is a pause. */
    float gain = line->act->whole == NULL ? utterance_makeup_gain(utterance) : 1;
    ladder_hear(&speaker->ladder, settings, utterance->samples + first, end - first, utterance->rate, gain);
    speaker->follows_ladder = utterance->phoneme_count == 0;
}

static void climb_ladder(Speaker *speaker, Lips *lips)
{
    const LadderSettings *settings = speaker->profile->ladder;
    if (!ladder_is_at_rest(&speaker->ladder)) {
        Lips own;
        ladder_step(&speaker->ladder, settings, &own);
        if (speaker->follows_ladder)
            lips_merge(lips, &own);
    }
    face_show_switched(speaker->face, ladder_switched(&speaker->ladder, settings));
}

bool speaker_step(Speaker *speaker, Lips *lips)
{
    bool speaking = streams_step(speaker);
    *lips = (Lips){.visemes[VISEME_SIL] = 1};
    for (Line *line = speaker->lines; line != NULL; line = line->next) {
        if (line->act->whole == NULL)
            line_keep_clients_told(line);
        double into_line = timeline_time(speaker->timeline) - line->act->times[0];
        if (timeline_is_paused(speaker->timeline) || into_line < -LIPS_MARGIN)
            continue;
        if (line->utterance->phoneme_count > 0) {
            Lips own;
            utterance_lips(line->utterance, into_line, &own);
            lips_merge(lips, &own);
        }
        if (line->utterance->phoneme_count == 0 || speaker->profile->ladder->switcher.name_count > 0)
            overhear(speaker, line, into_line);
        tags_follow(&line->tags, line->act, line->utterance, into_line, speaker->face);
        speaking = true;
    }
    climb_ladder(speaker, lips);
    return speaking;
}

bool speaker_configure(Speaker *speaker, const Config *config, const Profile *profile)
{
    speaker->config = config;
    speaker->profile = profile;
    const Switcher *switcher = &profile->ladder->switcher;
    const char *names[MOST_SWITCHED];
    for (int i = 0; i < switcher->name_count; i++)
        names[i] = switcher->names[i];
    return face_name_switched(speaker->face, names, switcher->name_count);
}

void speaker_catch_up(const Speaker *speaker, Outbox *outbox)
{
    for (const Line *line = speaker->lines; line != NULL; line = line->next) {
        if (isnan(line->announced) || line->act->whole != NULL)
            continue;
        line_announce(line, outbox, 0);
        if (isfinite(line->cut))
            line_tell_stop(line, outbox);
    }
    streams_catch_up(speaker, outbox);
}
