/* A speaker's lips: from the phonemes of each part that has them, and else from its sound. */
#include "bml/speaker/sound.h"

/* Seconds: of sound beyond the look-ahead, against rounding; and by which a line's clock must jump for its recogniser
 * to start again. */
static const double SPARE = 0.001, JUMP = 0.25;

/* Ticks over which the phonemes of a transcript take over from the recogniser, or hand back to it. */
enum { HANDOVER = 4 };

/* The phonemes of loose sound, if it gets any, are its transcript's. */
static bool is_bare(const LinePart *part)
{
    return part->utterance != NULL && (part->passage == NULL || part->utterance->phoneme_count == 0);
}

/* Of the sound of a part, at a time of the line. */
static size_t sample_at(const LinePart *part, double time)
{
    return part->first_sample +
           (size_t)llround(fmin(fmax(time - part->offset, 0), part_seconds(part)) * part->utterance->rate);
}

/* ---- The recogniser ---- */

static void hear_silence(Hearing *hearing, double until)
{
    long long count = llround(until * hearing->rate) - llround(hearing->reached * hearing->rate);
    if (count > 0)
        recogniser_hear(hearing->recogniser, NULL, (size_t)count, hearing->rate);
    hearing->reached = fmax(hearing->reached, until);
}

/* Each sample is heard once and in order, whichever part it lies in. */
static void hear_part(Hearing *hearing, const LinePart *part, double now, double until)
{
    const Utterance *sound = part->utterance;
    double end = fmin(part->offset + part_seconds(part), until);
    if (hearing->recogniser == NULL && end > now) {
        hearing->recogniser = recogniser_create();
        hearing->origin = hearing->reached = fmax(part->offset, now - LIPS_MARGIN);
        hearing->rate = sound->rate;
    }
    if (hearing->recogniser == NULL || end <= hearing->reached)
        return;
    hear_silence(hearing, part->offset);
    size_t first = sample_at(part, hearing->reached);
    recogniser_hear(hearing->recogniser, sound->samples + first, sample_at(part, end) - first, sound->rate);
    hearing->reached = end;
    hearing->rate = sound->rate;
}

/* Leaves `lips` alone if the line has no such sound. */
static void recognise(Line *line, double now, Lips *lips)
{
    Hearing *hearing = &line->hearing;
    double until = now + RECOGNISER_LOOK_AHEAD + SPARE;
    if (hearing->recogniser != NULL && fabs(until - hearing->reached) > JUMP) {
        recogniser_free(hearing->recogniser);
        hearing->recogniser = NULL;
    }
    /* What follows the last part is not silence while another may still join it. */
    if ((line->act->open || line->unplaced != NULL) && line->length >= now + line->act->lead / 2)
        until = fmin(until, line->length);
    for (const LinePart *part = line->first; part != line->unplaced && part->offset < until; part = part->next)
        if (is_bare(part))
            hear_part(hearing, part, now, until);
    if (hearing->recogniser == NULL)
        return;
    hear_silence(hearing, until);
    recogniser_lips(hearing->recogniser, now - hearing->origin, lips);
}

/* ---- The ladder ---- */

/* Gives it a tick's worth of the part, from a little ahead. */
static void feed_ladder(Speaker *speaker, const Line *line, const LinePart *part, double now)
{
    const LadderSettings *settings = speaker->profile->ladder;
    size_t first = sample_at(part, now + settings->look_ahead - TICK_TIME);
    size_t end = sample_at(part, now + settings->look_ahead);
    /* A chunk of a stream may be quiet because it is a pause. */
    float gain = !line->in_parts ? utterance_makeup_gain(part->utterance) : 1;
    if (end > first)
        ladder_hear(&speaker->ladder, settings, part->utterance->samples + first, end - first, part->utterance->rate,
                    gain);
}

/* ---- Each tick ---- */

/* Lays the phonemes of loose sound over its recognised lips. Returns whether it has any just now. */
static bool follow_transcript(Line *line, double now, Lips *lips)
{
    Hearing *hearing = &line->hearing;
    double time = now - line->gaps;
    sound_follow_emotions(line, time);
    const Stretch *stretch = time >= line->resumed - LIPS_MARGIN ? alignment_find(&line->sound->alignment, time) : NULL;
    if (stretch != NULL)
        utterance_lips(stretch->utterance, time - stretch->start, &hearing->transcribed);
    if (stretch == NULL)
        hearing->handed -= hearing->handed > 0;
    else
        hearing->handed = lips->visemes[VISEME_SIL] == 1 ? HANDOVER : hearing->handed + (hearing->handed < HANDOVER);
    if (hearing->handed > 0)
        lips_mix(lips, &hearing->transcribed, (float)hearing->handed / HANDOVER);
    return stretch != NULL;
}

bool line_move_lips(Line *line, Lips *lips)
{
    Speaker *speaker = line->speaker;
    bool heard = false, uses_ladder = speaker->profile->ladder->enabled;
    double now = line_seconds_in(line);
    Lips loose = {.visemes[VISEME_SIL] = 1};
    if (!uses_ladder)
        recognise(line, now, &loose);
    bool is_transcribed = line->sound != NULL && follow_transcript(line, now, &loose);
    if (line->hearing.recogniser != NULL || line->hearing.handed > 0)
        lips_merge(lips, &loose);
    for (LinePart *part = line->first; part != NULL && part->playing; part = part->next) {
        double into_part = timeline_time(speaker->timeline) - (line_start(line) + part->offset);
        if (part->utterance == NULL || into_part < -LIPS_MARGIN)
            continue;
        if (!is_bare(part)) {
            Lips own;
            utterance_lips(part->utterance, into_part, &own);
            lips_merge(lips, &own);
        } else if (uses_ladder && !is_transcribed) {
            feed_ladder(speaker, line, part, now);
        }
        tags_follow(&part->tags, part->number > 0, part->utterance, into_part, speaker->face);
        heard = true;
    }
    return heard;
}

void speaker_finish_lips(Speaker *speaker, Lips *lips)
{
    const LadderSettings *settings = speaker->profile->ladder;
    bool ladder_moves = speaker->ladder.moves;
    if (ladder_moves) {
        Lips own;
        ladder_step(&speaker->ladder, settings, &own);
        lips_merge(lips, &own);
    }
    if (settings->switcher.name_count > 0 && ladder_moves)
        switcher_step(&speaker->switcher, &settings->switcher, ladder_sequence(&speaker->ladder, settings),
                      speaker->ladder.extent);
    else if (settings->switcher.name_count > 0)
        switcher_follow(&speaker->switcher, &settings->switcher, lips);
    face_show_switched(speaker->face, switcher_shown(&speaker->switcher, &settings->switcher));
}
