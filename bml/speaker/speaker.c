#include "bml/speaker/sound.h"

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
        speaker_set_deadlines(speaker);
    for (Line *line = speaker->lines; line != NULL; line = line->next)
        if (line->played)
            line_play_parts(line);
    moves_play(speaker);
    look_ahead(speaker);
    *lips = (Lips){.visemes[VISEME_SIL] = 1};
    for (Line *line = speaker->lines; line != NULL && !timeline_is_paused(speaker->timeline); line = line->next)
        speaking = (line->played && (line_move_lips(line, lips) || line->act->reached > 0)) || speaking;
    speaker_finish_lips(speaker, lips);
    return speaking;
}

bool speaker_configure(Speaker *speaker, const Config *config, const Profile *profile)
{
    speaker->config = config;
    speaker->profile = profile;
    const SwitcherSettings *switcher = &profile->ladder->switcher;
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
    if (speaker->jobs->of_format_1) /* Then a line's id was free as soon as its character had gone. */
        ended_lines_forget_character(speaker->ended, speaker->name);
}

void speaker_list_memory(const Speaker *speaker, WorkingSet *set)
{
    for (const Line *line = speaker->lines; line != NULL && line->played; line = line->next) {
        const Act *act = line->act;
        WORKING_SET_ADD_MEMBERS(set, line->act, line->hearing.recogniser);
        WORKING_SET_ADD_MEMBERS(set, line->hearing.handed, line->target);
        WORKING_SET_ADD_MEMBERS(set, act->sync_count, act->reached);
        working_set_add(set, act->times, act->sync_count * sizeof *act->times);
        const LinePart *part = line->first;
        if (part == NULL || part->utterance == NULL)
            continue;
        WORKING_SET_ADD_MEMBERS(set, part->utterance, part->passage);
        utterance_list_memory(part->utterance, set);
    }
}

const char *speaker_next_lips(const Speaker *speaker)
{
    const Line *line = speaker->lines;
    if (line == NULL || line->first == NULL || line->first->utterance == NULL)
        return NULL;
    return utterance_lips_memory(line->first->utterance, line_seconds_in(line) - line->first->offset + TICK_TIME);
}
