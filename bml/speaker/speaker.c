#include "bml/speaker/sound.h"

/* Lets the ladder hear a tick's worth of the part, from a little ahead. */
static void overhear(Speaker *speaker, const Line *line, const LinePart *part, double into_part)
{
    const Utterance *utterance = part->utterance;
    const LadderSettings *settings = speaker->profile->ladder;
    double until = into_part + settings->look_ahead, count = (double)utterance->sample_count;
    size_t first = (size_t)llround(fmin(fmax((until - TICK_TIME) * utterance->rate, 0), count));
    size_t end = (size_t)llround(fmin(fmax(until * utterance->rate, 0), count));
    if (end == first)
        return;
    /* A chunk of a stream may be quiet because it is a pause. */
    float gain = !line->in_parts ? utterance_makeup_gain(utterance) : 1;
    ladder_hear(&speaker->ladder, settings, utterance->samples + first, end - first, utterance->rate, gain);
    speaker->follows_ladder = part->passage == NULL || utterance->phoneme_count == 0;
}

static void climb_ladder(Speaker *speaker, bool is_needed, Lips *lips)
{
    const LadderSettings *settings = speaker->profile->ladder;
    if (!ladder_is_at_rest(&speaker->ladder)) {
        Lips own;
        ladder_step(&speaker->ladder, settings, &own);
        if (speaker->follows_ladder && is_needed)
            lips_merge(lips, &own);
    }
    face_show_switched(speaker->face, ladder_switched(&speaker->ladder, settings));
}

/* Returns whether any of its parts is being heard, or is about to be. */
static bool move_lips(Speaker *speaker, const Line *line, Lips *lips)
{
    bool heard = false;
    for (LinePart *part = line->first; part != NULL && part->playing; part = part->next) {
        const Utterance *utterance = part->utterance;
        double into_part = timeline_time(speaker->timeline) - (line_start(line) + part->offset);
        if (utterance == NULL || into_part < -LIPS_MARGIN)
            continue;
        bool has_phonemes = part->passage != NULL && utterance->phoneme_count > 0;
        if (has_phonemes) {
            Lips own;
            utterance_lips(utterance, into_part, &own);
            lips_merge(lips, &own);
        }
        if (!has_phonemes || speaker->profile->ladder->switcher.name_count > 0)
            overhear(speaker, line, part, into_part);
        tags_follow(&part->tags, part->number > 0, utterance, into_part, speaker->face);
        heard = true;
    }
    return heard;
}

/* Returns whether loose sound has phonemes just now. */
static bool follow_transcript(Line *line, Lips *lips)
{
    double time = line_seconds_in(line) - line->gaps;
    sound_feel(line, time);
    const Stretch *stretch = time >= line->resumed - LIPS_MARGIN ? alignment_find(&line->sound->alignment, time) : NULL;
    if (stretch == NULL)
        return false;
    Lips own;
    utterance_lips(stretch->utterance, time - stretch->start, &own);
    lips_merge(lips, &own);
    return true;
}

/* Returns whether the timeline has news. */
static bool grow(Line *line)
{
    bool grows = line->stream != NULL ? line->act->open : line->unplaced != NULL;
    if (isfinite(line->act->stop_at))
        return false;
    if (grows && line->stream != NULL)
        stream_feed_voice(line);
    if (line->sound != NULL)
        sound_listen(line);
    bool has_news = grows && line_place_parts(line);
    if (line->sound != NULL)
        sound_perform(line);
    return has_news;
}

/* A turn starts this many seconds before its sound, as the speaker draws breath. */
static const double BEFORE_THE_SOUND = 0.45;

static void look_ahead(Speaker *speaker)
{
    SpeechOutlook *outlook = &speaker->outlook;
    *outlook = outlook_of_silence();
    speaker->addressee = NULL;
    for (const Line *line = speaker->lines; line != NULL && !timeline_is_paused(speaker->timeline); line = line->next) {
        if (line_seconds_in(line) < -BEFORE_THE_SOUND || (line->act->open && !line->has_begun))
            continue;
        speaker->addressee = outlook->has_turn ? speaker->addressee : line->target;
        outlook->has_turn = true;
        outlook->performed |= line->perform != PERFORM_LIPS;
        /* The part that is heard, and the next. */
        int ahead = 0;
        for (const LinePart *part = line->first; part != NULL && part->playing && ahead < 2; part = part->next) {
            double into_part = line_seconds_in(line) - part->offset;
            if (part->utterance != NULL && part->passage != NULL)
                outlook_add(outlook, utterance_prosody(part->utterance), (float)into_part);
            ahead += into_part < 0;
        }
        if (line->sound != NULL && line->sound->is_loose)
            running_prosody_look_ahead(&line->sound->prosody, line_seconds_in(line) - line->gaps, outlook);
    }
}

bool speaker_step(Speaker *speaker, Lips *lips)
{
    bool has_news = false, speaking = false;
    for (Line *line = speaker->lines; line != NULL; line = line->next)
        has_news = grow(line) || has_news;
    if (has_news)
        timeline_step(speaker->timeline, speaker_time(speaker));
    if (speaker->voice_jobs > 0)
        speaker_date_jobs(speaker);
    for (Line *line = speaker->lines; line != NULL; line = line->next)
        if (line->played)
            line_play_parts(line);
    moves_play(speaker);
    look_ahead(speaker);
    *lips = (Lips){.visemes[VISEME_SIL] = 1};
    for (const Line *line = speaker->lines; line != NULL && !timeline_is_paused(speaker->timeline); line = line->next)
        speaking = (line->played && (move_lips(speaker, line, lips) || line->act->reached > 0)) || speaking;
    bool has_phonemes = false;
    for (Line *line = speaker->lines; line != NULL && !timeline_is_paused(speaker->timeline); line = line->next)
        has_phonemes |= line->played && line->sound != NULL && follow_transcript(line, lips);
    climb_ladder(speaker, !has_phonemes, lips);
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
    for (const Line *line = speaker->lines; line != NULL; line = line->next)
        line_catch_up(line, outbox);
}

void speaker_free(Speaker *speaker)
{
    moves_free(speaker);
    ended_lines_lose_character(speaker->ended, speaker->name);
}

void speaker_prefetch(const Speaker *speaker, int depth, Prefetches *list)
{
    const Line *line = speaker->lines;
    if (line == NULL)
        return;
    if (depth == 0)
        prefetch_add(list, line, sizeof *line);
    if (depth == 1) {
        prefetch_add(list, line->act, sizeof *line->act);
        prefetch_add(list, line->first, offsetof(LinePart, passage));
    }
    if (depth < 2 || line->first == NULL || line->first->utterance == NULL)
        return;
    if (depth == 2) {
        prefetch_add(list, line->act->times, 1);
        prefetch_add(list, line->first->utterance, 2 * sizeof(Utterance));
    }
    if (depth == 3)
        utterance_prefetch_lips(line->first->utterance, line_seconds_in(line) - line->first->offset, list);
}
